"""Expands R's formula operators into terms. A term is a tuple of bound factors."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tui_spec.data.dataset import Dataset
from tui_spec.formula.binding import bind_factor
from tui_spec.formula.expression import COMPARISONS, TERM_OPERATORS, Expr, build_power
from tui_spec.formula.grammar import FormulaError

type Factors = tuple[Expr, ...]

MAX_TERMS = 2_000
_MAX_EXPANDED_TERMS = 100_000  # including duplicates, and terms that are later removed
_MAX_COMBINED_EXPONENT = 1_000


def combine_powers(factors: Factors) -> Factors:
    """Return `factors` with the powers of each variable multiplied out: x:x becomes x^2."""
    if len(factors) == 1:
        return factors
    exponents: Counter[Expr] = Counter()
    for factor in factors:
        base, exponent = factor.base_and_exponent
        if exponent.is_integer() and 0 < exponent < _MAX_COMBINED_EXPONENT:
            exponents[base] += int(exponent)
        else:
            exponents[factor] += 1
    return tuple(
        base if base.is_categorical else build_power(base, exponent)
        for base, exponent in exponents.items()
    )


def expand_terms(tree: Expr, dataset: Dataset) -> list[Factors]:
    """Return the terms of the unbound `tree`, or raise FormulaError."""
    if tree.op == "+" and not any(operand.is_constant for operand in tree.args):
        return expand_sum(tree.args, dataset)
    if tree.op in ("*", ":") and not any(operand.is_constant for operand in tree.args):
        return _expand_product(tree, dataset)
    if tree.is_crossing:
        return _expand_crossing(tree, dataset)
    if tree.op not in ("name", "call", "^"):
        raise _build_arithmetic_error(tree, dataset)
    return [(bind_factor(tree, dataset),)]


def expand_sum(operands: Sequence[Expr], dataset: Dataset) -> list[Factors]:
    """Return the distinct terms of `operands`, or raise FormulaError.

    A negated operand removes earlier terms.
    """
    terms: dict[frozenset[Expr], Factors] = {}
    expanded_count = 0
    for operand in operands:
        is_removal = operand.op == "neg"
        operand = operand.args[0] if is_removal else operand
        expanded = expand_terms(operand, dataset)
        expanded_count += len(expanded)
        _check_term_count(expanded_count, operand, _MAX_EXPANDED_TERMS)
        for factors in expanded:
            key = frozenset(combine_powers(factors))
            if not is_removal:
                terms.setdefault(key, factors)
            elif not terms.pop(key, None):
                term_name = ":".join(factor.factor_text for factor in factors)
                raise FormulaError(
                    f"{term_name} is not among the terms before it, so - cannot remove it. "
                    "For a difference, write I(a - b).",
                    operand.position,
                )
        _check_term_count(len(terms), operand)
    return list(terms.values())


def _expand_product(tree: Expr, dataset: Dataset) -> list[Factors]:
    left, right = (expand_terms(operand, dataset) for operand in tree.args)
    variables = {factor.base_and_exponent[0] for factors in (*left, *right) for factor in factors}
    is_single_variable = len(variables) == 1 and not any(
        node.op == "+" for node in _walk_terms(tree)
    )
    if is_single_variable or len(left) == len(right) == 1:
        _check_term_count(len(left) * len(right), tree)
        products = [combine_powers((*first, *second)) for first in left for second in right]
    else:
        products = _cross_terms(left, right, tree)
    return (
        _deduplicate_terms(products, tree)
        if tree.op == ":"
        else _sort_terms([*left, *right, *products], tree)
    )


def _walk_terms(tree: Expr) -> Iterable[Expr]:
    """Yield the nodes that formula operators connect, but not the arguments of functions."""
    yield tree
    if tree.op in TERM_OPERATORS or tree.is_crossing:
        for operand in tree.args:
            yield from _walk_terms(operand)


def _expand_crossing(tree: Expr, dataset: Dataset) -> list[Factors]:
    terms = base_terms = expand_terms(tree.args[0], dataset)
    for _ in range(1, min(int(tree.args[1].value), len(base_terms))):
        terms = _sort_terms([*terms, *_cross_terms(terms, base_terms, tree)], tree)
    return terms


def _cross_terms(left: list[Factors], right: list[Factors], tree: Expr) -> list[Factors]:
    """Return every product of a left and a right term. A factor that repeats counts once."""
    _check_term_count(len(left) * len(right), tree, _MAX_EXPANDED_TERMS)
    return [tuple(dict.fromkeys((*first, *second))) for first in left for second in right]


def _sort_terms(terms: list[Factors], tree: Expr) -> list[Factors]:
    return sorted(_deduplicate_terms(terms, tree), key=len)


def _deduplicate_terms(terms: list[Factors], tree: Expr) -> list[Factors]:
    unique_terms: dict[frozenset[Expr], Factors] = {}
    for factors in terms:
        unique_terms.setdefault(frozenset(factors), factors)
        _check_term_count(len(unique_terms), tree)
    return list(unique_terms.values())


def _check_term_count(term_count: int, tree: Expr, limit: int = MAX_TERMS) -> None:
    if term_count > limit:
        raise FormulaError(
            f"The formula has more than {MAX_TERMS:,} terms, the limit.", tree.position
        )


def _build_arithmetic_error(tree: Expr, dataset: Dataset) -> FormulaError:
    """Return the error for arithmetic in `tree`. It suggests I(...) only if that is unambiguous."""
    if tree.op == "/" and tree.args[0].op in ("name", "call") and not tree.args[1].is_constant:
        outer = bind_factor(tree.args[0], dataset)
        if outer.is_categorical:
            nested = [
                ":".join(map(str, factors)) for factors in expand_terms(tree.args[1], dataset)
            ]
            suggestion = " + ".join([str(outer), *(f"{outer}:{term}" for term in nested)])
            return FormulaError(f"Nesting with / is written out: {suggestion}.", tree.position)
    if tree.op == "or" and any(operand.op in ("number", "name", "+") for operand in tree.args):
        return FormulaError(
            "Random effects, as in (1 | g), are not supported. Fixed effects follow the terms: "
            "y ~ x | g. A condition goes inside I(...).",
            tree.position,
        )
    if tree.op in (*COMPARISONS, "in", "and", "or", "not") and any(
        node.op in ("+", ":", "*") for operand in tree.args for node in (operand, *operand.args[:1])
    ):
        return FormulaError(
            "Each condition in a formula goes inside its own I(...), as in x + I(z > 0).",
            tree.position,
        )
    suggestion = bind_factor(tree, dataset).factor_text
    message = f"Arithmetic in a formula goes inside I(...): {suggestion}."
    if tree.op == "+":
        message += " The 0 or 1 that sets the intercept goes outside any brackets."
    return FormulaError(message, tree.position)
