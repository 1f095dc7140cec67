"""The model menu, and mistakes in the editors. The expected numbers are those of statsmodels."""

import asyncio
import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.tui.app_driver import make_key_events, run_explorer
from tests.tui.support import read_bundled_frame
from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsEstimator
from tui_spec.model.estimators.registry import ESTIMATORS
from tui_spec.tui.app import dispatcher


def get_estimate(screen, term):
    coefficients = screen.controller.latest_estimates.coefficients
    return next(row.estimate for row in coefficients if row.term == term)


def get_marked_text(screen):
    """Return the text above the line of carets."""
    lines = screen.lines
    index = next(i for i, line in enumerate(lines) if set(line.strip("│ ")) == {"^"})
    return lines[index - 1][lines[index].index("^") : lines[index].rindex("^") + 1]


def test_model_menu_lists_each_option_with_its_key_and_value():
    options = {"se": "cluster:nr", "weights": "hours", "where": "educ > 8"}
    formula = "lwage ~ union + married | year"
    with run_explorer("wagepan", formula, restrict="union = married", **options) as screen:
        text = " ".join(screen.press("l", "M").text.split())
        for expected in (
            "Estimator OLS",
            "e Standard errors SE clustered by nr",
            "a Fixed effects year",
            "W Weights hours",
            "w Filter educ > 8",
            "T Time and panel time year, panel nr",
            "i Intercept absorbed by the fixed effects",
            f"= Restrictions {screen.controller.spec.restrictions[0]}",
            "l Sample lock on",
        ):
            assert expected in text
        assert not screen.press("L").controller.spec.restrictions
        assert screen.press("M", "e").find_line("heteroskedasticity-robust")
        assert screen.press("1", "M").find_line("Standard errors  robust SE (HC1)")


def test_estimator_menu_lists_the_registry(monkeypatch):
    class OtherEstimator(OlsEstimator):
        label = "Other least squares"

    monkeypatch.setitem(ESTIMATORS, "other", OtherEstimator())
    with run_explorer("wage1") as screen:
        assert screen.press("M", "enter").find_line("Other least squares")
        assert screen.press("down", "enter").controller.spec.estimator == "other"


def test_fixed_effects_menu_adds_and_removes_any_column():
    reference = smf.ols("wage ~ educ + C(numdep)", read_bundled_frame("wage1")).fit()
    with run_explorer("wage1", "wage ~ educ + numdep") as screen:
        screen.press("M", "a", ["numdep"], "enter")
        assert screen.controller.spec.formula == "wage ~ educ | numdep"
        assert get_estimate(screen, "educ") == pytest.approx(reference.params["educ"])
        assert screen.press("M", "a", "enter").controller.spec.formula == "wage ~ educ"


def test_weights_editor_completes_an_expression_and_counts_one_model():
    data = read_bundled_frame("food")
    reference = smf.wls("food_exp ~ income", data, weights=1 / data["income"]).fit()
    with run_explorer("food") as screen:
        assert screen.press("W").find_line("A weight is an inverse variance")
        screen.press(["1/inc"], "tab", "enter")
        assert get_estimate(screen, "income") == pytest.approx(reference.params["income"])
        assert screen.controller.study.model_count == 2
        assert screen.press("W").context.editor.text == "1/income"
        assert screen.press("ctrl+u", "enter").controller.spec.weights is None


@pytest.mark.parametrize(
    ("key", "text", "expected_mark"),
    [
        ("f", "wage ~ edcu + exper", "edcu"),
        ("f", "wage ~ " + "educ + " * 20 + "edcu", "edcu"),
        ("f", "wage ~ educ + wage", "wage"),
        ("w", "educ>99", "educ>99"),
        ("w", "wage > 24", "wage > 24"),
        ("W", "educ - 10", "educ - 10"),
        ("W", "1/incme", "incme"),
    ],
)
def test_mistake_stays_in_editor_with_its_cause_marked(key, text, expected_mark):
    with run_explorer("wage1", "wage ~ educ") as screen:
        state = screen.controller.state
        assert get_marked_text(screen.press(key, "ctrl+u", [text], "enter")) == expected_mark
        assert screen.context.editor.text == text
        screen.type_ahead("enter", *" quip")
        assert screen.context.editor.text == f"{text} quip"
        assert screen.press("escape").controller.state == state
        assert screen.controller.study.model_count == 1 and not screen.controller.study.undo_stack


def test_duplicate_time_key_stays_in_column_menu():
    with run_explorer(read_bundled_frame("wagepan"), "lwage ~ union") as screen:
        assert screen.press("T", "enter", ["union"], "enter").find_line("Duplicate time key")
        assert screen.context.editor.text == "union"
        screen.press(*["backspace"] * 5, ["nr"], "enter")
        assert screen.controller.spec.time_spec.panel == "nr" and not screen.context.dialogs
        assert screen.press("T", "s", ["often"], "enter").context.editor.text == "often"


def test_lag_in_formula_prompts_for_time_variable():
    data = read_bundled_frame("phillips")
    reference = smf.ols("Q('inf') ~ unem + unem.shift()", data).fit()
    with run_explorer(data, "inf ~ unem") as screen:
        assert screen.press("f", [" + lag(unem)"], "enter").find_line("Time variable")
        assert get_marked_text(screen.press("escape")) == "lag"
        assert not screen.press("enter", "enter").context.dialogs
        assert get_estimate(screen, "lag(unem)") == pytest.approx(reference.params["unem.shift()"])


def test_too_many_levels_in_formula_offer_fixed_effects_and_keep_other_edits():
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((20_000, 3)), columns=[*"yxz"])
    data["firm"] = [f"f{number}" for number in range(10_000)] * 2
    with run_explorer(data, "y ~ x") as screen:
        assert screen.press("f", [" + z + firm"], "enter").find_line("firm has 10,000 levels")
        assert get_marked_text(screen.press("escape")) == "firm"
        assert screen.press("enter", "a").controller.spec.formula == "y ~ x + z | firm"
        assert not screen.context.dialogs


def test_escape_cancels_a_slow_fit(monkeypatch):
    has_started, get_estimates = threading.Event(), Engine.get_estimates

    def block_until_cancelled(engine, spec, *arguments):
        while spec.weights:
            has_started.set()
            raise_if_cancelled()
        return get_estimates(engine, spec, *arguments)

    monkeypatch.setattr(Engine, "get_estimates", block_until_cancelled)
    monkeypatch.setattr(dispatcher, "_INTERRUPT_DELAY_SECONDS", 0)
    with run_explorer("wage1", "wage ~ educ") as screen:
        screen.press("W", ["exper"])
        enter, escape = make_key_events(["enter", "escape"])
        screen.run_coroutine(screen.app.on_event(enter))
        screen.run_coroutine(asyncio.to_thread(has_started.wait, 30))
        screen.run_coroutine(screen.app.on_event(escape))
        assert not screen.press().context.dialogs and screen.controller.spec.weights is None


@pytest.mark.parametrize(
    ("formula", "expected_item"),
    [
        ("wage ~ educ + exper + married + female", "married"),
        ("wage ~ exper", "exper"),
        ("log(wage) ~ educ + exper", "educ"),
    ],
)
def test_formula_edit_moves_cursor_into_model(formula, expected_item):
    with run_explorer("wage1", "wage ~ educ + exper") as screen:
        screen.select_variable("south").enter_formula(formula)
        assert screen.controller.variables.cursor_item == expected_item


def test_formula_edit_ends_initial_guess_without_comparing_with_it():
    with run_explorer(read_bundled_frame("food")) as screen:
        assert screen.find_line("guess")
        screen.enter_formula("log(income) ~ food_exp")
        assert "guess" not in screen.text and screen.controller.previous_spec is None
        assert screen.press("i").controller.previous_spec.formula == "log(income) ~ food_exp"
    with run_explorer(read_bundled_frame("food")) as screen:
        assert "guess" not in screen.press("f", "enter").text


def test_formula_edit_unsets_variable_of_interest_that_it_removes():
    with run_explorer("wage1") as screen:
        assert screen.enter_formula("wage ~ female").controller.settings.focus is None
        assert str(screen.press("u").controller.settings.focus) == "educ"
