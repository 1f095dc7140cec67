"""The `fit` function."""

from typing import Unpack

from tui_spec.analysis.hypotheses import add_unrestricted_estimates
from tui_spec.api.context import open_context
from tui_spec.api.options import AnalysisOptions, DataInput
from tui_spec.model.results import Fit


def fit(data: DataInput, formula: str, **options: Unpack[AnalysisOptions]) -> Fit:
    """Return the estimates and diagnostics of `formula`. Raise InputError for invalid input.

    `data` is a DataFrame, a path or the name of a bundled dataset. `options` are those of the
    commands, such as `where="educ >= 12"` or `se="cluster:firm"`.
    """
    with open_context(data, options) as context:
        result = context.engine.get_fit(context.parse_spec(formula), context.settings)
        return add_unrestricted_estimates(context.engine, result, context.settings)
