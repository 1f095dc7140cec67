"""Rewrites comparisons of a date column with a year, a quarter or a month."""

from tui_spec.data.column import ColumnSchema
from tui_spec.formula.expression import Expr, build_call, build_text
from tui_spec.formula.literals import get_next_period


def bind_date_comparison(comparison: Expr, column: ColumnSchema) -> Expr:
    """Return `comparison` with each period that spans several dates of `column` as a range.

    For monthly data, `date <= 2005` includes December, so it becomes `date < "2006"`.
    """
    op, (variable, *operands) = comparison.op, comparison.args
    next_periods = [
        get_next_period(str(operand.value), column) if operand.op == "text" else None
        for operand in operands
    ]
    if op in ("<", ">=") or not any(next_periods):
        return comparison
    if op in ("<=", ">"):
        return build_call("<" if op == "<=" else ">=", variable, build_text(next_periods[0] or ""))
    conditions = [
        _build_period_condition(variable, period, next_period)
        for period, next_period in zip(operands, next_periods, strict=True)
    ]
    membership = build_call("or", *conditions) if len(conditions) > 1 else conditions[0]
    return build_call("not", membership) if op == "!=" else membership


def _build_period_condition(variable: Expr, period: Expr, next_period: str | None) -> Expr:
    if not next_period:
        return build_call("==", variable, period)
    lower_bound = build_call(">=", variable, period)
    return build_call("and", lower_bound, build_call("<", variable, build_text(next_period)))
