"""The purpose of a model and the Why tab, by key presses."""

import pytest

import tui_spec
from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import get_main_text
from tui_spec.text.numbers import format_number

PINNED_KEYS, CONFOUNDER_KEYS = "22", "222"


@pytest.fixture(params=["bundled", "textbook"])
def edu_inc(request):
    if request.param == "bundled":
        return "edu_inc"
    return request.getfixturevalue("get_textbook_path")("edu_inc")


def test_omitted_variable_bias_matches_published_values(edu_inc):
    with run_explorer(edu_inc, "log(faminc) ~ he + we") as screen:
        screen.toggle_terms("we").press("2")
        assert "0.04385" in screen.find_line("long, before")
        assert "+0.01747" in screen.find_line("omit we")
        assert "(+)×(+) ↑" in screen.find_line("omit we")
        assert "0.06132" in screen.find_line("short, after")


def test_standard_errors_with_irrelevant_variables_match_published_values(get_textbook_path):
    with run_explorer(
        get_textbook_path("edu_inc"), "log(faminc) ~ he + we", size=LARGE_SIZE
    ) as screen:
        screen.press("p").toggle_terms("xtra_x5", "xtra_x6")
        screen.select_variable("he").press("*", *PINNED_KEYS)
        assert "(0.008723 to 0.01367)" in get_main_text(screen)
        assert "(0.01158 to 0.02494)" in get_main_text(screen.press("right"))


def test_standard_errors_with_irrelevant_variables_match_api():
    formulas = "log(faminc) ~ he + we", "log(faminc) ~ he + we + xtra_x5 + xtra_x6"
    before, after = (
        format_number(tui_spec.fit("edu_inc", formula)["he"].std_error) for formula in formulas
    )
    with run_explorer("edu_inc", size=LARGE_SIZE) as screen:
        screen.press("p").toggle_terms("xtra_x5", "xtra_x6").press(*PINNED_KEYS)
        assert f"({before} to {after})" in get_main_text(screen)


def test_proxy_control_matches_published_values(get_textbook_path):
    with run_explorer(
        get_textbook_path("koop_tobias_87"), "log(wage) ~ educ + exper + exper^2"
    ) as screen:
        screen.toggle_terms("score").press("2")
        assert "0.0728" in screen.find_line("short, before")
        assert "0.0592" in screen.find_line("long, after")


def test_role_changes_interpretation_of_coefficient_change():
    with run_explorer("wage2") as screen:
        screen.toggle_terms("IQ").press("2")
        assert "0.06543" in screen.find_line("short, before")
        assert "0.05441" in screen.find_line("long, after")
        assert "IQ is a proxy" in get_main_text(screen.press("r", "p"))
        assert "marked as a mediator" in get_main_text(screen.press("r", "d"))
        assert screen.find_line("The mediator IQ is a bad control")
        assert "If the variable IQ is a confounder" in get_main_text(screen.press("u", "u"))


def test_purpose_selects_the_advice():
    with run_explorer("mlb1") as screen:
        screen.press("g", "p").toggle_terms("bavg").press("2")
        assert screen.find_line("Leave-one-out RMSE fell")
        assert "bias" not in screen.text
        screen.press("g", "c", ["games"], "enter")
        assert screen.find_line("lowered the coefficient on gamesyr")
        assert screen.controller.settings.purpose == "causal"
        assert screen.controller.settings.focus.name == "gamesyr"
        assert screen.controller.study.model_count == 2


def test_decomposition_reports_dropped_rows_and_non_nested_models():
    with run_explorer("bwght") as screen:
        screen.enter_formula("bwght ~ cigs + parity + faminc + motheduc + fatheduc").press("2")
        assert "sample change" in screen.find_line("+0.1207")
        assert "197 observations" in get_main_text(screen)
        assert "not nested" in get_main_text(screen.enter_formula("bwght ~ cigs + male"))


def test_any_pair_of_pinned_models_is_decomposed():
    with run_explorer("wage1", "wage ~ educ") as screen:
        screen.press("*", "p").toggle_terms("exper", "tenure").press("p")
        screen.toggle_terms("female").press("p", *PINNED_KEYS)
        assert "+0.02746" in screen.find_line("omit female")
        screen.press("<", ">")
        assert "−0.03280" in screen.find_line("omit exper")
        assert "−0.02481" in screen.find_line("omit tenure")


def test_confounder_plot_has_titled_axes():
    with run_explorer("wage1", size=LARGE_SIZE) as screen:
        screen.press(*CONFOUNDER_KEYS)
        assert screen.find_line("partial R² with educ (%)")
        assert screen.find_line("partial R² with log(wage) (%)")


def test_assumed_signs_determine_bias_direction():
    with run_explorer("wage1") as screen:
        assert "to assume the signs" in get_main_text(screen.press(*CONFOUNDER_KEYS))
        assert "upward: the true effect would be below 0.09203" in get_main_text(
            screen.press("<", ">")
        )
        assert "downward: the true effect would be above" in get_main_text(screen.press(">"))
        assert "41.9%" in screen.find_line("robustness value")
        assert "The bias is upward" in get_main_text(screen.click_text("↑ upward bias"))
        assert "to assume the signs" in get_main_text(screen.press("right"))
