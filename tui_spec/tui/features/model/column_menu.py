"""Searchable menus of the dataset's columns, which stay open after an error."""

from collections.abc import Callable, Sequence
from functools import partial

from tui_spec.errors import InputError
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.view import ViewContext


def list_column_items(
    context: ViewContext, on_select: Callable[[str], object], suggested_names: Sequence[str] = ()
) -> list[MenuItem]:
    """Return items for `suggested_names`, the cursor's column, then the rest. May raise Pending."""
    controller = context.controller
    term = controller.variables.request_usable_cursor_term()
    names = [*suggested_names, *(term.columns if term else ()), *controller.column_names]

    def select_column(name: str) -> None:
        if read_error := controller.request_column(name).read_error:
            raise InputError(read_error)
        on_select(name)

    return [MenuItem(name, partial(select_column, name)) for name in dict.fromkeys(names) if name]


def open_search_menu(context: ViewContext, title: str, items: Sequence[MenuItem]) -> None:
    """Open a searchable menu of `items`."""
    context.open_dialog(Menu(title, items, is_searchable=True, width=60, shows_errors=True))


def open_column_menu(
    context: ViewContext,
    title: str,
    on_select: Callable[[str], object],
    suggested_names: Sequence[str] = (),
    none_label: str = "",
) -> None:
    """Open a menu of `list_column_items`. May raise Pending.

    With `none_label`, a first item calls `on_select` with "".
    """
    items = [MenuItem(none_label, partial(on_select, ""))] if none_label else []
    items += list_column_items(context, on_select, suggested_names)
    open_search_menu(context, title, items)
