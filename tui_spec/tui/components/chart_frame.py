"""The axes, axis titles and legend around the cells of a chart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import floor

from tui_spec.presentation.axes import AxisRange, Ticks, compute_ticks
from tui_spec.text.spans import (
    Line,
    measure_line,
    measure_text,
    pad_line,
    to_plain_text,
    truncate_line,
)
from tui_spec.tui.components.raster import CellGrid, merge_cells

type TickSource = Ticks | Callable[[AxisRange, int], Ticks]

_MIN_CHART_WIDTH = 12
_MIN_HEIGHT_TITLES = 5
# In a lower chart, both titles are on the first line. The second limit applies if they do not fit.
_MIN_HEIGHT_X_TITLE_LINE, _MIN_HEIGHT_LONG_X_TITLE_LINE = 12, 8
_MAX_UNTRUNCATED_LABEL_LENGTH = 10
_LEGEND_GAP = 2


@dataclass(frozen=True)
class ChartLabels:
    """The titles of the axes, and the entries of the legend."""

    x_title: str
    y_title: str
    legend: Sequence[Line] = ()
    is_legend_required: bool = False  # otherwise a low chart omits a legend that needs its own line


class ChartFrame:
    """Divides `width` by `height` cells between the labels and the plot area."""

    def __init__(
        self,
        width: int,
        height: int,
        y_range: AxisRange,
        y_ticks: TickSource = compute_ticks,
        labels: ChartLabels | None = None,
    ) -> None:
        self._width, self._y_range = width, y_range
        self._header: list[Line] = []
        self._x_title = ""
        if labels and height >= _MIN_HEIGHT_TITLES:
            is_long = measure_text(f"↑ {labels.y_title}  → {labels.x_title}") > width
            min_height = _MIN_HEIGHT_LONG_X_TITLE_LINE if is_long else _MIN_HEIGHT_X_TITLE_LINE
            self._x_title = labels.x_title if height >= min_height else ""
            if height < _MIN_HEIGHT_X_TITLE_LINE and not labels.is_legend_required and is_long:
                labels = replace(labels, legend=())
            self._header = _render_header(labels, width, bool(self._x_title))[: height // 2]
        self.row_count = height - 1 - len(self._header) - bool(self._x_title)
        ticks = y_ticks(y_range, max(2, self.row_count // 2)) if callable(y_ticks) else y_ticks
        self._y_labels = {self.get_row_index(value): label for value, label in ticks}
        label_widths = (measure_text(text) + 1 for text in self._y_labels.values())
        self._margin = min(width // 2, max(label_widths, default=0))
        self.column_count = width - self._margin

    @property
    def is_drawable(self) -> bool:
        """Whether there is enough space for a chart."""
        return self._width >= _MIN_CHART_WIDTH and self.row_count >= 1

    def get_row_index(self, y: float) -> int:
        """Return the index of the row of the plot area that is nearest to `y`."""
        low, high = self._y_range
        return min(self.row_count - 1, max(0, floor((high - y) / (high - low) * self.row_count)))

    def render_lines(self, cells: CellGrid, x_range: AxisRange, x_ticks: TickSource) -> list[Line]:
        """Return the chart whose plot area is `cells`, the columns of which span `x_range`."""
        lines, margin, column_count = list(self._header), self._margin, self.column_count
        for index, row in enumerate(cells):
            label = self._y_labels[index] + "┤" if index in self._y_labels else "│"
            axis = pad_line((label, "muted"), margin, "right") if margin else []
            lines.append([*axis, *merge_cells(row)])
        ticks = x_ticks(x_range, max(2, column_count // 8)) if callable(x_ticks) else x_ticks
        lines.append([(" " * margin + render_tick_labels(ticks, x_range, column_count), "muted")])
        if self._x_title:
            title = truncate_line(f"{self._x_title} →", column_count)
            lines.append([(" " * (margin + (column_count - measure_line(title)) // 2), ""), *title])
        return lines


def _render_header(labels: ChartLabels, width: int, has_x_title_line: bool) -> list[Line]:
    """Return the titles that go above the plot, with the legend beside or below them."""
    titles = truncate_line(f"↑ {labels.y_title}", width)
    if not has_x_title_line:
        x_title = truncate_line(
            f"  → {labels.x_title}", max(width // 2, width - measure_line(titles))
        )
        titles = [*truncate_line(titles, width - measure_line(x_title)), *x_title]
    if not labels.legend:
        return [titles]
    free_width = width - measure_line(titles)
    if sum(measure_line(entry) + _LEGEND_GAP for entry in labels.legend) <= free_width:
        return [[*titles, *pad_line(_wrap_legend(labels.legend, width)[0], free_width, "right")]]
    if has_x_title_line or labels.is_legend_required:
        return [titles, *_wrap_legend(labels.legend, width)]
    return [titles]


def _wrap_legend(entries: Sequence[Line], width: int) -> list[Line]:
    lines: list[Line] = []
    for entry in entries:
        if lines and measure_line(lines[-1]) + _LEGEND_GAP + measure_line(entry) <= width:
            lines[-1] = [*lines[-1], (" " * _LEGEND_GAP, ""), *entry]
        else:
            lines.append(truncate_line(entry, width))
    return lines


def render_tick_labels(ticks: Ticks, axis_range: AxisRange, width: int) -> str:
    """Return the labels centered on their values, without any that would touch the previous one."""
    (low, high), text = axis_range, ""
    for value, label in ticks:
        # A formatted number is a subclass of str, and is never truncated.
        if type(label) is str and len(label) > _MAX_UNTRUNCATED_LABEL_LENGTH:
            label = to_plain_text(truncate_line(label, max(4, width // len(ticks) - 1)))
        label_width, used_width = measure_text(label), measure_text(text)
        center = (value - low) / (high - low) * width
        start = min(max(0, round(center - label_width / 2)), width - label_width)
        if start >= used_width + bool(text):
            text += " " * (start - used_width) + label
    return text
