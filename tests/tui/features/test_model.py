"""Editing the model by key presses. The expected numbers are those of statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import jarque_bera

from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import get_panel_cells, has_estimates, read_bundled_frame
from tui_spec.data.catalog import load_catalog
from tui_spec.text.numbers import format_fit_statistic, format_number


def test_toggle_updates_every_statistic():
    data = read_bundled_frame("wage1")
    before = smf.ols("np.log(wage) ~ educ + exper + tenure", data).fit()
    after = smf.ols("np.log(wage) ~ educ + exper + tenure + female", data).fit()
    with run_explorer("wage1", size=LARGE_SIZE) as screen:
        screen.toggle_terms("female")
        low, high = after.conf_int().loc["educ"]
        assert {
            format_number(after.params["educ"]),
            format_number(after.params["educ"] - before.params["educ"], 3),
            format_number(after.bse["educ"]),
            f"{after.tvalues['educ']:.2f}",
            format_number(low),
            format_number(high),
            f"{variance_inflation_factor(after.model.exog, 1):.2f}",
        } <= {*get_panel_cells(screen, "educ")}
        assert "new" in get_panel_cells(screen, "female")
        aic = np.log(after.ssr / 526) + 2 * 5 / 526
        assert [
            format_fit_statistic(aic),
            f"▼{format_fit_statistic((before.aic - after.aic) / 526)}",
        ] == get_panel_cells(screen, "AIC")[:2]
        assert get_panel_cells(screen, "adj. R²")[0] == format_fit_statistic(after.rsquared_adj)
        assert get_panel_cells(screen, "SSE")[0] == format_number(after.ssr)
        assert get_panel_cells(screen, "N − K")[0] == "521"
        assert get_panel_cells(screen, "RESET")[0] == format_number(
            linear_reset(after, 3, use_f=True).fvalue
        )
        assert get_panel_cells(screen, "Jarque–Bera")[0] == format_number(
            jarque_bera(after.resid)[0]
        )
        statistic = het_breuschpagan(after.resid, after.model.exog)[0]
        assert get_panel_cells(screen, "Breusch–Pagan")[0] == format_number(statistic)


def test_typed_ahead_toggles_give_expected_model():
    with run_explorer("wage1") as screen:
        screen.type_ahead(*"/female", "enter", *" j j  j ", *"/exper", "enter", "space")
        formula = "educ + tenure + female + married + smsa"
        assert screen.find_line(f"log(wage) ~ {formula}")
        reference = smf.ols(f"np.log(wage) ~ {formula}", read_bundled_frame("wage1")).fit()
        assert has_estimates(screen, reference, educ="educ", smsa="smsa")


def test_default_formula_skips_identifiers_and_dates(tmp_path):
    data = read_bundled_frame("food")
    data.insert(0, "id", range(len(data)))
    data.insert(1, "day", pd.date_range("2001-01-01", periods=len(data)))
    data.to_csv(path := tmp_path / "mine.csv", index=False)
    with run_explorer(path) as screen:
        assert screen.find_line("food_exp ~ income") and screen.find_line("This model is a guess")
        screen.select_variable("income").press("y").toggle_terms("food_exp")
        assert has_estimates(screen, smf.ols("income ~ food_exp", data).fit(), food_exp="food_exp")


@pytest.mark.parametrize(
    ("keys", "term", "formula", "name"),
    [
        ("tl", "log(income)", "np.log(income)", "np.log(income)"),
        ("tr", "sqrt(income)", "np.sqrt(income)", "np.sqrt(income)"),
        ("t/", "I(1/income)", "I(1 / income)", "I(1 / income)"),
        ("ts", "income^2", "income + I(income ** 2)", "I(income ** 2)"),
        ("t3", "income^3", "income + I(income ** 3)", "I(income ** 3)"),
    ],
)
def test_transform_is_added_to_model_and_variable_list(keys, term, formula, name):
    reference = smf.ols(f"food_exp ~ {formula}", read_bundled_frame("food")).fit()
    with run_explorer("food", size=(100, 24)) as screen:
        screen.press(*keys)
        assert format_number(reference.params[name]) in get_panel_cells(screen, term)
        assert screen.find_line(f"● {term}") and screen.press("space").find_line(f"○ {term}")


def test_interaction_dummies_and_log_outcome_match_statsmodels():
    data = read_bundled_frame("wage1")
    with run_explorer("wage1", "wage ~ educ + numdep", size=LARGE_SIZE) as screen:
        screen.select_variable("educ").press("t", "x", ["female"], "enter")
        screen.select_variable("numdep").press("c")
        screen.press("home", "t", "l")
        reference = smf.ols("np.log(wage) ~ educ + C(numdep) + educ:female", data).fit()
        assert has_estimates(screen, reference, **{"educ:female": "educ:female"})
        assert has_estimates(screen, reference, **{"numdep[2]": "C(numdep)[T.2]"})
        assert screen.find_line("generalized VIF of C(numdep)")


def test_formula_editor_completes_names_and_reflects_toggles():
    with run_explorer("wage1") as screen:
        screen.press("f", [" + fem"], "tab", "enter")
        assert screen.find_line("● female")
        screen.toggle_terms("exper").press("f")
        assert screen.context.editor.text == "log(wage) ~ educ + tenure + female"


def test_filter_and_intercept_changes_are_undone_and_redone():
    women = read_bundled_frame("wage1").query("female == 1")
    with run_explorer("wage1", "wage ~ educ") as screen:
        screen.press("w", ["female == 1"], "enter")
        assert screen.find_line("N = 252 of 526")
        assert has_estimates(
            screen.press("i"), smf.ols("wage ~ 0 + educ", women).fit(), educ="educ"
        )
        assert screen.find_line("uncent.")
        assert screen.press("u", "u").find_line("N = 526 ·")
        assert screen.press("u").find_line("Nothing to undo")
        assert has_estimates(screen.press("U"), smf.ols("wage ~ educ", women).fit(), educ="educ")


def test_changes_use_common_sample_and_lock_keeps_it():
    common = read_bundled_frame("bwght").dropna(subset="fatheduc")
    short, long = (smf.ols(f"bwght ~ {x}", common).fit() for x in ("cigs", "cigs + fatheduc"))
    with run_explorer("bwght", "bwght ~ cigs") as screen:
        screen.toggle_terms("fatheduc")
        assert screen.find_line("N = 1,192 of 1,388") and screen.find_line("on common N = 1,192")
        assert (
            get_panel_cells(screen, "AIC")[1]
            == f"▼{format_fit_statistic((short.aic - long.aic) / len(common))}"
        )
        assert has_estimates(screen.press("l", "space"), short, cigs="cigs")
        assert screen.press("l").find_line("N = 1,388 ·")


@pytest.mark.parametrize(
    ("keys", "expected_text"),
    [
        (("f", [" + edcu"], "enter"), "educ"),
        (("f", [" + ("], "enter"), "^"),
        (("w", ["educ > 99"], "enter"), "left to fit"),
        (("w", ["wage > 22.5"], "enter"), "more coefficients than observations"),
    ],
)
def test_invalid_input_shows_error_and_keeps_previous_model(keys, expected_text):
    with run_explorer("wage1") as screen:
        before = get_panel_cells(screen, "educ")
        assert expected_text in screen.press(*keys).text
        assert get_panel_cells(screen.press("escape"), "educ") == before
        assert screen.toggle_terms("female").find_line("2 models tried")


def test_text_outcome_is_rejected_and_collinear_columns_are_reported():
    x = np.arange(12.0) % 5
    data = pd.DataFrame({"y": 1 + 2 * x, "x": x, "twice": 2 * x, "one": 1, "g": [*"abc"] * 4})
    with run_explorer(data, "y ~ x") as screen:
        assert get_panel_cells(screen, "x")[0] == "2.000" and screen.find_line("The fit is perfect")
        assert screen.toggle_terms("twice").find_line("twice is dropped for collinearity")
        assert screen.toggle_terms("one").find_line("one is dropped for collinearity")
        assert screen.select_variable("g").press("y").find_line("g holds text")


def test_covariance_weights_and_fixed_effects_match_statsmodels():
    data = read_bundled_frame("wagepan")
    with run_explorer("wagepan", "lwage ~ union + married") as screen:
        screen.press("e", "1")
        assert "HC1" in screen.lines[0]
        pooled = smf.ols("lwage ~ union + married", data)
        assert has_estimates(screen, pooled.fit(cov_type="HC1"), union="union")
        screen.press("e", "c", "enter")
        assert "clustered by nr" in screen.lines[0]
        cluster_options = {"cov_type": "cluster", "cov_kwds": {"groups": data["nr"]}}
        assert has_estimates(screen, pooled.fit(**cluster_options), union="union")
        screen.press("W", ["hours"], "enter").select_variable("year").press("a")
        reference = smf.wls("lwage ~ union + married + C(year)", data, weights=data["hours"]).fit(
            **cluster_options
        )
        assert has_estimates(screen, reference, union="union", married="married")
        assert screen.find_line("││ within ") and screen.find_line("▣ year")


def test_lag_prompts_for_time_column():
    data = read_bundled_frame("phillips")
    hac = {"maxlags": 2, "use_correction": True}
    reference = smf.ols("Q('inf') ~ unem + unem.shift()", data).fit(cov_type="HAC", cov_kwds=hac)
    with run_explorer(data, "inf ~ unem") as screen:
        screen.press("t", "b", "enter", "e", "w", "2", "enter")
        assert has_estimates(screen, reference, **{"lag(unem)": "unem.shift()"})
        assert screen.press("tab", "tab", "z").find_line("Breusch–Godfrey")


def test_toggling_fifty_thousand_levels_offers_absorption():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.standard_normal((100_000, 2)), columns=["y", "x"])
    data["firm"] = [f"f{number}" for number in range(50_000)] * 2
    within = data[["y", "x"]] - data.groupby("firm").transform("mean")
    with run_explorer(data, "y ~ x") as screen:
        assert screen.toggle_terms("firm").find_line("firm has 50,000 levels")
        slope = within.x @ within.y / (within.x @ within.x)
        assert format_number(slope) in get_panel_cells(screen.press("a"), "x")[:2]


def test_prediction_purpose_shows_leave_one_out_rmse():
    reference = smf.ols("price ~ sqrft", read_bundled_frame("hprice1")).fit()
    press_residuals = reference.get_influence().resid_press
    with run_explorer("hprice1", "price ~ sqrft") as screen:
        assert get_panel_cells(screen.press("g", "p"), "LOOCV RMSE")[0] == format_number(
            np.sqrt(np.mean(press_residuals**2))
        )


@pytest.mark.parametrize("name", load_catalog())
def test_bundled_dataset_opens_with_fitted_model(name):
    with run_explorer(name) as screen:
        assert screen.lines[0].startswith(f" {name} (") and screen.find_line("RESET")
