"""The list of recent files and bundled datasets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import override

from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.work import Callback
from tui_spec.data.catalog import CatalogEntry, load_catalog
from tui_spec.study.recent_files import list_recent_files
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.notice import Notice
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.file_picker.directory_browser import (
    DirectoryBrowser,
    format_directory,
    format_file_size,
)

_MAX_RECENT_FILES = 6
_MAX_NAME_LENGTH = 32
_HELP_PARAGRAPHS = (
    build_sentence(
        t"Choose a dataset with the arrow keys and press {'enter':key}. It opens on a first model, "
        t"where {'space':key} adds or removes a variable and {'?':key} explains the screen. If "
        t"you are new here, press {'t':key} for a guided tour."
    ),
    build_sentence(
        t"Press {'b':key} to browse for a file of your own: delimited text, Excel, OpenDocument, "
        t"Stata, SPSS, SAS, R, Parquet, Feather, JSON Lines, or a saved study."
    ),
)
_FIRST_DATASET_INDEX = 2  # after the rows of the tour and the browser

type TourStarter = Callable[[ViewContext], object]


@dataclass(frozen=True)
class _PickerRow:
    name: str
    kind: str
    size: str
    description: str
    action: Callback
    catalog_entry: CatalogEntry | None = None


def _list_rows(context: ViewContext, start_tour: Callback) -> list[_PickerRow]:
    browse = partial(_open_browser, context)
    rows = [
        _PickerRow("Guided tour", "", "", "Learn omitted-variable bias in six steps", start_tour),
        _PickerRow("Browse…", "", "", "Open a file or a study of your own", browse),
    ]
    for path in list_recent_files()[:_MAX_RECENT_FILES]:
        action = partial(context.open_dataset, OpenRequest(path))
        size, directory = format_file_size(path), format_directory(path.parent)
        rows.append(_PickerRow(path.name, "recent", size, directory, action))
    for entry in load_catalog().values():
        action = partial(context.open_dataset, OpenRequest(entry.name, is_bundled=True))
        size = f"{entry.row_count:,} × {entry.column_count}"
        rows.append(_PickerRow(entry.name, "bundled", size, entry.description, action, entry))
    return rows


def _open_browser(context: ViewContext) -> None:
    context.open_dialog(DirectoryBrowser(context, Path.cwd()))


class DatasetPicker(Menu):
    """Dismissing it quits, if no dataset is open."""

    def __init__(self, context: ViewContext, start_tour: TourStarter) -> None:
        self._start_tour = start_tour
        self._rows = _list_rows(context, partial(start_tour, context))
        items = [MenuItem(row.name, row.action, keeps_menu_open=True) for row in self._rows]
        title = "tui-spec · open a dataset"
        super().__init__(title, items, cursor_index=_FIRST_DATASET_INDEX, width=None)

    @override
    def dismiss(self, context: ViewContext) -> None:
        if context.has_dataset:
            context.close_dialog(self)
        else:
            context.request_quit()

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if is_double or row == self.cursor_index:
            super().handle_click(context, row, column, is_double)
        elif 0 <= row < len(self._rows):
            self.cursor_index = row

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        (width, height), rows = size, self._rows
        columns = [
            GridColumn("", [(row.name[:_MAX_NAME_LENGTH], "strong") for row in rows], "left"),
            GridColumn("", [(row.kind, "accent") for row in rows], "left"),
            GridColumn("", [(row.size, "muted") for row in rows]),
        ]
        lines: list[Line] = [
            [*line, (f"  {row.description}", "")]
            for line, row in zip(render_grid(columns, width)[1:], rows, strict=True)
        ]
        footer: list[Line] = []
        if entry := rows[self.cursor_index].catalog_entry:
            footer = [
                [("─" * width, "muted")],
                *wrap_text(entry.description, width),
                *wrap_text(entry.formula, width, "accent"),
                *wrap_text(entry.credit, width, "muted"),
            ]
        return Page(lines, footer=footer[: max(0, height - min(len(lines), height * 2 // 3))])

    commands = (
        Command(
            "file_picker.choose", "enter space", "open", "Open the marked dataset.",
            Menu.choose_cursor_item, in_footer=True,
        ),
        Command(
            "file_picker.browse", "b / o", "browse", "Look for a file.",
            lambda _, context: _open_browser(context), in_footer=True,
        ),
        Command(
            "file_picker.start_tour", "t", "guided tour", "Start the guided tour.",
            lambda view, context: view._start_tour(context), in_footer=True,
        ),
        Command(
            "file_picker.show_help", "?", "help", "Explain this list.",
            lambda _, context: context.open_dialog(Notice("Help", _HELP_PARAGRAPHS)),
            in_footer=True,
        ),
        Command(
            "file_picker.quit", "q escape", "quit", "Quit.",
            dismiss, is_enabled=lambda _, context: not context.has_dataset, in_footer=True,
        ),
    )  # fmt: skip


def open_picker(context: ViewContext, start_tour: TourStarter) -> None:
    """Open the dataset picker, whose first row calls `start_tour`."""
    context.open_dialog(DatasetPicker(context, start_tour))


def build_open_command(start_tour: TourStarter) -> Command:
    """Return the command that calls `open_picker` with `start_tour`."""
    handler = partial(open_picker, start_tour=start_tour)
    return Command("file_picker.open", "o", "open", "Open another dataset or a study.", handler)
