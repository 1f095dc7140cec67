"""The guided tour."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.tui.app_driver import run_explorer
from tests.tui.support import read_bundled_frame, wait_for_autosave
from tui_spec.study.filesystem import get_state_directory

STEP_KEYS = ("space", "2", "u", "enter", "3", "enter")


def get_tour_text(screen):
    """Return the text of the tour's dialog as one line."""
    text = screen.text.partition("Guided tour ·")[2].partition("\n")[2].partition("╰")[0]
    return " ".join(text.replace("│", " ").split())


def read_autosaves():
    return {path: path.read_bytes() for path in get_state_directory().rglob("*.study")}


def test_tour_from_picker_shows_statsmodels_values_in_seven_keys():
    frame = read_bundled_frame("edu_inc").assign(y=lambda rows: np.log(rows.faminc))
    formulas = ("y ~ he + we", "y ~ he", "we ~ he", "y ~ he + we + xtra_x5 + xtra_x6")
    full, short, auxiliary, overfitted = (smf.ols(text, frame).fit() for text in formulas)
    vif = 1 / (1 - smf.ols("he ~ we + xtra_x5 + xtra_x6", frame).fit().rsquared)
    expected_values = [
        [full.params.he],
        [full.params.he, short.params.he],
        [short.params.he - full.params.he, full.params.we, auxiliary.params.he],
        [full.bse.he],
        [full.bse.he, overfitted.bse.he],
        [vif],
    ]
    with run_explorer() as screen:
        screen.press("t")
        for key, expected in zip(STEP_KEYS, expected_values, strict=True):
            text = get_tour_text(screen)
            numbers = re.findall(r"\d+\.\d+", text)
            for number, value in zip(numbers, expected, strict=True):
                assert number == f"{value:.{len(number.partition('.')[2])}f}"
            assert f"Press {key} " in text and text.endswith(".")
            assert numbers[-1] in screen.text.partition("Guided tour ·")[0]
            screen.press(key)
        assert screen.find_line("open a dataset")
    assert not read_autosaves()


@pytest.mark.parametrize("keys", [STEP_KEYS, ("space", "left", "escape"), ("space", "q")])
def test_tour_restores_open_work_and_keeps_autosave(keys):
    with run_explorer("edu_inc") as screen:
        wait_for_autosave(screen.toggle_terms("kl6").press("p", "u", "3"))
        expected_text, expected_files = screen.text, read_autosaves()
        assert len(expected_files) == 1
        assert "kl6" not in screen.run_palette_item("tour").lines[1]
        assert screen.type_ahead(*keys).text == expected_text
        assert read_autosaves() == expected_files
        assert screen.press("U").controller.state.pins


def test_quitting_during_tour_keeps_autosave():
    with run_explorer("wage1") as screen:
        wait_for_autosave(screen.toggle_terms("female"))
        expected_paths = set(read_autosaves())
        screen.press("o", "home", "enter", "space")
        assert screen.find_line("2 of 6")
        assert not screen.press("ctrl+c").app.is_running
    assert set(read_autosaves()) == expected_paths
    with run_explorer("wage1") as screen:
        assert wait_for_autosave(screen).press("O").find_line("● female")
