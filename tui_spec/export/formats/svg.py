"""Plots as inline SVG, styled by the HTML page's stylesheet."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_spec.analysis.plot_data.binning import BinnedPoints
from tui_spec.data.arrays import Floats
from tui_spec.export.formats.html import escape_html
from tui_spec.model.results import ResidualHistogram
from tui_spec.presentation.axes import (
    AxisRange,
    Ticks,
    compute_date_ticks,
    compute_ticks,
    pad_range,
)
from tui_spec.text.spans import to_plain_text, truncate_line

_WIDTH, _HEIGHT = 420, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 406, 24, 228
_MARGIN_FRACTION = 0.04
# Above this many points, those within one grid cell are drawn as a single, more opaque point.
_DENSE_POINT_THRESHOLD = 2_000
_DENSE_CELL_PIXELS = 3
_OPACITY_LEVEL_COUNT = 5
_MAX_BARS = 40
_MAX_LEVEL_TICKS = 8
_MAX_TICKS = 6
_MAX_LABEL_WIDTH = 56
_LEVEL_AXIS_WIDTH = 50  # in characters


class ErrorBar(NamedTuple):
    """An estimate ± `half_width`, at the integer x coordinate `position`."""

    position: int
    estimate: float
    half_width: float


class _SvgPlot:
    def __init__(self, x_label: str, y_label: str, x_range: AxisRange, y_range: AxisRange) -> None:
        self._x_label, self._y_label = x_label, y_label
        self.x_range = pad_range(x_range, _MARGIN_FRACTION)
        self.y_range = pad_range(y_range, _MARGIN_FRACTION)
        self.elements: list[str] = []

    def scale_x(self, values: ArrayLike) -> Floats:
        """Return the pixel coordinates of the x `values`."""
        return np.interp(values, self.x_range, (_LEFT, _RIGHT))  # type: ignore[arg-type]

    def scale_y(self, values: ArrayLike) -> Floats:
        """Return the pixel coordinates of the y `values`."""
        return np.interp(values, self.y_range, (_BOTTOM, _TOP))  # type: ignore[arg-type]

    def add_line(self, x_values: ArrayLike, y_values: ArrayLike, class_name: str = "curve") -> None:
        """Add a polyline through the data coordinates `x_values` and `y_values`."""
        pixels = zip(self.scale_x(x_values), self.scale_y(y_values), strict=True)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)
        self.elements.append(f'<polyline class="{class_name}" points="{points}"/>')

    def add_points(self, x_pixels: Floats, y_pixels: Floats, size: float, opacity: float) -> None:
        """Add points with the diameter `size` at `x_pixels` and `y_pixels`."""
        path = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in zip(x_pixels, y_pixels, strict=True))
        self.elements.append(
            f'<path class="dots" stroke-width="{size}" stroke-opacity="{opacity:.2f}" d="{path}"/>'
        )

    def render_figure(self, caption: str, x_ticks: Ticks | None = None) -> str:
        """Return the plot as a figure element. `x_ticks` defaults to round numbers."""
        axes = [
            _format_text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, "middle", self._x_label),
            _format_text(_LEFT, _TOP - 10, "start", self._y_label),
        ]
        for value, label in compute_ticks(self.y_range, _MAX_TICKS):
            y = self.scale_y(value)
            axes.append(f'<path class="grid" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>')
            axes.append(_format_text(_LEFT - 6, y + 4, "end", label))
        for value, label in compute_ticks(self.x_range, _MAX_TICKS) if x_ticks is None else x_ticks:
            x = self.scale_x(value)
            axes.append(f'<path class="grid" d="M{x:.1f} {_BOTTOM}v5"/>')
            axes.append(_format_text(x, _BOTTOM + 18, "middle", label))
        axes.append(f'<path class="grid" d="M{_LEFT} {_BOTTOM}H{_RIGHT}"/>')
        return (
            f'<figure><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
            f'aria-label="{escape_html(caption)}">{"".join(axes + self.elements)}</svg>'
            f"<figcaption>{escape_html(caption)}</figcaption></figure>"
        )


def _format_text(x: float | Floats, y: float | Floats, anchor: str, text: str) -> str:
    content = escape_html(to_plain_text(truncate_line(text, _MAX_LABEL_WIDTH)))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{content}</text>'


def render_scatter_figure(
    caption: str,
    axis_labels: tuple[str, str],
    points: BinnedPoints,
    line: tuple[Floats, Floats] | None,
    level_names: Sequence[str] = (),
    is_date: bool = False,
) -> str:
    """Return a figure of `points` and `line`. `level_names` or `is_date` sets the x ticks."""
    y_values = [*points.y_range, *(line[1] if line else ())]
    plot = _SvgPlot(*axis_labels, points.x_range, (float(min(y_values)), float(max(y_values))))
    _add_binned_points(plot, points)
    if line:
        plot.add_line(*line)
    if level_names:
        return plot.render_figure(caption, _compute_level_ticks(level_names))
    ticks = compute_date_ticks(plot.x_range, _MAX_TICKS) if is_date else None
    return plot.render_figure(caption, ticks)


def _add_binned_points(plot: _SvgPlot, points: BinnedPoints) -> None:
    x_pixels = plot.scale_x(np.interp(points.x, (0, 1), points.x_range))
    y_pixels = plot.scale_y(np.interp(points.y, (0, 1), points.y_range))
    is_dense = len(x_pixels) > _DENSE_POINT_THRESHOLD
    cell_size, min_opacity = (_DENSE_CELL_PIXELS, 0.25) if is_dense else (1, 0.65)
    cells, cell_indices = np.unique(
        np.rint([x_pixels / cell_size, y_pixels / cell_size]), axis=1, return_inverse=True
    )
    counts = np.bincount(cell_indices.ravel(), points.counts)
    max_level = _OPACITY_LEVEL_COUNT - 1
    levels = np.rint(max_level * np.log(counts) / np.log(max(counts.max(), _OPACITY_LEVEL_COUNT)))
    for level in np.unique(levels):
        x_cells, y_cells = cells[:, levels == level] * cell_size
        plot.add_points(x_cells, y_cells, 4, min_opacity + (1 - min_opacity) * level / max_level)


def _compute_level_ticks(level_names: Sequence[str]) -> Ticks:
    stride = ceil(len(level_names) / _MAX_LEVEL_TICKS)
    label_width = _LEVEL_AXIS_WIDTH * stride // len(level_names)
    return [
        (float(index), to_plain_text(truncate_line(level_names[index], label_width)))
        for index in range(0, len(level_names), stride)
    ]


def render_histogram_figure(caption: str, x_label: str, histogram: ResidualHistogram) -> str:
    """Return a figure of `histogram`, with the normal density of the same mean and variance."""
    bin_count, deviation = len(histogram.counts), histogram.standard_deviation
    bins_per_bar = ceil(bin_count / min(_MAX_BARS, 2 + sum(histogram.counts) ** 0.5))
    counts = np.add.reduceat(histogram.counts, np.arange(0, bin_count, bins_per_bar))
    bar_width = histogram.bin_width * bins_per_bar
    edges = histogram.lower_edge + bar_width * np.arange(len(counts) + 1)
    x_values = np.linspace(edges[0], edges[-1], 80)
    kernel = np.exp(-(((x_values - histogram.mean) / (deviation or 1)) ** 2) / 2)
    row_count = counts.sum() + histogram.outlier_count
    normal_counts = kernel * row_count * bar_width / (deviation or np.inf) / np.sqrt(2 * np.pi)
    max_count = float(max(counts.max(), normal_counts.max()))
    plot = _SvgPlot(x_label, "frequency", (edges[0], edges[-1]), (0, max_count))
    plot.y_range = 0, plot.y_range[1]
    x_pixels = plot.scale_x(edges)
    for left, right, top in zip(x_pixels[:-1], x_pixels[1:], plot.scale_y(counts), strict=True):
        plot.elements.append(
            f'<path class="mark" d="M{left:.1f} {_BOTTOM}V{top:.1f}H{right - 1:.1f}V{_BOTTOM}z"/>'
        )
    plot.add_line(x_values, normal_counts)
    return plot.render_figure(caption)


def render_error_bar_figure(
    caption: str, axis_labels: tuple[str, str], bars: Sequence[ErrorBar], highlighted_position: int
) -> str:
    """Return a figure of `bars`, with the one at `highlighted_position` circled."""
    positions, estimates, half_widths = np.array(bars).T
    y_range = min(0, (estimates - half_widths).min()), max(0, (estimates + half_widths).max())
    plot = _SvgPlot(*axis_labels, (positions.min() - 0.5, positions.max() + 0.5), y_range)
    for position, estimate, half_width in bars:
        class_name = "curve" if position == highlighted_position else "reach"
        plot.add_line([position] * 2, [estimate - half_width, estimate + half_width], class_name)
    point_size = 6 if len(bars) < 60 else 3
    plot.add_points(plot.scale_x(positions), plot.scale_y(estimates), point_size, opacity=1)
    for estimate in estimates[positions == highlighted_position]:
        center = f'cx="{plot.scale_x(highlighted_position):.0f}" cy="{plot.scale_y(estimate):.0f}"'
        plot.elements.append(f'<circle class="curve" {center} r="6"/>')
    integer_ticks = [tick for tick in compute_ticks(plot.x_range, _MAX_TICKS) if not tick[0] % 1]
    return plot.render_figure(caption, integer_ticks)
