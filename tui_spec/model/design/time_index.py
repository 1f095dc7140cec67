"""Each row's period and panel unit. A time index spans all rows, because it sorts them."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Bools, Indices
from tui_spec.errors import InputError
from tui_spec.formula.binding import MAX_LAG
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.frequency import Frequency, infer_frequency
from tui_spec.model.design.limits import check_identifiers
from tui_spec.model.linalg.group_codes import factorize_values, find_max_magnitude
from tui_spec.model.spec.model_spec import TimeSpec

_MAX_SORT_KEY = 2**62


@dataclass(frozen=True, eq=False)
class TimeIndex:
    """Per-row arrays for all rows of the data, so only a partition task holds one."""

    ticks: Indices  # from 0; -1 where the time or the unit is missing
    units: Indices
    order: Indices  # the rows that have both, sorted by unit and then by time
    frequency: Frequency

    @property
    def nbytes(self) -> int:
        """The approximate size, for the cache."""
        return 3 * self.ticks.nbytes

    def compute_sort_keys(self, rows: Indices, margin: int) -> Indices:
        """Return one integer for the unit and tick of `rows`, with `margin` ticks between units."""
        return self.units[rows] * (int(self.ticks.max()) + margin + 1) + self.ticks[rows]

    def get_lag_indices(self, period_count: int) -> Indices:
        """Return, for each row, the row of its unit `period_count` periods earlier, or -1."""
        distance = period_count * self.frequency.tick_count
        keys = self.compute_sort_keys(self.order, distance)
        matches = np.searchsorted(keys, keys - distance)
        indices = np.full(len(self.ticks), -1)
        indices[self.order] = np.where(keys[matches] == keys - distance, self.order[matches], -1)
        return indices


def check_time_column(time_spec: TimeSpec, subject: str) -> None:
    """Raise InputError, naming `subject`, if `time_spec` has no time column."""
    if not time_spec.time:
        raise InputError(f"{subject} needs a time column. Set one (--time).")


def get_frequency(context: ModelContext, time_spec: TimeSpec) -> Frequency:
    """Return the frequency of `time_spec`. Raise InputError as `read_time_index` does."""
    return context.run_cached_task(
        ("frequency", time_spec),
        lambda: reduce_all_rows(attrgetter("frequency"), describe_time_index(time_spec)),
    )


def describe_time_index(time_spec: TimeSpec) -> RowValues[TimeIndex]:
    """Return the description of the time index of `time_spec`."""
    return map_rows(read_time_index, PARTITION, time_spec)


def read_time_index(partition: Partition, time_spec: TimeSpec) -> TimeIndex:
    """Return the time index of all rows of the source of `partition`.

    Raise InputError if the times of `time_spec` are text, irregular, or duplicated within a unit.
    """
    all_rows = partition.all_rows
    return all_rows.cache_array(
        ("time index", time_spec), lambda: _build_time_index(all_rows, time_spec)
    )


def read_lag_indices(partition: Partition, time_spec: TimeSpec, period_count: int) -> Indices:
    """Return `get_lag_indices(period_count)` for all rows. Raise InputError without a time."""
    check_time_column(time_spec, "A lag or a difference")
    return partition.all_rows.cache_array(
        ("lag indices", time_spec, period_count),
        lambda: read_time_index(partition, time_spec).get_lag_indices(period_count),
    )


def _build_time_index(partition: Partition, time_spec: TimeSpec) -> TimeIndex:
    column = partition.dataset.columns[time_spec.time]
    if column.kind == "text":
        example = f", such as {column.categories[0][:30]!r}" if len(column.categories) else ""
        raise InputError(
            f"{column.name} holds text{example}, so it cannot be the time column. "
            "Time is numbers, dates, months such as 2001-03 or quarters such as 2001Q1."
        )
    times = partition.read_column(time_spec.time)
    is_valid = np.isfinite(times)
    units = np.zeros(partition.row_count, dtype=np.intp)
    if time_spec.panel:
        identifiers = partition.read_column(time_spec.panel)
        is_valid &= ~np.isnan(identifiers)
        units, levels = factorize_values(identifiers)
        check_identifiers(partition.dataset.columns[time_spec.panel], find_max_magnitude(levels))
    rows = np.flatnonzero(is_valid)
    if not len(rows):
        raise InputError(f"There are no rows with a value of the time column {column.name}.")
    codes, distinct_times = factorize_values(times[rows])
    order = np.argsort(units[rows] * len(distinct_times) + codes, kind="stable")
    rows, codes = rows[order], codes[order]
    pair_starts = np.flatnonzero(np.diff(units[rows]) == 0)  # the next row has the same unit
    earlier, later = codes[pair_starts], codes[pair_starts + 1]

    def check_duplicates(is_duplicate: Bools) -> None:
        if is_duplicate.any():
            start = pair_starts[is_duplicate.argmax()]
            raise _build_duplicate_error(partition, time_spec, *rows[start : start + 2])

    check_duplicates(earlier == later)
    time_ticks, frequency = infer_frequency(
        distinct_times, column, time_spec.step, lambda values: values[later] - values[earlier]
    )
    check_duplicates(time_ticks[earlier] == time_ticks[later])
    ticks = np.full(partition.row_count, -1)
    ticks[rows] = (time_ticks - time_ticks[0])[codes]
    unit_span = int(ticks.max()) + (MAX_LAG + 3) * frequency.tick_count
    if unit_span * (int(units.max()) + 1) > _MAX_SORT_KEY:
        raise InputError(
            f"{column.name} spans too many steps of {frequency.name}. Give a longer step."
        )
    return TimeIndex(ticks, units, rows, frequency)


def _build_duplicate_error(
    partition: Partition, time_spec: TimeSpec, first_row: int, second_row: int
) -> InputError:
    columns = partition.dataset.columns
    key = " and ".join(
        f"{name} {columns[name].format_value(partition.read_column(name)[second_row])}"
        for name in (time_spec.panel, time_spec.time)
        if name
    )
    times = partition.read_column(time_spec.time)
    hint = "" if time_spec.panel else " If the data is a panel, set its panel column too (--panel)."
    if times[first_row] != times[second_row]:
        key, hint = f"a period with {key}", f" The step, {time_spec.step}, is too long for them."
    rows = f"rows {first_row + 1} and {second_row + 1}"
    return InputError(f"Duplicate time key: {rows} share {key}.{hint}")
