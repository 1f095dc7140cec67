"""A dialog that lists items to choose from, optionally with a search line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, override

from tui_spec.controller.work import Callback
from tui_spec.errors import InputError
from tui_spec.text.spans import Line, measure_text, pad_line, wrap_text
from tui_spec.tui.components.error_marker import get_error_message
from tui_spec.tui.components.matching import rank_match
from tui_spec.tui.core.command import BoundCommand, Command, CommandReference
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext

_MEASURED_NEIGHBOR_COUNT = 50  # columns are sized on this many items around the visible ones


@dataclass(frozen=True)
class MenuItem:
    """One choice. Like a command handler, `action` may raise Pending before it changes anything."""

    label: str
    action: Callback
    key: str = ""  # chooses the item at once, in a menu without a search line
    detail: str = ""
    keeps_menu_open: bool = False
    synonyms: Sequence[str] = ()


class Menu(View):
    """`items` may be a function, for a menu whose items show settings that it changes.

    With `shows_errors`, an action that raises InputError leaves the menu open, with the message.
    """

    def __init__(
        self,
        title: str,
        items: Sequence[MenuItem] | Callable[[], Sequence[MenuItem]],
        *,
        is_searchable: bool = False,
        introduction: str = "",
        cursor_index: int = 0,
        width: int | None = 72,
        shows_errors: bool = False,
    ) -> None:
        self.title, self.cursor_index, self.dialog_width = title, cursor_index, width
        self.initial_text = "" if is_searchable else None
        self._introduction, self._all_items = introduction, items
        self._matching_items: Sequence[MenuItem] | None = None
        self._shows_errors, self._error_message = shows_errors, ""

    @property
    def items(self) -> Sequence[MenuItem]:
        """The items that match the search line, best first."""
        if self._matching_items is not None:
            return self._matching_items
        return self._all_items() if callable(self._all_items) else self._all_items

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self.items)

    @override
    def handle_text_change(self, context: ViewContext) -> None:
        self._matching_items, self._error_message, self.cursor_index = None, "", 0
        if query := context.editor.text.strip():
            ranked = [
                (rank, index, item)
                for index, item in enumerate(self.items)
                if (rank := rank_match(query, item.label, " ".join([item.detail, *item.synonyms])))
            ]
            self._matching_items = [item for _, _, item in sorted(ranked)]

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if 0 <= row < len(self.items):
            self.cursor_index = row
            self.choose_cursor_item(context)

    def choose_cursor_item(self, context: ViewContext) -> None:
        """Run the action of the item at the cursor, if there is one."""
        if self.has_cursor(context):
            self._choose_item(context, self.items[self.cursor_index])

    def _choose_item(self, context: ViewContext, item: MenuItem) -> None:
        if self._shows_errors:
            context.run_action(partial(self._try_action, context, item))
            return
        if not item.keeps_menu_open:
            context.close_dialog(self)
        context.run_action(item.action)

    def _try_action(self, context: ViewContext, item: MenuItem) -> None:
        self._error_message = ""
        try:
            item.action()
        except InputError as error:
            self._error_message = get_error_message(error)
        else:
            if not item.keeps_menu_open:
                context.close_dialog(self)

    @override
    def bind_commands(self, context: ViewContext) -> list[BoundCommand]:
        shortcuts = [
            BoundCommand(
                Command("menu.choose_item", item.key, item.label, item.detail, self._choose_item),
                (context, item),
            )
            for item in (self.items if self.initial_text is None else ())
            if item.key
        ]
        return shortcuts + super().bind_commands(context)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        introduction = wrap_text(self._introduction, size.width, "muted")
        if self._error_message:
            introduction = wrap_text(self._error_message, size.width, "bad")
        header = [*introduction, []] if introduction else []
        if not (items := self.items):
            return Page([[("Nothing matches.", "muted")]], header)
        return Page(LazyRows(len(items), partial(render_menu_items, items, size.width)), header)

    commands: ClassVar[Sequence[Command | CommandReference]] = (
        Command(
            "menu.choose", "enter space", "choose", "Take the marked choice.",
            choose_cursor_item, in_footer=True,
        ),
    )  # fmt: skip


def render_menu_items(items: Sequence[MenuItem], width: int, start: int, stop: int) -> list[Line]:
    """Return a line for each of `items[start:stop]`: its key, label and detail."""
    measured = items[max(0, start - _MEASURED_NEIGHBOR_COUNT) : stop + _MEASURED_NEIGHBOR_COUNT]
    key_width = max((len(item.key) + 2 for item in measured if item.key), default=0)
    label_width = max((measure_text(item.label) + 2 for item in measured if item.detail), default=0)
    label_width = min(label_width, width // 2)
    return [
        [
            *pad_line((item.key, "key"), key_width),
            *(pad_line(item.label, label_width - 2) if item.detail else [(item.label, "")]),
            ("  " if item.detail else "", ""),
            (item.detail, "muted"),
        ]
        for item in items[start:stop]
    ]


class Confirmation(Menu):
    """Asks `question` before running `action`. The cursor starts on Cancel."""

    def __init__(self, question: str, label: str, action: Callback) -> None:
        items = [MenuItem("Cancel", lambda: None, "n"), MenuItem(label, action, "y")]
        super().__init__("Confirm", items, introduction=question)
