"""The `compare` and `predict` functions."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from tui_spec.analysis.comparison.model_comparison import Comparison, compare_models
from tui_spec.analysis.prediction.new_rows import PredictionPoint
from tui_spec.analysis.prediction.predict import PredictionResult, predict_rows
from tui_spec.api.context import emit_read_warnings, open_context
from tui_spec.api.options import AnalysisOptions, DataInput
from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import flatten_texts
from tui_spec.readers.loading import load_dataset


def compare(
    data: DataInput, *formulas: str | Sequence[str], **options: Unpack[AnalysisOptions]
) -> Comparison:
    """Return the fit of each formula, and its fit statistics on the common sample.

    `formulas` are separate arguments or one list. Raise InputError for invalid input.
    """
    with open_context(data, options) as context:
        specs = [context.parse_spec(formula) for formula in flatten_texts(*formulas)]
        return compare_models(context.engine, specs, context.settings)


def predict(
    data: DataInput,
    formula: str,
    at: PredictionPoint | Sequence[PredictionPoint] | None = None,
    *,
    new: DataInput | None = None,
    **options: Unpack[AnalysisOptions],
) -> PredictionResult:
    """Return predictions of the outcome, with confidence and prediction intervals.

    `at` holds untransformed values: `{"educ": 16}` or `"educ=16"`, or a list of either. `new` is
    a DataFrame or a path with one row per prediction. Lags are taken from the last rows of
    `data`. Raise InputError for invalid input.
    """
    if not (at is None or isinstance(at, Mapping | Sequence)):
        raise InputError(
            f"at must be a mapping, a string or a list of them; got {type(at).__name__}. "
            "Pass a table of rows as new."
        )
    points = [at] if isinstance(at, str | Mapping) else at or []
    with open_context(data, options) as context:
        spec = context.parse_spec(formula)
        new_rows = None if new is None else _load_new_rows(new, context.dataset, spec)
        return predict_rows(context.engine, spec, context.settings, points, new_rows)


def _load_new_rows(new: DataInput, dataset: Dataset, spec: ModelSpec) -> Dataset:
    """Load `new` with the value formats of `dataset`. The file layout is detected separately."""
    dataset_options = dataset.read_report.options if dataset.read_report else ReadOptions()
    column_names = dict.fromkeys(
        name for expression in spec.required_expressions for name in expression.columns
    )
    options = ReadOptions(
        decimal=dataset_options.decimal,
        thousands=dataset_options.thousands,
        missing=dataset_options.missing,
        date_order=dataset_options.date_order,
        # Otherwise the level "1.10" would be parsed as the number 1.1 and match another level.
        text_columns=tuple(name for name in column_names if dataset.columns[name].kind == "text"),
        number_columns=dataset_options.number_columns,
        date_columns=dataset_options.date_columns,
    )
    new_rows = load_dataset(new, options, are_columns_optional=True)
    emit_read_warnings(new_rows)
    return new_rows
