"""The dialog with the result of a hypothesis test."""

from typing import override

from tui_spec.analysis.hypotheses import JointTest
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import IMPOSED_INEQUALITY_MESSAGE
from tui_spec.model.results import HypothesisTest
from tui_spec.presentation.hypotheses import (
    describe_hypotheses,
    describe_linear_combination,
    describe_test_conclusions,
    format_test_statistic,
)
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_fixed, format_number, format_p_value
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.prose import render_paragraphs, render_sentences
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.hypotheses import topics
from tui_spec.tui.features.hypotheses.restricted_fit import RestrictedFitView, render_overall_f


class JointTestDialog(View):
    """Shows `result`, a test in the current model. `input_text` is what the editor reopens with."""

    topics = (topics.WALD_TEST, topics.RESTRICTED_LEAST_SQUARES, shared_topics.OVERALL_F)
    dialog_width = 76

    def __init__(self, result: JointTest, input_text: str = "") -> None:
        self._result = result
        self._input_text = input_text or " and ".join(map(str, result.restrictions))
        self._is_one_sided = result.alternative != "two-sided"
        if self._is_one_sided:
            self.title = "One-sided t test"
        else:
            self.title = "Joint F test" if result.df_num > 1 else "F test"

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        result, width = self._result, size.width
        rows = render_sentences(describe_hypotheses(result), width)
        if isinstance(result.test, HypothesisTest):
            statistic = f"{format_test_statistic(result.test)} · {result.fit.short_errors}"
            rows += render_paragraphs([statistic], width, "strong")
        rows += render_sentences(describe_test_conclusions(result), width)
        rows += render_paragraphs([describe_linear_combination(result)], width)
        coefficients = result.tested_coefficients
        columns = [
            GridColumn("individual t tests", [row.term for row in coefficients], "left"),
            GridColumn("coef.", [format_number(row.estimate) for row in coefficients]),
            GridColumn("std. err.", [format_number(row.std_error) for row in coefficients]),
            GridColumn("t", [format_fixed(row.t, 2) for row in coefficients]),
            GridColumn("two-sided p", [format_p_value(row.p_value) for row in coefficients]),
        ]
        overall_f = [] if self._is_one_sided else render_overall_f(context.controller, width)
        return Page([*rows, [], *render_grid(columns, width), *overall_f])

    def _impose_restrictions(self, context: ViewContext) -> None:
        if self._is_one_sided:
            raise InputError(IMPOSED_INEQUALITY_MESSAGE)
        context.close_dialog(self)
        imposed = context.controller.spec.restrictions
        restrictions = dict.fromkeys([*imposed, *self._result.restrictions])
        context.controller.update_spec(restrictions=tuple(restrictions))
        context.workspace.show_view(RestrictedFitView)

    def _edit_restrictions(self, context: ViewContext) -> None:
        context.close_dialog(self)
        context.run_command("hypotheses.edit_restrictions", self._input_text)

    commands = (
        Command(
            "joint_test.impose", "i", "impose", "Estimate the model with H0 imposed.",
            _impose_restrictions, in_footer=lambda view, _: not view._is_one_sided,
            synonyms=("restricted least squares", "cnsreg", "constraint"),
        ),
        Command(
            "joint_test.edit", "=", "edit", "Edit the hypothesis.",
            _edit_restrictions, in_footer=True,
        ),
    )  # fmt: skip
