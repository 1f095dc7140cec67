"""The description of the variable at the cursor, under the variable list."""

from contextlib import suppress
from math import isnan

from tui_spec.controller.column_queries import ColumnMetadata, RowFilter, find_value_range
from tui_spec.controller.controller import Controller
from tui_spec.controller.variable_list import get_item_column, is_plain_column
from tui_spec.controller.work import Pending
from tui_spec.data.dates import format_date
from tui_spec.errors import InputError
from tui_spec.formula.expression import Expr
from tui_spec.text.numbers import format_compact, format_count
from tui_spec.text.spans import Line, wrap_text

_LINE_COUNT = 5


def render_variable_details(controller: Controller, width: int) -> list[Line]:
    """Return a rule and `_LINE_COUNT` lines. A fixed height keeps the list from shifting."""
    description, facts = "", list[str]()
    with suppress(Pending):
        description, facts = _describe_cursor_variable(controller)
    fact_lines = _join_facts(facts, width)[: _LINE_COUNT - 1]
    last_index = _LINE_COUNT - len(fact_lines) - 1
    texts = _wrap_plain_text(description, width)
    texts[last_index:] = [" ".join(texts[last_index:])]  # the panel truncates this line
    lines: list[Line] = [[("─" * width, "muted")]]
    lines += [[(text, "")] for text in texts if text]
    lines += [[(text, "muted")] for text in fact_lines]
    return lines + [[]] * (_LINE_COUNT + 1 - len(lines))


def _describe_cursor_variable(controller: Controller) -> tuple[str, list[str]]:
    item = controller.variables.cursor_item
    column = controller.request_column(get_item_column(item))
    if column.read_error:
        return "Not usable as read. Press space for the reason.", []
    term = controller.variables.request_term(item)
    if len(term.factors) > 1:
        return term.name, ["interaction"]
    description = " ".join(filter(None, [column.label, column.unit and f"({column.unit})"]))
    if not (description and is_plain_column(term)):
        description = f"{column.name}: {description}" if description else term.label
    return description, _list_facts(controller, term.factors[0], column)


def _list_facts(controller: Controller, factor: Expr, column: ColumnMetadata) -> list[str]:
    column_kind = column.kind if factor.inner.op == "name" else "number"
    if factor.is_categorical:
        kind = "text" if column_kind == "text" else "categorical"
    else:
        kind = "date" if column_kind == "date" else "number"
    try:
        row_filter = RowFilter.from_spec(controller.spec)
        value_range = controller.request_result(find_value_range, factor.inner, row_filter)
    except Pending, InputError:
        return [kind]
    if isnan(value_range.minimum):
        range_text = "no values"
    elif kind == "text":
        range_text = format_count(column.category_count, "level")
    else:
        range_text = " to ".join(
            format_date(value, column.period) if kind == "date" else format_compact(value)
            for value in (value_range.minimum, value_range.maximum)
        )
    missing_count = value_range.missing_count
    return [kind, range_text, f"{missing_count:,} missing" if missing_count else "none missing"]


def _join_facts(facts: list[str], width: int) -> list[str]:
    """Return lines of at most `width`, each with as many whole `facts` as fit."""
    lines: list[str] = []
    for fact in facts:
        if lines and len(lines[-1]) + len(fact) + 3 <= width:
            lines[-1] += f" · {fact}"
        else:
            lines += [fact] if len(fact) <= width else _wrap_plain_text(fact, width)
    return lines


def _wrap_plain_text(text: str, width: int) -> list[str]:
    return [line[0][0] for line in wrap_text(text, width)]
