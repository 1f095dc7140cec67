"""Cinelli and Hazlett's measures of sensitivity to an unobserved confounder."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import compute_critical_value
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


@dataclass(frozen=True)
class BenchmarkCovariate:
    """An observed regressor and its partial R² with the focus and with the outcome."""

    term: str
    focus_partial_r2: float
    outcome_partial_r2: float


@dataclass(frozen=True)
class ConfounderSensitivity:
    """The partial R², with both focus and outcome, at which a confounder overturns an estimate."""

    focus: str
    estimate: float
    robustness_value: float  # at which the estimate is zero
    significance_robustness_value: float | None  # at which the classical interval includes zero
    benchmark: BenchmarkCovariate | None
    partial_f: float  # Cohen's partial f: |t| / √df

    def compute_nullifying_outcome_r2(self, focus_partial_r2: float) -> float:
        """Return the outcome partial R² that makes the estimate zero at `focus_partial_r2`."""
        return self.partial_f**2 * (1 - focus_partial_r2) / focus_partial_r2


def compute_robustness_value(partial_f: float) -> float:
    """Return (√(f⁴ + 4f²) − f²)/2 at f = `partial_f`, without cancellation when f is large."""
    if partial_f <= 0:
        return 0.0
    return 2 * partial_f / (partial_f + sqrt(partial_f * partial_f + 4))


def compute_confounder_sensitivity(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, focus: str
) -> ConfounderSensitivity | NotApplicable:
    """Return the sensitivity of the coefficient named `focus`.

    The measures are defined by the classical t statistic, so `spec.covariance` has no effect.
    """
    model = engine.get_ols_model(spec)
    if model.is_perfect:
        return PERFECT_FIT
    focus_index = [regressor.name for regressor in model.regressors].index(focus)
    bread_norm = float(np.linalg.norm(model.bread_factor, axis=1)[focus_index])
    if not bread_norm:
        return NotApplicable(f"a restriction fixes the coefficient on {focus}")
    estimate = float(model.coefficients[focus_index])
    partial_f = abs(estimate) / bread_norm / sqrt(model.sse)
    return ConfounderSensitivity(
        focus=focus,
        estimate=estimate,
        robustness_value=compute_robustness_value(partial_f),
        significance_robustness_value=_compute_significance_robustness_value(
            partial_f, settings.level, model.solution.df_resid
        ),
        benchmark=None if spec.restrictions else _select_benchmark(engine, model, focus_index),
        partial_f=partial_f,
    )


def _compute_significance_robustness_value(partial_f: float, level: float, df: int) -> float | None:
    if df <= 1:  # the confounder uses one degree of freedom
        return None
    critical_f = compute_critical_value(level, df - 1) / sqrt(df - 1)
    if partial_f > critical_f and partial_f * critical_f > 1:
        # The worst-case confounder has a lower partial R² with the outcome than with the focus.
        return (partial_f * partial_f - critical_f**2) / (1 + partial_f * partial_f)
    return compute_robustness_value(partial_f - critical_f)


def _select_benchmark(
    engine: Engine, model: OlsModel, focus_index: int
) -> BenchmarkCovariate | None:
    """Return the regressor whose omission would cause the largest bias in the focus coefficient."""
    get_source_columns = engine.derived_columns.get_source_columns
    focus_term = model.regressors[focus_index].term
    focus_columns = get_source_columns(focus_term) if focus_term else set()
    r_inverse = model.unrestricted.r_inverse
    norms = np.linalg.norm(r_inverse, axis=1)
    focus_r2 = (r_inverse @ r_inverse[focus_index] / norms / norms[focus_index]) ** 2
    squared_f = (model.coefficients / norms) ** 2 / model.sse
    outcome_r2 = squared_f / (1 + squared_f)
    covariates = [
        BenchmarkCovariate(regressor.name, float(focus_r2[index]), float(outcome_r2[index]))
        for index, regressor in enumerate(model.regressors)
        if regressor.term and focus_columns.isdisjoint(get_source_columns(regressor.term))
    ]
    return max(
        covariates,
        key=lambda covariate: covariate.focus_partial_r2 * covariate.outcome_partial_r2,
        default=None,
    )
