"""The base class of every panel, tab and dialog, and the context that the app gives it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, Protocol

from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.work import Callback
from tui_spec.errors import InputError
from tui_spec.tui.core.command import (
    BoundCommand,
    Command,
    CommandReference,
    CommandTable,
    bind_enabled_commands,
)
from tui_spec.tui.core.page import HelpTopic, Page, PageSize
from tui_spec.tui.core.workspace import PanelName, Workspace
lazy from tui_spec.controller.controller import Controller
lazy from tui_spec.controller.persistence import PersistenceController
lazy from tui_spec.formula.terms import Term


class LineEditor(Protocol):
    """The line of text of the top dialog."""

    @property
    def text(self) -> str:
        """The whole line."""

    @property
    def text_before_cursor(self) -> str:
        """The line up to the cursor."""

    def set_text(self, text: str) -> None:
        """Replace the line with `text`, and move the cursor to its end."""

    def replace_before_cursor(self, length: int, text: str) -> None:
        """Replace the `length` characters before the cursor with `text`."""


class ViewContext(Protocol):
    """All that views and command handlers may use. Rendering only reads from it."""

    theme_name: str

    @property
    def has_dataset(self) -> bool:
        """Whether `controller`, `persistence`, `workspace` and `command_table` exist."""

    @property
    def controller(self) -> Controller:
        """The state and the results of the open dataset."""

    @property
    def persistence(self) -> PersistenceController:
        """Saving and resuming."""

    @property
    def workspace(self) -> Workspace[View]:
        """The panels, the tabs and the focus."""

    @property
    def command_table(self) -> CommandTable:
        """The global commands."""

    @property
    def editor(self) -> LineEditor:
        """The line of text of the top dialog."""

    @property
    def dialogs(self) -> Sequence[View]:
        """The open dialogs, with the top one last."""

    def open_dialog(self, view: View) -> None:
        """Show `view` over the other dialogs."""

    def close_dialog(self, view: View) -> None:
        """Remove `view` from the dialogs, if it is open."""

    def show_message(self, text: str, *, is_error: bool = False, prepend: bool = False) -> None:
        """Show `text` until the next key. With `prepend`, the current message follows it."""

    def list_active_commands(self) -> list[BoundCommand]:
        """Return the enabled commands. A key runs the first one that has it."""

    def run_command(self, command_id: str, *arguments: object) -> None:
        """Run the global or internal command `command_id`, passing `arguments` to its handler."""

    def run_action(self, action: Callback) -> None:
        """Call `action`. If it raises Pending, hold later input and call it again when ready."""

    def open_dataset(self, request: OpenRequest) -> None:
        """Load `request` in the background, and replace the open dataset if that succeeds."""

    def open_temporary_dataset(self, request: OpenRequest, on_open: Callback) -> None:
        """Load `request`, suspend the open dataset and dialogs, and call `on_open`.

        Nothing that is done on the temporary dataset is saved.
        """

    def close_temporary_dataset(self) -> None:
        """Restore what `open_temporary_dataset` suspended, if it suspended anything."""

    def capture_screen(self, on_capture: Callable[[str], object]) -> None:
        """Call `on_capture` with an SVG image of the screen, once the next frame is painted."""

    def request_quit(self) -> None:
        """Exit once the jobs that must finish have, and the work is saved or discarded."""

    def copy_to_clipboard(self, text: str) -> None:
        """Send `text` to the terminal's clipboard."""


class View:
    """Renders a page, and declares the commands that apply while it is shown."""

    title = ""
    topics: Sequence[HelpTopic] = ()
    commands: ClassVar[Sequence[Command | CommandReference]] = ()
    dialog_width: int | None = None  # as a dialog; None fills the screen
    docked_height = 0  # as a dialog; if positive, the panels shrink to leave it these bottom rows
    initial_text: str | None = None  # as a dialog; None if it has no line editor
    takes_focus = False  # as a tab: opening it moves the focus to the main panel

    cursor_index = 0
    top_index = 0  # the first visible row
    visible_row_count = 1

    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        """Return the page, changing nothing in the study, the undo stack or the dialogs.

        Raise Pending to keep the last page, dimmed, or InputError to show its message.
        """
        raise NotImplementedError

    def get_title(self, context: ViewContext) -> str:
        """Return the title for the border."""
        return self.title

    def get_topics(self, context: ViewContext) -> Sequence[HelpTopic]:
        """Return the help topics, most relevant first."""
        return self.topics

    def count_rows(self, context: ViewContext) -> int:
        """Return how many leading rows the cursor moves over. With none, the arrows scroll."""
        return 0

    def get_cursor_term(self) -> Term | None:
        """Return the term that commands act on while this view has the focus, if it has one."""
        return None

    def has_cursor(self, context: ViewContext) -> bool:
        """Return whether the cursor is on a row."""
        return 0 <= self.cursor_index < self.count_rows(context)

    def has_focus(self, context: ViewContext) -> bool:
        """Return whether this view's panel has the focus, ignoring dialogs."""
        return context.workspace.focused_view is self

    def bind_commands(self, context: ViewContext) -> list[BoundCommand]:
        """Return this view's enabled commands."""
        bound_commands = []
        for entry in self.commands:
            if isinstance(entry, Command):
                bound_commands += bind_enabled_commands([entry], self, context)
            else:
                command = context.command_table.get_command(entry.id)
                if entry.in_footer is not None:
                    command = replace(command, in_footer=entry.in_footer)
                bound_commands += bind_enabled_commands([command], context)
        return bound_commands

    def move_cursor(self, context: ViewContext, step: int) -> None:
        """Move the cursor by `step` rows, or scroll if there is no cursor."""
        if row_count := self.count_rows(context):
            self.cursor_index = max(0, min(self.cursor_index + step, row_count - 1))
        else:
            self.top_index = max(0, self.top_index + step)

    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        """Move the cursor to `row`, which is negative in the header. Twice runs the default."""
        if 0 <= row < self.count_rows(context):
            self.cursor_index = row
            for bound in self.bind_commands(context) if is_double else ():
                if bound.command.is_default:
                    context.run_action(bound.run)

    def handle_text_change(self, context: ViewContext) -> None:
        """React to an edit of `context.editor`."""

    def handle_close(self, context: ViewContext) -> None:
        """React to the removal of this dialog."""

    def dismiss(self, context: ViewContext) -> None:
        """Leave this dialog without a choice."""
        context.close_dialog(self)


def declare_dismiss_command(command_id: str, keys: str, description: str) -> Command:
    """Return a footer command that dismisses its dialog."""
    return Command(
        command_id,
        keys,
        "back",
        description,
        lambda view, context: view.dismiss(context),
        in_footer=True,
    )


def request_selected_term(context: ViewContext) -> Term | None:
    """Return the term that commands act on, or None for the outcome.

    Raise Pending until its column is parsed, and InputError if that column is unusable.
    """
    workspace = context.workspace
    if workspace.focused_panel is PanelName.MAIN and (term := workspace.tab.view.get_cursor_term()):
        return term
    return context.controller.variables.request_cursor_term()


def request_selected_regressor(context: ViewContext) -> Term:
    """Return as `request_selected_term` does, but raise InputError for the outcome."""
    if (term := request_selected_term(context)) is None:
        raise InputError("This is the outcome. Move to a regressor first.")
    return term
