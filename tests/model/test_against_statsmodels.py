import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import acorr_breusch_godfrey, het_breuschpagan, het_white
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from tests.model.support import (
    ROW_COUNTS,
    assert_allclose,
    build_model,
    fit_formula,
    get_coefficient_field,
    make_panel_data,
)
from tui_spec.model.diagnostics.functional_form import run_quadratic_reset_test
from tui_spec.model.diagnostics.heteroskedasticity import run_white_test
from tui_spec.model.inference import score_sums
from tui_spec.model.spec.settings import AnalysisSettings

# In statsmodels' order of columns. g and k are stored as indicator codes, and h as dense columns.
FORMULAS = ["y ~ x + z", "y ~ g + h + C(k) + x + g:z", "y ~ 0 + g + x", "y ~ 0 + x + z"]
COVARIANCE_TYPES = ["classical", "hc0", "hc1", "hc2", "hc3", "cluster:unit", "hac:2"]

pytestmark = pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")


@pytest.fixture(params=ROW_COUNTS, scope="module")
def data(request):
    return make_panel_data(request.param).sort_values(["unit", "year"], ignore_index=True)


def fit_with_covariance(model, data, se):
    if se == "cluster:unit":
        return model.fit(cov_type="cluster", cov_kwds={"groups": data.unit}, use_t=True)
    if se == "hac:2":
        options = {"groups": data.unit.to_numpy(), "maxlags": 2, "use_correction": "hac"}
        return model.fit(
            cov_type="hac-panel", cov_kwds=options | {"df_correction": False}, use_t=True
        )
    return model.fit(cov_type="nonrobust" if se == "classical" else se.upper(), use_t=True)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", FORMULAS)
def test_inference_and_reset_for_each_covariance_type(data, formula, weights):
    plain = smf.ols(formula, data)
    root = np.sqrt(data.w.to_numpy()) if weights else np.ones(len(data))
    y, columns = plain.endog * root, plain.exog * root[:, None]
    fitted = sm.OLS(y, columns).fit().fittedvalues / root
    scaled = fitted / fitted.std()
    augmented = np.column_stack([columns, scaled**2 * root, scaled**3 * root])
    for se in COVARIANCE_TYPES:
        actual = fit_formula(data, formula, se=se, weights=weights, time="year", panel="unit")
        expected = fit_with_covariance(sm.OLS(y, columns), data, se)
        assert_allclose(get_coefficient_field(actual, "estimate"), expected.params)
        assert_allclose(get_coefficient_field(actual, "std_error"), expected.bse)
        assert_allclose(get_coefficient_field(actual, "p_value"), expected.pvalues, 1e-5)
        assert_allclose(get_coefficient_field(actual, "ci_low"), expected.conf_int()[:, 0], 1e-7)
        reset = fit_with_covariance(sm.OLS(y, augmented), data, se).f_test(
            np.eye(augmented.shape[1])[-2:]
        )
        assert_allclose(
            [actual.reset.statistic, actual.reset.p_value], [reset.fvalue, reset.pvalue], 1e-6
        )
        slopes = np.eye(columns.shape[1])[actual.spec.intercept :]
        assert_allclose(actual.overall_f.statistic, expected.f_test(slopes).fvalue, 1e-7)


@pytest.mark.parametrize("formula", FORMULAS[:2])
def test_batched_cluster_sums_match_statsmodels(data, formula, monkeypatch):
    monkeypatch.setattr(score_sums, "_MAX_CLUSTER_SUM_CELLS", 100)
    expected = fit_with_covariance(smf.ols(formula, data), data, "cluster:unit")
    assert_allclose(
        get_coefficient_field(fit_formula(data, formula, se="cluster:unit"), "std_error"),
        expected.bse,
    )


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", [*FORMULAS[:2], FORMULAS[3]])
def test_fit_statistics_and_residual_tests(data, formula, weights):
    expected = smf.wls(formula, data, weights=data.w if weights else 1).fit()
    actual = fit_formula(data, formula, AnalysisSettings(criteria="stata"), weights=weights)
    assert_allclose(
        [actual.r2, actual.adj_r2, actual.sse],
        [expected.rsquared, expected.rsquared_adj, expected.ssr],
    )
    assert_allclose([actual.aic, actual.bic], [expected.aic, expected.bic])
    assert_allclose(actual.hq, expected.info_criteria("hqic"))
    assert_allclose(actual.jarque_bera.statistic, jarque_bera(expected.wresid)[0])
    regressors = sm.add_constant(expected.model.exog)
    assert_allclose(
        actual.breusch_pagan.statistic, het_breuschpagan(expected.wresid, regressors)[0]
    )
    assert sum(actual.histogram.counts) + actual.histogram.outlier_count == len(data)


def test_conventions_for_criteria(data):
    expected, row_count = smf.ols("y ~ x + z", data).fit(), len(data)
    actual = {
        c: fit_formula(data, "y ~ x + z", AnalysisSettings(criteria=c)).aic
        for c in ("textbook", "total", "r")
    }
    assert_allclose(actual["textbook"], np.log(expected.ssr / row_count) + 6 / row_count)
    assert_allclose(
        [actual["total"], actual["r"]], [row_count * actual["textbook"], expected.aic + 2]
    )


def test_vif_and_gvif(data):
    columns = smf.ols("y ~ g + x + v", data).exog
    actual = fit_formula(data, "y ~ g + x + v")
    assert_allclose(
        get_coefficient_field(actual, "vif")[1:],
        [variance_inflation_factor(columns, j) for j in range(1, 9)],
    )
    correlations = np.corrcoef(columns[:, 1:].T)
    parts = np.linalg.det(correlations[:6, :6]) * np.linalg.det(correlations[6:, 6:])
    assert_allclose(actual.gvif[0].value, parts / np.linalg.det(correlations))
    assert fit_formula(data, "y ~ x")["x"].vif == 1


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ x + z + d", "y ~ g + x"])
def test_white_statistic(data, formula, weights):
    expected = smf.wls(formula, data, weights=data.w if weights else 1).fit()
    actual = run_white_test(build_model(data, formula, weights=weights))
    assert_allclose(
        [actual.statistic, actual.p_value],
        het_white(expected.wresid, expected.model.exog)[:2],
        1e-6,
    )


def test_reset_with_the_square_alone(data):
    extended = data.assign(square=smf.ols("y ~ x + z", data).fit().fittedvalues ** 2)
    expected = smf.ols("y ~ x + z + square", extended).fit().tvalues["square"] ** 2
    assert_allclose(run_quadratic_reset_test(build_model(data, "y ~ x + z")).statistic, expected)


def test_serial_correlation_in_a_series(data):
    series = data.assign(t=np.arange(len(data)))
    expected = smf.ols("y ~ x + z", series).fit()
    actual = fit_formula(series.sample(frac=1, random_state=0), "y ~ x + z", time="t", se="hac")
    assert_allclose(actual.durbin_watson, durbin_watson(expected.resid))
    assert_allclose(
        actual.breusch_godfrey.statistic, acorr_breusch_godfrey(expected, 1, result_object=False)[0]
    )
    lags = {240: 4, 3_000: 8}[len(data)]
    assert_allclose(
        get_coefficient_field(actual, "std_error"),
        expected.get_robustcov_results("HAC", maxlags=lags, use_correction=True).bse,
    )
    assert "lag" in fit_formula(series, "y ~ lag(y)", time="t").durbin_watson.reason


@pytest.mark.parametrize("se", ["classical", "hc3", "cluster:unit"])
def test_restrictions_equal_substitution(data, se):
    actual = fit_formula(data, "y ~ x + z + v + d", restrict=["2*x + z = 1", "d = 0.5"], se=se)
    expected = fit_with_covariance(smf.ols("I(y - z - d/2) ~ I(x - 2*z) + v", data), data, se)
    assert_allclose(
        get_coefficient_field(actual, "estimate", ["(intercept)", "x", "v"]), expected.params
    )
    assert_allclose(
        get_coefficient_field(actual, "std_error", ["(intercept)", "x", "v"]), expected.bse
    )
    assert_allclose(actual["z"].std_error, 2 * expected.bse.iloc[1])
    assert (actual["d"].estimate, actual["d"].std_error) == (0.5, None)
    assert actual.df_resid == expected.df_resid and not actual.notes
