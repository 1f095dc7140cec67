"""The squares, logs and interactions that would improve the functional form."""

from collections.abc import Sequence
from math import inf
from typing import override

from tui_spec.analysis.functional_form import FunctionalFormCandidate, rank_functional_forms
from tui_spec.controller.displayed import DisplayedSearch
from tui_spec.model.engine import Engine
from tui_spec.model.results import HypothesisTest
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_count, format_fit_statistic, format_p_value
from tui_spec.text.spans import Cell, wrap_text
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics
from tui_spec.tui.features.diagnostics.null_hypotheses import NullHypothesis, describe_decision
from tui_spec.tui.features.diagnostics.residual_tests import format_p_cell

_DISCLOSURE_NOTE = "A specification search makes p-values too small. Exports disclose it."


class FunctionalFormDialog(View):
    """Ranks the changes to `spec`. Displaying the ranking counts as one search."""

    title = "Alternative functional forms"
    topics = (topics.FUNCTIONAL_FORM_SEARCH, shared_topics.RESET)
    dialog_width = 76

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._candidates: Sequence[FunctionalFormCandidate] = ()
        self._displayed: list[DisplayedSearch] = []

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._candidates)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, settings, width = context.controller, context.controller.settings, size.width
        current_reset = controller.request_fit().reset
        ranking = controller.request_result(rank_functional_forms, self._spec, settings)
        change_count = format_count(ranking.candidate_count, "change")
        if ranking.candidate_count and not self._displayed:
            description = f"{change_count} of form tried for RESET on {self._spec.formula}"
            self._displayed = [DisplayedSearch(description)]
        self._candidates = candidates = ranking.candidates
        if not candidates:
            text = "This model has no square, log or interaction left to try."
            return Page(wrap_text(text, width), displayed=self._displayed)
        fits = [controller.prefetch_result(Engine.get_fit, c.spec, settings) for c in candidates]
        resets = [format_p_cell(fit.reset if fit else None, settings.level) for fit in fits]
        p_values = [
            format_p_value(row.test.p_value) if isinstance(row.test, HypothesisTest) else ""
            for row in candidates
        ]
        columns = [
            GridColumn("", [_format_change(row) for row in candidates], "left"),
            GridColumn("change in BIC", [_format_bic_change(row.bic_change) for row in candidates]),
            GridColumn("p of term", p_values),
            GridColumn("RESET p after", resets),
        ]
        heading, *rows = render_grid(columns, width, gap=3)
        summary = f"{change_count} tried, one at a time"
        if isinstance(current_reset, HypothesisTest):
            null = NullHypothesis.FUNCTIONAL_FORM
            summary = f"{describe_decision('RESET', null, current_reset, settings.level)} {summary}"
        if ranking.fitted_count < ranking.candidate_count:
            summary += f", and the {ranking.fitted_count} most promising fitted on the full sample"
        header = [*wrap_text(f"{summary}.", width), heading]
        footer = wrap_text(_DISCLOSURE_NOTE, width, "muted")
        return Page(rows, header, footer, displayed=self._displayed)

    def _apply_candidate(self, context: ViewContext) -> None:
        if self.has_cursor(context):
            context.close_dialog(self)
            context.controller.update_state(spec=self._candidates[self.cursor_index].spec)

    commands = (
        Command(
            "functional_form.apply", "enter space", "add", "Make this change to the model.",
            _apply_candidate, in_footer=True, is_default=True,
        ),
    )  # fmt: skip


def _format_change(candidate: FunctionalFormCandidate) -> str:
    term = candidate.added_term
    return f"+ {term.label}" if term else f"{candidate.spec.outcome} as the outcome"


def _format_bic_change(change: float | None) -> Cell:
    if change is None:
        return ""
    if change == -inf:
        return "perfect fit", "warn"
    return format_fit_statistic(change, signed=True), "good" if change < 0 else "muted"


FUNCTIONAL_FORM_COMMAND = Command(
    "diagnostics.rank_functional_forms", "H", "functional form",
    "When RESET rejects: try each square, log and interaction, and add one.",
    lambda context: context.open_dialog(FunctionalFormDialog(context.controller.spec)),
    synonyms=("nonlinearity", "misspecification", "quadratic", "polynomial", "what would help"),
)  # fmt: skip
