"""The dialog that asks for the terms of a joint test."""

from collections.abc import Callable, Sequence
from typing import override

from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, wrap_text
from tui_spec.text.styles import Style
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.hypotheses import topics

_INTRODUCTION = build_sentence(
    t"H0: the coefficients of the marked terms are all zero. Mark terms with {'space':key}, then "
    t"press {'enter':key}."
)
_EMPTY_SELECTION_MESSAGE = build_sentence(
    t"No term is marked. Mark at least one with {'space':key}, then press {'enter':key}."
)


class TermSelectionDialog(View):
    """A checklist of `terms`. If `submit` raises InputError, it stays open with the message."""

    title = "Terms to test jointly"
    topics = (topics.WALD_TEST,)
    dialog_width = 64

    def __init__(
        self,
        terms: Sequence[Term],
        initial_terms: Sequence[Term],
        submit: Callable[[Sequence[Term]], object],
    ) -> None:
        self._terms, self._submit = terms, submit
        self._marked_keys = {term.key for term in initial_terms}
        self._error_message = ""

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._terms)

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if 0 <= row < len(self._terms):
            self.cursor_index = row
            self._toggle_mark(context)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        style: Style = "bad" if self._error_message else "muted"
        header = wrap_text(self._error_message or _INTRODUCTION, size.width, style)
        rows: list[Line] = [
            [("[x] " if term.key in self._marked_keys else "[ ] ", "key"), (str(term), "")]
            for term in self._terms
        ]
        return Page(rows, [*header, []])

    def _toggle_mark(self, context: ViewContext) -> None:
        self._marked_keys ^= {self._terms[self.cursor_index].key}
        self._error_message = ""

    def _toggle_all_marks(self, context: ViewContext) -> None:
        keys = {term.key for term in self._terms}
        self._marked_keys = set() if keys <= self._marked_keys else keys
        self._error_message = ""

    def _submit_terms(self, context: ViewContext) -> None:
        if not (terms := [term for term in self._terms if term.key in self._marked_keys]):
            self._error_message = _EMPTY_SELECTION_MESSAGE
            return
        try:
            self._submit(terms)
        except InputError as error:
            self._error_message = str(error)
        else:
            context.close_dialog(self)

    commands = (
        Command(
            "term_selection.toggle", "space m", "mark", "Mark the term, or unmark it.",
            _toggle_mark, in_footer=True,
        ),
        Command(
            "term_selection.toggle_all", "a", "mark all", "Mark all the terms, or none.",
            _toggle_all_marks, in_footer=True,
        ),
        Command(
            "term_selection.submit", "enter J", "test", "Test the marked terms jointly.",
            _submit_terms, in_footer=True,
        ),
    )  # fmt: skip
