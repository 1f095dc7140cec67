"""Advice rules on the change from the previous model to the current one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import (
    CovarianceChanged,
    DecomposedChange,
    Finding,
    LowerOrderTermRemoved,
    PossibleConfounder,
    PrecisionLoss,
    Remark,
    SampleReduced,
    UndecomposedChange,
)
from tui_spec.analysis.advice.forecast import check_forecast_change
from tui_spec.analysis.advice.specification import check_omitted_columns, check_restrictions
from tui_spec.analysis.bias.coefficient_changes import (
    CoefficientChange,
    match_coefficients,
    select_leading_change,
)
from tui_spec.analysis.bias.decomposition import (
    Contribution,
    compute_sample_contribution,
    decompose_bias,
)
from tui_spec.analysis.bias.nesting import is_removal
from tui_spec.analysis.hierarchy import list_higher_order_terms
from tui_spec.analysis.hypotheses import run_joint_test
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import Restriction
from tui_spec.formula.terms import Term
from tui_spec.model.results import Estimates, HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec

_STD_ERROR_RATIO_THRESHOLD = 1.1  # a smaller increase is not reported
_NEGLIGIBLE_CHANGE_THRESHOLD = 1.0  # in standard errors
_MAX_IRRELEVANCE_LEVEL = 0.9  # a term that is significant at 10% is never called irrelevant


def check_last_change(context: AdviceContext) -> Iterator[Finding]:
    """Yield the findings on what changed since `context.previous`, if there is one."""
    previous, fit = context.previous, context.fit
    if previous is None:
        return
    yield from check_omitted_columns(context, {column.term for column in previous.omitted})
    if previous.spec.outcome != fit.spec.outcome:
        yield Remark.OUTCOME_CHANGED
        return
    if set(fit.spec.restrictions) - set(previous.spec.restrictions):
        yield from check_restrictions(context)
    if removal := _find_lower_order_removal(previous.spec, fit.spec):
        yield removal
    elif context.is_prediction:
        yield from check_forecast_change(context, previous)
    elif change := select_leading_change(match_coefficients(previous, fit), context.settings):
        yield from _check_coefficient_change(context, previous, change)
    if previous.nobs > fit.nobs and previous.spec.formula != fit.spec.formula:
        yield SampleReduced(previous.nobs - fit.nobs)


def _find_lower_order_removal(before: ModelSpec, after: ModelSpec) -> LowerOrderTermRemoved | None:
    """Return a removed term that an interaction or a power of both models needs, or None."""
    retained_terms = [term for term in after.terms if before.has_term(term)]
    variable_keys = {term.variable_key for term in (*after.terms, *after.absorbed)}
    if before.absorbed != after.absorbed:  # new fixed effects can replace a lower-order term
        return None
    for term in before.terms:
        if term.variable_key not in variable_keys and (
            dependent_terms := list_higher_order_terms(term, retained_terms)
        ):
            return LowerOrderTermRemoved(term, dependent_terms[0])
    return None


def _check_coefficient_change(
    context: AdviceContext, previous: Estimates, change: CoefficientChange
) -> Iterator[Finding]:
    fit, name = context.fit, change.after.term
    if change.after.source is None:  # the intercept
        return
    is_same_model = replace(previous.spec, covariance=fit.spec.covariance) == fit.spec
    if is_same_model and previous.nobs == fit.nobs:
        if change.before.std_error and change.after.std_error:
            yield CovarianceChanged(name, change.before.std_error, change.after.std_error)
        return

    are_terms_removed = is_removal(previous.spec, fit.spec)
    short, long = (fit, previous) if are_terms_removed else (previous, fit)
    short_to_long = CoefficientChange(change.after, change.before) if are_terms_removed else change
    decomposition = decompose_bias(context.engine, short.spec, long.spec, short_to_long.before.term)
    if isinstance(decomposition, NotApplicable):
        if change.difference:
            yield UndecomposedChange(name, change.difference, decomposition.reason)
        return
    contributions = decomposition.contributions
    sample_contribution = compute_sample_contribution(decomposition, short_to_long, short, long)
    if not (contributions or sample_contribution):
        return
    yield DecomposedChange(
        name,
        change.difference,
        change.relative_difference,
        contributions,
        sample_contribution,
        are_terms_removed,
    )
    if sample_contribution or any(contribution.redefines_focus for contribution in contributions):
        return
    if len(contributions) == 1 and _is_possible_confounder(context, contributions[0]):
        yield PossibleConfounder(contributions[0].term, are_terms_removed)
    if not are_terms_removed:
        yield from _check_precision_loss(context, change, contributions)


def _is_possible_confounder(context: AdviceContext, contribution: Contribution) -> bool:
    if not (contribution.source and contribution.bias):
        return False
    return context.settings.get_role(contribution.source) in (None, "control")


def _check_precision_loss(
    context: AdviceContext, change: CoefficientChange, contributions: Sequence[Contribution]
) -> Iterator[Finding]:
    old_std_error, new_std_error = change.before.std_error, change.after.std_error
    if any(contribution.is_absorbed for contribution in contributions):
        return
    if (
        old_std_error
        and new_std_error
        and new_std_error > _STD_ERROR_RATIO_THRESHOLD * old_std_error
    ):
        added_terms = [contribution.source for contribution in contributions if contribution.source]
        is_negligible = abs(change.difference) < _NEGLIGIBLE_CHANGE_THRESHOLD * old_std_error
        are_terms_irrelevant = is_negligible and _are_terms_irrelevant(context, added_terms)
        yield PrecisionLoss(change.after.term, new_std_error / old_std_error, are_terms_irrelevant)


def _are_terms_irrelevant(context: AdviceContext, terms: Sequence[Term]) -> bool:
    """Return whether `terms` are insignificant, also jointly, and none is otherwise required.

    A proxy, the focus and a lower-order term of an interaction or a power are required.
    """
    settings = context.settings
    level = min(settings.level, _MAX_IRRELEVANCE_LEVEL)
    coefficients = [
        coefficient for coefficient in context.fit.coefficients if coefficient.source in terms
    ]
    if not coefficients or any(
        settings.get_role(term) == "proxy"
        or settings.is_focus(term)
        or list_higher_order_terms(term, context.spec.terms)
        for term in terms
    ):
        return False
    if not all(coefficient.is_insignificant(level) for coefficient in coefficients):
        return False
    if len(coefficients) == 1:
        return True
    try:
        restrictions = list(map(Restriction.build_exclusion, terms))
        test = run_joint_test(context.engine, context.spec, settings, restrictions).test
    except InputError:
        return False
    return isinstance(test, HypothesisTest) and not test.is_rejected(level)
