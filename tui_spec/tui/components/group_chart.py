"""A scatter plot with a color, a marker and a fitted line for each group."""

from collections.abc import Sequence

import numpy as np

from tui_spec.analysis.plot_data.scatter import ScatterGroup, ScatterPlotData
from tui_spec.presentation.axes import AxisRange
from tui_spec.text.spans import Line, truncate_line
from tui_spec.text.styles import GROUP_STYLES, Span
from tui_spec.tui.components.chart import compute_scatter_ranges, select_x_ticks
from tui_spec.tui.components.chart_frame import ChartFrame, ChartLabels
from tui_spec.tui.components.raster import (
    BLANK_CELL,
    CellGrid,
    Trace,
    combine_dots,
    count_dots,
    rasterize_points,
    rasterize_traces,
)

# The last is for the group that pools the smallest levels.
GROUP_MARKERS: tuple[Span, ...] = (*zip("o+x▵▫*", GROUP_STYLES, strict=True), ("·", "muted"))
_LINE_LABEL_WIDTH = 2
_MAX_LEGEND_LABEL_WIDTH = 16
_MAX_HIDDEN_LINE_FRACTION = 0.5


def render_group_chart(width: int, height: int, plot: ScatterPlotData) -> list[Line]:
    """Return `plot` with a group's marker at the end of its line; nothing if too small."""
    x_range, y_range = compute_scatter_ranges(plot.points, plot.level_names)
    labels = ChartLabels(plot.variable, plot.outcome, _build_legend(plot), is_legend_required=True)
    frame = ChartFrame(width, height, y_range, labels=labels)
    if not frame.is_drawable:
        return []
    column_count, row_count = frame.column_count - _LINE_LABEL_WIDTH, frame.row_count
    cell_width = (x_range[1] - x_range[0]) / column_count
    # On a categorical axis the groups are side by side, as far as a level's width allows.
    spacing = min(2 * cell_width, 0.8 / len(plot.groups)) if plot.level_names else 0
    offsets = (np.arange(len(plot.groups)) - (len(plot.groups) - 1) / 2) * spacing
    x_ranges = [(x_range[0] - offset, x_range[1] - offset) for offset in offsets.tolist()]
    marker_rows = _rasterize_markers(plot.groups, x_ranges, y_range, column_count, row_count)
    cells = [[*row, *[BLANK_CELL] * _LINE_LABEL_WIDTH] for row in marker_rows]
    for group, marker, group_range in zip(plot.groups, GROUP_MARKERS, x_ranges, strict=False):
        if group.curve is None or not len(group.curve[0]):
            continue
        area = group_range, y_range, column_count, row_count
        line_rows = rasterize_traces([Trace(*group.curve, marker[1])], *area)
        _draw_line(cells, line_rows, marker_rows, rasterize_points(plot.points, *area))
        _label_line(cells, frame.get_row_index(np.clip(group.curve[1][-1], *y_range)), marker)
    full_range = x_range[0], x_range[1] + _LINE_LABEL_WIDTH * cell_width
    ticks = select_x_ticks(plot.level_names, plot.is_date)
    ticks = ticks(x_range, max(2, column_count // 8)) if callable(ticks) else ticks
    return frame.render_lines(cells, full_range, ticks)


def _build_legend(plot: ScatterPlotData) -> list[Line]:
    is_dummy = [group.label for group in plot.groups] == ["0", "1"]
    prefix = f"{plot.group_variable} = " if is_dummy else ""
    entries: list[Line] = [
        [
            (f"{symbol} {prefix}", style),
            *truncate_line((group.label, style), _MAX_LEGEND_LABEL_WIDTH),
        ]
        for group, (symbol, style) in zip(plot.groups, GROUP_MARKERS, strict=False)
    ]
    return entries if is_dummy else [[(f"{plot.group_variable}:", "name")], *entries]


def _rasterize_markers(
    groups: Sequence[ScatterGroup],
    x_ranges: Sequence[AxisRange],
    y_range: AxisRange,
    width: int,
    height: int,
) -> CellGrid:
    """Return, in each cell, the marker of the group with the largest relative frequency there."""
    fractions = np.array(
        [
            count_dots(group.points, x_range, y_range, width, height).sum(axis=(1, 3))
            / max(1.0, float(group.points.counts.sum()))
            for group, x_range in zip(groups, x_ranges, strict=True)
        ]
    )
    indices = np.where(fractions.any(axis=0), fractions.argmax(axis=0), -1).tolist()
    return [[BLANK_CELL if i < 0 else GROUP_MARKERS[i] for i in row] for row in indices]


def _draw_line(
    cells: CellGrid, line_rows: CellGrid, marker_rows: CellGrid, dot_rows: CellGrid
) -> None:
    """Draw `line_rows` in `cells` behind the markers of `marker_rows`.

    If those would hide most of the line, the points on it are drawn as their `dot_rows` instead.
    """
    has_marker_by_position = {
        (row, column): marker_rows[row][column] is not BLANK_CELL
        for row, line_cells in enumerate(line_rows)
        for column, cell in enumerate(line_cells)
        if cell is not BLANK_CELL
    }
    max_hidden_count = _MAX_HIDDEN_LINE_FRACTION * len(has_marker_by_position)
    is_crowded = sum(has_marker_by_position.values()) > max_hidden_count
    for (row, column), has_marker in has_marker_by_position.items():
        if not has_marker:
            cells[row][column] = combine_dots(cells[row][column], line_rows[row][column])
        elif is_crowded and dot_rows[row][column] is not BLANK_CELL:
            cells[row][column] = combine_dots(dot_rows[row][column], line_rows[row][column])


def _label_line(cells: CellGrid, row_index: int, marker: Span) -> None:
    """Put `marker` in the last column, in the free row that is nearest to `row_index`."""
    free_indices = [index for index, row in enumerate(cells) if row[-1] is BLANK_CELL]
    if free_indices:
        nearest = min(free_indices, key=lambda index: abs(index - row_index))
        cells[nearest][-_LINE_LABEL_WIDTH:] = ("←", marker[1]), marker
