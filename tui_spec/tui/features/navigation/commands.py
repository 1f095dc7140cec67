"""The commands that change the open tab, the focus and the zoom."""

from collections.abc import Iterable
from functools import partial

from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.core.workspace import PanelName

_TAB_IDS = {"Diagnostics": "checks"}  # where the command id differs from the tab's name


def build_tab_commands(tab_names: Iterable[str]) -> list[Command]:
    """Return a command for each of `tab_names`, whose key is its number."""
    return [
        Command(
            f"navigation.open_{_TAB_IDS.get(name, name.lower())}_tab",
            str(index + 1),
            f"{name} tab",
            f"Open the {name} tab, or show its next view.",
            partial(_open_tab, tab_index=index),
        )
        for index, name in enumerate(tab_names)
    ]


def _open_tab(context: ViewContext, tab_index: int) -> None:
    context.workspace.open_tab(tab_index)


def _cycle_view(context: ViewContext, step: int) -> None:
    workspace = context.workspace
    workspace.open_tab(workspace.tab_index, workspace.tab.view_index + step)


def _toggle_zoom(context: ViewContext) -> None:
    context.workspace.toggle_zoom()


def _reset_focus(context: ViewContext) -> None:
    context.workspace.is_zoomed = False
    context.workspace.focused_panel = PanelName.VARIABLES


def _has_left_variable_list(context: ViewContext) -> bool:
    return context.workspace.is_zoomed or context.workspace.focused_panel is not PanelName.VARIABLES


COMMANDS = (
    Command(
        "navigation.next_view", "]", "next view", "Show the tab's next view.",
        partial(_cycle_view, step=1),
    ),
    Command(
        "navigation.previous_view", "[", "previous view", "Show the tab's previous view.",
        partial(_cycle_view, step=-1),
    ),
    Command(
        "navigation.next_panel", "tab", "next panel", "Move to the next panel.",
        lambda context: context.workspace.cycle_focus(1),
    ),
    Command(
        "navigation.previous_panel", "shift+tab", "previous panel",
        "Move to the previous panel.",
        lambda context: context.workspace.cycle_focus(-1),
    ),
    Command(
        "navigation.toggle_zoom", "z", "enlarge",
        "Enlarge the focused panel, or restore it.", _toggle_zoom,
    ),
    Command(
        "navigation.reset_focus", "escape", "back", "Go back to the variable list.",
        _reset_focus, in_footer=_has_left_variable_list,
    ),
)  # fmt: skip
QUIT_COMMAND = Command(
    "navigation.quit", "q", "quit", "Quit. Your work is saved automatically.",
    lambda context: context.request_quit(), in_footer=True,
)  # fmt: skip
CLOSE_DIALOG_COMMAND = Command(
    "navigation.close_dialog", "q", "close", "Close this dialog.",
    lambda view, context: view.dismiss(context),
    is_enabled=lambda view, _: view.initial_text is None,
)  # fmt: skip
