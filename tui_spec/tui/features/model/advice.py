"""The line of advice under the panels, and the dialog with all the text on the model."""

from contextlib import suppress
from typing import override

from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.presentation.fit import build_fit_notes
from tui_spec.presentation.statistics import SIGNIFICANCE_LEGEND
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, measure_line, to_line, truncate_line, wrap_text
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import (
    View,
    ViewContext,
    declare_dismiss_command,
    request_selected_term,
)
from tui_spec.tui.features.model.coefficient_table import request_interpretation
from tui_spec.tui.features.model.fit_panel import render_fit_summary

_GUESS_HINT = build_sentence(
    t"This model is a guess. Press {'y':key} on another variable to make it the outcome."
)


class AdviceView(View):
    """Shows the first piece of advice, and names the key for what is left out."""

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        study = context.controller.study
        if study.is_initial_guess and not study.undo_stack:
            return Page([[(text, style or "secondary") for text, style in _GUESS_HINT.spans]])
        first, *others = context.controller.request_advice() or [""]
        line = to_line(first)
        key: Line = [("  ", ""), (ADVICE_COMMAND.key_label, "key")]
        hint: Line = [*key, (" more", "muted")]
        if (free_width := size.width - measure_line(line)) < 0:
            return Page([truncate_line(line, size.width - measure_line(hint)) + hint])
        counted_hint: Line = [*key, (f" {len(others)} more", "muted")]
        suffixes = (counted_hint, hint, key) if others else ()
        fitting = (suffix for suffix in suffixes if measure_line(suffix) <= free_width)
        return Page([line + next(fitting, [])])

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        context.run_command(ADVICE_COMMAND.id)


class ModelSummaryDialog(View):
    """Shows in full the text and the statistics that the panels may clip."""

    title = "Advice and notes"
    dialog_width = 90
    commands = (declare_dismiss_command("advice.dismiss", "escape enter !", "Close this."),)

    def __init__(self, term: Term | None) -> None:
        self._term = term

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, width = context.controller, size.width
        notes = build_fit_notes(controller.request_update().estimates)
        if report := controller.dataset.read_report:
            notes += report.warnings
        sections = {
            "Advice": wrap_texts(
                ("· " + text for text in controller.request_advice()), width, indent="  "
            ),
            "Interpretation": wrap_texts(request_interpretation(controller, self._term), width),
            "Notes": wrap_texts(notes, width, indent="  "),
            "Fit": render_fit_summary(controller, width),
            "Significance marks": wrap_text(SIGNIFICANCE_LEGEND, width),
        }
        rows: list[Line] = []
        for heading, lines in sections.items():
            rows += [[], [(heading, "strong")], *lines] if lines else []
        return Page(rows[1:])


def _show_all_advice(context: ViewContext) -> None:
    term = None
    with suppress(InputError):
        term = request_selected_term(context)
    context.open_dialog(ModelSummaryDialog(term))


ADVICE_COMMAND = Command(
    "model.show_advice", "!", "advice",
    "Read the advice, interpretation, notes and fit statistics in full.", _show_all_advice,
    synonyms=("warnings", "notes", "interpretation", "summary", "significance stars"),
)  # fmt: skip
