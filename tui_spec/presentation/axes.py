"""Axis ranges and ticks, shared by the terminal plots and the report's SVG plots."""

from collections.abc import Sequence
from math import ceil, floor, log10

from tui_spec.data.dates import format_date
from tui_spec.text.numbers import format_compact

AxisRange = tuple[float, float]
Ticks = Sequence[tuple[float, str]]

_EPOCH_YEAR = 1970
_DAYS_PER_YEAR = 365.2425
_ZERO_LENGTH_TOLERANCE = 1e-13  # relative to the magnitude of the range's endpoints


def compute_ticks(axis_range: AxisRange, max_count: int) -> Ticks:
    """Return round values in `axis_range` with distinct labels, at most `max_count` steps apart.

    `max_count` is raised, up to 8, until there are at least two ticks.
    """
    low, high = axis_range
    min_step = (high - low) / max(max_count, 1)
    magnitude = 10.0 ** floor(log10(min_step))
    step = magnitude * next((factor for factor in (1, 2, 5) if factor * magnitude >= min_step), 10)
    values = [index * step for index in range(ceil(low / step), floor(high / step) + 1)]
    if len(values) < 2 and max_count < 8:
        return compute_ticks(axis_range, max_count + 1)
    digits = min(15, max(4, ceil(log10(max(abs(low), abs(high)) / step)) + 1))
    return [(value, format_compact(value, digits)) for value in values]


def compute_date_ticks(axis_range: AxisRange, max_count: int) -> Ticks:
    """Return ticks for an `axis_range` in days since 1970: years if it spans over `max_count`."""
    first_year, last_year = (_EPOCH_YEAR + day / _DAYS_PER_YEAR for day in axis_range)
    if last_year - first_year > max_count:
        year_ticks = compute_ticks((first_year, last_year), max_count)
        return [((year - _EPOCH_YEAR) * _DAYS_PER_YEAR, f"{year:.0f}") for year, _ in year_ticks]
    day_ticks = compute_ticks(axis_range, max(2, max_count * 2 // 3))
    return [(day, format_date(day, "day")) for day, _ in day_ticks]


def pad_range(axis_range: AxisRange, margin_fraction: float = 0.0) -> AxisRange:
    """Return `axis_range` extended at each end by `margin_fraction`, never with zero length."""
    low, high = axis_range
    has_zero_length = high - low <= _ZERO_LENGTH_TOLERANCE * max(abs(low), abs(high))
    margin = (abs(low) / 10 or 1.0) if has_zero_length else (high - low) * margin_fraction
    return low - margin, high + margin
