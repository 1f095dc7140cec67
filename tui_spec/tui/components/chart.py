"""Charts with labeled axes, as styled lines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from tui_spec.analysis.plot_data.binning import BinnedPoints
from tui_spec.presentation.axes import AxisRange, compute_date_ticks, compute_ticks, pad_range
from tui_spec.text.spans import Line
from tui_spec.text.styles import Style
from tui_spec.tui.components.chart_frame import ChartFrame, ChartLabels, TickSource
from tui_spec.tui.components.raster import (
    BLANK_CELL,
    Trace,
    overlay_cells,
    rasterize_points,
    rasterize_traces,
)

_LEVEL_MARKER = "◆"


def build_legend_entry(text: str, style: Style = "secondary", *, has_levels: bool = False) -> Line:
    """Return the legend's entry for a line, or for the markers on an axis that `has_levels`."""
    return [(f"{_LEVEL_MARKER if has_levels else '⠒⠒'} {text}", style)]


def render_chart(
    width: int,
    height: int,
    traces: Sequence[Trace] = (),
    *,
    points: BinnedPoints | None = None,
    x_range: AxisRange | None = None,
    y_range: AxisRange | None = None,
    x_ticks: TickSource = compute_ticks,
    y_ticks: TickSource = compute_ticks,
    reference_y: float | None = None,
    labels: ChartLabels | None = None,
) -> list[Line]:
    """Return `traces` over `points`, with a dotted line at `reference_y`; nothing if too small."""
    x_range = _resolve_range(x_range, [t.x for t in traces], points.x_range if points else ())
    y_range = _resolve_range(y_range, [t.y for t in traces], points.y_range if points else ())
    frame = ChartFrame(width, height, y_range, y_ticks, labels)
    if not frame.is_drawable:
        return []
    (y_low, y_high), column_count, row_count = y_range, frame.column_count, frame.row_count
    point_rows = trace_rows = [[BLANK_CELL] * column_count] * row_count
    if points:
        point_rows = rasterize_points(points, x_range, y_range, column_count, row_count)
    if traces:
        trace_rows = rasterize_traces(traces, x_range, y_range, column_count, row_count)
    has_reference = reference_y is not None and y_low <= reference_y <= y_high
    reference_index = frame.get_row_index(reference_y or 0) if has_reference else None
    cells = []
    for index, (point_cells, trace_cells) in enumerate(zip(point_rows, trace_rows, strict=True)):
        if index == reference_index:
            point_cells = [("┈", "muted") if cell is BLANK_CELL else cell for cell in point_cells]
        cells.append(overlay_cells(point_cells, trace_cells))
    return frame.render_lines(cells, x_range, x_ticks)


def render_scatter_chart(
    width: int,
    height: int,
    points: BinnedPoints,
    line: tuple[ArrayLike, ArrayLike] | None,
    level_names: Sequence[str],
    is_date: bool,
    reference_y: float | None = None,
    labels: ChartLabels | None = None,
) -> list[Line]:
    """Return `line` through `points`, or a marker of `line` for each of `level_names`."""
    traces = []
    if line and level_names:
        traces.append(Trace(*line, is_connected=False, marker=_LEVEL_MARKER))
    elif line:
        traces.append(Trace(*line))
    x_range, y_range = compute_scatter_ranges(points, level_names)
    return render_chart(
        width,
        height,
        traces,
        points=points,
        x_range=x_range,
        y_range=y_range,
        x_ticks=select_x_ticks(level_names, is_date),
        reference_y=reference_y,
        labels=labels,
    )


def compute_scatter_ranges(
    points: BinnedPoints, level_names: Sequence[str]
) -> tuple[AxisRange, AxisRange]:
    """Return the x and y ranges of a scatter plot of `points`, with a margin."""
    x_range = (-0.5, len(level_names) - 0.5) if level_names else pad_range(points.x_range, 0.02)
    return x_range, pad_range(points.y_range, 0.04)


def select_x_ticks(level_names: Sequence[str], is_date: bool) -> TickSource:
    """Return the ticks of an axis of `level_names`, of dates or of numbers."""
    return list(enumerate(level_names)) or (compute_date_ticks if is_date else compute_ticks)


def _resolve_range(
    requested: AxisRange | None, series: Sequence[ArrayLike], point_range: Sequence[float]
) -> AxisRange:
    if requested:
        return pad_range(requested)
    values = np.concatenate([np.ravel(part) for part in (*series, point_range)]).astype(np.float64)
    values = values[np.isfinite(values)]
    return pad_range((float(values.min()), float(values.max())) if len(values) else (0, 1), 0.02)
