"""The best subsets, any of which can become the current model."""

from collections.abc import Sequence
from contextlib import suppress
from typing import override

from tui_spec.analysis.search.best_subsets import (
    BestSubsetsResult,
    ScoredSubset,
    SearchCriterion,
    SubsetSearch,
)
from tui_spec.compute.cancellation import CancelledError
from tui_spec.controller.controller import Controller
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.fit import format_sample_size
from tui_spec.presentation.search import (
    CRITERION_LABELS,
    build_search_notes,
    describe_search_scope,
    format_subset_count,
    format_term_sum,
)
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import FormattedNumber, format_fit_statistic, format_integer
from tui_spec.text.sentences import build_sentence, join_sentences, style_name
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.line_limit import limit_lines
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.search import topics
from tui_spec.tui.features.search.search_dialog import SearchDialog

_LISTED_SUBSET_COUNT = 20


class BestSubsetsDialog(SearchDialog[BestSubsetsResult]):
    """Stopping the search shows the best subsets so far."""

    title = "Best subsets"
    topics = (topics.BEST_SUBSETS,)

    def __init__(
        self,
        controller: Controller,
        form: View,
        spec: ModelSpec,
        kept_terms: Sequence[Term],
        criterion: SearchCriterion,
    ) -> None:
        super().__init__(controller, form, spec, kept_terms)
        self._criterion, self._is_stopped = criterion, False

    @override
    def run_search(self, engine: Engine) -> BestSubsetsResult:
        def report_or_stop(fraction: float) -> None:
            self.report_progress(fraction)
            if self._is_stopped:
                raise CancelledError

        search = SubsetSearch(
            engine, self.spec, self.kept_terms, self.settings, self._criterion, _LISTED_SUBSET_COUNT
        )
        with suppress(CancelledError):
            search.run(report_or_stop)
        return search.build_result(self.current_terms)

    @override
    def describe_task(self) -> str:
        subset_count = format_subset_count(self.varied_count)
        return f"Searching {subset_count} subsets by {CRITERION_LABELS[self._criterion]}."

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self.result.best) if self.result else 0

    @override
    def render_result(self, result: BestSubsetsResult, size: PageSize) -> Page:
        width, subsets = size.width, result.best
        header = wrap_text(describe_search_scope(result), width, "" if result.is_exact else "warn")
        caption = format_sample_size(result)
        if not subsets:
            return Page(header, caption=caption)
        common_terms = [t for t in subsets[0].terms if all(t in other.terms for other in subsets)]
        if common_terms:
            names = join_sentences(map(style_name, common_terms), " + ")
            text = build_sentence(t"Every model listed includes {names}.")
            header += limit_lines(wrap_text(text, width, indent="  "), 3, width)
        heading, *rows = self._render_table(result, common_terms, width)
        footer = wrap_text(
            self._describe_change(result, subsets[self.cursor_index]), width, "strong"
        )
        footer += wrap_texts(build_search_notes(result), width, "muted")
        return Page(
            rows, [*header, [], heading], limit_lines(footer, size.height // 3, width), caption
        )

    def _render_table(
        self, result: BestSubsetsResult, common_terms: Sequence[Term], width: int
    ) -> list[Line]:
        subsets = result.best
        scores = [format_fit_statistic(subset.score) for subset in subsets]
        gaps = [format_fit_statistic(s.score - subsets[0].score, signed=True) for s in subsets[1:]]
        columns = [
            GridColumn("rank", [format_integer(index + 1) for index in range(len(subsets))]),
            GridColumn(CRITERION_LABELS[result.by], scores),
            GridColumn("difference", [FormattedNumber(""), *gaps]),
            GridColumn("R²", [format_fit_statistic(s.r2) for s in subsets], drop_priority=1),
            GridColumn("K", [format_integer(subset.parameters) for subset in subsets]),
        ]
        term_cells: list[Line] = [[("other regressors" if common_terms else "regressors", "muted")]]
        for subset in subsets:
            text = format_term_sum([term for term in subset.terms if term not in common_terms])
            marker: Line = [("◆ current  ", "secondary")] if self.is_current(subset.terms) else []
            term_cells.append([*marker, (text, "") if text else ("none", "muted")])
        lines = render_grid(columns, width // 2)
        return [[*line, ("  ", ""), *cell] for line, cell in zip(lines, term_cells, strict=True)]

    def _describe_change(self, result: BestSubsetsResult, subset: ScoredSubset) -> str:
        """Return what applying `subset` would do to the current model."""
        changes = []
        if added := [term for term in subset.terms if term not in self.current_terms]:
            changes.append(build_sentence(t"add {join_sentences(map(style_name, added), ', ')}"))
        if dropped := [term for term in self.current_terms if term not in subset.terms]:
            changes.append(build_sentence(t"drop {join_sentences(map(style_name, dropped), ', ')}"))
        if not changes:
            return "This is the current model."
        text = build_sentence(t"Press {'enter':key} to {join_sentences(changes, ' and ')}.")
        if result.current and self.is_current(result.current.terms):
            before, after = map(format_fit_statistic, (result.current.score, subset.score))
            text += f" {CRITERION_LABELS[result.by]} goes from {before} to {after}."
        return text

    def _stop_search(self, context: ViewContext) -> None:
        self._is_stopped = True

    def _apply_subset(self, context: ViewContext) -> None:
        assert self.result is not None
        self.apply_terms(context, self.result.best[self.cursor_index].terms)

    commands = (
        Command(
            "best_subsets.stop", "s", "stop", "Stop the search, and show the best models so far.",
            _stop_search, is_enabled=SearchDialog.is_running, in_footer=True,
        ),
        Command(
            "best_subsets.apply", "enter", "make current", "Make this the current model.",
            _apply_subset, is_enabled=View.has_cursor, in_footer=True, is_default=True,
        ),
    )  # fmt: skip
