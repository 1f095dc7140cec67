"""The table of all diagnostic tests."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, override

from tui_spec.controller.queries import compute_quadratic_reset, compute_white_test
from tui_spec.model.results import HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.fit import get_serial_correlation_tests
from tui_spec.presentation.statistics import format_distribution
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import MISSING_VALUE, FormattedNumber, format_number, format_p_value
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.text.spans import Cell, Line
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.prose import render_sentences
from tui_spec.tui.core.command import Command, CommandReference
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics
from tui_spec.tui.features.diagnostics.null_hypotheses import (
    NullHypothesis,
    describe_decision,
    format_significance_level,
)

# White's test runs unasked up to this product of its row count and its auxiliary regressor count.
MAX_AUTOMATIC_WHITE_COST = 5_000_000
_CONSEQUENCES = {
    NullHypothesis.FUNCTIONAL_FORM: build_sentence(
        t"Press {'H':key} to try squares, logs and interactions."
    ),
    NullHypothesis.HOMOSKEDASTICITY: (
        "Conventional standard errors are invalid under heteroskedasticity; robust ones are valid."
    ),
    NullHypothesis.NORMALITY: (
        "Non-normal errors matter most in small samples and for prediction intervals."
    ),
    NullHypothesis.NO_SERIAL_CORRELATION: (
        "Serial correlation calls for Newey–West or clustered standard errors."
    ),
}


class _TestRow(NamedTuple):
    name: str
    null: NullHypothesis
    test: HypothesisTest | NotApplicable | None  # None until it has run


def format_p_cell(test: HypothesisTest | NotApplicable | None, level: float) -> Cell:
    """Return the p-value of `test`, as a warning if it rejects at `level`; "" for None."""
    if not isinstance(test, HypothesisTest):
        return "" if test is None else FormattedNumber(MISSING_VALUE)
    return format_p_value(test.p_value), "warn" if test.is_rejected(level) else ""


class ResidualTestsView(View):
    """Lists the tests under their null hypotheses, and what a rejection implies."""

    title = "Tests"
    topics = (
        shared_topics.RESET,
        topics.QUADRATIC_RESET,
        shared_topics.BREUSCH_PAGAN,
        topics.WHITE_TEST,
        shared_topics.JARQUE_BERA,
        shared_topics.SERIAL_CORRELATION,
    )

    def __init__(self) -> None:
        self._white_test_spec: ModelSpec | None = None

    def request_white_test(self, context: ViewContext) -> None:
        """Run White's test on the current model, whatever it costs."""
        self._white_test_spec = context.controller.spec

    def _is_white_test_requested(self, context: ViewContext) -> bool:
        estimates = context.controller.latest_estimates
        cost = estimates.nobs * len(estimates.coefficients) ** 2 / 2
        return cost <= MAX_AUTOMATIC_WHITE_COST or self._white_test_spec == context.controller.spec

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        fit, spec = controller.request_fit(), controller.spec
        quadratic_reset = controller.request_result(compute_quadratic_reset, spec)
        is_requested = self._is_white_test_requested(context)
        white_test = controller.prefetch_result(compute_white_test, spec) if is_requested else None
        rows = [
            _TestRow("RESET", NullHypothesis.FUNCTIONAL_FORM, fit.reset),
            _TestRow("RESET, ŷ² only", NullHypothesis.FUNCTIONAL_FORM, quadratic_reset),
            _TestRow("Breusch–Pagan", NullHypothesis.HOMOSKEDASTICITY, fit.breusch_pagan),
            _TestRow("White", NullHypothesis.HOMOSKEDASTICITY, white_test),
            _TestRow("Jarque–Bera", NullHypothesis.NORMALITY, fit.jarque_bera),
        ]
        rows += [
            _TestRow(name, NullHypothesis.NO_SERIAL_CORRELATION, test)
            for name, test in get_serial_correlation_tests(fit).items()
        ]
        placeholder = "running…" if is_requested else "press enter"
        heading, *lines = _render_table(rows, fit.level, placeholder, size.width)
        lines += [[], *render_sentences(_describe_rejections(rows, fit.level), size.width)]
        lines += render_sentences(_list_notes(rows, fit.level), size.width, "muted")
        return Page(lines, [heading])

    commands = (
        Command(
            "residual_tests.run_white", "enter", "White", "Run White's test on this model.",
            request_white_test, in_footer=True,
            is_enabled=lambda view, context: not view._is_white_test_requested(context),
        ),
        CommandReference("diagnostics.rank_functional_forms", in_footer=True),
    )  # fmt: skip


def _render_table(
    rows: Sequence[_TestRow], level: float, placeholder: str, width: int
) -> list[Line]:
    """Return a heading, and `rows` under their nulls. `placeholder` is for a test not yet run."""

    def format_cells(test: HypothesisTest | NotApplicable | None) -> tuple[Cell, Cell, Cell]:
        if not isinstance(test, HypothesisTest):
            return "", "", (placeholder if test is None else "n/a", "muted")
        decision: Cell = ("rejected", "warn") if test.is_rejected(level) else "not rejected"
        return (format_distribution(test), "muted"), format_number(test.statistic), decision

    distributions, statistics, decisions = zip(*(format_cells(r.test) for r in rows), strict=True)
    columns = [
        GridColumn("", [f" {row.name}" for row in rows], "left"),
        GridColumn("", distributions, "left", drop_priority=1),
        GridColumn("statistic", statistics),
        GridColumn("p", [format_p_cell(row.test, level) for row in rows]),
        GridColumn(f"H0 at {format_significance_level(level)}", decisions, "left"),
    ]
    heading, *row_lines = render_grid(columns, width)
    lines = [heading]
    for null, pairs in groupby(zip(rows, row_lines, strict=True), lambda pair: pair[0].null):
        lines += [[(f"H0: {null}", "strong")], *(line for _, line in pairs)]
    return lines


def _describe_rejections(rows: Sequence[_TestRow], level: float) -> list[str]:
    """Return, for each rejected null, the first test that rejects it and the consequence."""
    sentences: dict[NullHypothesis, str] = {}
    for name, null, test in rows:
        if isinstance(test, HypothesisTest) and test.is_rejected(level) and null not in sentences:
            decision = describe_decision(name, null, test, level)
            sentences[null] = join_sentences([decision, _CONSEQUENCES[null]])
    return list(sentences.values())


def _list_notes(rows: Sequence[_TestRow], level: float) -> list[str]:
    notes = [
        f"{name} does not apply: {test.reason}."
        for name, _, test in rows
        if isinstance(test, NotApplicable)
    ]
    if any(isinstance(test, HypothesisTest) and not test.is_rejected(level) for *_, test in rows):
        notes.append("Failing to reject H0 does not show that it is true.")
    return notes


WHITE_TEST_COMMAND = Command(
    "diagnostics.run_white_test", "", "White's test",
    "Test for heteroskedasticity of an unknown form.",
    lambda context: context.workspace.show_view(ResidualTestsView).request_white_test(context),
    synonyms=("heteroskedasticity", "heteroscedasticity", "imtest", "whitetst"),
)  # fmt: skip
