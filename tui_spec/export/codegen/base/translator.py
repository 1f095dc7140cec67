"""Translation of expressions, with the rules of tui-spec for missing and undefined values."""

from abc import abstractmethod
from collections.abc import Sequence

from tui_spec.export.codegen.base.builder import CodeBuilder
from tui_spec.export.codegen.facts import ExpressionFacts, InputFile
from tui_spec.formula.expression import (
    COMPARISONS,
    LOGICAL_OPERATORS,
    Expr,
    build_name,
    build_number,
)

# The operations that are not written as function calls, and so may need parentheses.
_OPERATORS = ("+", "*", "/", "^", "neg", "diff", *COMPARISONS, "and", "or", "not")
_OPERATOR_WORDS = str.maketrans(
    {"^": " pow ", "/": " per ", "-": " less ", "*": " x ", "+": " plus "}
)


class ExpressionTranslator(CodeBuilder):
    """Translates expressions, and appends the definitions of the variables that they need.

    Missing-value guards are emitted only where the data requires them, which keeps scripts short.
    """

    def __init__(self, facts: ExpressionFacts, input_file: InputFile) -> None:
        # The header of a data copy also has an identifier for the row number.
        super().__init__(input_file.header if input_file.copy_content else input_file.identifiers)
        self._facts = facts
        self._variables = {
            build_name(name): column.identifier for name, column in input_file.columns.items()
        }

    @abstractmethod
    def format_missing_guard(self, condition: str, operands: Sequence[str]) -> str:
        """Return code for `condition` that is missing where any of `operands` is."""

    @abstractmethod
    def format_membership(self, subject: str, options: Sequence[str]) -> str:
        """Return a condition that is true where `subject` equals one of `options`."""

    def translate_connective(self, operator: str, operands: Sequence[Expr]) -> str:
        """Return `operands` joined by `operator`, "and" or "or", in three-valued logic."""
        symbol = " & " if operator == "and" else " | "
        return symbol.join(f"({self.translate_condition(operand)})" for operand in operands)

    def has_missing_values(self, expr: Expr) -> bool:
        """Return whether `expr` is missing in some row of the data."""
        return expr in self._facts.with_missing_values

    def resolve_variable(self, expr: Expr) -> str:
        """Return the identifier of a data column that holds `expr`, defining it if necessary."""
        if expr.op in ("C", "levels", "num"):
            return self.resolve_variable(self._facts.equivalents.get(expr, expr.args[0]))
        if expr not in self._variables:
            name_hint = str(expr).replace("^2", " sq").translate(_OPERATOR_WORDS)
            self._variables[expr] = self.define_variable(name_hint, self._translate_value(expr))
        return self._variables[expr]

    def translate_column(self, expr: Expr) -> str:
        """Return code for a data column that holds `expr`, defining it if necessary."""
        return self.format_column(self.resolve_variable(expr))

    def translate_condition(self, expr: Expr) -> str:
        """Return code for the truth value of `expr`."""
        operator, operands = expr.op, expr.args
        if operator in ("and", "or"):
            return self.translate_connective(operator, operands)
        if operator == "not":
            return self.apply_template("not", self.translate_condition(operands[0]))
        if operator == "missing":
            return self.apply_template("missing", self._translate_subject(operands[0]))
        if operator not in LOGICAL_OPERATORS:
            return self._translate_comparison("!=", (expr, build_number(0)))
        if equivalent := self._facts.equivalents.get(expr):
            return self.translate_condition(equivalent)
        return self._translate_comparison(operator, operands)

    def _translate_comparison(self, operator: str, operands: Sequence[Expr]) -> str:
        subject, *right_operands = operands
        left = self._translate_subject(subject)
        right = [
            self.format_value(self._facts.text_operands[subject, operand])
            if operand.op == "text"
            else self._translate_operand(operand)
            for operand in right_operands
        ]
        if operator == "in":
            condition = self.format_membership(left, right)
        else:
            condition = f"{left} {operator} {right[0]}"
        nullable_operands = [
            code
            for operand, code in zip(operands, [left, *right], strict=True)
            if self.has_missing_values(operand)
        ]
        if not nullable_operands:
            return condition
        return self.format_missing_guard(condition, nullable_operands)

    def _translate_value(self, expr: Expr) -> str:
        if expr.op == "number":
            return self.format_value(float(expr.value))
        if expr.is_constant:
            return self.format_value(self._facts.constants[expr])
        if expr in self._variables or expr.op == "num":
            return self.translate_column(expr)
        if expr.op in LOGICAL_OPERATORS:
            return self.apply_template("to_number", self.translate_condition(expr))
        if expr.op == "lag":
            period_count = int(expr.args[1].value) if expr.args[1:] else 1
            return self.apply_template("lag", self.resolve_variable(expr.args[0]), period_count)
        code = self._translate_arithmetic(expr.op, expr.args)
        if expr.op == "^" and not (expr.args[1].op == "number" and expr.args[1].value):
            # In the target languages, missing^0 and 1^missing are 1.
            nullable_operands = filter(self.has_missing_values, expr.args)
            code += "".join(f" + 0 * {self._translate_operand(arg)}" for arg in nullable_operands)
        if expr in self._facts.with_undefined_values:
            return self.apply_template("finite", code)
        return code

    def _translate_arithmetic(self, operator: str, operands: Sequence[Expr]) -> str:
        if operator == "diff":
            variable = self.resolve_variable(operands[0])
            return f"{self.format_column(variable)} - {self.apply_template('lag', variable, 1)}"
        if operator == "+":
            return self._translate_operand(operands[0]) + "".join(
                f" - {self._translate_operand(operand.args[0])}"
                if operand.op == "neg"
                else f" + {self._translate_operand(operand)}"
                for operand in operands[1:]
            )
        if operator in ("*", "/"):
            return f" {operator} ".join(map(self._translate_operand, operands))
        translate = self._translate_operand if operator in _OPERATORS else self._translate_value
        return self.apply_template(operator, *map(translate, operands))

    def _translate_operand(self, expr: Expr) -> str:
        code = self._translate_value(expr)
        is_atom = expr.op not in (*_OPERATORS, "in") or expr in self._variables or expr.is_constant
        return code if is_atom and not code.startswith("-") else f"({code})"

    def _translate_subject(self, expr: Expr) -> str:
        """Define a constant as a column, so that each language's column operations apply."""
        return self.translate_column(expr) if expr.is_constant else self._translate_operand(expr)
