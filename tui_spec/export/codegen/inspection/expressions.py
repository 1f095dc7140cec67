"""Inspection of a model's expressions: constants, missing values and equivalent forms."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from math import isfinite, isnan
from operator import attrgetter, or_

import numpy as np

from tui_spec.compute.tasks import reduce_rows
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.export.codegen.facts import ExpressionFacts, InputFile, ScriptValue
from tui_spec.formula.evaluation import (
    evaluate_expression,
    find_rounding_column,
    get_nonresponse_codes,
)
from tui_spec.formula.expression import (
    COMPARISONS,
    LOGICAL_OPERATORS,
    Expr,
    build_call,
    build_number,
)
from tui_spec.formula.literals import encode_literal
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.sample_selection import find_incomplete_expressions
from tui_spec.model.estimators.ols import OlsModel

# These have no missing values other than those of their operands or of the data.
_ALWAYS_DEFINED_OPERATORS = (*LOGICAL_OPERATORS, "name", "num", "lag")


def inspect_expressions(
    model: OlsModel, roots: Iterable[Expr], input_file: InputFile
) -> ExpressionFacts:
    """Return the facts about `roots`, their subexpressions and their equivalent forms."""
    collector = _ExpressionCollector(model.context.dataset, input_file)
    for root in roots:
        collector.visit_expression(root)
    with_missing_values = _find_nullable_expressions(model, collector)
    nullable_operands = {
        expr: [operand for operand in operands if operand in with_missing_values]
        for expr, operands in collector.operands.items()
        if expr in with_missing_values and expr.op not in _ALWAYS_DEFINED_OPERATORS
    }
    return ExpressionFacts(
        with_missing_values,
        _find_undefined_expressions(model, nullable_operands),
        collector.constants,
        collector.text_operands,
        collector.equivalents,
    )


def get_script_value(
    value: float, expr: Expr, dataset: Dataset, input_file: InputFile
) -> ScriptValue:
    """Return `value`, an encoded value of `expr`, as a script reads it from `input_file`."""
    if input_file.is_text_column(expr):
        return dataset.columns[str(expr.value)].categories[int(value)]
    return float(value)


class _ExpressionCollector:
    """Collects every expression that a translator can reach from the visited ones."""

    def __init__(self, dataset: Dataset, input_file: InputFile) -> None:
        self._dataset, self._input_file = dataset, input_file
        self.operands: dict[Expr, tuple[Expr, ...]] = {}  # of each non-constant expression
        self.constants: dict[Expr, float] = {}
        self.text_operands: dict[tuple[Expr, Expr], ScriptValue] = {}
        self.equivalents: dict[Expr, Expr] = {}

    def visit_expression(self, expr: Expr) -> None:
        """Record `expr`, its operands and its equivalent form."""
        expr = expr.inner
        if expr.op == "text" or expr in self.operands or expr in self.constants:
            return
        operands = (*expr.args, build_call("lag", *expr.args)) if expr.op == "diff" else expr.args
        if expr.is_constant:
            self.constants[expr] = self._evaluate_constant(expr)
        else:
            self.operands[expr] = operands
        for operand in operands:
            self.visit_expression(operand)
            if operand.op == "text":
                self._encode_text_operand(operands[0], operand)
        if (equivalent := self._rewrite_expression(expr)) != expr:
            self.equivalents[expr] = equivalent
            self.visit_expression(equivalent)

    def _evaluate_constant(self, expr: Expr) -> float:
        def read_no_rows(*_: object) -> Floats:
            raise AssertionError(f"The constant {expr} must not read a column.")

        return float(evaluate_expression(expr, self._dataset, 1, read_no_rows, read_no_rows)[0])

    def _encode_text_operand(self, subject: Expr, literal: Expr) -> None:
        code = encode_literal(literal, subject, self._dataset)
        value = get_script_value(code, subject, self._dataset, self._input_file)
        self.text_operands[subject, literal] = value

    def _rewrite_expression(self, expr: Expr) -> Expr:
        if codes := get_nonresponse_codes(expr, self._dataset):
            is_response = build_call(
                "not", build_call("in", expr.args[0], *map(build_number, codes))
            )
            return build_call("/", expr.args[0], is_response)  # Division by 0 is missing.
        if expr.op not in (*COMPARISONS, "in"):
            return expr
        operands = expr.args
        if column := find_rounding_column(expr, self._dataset):
            operands = tuple(self._round_constant(operand, column) for operand in operands)
        if expr.op == "in" and not all(map(self._is_valid_constant, expr.args[1:])):
            return _expand_membership(operands[0], operands[1:])
        return build_call(expr.op, *operands)

    def _is_valid_constant(self, expr: Expr) -> bool:
        return expr.op == "text" or (expr.is_constant and not isnan(self.constants[expr]))

    def _round_constant(self, operand: Expr, column: ColumnSchema) -> Expr:
        if operand not in self.constants:
            return operand
        value = column.round_to_precision(self.constants[operand])
        return build_number(value) if isfinite(value) else operand


def _expand_membership(subject: Expr, options: Sequence[Expr]) -> Expr:
    """Return `subject in options` as comparisons. It is missing only where `subject` is."""

    def build_match(option: Expr) -> Expr:
        is_equal = build_call("==", subject, option)
        if option.op == "text":
            return is_equal
        return build_call("and", build_call("not", build_call("missing", option)), is_equal)

    return build_call("or", *map(build_match, options), build_call("!=", subject, subject))


def _find_nullable_expressions(model: OlsModel, collector: _ExpressionCollector) -> frozenset[Expr]:
    """Return the expressions of `collector` that are missing in some row, evaluating few of them.

    An outermost `and` or `or` is never included, because no guard depends on it.
    """
    all_operands = {operand for operands in collector.operands.values() for operand in operands}
    evaluated = [
        expr
        for expr in collector.operands
        if expr.op not in LOGICAL_OPERATORS or (expr.op in ("and", "or") and expr in all_operands)
    ]
    nullable = set(find_incomplete_expressions(model.context, evaluated, model.spec.time_spec))
    nullable.update(expr for expr, value in collector.constants.items() if isnan(value))
    for expr in sorted(collector.operands, key=attrgetter("depth")):
        # These are missing exactly where an operand is; for `in`, where its subject is.
        operands = expr.args[:1] if expr.op == "in" else expr.args
        if expr.op in (*COMPARISONS, "in", "not") and not nullable.isdisjoint(operands):
            nullable.add(expr)
    return frozenset(nullable)


def _find_undefined_expressions(
    model: OlsModel, nullable_operands: Mapping[Expr, Sequence[Expr]]
) -> frozenset[Expr]:
    """Return the keys of `nullable_operands` that are missing where none of those operands is."""
    describe_values = partial(describe_expression, time_spec=model.spec.time_spec)
    tasks = [
        reduce_rows(_has_undefined_values, *map(describe_values, (expr, *operands)), merge=or_)
        for expr, operands in nullable_operands.items()
    ]
    return frozenset(compress(nullable_operands, model.context.executor.run_tasks(tasks)))


def _has_undefined_values(values: Floats, *operand_values: Floats) -> bool:
    is_undefined = np.isnan(values)
    for operand in operand_values:
        is_undefined &= ~np.isnan(operand)
    return bool(is_undefined.any())
