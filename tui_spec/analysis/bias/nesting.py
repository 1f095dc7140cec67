"""Nesting relations between two model specifications."""

from tui_spec.formula.terms import Term
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec, to_grouping_term


def is_nested(short: ModelSpec, long: ModelSpec) -> bool:
    """Return whether `long` includes the terms, fixed effects and intercept of `short`."""
    fixed_effect_keys = {effect.key for effect in long.absorbed}

    def is_absorbed(term: Term) -> bool:
        return (
            all(factor.is_categorical for factor in term.factors)
            and to_grouping_term(term).key in fixed_effect_keys
        )

    return (
        all(long.has_term(term) or is_absorbed(term) for term in short.terms)
        and all(effect.key in fixed_effect_keys for effect in short.absorbed)
        and long.intercept >= short.intercept
    )


def is_removal(before: ModelSpec, after: ModelSpec) -> bool:
    """Return whether `after` is strictly nested in `before`."""
    return is_nested(after, before) and not is_nested(before, after)


def find_decomposition_obstacle(short: ModelSpec, long: ModelSpec) -> NotApplicable | None:
    """Return why differences between `short` and `long` have no decomposition, or None."""
    if short.outcome != long.outcome:
        return NotApplicable("the outcomes differ")
    if short.weights != long.weights:
        return NotApplicable("the weights differ")
    if set(short.restrictions) != set(long.restrictions):
        return NotApplicable("the restrictions differ")
    has_lag = any(expression.has_lag for expression in short.required_expressions)
    if has_lag and short.time_spec != long.time_spec:
        return NotApplicable("the lags use different time variables")
    if not is_nested(short, long):
        return NotApplicable("the models are not nested")
    return None
