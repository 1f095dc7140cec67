"""Linear restrictions on coefficients, such as `log(area) + log(labor) = 1`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, override

from tui_spec.data.column import format_exact_number
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import bind_factor, quote_if_column
from tui_spec.formula.expression import (
    COMPARISONS,
    INTERCEPT,
    Expr,
    build_call,
    build_number,
    format_level,
)
from tui_spec.formula.grammar import FormulaError, annotate_error_position, parse_expression
from tui_spec.formula.terms import Term

MAX_RESTRICTIONS = 2_000
IMPOSED_INEQUALITY_MESSAGE = (
    "An inequality can be tested but not imposed. An imposed restriction must be an equation, "
    "such as a + b = 1."
)
_MAX_WEIGHT = 1e30
_MIN_WEIGHT = 1 / _MAX_WEIGHT
_INTERCEPT_ALIASES = (INTERCEPT, "intercept", "Intercept", "const", "_cons")
_COEFFICIENT_NUMBER_PATTERN = re.compile(r"(?:b|beta|β)([0-9]{1,9})", re.IGNORECASE)

# The name of a coefficient or term, with one item per factor so that their order can be ignored.
CoefficientReference = tuple[str, ...]
_CONSTANT: CoefficientReference = ()

Relation = Literal["=", "<=", ">="]
# Returns the coefficient that b<number> stands for, or raises InputError.
NumberResolver = Callable[[int], CoefficientReference]
# A null hypothesis includes equality, so a strict inequality states the alternative.
_NULL_RELATIONS: dict[str, Relation] = {"==": "=", "<=": "<=", ">": "<=", ">=": ">=", "<": ">="}


@dataclass(frozen=True)
class Restriction:
    """Σ weight × coefficient = value, or the null hypothesis of a one-sided test.

    If the only reference is to a term of several columns, it restricts each of those columns.
    """

    weights: tuple[tuple[CoefficientReference, float], ...]
    value: float = 0.0
    relation: Relation = "="

    @classmethod
    def build_exclusion(cls, term: Term) -> Restriction:
        """Return the restriction that every coefficient of `term` is zero."""
        return cls(((build_reference(term), 1.0),))

    @property
    def is_inequality(self) -> bool:
        """Whether this is the null hypothesis of a one-sided test."""
        return self.relation != "="

    def format_left_side(self, format_name: Callable[[str], str] = str) -> str:
        """Return the linear combination, with `format_name` applied to each coefficient's name."""
        text = ""
        for reference, weight in self.weights:
            sign = (" - " if weight < 0 else " + ") if text else ("- " if weight < 0 else "")
            multiplier = "" if abs(weight) == 1 else f"{format_exact_number(abs(weight))}*"
            text = text + sign + multiplier + format_name(":".join(reference))
        return text

    @override
    def __str__(self) -> str:
        return f"{self.format_left_side()} {self.relation} {format_exact_number(self.value)}"


@dataclass(frozen=True)
class ParsedHypothesis:
    """The restrictions in one text, in which each coefficient is referred to by name."""

    restrictions: tuple[Restriction, ...]
    positions: tuple[int, ...]  # the character offset of each restriction's operator
    numbered_coefficients: dict[str, str]  # such as {"b2": "educ"}


def build_reference(term: Term) -> CoefficientReference:
    """Return the reference to all coefficients of `term`."""
    return tuple(factor.factor_text for factor in term.factors)


def is_term_reference(reference: CoefficientReference, term: Term) -> bool:
    """Return whether `reference` names the whole of `term`, where g may stand for C(g)."""
    return sorted(reference) in map(sorted, _list_term_references(term))


def is_reference_within_term(reference: CoefficientReference, term: Term) -> bool:
    """Return whether `reference` names `term` or one of its levels, as g[West] does for C(g)."""
    return len(reference) == len(term.factors) and all(
        any(part in (factor, variable) or part.startswith(f"{variable}[") for part in reference)
        for factor, variable in zip(*_list_term_references(term), strict=True)
    )


def _list_term_references(term: Term) -> tuple[CoefficientReference, CoefficientReference]:
    """Return the references to `term` with and without C(...) around its factors."""
    return build_reference(term), tuple(factor.inner.factor_text for factor in term.factors)


def parse_hypothesis(
    text: str,
    dataset: Dataset,
    resolve_number: NumberResolver | None = None,
    validate_reference: Callable[[CoefficientReference], object] | None = None,
) -> ParsedHypothesis:
    """Return the null hypothesis that `text` states, or raise InputError.

    `a = b = 0` and `a = 0 and b = 0` are two restrictions each, and `a` alone means `a = 0`.
    `a > 0` and `a <= 0` both give `a <= 0`. With `resolve_number`, `b2` is a numbered coefficient
    unless a column has that name. An InputError from either function gets its token's position.
    """
    binder = _RestrictionBinder(dataset, resolve_number, validate_reference)
    with annotate_error_position(text):
        trees = list(_iterate_conjuncts(parse_expression(text)))
        restrictions = tuple(map(binder.bind_restriction, trees))
    positions = tuple(tree.position for tree in trees)
    return ParsedHypothesis(restrictions, positions, binder.numbered_coefficients)


def parse_restrictions(
    text: str, dataset: Dataset, resolve_number: NumberResolver | None = None
) -> tuple[Restriction, ...]:
    """Return the restrictions to impose. Raise as `parse_hypothesis` does, or for an inequality."""
    hypothesis = parse_hypothesis(text, dataset, resolve_number)
    with annotate_error_position(text):
        for restriction, position in zip(
            hypothesis.restrictions, hypothesis.positions, strict=True
        ):
            if restriction.is_inequality:
                raise FormulaError(IMPOSED_INEQUALITY_MESSAGE, position)
    return hypothesis.restrictions


def parse_reference(text: str, dataset: Dataset) -> CoefficientReference:
    """Return the canonical reference to the coefficient or term `text`, or raise InputError."""
    text = quote_if_column(text, dataset)
    with annotate_error_position(text):
        return _bind_reference(parse_expression(text), dataset)


def _iterate_conjuncts(tree: Expr) -> Iterator[Expr]:
    if tree.op == "and":
        for operand in tree.args:
            yield from _iterate_conjuncts(operand)
    else:
        yield tree


@dataclass
class _RestrictionBinder:
    """Binds the restrictions of one text, and records the numbered coefficients that they use."""

    dataset: Dataset
    resolve_number: NumberResolver | None
    validate_reference: Callable[[CoefficientReference], object] | None
    numbered_coefficients: dict[str, str] = field(default_factory=dict)

    def bind_restriction(self, tree: Expr) -> Restriction:
        """Return the restriction that `tree` states, or raise FormulaError."""
        if tree.op not in _NULL_RELATIONS and tree.op in (*COMPARISONS, "or", "not", "in", "~"):
            raise FormulaError(
                "A hypothesis must be an equation, such as a + b = 1, or one inequality, such as "
                "a > 0. An equation is tested against the two-sided alternative.",
                tree.position,
            )
        left, right = tree.args if tree.op in _NULL_RELATIONS else (tree, build_number(0))
        weights = self._compute_weights(build_call("+", left, build_call("neg", right)))
        for weight in weights.values():
            if weight and not _MIN_WEIGHT <= abs(weight) <= _MAX_WEIGHT:
                raise FormulaError(
                    f"A number of magnitude {abs(weight):g} in the restriction is outside the "
                    f"limits, {_MIN_WEIGHT:g} to {_MAX_WEIGHT:g}.",
                    tree.position,
                )
        constant, sign = weights.pop(_CONSTANT, 0.0), 1
        if not any(weights.values()):
            raise FormulaError("This restricts no coefficient.", tree.position)
        relation = _NULL_RELATIONS.get(tree.op, "=")
        if relation != "=" and left.is_constant:  # 0 < a is restated as a > 0
            sign, relation = -1, "<=" if relation == ">=" else ">="
        return Restriction(
            tuple((reference, sign * weight) for reference, weight in weights.items() if weight),
            0.0 - sign * constant,  # a subtraction, since negation would give -0.0
            relation,
        )

    def _compute_weights(self, tree: Expr) -> dict[CoefficientReference, float]:
        """Return `tree` as a linear combination. Raise FormulaError if it is not linear."""
        if tree.op == "number":
            return {_CONSTANT: float(tree.value)}
        if tree.op not in ("+", "neg", "*", "/"):
            return {self._bind_coefficient(tree): 1.0}
        operands = [self._compute_weights(arg) for arg in tree.args]
        if tree.op == "+":
            total: dict[CoefficientReference, float] = defaultdict(float)
            for operand in operands:
                for reference, weight in operand.items():
                    total[reference] += weight
            return total
        if tree.op == "neg":
            operands.append({_CONSTANT: -1.0})
        elif tree.op == "*" and operands[0].keys() == {_CONSTANT}:
            operands.reverse()
        if operands[1].keys() != {_CONSTANT}:
            raise FormulaError(
                "The restriction is not linear: coefficients can be added, and multiplied or "
                "divided by numbers. An interaction's coefficient is written a:b.",
                tree.position,
            )
        scalar = operands[1][_CONSTANT]
        if tree.op == "/" and not scalar:
            raise FormulaError("The restriction divides by zero.", tree.position)
        return {
            reference: weight / scalar if tree.op == "/" else weight * scalar
            for reference, weight in operands[0].items()
        }

    def _bind_coefficient(self, tree: Expr) -> CoefficientReference:
        """Return the coefficient or term that `tree` names or numbers, or raise FormulaError."""
        try:
            if self.resolve_number and (number := self._parse_number(tree)) is not None:
                reference = self.resolve_number(number)
                self.numbered_coefficients[str(tree.value)] = ":".join(reference)
            else:
                reference = _bind_reference(tree, self.dataset)
            if self.validate_reference:
                self.validate_reference(reference)
        except FormulaError:
            raise
        except InputError as error:
            raise FormulaError(str(error), min(node.position for node in tree.walk())) from None
        return reference

    def _parse_number(self, tree: Expr) -> int | None:
        """Return 2 for the name `b2`, or None if `tree` is anything else or names a column."""
        name = str(tree.value)
        match = tree.op == "name" and _COEFFICIENT_NUMBER_PATTERN.fullmatch(name)
        if not match or name.casefold() in map(str.casefold, self.dataset.columns):
            return None
        return int(match[1])


def _bind_reference(tree: Expr, dataset: Dataset) -> CoefficientReference:
    if tree.op == ":":
        return tuple(part for operand in tree.args for part in _bind_reference(operand, dataset))
    if tree.op == "level":
        level = str(tree.value)
        if tree.args[0].op == "call":  # statsmodels prints C(region)[T.West]
            level = level.removeprefix("T.")
        return (format_level(bind_factor(tree.args[0], dataset), level),)
    if tree.op == "name" and tree.value in _INTERCEPT_ALIASES:
        is_column = tree.value in dataset.columns
        return (str(tree) if is_column else INTERCEPT,)
    return (bind_factor(tree, dataset).factor_text,)
