"""Collinearity, residual plots, tests, functional form and influence, by key presses."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan, het_white

from tests.analysis.panel_data import make_panel_data
from tests.tui.app_driver import run_explorer
from tests.tui.support import get_main_text, get_panel_cells, mark_terms, read_bundled_frame
from tui_spec.model.results import ResidualHistogram
from tui_spec.text.numbers import format_fit_statistic, format_number
from tui_spec.tui.features.diagnostics import residual_tests
from tui_spec.tui.features.diagnostics.histogram import render_histogram

HOUSE_FORMULA = "price ~ lotsize + sqrft + bdrms"
RICE_FORMULA = "log(prod) ~ log(area) + log(labor) + log(fert)"


def test_influential_row_is_listed_excluded_and_restored():
    data = read_bundled_frame("hprice1")
    full_fit, reduced_fit = (
        smf.ols(HOUSE_FORMULA, data).fit(),
        smf.ols(HOUSE_FORMULA, data.drop(76)).fit(),
    )
    with run_explorer("hprice1", HOUSE_FORMULA) as screen:
        screen.press("X")
        assert format_number(full_fit.get_influence().cooks_distance[0][76], 3) in screen.find_line(
            " 77 "
        )
        change = format_number(reduced_fit.params["lotsize"] - full_fit.params["lotsize"])
        assert (
            f"Without observation 77, the coefficient on lotsize rises by {change}"
            in get_main_text(screen)
        )
        assert "row 77 of 88" in screen.press("enter").text
        screen.press("escape", "X")
        assert "N = 87 of 88" in screen.lines[0]
        assert "excluded" in screen.find_line("× 77")
        assert format_number(reduced_fit.params["lotsize"]) in screen.press("1").text
        assert screen.press("X", "X").controller.spec.excluded_rows == ()


def test_added_variable_plot_follows_cursor_and_counts_as_preview():
    expected = smf.ols(f"{HOUSE_FORMULA} + assess", read_bundled_frame("hprice1")).fit()
    with run_explorer("hprice1", HOUSE_FORMULA) as screen:
        screen.select_variable("assess").run_palette_item("Diagnostics: Added")
        assert f"if added · slope {format_number(expected.params['assess'])}" in screen.text
        assert screen.controller.study.preview_count == 1
        assert "if added" not in screen.press("space").text


def test_white_test_and_quadratic_reset_match_statsmodels():
    data = read_bundled_frame("hprice1")
    fit = smf.ols(HOUSE_FORMULA, data).fit()
    square = smf.ols(f"{HOUSE_FORMULA} + square", data.assign(square=fit.fittedvalues**2)).fit()
    with run_explorer("hprice1", HOUSE_FORMULA) as screen:
        screen.run_palette_item("Diagnostics: Tests")
        assert format_number(het_white(fit.resid, fit.model.exog)[0]) in screen.find_line("White")
        assert format_number(square.tvalues["square"] ** 2) in screen.find_line("ŷ² only")


@pytest.mark.parametrize(("level", "significance"), [(0.95, "5%"), (0.999, "0.1%")])
def test_tests_view_states_each_null_and_the_decision_at_the_level(level, significance):
    fit = smf.ols(HOUSE_FORMULA, read_bundled_frame("hprice1")).fit()
    p_value = het_breuschpagan(fit.resid, fit.model.exog)[1]
    with run_explorer("hprice1", HOUSE_FORMULA, size=(120, 40), level=level) as screen:
        text = get_main_text(screen.run_palette_item("Diagnostics: Tests"))
        for null in ("correct functional form", "no heteroskedasticity", "normality"):
            assert f"H0: {null}" in text
        assert f"H0 at {significance}" in text
        assert ("not rejected" in screen.find_line("χ²(3)")) == (p_value > 1 - level)
        sentence = f"rejects H0 of no heteroskedasticity at {significance} (p={p_value:.3f})."
        assert (f"Breusch–Pagan {sentence}" in text) == (p_value < 1 - level)


def render_histogram_cells(width, height):
    """Return the (character, style) rows of a histogram of skewed values with an outlier."""
    values = np.append(np.random.default_rng(0).gamma(6, size=500), 20)
    counts, edges = np.histogram(values, 240)
    histogram = ResidualHistogram(
        counts=tuple(counts.tolist()),
        lower_edge=edges[0],
        bin_width=edges[1] - edges[0],
        mean=values.mean(),
        standard_deviation=values.std(),
        outlier_count=0,
    )
    lines = render_histogram(histogram, "residual", width, height)
    assert len(lines) == height
    return [[(c, style) for text, style in line for c in text] for line in lines]


@pytest.mark.parametrize(("width", "height"), [(21, 10), (44, 14), (70, 24)])
def test_normal_curve_is_unbroken_and_every_bar_is_visible(width, height):
    rows = render_histogram_cells(width, height)
    base = next(row for row in rows if ("▀", "fill") in row)
    plot_rows = rows[1 : rows.index(base)]
    margin = "".join(character for character, _ in base).find("│") + 1
    previous_indices = None
    for column in range(margin, width):
        cells = [row[column] for row in plot_rows]
        indices = [
            index for index, (_, style) in enumerate(cells) if style in ("secondary", "over")
        ]
        assert indices, f"column {column} has no curve"
        assert min(abs(a - b) for a in indices for b in previous_indices or indices) <= 1
        previous_indices = indices
        is_bar = [style in ("fill", "over") for _, style in cells]
        assert is_bar == sorted(is_bar), f"the bar in column {column} has a gap"
    assert re.search("▀ +▀+ *$", "".join(character for character, _ in base)), (
        "the outlier has no bar"
    )


def test_low_histogram_has_titles_and_bars_without_the_curve():
    rows = render_histogram_cells(26, 7)
    assert "".join(character for character, _ in rows[0]) == "↑ frequency  → residual"
    assert {style for row in rows[1:-1] for _, style in row} == {"", "fill"}


def test_scatter_plot_has_a_legend_only_under_an_interaction():
    with run_explorer("wage1", "log(wage) ~ educ*female") as screen:
        screen.select_variable("educ").press("s")
        assert "o female = 0  + female = 1" in screen.find_line("↑ log(wage)")
        assert "educ →" in screen.text and "←o" in screen.text and "←+" in screen.text
        screen.press("escape").enter_formula("log(wage) ~ educ + female")
        assert "+ female = 1" not in screen.select_variable("educ").press("s").text


def test_expensive_white_test_runs_only_on_request(monkeypatch):
    monkeypatch.setattr(residual_tests, "MAX_AUTOMATIC_WHITE_COST", 0)
    with run_explorer("hprice1", HOUSE_FORMULA) as screen:
        assert "press enter" in screen.run_palette_item("Diagnostics: Tests").find_line(" White ")
        assert "χ²(9)" in screen.press("enter").find_line(" White ")


def test_functional_form_search_is_disclosed_and_candidate_is_applied():
    data = read_bundled_frame("hprice1")
    before, after = (
        smf.ols(HOUSE_FORMULA + suffix, data).fit() for suffix in ("", " + lotsize:sqrft")
    )
    with run_explorer("hprice1", HOUSE_FORMULA) as screen:
        assert format_fit_statistic((after.bic - before.bic) / 88) in screen.press("H").find_line(
            "+ lotsize:sqrft"
        )
        assert "0.637" in screen.find_line("+ lotsize:sqrft")  # RESET's p, from R's lmtest
        assert "10 changes of form" in screen.controller.study.format_disclosure()
        assert screen.press("enter").controller.spec.formula == f"{HOUSE_FORMULA} + lotsize:sqrft"
        assert len(screen.controller.study.searches) == 1


def test_functional_form_candidate_with_perfect_fit_is_labeled():
    with run_explorer(make_panel_data().assign(y=lambda d: d.x * d.z), "y ~ x + z") as screen:
        assert "perfect fit" in screen.press("H").find_line("+ x:z")


def test_jarque_bera_on_food_matches_published_value(shared):
    with run_explorer(shared / "data" / "textbook" / "food.csv") as screen:
        assert screen.find_line("food_exp ~ income")
        assert get_panel_cells(screen, "Jarque–Bera")[:2] == ["0.06334", "p=0.969"]
        screen.press("3", "ctrl+p", ["Q–Q"], "enter")
        assert screen.find_line("skewness −0.0973 · kurtosis 2.989")


@pytest.mark.parametrize(
    ("where", "vif", "p"), [("year == 1994", "17.73", "p=0.002"), (None, "10.05", "p=2.6e−9")]
)
def test_vif_and_joint_test_on_rice_match_published_values(get_textbook_path, where, vif, p):
    with run_explorer(get_textbook_path("rice5"), RICE_FORMULA) as screen:
        if where:
            screen.press("w", [where], "enter")
        assert screen.press("3").find_line(f"{vif}!").count("log(labor)")
        mark_terms(screen, "log(area)", "log(labor)").press("J")
        assert p in screen.find_line("The F test rejects").replace(" = ", "=")
        assert ("jointly significant" in screen.text) == bool(where)


def test_collinearity_view_tests_correlated_terms_jointly():
    with run_explorer("mlb1") as screen:
        screen.select_variable("rbisyr").press("3")
        assert "rbisyr" in screen.find_line("17.89!")
        assert "auxiliary R² of rbisyr is 0.944" in get_main_text(screen)
        assert "gamesyr = 0 and hrunsyr = 0 and rbisyr = 0" in screen.press("J", "enter").text
        mark_terms(screen.press("escape"), "bavg", "hrunsyr", "rbisyr").press("J")
        assert screen.find_line("F(3, 347) = 9.550")
        assert "jointly significant" in screen.text
        assert screen.find_line("Overall F")


def test_correlation_slider_starts_at_actual_value_and_is_clamped():
    with run_explorer("mlb1") as screen:
        screen.select_variable("rbisyr").press("3", "v", "v")
        assert screen.find_line("VIF 17.89, SE 0.007175")
        assert screen.press(*["right"] * 4).find_line("VIF 50.25")
        assert screen.type_ahead(*["left"] * 20).find_line("VIF 1.00, SE 0.001696 (0.001696")
        assert screen.select_variable("years").find_line("years: VIF 1.47")
