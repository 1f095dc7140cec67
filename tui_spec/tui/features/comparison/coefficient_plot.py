"""One coefficient with its confidence interval in each compared model."""

from collections import Counter
from collections.abc import Sequence
from typing import override

from tui_spec.controller.controller import Controller
from tui_spec.controller.queries import compare_in_sample
from tui_spec.formula.terms import Term
from tui_spec.model.results import Coefficient, Estimates
from tui_spec.presentation.axes import pad_range
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_number, format_percent
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Cell, Line, measure_line, truncate_line, wrap_text
from tui_spec.tui.components.ruler import Ruler
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.comparison import topics
from tui_spec.tui.features.comparison.pins import (
    list_compared_specs,
    list_model_headings,
    render_pin_hint,
)

_MIN_RULER_WIDTH = 8


class CoefficientPlotView(View):
    """The plot by itself."""

    title = "Coefficient plot"
    topics = (topics.COEFFICIENT_PLOT,)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        specs = list_compared_specs(controller)
        comparison = controller.request_result(compare_in_sample, specs, controller.settings)
        if not (lines := render_coefficient_plot(controller, comparison.models, size.width)):
            return Page(wrap_text("No model has a coefficient to plot.", size.width, "muted"))
        return Page(lines, footer=render_pin_hint(controller, size.width))


def render_coefficient_plot(
    controller: Controller, models: Sequence[Estimates], width: int
) -> list[Line]:
    """Return one forest plot for each outcome in `models` and each column of the plotted term."""
    if (term := _select_plotted_term(controller, models)) is None:
        return []
    groups: dict[tuple[str, str], list[tuple[str, Coefficient]]] = {}
    for heading, model in zip(list_model_headings(controller), models, strict=True):
        for row in model.coefficients:
            if row.source and row.source.key == term.key:
                name = row.term if term.is_categorical else term.label
                groups.setdefault((name, str(model.spec.outcome)), []).append((heading, row))
    level, lines = format_percent(controller.settings.level, 6), list[Line]()
    for (name, outcome), entries in groups.items():
        title = build_sentence(t"Estimates with {level} confidence intervals, for {outcome:name}")
        lines += [*wrap_text(title, width), *_render_forest_plot(name, entries, width), []]
    return lines[:-1]


def _select_plotted_term(controller: Controller, models: Sequence[Estimates]) -> Term | None:
    """Return the variable of interest, else the cursor's if it recurs, else the most frequent."""
    model_terms = [
        {row.source.key: row.source for row in model.coefficients if row.source} for model in models
    ]
    terms_by_key = {key: term for terms in model_terms for key, term in terms.items()}
    model_counts = Counter(key for terms in model_terms for key in terms)
    if (focus := controller.settings.focus) and model_counts[focus.key]:
        return focus
    cursor_term = controller.variables.request_usable_cursor_term()
    if cursor_term and model_counts[cursor_term.key] >= min(2, len(models)):
        return cursor_term
    return terms_by_key[model_counts.most_common(1)[0][0]] if terms_by_key else None


def _render_forest_plot(
    name: str, entries: Sequence[tuple[str, Coefficient]], width: int
) -> list[Line]:
    rows = [row for _, row in entries]
    intervals: list[Cell] = [
        (f"{format_number(row.ci_low)} to {format_number(row.ci_high)}", "muted") for row in rows
    ]
    columns = [
        GridColumn("model", [heading for heading, _ in entries], "left"),
        GridColumn("estimate", [(format_number(row.estimate), "strong") for row in rows]),
        GridColumn("confidence interval", intervals, drop_priority=1),
    ]
    heading, *labels = render_grid(columns, max(22, width * 3 // 5))
    margin = measure_line(labels[0]) + 2
    if width - margin < _MIN_RULER_WIDTH:
        return [heading, *labels]
    values = [x for row in rows for x in (row.estimate, row.ci_low, row.ci_high) if x is not None]
    low, high = min(values), max(values)
    if min(abs(low), abs(high)) < high - low:  # including zero at most doubles the range
        low, high = min(low, 0), max(high, 0)
    lines = [heading]
    for label, row in zip(labels, rows, strict=True):
        ruler, contains_zero = Ruler(pad_range((low, high), 0.04), width - margin), False
        if row.ci_low is not None and row.ci_high is not None:
            ruler.fill_interval(row.ci_low, row.ci_high, ("─", "accent"))
            contains_zero = row.ci_low <= 0 <= row.ci_high
        if low <= 0 <= high:
            ruler.mark_value(0, ("┼" if contains_zero else "│", "muted"))
        ruler.mark_value(row.estimate, ("●", "accent"))
        lines.append([*label, ("  ", ""), *ruler.render_marks()])
    axis_title = truncate_line(build_sentence(t"coefficient on {name:name}"), width - margin)
    title_start = (width + margin - measure_line(axis_title)) // 2
    return [
        *lines,
        [(" " * margin, ""), *ruler.render_axis()],
        [(" " * title_start, ""), *axis_title],
    ]
