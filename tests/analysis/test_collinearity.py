import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.collinearity import (
    MAX_CORRELATION_COLUMNS,
    analyze_collinearity,
    build_term_groups,
    find_jointly_significant_terms,
)
from tui_spec.model.spec.settings import AnalysisSettings

pytestmark = pytest.mark.usefixtures("partition_count")

DATA = make_confounded_data()


@pytest.mark.parametrize(("effects", "dummies"), [("", "1"), (" | firm", "C(firm)")])
def test_correlations_account_for_weights_and_fixed_effects(effects, dummies):
    def compute_residuals(formula):
        return smf.wls(f"{formula} + {dummies}", DATA, weights=DATA.w).fit().wresid

    options = {"weights": "w", "se": "hc1"}
    report = analyze_collinearity(
        *build_engine_and_spec(DATA, f"y ~ x + z + v + d{effects}", **options),
        AnalysisSettings(),
        "z",
    )
    columns = np.array([compute_residuals(f"{name} ~ 1") for name in "xzvd"])
    normalized_columns = columns / np.linalg.norm(columns, axis=1, keepdims=True)
    assert np.array(report.correlations) == approx(
        normalized_columns @ normalized_columns[list(report.matrix_column_indices)].T
    )

    def compute_r2(regressors):
        return 1 - (compute_residuals(f"z ~ {regressors}") ** 2).sum() / (columns[1] ** 2).sum()

    assert report.auxiliary_r2 == approx(compute_r2("x + v + d"))
    assert {regressor.term for regressor in report.correlated_regressors} == {"x", "v"}
    assert [regressor.r2 for regressor in report.correlated_regressors] == approx(
        [compute_r2(report.correlated_regressors[0].term), compute_r2("x + v")]
    )
    reference = smf.wls(f"y ~ x + z + v + d + {dummies}", DATA, weights=DATA.w).fit(cov_type="HC1")
    assert report.joint_test.statistic == approx(reference.f_test("x = 0, z = 0, v = 0").fvalue)


def test_std_error_scales_with_multiple_correlation():
    report = analyze_collinearity(
        *build_engine_and_spec(DATA, "y ~ x + z"), AnalysisSettings(), "x"
    )
    reference = smf.ols("y ~ x + z", DATA).fit()
    assert report.multiple_correlation == approx(abs(DATA.x.corr(DATA.z)))
    assert report.compute_std_error(report.multiple_correlation) == approx(reference.bse["x"])
    uncorrelated_std_error = np.sqrt(reference.scale / ((DATA.x - DATA.x.mean()) ** 2).sum())
    assert report.compute_std_error(0) == approx(uncorrelated_std_error)
    assert report.compute_std_error(0.6) == approx(uncorrelated_std_error / 0.8)


def test_variable_and_its_stored_square_form_one_term_group():
    data = DATA.assign(xsq=DATA.x**2)
    engine, spec = build_engine_and_spec(data, "y ~ x + z + xsq")
    group = build_term_groups(engine, engine.get_ols_model(spec))[0]
    correlations = data[["x", "xsq", "z"]].corr().to_numpy()
    assert group.column_indices == (1, 3)
    assert group.gvif == approx(np.linalg.det(correlations[:2, :2]) / np.linalg.det(correlations))


def test_jointly_but_not_individually_significant_terms_are_detected():
    engine, spec = build_engine_and_spec(
        "mlb1", "log(salary) ~ years + gamesyr + bavg + hrunsyr + rbisyr"
    )
    terms, test = find_jointly_significant_terms(engine, engine.get_fit(spec))
    assert [term.name for term in terms] == ["hrunsyr", "rbisyr"]
    assert test.p_value < 0.001


def test_correlation_matrix_keeps_most_correlated_columns():
    report = analyze_collinearity(
        *build_engine_and_spec(DATA, "y ~ C(firm) + x + z"), AnalysisSettings(), "z"
    )
    assert len(report.matrix_column_indices) == MAX_CORRELATION_COLUMNS
    assert {"x", "z"} <= {report.coefficients[index].term for index in report.matrix_column_indices}


def test_report_is_not_applicable_without_regressors():
    report = analyze_collinearity(*build_engine_and_spec(DATA, "y ~ 1"), AnalysisSettings())
    assert "no regressors" in report.reason
