import numpy as np
import pytest

from tests.model.support import (
    assert_allclose,
    fit_formula,
    get_coefficient_field,
    make_panel_data,
    run_r,
)
from tui_spec.model.spec.settings import AnalysisSettings

CODINGS = [
    "g + h",
    "0 + g + h",
    "0 + x + h",
    "g*h",
    "g*x",
    "g:x",
    "x + g:x",
    "g + g:h",
    "0 + g:h",
    "g:x + h:x",
    "h*factor(d)*x",
    "0 + g*h",
    "g:h + h:factor(d) + h",
]
TWO_WAY = {
    "plain": "y ~ x + z",
    "indefinite": "y ~ x + z + g + factor(year)",
    "scaled": "y ~ I(x/1000) + I(z*1000) + g + factor(year)",
    "absorbed": "y ~ x + z + g | unit + year",
}


@pytest.fixture(scope="module")
def data():
    return make_panel_data(360)


@pytest.fixture(scope="module")
def r(data, tmp_path_factory):
    script = 'need("fixest"); need("sandwich"); need("lmtest"); need("car")\n'
    for terms in CODINGS:
        script += f'say("{terms}", sort(coef(lm(y ~ {terms}, d))))\n'
    for name, formula in TWO_WAY.items():
        script += f'say("{name}", se(feols({formula}, d, vcov = ~unit + year)))\n'
    script += """
        m <- lm(y ~ x + z + g, d, weights = w)
        say("criteria", c(AIC(m), BIC(m)))
        for (kind in c("HC0", "HC1", "HC2", "HC3")) say(kind, sqrt(diag(vcovHC(m, kind))))
        say("cluster:unit", sqrt(diag(vcovCL(m, ~unit, type = "HC1"))))
        say("gvif", vif(m)[, 1])
        m <- feols(y ~ x + z | unit + year, d, weights = ~w)
        say("absorbed classical", se(m, vcov = "iid"))
        say("absorbed hc1", se(m, vcov = "hetero"))
        say("absorbed cluster:unit", se(m, vcov = ~unit))
        m <- lm(y ~ x + z, d)
        say("hac", sqrt(diag(NeweyWest(m, lag = 3, prewhite = FALSE, adjust = TRUE))))
        say("tests", sapply(list(resettest(m), bptest(m), bgtest(m), dwtest(m)), `[[`, 1))
    """
    return run_r(script, data, tmp_path_factory.mktemp("r"))


@pytest.mark.parametrize("terms", CODINGS)
def test_dummy_coding(data, r, terms):
    actual = fit_formula(data, f"y ~ {terms}")
    assert not actual.omitted
    assert_allclose(np.sort(get_coefficient_field(actual, "estimate")), r[terms], 1e-7)


@pytest.mark.parametrize("name", TWO_WAY)
def test_two_way_clusters(data, r, name):
    actual = fit_formula(data, TWO_WAY[name], se="cluster:unit,year")
    assert_allclose(get_coefficient_field(actual, "std_error"), r[name], 1e-6)
    assert actual.df_tests == 5
    assert any("negative eigenvalues" in note for note in actual.notes) == (name != "plain")


@pytest.mark.parametrize("se", ["HC0", "HC1", "HC2", "HC3", "cluster:unit"])
def test_weighted_errors(data, r, se):
    assert_allclose(
        get_coefficient_field(fit_formula(data, "y ~ x + z + g", weights="w", se=se), "std_error"),
        r[se],
    )


@pytest.mark.parametrize("se", ["classical", "hc1", "cluster:unit"])
def test_absorbed_effects(data, r, se):
    actual = fit_formula(data, "y ~ x + z | unit + year", weights="w", se=se)
    assert_allclose(get_coefficient_field(actual, "std_error"), r[f"absorbed {se}"])


def test_weighted_criteria_and_vif(data, r):
    actual = fit_formula(data, "y ~ x + z + g", AnalysisSettings(criteria="r"), weights="w")
    assert_allclose([actual.aic, actual.bic], r["criteria"])
    assert_allclose([actual["x"].vif, actual["z"].vif, actual.gvif[0].value], r["gvif"])


def test_hac_errors_and_time_series_tests(data, r):
    series = data.assign(t=np.arange(len(data)))
    assert_allclose(
        get_coefficient_field(fit_formula(series, "y ~ x + z", time="t", se="hac:3"), "std_error"),
        r["hac"],
    )
    actual = fit_formula(series, "y ~ x + z", time="t")
    tests = actual.reset, actual.breusch_pagan, actual.breusch_godfrey
    assert_allclose([*(test.statistic for test in tests), actual.durbin_watson], r["tests"])
