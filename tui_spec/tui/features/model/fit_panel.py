"""The statistics that the estimator reports, with their change from the previous model."""

from collections.abc import Sequence
from typing import override

from tui_spec.analysis.advice.forecast import compute_model_loocv_rmse
from tui_spec.analysis.comparison.model_change import ModelChange
from tui_spec.controller.controller import Controller
from tui_spec.controller.displayed import DisplayedFit
from tui_spec.model.results import HypothesisTest, NotApplicable, StatisticValue
from tui_spec.model.statistics import LOOCV_RMSE, Statistic
from tui_spec.presentation.statistics import (
    describe_criteria_convention,
    format_distribution,
    format_statistic,
    group_statistics,
)
from tui_spec.text.layout import GridColumn, measure_grid, render_grid
from tui_spec.text.numbers import format_fit_statistic, format_p_clause
from tui_spec.text.spans import Cell, Line, measure_line, pad_line, to_line, wrap_text
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.core.page import HelpTopic, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.model import topics

type _StatisticRow = tuple[Statistic, StatisticValue]

# By the key of a statistic, or else by its kind.
_HELP_TOPICS = {
    "r_squared": topics.R_SQUARED,
    "criterion": shared_topics.INFORMATION_CRITERIA,
    "loocv_rmse": shared_topics.OUT_OF_SAMPLE_ERROR,
    **dict.fromkeys(("sse", "sigma", "df_resid"), topics.ROOT_MSE),
    "reset": shared_topics.RESET,
    "jarque_bera": shared_topics.JARQUE_BERA,
    "breusch_pagan": shared_topics.BREUSCH_PAGAN,
    **dict.fromkeys(
        ("breusch_godfrey", "durbin_watson", "wooldridge"), shared_topics.SERIAL_CORRELATION
    ),
    "cluster_count": topics.STANDARD_ERROR_TYPES,
    "overall_f": shared_topics.OVERALL_F,
}


class FitPanelView(View):
    """If not every row fits, the tests come before the secondary statistics."""

    def __init__(self) -> None:
        self._statistics: Sequence[Statistic] = ()
        self._requested_key: str | None = None

    def select_statistic(self, key: str) -> None:
        """Move the cursor to the statistic `key` at the next render, if the model reports it."""
        self._requested_key = key

    @override
    def get_title(self, context: ViewContext) -> str:
        convention = describe_criteria_convention(context.controller.settings.criteria, True)
        return f"Fit: AIC {convention}"

    @override
    def get_topics(self, context: ViewContext) -> Sequence[HelpTopic]:
        selected = [self._statistics[self.cursor_index]] if self.has_cursor(context) else []
        row_topics = (
            _HELP_TOPICS.get(statistic.key) or _HELP_TOPICS.get(statistic.kind)
            for statistic in (*selected, *self._statistics)
        )
        return [topic for topic in dict.fromkeys(row_topics) if topic]

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._statistics) if self.has_focus(context) else 0

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        update = controller.request_update()
        rows = _request_rows(controller, size.height)
        self._statistics = [statistic for statistic, _ in rows]
        keys = [statistic.key for statistic in self._statistics]
        if self._requested_key in keys:
            self.cursor_index = keys.index(self._requested_key)
        self._requested_key = None
        lines = _render_rows(controller, rows, size.width)
        note = [[], *_render_convention(controller, size.width)]
        lines += note if len(lines) + len(note) <= size.height else []
        common_row_count = update.change.common_row_count
        caption = f"▲▼ on N = {common_row_count:,}" if common_row_count else ""
        return Page(lines, caption=caption, displayed=[DisplayedFit(update.estimates)])


def render_fit_summary(controller: Controller, width: int) -> list[Line]:
    """Return every statistic and the criteria's convention. Raise Pending until they are ready."""
    rows = _request_rows(controller, None)
    return _render_rows(controller, rows, width) + _render_convention(controller, width)


def _request_rows(controller: Controller, height: int | None) -> list[_StatisticRow]:
    """Return the statistics, in descending order of importance if they exceed `height`."""
    primary, secondary, tests = group_statistics(controller.request_fit())
    if controller.settings.purpose == "prediction":
        rmse = controller.prefetch_result(compute_model_loocv_rmse, controller.spec)
        primary, secondary = [(LOOCV_RMSE, rmse), *primary[1:]], [*primary[:1], *secondary]
    is_complete = height is None or height >= len(primary + secondary + tests)
    return primary + (secondary + tests if is_complete else tests + secondary)


def _render_convention(controller: Controller, width: int) -> list[Line]:
    text = describe_criteria_convention(controller.settings.criteria)
    return wrap_text(f"{text}.", width, "muted")


def _render_rows(controller: Controller, rows: Sequence[_StatisticRow], width: int) -> list[Line]:
    """Return a line for each of `rows`, with the remarks that fit `width`."""
    change, level = controller.request_update().change, controller.settings.level
    values = GridColumn("", [_format_value(*row) for row in rows])
    annotations = GridColumn("", [_format_annotation(*row, change, level) for row in rows])
    labels = GridColumn("", [(statistic.panel_label, "muted") for statistic, _ in rows], "left")
    if measure_grid([labels, values, annotations]) > width:
        labels = GridColumn("", [(statistic.short_label, "muted") for statistic, _ in rows], "left")
    columns = [labels, values, annotations]
    if measure_grid(columns, gap=1, is_aligned=False) > width:
        return _render_compact_rows(labels, values, annotations, width)
    if measure_grid(columns) > width:
        return render_grid(columns, width, gap=1)[1:]
    distributions = GridColumn("", [_format_distribution(value) for _, value in rows], "left")
    if measure_grid([*columns, distributions]) > width:
        return render_grid(columns, width)[1:]
    lines = render_grid([*columns, distributions], width)[1:]
    for line, row in zip(lines, rows, strict=True):
        remark: Line = [(f"  {_describe_row(*row)}", "muted")]
        # The reason for a missing test is worth showing in part, and a null hypothesis is not.
        if isinstance(row[1], NotApplicable) or measure_line(line + remark) <= width:
            line += remark
    return lines


def _render_compact_rows(
    labels: GridColumn, values: GridColumn, annotations: GridColumn, width: int
) -> list[Line]:
    """Return lines in which each label may use the cells that its own value leaves free."""
    annotation_width, lines = measure_grid([annotations]) + 1, []
    for label, value, annotation in zip(labels.cells, values.cells, annotations.cells, strict=True):
        numbers: Line = [
            (" ", ""),
            *to_line(value),
            *pad_line(annotation, annotation_width, "right"),
        ]
        lines.append(pad_line(label, max(1, width - measure_line(numbers))) + numbers)
    return lines


def _format_value(statistic: Statistic, value: StatisticValue) -> Cell:
    is_pending = statistic is LOOCV_RMSE and value is None
    return ("…", "muted") if is_pending else format_statistic(statistic, value)


def _format_annotation(
    statistic: Statistic, value: StatisticValue, change: ModelChange, level: float
) -> Cell:
    """Return the p-value of a test, or the change of any other statistic."""
    if isinstance(value, NotApplicable):
        return "n/a", "muted"
    if isinstance(value, HypothesisTest):
        is_warning = statistic.kind == "diagnostic_test" and value.is_rejected(level)
        return str(format_p_clause(value.p_value)), "warn" if is_warning else ""
    if not (difference := change.statistic_differences.get(statistic.key)):
        return ""
    text = f"{'▲' if difference > 0 else '▼'}{format_fit_statistic(abs(difference))}"
    if statistic.better is None:
        return text, "muted"
    return text, "good" if (difference > 0) == (statistic.better == "higher") else "warn"


def _format_distribution(value: StatisticValue) -> Cell:
    return format_distribution(value) if isinstance(value, HypothesisTest) else "", "muted"


def _describe_row(statistic: Statistic, value: StatisticValue) -> str:
    """Return why `statistic` does not apply, or its null hypothesis; empty if it has neither."""
    if isinstance(value, NotApplicable):
        return value.reason
    return f"H0: {statistic.null_hypothesis}" if statistic.null_hypothesis else ""
