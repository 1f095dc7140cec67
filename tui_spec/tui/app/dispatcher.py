"""Routes keys, pasted text and mouse events to commands, views and the line editor."""

from functools import partial

from textual import events

from tui_spec.tui.app.context import AppContext
from tui_spec.tui.app.footer import FooterView
from tui_spec.tui.app.line_input import LineInput
from tui_spec.tui.core.command import Command, bind_enabled_commands
from tui_spec.tui.core.view import View

_QUIT_KEYS = ("ctrl+c", "ctrl+q")
_DISMISS_KEYS = ("escape", "ctrl+c")
_STOP_LOADING_KEYS = ("q", "escape", "ctrl+c")
_INTERRUPT_DELAY_SECONDS = 1  # after this wait for a command, a quit or dismiss key overtakes it
_ALL_ROWS = 10**9


def _declare_movement(name: str, keys: str, rows: int = 0, pages: int = 0) -> Command:
    return Command(
        f"cursor.{name}",
        keys,
        name,
        "",
        lambda view, context: view.move_cursor(context, rows + pages * view.visible_row_count),
    )


MOVEMENT_COMMANDS = (
    _declare_movement("down", "down j", rows=1),
    _declare_movement("up", "up k", rows=-1),
    _declare_movement("last", "end G", rows=_ALL_ROWS),
    _declare_movement("first", "home", rows=-_ALL_ROWS),
    _declare_movement("next_page", "pagedown", pages=1),
    _declare_movement("previous_page", "pageup", pages=-1),
)


class InputDispatcher:
    """Submits each input event to the input queue, which keeps them in order."""

    def __init__(self, context: AppContext, editor: LineInput) -> None:
        self._context, self._editor, self._queue = context, editor, context.input_queue

    def submit_event(self, event: events.Key | events.Paste) -> None:
        """Handle a key or pasted text."""
        key = event.key if isinstance(event, events.Key) else ""
        if (blocked_seconds := self._queue.blocked_seconds) is not None:
            can_interrupt = blocked_seconds > _INTERRUPT_DELAY_SECONDS
            if can_interrupt and key in _DISMISS_KEYS and self._context.dialogs:
                self._queue.cancel_deferred_actions()
            is_immediate = can_interrupt and key in _QUIT_KEYS
        else:
            is_immediate = self._queue.is_paused and key in _STOP_LOADING_KEYS
        self._queue.submit_input(partial(self._dispatch_event, event), is_immediate=is_immediate)

    def submit_click(self, view: View, row: int, column: int, is_double: bool) -> None:
        """Handle a click on `row` and `column` of the page of `view`."""
        click = partial(self._dispatch_click, view, row, column, is_double)
        self._queue.submit_input(click, is_immediate=self._queue.is_paused)

    def submit_scroll(self, view: View, step: int) -> None:
        """Handle a turn of the mouse wheel over `view`."""
        self._queue.submit_input(partial(view.move_cursor, self._context, step))

    def submit_tab_click(self, tab_index: int) -> None:
        """Handle a click on the title of the tab `tab_index`."""

        def open_tab() -> None:
            if self._context.has_dataset and not self._context.dialogs:
                self._context.workspace.open_tab(tab_index)

        self._queue.submit_input(open_tab)

    def _dispatch_event(self, event: events.Key | events.Paste) -> None:
        context, editor = self._context, self._editor
        context.clear_message()
        if (view := context.focused_view) is None:
            return
        is_editing, previous_text = view.initial_text is not None, editor.text
        if isinstance(event, events.Key):
            self._dispatch_key(view, event, is_editing)
        elif is_editing:
            editor.insert_text(" ".join(event.text.splitlines()))
        if is_editing and view is context.focused_view and editor.text != previous_text:
            view.handle_text_change(context)

    def _dispatch_key(self, view: View, event: events.Key, is_editing: bool) -> None:
        context = self._context
        key = event.character if event.is_printable and event.key != "space" else event.key
        if key in _QUIT_KEYS and not is_editing:
            context.request_quit()
        elif key == "ctrl+c":
            view.dismiss(context)
        elif is_editing and (event.is_printable or key in ("home", "end")):
            self._editor.apply_key(event)
        else:
            movements = bind_enabled_commands(MOVEMENT_COMMANDS, view, context)
            for bound in (*context.list_active_commands(), *movements):
                if key in bound.command.key_names:
                    context.run_action(bound.run)
                    return
            if is_editing:
                self._editor.apply_key(event)

    def _dispatch_click(self, view: View, row: int, column: int, is_double: bool) -> None:
        context = self._context
        context.clear_message()
        if context.dialogs and view is not context.dialogs[-1] and not isinstance(view, FooterView):
            context.dialogs[-1].dismiss(context)
            return
        if context.has_dataset:
            context.workspace.focus_view(view)
        view.handle_click(context, row, column, is_double)
