"""Descriptive statistics of one column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tui_spec.data.arrays import Floats

_BIN_COUNT = 24
_MOST_FREQUENT_COUNT = 3


@dataclass(frozen=True)
class ValueRange:
    """The extremes of the finite values, which are NaN if there are none."""

    missing_count: int  # includes infinite values
    minimum: float
    maximum: float


@dataclass(frozen=True)
class ColumnSummary(ValueRange):
    """The range, moments, modes and histogram of the finite values."""

    mean: float = np.nan
    standard_deviation: float = np.nan
    median: float = np.nan
    distinct_count: int = 0
    most_frequent: tuple[tuple[float, int], ...] = ()  # (value, count), by descending count
    bin_counts: tuple[int, ...] = ()


def compute_value_range(values: Floats) -> ValueRange:
    """Return the missing count, minimum and maximum of `values`."""
    finite_values = _select_finite(values)
    if not len(finite_values):
        return ValueRange(len(values), np.nan, np.nan)
    missing_count = len(values) - len(finite_values)
    return ValueRange(missing_count, float(finite_values.min()), float(finite_values.max()))


def compute_column_summary(values: Floats) -> ColumnSummary:
    """Return the descriptive statistics of `values`."""
    finite_values, value_range = _select_finite(values), compute_value_range(values)
    if not len(finite_values):
        return ColumnSummary(**vars(value_range))
    distinct_values, counts = np.unique(finite_values, return_counts=True)
    top_indices = pd.Series(counts).nlargest(_MOST_FREQUENT_COUNT).index
    # Scaling keeps the squares of values such as 1e300 finite.
    scale = max(abs(value_range.minimum), abs(value_range.maximum)) or 1.0
    scaled_values, scaled_minimum = finite_values / scale, value_range.minimum / scale
    bins_per_unit = (_BIN_COUNT - 1e-9) / (value_range.maximum / scale - scaled_minimum or 1)
    bin_indices = ((scaled_values - scaled_minimum) * bins_per_unit).astype(np.intp)
    deviation = float(scaled_values.std(ddof=1)) * scale if len(finite_values) > 1 else np.nan
    return ColumnSummary(
        **vars(value_range),
        mean=float(scaled_values.mean()) * scale,
        standard_deviation=deviation,
        median=float(np.median(finite_values)),
        distinct_count=len(distinct_values),
        most_frequent=tuple(
            (float(distinct_values[index]), int(counts[index])) for index in top_indices
        ),
        bin_counts=tuple(np.bincount(bin_indices, minlength=_BIN_COUNT).tolist()),
    )


def _select_finite(values: Floats) -> Floats:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else values[is_finite]
