"""Local linear regression on binned points."""

import numpy as np

from tui_spec.analysis.plot_data.binning import BinnedPoints
from tui_spec.data.arrays import Floats, Indices

_DISCRETE_VALUE_THRESHOLD = 12  # up to this many x values, their means are not smoothed
_MAX_SPAN = 0.8  # the fraction of the points in one local regression
_MIN_NEIGHBOR_COUNT = 3


def compute_smoothed_mean(points: BinnedPoints) -> tuple[Floats, Floats]:
    """Return the x values of `points`, and the local mean of y at each, in the data's units."""
    x, x_indices = np.unique(points.x.astype(np.float64), return_inverse=True)
    counts = np.bincount(x_indices, points.counts)
    means = np.bincount(x_indices, points.counts * points.y.astype(np.float64)) / counts
    if len(x) > _DISCRETE_VALUE_THRESHOLD:
        means = _fit_local_lines(x, means, counts)
    (x_min, x_max), (y_min, y_max) = points.x_range, points.y_range
    return x_min + x * (x_max - x_min), y_min + means.clip(0, 1) * (y_max - y_min)


def _fit_local_lines(x: Floats, y: Floats, counts: Floats | Indices) -> Floats:
    """Return the fitted values under a tricube kernel whose span shrinks with the point count."""
    offsets = x - x[:, np.newaxis]
    neighbors = np.argsort(np.abs(offsets), axis=1)
    point_count = counts.sum()
    span = min(_MAX_SPAN, 2.5 * point_count**-0.25)
    has_full_span = np.cumsum(counts[neighbors], axis=1) >= point_count * span
    neighbor_counts = has_full_span.argmax(axis=1).clip(min=_MIN_NEIGHBOR_COUNT)
    # Slightly beyond the farthest neighbor, so that its weight is positive.
    bandwidths = 1.001 * np.abs(x[neighbors[np.arange(len(x)), neighbor_counts]] - x)
    weights = counts * (1 - np.abs(offsets / bandwidths[:, np.newaxis]) ** 3).clip(min=0) ** 3
    weight_sum, x_sum, xx_sum = ((weights * offsets**power).sum(axis=1) for power in range(3))
    y_sum, xy_sum = weights @ y, (weights * offsets) @ y
    return (xx_sum * y_sum - x_sum * xy_sum) / (xx_sum * weight_sum - x_sum**2)
