"""The fields of the prediction form, their default values, and the profile along one field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np

from tui_spec.analysis.prediction.predict import predict_rows
from tui_spec.analysis.prediction.requirements import InputRequirements, InputVariable
from tui_spec.compute.reductions import list_distinct_values
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.time_index import TimeIndex, describe_time_index
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

_MAX_SUBSAMPLE_SIZE = 20_000  # evenly spaced rows, from which modes and medians are estimated
_MAX_CHOICES = 1_000
_MAX_DISCRETE_VALUE_COUNT = 2  # a numeric variable with no more values is displayed as choices
_PROFILE_POINT_COUNT = 60

FieldValues = tuple[tuple[str, str], ...]  # pairs of a field's name and its text


@dataclass(frozen=True)
class InputField:
    """One input of the prediction form."""

    name: str  # as accepted by `--at`
    default_text: str  # empty for a lag or the next period, which come from the data
    description: str  # the column's unit or label
    minimum: float | None = None  # of a continuous variable in the sample
    maximum: float | None = None
    step: float = 1.0
    choices: tuple[str, ...] = ()  # the last _MAX_CHOICES levels of a discrete variable
    level_count: int = 0


@dataclass(frozen=True, eq=False)
class PredictionProfile:
    """Predictions along one variable. A band is (lower, upper), or () if it does not apply."""

    x: Floats
    fit: Floats
    confidence_band: tuple[Floats, ...]
    prediction_band: tuple[Floats, ...]


def compute_prediction_profile(
    engine: Engine,
    spec: ModelSpec,
    settings: AnalysisSettings,
    field: InputField,
    other_values: FieldValues,
) -> PredictionProfile:
    """Return the predictions over the range of `field`, with the other inputs at `other_values`.

    Raise InputError as `predict_rows` does.
    """
    grid = np.linspace(field.minimum or 0, field.maximum or 0, _PROFILE_POINT_COUNT)
    points = [{**dict(other_values), field.name: value} for value in grid]
    predictions = predict_rows(engine, spec, settings, points).predictions

    def collect_series(*attributes: str) -> tuple[Floats, ...]:
        series = ([getattr(p, attribute) for p in predictions] for attribute in attributes)
        return tuple(np.array(values) for values in series if isinstance(values[0], float))

    return PredictionProfile(
        x=grid,
        fit=collect_series("fit")[0],
        confidence_band=collect_series("ci_low", "ci_high"),
        prediction_band=collect_series("pi_low", "pi_high"),
    )


def get_input_fields(engine: Engine, spec: ModelSpec) -> tuple[InputField, ...]:
    """Return the fields for the inputs of `spec`. Raise InputError if it cannot be estimated."""
    return engine.get_or_compute(("input fields", spec), lambda: _build_fields(engine, spec))


@dataclass(frozen=True)
class _FieldTemplate:
    """A field without its default, and the two candidates for the default."""

    field: InputField
    typical_text: str = ""  # the mode or the median
    latest_text: str = ""  # the value in the sample's latest row


def _build_fields(engine: Engine, spec: ModelSpec) -> tuple[InputField, ...]:
    model = engine.get_model(spec)
    requirements = InputRequirements(engine, model)
    templates = _build_templates(model.frame, requirements)
    # Fixed-effect levels must occur together, and a forecast continues from the latest row.
    uses_latest = {InputVariable(column) for term in spec.absorbed for column in term.columns}
    uses_latest.update(requirements.required if requirements.time else ())
    defaults = {
        template.field.name: template.latest_text
        if variable in uses_latest
        else template.typical_text
        for variable, template in templates.items()
    }
    try:
        predict_rows(engine, spec, at=[defaults])
    except InputError:  # typical values can be jointly invalid, unlike those of one row
        defaults = {template.field.name: template.latest_text for template in templates.values()}
    return tuple(replace(t.field, default_text=defaults[t.field.name]) for t in templates.values())


def _build_templates(
    frame: SampleFrame, requirements: InputRequirements
) -> dict[InputVariable, _FieldTemplate]:
    inputs = (*requirements.required, requirements.time, *requirements.lagged)
    variables = list(dict.fromkeys(filter(None, inputs)))
    columns = frame.context.dataset.columns
    subsamples = dict(zip(variables, _read_subsamples(frame, variables), strict=True))
    histograms = {
        variable: np.unique(values[~np.isnan(values)], return_counts=True)
        for variable, (values, _) in subsamples.items()
    }
    categorical = {v for v in variables if columns[v.column].is_categorical}
    categorical.update(filter(None, (*requirements.categorical, requirements.unit)))
    discrete = [
        variable
        for variable in variables
        if variable in categorical
        or columns[variable.column].kind == "date"
        or len(histograms[variable][0]) <= _MAX_DISCRETE_VALUE_COUNT
    ]
    continuous = [variable for variable in variables if variable not in discrete]
    levels = dict(zip(discrete, _find_levels(frame, discrete), strict=True))
    ranges = dict(zip(continuous, frame.get_ranges([v.expr for v in continuous]), strict=True))

    def build_template(variable: InputVariable) -> _FieldTemplate:
        column, (values, counts) = columns[variable.column], histograms[variable]
        field = InputField(str(variable), "", column.unit or column.label)
        if not len(values):
            return _FieldTemplate(field)
        median_index = np.searchsorted(np.cumsum(counts), counts.sum() / 2)
        typical = float(values[counts.argmax() if variable in categorical else median_index])
        if variable in levels:
            choices = tuple(map(column.format_value, levels[variable][-_MAX_CHOICES:]))
            field = replace(field, choices=choices, level_count=len(levels[variable]))
        else:
            exponent = int(np.floor(np.log10(np.subtract(*np.quantile(values, [0.9, 0.1])) / 5)))
            step = 10.0 ** (exponent if (values % 1).any() else max(exponent, 0))
            minimum, maximum = ranges[variable]
            field = replace(field, minimum=minimum, maximum=maximum, step=step)
            typical = round(typical, 2 - exponent)
        return _FieldTemplate(
            field,
            column.format_value(typical) if variable in requirements.required else "",
            "" if variable.lag else column.format_value(subsamples[variable][1]),
        )

    return {variable: build_template(variable) for variable in variables}


def _read_subsamples(
    frame: SampleFrame, variables: Sequence[InputVariable]
) -> list[tuple[Floats, float]]:
    """Return, for each of `variables`, its values in evenly spaced rows and in the latest row."""
    sample, time_spec = frame.sample, frame.time_spec
    positions = np.arange(0, frame.row_count, 1 + frame.row_count // _MAX_SUBSAMPLE_SIZE)
    latest_task = sample.collect_rows(sample.row_indices, np.array([frame.row_count - 1]))
    if time_spec.time:
        time_index = describe_time_index(time_spec)
        latest_task = reduce_all_rows(_find_latest_row, time_index, sample.row_indices)
    row_index_sets = frame.executor.run_tasks(
        [sample.collect_rows(sample.row_indices, positions), latest_task]
    )
    # Indexing the data's rows avoids a copy of the sample's rows of every column.
    all_rows = Sample.from_row_count(frame.context.dataset.row_count)
    results = frame.executor.run_tasks(
        [
            all_rows.collect_rows(describe_expression(variable.expr, time_spec), row_indices)
            for variable in variables
            for row_indices in row_index_sets
        ]
    )
    return [(values, float(latest[0])) for values, latest in batched(results, 2, strict=True)]


def _find_latest_row(time_index: TimeIndex, row_indices: Indices) -> Indices:
    """Return, in an array, the last of `row_indices` that has their latest time."""
    reversed_indices = row_indices[::-1]
    return reversed_indices[[time_index.ticks[reversed_indices].argmax()]]


def _find_levels(frame: SampleFrame, variables: Sequence[InputVariable]) -> list[Floats]:
    """Return the ascending distinct values of each of `variables`, without NaN, in one pass."""
    tasks = [
        frame.sample.reduce_rows(
            list_distinct_values, frame.describe_values(variable.expr), merge=np.union1d
        )
        for variable in variables
    ]
    return frame.executor.run_tasks(tasks)
