"""The advice rule that gives general guidance for the purpose of the analysis."""

from collections.abc import Iterator

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import (
    Finding,
    ProxyIncluded,
    Remark,
    ResetNotRejected,
    Significance,
)
from tui_spec.model.results import HypothesisTest

_LOW_R2_THRESHOLD = 0.2


def list_purpose_guidance(context: AdviceContext) -> Iterator[Finding]:
    """Yield the guidance for prediction or for causal analysis, or a reminder to select one."""
    fit, settings = context.fit, context.settings
    if context.is_prediction:
        yield Remark.OUT_OF_SAMPLE_ERROR
        yield Remark.AIC_VERSUS_BIC
        yield Remark.ADJUSTED_R2_THRESHOLD
    elif settings.purpose == "causal":
        if settings.focus is None:
            yield Remark.FOCUS_UNSET
        for term in context.spec.terms:
            if settings.get_role(term) == "proxy":
                yield ProxyIncluded(term)
        if fit.r2 < _LOW_R2_THRESHOLD:
            yield Remark.LOW_R2
        yield Remark.THEORY_SELECTS_CONTROLS
        yield Remark.SAMPLE_SIZE_AND_BIAS
    if isinstance(fit.reset, HypothesisTest) and not fit.reset.is_rejected(settings.level):
        yield ResetNotRejected(Significance(fit.reset.p_value, settings.level))
    if not settings.purpose:
        yield Remark.PURPOSE_UNSET
