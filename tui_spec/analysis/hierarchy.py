"""The hierarchy of terms: an interaction or a power needs its lower-order terms."""

from collections.abc import Iterable

from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term


def list_higher_order_terms(term: Term, terms: Iterable[Term]) -> list[Term]:
    """Return those of `terms` that contain `term`, as x:z and x^2 contain x."""
    exponents = _get_exponents(term)

    def has_all_factors(candidate: Term) -> bool:
        candidate_exponents = _get_exponents(candidate)
        return candidate_exponents != exponents and all(
            0 < exponent <= candidate_exponents.get(base, 0) for base, exponent in exponents.items()
        )

    return list(filter(has_all_factors, terms))


def _get_exponents(term: Term) -> dict[Expr, float]:
    return dict(factor.inner.base_and_exponent for factor in term.factors)
