"""Terms and formulas, and the functions that parse them, filters and weights from text."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import override

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import bind_condition, bind_number, bind_outcome, quote_if_column
from tui_spec.formula.expansion import Factors, combine_powers, expand_sum, expand_terms
from tui_spec.formula.expression import TERM_OPERATORS, Expr, build_number
from tui_spec.formula.grammar import FormulaError, annotate_error_position, parse_expression
from tui_spec.formula.hints import suggest_backticks
from tui_spec.formula.instruments import check_fixed_effects, recognize_instrument_syntax


@dataclass(frozen=True)
class Term:
    """A product of factors, whose columns are added to or removed from a model together."""

    factors: tuple[Expr, ...]

    @classmethod
    def from_factors(cls, *factors: Expr) -> Term:
        """Return the product of `factors`, with repeated factors as powers: x:x is x^2."""
        return cls(combine_powers(factors))

    @override
    def __str__(self) -> str:
        return self.name

    @cached_property
    def name(self) -> str:
        """The canonical text of the term in a formula."""
        return ":".join(factor.factor_text for factor in self.factors)

    @cached_property
    def key(self) -> frozenset[Expr]:
        """An identity that ignores the order of the factors: equal for a:b and b:a."""
        return frozenset(self.factors)

    @cached_property
    def variable_key(self) -> frozenset[Expr]:
        """An identity that also ignores categorical coding: equal for g and C(g, base=2)."""
        return frozenset(factor.inner for factor in self.factors)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The distinct names of the columns that the term reads, in order of occurrence."""
        return tuple(dict.fromkeys(name for factor in self.factors for name in factor.columns))

    @property
    def is_categorical(self) -> bool:
        """Whether at least one factor is categorical."""
        return any(factor.is_categorical for factor in self.factors)

    @property
    def is_absorbable(self) -> bool:
        """Whether every factor is categorical, so that a fixed effect gives the same model."""
        return all(factor.is_categorical for factor in self.factors)

    @property
    def label(self) -> str:
        """The display name: `name`, but without backticks if the term is a single column."""
        is_column = len(self.factors) == 1 and self.factors[0].op in ("name", "levels")
        return self.columns[0] if is_column else self.name


@dataclass(frozen=True)
class Formula:
    """A bound formula: `outcome ~ terms | absorbed`."""

    outcome: Expr
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    absorbed: tuple[Term, ...] = ()

    @property
    def formula(self) -> str:
        """The canonical text, which parses back to an equal formula."""
        terms = [*([] if self.intercept else ["0"]), *map(str, self.terms)]
        absorbed = f" | {' + '.join(map(str, self.absorbed))}" if self.absorbed else ""
        return f"{self.outcome.factor_text} ~ {' + '.join(terms) or '1'}{absorbed}"

    def has_term(self, term: Term) -> bool:
        """Return whether `term`, with its factors in any order, is in `terms`."""
        return term.key in self._term_keys

    @cached_property
    def _term_keys(self) -> frozenset[frozenset[Expr]]:
        return frozenset(term.key for term in self.terms)


def deduplicate_terms(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Return the first of `terms` with each key, in order."""
    terms_by_key: dict[frozenset[Expr], Term] = {}
    for term in terms:
        terms_by_key.setdefault(term.key, term)
    return tuple(terms_by_key.values())


def find_matching_terms(term: Term, candidates: Sequence[Term]) -> list[Term]:
    """Return the `candidates` equal to `term`, or else those that differ only as g from C(g)."""
    return [candidate for candidate in candidates if candidate.key == term.key] or [
        candidate for candidate in candidates if candidate.variable_key == term.variable_key
    ]


def parse_formula(
    text: str, dataset: Dataset, grouping_variables: Collection[Expr] = ()
) -> Formula:
    """Return the formula in `text`, bound to `dataset`, or raise InputError.

    `grouping_variables`, such as the time column, are accepted as fixed effects without a check.
    """
    with annotate_error_position(text), recognize_instrument_syntax(text):
        tree = parse_expression(text)
        if tree.op != "~":
            raise InputError("A formula needs a ~ between the outcome and its terms: y ~ x1 + x2.")
        left_side, right_side, *effect_parts = tree.args
        outcome = bind_outcome(left_side, dataset)
        if len(effect_parts) > 1:
            raise FormulaError(
                "A formula has at most one |, before its fixed effects.", effect_parts[1].position
            )
        terms, has_intercept = _expand_right_side(right_side, dataset)
        effects = _expand_groupings(effect_parts[0], dataset) if effect_parts else []
        check_fixed_effects(terms, effects, dataset, grouping_variables)
    return Formula(
        outcome, _build_terms(terms), has_intercept or bool(effects), _build_groupings(effects)
    )


def parse_terms(text: str, dataset: Dataset) -> tuple[Term, ...]:
    """Return the terms in `text`, such as `educ + exper^2`, or raise InputError."""
    with annotate_error_position(text):
        return _build_terms(expand_terms(parse_expression(text), dataset))


def parse_term(text: str, dataset: Dataset) -> Term:
    """Return the one term in `text`, or raise InputError. A column name needs no backticks."""
    terms = parse_terms(quote_if_column(text, dataset), dataset)
    if len(terms) != 1:
        raise InputError(f"{text} is {len(terms)} terms; exactly one term is required.")
    return terms[0]


def parse_groupings(text: str, dataset: Dataset) -> tuple[Term, ...]:
    """Return the groupings in `text`, written as after a formula's |, or raise InputError."""
    text = quote_if_column(text, dataset)
    with annotate_error_position(text):
        return _build_groupings(_expand_groupings(parse_expression(text), dataset))


def parse_filter(text: str, dataset: Dataset) -> Expr:
    """Return the row condition in `text`, bound to `dataset`, or raise InputError."""
    with annotate_error_position(text):
        condition = bind_condition(parse_expression(text), dataset)
        return _require_column(condition, dataset, "The filter")


def parse_weights(text: str, dataset: Dataset) -> Expr:
    """Return the weight expression in `text`, bound to `dataset`, or raise InputError."""
    with annotate_error_position(text):
        return _require_column(bind_number(parse_expression(text), dataset), dataset, "The weight")


def _require_column(expr: Expr, dataset: Dataset, description: str) -> Expr:
    """Return `expr`, or raise FormulaError if it reads no column."""
    if not expr.columns:
        hint = suggest_backticks(sorted(map(str, expr.walk())), dataset)
        raise FormulaError(f"{description} mentions no column.{hint}", 0)
    return expr


def _expand_right_side(tree: Expr, dataset: Dataset) -> tuple[list[Factors], bool]:
    """Return the terms of `tree`, and whether it has an intercept."""
    operands, has_intercept = [], True
    for operand in tree.args if tree.op == "+" else (tree,):
        is_removal = operand.op == "neg"
        unsigned = operand.args[0] if is_removal else operand
        if unsigned in (build_number(0), build_number(1)):
            has_intercept = (unsigned == build_number(1)) != is_removal
        else:
            operands.append(operand)
    return expand_sum(operands, dataset), has_intercept


def _expand_groupings(tree: Expr, dataset: Dataset) -> list[Factors]:
    def replace_carets(node: Expr) -> Expr:  # fixest writes industry:year as industry^year
        if node.op in TERM_OPERATORS or (node.op == "^" and not node.args[1].is_constant):
            operands = tuple(map(replace_carets, node.args))
            if node.op == "^" and operands[0] == operands[1]:
                return operands[0]
            return replace(node, op=node.op.replace("^", ":"), args=operands)
        return node

    return expand_terms(replace_carets(tree), dataset)


def _build_terms(terms: Iterable[Factors]) -> tuple[Term, ...]:
    return deduplicate_terms(Term.from_factors(*factors) for factors in terms)


def _build_groupings(terms: Iterable[Factors]) -> tuple[Term, ...]:
    return deduplicate_terms(Term(tuple(factor.inner for factor in factors)) for factors in terms)
