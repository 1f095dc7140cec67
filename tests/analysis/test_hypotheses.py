import json

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import tui_spec
from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.hypotheses import add_unrestricted_estimates
from tui_spec.errors import InputError
from tui_spec.export.formats.writers import WRITERS
from tui_spec.model.spec.settings import AnalysisSettings

pytestmark = pytest.mark.usefixtures("partition_count")

DATA = make_confounded_data()
FORMULA = "y ~ x + z + v + region"
STATSMODELS_OPTIONS = {
    "classical": {},
    "hc1": {"cov_type": "HC1"},
    "hc3": {"cov_type": "HC3"},
    "cluster:firm": {"cov_type": "cluster", "cov_kwds": {"groups": DATA.firm}},
}


def fit_reference(formula, se, weights):
    """Fit OLS to rows scaled by √w, because statsmodels' WLS omits weights from HC3 leverage."""
    unweighted = smf.ols(formula, DATA)
    sqrt_weights = np.sqrt(DATA.w) if weights else DATA.w * 0 + 1
    columns = unweighted.data.orig_exog.mul(sqrt_weights, axis=0)
    return sm.OLS(unweighted.endog * sqrt_weights, columns).fit(
        use_t=True, **STATSMODELS_OPTIONS[se]
    )


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("se", STATSMODELS_OPTIONS)
def test_wald_tests_match_statsmodels(se, weights):
    reference = fit_reference(FORMULA, se, weights)
    actual = tui_spec.test(DATA, FORMULA, "region", "x - 2*z = 1", se=se, weights=weights)
    expected = reference.f_test("region[T.North] = 0, region[T.West] = 0, x - 2*z = 1")
    assert (actual.statistic, actual.p_value) == approx((expected.fvalue, float(expected.pvalue)))
    assert (actual.df_num, actual.df_den, actual.estimate) == (3, expected.df_denom, None)

    actual = tui_spec.test(DATA, FORMULA, "x + z = 1", se=se, weights=weights, level=0.9)
    expected = reference.t_test("x + z = 1")
    assert (actual.estimate, actual.std_error) == approx(
        (expected.effect[0] - 1, expected.sd[0, 0])
    )
    assert [actual.ci_low, actual.ci_high] == approx(expected.conf_int(0.1)[0] - 1)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("se", STATSMODELS_OPTIONS)
def test_restricted_estimates_match_substituted_model(se, weights):
    options = {"se": se, "weights": weights, "restrict": ["x + z + v = 1", "d = 0.5"]}
    engine, spec = build_engine_and_spec(DATA, "y ~ x + z + v + d", **options)
    fit = add_unrestricted_estimates(engine, engine.get_fit(spec), AnalysisSettings())
    reference = fit_reference("I(y - v - 0.5*d) ~ I(x - v) + I(z - v)", se, weights)
    _, x, z = reference.params
    assert [coefficient.estimate for coefficient in fit.coefficients] == approx(
        [*reference.params, 1 - x - z, 0.5]
    )
    std_errors = [*reference.bse, reference.t_test([0, 1, 1]).sd[0, 0], None]
    assert [coefficient.std_error for coefficient in fit.coefficients] == approx(std_errors)
    unrestricted = fit_reference("y ~ x + z + v + d", se, weights)
    assert [coefficient.estimate for coefficient in fit.free] == approx(list(unrestricted.params))
    assert fit.restriction_test.statistic == approx(
        unrestricted.f_test("x + z + v = 1, d = 0.5").fvalue
    )
    assert "restricted" in repr(fit)
    assert "free_estimate" in WRITERS["csv"](fit)


def test_joint_test_is_conditional_on_imposed_restrictions():
    actual = tui_spec.test(DATA, "y ~ x + z + v", "x = z", "z = 0", restrict="x = z")
    expected = smf.ols("y ~ I(x + z) + v", DATA).fit()
    assert (actual.df_num, actual.df_den) == (1, expected.df_resid)
    assert actual.statistic == approx(expected.tvalues.iloc[1] ** 2)


def test_joint_test_is_accurate_for_nearly_collinear_terms():
    data = DATA.assign(t=DATA.x + 2000)
    actual = tui_spec.test(data, "y ~ z + t + t^2 + t^3", "t", "t^2", "t^3")
    expected = smf.ols("y ~ z + x + I(x**2) + I(x**3)", DATA).fit().f_test(np.eye(5)[2:])
    assert actual.statistic == approx(expected.fvalue, rel=1e-5)


def test_inapplicable_statistic_is_null_with_a_reason():
    perfect = tui_spec.test(DATA.assign(y=2 * DATA.x), "y ~ x + z", "x = 1")
    output = json.loads(WRITERS["json"](perfect))
    assert (output["statistic"], output["estimate"]) == (None, approx(1))
    assert "perfect" in output["not_applicable"]["statistic"]
    two_clusters = tui_spec.test(DATA, FORMULA, "x", "z", "v", se="cluster:d")
    assert "too low a rank" in repr(two_clusters)


@pytest.mark.parametrize(
    ("restrictions", "options", "message_pattern"),
    [
        (["x = 1", "x = 2"], {}, "x = 2 contradicts x = 1"),
        (["x * z = 1"], {}, "not linear"),
        (["d = 0"], {}, "d is not a term"),
        (["region[South] = 0"], {}, r"region\[South\] is not a term"),
        (["x != 0"], {}, "equation"),
        (["x = 1"], {"restrict": "2*x = 2"}, "already imposed"),
        ([], {}, "nothing to test"),
    ],
)
def test_invalid_restrictions_raise_input_error(restrictions, options, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        tui_spec.test(DATA, FORMULA, restrictions, **options)


def test_api_function_is_excluded_from_pytest_collection():
    assert tui_spec.test.__test__ is False
