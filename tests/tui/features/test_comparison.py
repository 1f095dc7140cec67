"""The Compare tab, by key presses."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import get_table_cells, read_bundled_frame
from tui_spec.text.numbers import format_fit_statistic, format_number

WAGE_TERMS = ["educ", "exper", "tenure", "female", "married", "nonwhite", "smsa", "south", "west"]


def format_starred_estimate(fit, name):
    star_count = sum(fit.pvalues[name] < threshold for threshold in (0.1, 0.05, 0.01))
    return format_number(fit.params[name]) + "*" * star_count


def pin_wage_models(screen, model_count):
    """Pin `model_count` nested models, and return their statsmodels fits."""
    fits = []
    for term_count in range(len(WAGE_TERMS) - model_count + 1, len(WAGE_TERMS) + 1):
        formula = f"wage ~ {' + '.join(WAGE_TERMS[:term_count])}"
        screen.enter_formula(formula).press("p")
        fits.append(smf.ols(formula, read_bundled_frame("wage1")).fit())
    return fits


def test_pinned_models_are_tabulated_reordered_and_made_current():
    formulas = ["wage ~ educ", "wage ~ educ + female", "wage ~ educ + female + nonwhite"]
    fits = [smf.ols(formula, read_bundled_frame("wage1")).fit() for formula in formulas]
    with run_explorer("wage1", formulas[0]) as screen:
        screen.press("p").toggle_terms("female").press("p").toggle_terms("nonwhite").press("4")
        assert get_table_cells(screen, "educ") == [
            format_starred_estimate(fit, "educ") for fit in fits
        ]
        errors = [np.sqrt(np.mean(fit.get_influence().resid_press ** 2)) for fit in fits]
        first, best, last = map(format_number, errors)
        assert get_table_cells(screen.press("v"), "leave-one-out RMSE") == [first, f"{best}†", last]
        screen.press("4")
        assert "coefficient on educ" in screen.text and "intervals, for wage" in screen.text
        assert format_number(fits[1].params["educ"]) in screen.find_line("(2)")
        screen.press("[", "left", "left", ">", "enter")
        assert screen.controller.spec.formula == formulas[0]
        assert [pin.formula for pin in screen.controller.state.pins] == formulas[1::-1]
        assert len(screen.press("delete").controller.state.pins) == 1
        assert len(screen.press("u").controller.state.pins) == 2


def test_level_and_log_outcomes_are_ranked_only_by_generalized_r2():
    data = read_bundled_frame("wage1")
    fitted = np.exp(smf.ols("np.log(wage) ~ educ", data).fit().fittedvalues)
    with run_explorer("wage1", "wage ~ educ", size=LARGE_SIZE) as screen:
        screen.press("p").enter_formula("log(wage) ~ educ").press("4")
        assert (
            get_table_cells(screen, "generalized R²")[1]
            == f"{format_fit_statistic(data.wage.corr(fitted) ** 2)}†"
        )
        assert "†" not in "".join(get_table_cells(screen, "hold-out RMSE"))


@pytest.mark.parametrize(("size", "model_count"), [((80, 24), 3), ((120, 24), 5)])
def test_sample_size_r2_and_stars_stay_visible_while_terms_scroll(size, model_count):
    with run_explorer("wage1", "wage ~ educ", size=size) as screen:
        fits = pin_wage_models(screen, model_count)
        screen.press("4")
        assert get_table_cells(screen, "educ") == [format_starred_estimate(f, "educ") for f in fits]
        std_errors = screen.lines[screen.lines.index(screen.find_line("│ educ  ")) + 1]
        assert std_errors.strip("│ ").split() == [f"({format_number(f.bse.educ)})" for f in fits]
        for key in ("home", "pagedown", "end"):
            screen.press(key)
            assert get_table_cells(screen, "N") == ["526"] * model_count
            assert get_table_cells(screen, "R²") == [f"{fit.rsquared:.4f}" for fit in fits]
            assert screen.text.count("*** p<0.01") == 1 and "more model" not in screen.text
        assert "*" not in "".join(get_table_cells(screen.press("home", "P"), "educ"))


def test_hidden_models_are_counted_and_reachable():
    with run_explorer("wage1", "wage ~ educ") as screen:
        fits = pin_wage_models(screen, 7)
        hidden_count = 7 - len(get_table_cells(screen.press("4"), "N"))
        assert f"← {hidden_count} more models" in screen.text and "model 7 of 7" in screen.text
        screen.press(*["left"] * 6)
        assert "more models →" in screen.text and "model 1 of 7" in screen.text
        assert get_table_cells(screen, "educ")[0] == format_starred_estimate(fits[0], "educ")


def test_long_labels_wrap_instead_of_being_truncated():
    with run_explorer("bwght", "bwght ~ cigs", size=(66, 60)) as screen:
        screen.press("p").toggle_terms("fatheduc").press("p").toggle_terms("male").press("4")
        label_width = screen.find_line("(intercept)").index("119.8")
        labels = " ".join(" ".join(line[2:label_width] for line in screen.lines).split())
        assert "adjusted R², common sample" in labels
        assert "leave-one-out RMSE, common sample" in labels
