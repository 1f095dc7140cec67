"""Resolves whether a number that is compared with a labeled column is a code or a label."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tui_spec.data.column import ColumnSchema, format_exact_number
from tui_spec.data.dataset import Dataset
from tui_spec.formula.column_values import find_response_codes
from tui_spec.formula.evaluation import COMPARISON_OPERATORS
from tui_spec.formula.expression import (
    EQUALITIES,
    Expr,
    build_call,
    build_number,
    build_text,
    quote_name,
    quote_text,
)
from tui_spec.formula.grammar import FormulaError
from tui_spec.formula.literals import encode_value, get_constant_value

_MAX_LISTED_CATEGORIES = 6


def bind_labeled_comparison(comparison: Expr, column: ColumnSchema, dataset: Dataset) -> Expr:
    """Return `comparison` with each number that means a label of `column` replaced by that label.

    Raise FormulaError for a number that is both a code and another code's label, or is neither.
    """
    if comparison.op not in EQUALITIES:
        return _bind_inequality(comparison, column, dataset)
    variable, *operands = comparison.args
    categories = (_bind_category(operand, column) for operand in operands)
    return replace(comparison, args=(variable, *categories))


def check_codes_are_quantities(column: ColumnSchema, position: int) -> None:
    """Raise FormulaError at `position` if `column` labels its codes with other numbers."""
    if column.numeric_labels:
        column_name = quote_name(column.name)
        raise FormulaError(
            f"{column_name} holds codes whose labels are other numbers "
            f"({_format_categories(column)}). To compute with the codes, write num({column_name}).",
            position,
        )


def _bind_inequality(comparison: Expr, column: ColumnSchema, dataset: Dataset) -> Expr:
    variable, operand = comparison.args
    threshold = get_constant_value(operand)
    if column.nonresponse_codes:  # 9 = "refused" is not greater than 5 = "agree"
        is_label = operand.op == "text"
        limit = build_number(encode_value(column, str(operand.value))) if is_label else operand
        comparison = replace(comparison, args=(build_call("num", variable), limit))
    if math.isnan(threshold):
        if operand.op != "text":
            check_codes_are_quantities(column, comparison.position)
        return comparison
    codes, numeric_labels = list(column.value_labels), column.numeric_labels
    if not numeric_labels:
        if not min(codes) - 1 <= threshold <= max(codes) + 1:
            raise _build_unknown_category_error(operand, column)
        return comparison
    compare = COMPARISON_OPERATORS[comparison.op]
    selected_by_label = [
        code for code, label in numeric_labels.items() if compare(label, threshold)
    ]
    if min(codes) <= threshold <= max(codes):
        selected_by_code = [code for code in numeric_labels if compare(code, threshold)]
        labels = numeric_labels.values()
        if min(labels) <= threshold <= max(labels) and selected_by_label != selected_by_code:
            raise _build_ambiguity_error(operand, column)
        return comparison
    # A label such as "90 or older" is not a number, so it cannot be ordered.
    if len(numeric_labels) < len(find_response_codes(column, dataset)):
        raise _build_unknown_category_error(operand, column)
    literals = _build_label_literals(selected_by_label or list(numeric_labels), column)
    membership = build_call("in", variable, *literals)
    return membership if selected_by_label else build_call("not", membership)


def _bind_category(operand: Expr, column: ColumnSchema) -> Expr:
    value = get_constant_value(operand)
    if math.isnan(value):
        return operand
    labeled_codes = [code for code, label in column.numeric_labels.items() if label == value]
    if value in column.value_labels:
        if labeled_codes not in ([], [value]):
            raise _build_ambiguity_error(operand, column)
        return operand
    if len(labeled_codes) != 1:
        raise _build_unknown_category_error(operand, column)
    return _build_label_literals(labeled_codes, column)[0]


def _build_label_literals(codes: Sequence[float], column: ColumnSchema) -> list[Expr]:
    return [build_text(column.value_labels[code]) for code in codes]


def _format_categories(column: ColumnSchema) -> str:
    pairs = [
        f"{format_exact_number(code)} = {quote_text(label)}"
        for code, label in column.value_labels.items()
    ]
    if len(pairs) > _MAX_LISTED_CATEGORIES:
        pairs[_MAX_LISTED_CATEGORIES - 1 : -1] = ["…"]
    return ", ".join(pairs)


def _build_ambiguity_error(operand: Expr, column: ColumnSchema) -> FormulaError:
    column_name = quote_name(column.name)
    return FormulaError(
        f"{operand} could be a code or a label of {column_name} ({_format_categories(column)}). "
        f'Write "{operand}" for the label, or compare num({column_name}) for the code.',
        operand.position,
    )


def _build_unknown_category_error(operand: Expr, column: ColumnSchema) -> FormulaError:
    return FormulaError(
        f"{quote_name(column.name)} has no category {operand}. Compare it with its codes or "
        f"quoted labels: {_format_categories(column)}.",
        operand.position,
    )
