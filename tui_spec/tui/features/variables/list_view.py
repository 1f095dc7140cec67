"""The panel that lists the variables, and the command that finds one."""

from contextlib import suppress
from functools import partial
from typing import override

from tui_spec.analysis.comparison.toggle_preview import is_focus_previewed, preview_toggle
from tui_spec.analysis.hierarchy import list_higher_order_terms
from tui_spec.controller.column_queries import ColumnMetadata
from tui_spec.controller.controller import Controller
from tui_spec.controller.displayed import DisplayedPreview
from tui_spec.controller.variable_list import (
    VariableItem,
    VariableList,
    get_item_label,
    to_item,
)
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.text.numbers import format_fit_statistic, format_number
from tui_spec.text.spans import Line, measure_line, pad_line
from tui_spec.text.styles import Span
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.workspace import PanelName
from tui_spec.tui.features.variables import topics
from tui_spec.tui.features.variables.details import render_variable_details

_MIN_WIDTH_PREVIEWS = 26
_MIN_WIDTH_LABELS = 42
_MIN_HEIGHT_DETAILS = 10
_PREVIEW_WIDTH = 10


class VariableListView(View):
    """Shows the controller's VariableList, whose cursor it shares."""

    title = "Variables"
    topics = (topics.VARIABLE_LIST,)

    def __init__(self, variables: VariableList) -> None:
        self._variables = variables

    @property  # type: ignore[explicit-override]  # of an attribute
    def cursor_index(self) -> int:
        """The controller's cursor."""
        return self._variables.cursor_index

    @cursor_index.setter
    def cursor_index(self, index: int) -> None:
        self._variables.cursor_index = index

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._variables.items)

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if 0 <= row < len(self._variables.items):
            self.cursor_index = row
            if (column <= 1) != is_double:  # one click on the marker, or two on the name
                context.run_command("model.toggle_term")

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, header = context.controller, []
        if _are_previews_visible(controller, size.width):
            is_focus = is_focus_previewed(controller.spec, controller.settings)
            heading = f"if toggled, Δ {controller.settings.focus if is_focus else 'BIC'}"
            header = [pad_line((heading, "muted"), size.width, "right")]
        has_details = size.height >= _MIN_HEIGHT_DETAILS
        previews: list[DisplayedPreview] = []  # filled as the visible rows are rendered
        return Page(
            LazyRows(
                len(self._variables.items), partial(_render_rows, controller, size.width, previews)
            ),
            header,
            render_variable_details(controller, size.width) if has_details else [],
            displayed=previews,
        )


def _are_previews_visible(controller: Controller, width: int) -> bool:
    return controller.has_previews and width >= _MIN_WIDTH_PREVIEWS


def _render_rows(
    controller: Controller, width: int, previews: list[DisplayedPreview], start: int, stop: int
) -> list[Line]:
    """Return the rows from `start` to `stop`. A column that is not yet parsed has only its name."""
    spec, items = controller.spec, controller.variables.items[start:stop]
    columns = controller.request_available_columns([i for i in items if isinstance(i, str)])
    column_roles = {spec.time_spec.time: "time", spec.time_spec.panel: "panel"}
    if spec.weights and spec.weights.op == "name":
        column_roles[spec.weights.columns[0]] = "weight"
    model_terms = {to_item(term): term for term in spec.terms}
    lines = []
    for index, item in enumerate(items, start):
        column = columns.get(item) if isinstance(item, str) else None
        term = model_terms.get(item)
        if column or isinstance(item, Term):
            with suppress(InputError):
                term = controller.variables.request_term(item)
        label, is_outcome = get_item_label(item), index == 0
        regressor = None if is_outcome else term
        role = regressor and controller.settings.get_role(regressor)
        tags = [column_roles.get(label), "mediator" if role == "downstream" else role]
        suffix: Line = [
            (f" {tag if width >= _MIN_WIDTH_PREVIEWS else tag[0]}", "secondary")
            for tag in tags
            if tag
        ]
        if term in controller.marked_terms:
            suffix.append((" ✓", "secondary"))
        if _are_previews_visible(controller, width):
            preview = _render_preview(controller, regressor, previews) if regressor else ""
            suffix += pad_line(preview, _PREVIEW_WIDTH, "right")
        is_emphasized = is_outcome or (term is not None and spec.has_term(term))
        line: Line = [
            ("y", "key") if is_outcome else _get_marker(controller, item, term, column),
            (f" {label}", "strong" if is_emphasized else ""),
        ]
        if column and column.label and width >= _MIN_WIDTH_LABELS:
            line = [*pad_line(line, max(12, measure_line(line))), (f" {column.label}", "muted")]
        lines.append(pad_line(line, max(1, width - measure_line(suffix))) + suffix)
    return lines


def _get_marker(
    controller: Controller, item: VariableItem, term: Term | None, column: ColumnMetadata | None
) -> Span:
    if column and column.read_error:
        return "!", "bad"
    is_in_model = term is not None and controller.spec.has_term(term)
    if controller.settings.is_focus(term):
        return ("★", "secondary") if is_in_model else ("☆", "muted")
    if is_in_model:
        return "●", "accent"
    return ("▣", "secondary") if item in map(to_item, controller.spec.absorbed) else ("○", "muted")


def _render_preview(controller: Controller, term: Term, previews: list[DisplayedPreview]) -> Span:
    spec, settings = controller.spec, controller.settings
    change = controller.prefetch_result(preview_toggle, spec, settings, term)
    if change is None:
        return "", ""
    previews.append(DisplayedPreview(spec.toggle_term(term)))
    if is_focus_previewed(spec, settings):
        return format_number(change, 2, signed=True), "muted"
    is_required = spec.has_term(term) and list_higher_order_terms(term, spec.terms)
    is_improvement = change < 0 and not is_required
    return format_fit_statistic(change, signed=True), "good" if is_improvement else "muted"


def _open_find_menu(context: ViewContext) -> None:
    controller, variables = context.controller, context.controller.variables
    columns = controller.request_columns(controller.column_names)
    details: dict[VariableItem, str] = {column.name: column.label for column in columns}

    def move_cursor(index: int) -> None:
        variables.cursor_index = index
        context.workspace.focused_panel = PanelName.VARIABLES

    items = [
        MenuItem(
            get_item_label(item),
            partial(move_cursor, index),
            detail=details.get(item, "") if index else "the outcome",
        )
        for index, item in enumerate(variables.items)
    ]
    context.open_dialog(
        Menu("Find a variable", items, is_searchable=True, cursor_index=variables.cursor_index)
    )


FIND_COMMAND = Command(
    "variables.find", "/", "find", "Find a variable by its name or label.",
    _open_find_menu, synonyms=("search", "lookfor", "describe", "variable labels", "names"),
)  # fmt: skip
