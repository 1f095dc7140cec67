"""Testing and imposing restrictions, by key presses."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import tui_spec
from tests.tui.app_driver import run_explorer
from tui_spec.text.numbers import format_number


def test_restriction_is_tested_imposed_and_removed():
    merged = tui_spec.fit("wage1", "log(wage) ~ educ + I(exper + tenure)").coefficients[-1]
    with run_explorer("wage1") as screen:
        screen.press("=", ["exper = tenure"], "enter")
        assert screen.find_line("exper - tenure is −0.01795")
        screen.press("i")
        assert "0.004121" in screen.find_line(format_number(merged.estimate))
        assert screen.press("L").find_line("No restriction is imposed")
        assert screen.press("u").find_line("Imposed: exper - tenure = 0")
        assert not screen.toggle_terms("tenure").controller.spec.restrictions


@pytest.mark.parametrize(
    ("input_text", "token", "expected_text"),
    [
        ("educ * exper = 1", "*", "not linear"),
        ("educ + female = 0", "female", "female is not a term"),
        ("b2 = b9", "b9", "no coefficient b9"),
        ("b2 = 0 and b3 > 0", ">", "cannot be tested jointly"),
        ("educ = 1 and educ = 2", "=", "educ = 2 contradicts educ = 1"),
    ],
)
def test_invalid_restriction_stays_in_the_editor(input_text, token, expected_text):
    with run_explorer("wage1") as screen:
        assert screen.press("=", [input_text], "enter").find_line(expected_text)
        assert screen.context.editor.text == input_text
        caret_line = next(line for line in screen.lines if line.strip("│ ").startswith("^"))
        assert caret_line.removeprefix("│ ").index("^") == input_text.rindex(token)
        screen.press("ctrl+u", ["educ = 1"], "enter")
        assert screen.find_line("H0: educ = 1")
        assert not screen.press("escape").controller.spec.restrictions


def test_one_sided_test_shows_both_hypotheses_and_is_not_imposed(get_textbook_path):
    path, formula = get_textbook_path("wage1"), "wage ~ educ + exper + tenure"
    reference = smf.ols(formula, pd.read_csv(path)).fit()
    p_value = stats.t.sf(reference.tvalues["exper"], reference.df_resid)
    with run_explorer(path, formula) as screen:
        assert screen.press("=").find_line("b1 (intercept), b2 educ, b3 exper, b4 tenure")
        screen.press(["b3 > 0"], "enter")
        assert screen.find_line("H0: exper ≤ 0")
        assert screen.find_line("H1: exper > 0")
        assert screen.find_line(f"rejects H0 at 5% (p = {p_value:.3f})")
        assert screen.press("i").find_line("can be tested but not imposed")
        assert not screen.controller.spec.restrictions
        assert screen.press("=").context.editor.text == "b3 > 0"


def test_numbered_restriction_keeps_its_meaning_after_a_toggle():
    with run_explorer("wage1", "wage ~ educ + exper + tenure + female") as screen:
        screen.press("=", ["b3 = b4"], "enter", "i").toggle_terms("educ")
        assert list(map(str, screen.controller.spec.restrictions)) == ["exper - tenure = 0"]


def test_joint_test_asks_for_terms_if_none_is_marked(get_textbook_path):
    path, formula = get_textbook_path("wage1"), "wage ~ educ + exper + tenure"
    expected = smf.ols(formula, pd.read_csv(path)).fit().f_test("exper = 0, tenure = 0")
    with run_explorer(path, formula) as screen:
        assert screen.select_variable("educ").press("J").find_line("[ ] educ")
        assert screen.press("enter").find_line("No term is marked")
        screen.press("down", "space", "down", "space", "enter")
        assert screen.find_line("H0: exper = 0 and tenure = 0")
        assert screen.find_line(f"F(2, 522) = {expected.fvalue:.2f}")
        assert len(screen.context.dialogs) == 1
