"""Inversion of outcome transforms, such as from log(wage) to wage."""

from collections.abc import Callable

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr

type _InverseFunction = Callable[[Floats], Floats]

_INVERSE_FUNCTIONS: dict[str, _InverseFunction] = {
    "log": np.exp,
    "log1p": np.expm1,
    "exp": np.log,
    "sqrt": lambda values: np.maximum(values, 0) ** 2,
    "neg": np.negative,
}


def get_untransformed_outcome(outcome: Expr) -> Expr:
    """Return `outcome` without its outer invertible transforms."""
    while transform := _split_outer_transform(outcome):
        outcome, _ = transform
    return outcome


def invert_outcome_transforms(outcome: Expr, values: Floats) -> Floats:
    """Return `values` of `outcome` on the untransformed scale; non-finite where undefined."""
    with np.errstate(all="ignore"):
        while transform := _split_outer_transform(outcome):
            outcome, invert = transform
            values = invert(values)
    return values


def _split_outer_transform(expression: Expr) -> tuple[Expr, _InverseFunction] | None:
    """Return the operand and inverse of the outermost operation, or None if it has no inverse."""
    operator, operands = expression.op, expression.args
    if operator in _INVERSE_FUNCTIONS:
        return operands[0], _INVERSE_FUNCTIONS[operator]
    if len(operands) != 2 or [operand.op for operand in operands].count("number") != 1:
        return None
    is_constant_first = operands[0].op == "number"
    operand, literal = operands[::-1] if is_constant_first else operands
    constant = float(literal.value)
    if operator == "+":
        return operand, lambda values: values - constant
    if operator == "*" and constant:
        return operand, lambda values: values / constant
    if operator == "/" and constant:
        return operand, lambda values: constant / values if is_constant_first else values * constant
    if operator == "^" and constant and not is_constant_first:
        if constant % 2 == 1:
            return operand, lambda values: np.sign(values) * np.abs(values) ** (1 / constant)
        return operand, lambda values: np.maximum(values, 0) ** (1 / constant)
    return None
