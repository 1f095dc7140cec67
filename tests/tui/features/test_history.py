"""The History view, by key presses."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.tui.app_driver import run_explorer
from tests.tui.support import INITIAL_FORMULA, get_history_rows
from tui_spec.study.history import MAX_NOTE_LENGTH

pytestmark = pytest.mark.usefixtures("wage_frame")


def test_history_lists_coefficient_and_criterion_of_each_model(wage_frame):
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper", "female", "exper").press("h")
        terms = ["educ", "educ + exper", "educ + exper + female", "educ + female"]
        for row, regressors in zip(get_history_rows(screen), terms, strict=True):
            expected = smf.ols(f"np.log(wage) ~ {regressors}", wage_frame).fit()
            bic = np.log(expected.ssr / 526) + len(expected.params) * np.log(526) / 526
            aic = np.log(expected.ssr / 526) + 2 * len(expected.params) / 526
            expected_cells = [
                f"{expected.params.educ:#.4g}",
                f"{expected.bse.educ:#.4g}",
                "526",
                f"{expected.rsquared_adj:.4f}",
                f"−{-aic:.4f}",
                f"−{-bic:.4f}",
            ]
            assert row[-6:] == expected_cells
        assert get_history_rows(screen)[3][:3] == ["▸4", "−", "exper"]


def test_history_row_is_pinned_annotated_and_restored():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper", "female").press(
            "h", "up", "p", "n", ["[/b] is <mine>"], "enter"
        )
        assert screen.controller.spec.formula == "log(wage) ~ educ + exper + female"
        assert [pin.formula for pin in screen.controller.state.pins] == ["log(wage) ~ educ + exper"]
        assert get_history_rows(screen)[1][0] == "2◆✎"
        assert screen.find_line("✎ [/b] is <mine>")
        screen.press("enter")
        assert (get_history_rows(screen)[1][0], len(get_history_rows(screen))) == ("▸2◆✎", 3)
        assert "exper" in screen.lines[1] and "female" not in screen.lines[1]
        screen.press("u")
        assert "female" in screen.lines[1]


def test_note_over_the_length_limit_stays_in_the_editor():
    note = "a" * (MAX_NOTE_LENGTH + 1)
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.press("n").call_in_app(lambda: screen.context.editor.set_text(note))
        assert screen.press("enter").find_line("2,001")
        assert screen.context.editor.text == note


def test_ranking_groups_by_outcome_weights_and_sample():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("female").enter_formula("wage ~ educ").toggle_terms("female")
        for operator in ("<", ">="):  # two disjoint samples
            screen.press("w", "ctrl+u", [f"exper {operator} 14"], "enter")
        screen.press("h", "v")
        assert [(row[0].strip("▸"), row[-1]) for row in get_history_rows(screen)] == list(
            zip("214356", "AABBCD", strict=True)
        )


def test_long_history_scrolls_at_any_terminal_size():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        study = screen.controller.study
        (first,) = study.history.values()
        for row in range(1500):
            spec = replace(first.spec, excluded_rows=(row,))
            study.history[spec.key] = replace(first, spec=spec)
        screen.press("h", "end")
        assert "0.08274" in screen.find_line(" 1501 ")
        for size in ((30, 8), (50, 12), (120, 30)):
            assert screen.resize_terminal(*size).press("pageup", "v").app.is_running
