"""Partial results that several tasks compute, and the functions that merge them."""

from typing import Any

import numpy as np

from tui_spec.data.arrays import Floats, Indices


def add_partials(left: Any, right: Any) -> Any:
    """Return `left + right`, by element if they are tuples or lists."""
    if isinstance(left, tuple | list):
        sums = map(add_partials, left, right, strict=True)
        return tuple(sums) if isinstance(left, tuple) else list(sums)
    return left + right


def concatenate_partials(left: Any, right: Any) -> Any:
    """Return the arrays `left` and `right` joined on the last axis, by element if lists."""
    if isinstance(left, list):
        return list(map(concatenate_partials, left, right, strict=True))
    return np.concatenate([left, right], axis=-1)


def compute_range(values: Floats) -> tuple[float, float]:
    """Return the minimum and maximum of `values`, ignoring NaN; both are NaN if all values are."""
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def merge_ranges(left: tuple[float, float], right: tuple[float, float]) -> tuple[float, float]:
    """Return the smallest range that contains `left` and `right`, ignoring NaN."""
    return float(np.fmin(left[0], right[0])), float(np.fmax(left[1], right[1]))


def sum_by_group(codes: Indices, group_count: int, values: Floats | None = None) -> Floats:
    """Return the sum of `values` for each of `codes`, or the row counts if `values` is None."""
    sums = np.zeros(group_count)
    np.add.at(sums, codes, 1.0 if values is None else values)  # faster than bincount
    return sums


def list_distinct_values(values: Floats) -> Floats:
    """Return the ascending finite values of `values`, once each. `numpy.union1d` merges them."""
    distinct = np.unique(values, sorted=True)
    return distinct[np.isfinite(distinct)]
