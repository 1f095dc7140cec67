"""The rows of the dataset, with a summary of the column at the cursor."""

from functools import partial
from typing import override

from tui_spec.controller.column_queries import ColumnMetadata, RowFilter, summarize_column
from tui_spec.controller.controller import Controller
from tui_spec.controller.variable_list import get_item_column
from tui_spec.controller.work import Pending
from tui_spec.data.dates import format_date
from tui_spec.errors import InputError
from tui_spec.text.numbers import format_compact, format_count, format_number
from tui_spec.text.spans import Line, measure_text, pad_line
from tui_spec.text.styles import Style
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext, declare_dismiss_command
from tui_spec.tui.features.data_browser import topics
from tui_spec.tui.features.data_browser.cell_window import (
    prefetch_cells,
    prefetch_unused_rows,
    request_cells,
)

_MIN_CELL_WIDTH, _MAX_CELL_WIDTH = 3, 24
_MAX_MEASURED_NAME_LENGTH = 16
_TYPICAL_COLUMN_WIDTH = 8  # estimates how many columns to prefetch
_GAP_WIDTH = 2
_MEASURED_NEIGHBOR_COUNT = 6  # rows above and below the page that count for a column's width
_MIN_HEIGHT_SUMMARY = 10
_EIGHTH_BLOCKS = " ▁▂▃▄▅▆▇█"


class DataBrowserDialog(View):
    """Opens with its cursor on the cell at `row_index` and `column_index`."""

    title = "Data"
    topics = (topics.DATA_BROWSER,)

    def __init__(self, row_index: int = 0, column_index: int = 0) -> None:
        self.cursor_index, self.top_index = row_index, max(0, row_index - 5)
        self._column_index, self._first_column_index = column_index, 0
        self._cell_widths: dict[int, int] = {}  # never shrink, so that columns stay in place
        self._column_starts: list[int] = []

    @override
    def count_rows(self, context: ViewContext) -> int:
        return context.controller.dataset.row_count

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        super().handle_click(context, row, column, is_double)
        passed_count = sum(start <= column for start in self._column_starts)
        self._column_index = self._first_column_index + max(0, passed_count - 1)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, row_count = context.controller, context.controller.dataset.row_count
        names, margin = controller.column_names, len(f"{row_count:,}") + 2
        top = min(max(self.top_index, self.cursor_index - size.height), self.cursor_index)
        measured_rows = range(
            max(0, top - _MEASURED_NEIGHBOR_COUNT),
            min(row_count, top + size.height + _MEASURED_NEIGHBOR_COUNT),
        )
        estimated_count = size.width // _TYPICAL_COLUMN_WIDTH
        first_index = min(self._first_column_index, self._column_index)
        first_index = max(first_index, self._column_index - estimated_count)
        prefetch_cells(controller, range(first_index, first_index + estimated_count), measured_rows)
        columns = self._scroll_columns(controller, measured_rows, margin, size.width)
        heading: Line = [(" " * margin, "")]
        for index in columns:
            is_categorical = request_cells(controller, index, measured_rows).is_categorical
            style: Style = "selected" if index == self._column_index else "strong"
            heading += self._render_cell(index, names[index], style, is_categorical)
        has_summary = size.height >= _MIN_HEIGHT_SUMMARY
        return Page(
            LazyRows(row_count, partial(self._render_rows, controller, columns, margin)),
            [heading],
            self._render_summary(controller, size.width) if has_summary else [],
            f"row {self.cursor_index + 1:,} of {row_count:,} · "
            f"column {self._column_index + 1:,} of {len(names):,}",
            has_position_in_caption=True,
        )

    def _scroll_columns(
        self, controller: Controller, rows: range, margin: int, width: int
    ) -> range:
        """Return the columns that fit in `width` after `margin`, which include the cursor's."""
        first_index, used_width = min(self._first_column_index, self._column_index), margin
        for index in range(self._column_index, first_index - 1, -1):
            used_width += self._measure_column(controller, index, rows)
            if used_width > width:
                first_index = min(index + 1, self._column_index)
                break
        starts, used_width = list[int](), margin
        for index in range(first_index, len(controller.column_names)):
            column_width = self._measure_column(controller, index, rows)
            if starts and used_width + column_width > width:
                break
            starts.append(used_width)
            used_width += column_width
        self._first_column_index, self._column_starts = first_index, starts
        return range(first_index, first_index + len(starts))

    def _measure_column(self, controller: Controller, index: int, rows: range) -> int:
        name = controller.column_names[index][:_MAX_MEASURED_NAME_LENGTH]
        texts = name, *request_cells(controller, index, rows).short_texts
        width = max(self._cell_widths.get(index, _MIN_CELL_WIDTH), *map(measure_text, texts))
        self._cell_widths[index] = min(_MAX_CELL_WIDTH, width)
        return self._cell_widths[index] + _GAP_WIDTH

    def _render_cell(self, index: int, text: str, style: Style, is_categorical: bool) -> Line:
        cell = pad_line(
            (text, style), self._cell_widths[index], "left" if is_categorical else "right"
        )
        return [(" " * _GAP_WIDTH, ""), *cell]

    def _render_rows(
        self, controller: Controller, columns: range, margin: int, start: int, stop: int
    ) -> list[Line]:
        rows = range(start, stop)
        blocks = {index: request_cells(controller, index, rows) for index in columns}
        unused_indices, lines = prefetch_unused_rows(controller, rows), []
        for row_index in rows:
            is_used = row_index not in unused_indices
            marker = "×" if row_index in controller.spec.excluded_rows else " " if is_used else "–"
            line: Line = [(f"{marker} {row_index + 1:>{margin - 2},}", "muted")]
            for index, block in blocks.items():
                style: Style = "accent" if index == self._column_index else ""
                text = block.short_texts[row_index - start]
                line += self._render_cell(
                    index, text, style if is_used else "muted", block.is_categorical
                )
            lines.append(line)
        return lines

    def _render_summary(self, controller: Controller, width: int) -> list[Line]:
        cursor_rows = range(self.cursor_index, self.cursor_index + 1)
        (text,) = request_cells(controller, self._column_index, cursor_rows).exact_texts
        name = controller.column_names[self._column_index]
        rule: Line = [("─" * width, "muted")]
        title: Line = [(name, "key"), (f" = {text or 'missing'}", "")]
        try:
            column = controller.request_column(name)
            unit = column.unit and f"({column.unit})"
            title.append((f"  {column.read_error or column.label} {unit}", "muted"))
            return [rule, title, *_render_statistics(controller, column)]
        except Pending:
            return [rule, title, [], []]

    def _move_column(self, context: ViewContext, step: int) -> None:
        last_index = len(context.controller.column_names) - 1
        self._column_index = max(0, min(self._column_index + step, last_index))

    def _open_column_menu(self, context: ViewContext) -> None:
        items = [
            MenuItem(name, partial(self._move_column, context, index - self._column_index))
            for index, name in enumerate(context.controller.column_names)
        ]
        context.open_dialog(Menu("Find a column", items, is_searchable=True))

    def _prompt_for_row(self, context: ViewContext) -> None:
        row_count = self.count_rows(context)

        def submit(text: str) -> None:
            digits = text.replace(",", "")
            if not (digits.isdecimal() and len(digits) < 15 and 1 <= int(digits) <= row_count):
                raise InputError(f"Type a row number from 1 to {row_count:,}.")
            self.cursor_index = int(digits) - 1

        context.open_dialog(Prompt("Go to row", "", submit, hint=f"1 to {row_count:,}"))

    commands = (
        Command(
            "data_browser.next_column", "right l tab", "column", "Go to the next column.",
            lambda view, context: view._move_column(context, 1), in_footer=True,
        ),
        Command(
            "data_browser.previous_column", "left h shift+tab", "left",
            "Go to the previous column.",
            lambda view, context: view._move_column(context, -1),
        ),
        Command(
            "data_browser.find_column", "/", "find", "Go to a column by name.",
            _open_column_menu, in_footer=True,
        ),
        Command(
            "data_browser.go_to_row", ":", "go to row", "Go to a row by its number.",
            _prompt_for_row, in_footer=True,
        ),
        Command(
            "data_browser.toggle_row", "X", "exclude",
            "Exclude this observation from the sample, or restore it.",
            lambda view, context: context.controller.toggle_excluded_row(view.cursor_index),
            in_footer=True,
        ),
        declare_dismiss_command("data_browser.dismiss", "escape d q", "Close the data."),
    )  # fmt: skip


def _render_statistics(controller: Controller, column: ColumnMetadata) -> list[Line]:
    row_filter = RowFilter.from_spec(controller.spec)
    summary = controller.request_result(summarize_column, column.name, row_filter)
    statistics, is_filtered = summary.statistics, summary.row_count < controller.dataset.row_count
    scope = format_count(summary.row_count, "selected observation") if is_filtered else column.kind
    counts = (
        f"{scope} · "
        f"{statistics.missing_count:,} missing · "
        f"{format_count(statistics.distinct_count, 'distinct value')}"
    )
    if column.is_categorical or not statistics.distinct_count:
        labels = ", ".join(f"{label} ({count:,})" for label, count in summary.most_frequent_labels)
        return [[(counts, "muted")], [(labels and f"most frequent: {labels}", "muted")]]
    minimum, median, maximum = (
        format_date(value, column.period) if column.kind == "date" else format_compact(value)
        for value in (statistics.minimum, statistics.median, statistics.maximum)
    )
    parts = [f"min {minimum}", f"max {maximum}"]
    if column.kind == "number" and statistics.distinct_count > 1:
        parts.append(f"mean {format_number(statistics.mean)}")
        parts.append(f"std. dev. {format_number(statistics.standard_deviation)}")
    parts.append(f"median {median}")
    max_count = max(statistics.bin_counts)
    bars = "".join(_EIGHTH_BLOCKS[-(-count * 8 // max_count)] for count in statistics.bin_counts)
    return [[(f"{counts}  ", "muted"), (bars, "accent")], [(" · ".join(parts), "muted")]]


def _open_data_browser(context: ViewContext, row_index: int | None = None) -> None:
    """Open the browser on `row_index`, or else on the column of the variable at the cursor."""
    controller = context.controller
    if row_index is None:
        name = get_item_column(controller.variables.cursor_item)
        context.open_dialog(DataBrowserDialog(column_index=controller.column_names.index(name)))
    else:
        context.open_dialog(DataBrowserDialog(row_index))


DATA_BROWSER_COMMAND = Command(
    "data_browser.open", "d", "data", "Browse the data, with each variable's summary statistics.",
    _open_data_browser,
    synonyms=("browse", "list", "summarize", "describe", "descriptive statistics", "mean", "head"),
)  # fmt: skip
