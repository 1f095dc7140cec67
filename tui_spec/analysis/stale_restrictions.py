"""Removal of the restrictions that refer to terms that are no longer in a model."""

from dataclasses import replace

from tui_spec.formula.expression import INTERCEPT
from tui_spec.formula.restrictions import CoefficientReference, is_reference_within_term
from tui_spec.model.spec.model_spec import ModelSpec


def remove_stale_restrictions(spec: ModelSpec) -> ModelSpec:
    """Return `spec` without the restrictions that refer to a term that it lacks."""

    def is_estimated(reference: CoefficientReference) -> bool:
        if reference == (INTERCEPT,):
            return spec.intercept and not spec.absorbed
        return any(is_reference_within_term(reference, term) for term in spec.terms)

    restrictions = tuple(
        restriction
        for restriction in spec.restrictions
        if all(is_estimated(reference) for reference, _ in restriction.weights)
    )
    return replace(spec, restrictions=restrictions)
