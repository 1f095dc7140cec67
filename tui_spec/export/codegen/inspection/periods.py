"""Inference of a formula that reproduces the ticks of a model's time index."""

import numpy as np

from tui_spec.compute.row_values import describe_column
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.export.codegen.facts import PeriodFacts, PeriodUnit, TickFormula
from tui_spec.model.design.frequency import TimeUnit
from tui_spec.model.design.time_index import TimeIndex, describe_time_index, get_frequency
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.group_codes import factorize_values

_TICK_TOLERANCE = 0.4  # Below 0.5, so that every language rounds to the same tick.


def inspect_periods(model: OlsModel) -> PeriodFacts:
    """Return the periods of `model`. Raise InputError if no formula reproduces them."""
    context, time_spec = model.context, model.spec.time_spec
    is_date = context.dataset.columns[time_spec.time].kind == "date"
    time_index, times = describe_time_index(time_spec), describe_column(time_spec.time)
    formula = context.executor.run_task(
        reduce_all_rows(_infer_tick_formula, time_index, times, is_date)
    )
    if formula is None:
        raise InputError(
            f"Cannot generate a script: no formula reproduces the periods of {time_spec.time}. "
            "Specify the time step with --step."
        )
    return PeriodFacts(formula, get_frequency(context, time_spec))


def is_gapless_series(model: OlsModel) -> bool:
    """Return whether the sample of `model` is one series of consecutive periods."""
    time_spec = model.spec.time_spec
    task = reduce_all_rows(
        _is_consecutive, describe_time_index(time_spec), model.sample.row_indices
    )
    return not time_spec.panel and model.context.executor.run_task(task)


def _is_consecutive(time_index: TimeIndex, row_indices: Indices) -> bool:
    steps = np.diff(np.sort(time_index.ticks[row_indices]))
    return bool((steps == time_index.frequency.tick_count).all())


def _infer_tick_formula(time_index: TimeIndex, values: Floats, is_date: bool) -> TickFormula | None:
    """Return the first candidate formula that maps the time `values` to their ticks, or None."""
    has_tick, date_code = time_index.ticks >= 0, time_index.frequency.date_code
    values, ticks = values[has_tick], time_index.ticks[has_tick]
    values = date_code.decode_days(values) if date_code else values
    times_by_unit: dict[PeriodUnit, Floats] = {}
    if date_code or is_date:
        days = np.floor(values)
        months = days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")
        times_by_unit = {"month": months.astype(np.float64), "day": days, "week": (days + 3) // 7}
    times_by_unit["value"] = values
    for unit, times in times_by_unit.items():
        origin = float(times.min())
        tick_size = float(times.max() - origin) / max(1, int(ticks.max())) or 1.0
        if np.abs((times - origin) / tick_size - ticks).max() < _TICK_TOLERANCE:
            return TickFormula(unit, origin, tick_size)
    for unit, times in reversed(times_by_unit.items()):
        if np.array_equal(factorize_values(times)[0], ticks):
            return TickFormula(unit, is_rank=True)
    if time_index.frequency.unit is TimeUnit.TRADING_DAY:
        days, first_indices = np.unique(times_by_unit["day"], return_index=True)
        skipped_counts = np.diff(ticks[first_indices]) - 1
        is_gap = skipped_counts > 0
        gaps = zip(days[1:][is_gap].tolist(), skipped_counts[is_gap].tolist(), strict=True)
        return TickFormula("day", is_rank=True, gaps=tuple(gaps))
    return None
