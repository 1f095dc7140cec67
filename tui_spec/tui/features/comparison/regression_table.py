"""The compared models side by side, as a regression table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from tui_spec.analysis.comparison.model_comparison import Comparison, compare_models
from tui_spec.controller.controller import Controller
from tui_spec.controller.queries import compare_in_sample
from tui_spec.errors import InputError
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.document import DocumentTable
from tui_spec.presentation.regression_table import build_regression_table
from tui_spec.presentation.statistics import SIGNIFICANCE_LEGEND
from tui_spec.presentation.table_notes import (
    BEST_MARKER_LEGEND,
    build_model_notes,
    build_table_notes,
)
from tui_spec.presentation.table_style import TableStyle
from tui_spec.text.numbers import format_count
from tui_spec.text.spans import Line, measure_line, wrap_text
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command, CommandReference
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.comparison import topics
from tui_spec.tui.features.comparison.coefficient_plot import render_coefficient_plot
from tui_spec.tui.features.comparison.pins import (
    PIN_COMMAND,
    is_current_model_unpinned,
    list_compared_specs,
    list_model_headings,
    render_pin_hint,
    toggle_pin,
)
from tui_spec.tui.features.comparison.table_layout import TableLayout

_MAX_NOTE_WIDTH = 110
_MIN_RULE_WIDTH = 44  # fits the counts of the hidden models on both sides
_MIN_SCROLLED_ROW_COUNT = 4  # a shorter page has no legend


class RegressionTableView(View):
    """One column is selected, and the table scrolls sideways to keep it visible.

    If the coefficients do not fit on the page, they scroll above the fixed rows of N and R².
    """

    title = "Table"
    topics = (
        topics.REGRESSION_TABLE,
        shared_topics.INFORMATION_CRITERIA,
        topics.GENERALIZED_R_SQUARED,
        shared_topics.OUT_OF_SAMPLE_ERROR,
    )

    def __init__(self) -> None:
        self._selected_spec: ModelSpec | None = None  # None selects the current model
        self._first_column_index = 0
        self._column_starts: Sequence[int] = ()
        self._has_stars, self._is_overflowing = True, False
        self._is_statistics_requested = False

    def show_statistics(self) -> None:
        """Scroll past the estimates in the next frame."""
        self._is_statistics_requested = True

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, (width, height) = context.controller, size
        specs, style = list_compared_specs(controller), TableStyle(show_stars=self._has_stars)
        in_sample = controller.request_result(compare_in_sample, specs, controller.settings)
        complete = controller.prefetch_result(compare_models, specs, controller.settings)
        comparison = complete or in_sample
        headings = ["", *list_model_headings(controller)]
        table = replace(build_regression_table(comparison, style), headings=headings)
        selected_index = self._get_selected_index(controller)
        layout = TableLayout(table, width, selected_index, self._first_column_index)
        visible = layout.visible_indices
        self._first_column_index, self._column_starts = visible.start, layout.column_starts
        header = [layout.render_heading(), *layout.render_rows([0])]
        estimates, summary, criteria = map(layout.render_rows, _partition_rows(table, comparison))
        rule_width = min(width, max(layout.width, _MIN_RULE_WIDTH))
        summary.insert(0, _render_rule(visible, len(specs), rule_width))
        note_width = min(width, _MAX_NOTE_WIDTH)
        notes = [[], *wrap_texts(build_table_notes(comparison, style), note_width, "muted")]
        footer = render_pin_hint(controller, width)
        rows = [*estimates, *summary, *criteria, *notes]
        free_height = height - len(header) - len(footer)
        if self._is_statistics_requested:
            self.top_index, self._is_statistics_requested = len(estimates), False
        self._is_overflowing = len(rows) > free_height
        if self._is_overflowing:
            legend = wrap_text(_describe_legend(style), width, "muted")
            if free_height - len(summary) - len(legend) < _MIN_SCROLLED_ROW_COUNT:
                legend = []
            if legend:
                notes = [[], *wrap_texts(_build_scrolled_notes(comparison), note_width, "muted")]
                rows = [*estimates, *summary, *criteria, *notes]
            footer = [*legend, *footer]
            if len(estimates) + len(summary) + len(legend) > free_height:
                rows, footer = [*estimates, *criteria, *notes], [*summary, *footer]
        elif len(specs) > 1:
            plot = render_coefficient_plot(controller, comparison.models, note_width)
            rows += [[], *plot] if len(rows) + len(plot) < free_height else []
        caption = f"model {selected_index + 1} of {len(specs)}" if len(specs) > 1 else ""
        return Page(rows, header, footer, caption)

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if passed_count := sum(start <= column for start in self._column_starts):
            self._select_column(context.controller, self._first_column_index + passed_count - 1)
            if is_double:
                self._make_selected_current(context)

    def _get_selected_index(self, controller: Controller) -> int:
        keys = [spec.key for spec in list_compared_specs(controller)]
        spec = self._selected_spec
        return keys.index(spec.key if spec and spec.key in keys else controller.spec.key)

    def _get_selected_spec(self, controller: Controller) -> ModelSpec:
        return list_compared_specs(controller)[self._get_selected_index(controller)]

    def _is_other_model_selected(self, context: ViewContext) -> bool:
        return self._get_selected_spec(context.controller).key != context.controller.spec.key

    def _select_column(self, controller: Controller, index: int) -> None:
        specs = list_compared_specs(controller)
        self._selected_spec = specs[max(0, min(index, len(specs) - 1))]

    def _move_selection(self, context: ViewContext, step: int) -> None:
        self._select_column(context.controller, self._get_selected_index(context.controller) + step)

    def _make_selected_current(self, context: ViewContext) -> None:
        context.controller.update_state(spec=self._get_selected_spec(context.controller))
        self._selected_spec = None

    def _unpin_selected(self, context: ViewContext) -> None:
        spec = self._get_selected_spec(context.controller)
        if not context.controller.study.is_pinned(spec):
            raise InputError("The selected model is the current one, which is not pinned.")
        toggle_pin(context, spec)

    def _move_pin(self, context: ViewContext, step: int) -> None:
        controller = context.controller
        pins, index = list(controller.state.pins), self._get_selected_index(controller)
        if index < len(pins) and 0 <= index + step < len(pins):
            pins.insert(index + step, pins.pop(index))
            controller.update_state(pins=tuple(pins))

    def _toggle_section(self, context: ViewContext) -> None:
        self._is_statistics_requested, self.top_index = not self.top_index, 0

    def _toggle_stars(self, context: ViewContext) -> None:
        self._has_stars = not self._has_stars

    commands = (
        CommandReference(PIN_COMMAND.id, in_footer=is_current_model_unpinned),
        Command(
            "regression_table.toggle_section", "v",
            lambda view, _: "estimates" if view.top_index else "criteria",
            "Scroll to the model selection criteria, or back to the estimates.",
            _toggle_section, in_footer=lambda view, _: view._is_overflowing,
            synonyms=("aic", "bic", "information criteria", "estat ic"),
        ),
        Command(
            "regression_table.next", "right", "next model", "Select the next model.",
            lambda view, context: view._move_selection(context, 1),
            in_footer=lambda _, context: bool(context.controller.state.pins),
        ),
        Command(
            "regression_table.previous", "left", "previous model", "Select the previous model.",
            lambda view, context: view._move_selection(context, -1),
        ),
        Command(
            "regression_table.make_current", "enter", "make current",
            "Make the selected model the current model.",
            _make_selected_current, in_footer=_is_other_model_selected,
        ),
        Command(
            "regression_table.unpin", "delete backspace", "unpin", "Unpin the selected model.",
            _unpin_selected, synonyms=("estimates drop", "remove model"),
        ),
        Command(
            "regression_table.move_right", ">", "move right", "Move the selected model right.",
            lambda view, context: view._move_pin(context, 1),
        ),
        Command(
            "regression_table.move_left", "<", "move left", "Move the selected model left.",
            lambda view, context: view._move_pin(context, -1),
        ),
        Command(
            "regression_table.toggle_stars", "P", "stars", "Show or hide significance stars.",
            _toggle_stars, synonyms=("asterisks", "significance levels"),
        ),
    )  # fmt: skip


def _partition_rows(table: DocumentTable, comparison: Comparison) -> list[Sequence[int]]:
    """Return the row indices of the estimates, of N and each R², and of the other statistics."""
    labels = [row[0] for row in table.rows]
    start = max(index for index, label in enumerate(labels) if label == "N")
    summary_labels = {"N"} | {
        statistic.table_label
        for model in comparison.models
        for statistic in model.get_statistics()
        if statistic.kind == "r_squared"
    }
    statistic_indices = range(start, len(labels))
    return [
        range(1, start),
        [index for index in statistic_indices if labels[index] in summary_labels],
        [index for index in statistic_indices if labels[index] not in summary_labels],
    ]


def _render_rule(visible: range, model_count: int, width: int) -> Line:
    """Return a horizontal rule that counts the models on each side of `visible`."""
    left: Line = []
    right: Line = []
    if visible.start:
        left = [("←", "key"), (f" {format_count(visible.start, 'more model')} ", "secondary")]
    if hidden_count := model_count - visible.stop:
        right = [(f" {format_count(hidden_count, 'more model')} ", "secondary"), ("→", "key")]
    return [*left, ("─" * (width - measure_line(left + right)), "muted"), *right]


def _build_scrolled_notes(comparison: Comparison) -> list[str]:
    """Return the table's notes without those that `_describe_legend` shows in the footer."""
    notes = build_model_notes(comparison, TableStyle(show_stars=False), "")
    return [BEST_MARKER_LEGEND, *notes] if any(comparison.best.values()) else notes


def _describe_legend(style: TableStyle) -> str:
    legend = "Standard errors are in parentheses."
    return f"{legend} {SIGNIFICANCE_LEGEND}." if style.show_stars else legend
