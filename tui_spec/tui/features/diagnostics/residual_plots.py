"""Residuals against the fitted values, a variable and time; the Q–Q and added-variable plots."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import override

import numpy as np

from tui_spec.analysis.level_count import has_many_levels
from tui_spec.analysis.plot_data.residuals import (
    ResidualPlotData,
    compute_added_variable_plot,
    compute_qq_plot,
    compute_residuals_vs_fitted,
    compute_residuals_vs_term,
    compute_residuals_vs_time,
)
from tui_spec.controller.controller import Controller
from tui_spec.controller.displayed import DisplayedPreview
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.results import HypothesisTest, NotApplicable
from tui_spec.presentation.fit import get_serial_correlation_tests
from tui_spec.text.numbers import format_count, format_number, format_p_clause
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.chart import build_legend_entry, render_chart, render_scatter_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.components.raster import Trace
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics
from tui_spec.tui.features.diagnostics.null_hypotheses import NullHypothesis, describe_decision

_MIN_HEIGHT_NOTES = 9
_MIN_HEIGHT_DECISIONS = 16

type _PlotRenderer = Callable[[ResidualPlotData, str, int, int], list[Line]]
type _NamedTests = Mapping[str, tuple[NullHypothesis, HypothesisTest | NotApplicable]]


def _request_plot[T](
    controller: Controller, function: Callable[..., T | NotApplicable], *arguments: Hashable
) -> T:
    """Return `function` of the current model. Raise InputError if it is not applicable."""
    result = controller.request_result(function, controller.spec, *arguments)
    if isinstance(result, NotApplicable):
        raise InputError(f"There is no plot: {result.reason}.")
    return result


def _request_plotted_term(controller: Controller) -> Term:
    if (term := controller.variables.request_cursor_term()) is None:
        raise InputError("Move the cursor to a variable in the list to see it here.")
    return term


def _build_labels(plot: ResidualPlotData, line_label: str) -> ChartLabels:
    entry = build_legend_entry(line_label, has_levels=bool(plot.level_names))
    return ChartLabels(plot.x_label, plot.y_label, [entry])


@lru_cache(maxsize=8)
def _render_residuals(
    plot: ResidualPlotData, line_label: str, width: int, height: int
) -> list[Line]:
    return render_scatter_chart(
        width,
        height,
        plot.points,
        plot.line,
        plot.level_names,
        plot.is_date,
        reference_y=0,
        labels=_build_labels(plot, line_label),
    )


@lru_cache(maxsize=2)
def _render_quantiles(
    plot: ResidualPlotData, line_label: str, width: int, height: int
) -> list[Line]:
    # The points lie along the line, so they are drawn again over it.
    points = plot.points
    x, y = np.interp(points.x, (0, 1), points.x_range), np.interp(points.y, (0, 1), points.y_range)
    traces = [Trace(*plot.line), Trace(x, y, "accent", is_connected=False)]
    return render_chart(
        width, height, traces, points=points, labels=_build_labels(plot, line_label)
    )


def _build_page(
    plot: ResidualPlotData,
    size: PageSize,
    line_label: str,
    notes: Sequence[str],
    render_plot: _PlotRenderer = _render_residuals,
) -> Page:
    """Return `plot` above `notes`, each of which starts a line."""
    width, height = size
    footer = wrap_texts(notes, width, "muted") if height >= _MIN_HEIGHT_NOTES else []
    caption = ""
    if plot.missing_count:
        caption = f"{plot.x_label} is missing in {format_count(plot.missing_count, 'observation')}"
    return Page(render_plot(plot, line_label, width, height - len(footer)), (), footer, caption)


def _describe_tests(
    tests: _NamedTests, level: float, size: PageSize, statistics: Sequence[str] = ()
) -> list[str]:
    """Return `statistics` and a sentence for each of `tests`; in a low panel, only its p-value."""
    clauses, sentences = list(statistics), []
    for name, (null, test) in tests.items():
        if not isinstance(test, HypothesisTest):
            continue
        if size.height >= _MIN_HEIGHT_DECISIONS:
            sentences.append(describe_decision(name, null, test, level))
        else:
            clauses.append(f"{name} {format_p_clause(test.p_value)}")
    return [" · ".join(clauses), *sentences]


class FittedResidualsView(View):
    """Residuals against fitted values, with the tests of what the plot shows."""

    title = "Residuals vs fitted"
    topics = (topics.SMOOTHED_RESIDUALS, shared_topics.RESET, shared_topics.BREUSCH_PAGAN)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        plot = _request_plot(context.controller, compute_residuals_vs_fitted)
        fit = context.controller.request_fit()
        tests = {
            "RESET": (NullHypothesis.FUNCTIONAL_FORM, fit.reset),
            "Breusch–Pagan": (NullHypothesis.HOMOSKEDASTICITY, fit.breusch_pagan),
        }
        return _build_page(plot, size, "local mean", _describe_tests(tests, fit.level, size))


class FittedResidualsPanelView(View):
    """Residuals against fitted values without text, for the panel of a wide terminal."""

    title = "Residuals vs fitted"
    topics = (topics.RESIDUALS_VS_FITTED,)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        plot = _request_plot(context.controller, compute_residuals_vs_fitted)
        return Page(_render_residuals(plot, "local mean", *size))


class VariableResidualsView(View):
    """Residuals against the variable at the cursor."""

    title = "Residuals vs x"
    topics = (topics.SMOOTHED_RESIDUALS,)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        term = _request_plotted_term(context.controller)
        plot = _request_plot(context.controller, compute_residuals_vs_term, term)
        if context.controller.spec.has_term(term):
            note = build_sentence(t"Curvature suggests a square or a log of {term.label:name}.")
        else:
            note = build_sentence(t"A pattern suggests adding {term.label:name} to the model.")
        return _build_page(plot, size, "mean" if plot.level_names else "local mean", [note])


class QuantilePlotView(View):
    """The normal Q–Q plot of the residuals."""

    title = "Q–Q plot"
    topics = (topics.QUANTILE_PLOT, shared_topics.JARQUE_BERA)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        plot = _request_plot(context.controller, compute_qq_plot)
        fit, notes = context.controller.request_fit(), []
        if not isinstance(test := fit.jarque_bera, NotApplicable):
            moments = [
                f"skewness {format_number(test.skewness, 3)}",
                f"kurtosis {format_number(test.kurtosis)}",
            ]
            tests = {"Jarque–Bera": (NullHypothesis.NORMALITY, test)}
            notes = _describe_tests(tests, fit.level, size, moments)
        return _build_page(plot, size, "normal", notes, _render_quantiles)


class AddedVariableView(View):
    """The added-variable plot. For a variable outside the model it counts as a preview."""

    title = "Added-variable plot"
    topics = (topics.ADDED_VARIABLE_PLOT,)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, spec = context.controller, context.controller.spec
        term = _request_plotted_term(controller)
        if not spec.has_term(term) and controller.request_result(has_many_levels, spec, term):
            raise InputError(
                f"{term.label} has too many levels for dummy variables. "
                "Press a to add it as fixed effects."
            )
        result = _request_plot(controller, compute_added_variable_plot, term, controller.settings)
        notes = [] if result.is_in_model else ["if added"]
        if result.slope:
            notes.append(f"slope {format_number(result.slope.estimate)}")
            notes.append(f"SE {format_number(result.slope.std_error)}")
        if isinstance(result.test, HypothesisTest):
            prefix = "" if result.slope else "joint F test "
            notes.append(prefix + format_p_clause(result.test.p_value))
        if result.are_restrictions_removed:
            notes.append("unrestricted model")
        displayed = [] if result.is_in_model else [DisplayedPreview(spec.toggle_term(result.term))]
        page = _build_page(result.plot, size, "fitted", [" · ".join(notes)])
        return replace(page, displayed=displayed)


class TimeResidualsView(View):
    """Residuals over time, with the tests of serial correlation."""

    title = "Residuals vs time"
    topics = (topics.RESIDUALS_OVER_TIME, shared_topics.SERIAL_CORRELATION)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        time_spec = context.controller.spec.time_spec
        if not time_spec.time:
            raise InputError(
                "Press T to set a time variable, and then plot the residuals over time."
            )
        plot = _request_plot(context.controller, compute_residuals_vs_time)
        fit = context.controller.request_fit()
        tests = {
            name: (NullHypothesis.NO_SERIAL_CORRELATION, test)
            for name, test in get_serial_correlation_tests(fit).items()
        }
        statistics = []
        if isinstance(fit.durbin_watson, float):
            statistics.append(f"Durbin–Watson {format_number(fit.durbin_watson)}")
        notes = _describe_tests(tests, fit.level, size, statistics)
        return _build_page(plot, size, "period mean" if time_spec.panel else "path", notes)
