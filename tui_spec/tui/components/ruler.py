"""Intervals and points along one horizontal axis."""

from tui_spec.presentation.axes import AxisRange, compute_ticks
from tui_spec.text.spans import Line
from tui_spec.text.styles import Span
from tui_spec.tui.components.chart_frame import render_tick_labels
from tui_spec.tui.components.raster import BLANK_CELL, merge_cells


class Ruler:
    """One line of `width` cells across `axis_range`. Later marks cover earlier ones."""

    def __init__(self, axis_range: AxisRange, width: int) -> None:
        self._axis_range, self._width = axis_range, width
        self._cells = [BLANK_CELL] * width

    def fill_interval(self, low: float, high: float, cell: Span) -> None:
        """Set each cell from `low` to `high` to `cell`."""
        start, stop = self._get_cell_index(low), self._get_cell_index(high) + 1
        self._cells[start:stop] = [cell] * (stop - start)

    def mark_value(self, value: float, cell: Span) -> None:
        """Set the cell at `value` to `cell`."""
        self.fill_interval(value, value, cell)

    def render_marks(self) -> Line:
        """Return the cells as a line."""
        return merge_cells(self._cells)

    def render_axis(self) -> Line:
        """Return the line of tick labels."""
        ticks = compute_ticks(self._axis_range, max(2, self._width // 8))
        return [(render_tick_labels(ticks, self._axis_range, self._width), "muted")]

    def _get_cell_index(self, value: float) -> int:
        low, high = self._axis_range
        return min(self._width - 1, max(0, int((value - low) / (high - low) * self._width)))
