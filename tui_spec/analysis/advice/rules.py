"""The ordered list of advice rules, which run after every toggle and so avoid reading rows."""

from tui_spec.analysis.advice.change import check_last_change
from tui_spec.analysis.advice.collinearity import check_joint_significance, check_vif
from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import Finding
from tui_spec.analysis.advice.forecast import check_forecast_error
from tui_spec.analysis.advice.inference import (
    check_cluster_count,
    check_functional_form,
    check_heteroskedasticity,
    check_linear_probability,
    check_nickell_bias,
    check_normality,
    check_serial_correlation,
)
from tui_spec.analysis.advice.purpose import list_purpose_guidance
from tui_spec.analysis.advice.specification import (
    check_causal_roles,
    check_focus_included,
    check_omitted_columns,
    check_outcome_leakage,
    check_perfect_fit,
    check_restrictions,
)
from tui_spec.model.engine import Engine
from tui_spec.model.results import Fit
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

_RULES = (  # in descending order of importance
    check_outcome_leakage,
    check_perfect_fit,
    check_causal_roles,
    check_last_change,
    check_omitted_columns,
    check_forecast_error,
    check_cluster_count,
    check_nickell_bias,
    check_serial_correlation,
    check_heteroskedasticity,
    check_restrictions,
    check_linear_probability,
    check_joint_significance,
    check_vif,
    check_functional_form,
    check_normality,
    check_focus_included,
    list_purpose_guidance,
)


def collect_findings(
    engine: Engine, fit: Fit, settings: AnalysisSettings, previous_spec: ModelSpec | None = None
) -> tuple[Finding, ...]:
    """Return the findings on `fit` and on its change from `previous_spec`, most important first.

    Raise InputError if `previous_spec` cannot be fitted.
    """
    previous = None
    if previous_spec is not None and previous_spec != fit.spec:
        # Fitting `previous_spec` replaces the engine's current model, so hold and restore it.
        model = engine.get_model(fit.spec)
        previous = engine.get_estimates(previous_spec, settings)
        engine.get_current_model(model.spec)
    context = AdviceContext(engine, fit, settings, previous)
    return tuple(dict.fromkeys(finding for rule in _RULES for finding in rule(context)))
