"""The restricted estimates beside the unrestricted ones."""

from typing import override

from tui_spec.analysis.hypotheses import RestrictedFit
from tui_spec.controller.controller import Controller
from tui_spec.controller.queries import fit_with_unrestricted
from tui_spec.presentation.hypotheses import describe_restricted_fit, format_restriction
from tui_spec.presentation.statistics import format_test
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_number
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.prose import render_paragraphs, render_sentences
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.hypotheses import topics

_MIN_WIDTH_DOUBLE_GAP = 64
_HINTS = (
    "No restriction is imposed.",
    build_sentence(
        t"Press {'=':key} to type a restriction, such as b2 + b3 = 1, or {'J':key} to test that "
        t"several coefficients are zero."
    ),
    build_sentence(
        t"After the test, {'i':key} imposes the restriction. This view then shows the restricted "
        t"estimates beside the unrestricted ones."
    ),
)


def render_overall_f(controller: Controller, width: int) -> list[Line]:
    """Return a paragraph on the overall F test. Raise Pending until the fit is ready."""
    sentence = (
        f"Overall F test (all slopes zero): {format_test(controller.request_fit().overall_f)}."
    )
    return render_paragraphs([sentence], width, "muted")


class RestrictedFitView(View):
    """Without restrictions, it says how to impose one."""

    title = "Restrictions"
    topics = (topics.RESTRICTED_LEAST_SQUARES, topics.WALD_TEST, shared_topics.OVERALL_F)
    commands = (
        Command(
            "restricted_fit.edit", "=", "restrict", "Type a restriction to test and impose.",
            lambda _, context: context.run_command("hypotheses.edit_restrictions"), in_footer=True,
        ),
        Command(
            "restricted_fit.remove", "L", "remove restriction", "Remove an imposed restriction.",
            lambda _, context: context.run_command("hypotheses.remove_restriction"),
            in_footer=lambda _, context: bool(context.controller.spec.restrictions),
        ),
    )  # fmt: skip

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, spec, width = context.controller, context.controller.spec, size.width
        if not spec.restrictions:
            hints = render_paragraphs(_HINTS, width, "muted")
            return Page([*hints, *render_overall_f(controller, width)])
        fit = controller.request_result(fit_with_unrestricted, spec, controller.settings)
        sentences = (
            "Imposed: " + format_restriction(restriction) for restriction in spec.restrictions
        )
        rows = render_sentences(sentences, width, "strong")
        if not isinstance(fit, RestrictedFit):
            return Page([*rows, *render_paragraphs(fit.notes, width)])
        columns = [GridColumn("", [row.term for row in fit.coefficients], "left")]
        for heading, estimates in (("restricted", fit.coefficients), ("unrestricted", fit.free)):
            columns += [
                GridColumn(heading, [(format_number(row.estimate), "strong") for row in estimates]),
                GridColumn("std. err.", [format_number(row.std_error) for row in estimates]),
            ]
        table = render_grid(columns, width, gap=2 if width >= _MIN_WIDTH_DOUBLE_GAP else 1)
        return Page([*rows, [], *table, *render_paragraphs(describe_restricted_fit(fit), width)])
