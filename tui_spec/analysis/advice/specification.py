"""Advice rules on the terms and restrictions of a model."""

from collections.abc import Iterator, Set

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import (
    ColumnOmitted,
    Finding,
    FocusExcluded,
    MediatorIncluded,
    MoreColumnsOmitted,
    OutcomeLeakage,
    Remark,
    RestrictionImposed,
)
from tui_spec.analysis.hypotheses import RestrictedFit, add_unrestricted_estimates
from tui_spec.formula.terms import Term

_MAX_REPORTED_COLUMNS = 3


def check_outcome_leakage(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding for each term that is computed from the outcome."""
    outcome, resolver = context.spec.outcome, context.engine.derived_columns
    outcome_columns = resolver.get_source_columns(Term((outcome,)))
    for term in context.spec.terms:
        # A ratio's denominator, as in log(sales/employ) ~ log(employ), is a valid regressor.
        has_all_columns = outcome_columns <= resolver.get_source_columns(term)
        if has_all_columns and resolver.is_derived_from_outcome(term, outcome):
            yield OutcomeLeakage(term, outcome)


def check_perfect_fit(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if the residuals are all zero."""
    if context.fit.is_perfect:
        yield Remark.PERFECT_FIT


def check_causal_roles(context: AdviceContext) -> Iterator[Finding]:
    """Yield findings for mediators in the model and for a focus just removed, unless predicting."""
    if context.is_prediction:
        return
    settings, focus = context.settings, context.settings.focus
    for term in context.spec.terms:
        if settings.get_role(term) == "downstream" and not settings.is_focus(term):
            yield MediatorIncluded(term, focus)
    previous = context.previous
    # A focus that an earlier change removed must not hide the advice on later changes.
    if previous is None or (
        focus and previous.spec.has_term(focus) and previous.spec.outcome == context.spec.outcome
    ):
        yield from check_focus_included(context)


def check_focus_included(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if the focus of a causal analysis is not in the model."""
    focus = context.settings.focus
    if focus and context.settings.purpose == "causal" and not context.spec.has_term(focus):
        yield FocusExcluded(focus)


def check_omitted_columns(
    context: AdviceContext, ignored_names: Set[str] = frozenset()
) -> Iterator[Finding]:
    """Yield findings for the columns dropped for collinearity, except `ignored_names`."""
    columns = [column for column in context.fit.omitted if column.term not in ignored_names]
    yield from map(ColumnOmitted, columns[:_MAX_REPORTED_COLUMNS])
    if len(columns) > _MAX_REPORTED_COLUMNS:
        yield MoreColumnsOmitted(len(columns) - _MAX_REPORTED_COLUMNS)


def check_restrictions(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if the model is restricted, with the result of a test if that is cheap."""
    if not context.spec.restrictions:
        return
    rejection = None
    if context.is_small or context.spec.covariance.is_classical:
        fit = add_unrestricted_estimates(context.engine, context.fit, context.settings)
        if isinstance(fit, RestrictedFit):
            rejection = context.get_rejection(fit.restriction_test)
    yield RestrictionImposed(rejection, context.is_prediction)
