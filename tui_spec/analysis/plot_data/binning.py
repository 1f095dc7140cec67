"""Two-dimensional histograms that represent the points of a scatter plot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.reductions import merge_ranges
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.frame import SampleFrame

_X_BIN_COUNT = 400
_Y_BIN_COUNT = 240
_CHUNK_ROW_COUNT = 2**17

type _Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class BinnedPoints:
    """The non-empty bins of a regular grid over `x_range` and `y_range`."""

    x: NDArray[np.float32]  # as a fraction of `x_range`
    y: NDArray[np.float32]  # as a fraction of `y_range`
    counts: NDArray[np.float32]
    x_range: _Range
    y_range: _Range

    @property
    def nbytes(self) -> int:
        """The size of the arrays, for the cache."""
        return 3 * self.x.nbytes


class _Extent(NamedTuple):
    x_range: _Range
    y_range: _Range
    point_count: int


def bin_points(x: Floats, y: Floats) -> BinnedPoints:
    """Return the histogram of the points (`x`, `y`), which must be finite and non-empty."""
    extent = _measure_points((x, y))
    assert extent is not None
    return _build_binned_points(_count_points((x, y), extent), extent)


def bin_rows(
    frame: SampleFrame,
    x: RowValues[Floats],
    y: RowValues[Floats],
    x_label: str,
    x_tolerance: float = 0.0,
) -> tuple[BinnedPoints, int]:
    """Return the histogram of the rows of `frame` where `x` is finite, and the count of the rest.

    An `x` that varies by at most `x_tolerance` is treated as constant. Raise InputError, naming
    `x_label`, if `x` has no finite value.
    """
    points = map_rows(select_finite_points, x, y).retain()
    extent = frame.run_reduction(_measure_points, points, merge=_merge_extents)
    if extent is None:
        raise InputError(f"{x_label} has no values in this model's sample.")
    x_min, x_max = extent.x_range
    if x_max - x_min <= x_tolerance:
        extent = extent._replace(x_range=(x_min, x_min))
    counts = frame.run_reduction(_count_points, points, extent)
    return _build_binned_points(counts, extent), frame.row_count - extent.point_count


def bin_rows_by_group(
    frame: SampleFrame,
    x: RowValues[Floats],
    y: RowValues[Floats],
    codes: RowValues[Indices],
    group_count: int,
    all_points: BinnedPoints,
) -> list[BinnedPoints]:
    """Return a histogram on the grid of `all_points` for each of `codes` below `group_count`."""
    extent = _Extent(all_points.x_range, all_points.y_range, frame.row_count)
    counts = frame.run_reduction(_count_points_by_group, x, y, codes, group_count, extent)
    return [_build_binned_points(group_counts, extent) for group_counts in counts]


def select_finite_points(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return `x` and `y` at the indices where `x` is finite."""
    is_finite = np.isfinite(x)
    return (x, y) if is_finite.all() else (x[is_finite], y[is_finite])


def _measure_points(points: tuple[Floats, Floats]) -> _Extent | None:
    x, y = points
    if not len(x):
        return None
    return _Extent((float(x.min()), float(x.max())), (float(y.min()), float(y.max())), len(x))


def _merge_extents(left: _Extent, right: _Extent) -> _Extent:
    return _Extent(
        merge_ranges(left.x_range, right.x_range),
        merge_ranges(left.y_range, right.y_range),
        left.point_count + right.point_count,
    )


def _count_points(points: tuple[Floats, Floats], extent: _Extent) -> Indices:
    x, y = points
    counts = np.zeros(_X_BIN_COUNT * _Y_BIN_COUNT, dtype=np.intp)
    for rows in iterate_row_blocks(len(x), _CHUNK_ROW_COUNT):
        bins = _find_bin_indices(x[rows], extent.x_range, _X_BIN_COUNT) * _Y_BIN_COUNT
        bins += _find_bin_indices(y[rows], extent.y_range, _Y_BIN_COUNT)
        counts += np.bincount(bins, minlength=len(counts))
    return counts


def _count_points_by_group(
    x: Floats, y: Floats, codes: Indices, group_count: int, extent: _Extent
) -> Indices:
    group_indices = (np.flatnonzero(codes == code) for code in range(group_count))
    return np.array(
        [_count_points(select_finite_points(x[i], y[i]), extent) for i in group_indices]
    )


def _find_bin_indices(values: Floats, value_range: _Range, bin_count: int) -> Indices:
    minimum, maximum = value_range
    scale = (bin_count - 1) / (maximum - minimum) if maximum > minimum else 0.0
    return ((values - minimum) * scale + 0.5).astype(np.intp)


def _build_binned_points(counts: Indices, extent: _Extent) -> BinnedPoints:
    nonempty_bins = np.flatnonzero(counts)
    x_indices, y_indices = np.divmod(nonempty_bins, _Y_BIN_COUNT)
    return BinnedPoints(
        x=(x_indices / (_X_BIN_COUNT - 1)).astype(np.float32),
        y=(y_indices / (_Y_BIN_COUNT - 1)).astype(np.float32),
        counts=counts[nonempty_bins].astype(np.float32),
        x_range=extent.x_range,
        y_range=extent.y_range,
    )
