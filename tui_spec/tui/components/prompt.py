"""A dialog that edits one line of text, with completion."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import override

from tui_spec.controller.work import Pending
from tui_spec.errors import InputError
from tui_spec.text.sentences import Sentence, list_spans
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.error_marker import get_error_message, locate_error, render_marked_text
from tui_spec.tui.components.matching import MatchQuality, rank_match
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext

_MAX_COMPLETIONS = 6
_MAX_SCANNED_LENGTH = 200
_LAST_WORD_PATTERN = re.compile(r"(?:[^`]|`[^`]*`)*?(`[^`]*|[^\W\d][\w.]*)?")


class Prompt(View):
    """If `submit` raises InputError, the prompt stays open and shows the message.

    A prompt with a `vocabulary` edits an expression, and also marks the cause in the text.
    Like a command handler, `submit` may raise Pending before it changes anything, so it can call
    `Controller.apply_spec` to keep the errors of a fit here. `hint` is one paragraph or several.
    """

    dialog_width = 110

    def __init__(
        self,
        title: str,
        initial_text: str,
        submit: Callable[[str], object],
        *,
        vocabulary: Iterable[str] = (),
        hint: str | Sequence[str] = "",
    ) -> None:
        self.title, self.initial_text = title, initial_text
        self._submit, self._vocabulary = submit, list(vocabulary)
        self._hints = _split_paragraphs(hint) if isinstance(hint, str) else hint
        self._error: InputError | None = None
        self._is_pending = False
        self._completions: list[str] = []

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._completions)

    @override
    def handle_text_change(self, context: ViewContext) -> None:
        word = _get_word_before_cursor(context).lstrip("`")
        ranked = sorted(
            (rank, candidate)
            for candidate in (self._vocabulary if word else ())
            if (rank := rank_match(word, candidate.strip("`")))
            and rank[0] <= MatchQuality.SUBSTRING
        )
        self._completions = [candidate for _, candidate in ranked[:_MAX_COMPLETIONS]]
        self._error, self.cursor_index = None, 0

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        super().handle_click(context, row, column, is_double)
        self._complete_word(context)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        if self._is_pending:
            return Page([[("Working…", "muted")]])
        if self._error:
            rows = wrap_text(get_error_message(self._error), size.width, "bad")
            if self._vocabulary and (text := context.editor.text.strip()):
                offsets = locate_error(self._error, text, self.initial_text or "")
                rows += render_marked_text(text, offsets, size.width)
            return Page(rows)
        if self._completions:
            return Page([[(word, "")] for word in self._completions])
        return Page([line for text in self._hints for line in wrap_text(text, size.width, "muted")])

    def resubmit_text(self, context: ViewContext, text: str) -> None:
        """Close the dialogs that cover this prompt, and submit `text` as if it were typed."""
        while self in context.dialogs[:-1]:
            context.close_dialog(context.dialogs[-1])
        context.editor.set_text(text)
        context.run_action(partial(self._submit_text, context))

    def _complete_word(self, context: ViewContext) -> None:
        if self._completions:
            length = len(_get_word_before_cursor(context))
            context.editor.replace_before_cursor(length, self._completions[self.cursor_index])

    def _submit_text(self, context: ViewContext) -> None:
        """Pass the text to `submit`, and close the prompt unless it raises an exception."""
        self._is_pending = False
        try:
            self._submit(context.editor.text.strip())
        except Pending:
            self._is_pending = True
            raise
        except InputError as error:
            self._error, self._completions = error, []
        else:
            context.close_dialog(self)

    commands = (
        Command(
            "prompt.submit", "enter", "apply", "Use what is typed.", _submit_text, in_footer=True
        ),
        Command(
            "prompt.complete", "tab", "complete", "Take the marked name.",
            _complete_word, in_footer=lambda view, _: bool(view._vocabulary),
        ),
        Command(
            "prompt.clear", "ctrl+u", "clear", "Empty the line.",
            lambda _, context: context.editor.set_text(""), in_footer=True,
        ),
    )  # fmt: skip


def _split_paragraphs(text: str) -> list[str]:
    """Return the lines of `text`. A Sentence keeps its styles."""
    paragraphs: list[Line] = [[]]
    for part, style in list_spans(text):
        first, *others = part.split("\n")
        paragraphs[-1].append((first, style))
        paragraphs += [[(other, style)] for other in others]
    return list(map(Sentence, paragraphs))


def _get_word_before_cursor(context: ViewContext) -> str:
    match = _LAST_WORD_PATTERN.fullmatch(context.editor.text_before_cursor[-_MAX_SCANNED_LENGTH:])
    return (match and match.group(1)) or ""
