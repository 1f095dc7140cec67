"""The collinearity view: VIF bars, the correlation matrix, and a hypothetical correlation."""

from collections.abc import Sequence
from enum import StrEnum
from typing import override

from tui_spec.analysis.collinearity import CollinearityReport, analyze_collinearity
from tui_spec.formula.terms import Term
from tui_spec.model.results import Coefficient, Estimates, NotApplicable
from tui_spec.presentation.collinearity import describe_collinearity
from tui_spec.presentation.fit import get_vif_label
from tui_spec.text.layout import join_columns
from tui_spec.text.spans import Line
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.prose import render_paragraphs, render_sentences
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics
from tui_spec.tui.features.diagnostics.collinearity_charts import (
    render_correlated_regressors,
    render_hypothetical_correlation,
    render_vif_table,
)

_SLIDER_STOPS = (*(step / 10 for step in range(9)), 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99)
_MIN_STOP_DISTANCE = 0.005
_MIN_SIZE_ALL_SECTIONS = PageSize(96, 22)


class _Section(StrEnum):
    BARS = "VIFs"
    MATRIX = "correlation matrix"
    HYPOTHETICAL = "what if"


class CollinearityView(View):
    """Shows one section at a time, or all three in a large panel."""

    title = "Collinearity"
    topics = (
        shared_topics.VIF,
        topics.AUXILIARY_REGRESSION,
        topics.CORRELATION_MATRIX,
        topics.HYPOTHETICAL_CORRELATION,
    )

    def __init__(self) -> None:
        self._section = _Section.BARS
        self._has_all_sections = False
        self._slopes: Sequence[Coefficient] = ()
        self._followed_key: object = None  # the list's term and the model at the last move
        self._queued_steps: list[int] = []  # slider keys pressed before the report is ready
        self._slider_coefficient: Coefficient | None = None  # the slider resets for another one
        self._slider_value = 0.0

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._slopes)

    @override
    def get_cursor_term(self) -> Term | None:
        return self._slopes[self.cursor_index].source if self._cursor_name else None

    @property
    def _cursor_name(self) -> str:
        has_cursor = 0 <= self.cursor_index < len(self._slopes)
        return self._slopes[self.cursor_index].term if has_cursor else ""

    @property
    def _next_section(self) -> _Section:
        sections = list(_Section)
        return sections[(sections.index(self._section) + 1) % len(sections)]

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, (width, height) = context.controller, size
        estimates = controller.request_update().estimates
        self._follow_variable_cursor(context, estimates)
        report = controller.request_result(
            analyze_collinearity, controller.spec, controller.settings, self._cursor_name
        )
        if isinstance(report, NotApplicable):
            return Page(render_paragraphs(["Add a regressor to the model first."], width, "muted"))
        self._has_all_sections = (
            width >= _MIN_SIZE_ALL_SECTIONS.width and height >= _MIN_SIZE_ALL_SECTIONS.height
        )
        label, row_count = get_vif_label(estimates), len(self._slopes)
        sentences = describe_collinearity(report, controller.settings.level)
        if self._has_all_sections:
            heading, rows = render_vif_table(report, label, width, min(34, width // 4), True)
            left_width = width // 2
            plot_height = min(22, max(height - row_count - 2, height // 2))
            left = render_paragraphs(sentences, left_width - 3)[1:]
            left += render_correlated_regressors(report, left_width - 3)
            right = self._render_slider_section(report, width - left_width, plot_height)
            footer = [[], *join_columns(left, right, left_width)]
        elif self._section is _Section.MATRIX:
            heading, rows = render_vif_table(report, label, width, 0, True)
            footer = render_sentences(sentences[1:2], width)
        else:
            heading, rows = render_vif_table(report, label, width, min(40, width // 2), False)
            footer = [[], *render_sentences(sentences, width)]
            if self._section is _Section.HYPOTHETICAL:
                plot_height = min(18, height - 1 - min(row_count, 3))
                footer = self._render_slider_section(report, width, plot_height)
        # The padding keeps the footer directly under the rows in a tall panel.
        footer = footer + [[]] * (height - 1 - row_count - len(footer))
        caption = "unrestricted model" if controller.spec.restrictions else ""
        return Page(rows, [heading], footer, caption)

    def _render_slider_section(
        self, report: CollinearityReport, width: int, height: int
    ) -> list[Line]:
        actual = report.multiple_correlation
        stops = [stop for stop in _SLIDER_STOPS if abs(stop - actual) > _MIN_STOP_DISTANCE]
        stops = sorted([actual, *stops])
        is_same_coefficient = self._slider_coefficient == report.coefficient
        index = stops.index(self._slider_value if is_same_coefficient else actual)
        for step in self._queued_steps:
            index = min(max(index + step, 0), len(stops) - 1)
        self._queued_steps.clear()
        self._slider_coefficient, self._slider_value = report.coefficient, stops[index]
        return render_hypothetical_correlation(report, stops[index], width, height)

    def _follow_variable_cursor(self, context: ViewContext, estimates: Estimates) -> None:
        """Move the cursor if the variable list's cursor or the model has changed."""
        term = context.controller.variables.request_usable_cursor_term()
        previous_name = self._cursor_name
        self._slopes = [row for row in estimates.coefficients if row.source]
        if self._followed_key == (term, estimates.spec) or not self._slopes:
            return
        target = None if self.has_focus(context) and self._followed_key else term
        self._followed_key = term, estimates.spec

        def get_priority(index: int) -> tuple[bool, bool, float]:
            row = self._slopes[index]
            is_target = bool(target and row.source and row.source.key == target.key)
            return is_target, row.term == previous_name, row.vif or 1

        self.cursor_index = max(range(len(self._slopes)), key=get_priority)

    def show_correlation_matrix(self) -> None:
        """Select the section that has the correlation matrix."""
        self._section = _Section.MATRIX

    def _show_next_section(self, context: ViewContext) -> None:
        self._section = self._next_section

    def _move_slider(self, step: int) -> None:
        self._section = _Section.HYPOTHETICAL
        self._queued_steps.append(step)

    def _test_correlated_terms(self, context: ViewContext) -> None:
        def open_test(report: CollinearityReport | NotApplicable) -> None:
            if isinstance(report, CollinearityReport):
                context.run_command("hypotheses.test_terms", report.tested_terms)

        controller = context.controller
        self._follow_variable_cursor(context, controller.latest_estimates)
        arguments = controller.spec, controller.settings, self._cursor_name
        controller.await_result(analyze_collinearity, *arguments, on_result=open_test)

    commands = (
        Command(
            "collinearity.next_section", "v", lambda view, _: view._next_section.value,
            "Show the VIFs, the correlation matrix or a hypothetical correlation.",
            _show_next_section, synonyms=("correlation matrix", "correlate", "pwcorr", "cor"),
            is_enabled=lambda view, _: not view._has_all_sections, in_footer=True,
        ),
        Command(
            "collinearity.test_group", "J", "joint test",
            "Test the regressor jointly with those that it is correlated with.",
            _test_correlated_terms,
            is_enabled=lambda _, context: not context.controller.marked_model_terms, in_footer=True,
        ),
        Command(
            "collinearity.raise_correlation", "right", "raise r",
            "Raise the hypothetical correlation.",
            lambda view, _: view._move_slider(1), in_footer=True,
        ),
        Command(
            "collinearity.lower_correlation", "left", "lower r",
            "Lower the hypothetical correlation.",
            lambda view, _: view._move_slider(-1),
        ),
    )  # fmt: skip
