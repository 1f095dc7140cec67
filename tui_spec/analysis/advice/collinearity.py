"""Advice rules on collinearity. They do not apply to a perfect or a restricted fit."""

from collections.abc import Iterator

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import (
    Finding,
    HighVif,
    JointSignificance,
    Remark,
    Significance,
)
from tui_spec.analysis.collinearity import (
    HIGH_VIF_THRESHOLD,
    build_term_groups,
    find_jointly_significant_terms,
    has_high_nonstructural_vif,
)


def check_joint_significance(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if correlated terms are significant jointly, but not individually."""
    if not _is_applicable(context):
        return
    engine = context.engine
    key = ("jointly significant terms", context.spec, context.settings.level)
    result = engine.get_or_compute(key, lambda: find_jointly_significant_terms(engine, context.fit))
    if result:
        terms, test = result
        yield JointSignificance(tuple(terms), Significance(test.p_value, context.settings.level))


def check_vif(context: AdviceContext) -> Iterator[Finding]:
    """Yield findings on a term group with a high VIF: the focus's, or else the highest."""
    engine, spec = context.engine, context.spec
    max_vif = max((coefficient.vif or 1 for coefficient in context.fit.coefficients), default=1)
    if not _is_applicable(context) or max_vif <= HIGH_VIF_THRESHOLD:
        return
    groups = engine.get_or_compute(
        ("term groups", spec), lambda: build_term_groups(engine, engine.get_ols_model(spec))
    )
    model = engine.get_ols_model(spec)
    inflated_groups = [group for group in groups if has_high_nonstructural_vif(model, group)]
    if not inflated_groups:
        yield Remark.STRUCTURAL_VIF
        return
    focus_groups = [group for group in groups if any(map(context.settings.is_focus, group.terms))]
    group = max(inflated_groups, key=lambda group: (group in focus_groups, group.gvif_per_column))
    is_outside_focus = bool(focus_groups) and group not in focus_groups
    yield HighVif(
        group.name,
        group.gvif_per_column,
        len(group.column_indices),
        context.is_prediction,
        is_outside_focus,
    )
    if not (context.is_prediction or is_outside_focus):
        yield Remark.COLLINEARITY_REMEDIES


def _is_applicable(context: AdviceContext) -> bool:
    return not (context.fit.is_perfect or context.spec.restrictions)
