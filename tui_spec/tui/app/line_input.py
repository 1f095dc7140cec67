"""The line editor that dialogs share."""

from contextlib import suppress
from typing import override

from rich.segment import Segment
from textual import actions, events
from textual.binding import Binding
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from tui_spec.text.escaping import escape_control_characters

_ACTIONS_BY_KEY = {
    key: binding.action
    for binding in Input.BINDINGS
    if isinstance(binding, Binding)
    for key in binding.key.split(",")
    if key != "enter"
}


class LineInput(Input):
    """Textual's Input as a LineEditor. The dispatcher feeds it keys, which keeps their order."""

    def __init__(self) -> None:
        super().__init__(select_on_focus=False, compact=True)
        self.cursor_blink = False
        self.display = False

    @property
    def text(self) -> str:
        return self.value

    @property
    def text_before_cursor(self) -> str:
        return self.value[: self.cursor_position]

    def set_text(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def replace_before_cursor(self, length: int, text: str) -> None:
        self.replace(text, self.cursor_position - length, self.cursor_position)

    def insert_text(self, text: str) -> None:
        """Replace the selection with `text`."""
        self.replace(text, *self.selection)

    def apply_key(self, event: events.Key) -> None:
        """Insert the character of `event`, or run the editing action of its key."""
        if event.is_printable and event.character:
            self.insert_text(event.character)
        elif event.key in _ACTIONS_BY_KEY:
            _, name, arguments = actions.parse(_ACTIONS_BY_KEY[event.key])
            with suppress(actions.SkipAction):
                getattr(self, f"action_{name}")(*arguments)

    def set_region(self, region: Region | None) -> None:
        """Show the editor in `region` with the focus, or hide it for None."""
        self.display = region is not None
        if region is not None:
            self.styles.offset, self.styles.width = region.offset, region.width
        self.screen.set_focus(self if region is not None else None, scroll_visible=False)

    @override
    def render_line(self, y: int) -> Strip:
        """Return line `y`, with control characters made visible."""
        segments = super().render_line(y)
        return Strip(Segment(escape_control_characters(text), style) for text, style, _ in segments)
