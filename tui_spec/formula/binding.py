"""Binds a parsed expression to a dataset: resolves names, checks types, canonicalizes the tree."""

import re
from dataclasses import replace

from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError, find_name, suggest_close_matches
from tui_spec.formula.column_values import find_response_codes, has_fractional_value, has_zero_value
from tui_spec.formula.date_comparisons import bind_date_comparison
from tui_spec.formula.evaluation import MATH_FUNCTIONS
from tui_spec.formula.expression import (
    COMPARISONS,
    EQUALITIES,
    LOGICAL_OPERATORS,
    Expr,
    build_call,
    build_name,
    build_number,
    build_text,
    quote_name,
    quote_text,
)
from tui_spec.formula.grammar import FormulaError, parse_expression
from tui_spec.formula.hints import suggest_backticks, suggest_stata_equivalent
from tui_spec.formula.literals import encode_value, get_constant_value
from tui_spec.formula.value_labels import bind_labeled_comparison, check_codes_are_quantities

FUNCTIONS = (*MATH_FUNCTIONS, "C", "I", "num", "lag", "diff", "missing")
MAX_LAG = 10_000

_FUNCTION_ALIASES = {
    **{f"{module}.{name}": name for module in ("np", "numpy") for name in MATH_FUNCTIONS},
    "ln": "log",
    "factor": "C",
    "as.factor": "C",
    "as.numeric": "num",
    "is.na": "missing",
}
_BOOLEAN_LITERALS = {"true": 1, "false": 0}
# These are constants in R, so they are never matched case-insensitively with a column name.
_R_CONSTANTS = ("T", "F", "NA", "NaN", "Inf", "pi")
_MAX_RESPONSE_CODE = 9


def bind_factor(expr: Expr, dataset: Dataset) -> Expr:
    """Return `expr` bound as a numeric or categorical factor of a term, or raise FormulaError."""
    function_name = _get_function_name(expr)
    if function_name == "C" and expr.args:
        return _bind_categorical(expr, dataset)
    if function_name == "I" and len(expr.args) == 1:
        return bind_factor(expr.args[0], dataset)
    bound = _bind_node(expr, dataset)
    if not bound.columns:
        numbers = (str(node) for node in bound.walk() if node.op == "number")
        hint = suggest_backticks(numbers, dataset)
        raise FormulaError(f"{bound} is a constant, not a variable.{hint}", bound.position)
    column = get_column(bound, dataset)
    return build_call("levels", bound) if column and column.is_categorical else bound


def bind_number(expr: Expr, dataset: Dataset) -> Expr:
    """Return `expr` bound as a numeric expression, or raise FormulaError."""
    return _require_number(_bind_node(expr, dataset), dataset, expr.position)


def bind_condition(expr: Expr, dataset: Dataset) -> Expr:
    """Return `expr` bound as a condition. Raise FormulaError for a column of codes without a 0."""
    # The check is on the bound tree: I(x), Q("x") and x^1 all have the canonical text x.
    bound = _bind_node(expr, dataset)
    column = get_column(bound, dataset)
    if column and column.kind == "number" and _is_coded_from_one(column, dataset):
        example = column.format_value(find_response_codes(column, dataset)[-1])
        raise FormulaError(
            f"{bound} is never 0, so as a condition it is always true. Compare it with a "
            f"value, as in {bound} == {quote_text(example) if column.value_labels else example}.",
            expr.position,
        )
    return _require_number(bound, dataset, expr.position)


def bind_outcome(expr: Expr, dataset: Dataset) -> Expr:
    """Return `expr` bound as an outcome, or raise FormulaError.

    A column of two categories becomes the indicator of the second.
    """
    try:
        bound = bind_factor(expr, dataset).inner
        column = get_column(bound, dataset)
        if (
            column
            and column.is_categorical
            and len(codes := find_response_codes(column, dataset)) == 2
        ):
            label = column.format_value(codes[1])
            is_label_unique = list(column.value_labels.values()).count(label) < 2
            if is_label_unique and not column.nonresponse_codes:
                return build_call("==", bound, build_text(label))
            return build_call("==", build_call("num", bound), build_number(codes[1]))
        return bind_number(expr, dataset)
    except FormulaError as error:
        raise FormulaError(f"In the outcome: {error}", error.position) from None


def is_logical(expr: Expr, dataset: Dataset) -> bool:
    """Return whether the bound `expr` is a condition or a TRUE/FALSE column."""
    if expr.op == "lag":
        return is_logical(expr.args[0], dataset)
    column = get_column(expr, dataset)
    return column.is_boolean if column else expr.op in LOGICAL_OPERATORS


def quote_if_column(text: str, dataset: Dataset) -> str:
    """Return `text` quoted as a name if it is a column name of `dataset`, else unchanged."""
    return quote_name(text) if dataset.find_column_name(text) else text


def get_column(bound: Expr, dataset: Dataset) -> ColumnSchema | None:
    """Return the column of `dataset` that `bound` names, or None if `bound` is not a name."""
    return dataset.columns[str(bound.value)] if bound.op == "name" else None


def _get_function_name(expr: Expr) -> str:
    """Return the canonical name of the function that the unbound `expr` calls, or "" if none."""
    return _FUNCTION_ALIASES.get(str(expr.value), str(expr.value)) if expr.op == "call" else ""


def _require_number(bound: Expr, dataset: Dataset, position: int) -> Expr:
    """Return `bound` with non-response codes as missing. Raise FormulaError if not numeric."""
    column = get_column(bound, dataset)
    if column is None:
        return bound
    if column.kind == "text":
        example = f", such as {column.categories[0][:30]!r}" if len(column.categories) else ""
        raise FormulaError(f"{bound} holds text{example}; numeric values are required.", position)
    check_codes_are_quantities(column, position)
    return build_call("num", bound) if column.nonresponse_codes else bound


def _is_coded_from_one(column: ColumnSchema, dataset: Dataset) -> bool:
    """Return whether `column` holds positive response codes, such as 1 = no and 2 = yes."""
    if has_zero_value(column, dataset) or not (codes := find_response_codes(column, dataset)):
        return False
    min_code, max_code = codes[0], codes[-1]
    is_coded = bool(column.value_labels) or (
        max_code <= _MAX_RESPONSE_CODE
        and not has_fractional_value(build_name(column.name), dataset)
    )
    return min_code > 0 and max_code > 1 and is_coded


def _bind_node(expr: Expr, dataset: Dataset) -> Expr:
    match expr.op:
        case "name":
            return _bind_name(expr, dataset)
        case "number":
            return expr
        case "call":
            return _bind_call(expr, dataset)
        case "text":
            raise FormulaError(
                f"Quoted text such as {expr} can only be compared with a column. "
                "To refer to a column, put its name in `backticks`.",
                expr.position,
            )
        case "level" | ":" | "~":
            _check_function_name(expr.args[0])
            operator = "[...]" if expr.op == "level" else expr.op
            raise FormulaError(f"{operator} is not valid inside an expression.", expr.position)
        case op if op == "in" or op in COMPARISONS:
            return _bind_comparison(expr, dataset)
    bind_operand = bind_condition if expr.op in ("and", "or", "not") else bind_number
    args = tuple(bind_operand(arg, dataset) for arg in expr.args)
    if expr.op == "^" and args[1] == build_number(1):
        return args[0]
    return replace(expr, args=args)


def _bind_name(expr: Expr, dataset: Dataset) -> Expr:
    name = str(expr.value)
    aliases = dataset.catalog_entry.aliases if dataset.catalog_entry else {}
    if name in dataset.columns:
        if read_error := dataset.columns[name].read_error:
            raise FormulaError(read_error, expr.position)
        return expr
    if name in aliases:
        return replace(_bind_node(parse_expression(aliases[name]), dataset), position=expr.position)
    if name.lower() in _BOOLEAN_LITERALS:
        return build_number(_BOOLEAN_LITERALS[name.lower()])
    valid_names = dict.fromkeys([*dataset.columns, *aliases])
    if name not in _R_CONSTANTS and (match := find_name(name, valid_names)):
        return _bind_name(replace(expr, value=match), dataset)
    hint = suggest_stata_equivalent(name, dataset) or suggest_close_matches(
        name, map(quote_name, valid_names)
    )
    raise FormulaError(
        f"There is no column named {expr}.{hint}{dataset.suggest_encoding()}", expr.position
    )


def _check_function_name(expr: Expr) -> None:
    """Raise FormulaError if `expr` calls an unknown function."""
    if expr.op == "call" and _get_function_name(expr) not in FUNCTIONS:
        raise FormulaError(
            f"{expr.value} is not a function. The functions are {', '.join(FUNCTIONS)}.",
            expr.position,
        )


def _bind_call(expr: Expr, dataset: Dataset) -> Expr:
    function_name = _get_function_name(expr)
    if function_name == "Q" and [arg.op for arg in expr.args] == ["text"]:
        return _bind_name(replace(expr.args[0], op="name"), dataset)
    _check_function_name(expr)
    if not expr.args:
        raise FormulaError(f"{function_name} needs an argument.", expr.position)
    if function_name == "C":
        raise FormulaError(
            "C(...) is a term or part of an interaction, not a number.", expr.position
        )
    max_argument_count = 2 if function_name == "lag" else 1
    if len(expr.args) > max_argument_count:
        raise FormulaError(
            f"{function_name} has too many arguments: got {len(expr.args)}, and the maximum is "
            f"{max_argument_count}.",
            expr.args[-1].position,
        )
    argument = _bind_node(expr.args[0], dataset)
    if function_name == "missing" or (function_name == "num" and _has_codes(argument, dataset)):
        return Expr(function_name, (argument,), position=expr.position)
    argument = _require_number(argument, dataset, expr.args[0].position)
    if function_name in ("I", "num"):
        return argument
    lag_arguments = expr.args[1:]
    for lag in lag_arguments:
        _check_lag(lag)
    args = (argument,) if lag_arguments == (build_number(1),) else (argument, *lag_arguments)
    return Expr(function_name, args, position=expr.position)


def _has_codes(bound: Expr, dataset: Dataset) -> bool:
    """Return whether `bound` is a labeled or logical variable, which num(...) makes numeric."""
    column = get_column(bound, dataset)
    return bool(column and column.has_category_codes) or is_logical(bound, dataset)


def _check_lag(lag: Expr) -> None:
    _check_function_name(lag)
    if lag.op != "number" or float(lag.value) % 1 or not 0 < float(lag.value) <= MAX_LAG:
        raise FormulaError(
            f"A lag must be a whole number from 1 to {MAX_LAG:,}; got {lag}.", lag.position
        )


def _bind_comparison(expr: Expr, dataset: Dataset) -> Expr:
    left, *operands = expr.args
    left = left if left.op == "text" and expr.op != "in" else _bind_node(left, dataset)
    if left.op in ("text", "number") and expr.op != "in":
        right = _bind_node(operands[0], dataset)
        if left.op == "number" and _is_plain_comparison(get_column(right, dataset), left):
            return replace(expr, args=(left, right))
        # Swap the operands: the column determines the literal's type, such as a year for a date.
        expr = replace(expr, op=expr.op.translate(str.maketrans("<>", "><")))
        left, operands = right, [left]
    column = get_column(left, dataset)
    if column and column.kind == "text" and expr.op not in EQUALITIES:
        raise FormulaError(f"{left} holds text, so compare it with ==, != or in.", expr.position)
    if column and expr.op in EQUALITIES:
        for operand in operands:
            if identifier_error := column.find_identifier_error(get_constant_value(operand)):
                raise FormulaError(identifier_error, operand.position)
    bound_operands = (_bind_comparand(operand, column, dataset) for operand in operands)
    bound = replace(expr, args=(left, *bound_operands))
    if column and column.has_category_codes:
        return bind_labeled_comparison(bound, column, dataset)
    return bind_date_comparison(bound, column) if column and column.kind == "date" else bound


def _is_plain_comparison(column: ColumnSchema | None, literal: Expr) -> bool:
    """Return whether the number `literal` needs no conversion or check to compare with `column`."""
    return column is None or (
        column.kind == "number"
        and not column.has_category_codes
        and not column.find_identifier_error(get_constant_value(literal))
    )


def _bind_comparand(expr: Expr, column: ColumnSchema | None, dataset: Dataset) -> Expr:
    """Return `expr` bound as a value that is compared with `column`."""
    if column is None or (column.kind == "number" and expr.op != "text"):
        return bind_number(expr, dataset)
    if expr.op == "number":  # an identifier stored as text, or a year compared with a date
        # 1.0 may match "1", but 1.10 does not match "1.1", and 007 does not match "7".
        is_integer = (
            re.fullmatch(r"[0-9]+\.0*", expr.source) and expr.source not in column.categories
        )
        expr = replace(expr, op="text", value=str(expr) if is_integer else expr.source or str(expr))
    if expr.op == "text":
        try:
            encode_value(column, str(expr.value))
        except InputError as error:
            raise FormulaError(f"{error}{dataset.suggest_encoding()}", expr.position) from None
        return expr
    if column.kind == "date" and (bound := bind_number(expr, dataset)).columns:
        return bound
    _check_function_name(expr)
    example = f'"{expr.value}"' if expr.op == "name" else '"..."'
    raise FormulaError(
        f"{quote_name(column.name)} must be compared with a value in quotes, such as {example}.",
        expr.position,
    )


def _bind_categorical(expr: Expr, dataset: Dataset) -> Expr:
    """Return the bound form of the call `C(variable)` or `C(variable, base=...)`."""
    variable = bind_factor(expr.args[0], dataset).inner
    column = get_column(variable, dataset)
    if len(expr.args) == 1:
        return build_call("levels" if column and column.is_categorical else "C", variable)
    base = expr.args[1]
    if _get_function_name(base) == "Treatment" and len(base.args) == 1:
        base = base.args[0]
    if base.op == "==" and base.args[0] in map(build_name, ("base", "ref", "reference")):
        base = base.args[1]
    _check_function_name(base)
    unsigned = base.args[0] if base.op == "neg" else base
    if len(expr.args) > 2 or not (base.op == "text" or unsigned.op == "number"):
        raise FormulaError(
            'C takes a column and a base, as in C(region, base="West").', base.position
        )
    base = _bind_comparand(base, column, dataset)
    if column and column.has_category_codes:
        base = bind_labeled_comparison(build_call("==", variable, base), column, dataset).args[1]
    return build_call("C", variable, base)
