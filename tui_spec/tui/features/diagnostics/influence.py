"""The most influential rows, and the rows that the user has excluded."""

from collections.abc import Sequence
from typing import override

from tui_spec.analysis.plot_data.residuals import get_residual_label
from tui_spec.analysis.robustness.influence import Dfbeta, InfluenceReport, compute_influence
from tui_spec.controller.column_queries import read_cell_texts
from tui_spec.controller.controller import Controller
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import (
    FormattedNumber,
    format_compact,
    format_fixed,
    format_integer,
    format_number,
)
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Cell, Line, truncate_line, wrap_text
from tui_spec.text.styles import Span
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics

_MAX_IDENTIFIER_COLUMNS = 5  # a text column that names the rows is sought among the first ones
_MAX_HEADING_LENGTH = 14
_MAX_LISTED_ROWS = 5
_MIN_HEIGHT_NOTES = 10
_NOTES_HEIGHT = 4
_STUDENTIZED_THRESHOLD = 3
_COOKS_DISTANCE_THRESHOLD = 1


class InfluenceView(View):
    """Lists the excluded rows first."""

    title = "Influence"
    topics = (topics.LEVERAGE, topics.STUDENTIZED_RESIDUAL, topics.COOKS_DISTANCE)
    takes_focus = True

    def __init__(self) -> None:
        self._row_indices: Sequence[int] = ()
        self._toggled_row_index: int | None = None  # the cursor follows it to its new position

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._row_indices)

    @property
    def _cursor_row_index(self) -> int:
        """The index in the dataset of the row at the cursor, or -1."""
        has_cursor = 0 <= self.cursor_index < len(self._row_indices)
        return self._row_indices[self.cursor_index] if has_cursor else -1

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, excluded = context.controller, context.controller.spec.excluded_rows
        report = controller.request_result(compute_influence, controller.spec)
        influential = () if isinstance(report, NotApplicable) else report.rows
        self._row_indices = row_indices = (*excluded, *(row.row_index for row in influential))
        if self._toggled_row_index in row_indices:
            self.cursor_index = row_indices.index(self._toggled_row_index)
        self._toggled_row_index = None
        if isinstance(report, NotApplicable):
            rows: list[Line] = [[(f"× {index + 1:,} excluded", "warn")] for index in excluded]
            reason = f"There are no influence measures: {report.reason}."
            return Page(rows, wrap_text(reason, size.width, "muted"))
        heading, *rows = render_grid(_build_columns(controller, report, row_indices), size.width)
        notes = wrap_texts(_describe_row(controller, report, self._cursor_row_index), size.width)
        footer = [[], *notes, *[Line()] * (_NOTES_HEIGHT - len(notes))]
        has_leverage = not isinstance(report.largest_dfbetas, NotApplicable)
        caption = "by Cook's distance" if has_leverage else "by residual"
        return Page(rows, [heading], footer if size.height >= _MIN_HEIGHT_NOTES else [], caption)

    def _is_row_selected(self, context: ViewContext) -> bool:
        return self.has_cursor(context) and self.has_focus(context)

    def _get_toggle_title(self, context: ViewContext) -> str:
        is_excluded = self._cursor_row_index in context.controller.spec.excluded_rows
        return "restore" if is_excluded else "exclude"

    def _toggle_row(self, context: ViewContext) -> None:
        self._toggled_row_index = self._cursor_row_index
        context.controller.toggle_excluded_row(self._cursor_row_index)

    commands = (
        Command(
            "influence.show_row", "enter", "see data", "See this observation in the data.",
            lambda view, context: context.run_command("data_browser.open", view._cursor_row_index),
            is_enabled=_is_row_selected, in_footer=True, is_default=True,
        ),
        Command(
            "influence.toggle_row", "X", _get_toggle_title,
            "Exclude this observation from the sample, or restore it.", _toggle_row,
            is_enabled=_is_row_selected, in_footer=True,
        ),
    )  # fmt: skip


def _request_identifier_names(controller: Controller) -> list[str]:
    """Return the panel and time columns, or else the leading text column with the most values."""
    time_spec = controller.spec.time_spec
    if names := [name for name in (time_spec.panel, time_spec.time) if name]:
        return names
    columns = controller.request_columns(controller.column_names[:_MAX_IDENTIFIER_COLUMNS])
    text_columns = [column for column in columns if column.kind == "text"]
    text_columns.sort(key=lambda column: column.category_count)
    return [column.name for column in text_columns[-1:]]


def _build_columns(
    controller: Controller, report: InfluenceReport, row_indices: tuple[int, ...]
) -> list[GridColumn]:
    spec, rows = controller.spec, report.rows
    blanks: list[Cell] = [""] * len(spec.excluded_rows)
    numbers: list[Cell] = [(f"× {index + 1:,}", "warn") for index in spec.excluded_rows]
    numbers += [format_integer(row.row_index + 1) for row in rows]
    outcomes: list[Cell] = [("excluded", "warn")] * len(blanks)
    outcomes += [format_compact(row.outcome) for row in rows]
    columns = [GridColumn("obs.", numbers)]
    for name in _request_identifier_names(controller):
        texts = controller.request_result(read_cell_texts, name, row_indices)
        cells = [truncate_line(text, 18) for text in texts]
        columns.append(GridColumn(name[:_MAX_HEADING_LENGTH], cells, "left", drop_priority=2))
    columns += [
        GridColumn(str(spec.outcome)[:_MAX_HEADING_LENGTH], outcomes, drop_priority=1),
        GridColumn(
            get_residual_label(spec),
            [*blanks, *(format_number(row.residual) for row in rows)],
            drop_priority=3 if report.largest_dfbetas else 0,
        ),
    ]
    if isinstance(report.largest_dfbetas, NotApplicable):
        return columns
    leverages, residuals, distances, changes = (list(blanks) for _ in range(4))
    for row in rows:
        leverage, residual, distance = row.leverage, row.studentized_residual, row.cooks_distance
        leverages.append(
            _flag_above(format_number(leverage, 3), leverage, 2 * report.mean_leverage)
        )
        residuals.append(_flag_above(format_fixed(residual, 2), residual, _STUDENTIZED_THRESHOLD))
        distances.append(
            _flag_above(
                format_number(distance, 3), distance, _COOKS_DISTANCE_THRESHOLD, ("!", "bad")
            )
        )
        changes.append(_format_dfbeta(_select_dfbeta(controller.settings, row.dfbetas)))
    return [
        *columns,
        GridColumn("leverage", leverages),
        GridColumn("studentized residual", residuals),
        GridColumn("Cook's D", distances),
        GridColumn("change if excluded", changes, "left", drop_priority=4),
    ]


def _flag_above(
    text: str, value: float | None, threshold: float, marker: Span = ("+", "warn")
) -> Cell:
    if value is not None and abs(value) > threshold:
        return FormattedNumber(text + marker[0]), marker[1]
    return FormattedNumber(text + " ")


def _select_dfbeta(settings: AnalysisSettings, dfbetas: Sequence[Dfbeta]) -> Dfbeta | None:
    """Return the variable of interest's, else the largest slope's, else the intercept's."""

    def get_priority(dfbeta: Dfbeta) -> tuple[bool, bool, float]:
        source = dfbeta.source
        return settings.is_focus(source), source is not None, abs(dfbeta.standardized_change or 0)

    return max(dfbetas, key=get_priority, default=None)


def _format_dfbeta(dfbeta: Dfbeta | None) -> Cell:
    if dfbeta is None:
        return ""
    return f"{dfbeta.term[:30]} {format_number(dfbeta.change, 3, signed=True)}", "muted"


def _describe_dfbeta(dfbeta: Dfbeta) -> str:
    verb = "rises" if dfbeta.change > 0 else "falls"
    change = format_number(abs(dfbeta.change))
    clause = build_sentence(t"the coefficient on {dfbeta.term:name} {verb} by {change}")
    if dfbeta.standardized_change is None:
        return clause
    return clause + f" ({format_fixed(abs(dfbeta.standardized_change), 2)} SE)"


def _describe_row(controller: Controller, report: InfluenceReport, row_index: int) -> list[str]:
    if isinstance(report.largest_dfbetas, NotApplicable):
        return [f"These are the largest residuals, since {report.largest_dfbetas.reason}."]
    sentences: list[str] = []
    dfbetas = next((row.dfbetas for row in report.rows if row.row_index == row_index), ())
    if dfbeta := _select_dfbeta(controller.settings, dfbetas):
        sentences.append(
            build_sentence(t"Without observation {row_index + 1:,}, {_describe_dfbeta(dfbeta)}.")
        )
    if row_index in controller.spec.excluded_rows:
        sentences.append(f"Observation {row_index + 1:,} is excluded, and every export says so.")
    largest = _select_dfbeta(controller.settings, report.largest_dfbetas)
    if largest and largest.row_index != row_index:
        number, clause = largest.row_index + 1, _describe_dfbeta(largest)
        sentences.append(
            build_sentence(t"The largest change is without observation {number:,}: {clause}.")
        )
    if indices := report.full_leverage_row_indices:
        numbers = [str(index + 1) for index in indices[:_MAX_LISTED_ROWS]]
        numbers += ["…"] if len(indices) > _MAX_LISTED_ROWS else []
        sentences.append(f"Observations with leverage 1 are fitted exactly: {', '.join(numbers)}.")
    return sentences


def _restore_all_rows(context: ViewContext) -> None:
    if context.controller.spec.excluded_rows:
        context.controller.update_spec(excluded_rows=())
    else:
        context.show_message("No observation is excluded.")


COMMANDS = (
    Command(
        "diagnostics.show_influence", "X", "influential observations",
        "See the observations that change the estimates most, to exclude or restore them.",
        lambda context: context.workspace.show_view(InfluenceView),
        synonyms=("outlier", "leverage", "Cook's distance", "dfbeta", "studentized residual"),
    ),
    Command(
        "diagnostics.restore_rows", "", "restore all observations",
        "Return every excluded observation to the sample.", _restore_all_rows,
        synonyms=("include", "rows"),
    ),
)  # fmt: skip
