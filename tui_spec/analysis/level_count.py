"""Detection of categorical terms that have too many levels to estimate as dummy variables."""

from tui_spec.formula.terms import Term
from tui_spec.model.design.groups import get_grouping
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec

# A term with more levels is too costly to fit speculatively, and suits fixed effects.
LEVEL_COUNT_THRESHOLD = 100


def has_many_levels(engine: Engine, spec: ModelSpec, term: Term) -> bool:
    """Return whether the categorical factors of `term` have over LEVEL_COUNT_THRESHOLD levels."""
    categorical_term = Term(tuple(factor for factor in term.factors if factor.is_categorical))
    if not categorical_term.factors:
        return False
    level_count = engine.get_or_compute(
        ("level count", categorical_term, spec.time_spec),
        lambda: get_grouping(engine.context, categorical_term, spec.time_spec).level_count,
    )
    return level_count > LEVEL_COUNT_THRESHOLD
