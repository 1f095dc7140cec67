"""Lays out a regression table for a page: wrapped labels, and the model columns that fit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest

from tui_spec.presentation.document import DocumentTable
from tui_spec.presentation.plain_text import render_table
from tui_spec.presentation.table_style import BEST_MARKER
from tui_spec.text.numbers import FormattedNumber
from tui_spec.text.spans import (
    Line,
    measure_line,
    measure_text,
    pad_line,
    to_plain_text,
    truncate_line,
    wrap_text,
)
from tui_spec.text.styles import Span
from tui_spec.tui.components.line_limit import limit_lines

_MIN_LABEL_WIDTH = 18  # a model column is hidden before labels wrap below this width
_MIN_TEXT_CELL_LIMIT = 14
_MAX_LABEL_LINE_COUNT = 3


class TableLayout:
    """The columns of `table` that fit in `width`, which include `selected_index`.

    They start at `first_index` if possible. Numbers are never truncated.
    """

    def __init__(
        self, table: DocumentTable, width: int, selected_index: int, first_index: int
    ) -> None:
        self._labels = [row[0] for row in table.rows]
        cell_limit = max(_MIN_TEXT_CELL_LIMIT, width // 8)
        columns = [_render_column(table, i, cell_limit) for i in range(1, len(table.headings))]
        widths = [measure_text(column[0]) for column in columns]
        self._label_width = _compute_label_width(self._labels, widths, width)
        self.visible_indices = visible = _select_visible_columns(
            widths, width - self._label_width, selected_index, first_index
        )
        self._columns, self._selected_index = [columns[i] for i in visible], selected_index
        *self.column_starts, self.width = accumulate(
            (widths[index] for index in visible), initial=self._label_width
        )

    def render_heading(self) -> Line:
        """Return the line of column headings, with the selected one highlighted."""
        line: Line = [(" " * self._label_width, "")]
        for index, (heading, *_) in zip(self.visible_indices, self._columns, strict=True):
            before, text, after = heading.partition(heading.strip())
            is_selected = index == self._selected_index
            line += [(before, ""), (text, "selected" if is_selected else "muted"), (after, "")]
        return line

    def render_rows(self, row_indices: Sequence[int]) -> list[Line]:
        """Return the rows at `row_indices`. A long label continues on the following lines."""
        labeled_rows: list[tuple[str, list[Line]]] = []
        for index in row_indices:
            if self._labels[index] or not labeled_rows:  # a standard error's row has no label
                labeled_rows.append((self._labels[index], []))
            labeled_rows[-1][1].append([_style_cell(column[index + 1]) for column in self._columns])
        return [
            [*pad_line(label_line, self._label_width), *cells]
            for label, rows in labeled_rows
            for label_line, cells in zip_longest(self._wrap_label(label), rows, fillvalue=Line())
        ]

    def _wrap_label(self, label: str) -> list[Line]:
        lines = wrap_text(label, self._label_width, indent=" ")
        return limit_lines(lines, _MAX_LABEL_LINE_COUNT, self._label_width)


def _render_column(table: DocumentTable, index: int, cell_limit: int) -> list[str]:
    """Return the heading and the cells of column `index`, of equal width and after a gap."""
    cells = [
        cell
        if isinstance(cell, FormattedNumber)
        else to_plain_text(truncate_line(cell, cell_limit))
        for cell in (row[index] for row in table.rows)
    ]
    rows = [["", cell] for cell in cells]
    column = replace(table, headings=[" ", table.headings[index]], rows=rows, section_starts=())
    # The first character of each line is the blank label.
    lines = [to_plain_text(line)[1:] for line in render_table(column)]
    width = max(map(measure_line, lines))
    return [to_plain_text(pad_line(line, width)) for line in lines]


def _compute_label_width(labels: Sequence[str], column_widths: Sequence[int], width: int) -> int:
    """Return the width that remains after as many of the widest columns as fit."""
    min_width = min(_MIN_LABEL_WIDTH, width // 3)
    totals = accumulate(sorted(column_widths, reverse=True))
    remaining_widths = [width - total for total in totals if width - total >= min_width]
    return min(max(map(measure_text, labels)), min(remaining_widths, default=min_width))


def _select_visible_columns(
    widths: Sequence[int], available_width: int, selected_index: int, first_index: int
) -> range:
    start = min(first_index, selected_index)
    while start < selected_index and sum(widths[start : selected_index + 1]) > available_width:
        start += 1
    while start and sum(widths[start - 1 :]) <= available_width:
        start -= 1
    stop = start + 1
    while stop < len(widths) and sum(widths[start : stop + 1]) <= available_width:
        stop += 1
    return range(start, stop)


def _style_cell(cell: str) -> Span:
    text = cell.strip()
    is_standard_error = text[:1] == "(" and text[1:2].isdigit()
    return cell, "good" if text.endswith(BEST_MARKER) else "muted" if is_standard_error else ""
