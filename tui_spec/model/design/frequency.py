"""The length of one period: inferred from the time column, or as the user specifies it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from tui_spec.data.arrays import Floats, Indices
from tui_spec.data.column import ColumnSchema, format_exact_number
from tui_spec.data.dates import SECONDS_PER_DAY
from tui_spec.errors import InputError
from tui_spec.model.design.date_codes import DateCode, detect_date_code

OBSERVED = "observed"  # the step to the previous time in the file
MAX_HOLIDAY_DAYS = 14  # the longest gap between two consecutive trading days
MAX_TICK_COUNT = 10**11
_STEP_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_STEP_DAYS = {"week": 7, "day": 1}
_MAX_CHECKED_LABEL_COUNT = 10_000

# Maps an integer for each distinct time to its differences between a unit's consecutive rows.
GapFunction = Callable[[Indices], Indices]


class TimeUnit(Enum):
    """What the ticks of a time index count."""

    OBSERVED_TIME = auto()
    NUMBER = auto()
    SECOND = auto()
    DAY = auto()
    TRADING_DAY = auto()
    WEEK = auto()
    WEEK_OF_YEAR = auto()  # restarts on each 1 January, as in Stata and SPSS
    MONTH = auto()


@dataclass(frozen=True)
class Frequency:
    """One period is `tick_count` ticks, so it can span several rows, as a year spans months."""

    unit: TimeUnit
    tick_count: int
    name: str
    date_code: DateCode | None = None  # if the times are numbers that encode dates
    weeks_per_year: int = 0  # for WEEK_OF_YEAR


def infer_frequency(
    times: Floats, column: ColumnSchema, step: str, compute_gaps: GapFunction
) -> tuple[Indices, Frequency]:
    """Return the tick of each of the sorted, distinct `times` of `column`, and their frequency.

    An empty `step` is inferred. Raise InputError if `times` are irregular or `step` is invalid.
    """
    may_encode_dates = column.kind != "date" and (not step or step in _STEP_MONTHS | _STEP_DAYS)
    code = detect_date_code(times) if may_encode_dates else None
    if step == OBSERVED or (len(times) == 1 and not step):
        name = "to the previous time in the file"
        return np.arange(len(times)), Frequency(TimeUnit.OBSERVED_TIME, 1, name, code)
    if column.numeric_labels and not step:
        _check_label_spacing(times, column)
    if code is None and column.kind != "date":
        return _infer_numeric_frequency(times, column, step, compute_gaps)
    dates = code.decode_days(times) if code else times
    ticks, frequency = _infer_date_frequency(dates, column, step, compute_gaps)
    return ticks, replace(frequency, date_code=code)


def _check_label_spacing(times: Floats, column: ColumnSchema) -> None:
    """Raise InputError for codes such as 1, 2, 3 with the labels 1980, 1981, 1990."""
    codes = times[:_MAX_CHECKED_LABEL_COUNT]
    labels = np.array([column.numeric_labels.get(code, np.nan) for code in codes])
    slopes = np.diff(labels) / np.diff(codes)
    if slopes.min(initial=1) <= 0 or np.ptp(slopes) > 1e-9:
        raise InputError(
            f"The codes of {column.name} are not spaced as their labels are, so a lag would be "
            f"wrong. To take the previous code as the lag, set the step to {OBSERVED}."
        )


def _find_longest_period(
    ticks: Indices, compute_gaps: GapFunction, unit: TimeUnit, format_length: Callable[[int], str]
) -> tuple[Indices, Frequency]:
    """Use the greatest common divisor of the gaps within panel units, which may be out of phase."""
    ticks = ticks - ticks[0]
    divisor = int(np.gcd.reduce(ticks)) or 1
    length = int(np.gcd.reduce(compute_gaps(ticks))) or divisor
    return ticks // divisor, Frequency(unit, length // divisor, format_length(length))


def _infer_numeric_frequency(
    times: Floats, column: ColumnSchema, step: str, compute_gaps: GapFunction
) -> tuple[Indices, Frequency]:
    ticks, tick_size = _snap_to_grid(times, column)
    if not step:
        return _find_longest_period(
            ticks,
            compute_gaps,
            TimeUnit.NUMBER,
            lambda length: format_exact_number(float(f"{length * tick_size:.6g}")),
        )
    try:
        length = float(step)
    except ValueError:
        length = 0
    if not 0 < length < np.inf:
        raise InputError(f"The step of {column.name} is a positive number or {OBSERVED}: {step!r}.")
    subdivision_count = max(1, round(min(tick_size / length, 1e6)))
    tick_count = min(length * subdivision_count / tick_size, 1e7)
    if abs(tick_count - round(tick_count)) > 1e-3 or not 1 <= round(tick_count) <= 10**6:
        raise InputError(
            f"{column.name} moves by {tick_size:g}, which a step of {step} does not fit."
        )
    return ticks * subdivision_count, Frequency(TimeUnit.NUMBER, round(tick_count), step)


def _snap_to_grid(times: Floats, column: ColumnSchema) -> tuple[Indices, float]:
    """Return `times` on an even grid, and its spacing. They may be rounded, as 2001.083 is."""
    if len(times) == 1:
        return np.zeros(1, dtype=np.intp), 1.0
    with np.errstate(all="ignore"):
        offsets = times - times[0]
        if np.array_equal(offsets, np.rint(offsets)) and offsets[-1] < 2**53:
            spacing = float(np.gcd.reduce(offsets.astype(np.int64)))
        else:
            gaps = np.diff(times)
            spacing = float(gaps[gaps <= 1.25 * gaps.min()].mean())
        ticks = np.rint(offsets / spacing)
        is_even = ticks[-1] <= MAX_TICK_COUNT and np.abs(offsets / spacing - ticks).max() <= 0.15
    if not is_even:
        raise InputError(
            f"The values of {column.name} are not evenly spaced. "
            f"To take the previous time in the file as the lag, set the step to {OBSERVED}."
        )
    return ticks.astype(np.intp), spacing


def _infer_date_frequency(
    times: Floats, column: ColumnSchema, step: str, compute_gaps: GapFunction
) -> tuple[Indices, Frequency]:
    days = np.floor(times).astype(np.intp)
    day_gaps = compute_gaps(days)
    if step in ("", "week") and day_gaps.all() and (year_weeks := count_year_weeks(days)):
        ticks, weeks_per_year = year_weeks
        frequency = Frequency(TimeUnit.WEEK_OF_YEAR, 1, step)
        if not step:
            ticks, frequency = _find_longest_period(
                ticks, compute_gaps, frequency.unit, _format_weeks
            )
        return ticks, replace(frequency, weeks_per_year=weeks_per_year)
    if step:
        return _parse_date_step(days, step)
    if not day_gaps.all():
        ticks, seconds = _snap_to_grid(np.rint(times * SECONDS_PER_DAY), column)
        return _find_longest_period(
            ticks, compute_gaps, TimeUnit.SECOND, lambda length: f"{length * seconds:g} seconds"
        )
    months, common_gap = _convert_to_months(days), int(np.gcd.reduce(day_gaps))
    month_gaps = compute_gaps(months)
    # Month ends and last Fridays are monthly; every fifth week is not.
    is_in_weeks = common_gap > 31 and common_gap % 7 == 0 and len(np.unique(month_gaps)) > 1
    if month_gaps.all() and not is_in_weeks:
        return _find_longest_period(months, compute_gaps, TimeUnit.MONTH, _format_months)
    weeks = (days + 3) // 7  # starting on Monday
    if common_gap == 1 and compute_gaps(weeks).all():  # Fridays, or the day before a holiday
        return _find_longest_period(weeks, compute_gaps, TimeUnit.WEEK, _format_weeks)
    if common_gap == 1 and np.is_busday(days.astype("datetime64[D]")).all():
        return _count_trading_days(days), Frequency(TimeUnit.TRADING_DAY, 1, "trading day")
    return _find_longest_period(days, compute_gaps, TimeUnit.DAY, _format_days)


def _parse_date_step(days: Indices, step: str) -> tuple[Indices, Frequency]:
    if step in _STEP_MONTHS:
        return _convert_to_months(days), Frequency(TimeUnit.MONTH, _STEP_MONTHS[step], step)
    if step in _STEP_DAYS:
        return days, Frequency(TimeUnit.DAY, _STEP_DAYS[step], step)
    if step.isdecimal() and len(step) <= 6 and int(step):
        return days, Frequency(TimeUnit.DAY, int(step), f"{step} days")
    choices = ", ".join([*_STEP_MONTHS, *_STEP_DAYS, OBSERVED])
    raise InputError(f"The step of a date is {choices} or a number of days, not {step!r}.")


def _convert_to_months(days: Indices) -> Indices:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)


def count_year_weeks(days: Indices) -> tuple[Indices, int] | None:
    """Return the week numbers of the sorted `days`, and the number of weeks in a year.

    Return None unless the weeks restart on each 1 January.
    """
    years = days.astype("datetime64[D]").astype("datetime64[Y]")
    weeks, weekdays = np.divmod(days - years.astype("datetime64[D]").astype(np.intp), 7)
    if weekdays.any() or years[0] == years[-1] or len(np.unique(weeks)) < 3:
        return None
    weeks_per_year = max(52, int(weeks.max()) + 1)
    return years.astype(np.intp) * weeks_per_year + weeks, weeks_per_year


def _count_trading_days(days: Indices) -> Indices:
    """Put consecutive `days` one tick apart, but count each weekday of a gap beyond a holiday."""
    dates = days.astype("datetime64[D]")
    gaps = np.diff(days)
    ticks = np.where(gaps > MAX_HOLIDAY_DAYS, np.busday_count(dates[:-1], dates[1:]), gaps > 0)
    return np.append(0, np.cumsum(ticks))


def _format_length(length: int, named_lengths: dict[str, int], unit: str) -> str:
    names = (name for name, value in named_lengths.items() if value == length)
    return next(names, f"{length} {unit}")


def _format_days(day_count: int) -> str:
    return _format_length(day_count, _STEP_DAYS, "days")


def _format_weeks(week_count: int) -> str:
    return _format_days(7 * week_count)


def _format_months(month_count: int) -> str:
    return _format_length(month_count, _STEP_MONTHS, "months")
