"""Variance inflation without the part that powers, dummies and interactions cause by design."""

from dataclasses import replace

from tui_spec.analysis.collinearity import (
    HIGH_VIF_THRESHOLD,
    build_term_groups,
    has_high_nonstructural_vif,
)
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec


def compute_nonstructural_vifs(engine: Engine, spec: ModelSpec) -> dict[Term, float]:
    """Return the per-column GVIF of each term's group, or 1 if only interactions make it high.

    Raise InputError if `spec` cannot be fitted.
    """
    model, vifs = engine.get_ols_model(replace(spec, restrictions=())), dict[Term, float]()
    for group in build_term_groups(engine, model):
        vif = group.gvif_per_column
        is_structural = vif > HIGH_VIF_THRESHOLD and not has_high_nonstructural_vif(model, group)
        vifs |= dict.fromkeys(group.terms, 1.0 if is_structural else vif)
    return vifs
