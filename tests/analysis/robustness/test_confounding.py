"""Robustness values, checked by refitting with a constructed confounder of that strength."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.robustness.confounding import (
    compute_confounder_sensitivity,
    compute_robustness_value,
)
from tui_spec.model.spec.settings import AnalysisSettings

pytestmark = pytest.mark.usefixtures("partition_count")

DATA = make_confounded_data()


def compute_sensitivity(formula, level=0.95, **options):
    engine, spec = build_engine_and_spec(DATA, formula, **options)
    return compute_confounder_sensitivity(engine, spec, AnalysisSettings(level=level), "z")


def refit_with_confounder(controls, partial_r2, weights):
    """Fit with a confounder whose partial R² is `partial_r2` with both z and y."""

    def compute_normalized_residuals(formula):
        residuals = smf.wls(formula, data, weights=weights).fit().resid
        return residuals / np.sqrt((weights * residuals**2).sum())

    data = DATA.assign(noise=np.random.default_rng(0).normal(size=len(DATA)))
    outcome_residuals = compute_normalized_residuals(f"y ~ z + {controls}")
    noise_residuals = compute_normalized_residuals(f"noise ~ y + z + {controls}")
    outcome_component = (
        np.sqrt(partial_r2) * outcome_residuals + np.sqrt(1 - partial_r2) * noise_residuals
    )
    data["confounder"] = (
        np.sqrt(partial_r2) * compute_normalized_residuals(f"z ~ {controls}")
        + np.sqrt(1 - partial_r2) * outcome_component
    )
    return smf.wls(f"y ~ z + confounder + {controls}", data, weights=weights).fit()


@pytest.mark.parametrize(
    ("formula", "controls", "options"),
    [
        ("y ~ z + x + region", "x + region", {}),
        ("y ~ z + x", "x", {"weights": "w", "se": "hc1"}),
        ("y ~ z + x | firm + year", "x + C(firm) + C(year)", {"se": "cluster:firm"}),
    ],
)
def test_confounder_at_robustness_value_nullifies_estimate_or_significance(
    formula, controls, options
):
    sensitivity = compute_sensitivity(formula, level=0.9, **options)
    robustness_value = sensitivity.robustness_value
    assert sensitivity.compute_nullifying_outcome_r2(robustness_value) == approx(robustness_value)
    weights = DATA.w if "weights" in options else np.ones(len(DATA))
    refit = refit_with_confounder(controls, robustness_value, weights)
    assert refit.params["z"] == approx(0, abs=1e-9)
    refit = refit_with_confounder(controls, sensitivity.significance_robustness_value, weights)
    assert refit.pvalues["z"] == approx(0.1)


def test_benchmark_matches_partial_r2_of_auxiliary_regressions():
    def compute_partial_r2(short_formula):
        long_sse = smf.ols(f"{short_formula} + x", DATA).fit().ssr
        return 1 - long_sse / smf.ols(short_formula, DATA).fit().ssr

    benchmark = compute_sensitivity("y ~ z + x + d").benchmark
    assert benchmark.term == "x"
    assert (benchmark.focus_partial_r2, benchmark.outcome_partial_r2) == approx(
        (compute_partial_r2("z ~ d"), compute_partial_r2("y ~ z + d"))
    )


def test_robustness_value_is_accurate_for_large_partial_f():
    assert 1 - compute_robustness_value(1e5) == approx(1e-10, rel=1e-4)


def test_sensitivity_is_not_applicable_to_restricted_coefficient():
    assert (
        "fixes the coefficient on z" in compute_sensitivity("y ~ z + x", restrict=["z = 1"]).reason
    )
