"""Marginal effects compared with finite differences of statsmodels' design rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.marginal_effects import compute_marginal_effects
from tui_spec.formula.terms import parse_term
from tui_spec.model.spec.settings import AnalysisSettings

pytestmark = pytest.mark.usefixtures("partition_count")

DATA = make_confounded_data()
DATA = DATA.assign(xsq=DATA.x**2, lsize=np.log(DATA["size"]))


def compute_effects(formula, factor, data=DATA, **options):
    engine, spec = build_engine_and_spec(data, formula, **options)
    return compute_marginal_effects(
        engine, spec, AnalysisSettings(), parse_term(factor, engine.dataset).factors[0]
    )


def build_mean_design_row(reference, weights, **changes):
    """Return the design row at the variable means and region proportions, with `changes`."""
    means = {c: np.average(DATA[c], weights=weights) for c in ("x", "z", "d", "size", "lsize")}
    proportions = weights.groupby(DATA.region).sum() / weights.sum()
    shifted = {c: means[c] + v if c in means else v for c, v in changes.items()}
    rows = pd.DataFrame(means | {"region": proportions.index, "firm": 0} | shifted, index=range(3))
    exog = np.asarray(reference._transform_predict_exog(rows)[0])
    return proportions.to_numpy() @ exog


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("terms", "factor", "reference_terms", "variable"),
    [
        ("x + x^2 + x^3 + z", "x^2", "x + I(x**2) + I(x**3) + z", "x"),
        ("x + xsq + x*z", "xsq", "x + I(x**2) + x*z", "x"),
        ("x*region + d*x + z^2:x", "x", "x*region + d*x + I(z**2):x", "x"),
        ("x + z + I(x*z)", "z", "x*z", "z"),
        ("region:x", "x", "region:x", "x"),
        ("size + log(size) + I(1/size)", "size", "size + np.log(size) + I(1/size)", "size"),
        ("sqrt(size)", "sqrt(size)", "np.sqrt(size)", "size"),
        ("log(size)*z + log(size)^2", "log(size)", "lsize*z + I(lsize**2)", "lsize"),
        ("x*d + x^2 | firm", "x", "x*d + I(x**2) + C(firm)", "x"),
    ],
)
def test_slope_matches_finite_difference(terms, factor, reference_terms, variable, is_weighted):
    weights = DATA.w if is_weighted else DATA.w * 0 + 1
    reference = smf.wls(f"y ~ {reference_terms}", DATA, weights=weights).fit(
        cov_type="HC1", use_t=True
    )
    upper_row, lower_row = (
        build_mean_design_row(reference, weights, **{variable: step}) for step in (1e-5, -1e-5)
    )
    expected = reference.t_test((upper_row - lower_row) / 2e-5)
    (actual,) = compute_effects(
        f"y ~ {terms}", factor, se="hc1", weights="w" if is_weighted else None
    )
    assert (actual.interval.estimate, actual.interval.std_error) == approx(
        (expected.effect[0], expected.sd[0, 0])
    )
    assert not actual.is_single_coefficient


@pytest.mark.parametrize("formula", ["y ~ region*x", "y ~ 0 + region + x", "y ~ region + x"])
def test_contrast_is_relative_to_base_level(formula):
    reference, weights = smf.ols(formula, DATA).fit(), DATA.w * 0 + 1
    contrast = build_mean_design_row(reference, weights, region="West") - build_mean_design_row(
        reference, weights, region="East"
    )
    expected, actual = reference.t_test(contrast), compute_effects(formula, "region")[1]
    assert actual.levels == ("region[West]", "region[East]")
    assert (actual.interval.estimate, actual.interval.std_error) == approx(
        (expected.effect[0], expected.sd[0, 0])
    )


@pytest.mark.parametrize("shift", [0, -DATA.x.mean(), 2000])
def test_turning_point_matches_delta_method(shift):
    reference = smf.ols("y ~ x + xsq + z", DATA).fit()
    _, linear, square, _ = reference.params
    gradient = np.array([0, -1 / (2 * square), linear / (2 * square**2), 0])
    turning_point = compute_effects("y ~ x + x^2 + z", "x", DATA.assign(x=DATA.x + shift))[
        0
    ].turning_point
    assert turning_point.location.estimate - shift == approx(-linear / (2 * square))
    assert turning_point.location.std_error == approx(
        np.sqrt(gradient @ reference.cov_params() @ gradient)
    )
    assert turning_point.is_maximum
    assert turning_point.fraction_above == (DATA.x + shift > turning_point.location.estimate).mean()


def test_turning_point_holds_interacted_variables_at_means():
    coefficients = smf.ols("y ~ x*d + xsq", DATA).fit().params
    turning_point = compute_effects("y ~ x*d + x^2", "x")[0].turning_point
    assert turning_point.location.estimate == approx(
        -(coefficients["x"] + coefficients["x:d"] * DATA.d.mean()) / (2 * coefficients["xsq"])
    )


@pytest.mark.parametrize("formula", ["y ~ x + x^2 + x^3", "y ~ x^2", "y ~ x*z"])
def test_turning_point_is_none_without_linear_and_quadratic_terms(formula):
    assert compute_effects(formula, "x")[0].turning_point is None


def test_effect_of_absorbed_variable_is_not_applicable():
    data = DATA.assign(age=DATA.firm % 7)
    assert (
        "age is dropped for collinearity" in compute_effects("y ~ age*z | firm", "age", data).reason
    )
