"""The footer, which lists the most useful keys."""

from enum import IntEnum, auto
from typing import NamedTuple, override

from tui_spec.text.spans import Line, measure_line, truncate_line
from tui_spec.tui.core.command import BoundCommand
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.workspace import PanelName
lazy from tui_spec.controller.variable_list import get_item_label

_GAP = "  "
_MAX_NAME_WIDTH = 12
_ESSENTIAL_KEY_LABELS = ("esc", "?", "q")
_TOGGLE_COMMAND_ID = "model.toggle_term"
_PALETTE_COMMAND_ID = "help.open_palette"
# The labels of global commands by id, in descending order of importance.
_PRIMARY_LABELS = {
    _TOGGLE_COMMAND_ID: "toggle",
    _PALETTE_COMMAND_ID: "commands",
    "model.edit_formula": "formula",
    "model.open_menu": "model",
    "comparison.toggle_pin": "pin",
    "export.open": "export",
}
_SECONDARY_LABELS = {
    "variables.find": "find",
    "model.transform": "transform",
    "model.undo": "undo",
    "model.set_outcome": "outcome",
    "navigation.toggle_zoom": "zoom",
    "hypotheses.edit_restrictions": "test",
    "variables.show_scatter": "scatter",
    "data_browser.open": "data",
    "navigation.next_panel": "next panel",
}
_GLOBAL_LABELS = _PRIMARY_LABELS | _SECONDARY_LABELS
_GLOBAL_RANKS = {command_id: index for index, command_id in enumerate(_GLOBAL_LABELS)}
# These act on the variable at the cursor, so they are listed only while the cursor is visible.
_CURSOR_COMMAND_IDS = ("model.transform", "model.set_outcome", "variables.show_scatter")


class _Priority(IntEnum):
    """The order in which entries get the available width."""

    ESSENTIAL = auto()
    CONTEXTUAL = auto()  # declared by a visible view, or offered by the current state
    GLOBAL = auto()


class _Entry(NamedTuple):
    priority: _Priority
    bound: BoundCommand
    line: Line  # ends with _GAP


class FooterView(View):
    """Lists the active commands by priority, as far as they fit."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        available_width, entries = size.width + len(_GAP), []
        for entry in sorted(_list_entries(context), key=_get_rank):
            if (width := measure_line(entry.line)) <= available_width:
                available_width -= width
                entries.append(entry)
            elif entry.priority is _Priority.GLOBAL:
                break
        self._entries = sorted(entries, key=_get_display_index)
        return Page([[span for entry in self._entries for span in entry.line][:-1]])

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        for entry in self._entries:
            column -= measure_line(entry.line)
            if column < 0:
                context.run_action(entry.bound.run)
                return


def _list_entries(context: ViewContext) -> list[_Entry]:
    commands_by_key: dict[str, BoundCommand] = {}
    for bound in context.list_active_commands():
        commands_by_key.setdefault(bound.command.key_label, bound)
    entries = []
    for key, bound in commands_by_key.items():
        if key and (priority := _get_priority(context, bound)):
            label: Line = [(f" {_GLOBAL_LABELS.get(bound.command.id) or bound.title}", "muted")]
            if bound.command.id == _TOGGLE_COMMAND_ID and _is_cursor_hidden(context):
                name = get_item_label(context.controller.variables.cursor_item)
                label += [(" ", ""), *truncate_line((name, "name"), _MAX_NAME_WIDTH)]
            entries.append(_Entry(priority, bound, [(key, "key"), *label, (_GAP, "")]))
    return entries


def _get_priority(context: ViewContext, bound: BoundCommand) -> _Priority | None:
    """Return the priority of `bound`, or None if the footer does not list it."""
    command = bound.command
    if command.id in _GLOBAL_LABELS:
        # A view that promotes a global command binds a copy of it.
        is_promoted = command is not context.command_table.get_command(command.id)
        if is_promoted and bound.is_in_footer:
            return _Priority.CONTEXTUAL
        is_hidden = command.id in _CURSOR_COMMAND_IDS and _is_cursor_hidden(context)
        return None if is_hidden else _Priority.GLOBAL
    if not bound.is_in_footer:
        return None
    is_essential = command.key_label in _ESSENTIAL_KEY_LABELS
    return _Priority.ESSENTIAL if is_essential else _Priority.CONTEXTUAL


def _is_cursor_hidden(context: ViewContext) -> bool:
    """Return whether commands act on the cursor of the variable list while it is not visible."""
    workspace = context.workspace
    return (
        workspace.is_focus_maximized
        and workspace.focused_panel is not PanelName.VARIABLES
        and workspace.focused_view.get_cursor_term() is None
    )


def _get_rank(entry: _Entry) -> tuple[_Priority, int]:
    is_global = entry.priority is _Priority.GLOBAL
    return entry.priority, _GLOBAL_RANKS[entry.bound.command.id] if is_global else 0


def _get_display_index(entry: _Entry) -> int:
    """Return a stable sort key that puts the palette and the essential keys last."""
    command = entry.bound.command
    if entry.priority is _Priority.ESSENTIAL:
        return 2 + _ESSENTIAL_KEY_LABELS.index(command.key_label)
    return 1 if command.id == _PALETTE_COMMAND_ID else 0
