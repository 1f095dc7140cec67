import warnings

import numpy as np
import pandas as pd
import pytest

from tests.model.support import (
    ROW_COUNTS,
    assert_allclose,
    build_model,
    collect_values,
    fit_formula,
    get_coefficient_field,
    list_sample_rows,
    make_panel_data,
)
from tui_spec.errors import InputError
from tui_spec.model.design import fixed_effects as effects
from tui_spec.model.diagnostics.heteroskedasticity import run_white_test


def make_mover_data(firms=450, seed=0):
    """Firms in a chain, each linked to the next by the one worker who moves."""
    rng = np.random.default_rng(seed)
    worker = np.repeat(np.arange(3 * firms), 3)
    firm = worker // 3
    firm[2:-9:9] += 1
    data = pd.DataFrame({"worker": worker, "firm": firm, "x": rng.normal(size=len(firm))})
    data["x"] += firm / 50
    data["y"] = data.x + np.sin(firm / 30) * 5 + rng.normal(size=len(firm))
    return data


def fit_with_pyfixest(formula, data, **options):
    import pyfixest

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        demeaner = pyfixest.LsmrDemeaner(fixef_atol=1e-13, fixef_btol=1e-13, fixef_maxiter=20_000)
        return pyfixest.feols(formula, data, demeaner=demeaner, **options)


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("absorbed", ["k", "g + k", "g + k + year", "h:d + g"])
def test_absorbed_effects_equal_dummies(row_count, weights, absorbed):
    data = make_panel_data(row_count).assign(
        cell=lambda d: d.h + d.d.astype(str), m=lambda d: d.unit % 5
    )
    dummies = " + ".join(f"C({item})" for item in absorbed.replace("h:d", "cell").split(" + "))
    leverage = [] if "+" in absorbed else ["hc2", "hc3"]
    for se in ["classical", "hc1", "cluster:unit", "hac:1", *leverage]:
        options = {"weights": weights, "se": se, "time": "year", "panel": "unit"}
        actual = fit_formula(data, f"y ~ x + z + C(m) | {absorbed}", **options)
        expected = fit_formula(data, f"y ~ x + z + C(m) + {dummies}", **options)
        terms = [item.term for item in actual.coefficients]
        for field in ("estimate", "std_error"):
            assert_allclose(
                get_coefficient_field(actual, field), get_coefficient_field(expected, field, terms)
            )
    assert actual.df_resid == expected.df_resid
    assert_allclose(
        [actual.r2, actual.adj_r2, actual.bic], [expected.r2, expected.adj_r2, expected.bic]
    )
    assert_allclose(actual.jarque_bera.statistic, expected.jarque_bera.statistic, 1e-6)


@pytest.mark.parametrize("row_count", ROW_COUNTS)
def test_diagnostics_partial_out_fixed_effects(row_count):
    data = make_panel_data(row_count)
    actual = fit_formula(data, "y ~ x + z | g", weights="w")
    data["f"] = data.x * actual["x"].estimate + data.z * actual["z"].estimate
    short, long = (
        fit_formula(data, f"y ~ x + z + g{more}", weights="w") for more in ("", " + f^2 + f^3")
    )
    assert_allclose(actual.reset.statistic, (short.sse - long.sse) / 2 / long.sigma**2, 1e-6)
    model = build_model(data, "y ~ x + z | g")
    data["e"] = collect_values(model, model.residuals)
    for test, terms in [
        (run_white_test(model), "x*z + x^2 + z^2"),
        (fit_formula(data, "y ~ x + z | g").breusch_pagan, "x + z"),
    ]:
        short, long = fit_formula(data, "e^2 ~ g"), fit_formula(data, f"e^2 ~ g + {terms}")
        assert_allclose(test.statistic, short.df_resid * (1 - long.sse / short.sse))
        assert test.df_num == short.df_resid - long.df_resid


def test_breusch_pagan_keeps_its_size_under_many_effects():
    rng, data = np.random.default_rng(0), make_panel_data(1_800).sample(1_200, random_state=0)
    p_values = [
        fit_formula(
            data.assign(y=rng.normal(size=1_200)), "y ~ x + z | unit + year"
        ).breusch_pagan.p_value
        for _ in range(60)
    ]
    assert np.mean(np.less(p_values, 0.05)) < 0.15 and 0.35 < np.mean(p_values) < 0.65
    assert fit_formula(data, "y ~ x + z | unit + year").breusch_pagan.p_value < 0.001
    assert (
        "same size" in fit_formula(data, "y ~ x | unit", where="year < 2002").breusch_pagan.reason
    )


@pytest.mark.parametrize(
    ("absorbed", "se", "vcov", "weights"),
    [
        ("unit + year", "cluster:unit", {"CRV1": "unit"}, "w"),
        ("unit + year + g", "cluster:unit", {"CRV1": "unit"}, None),
        ("unit + year + g", "hc1", "hetero", "w"),
        ("unit + g", "cluster:g", {"CRV1": "g"}, "w"),
        ("unit + g", "classical", "iid", "w"),
    ],
)
def test_against_pyfixest(absorbed, se, vcov, weights):
    data = make_panel_data(6_000).sample(2_600, random_state=0)  # which leaves singletons
    expected = fit_with_pyfixest(f"y ~ x + z | {absorbed}", data, vcov=vcov, weights=weights)
    actual = fit_formula(data, f"y ~ x + z | {absorbed}", se=se, weights=weights)
    assert actual.nobs == expected._N and actual.lost[0].cause == "singletons"
    assert_allclose(get_coefficient_field(actual, "estimate"), expected.coef())
    assert_allclose(get_coefficient_field(actual, "std_error"), expected.se())
    assert_allclose(actual.within_r2, expected._r2_within)


@pytest.mark.parametrize("firms", [60, 450])  # solved directly, and by iterating
def test_a_poorly_connected_panel(firms):
    data = make_mover_data(firms)
    expected = fit_with_pyfixest("y ~ x | worker + firm", data, vcov={"CRV1": "firm"})
    actual = fit_formula(data, "y ~ x | worker + firm", se="cluster:firm")
    assert_allclose(
        [actual["x"].estimate, actual["x"].std_error], [*expected.coef(), *expected.se()]
    )


def test_unconverged_demeaning_raises_input_error(monkeypatch):
    monkeypatch.setattr(effects, "MAX_ITERATIONS", 20)
    with pytest.raises(InputError, match="did not converge"):
        fit_formula(make_mover_data(), "y ~ x | worker + firm")


@pytest.mark.parametrize("seed", range(5))
def test_singletons_are_dropped_iteratively(seed):
    rng = np.random.default_rng(seed)
    data = make_panel_data(600).assign(a=rng.integers(0, 190, 600), b=rng.integers(0, 190, 600))
    remaining = data[data.z < 2]
    while not (
        shared := remaining.duplicated("a", keep=False) & remaining.duplicated("b", keep=False)
    ).all():
        remaining = remaining[shared]
    assert list_sample_rows(build_model(data, "y ~ x | a + b", where="z < 2")) == list(
        remaining.index
    )


def test_terms_that_the_effects_absorb_are_named():
    data = make_panel_data().assign(
        born=lambda d: 1950 + d.unit % 17, age=lambda d: d.year - d.born
    )
    actual = fit_formula(data, "y ~ born + x + age + age^2 | unit + year")
    assert [(item.term, item.reason) for item in actual.omitted] == [
        ("born", "it is explained by the unit and year fixed effects"),
        ("age", "it is explained by the unit and year fixed effects"),
    ]
    assert_allclose(
        actual["x"].estimate, fit_formula(data, "y ~ x + age^2 | unit + year")["x"].estimate
    )


def test_outcome_spanned_by_fixed_effects_is_a_perfect_fit():
    data = make_panel_data().assign(y=lambda d: 1e7 + 0.1 * d.unit + 0.001 * d.x)
    assert fit_formula(data, "y ~ x | unit").is_perfect
