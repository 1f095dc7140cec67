"""The specification curve: the sorted estimates, over the controls of each model."""

from collections.abc import Sequence
from math import ceil
from typing import override

from tui_spec.analysis.search.specification_curve import (
    DEFAULT_SAMPLE_SIZE,
    CurvePoint,
    SpecificationCurve,
    compute_specification_curve,
)
from tui_spec.controller.controller import Controller
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.fit import format_sample_size
from tui_spec.presentation.search import (
    build_candidate_set_notes,
    describe_curve_scope,
    format_model_fraction,
    format_significance_threshold,
    format_term_sum,
)
from tui_spec.text.numbers import format_count, format_number, format_p_clause, format_percent
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, measure_line, wrap_text
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.search import topics
from tui_spec.tui.features.search.curve_plot import CurvePlot, find_point_index
from tui_spec.tui.features.search.search_dialog import SearchDialog

_MAX_CHART_HEIGHT = 30
_MIN_SAMPLE_SIZE = 10
_ALL_POINTS = 10**9


class CurveDialog(SearchDialog[SpecificationCurve]):
    """Follows the coefficient `focus`, over `sample_size` random subsets if that is given."""

    title = "Specification curve"
    topics = (topics.SPECIFICATION_CURVE,)

    def __init__(
        self,
        controller: Controller,
        form: View,
        spec: ModelSpec,
        kept_terms: Sequence[Term],
        focus: CoefficientReference,
        sample_size: int | None = None,
    ) -> None:
        super().__init__(controller, form, spec, kept_terms)
        self._focus, self._sample_size = focus, sample_size
        self._selected_index: int | None = None  # None selects the current model
        self._plot: CurvePlot | None = None

    @override
    def run_search(self, engine: Engine) -> SpecificationCurve:
        return compute_specification_curve(
            engine,
            self.spec,
            self._focus,
            self.kept_terms,
            self.settings,
            current_terms=self.current_terms,
            sample_size=self._sample_size,
            progress=self.report_progress,
        )

    @override
    def describe_task(self) -> str:
        subsets = f"{self._sample_size:,} random subsets" if self._sample_size else "the subsets"
        return f"Estimating {subsets} of {format_count(self.varied_count, 'control')}."

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if self._plot and (index := self._plot.find_point_at(column)) is not None:
            self._selected_index = index
            if is_double:
                self._apply_selected_model(context)

    @override
    def render_result(self, result: SpecificationCurve, size: PageSize) -> Page:
        self._plot = plot = CurvePlot.from_width(result, size.width)
        selected, controls = self._selected_point, result.controls
        header, footer = _render_summary(result, size.width), self._render_details(result, size)
        free_height = size.height - len(header) - len(footer)
        chart_height = free_height - min(len(controls), free_height // 3)
        current = result.current if self.is_current(result.current.terms) else None
        header += plot.render_chart(min(_MAX_CHART_HEIGHT, chart_height), selected, current)

        def render_controls(start: int, stop: int) -> list[Line]:
            return [plot.render_control(c, c.term in selected.terms) for c in controls[start:stop]]

        caption = f"{format_sample_size(result)} · {result.short_errors}"
        return Page(LazyRows(len(controls), render_controls), header, footer, caption)

    def _render_details(self, curve: SpecificationCurve, size: PageSize) -> list[Line]:
        point, (width, height) = self._selected_point, size
        label = "◆ Current" if self.is_current(point.terms) else "▲ Selected"
        text = f"{label}, {point.rank:,} of {curve.models:,}: {format_number(point.estimate)}"
        if point.p_value is not None:
            text += f", {format_percent(curve.level, 6)} CI {format_number(point.ci_low)} to "
            text += f"{format_number(point.ci_high)}, {format_p_clause(point.p_value)}"
        # Sized for the longest model, so that the chart keeps its height as the selection moves.
        line_count = min(height // 8, len(wrap_text(format_term_sum(curve.spec.terms), width)))
        term_lines = wrap_text(format_term_sum(point.terms), width)
        for overflow in term_lines[line_count:] if line_count else ():
            term_lines[line_count - 1] += [(" ", ""), *overflow]
        notes = build_candidate_set_notes(curve) if height > _MAX_CHART_HEIGHT else []
        return [
            *wrap_text(text, width, "strong"),
            *(term_lines + [[]] * line_count)[:line_count],
            *wrap_texts(notes, width, "muted"),
        ]

    @property
    def _selected_point(self) -> CurvePoint:
        assert self.result is not None
        index = self._selected_index
        return self.result.current if index is None else self.result.points[index]

    @property
    def _reduced_sample_size(self) -> int:
        return min(DEFAULT_SAMPLE_SIZE, (self._sample_size or 2**self.varied_count) // 10)

    def _is_sampling_possible(self, context: ViewContext) -> bool:
        return self.is_running(context) and self._reduced_sample_size >= _MIN_SAMPLE_SIZE

    def _restart_on_sample(self, context: ViewContext) -> None:
        context.close_dialog(self)
        arguments = self.form, self.spec, self.kept_terms, self._focus, self._reduced_sample_size
        CurveDialog(context.controller, *arguments).start_search(context)

    def _move_by_points(self, step: int) -> None:
        assert self.result is not None
        index = find_point_index(self.result, self._selected_point) + step
        self._selected_index = max(0, min(index, len(self.result.points) - 1))

    def _move_by_columns(self, step: int) -> None:
        plot = self._plot
        self._move_by_points(
            step * (ceil(len(plot.curve.points) / plot.column_count) if plot else 1)
        )

    def _apply_selected_model(self, context: ViewContext) -> None:
        self.apply_terms(context, self._selected_point.terms)

    commands = (
        Command(
            "curve.restart_on_sample", "s", lambda view, _: f"sample {view._reduced_sample_size:,}",
            "Start again on a random sample of the subsets.",
            _restart_on_sample, is_enabled=_is_sampling_possible, in_footer=True,
        ),
        Command(
            "curve.previous_column", "left h", "lower", "Select a model to the left.",
            lambda view, _: view._move_by_columns(-1),
            is_enabled=SearchDialog.has_result, in_footer=True,
        ),
        Command(
            "curve.next_column", "right l", "higher", "Select a model to the right.",
            lambda view, _: view._move_by_columns(1),
            is_enabled=SearchDialog.has_result, in_footer=True,
        ),
        Command(
            "curve.previous_point", ",", "one lower", "Select the next model to the left.",
            lambda view, _: view._move_by_points(-1), is_enabled=SearchDialog.has_result,
        ),
        Command(
            "curve.next_point", ".", "one higher", "Select the next model to the right.",
            lambda view, _: view._move_by_points(1), is_enabled=SearchDialog.has_result,
        ),
        Command(
            "curve.first_point", "<", "lowest", "Select the lowest estimate.",
            lambda view, _: view._move_by_points(-_ALL_POINTS), is_enabled=SearchDialog.has_result,
        ),
        Command(
            "curve.last_point", ">", "highest", "Select the highest estimate.",
            lambda view, _: view._move_by_points(_ALL_POINTS), is_enabled=SearchDialog.has_result,
        ),
        Command(
            "curve.apply", "enter", "make current", "Make the selected model current.",
            _apply_selected_model, is_enabled=SearchDialog.has_result, in_footer=True,
        ),
    )  # fmt: skip


def _render_summary(curve: SpecificationCurve, width: int) -> list[Line]:
    median, minimum, maximum = map(format_number, (curve.median, curve.min, curve.max))
    fractions = (
        f"Of {format_count(curve.models, 'estimate')}, "
        f"{format_model_fraction(curve.share_positive)} are positive and "
        f"{format_model_fraction(curve.share_significant)} are significant "
        f"({format_significance_threshold(curve)})."
    )
    estimates = build_sentence(
        t"The coefficient on {curve.focus:name} has median {median}, from {minimum} to {maximum}."
    )
    paragraphs = [wrap_text(estimates, width, "strong"), wrap_text(fractions, width)]
    if curve.seed is not None:
        paragraphs.append(wrap_text(describe_curve_scope(curve), width, "warn"))
    lines: list[Line] = []
    for paragraph in paragraphs:
        if lines and len(paragraph) == 1 and measure_line(lines[-1] + paragraph[0]) < width:
            lines[-1] += [(" ", ""), *paragraph[0]]
        else:
            lines += paragraph
    return lines + wrap_texts(curve.notes, width, "warn")
