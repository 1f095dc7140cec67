"""Evaluates bound expressions to float64, with NaN wherever a value is missing or undefined."""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.formula.expression import Expr
from tui_spec.formula.literals import (
    encode_literal,
)

ColumnReader = Callable[[str], Floats]
LagReader = Callable[[Expr, int], Floats]  # an expression's values a number of periods earlier

MATH_FUNCTIONS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs}
COMPARISON_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate_expression(
    expr: Expr, dataset: Dataset, row_count: int, read_column: ColumnReader, read_lag: LagReader
) -> Floats:
    """Return `expr` at `row_count` rows, whose values `read_column` and `read_lag` supply.

    Only the schema of `dataset` is used. The result may be an array that `read_column` returned.
    """
    with np.errstate(all="ignore"):
        values = _evaluate_node(expr, dataset, read_column, read_lag)
    return values if np.ndim(values) else np.full(row_count, values)


def get_nonresponse_codes(expr: Expr, dataset: Dataset) -> tuple[float, ...]:
    """Return the codes that `expr` makes missing, if it is `num` of a labelled column."""
    is_column = expr.op == "num" and expr.args[0].op == "name"
    return dataset.columns[expr.columns[0]].nonresponse_codes if is_column else ()


def find_rounding_column(comparison: Expr, dataset: Dataset) -> ColumnSchema | None:
    """Return the single-precision column that `comparison` compares with constants, if any."""
    if comparison.op not in (*COMPARISON_OPERATORS, "in"):
        return None
    variables = [operand for operand in comparison.args if not operand.is_constant]
    if len(variables) != 1:
        return None
    (variable,) = variables
    while variable.op in ("abs", "lag", "neg", "num"):  # these do not round
        variable = variable.args[0]
    column = dataset.columns[str(variable.value)] if variable.op == "name" else None
    return column if column and column.is_single_precision else None


def _evaluate_node(
    expr: Expr, dataset: Dataset, read_column: ColumnReader, read_lag: LagReader
) -> Floats:
    op = expr.op
    if op == "name":
        return _replace_infinities(read_column(str(expr.value)))
    if op == "number":
        return np.array(expr.value, dtype=np.float64)
    if op == "lag":
        return read_lag(expr.args[0], int(expr.args[1].value) if expr.args[1:] else 1)
    first = _evaluate_node(expr.args[0], dataset, read_column, read_lag)
    # A generator, so that a sum of many columns holds only two in memory.
    rest: Iterator[Floats] = (
        np.array(encode_literal(arg, expr.args[0], dataset))
        if arg.op == "text"
        else _evaluate_node(arg, dataset, read_column, read_lag)
        for arg in expr.args[1:]
    )
    if column := find_rounding_column(expr, dataset):
        first, rest = column.round_to_precision(first), map(column.round_to_precision, rest)
    match op:
        case "C" | "levels":
            return first
        case "num":
            codes = get_nonresponse_codes(expr, dataset)
            return np.where(np.isin(first, codes), np.nan, first) if codes else first
        case "diff":
            return _replace_infinities(first - read_lag(expr.args[0], 1))
        case "missing":
            return np.isnan(first).astype(np.float64)
        case "neg":
            return -first
        case "+":
            return _replace_infinities(reduce(operator.add, rest, first))
        case "*":
            return _replace_infinities(first * next(rest))
        case "/":
            return _replace_infinities(first / next(rest))
        case "^":
            return _replace_infinities(_evaluate_power(first, next(rest)))
        case "not":
            return _evaluate_not(first)
        case "or":
            return reduce(_evaluate_or, rest, first)
        case "and":
            negated = map(_evaluate_not, rest)
            return _evaluate_not(reduce(_evaluate_or, negated, _evaluate_not(first)))
        case "in":
            return _evaluate_membership(first, rest)
    if op in COMPARISON_OPERATORS:
        second = next(rest)
        return _propagate_missing(COMPARISON_OPERATORS[op](first, second), first, second)
    return _replace_infinities(MATH_FUNCTIONS[op](first))


def _replace_infinities(values: Floats) -> Floats:
    is_infinite = np.isinf(values)
    return np.where(is_infinite, np.nan, values) if is_infinite.any() else values


def _propagate_missing(result: ArrayLike, *operands: Floats) -> Floats:
    return np.where(reduce(operator.or_, map(np.isnan, operands)), np.nan, result)


def _evaluate_or(left: Floats, right: Floats) -> Floats:
    """Return true if an operand is true, and otherwise missing if one is, as in R and SQL."""
    is_true = (np.abs(left) > 0) | (np.abs(right) > 0)
    return np.where(is_true, 1.0, _propagate_missing(np.zeros(()), left, right))


def _evaluate_not(values: Floats) -> Floats:
    return _propagate_missing(values == 0, values)


def _evaluate_membership(values: Floats, options: Iterable[Floats]) -> Floats:
    constants, is_member = [], np.zeros((), dtype=np.bool_)
    for option in options:
        if option.ndim:
            is_member = is_member | (values == option)
        else:
            constants.append(option)
    return _propagate_missing((is_member | np.isin(values, constants)).astype(np.float64), values)


def _evaluate_power(base: Floats, exponent: Floats) -> Floats:
    if exponent.ndim == 0 and exponent in (2, 3):  # multiplication is many times faster than pow
        return base * base if exponent == 2 else base * base * base
    return _propagate_missing(base**exponent, base, exponent)
