"""A dialog that shows paragraphs of text."""

from collections.abc import Sequence
from typing import override

from tui_spec.text.spans import wrap_text
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext, declare_dismiss_command


class Notice(View):
    """Shows `paragraphs` until it is dismissed."""

    dialog_width = 90
    commands = (declare_dismiss_command("notice.dismiss", "escape enter", "Close this."),)

    def __init__(self, title: str, paragraphs: Sequence[str]) -> None:
        self.title, self._paragraphs = title, paragraphs

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        lines = [line for text in self._paragraphs for line in [*wrap_text(text, size.width), []]]
        return Page(lines[:-1])
