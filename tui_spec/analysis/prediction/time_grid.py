"""Conversion between times and the ticks of a time index, including times beyond the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tui_spec.compute.row_values import describe_column
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.data.dates import convert_months_to_days
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.frequency import Frequency, TimeUnit
from tui_spec.model.design.time_index import TimeIndex, describe_time_index
from tui_spec.model.linalg.group_codes import find_level_indices
from tui_spec.model.spec.model_spec import TimeSpec

_TIME_TOLERANCE = 0.15  # in ticks, since times such as 2001.083 are rounded


@dataclass(frozen=True, eq=False)
class TimeGrid:
    """The distinct `ticks` of the data in ascending order, and their `times`."""

    ticks: Indices
    times: Floats
    frequency: Frequency

    @property
    def nbytes(self) -> int:
        """The size of the arrays, for the cache."""
        return self.ticks.nbytes + self.times.nbytes

    def convert_to_ticks(self, times: Floats) -> Indices:
        """Return the ticks of `times`; -1 unless a time is in the data or one period after one."""
        ticks = np.union1d(self.ticks, self.ticks + self.frequency.tick_count)
        grid = self.convert_to_times(ticks)
        ticks, grid = ticks[~np.isnan(grid)], grid[~np.isnan(grid)]
        nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, times).clip(max=len(ticks) - 1)
        tolerance = _TIME_TOLERANCE * np.diff(grid).min() if len(grid) > 1 else 0
        return np.where(np.abs(grid[nearest] - times) <= tolerance, ticks[nearest], -1)

    def convert_to_times(self, ticks: Indices) -> Floats:
        """Return the times of `ticks`; NaN for -1, or if the frequency does not determine one."""
        indices = find_level_indices(self.ticks, ticks)
        times = self.times[indices]
        times[indices < 0] = self._extrapolate_times(ticks[indices < 0])
        return np.where(ticks < 0, np.nan, times)

    def _extrapolate_times(self, ticks: Indices) -> Floats:
        times, unit, date_code = self.times, self.frequency.unit, self.frequency.date_code
        tick_span = int(self.ticks[-1] - self.ticks[0])
        if not tick_span or unit is TimeUnit.OBSERVED_TIME:
            return np.full(len(ticks), np.nan)
        offsets = ticks - self.ticks[-1]
        if unit is TimeUnit.NUMBER:
            return np.round(times[-1] + offsets * (times[-1] - times[0]) / tick_span, 9)
        days = date_code.decode_days(times) if date_code else times
        if unit is TimeUnit.TRADING_DAY:
            # Holidays are unknown, so the count starts at the preceding date in the data.
            previous = np.searchsorted(self.ticks, ticks).clip(min=1) - 1
            starts = np.floor(days[previous]).astype("datetime64[D]")
            new_days = np.busday_offset(starts, ticks - self.ticks[previous]).astype(np.float64)
        else:
            new_days = _extrapolate_days(days[[0, -1]], tick_span, offsets, self.frequency)
        return date_code.encode_days(new_days) if date_code else new_days


def get_time_grid(context: ModelContext, time_spec: TimeSpec) -> TimeGrid:
    """Return the grid of the time column of `time_spec`. Raise InputError if it is invalid."""
    arguments = describe_time_index(time_spec), describe_column(time_spec.time)
    return context.group_results.get_or_compute(
        ("time grid", time_spec),
        lambda: context.executor.run_task(reduce_all_rows(_build_time_grid, *arguments)),
    )


def _build_time_grid(time_index: TimeIndex, times: Floats) -> TimeGrid:
    ticks, row_indices = np.unique(time_index.ticks, return_index=True)
    return TimeGrid(ticks[ticks >= 0], times[row_indices[ticks >= 0]], time_index.frequency)


def _extrapolate_days(
    end_days: Floats, tick_span: int, offsets: Indices, frequency: Frequency
) -> Floats:
    """Return the dates `offsets` ticks after the second of `end_days`, `tick_span` ticks apart."""
    dates = np.floor(end_days).astype(np.int64).astype("datetime64[D]")
    if frequency.unit is TimeUnit.MONTH:
        first_month, last_month = dates.astype("datetime64[M]").astype(np.intp)
        months = last_month + offsets * ((last_month - first_month) // tick_span)
        starts, ends = convert_months_to_days(months), convert_months_to_days(months + 1) - 1
        last_date = pd.Timestamp(dates[1])
        return ends if last_date.is_month_end else np.minimum(starts + last_date.day - 1, ends)
    if frequency.unit is TimeUnit.WEEK_OF_YEAR:
        years = dates.astype("datetime64[Y]").astype(np.intp)
        weeks = (end_days - convert_months_to_days(12.0 * years)) // 7
        first_week, last_week = years * frequency.weeks_per_year + weeks
        week_offsets = offsets * ((last_week - first_week) // tick_span)
        years, weeks = np.divmod(last_week + week_offsets, frequency.weeks_per_year)
        return convert_months_to_days(12.0 * years) + 7 * weeks
    tick_days = (end_days[1] - end_days[0]) / tick_span
    return end_days[1] + offsets * (
        tick_days if frequency.unit is TimeUnit.SECOND else round(tick_days)
    )
