"""Advice rules on the assumptions behind the estimates and their standard errors."""

from collections.abc import Iterator

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import (
    FewClusters,
    Finding,
    Heteroskedasticity,
    LinearProbability,
    NickellBias,
    NonNormalResiduals,
    Remark,
    ResetRejected,
    SerialCorrelation,
)
from tui_spec.analysis.linear_probability import count_fitted_outside_unit_interval
from tui_spec.formula.terms import Term
from tui_spec.model.estimators.summary import FEW_CLUSTERS_THRESHOLD

_LARGE_SAMPLE_DF_THRESHOLD = 100  # from here, tests hardly depend on normal errors
_SHORT_PANEL_PERIOD_THRESHOLD = 30


def check_cluster_count(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding for each cluster variable with too few levels."""
    for cluster in context.fit.clusters:
        if cluster.levels < FEW_CLUSTERS_THRESHOLD:
            yield FewClusters(cluster.levels)


def check_nickell_bias(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if a short panel has a lagged outcome and unit effects or unit dummies."""
    spec, panel = context.spec, context.spec.time_spec.panel
    if context.is_prediction or not (panel and _has_lagged_outcome(context)):
        return
    categorical_terms = [term for term in spec.terms if term.is_categorical]
    for term in (*spec.absorbed, *categorical_terms):
        if term.columns == (panel,):
            period_count = context.fit.nobs / _count_levels(context, term)
            if period_count < _SHORT_PANEL_PERIOD_THRESHOLD:
                yield NickellBias(round(period_count))


def check_serial_correlation(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if serial correlation invalidates the fit, or dated rows are not tested."""
    time_spec = context.spec.time_spec
    is_robust = context.spec.covariance.allows_serial_correlation
    for statistic, test in context.fit.get_serial_correlation_tests().items():
        if rejection := context.get_rejection(test):
            has_lagged_outcome = _has_lagged_outcome(context)
            if has_lagged_outcome or not is_robust:
                yield SerialCorrelation(
                    statistic, rejection, has_lagged_outcome, bool(time_spec.panel)
                )
    if not (is_robust or time_spec.time):
        first_column = next(iter(context.engine.dataset.columns.values()))
        if first_column.kind == "date":
            yield Remark.TIME_COLUMN_UNSET


def check_heteroskedasticity(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if Breusch–Pagan rejects and the standard errors are conventional."""
    rejection = context.get_rejection(context.fit.breusch_pagan)
    if rejection and context.spec.covariance.is_classical:
        yield Heteroskedasticity(rejection)


def check_linear_probability(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if the outcome is binary."""
    out_of_range_count = count_fitted_outside_unit_interval(context.engine, context.spec)
    if out_of_range_count is not None:
        yield LinearProbability(out_of_range_count)


def check_functional_form(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if RESET rejects."""
    if rejection := context.get_rejection(context.fit.reset):
        yield ResetRejected(rejection)


def check_normality(context: AdviceContext) -> Iterator[Finding]:
    """Yield a finding if Jarque–Bera rejects."""
    if rejection := context.get_rejection(context.fit.jarque_bera):
        is_large_sample = context.fit.df_resid >= _LARGE_SAMPLE_DF_THRESHOLD
        yield NonNormalResiduals(rejection, context.is_prediction, is_large_sample)


def _has_lagged_outcome(context: AdviceContext) -> bool:
    """Return whether a term lags a source column of the outcome, also through a derived column."""
    spec, resolver = context.spec, context.engine.derived_columns
    outcome_columns = resolver.get_source_columns(Term((spec.outcome,)))
    nodes = (node for term in spec.terms for factor in term.factors for node in factor.walk())
    return any(
        outcome_columns & resolver.get_source_columns(Term((node,)))
        for node in nodes
        if node.op == "lag"
    )


def _count_levels(context: AdviceContext, term: Term) -> int:
    """Return the number of levels of `term` in the estimation sample."""
    return context.engine.get_model(context.spec).frame.get_grouping(term).level_count
