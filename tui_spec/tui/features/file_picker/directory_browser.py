"""A menu of the files in one directory."""

import os
from functools import partial
from pathlib import Path
from typing import override

from tui_spec.controller.open_request import OpenRequest
from tui_spec.errors import InputError
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.view import ViewContext

# os.path is used where the Path method can raise: for a long name, or without a home directory.
# ruff: noqa: PTH111, PTH112


def format_file_size(path: Path) -> str:
    """Return the size of `path` to three significant digits, or "unreadable"."""
    try:
        size = float(path.stat().st_size)
    except OSError:
        return "unreadable"
    for unit in ("bytes", "kB", "MB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} GB"


def format_directory(directory: Path) -> str:
    """Return `directory`, with ~ in place of the home directory."""
    home, text = os.path.expanduser("~"), str(directory)
    return f"~{text.removeprefix(home)}" if directory.is_relative_to(home) else text


class DirectoryBrowser(Menu):
    """Text in the search line filters the entries, unless it is a path."""

    def __init__(self, context: ViewContext, directory: Path) -> None:
        """Raise InputError if `directory` cannot be listed."""
        try:
            paths = [path for path in directory.iterdir() if not path.name.startswith(".")]
        except OSError as error:
            raise InputError(f"{directory} cannot be listed: {error.strerror}.") from None
        paths.sort(key=lambda path: path.name.casefold())
        subdirectories = dict.fromkeys(filter(os.path.isdir, paths))
        build_item = partial(self._build_item, context)
        items = [
            build_item(path.name, path, format_file_size(path))
            for path in paths
            if path not in subdirectories
        ]
        items += [build_item(f"{path.name}/", path) for path in subdirectories]
        items.append(build_item("../", directory.parent))
        title = f"{format_directory(directory)} · type a name or a path"
        super().__init__(title, items, is_searchable=True, width=None)
        self._directory = directory

    @override
    def handle_text_change(self, context: ViewContext) -> None:
        super().handle_text_change(context)
        if "/" in (text := context.editor.text) or text == "~":
            path = self._directory / os.path.expanduser(text.strip())
            self._matching_items = [self._build_item(context, str(path), path)]

    def _build_item(
        self, context: ViewContext, label: str, path: Path, detail: str = ""
    ) -> MenuItem:
        action = partial(self._open_path, context, path)
        return MenuItem(label, action, detail=detail, keeps_menu_open=True)

    def _open_path(self, context: ViewContext, path: Path) -> None:
        if os.path.isdir(path):
            browser = DirectoryBrowser(context, path.resolve())
            context.close_dialog(self)
            context.open_dialog(browser)
        else:
            context.open_dataset(OpenRequest(path))
