"""The notes on predictions: extrapolation, and assumptions that the diagnostics reject."""

from collections.abc import Iterator

import numpy as np

from tui_spec.analysis.prediction.inputs import InputResolver
from tui_spec.data.column import ColumnSchema
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.results import Fit, HypothesisTest, NotApplicable

FIXED_EFFECTS_INTERVALS = NotApplicable("the fixed effects have no standard errors")


def iterate_extrapolation_notes(
    frame: SampleFrame, inputs: InputResolver
) -> Iterator[tuple[int, str]]:
    """Yield a row index and a note for every value of `inputs` outside its range in `frame`."""
    requirements, columns = inputs.requirements, inputs.dataset.columns
    variables = [
        variable
        for variable in dict.fromkeys([*requirements.regressors, *inputs.rows.values])
        if not (columns[variable.column].is_categorical or variable in requirements.categorical)
        and requirements.is_regressor(variable)
    ]
    ranges = frame.get_ranges([variable.expr for variable in variables])
    for variable, (low, high) in zip(variables, ranges, strict=True):
        # A forecast's default period is always beyond the sample, so it gets no note.
        is_time, column = variable == requirements.time, columns[variable.column]
        values = (
            inputs.get_provided_values(variable) if is_time else inputs.resolve_values(variable)
        )
        for row_index in np.flatnonzero((values < low) | (values > high)).tolist():
            value, start, end = (_format_rounded(column, x) for x in (values[row_index], low, high))
            yield (
                row_index,
                f"{variable} = {value} is outside the sample's range, {start} to {end}.",
            )


def build_interval_notes(fit: Fit, is_log_outcome: bool) -> list[str]:
    """Return notes on the intervals and corrections that `fit` does not support."""
    if fit.is_perfect:
        return ["The fit is perfect, so intervals do not apply."]
    notes = [f"Intervals do not apply: {FIXED_EFFECTS_INTERVALS.reason}."] if fit.absorbed else []
    affected = [] if fit.absorbed else ["the prediction interval"]
    if is_log_outcome:
        affected.append("the normal correction")
    tests = {
        "Jarque–Bera rejects normality": fit.jarque_bera,
        "Breusch–Pagan rejects homoskedasticity": fit.breusch_pagan,
    }
    rejections = [
        clause
        for clause, test in tests.items()
        if isinstance(test, HypothesisTest) and test.is_rejected(fit.level)
    ]
    if affected and rejections:
        notes.append(
            f"{' and '.join(rejections)} at {100 * (1 - fit.level):g}%. At any sample size, "
            f"{' and '.join(affected)} {'assumes' if len(affected) == 1 else 'assume'} normal, "
            "homoskedastic errors."
        )
    return notes


def _format_rounded(column: ColumnSchema, value: float) -> str:
    return column.format_value(value if column.kind == "date" else float(f"{value:.7g}"))
