"""Saving and resuming studies, by key presses."""

from pathlib import Path

import pytest

from tests.controller.support import simulate_full_disk
from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import INITIAL_FORMULA, get_history_rows, wait_for_autosave
from tui_spec.data.read_options import ReadOptions
from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.storage import open_study, read_study_file

pytestmark = pytest.mark.usefixtures("wage_frame")


def list_formulas(study):
    return [entry.spec.formula for entry in study.history.values()]


def test_reopening_offers_autosave_and_one_key_resumes_it():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper", "female").press("n", ["kept"], "enter")
        before = screen.controller.study
    with run_explorer("wages.csv") as screen:
        assert wait_for_autosave(screen).find_line("Press O to resume (3 models, a moment ago)")
        screen.press("O")
        assert "3 models tried" in screen.lines[0]
        assert (screen.controller.state, screen.controller.study.history) == (
            before.state,
            before.history,
        )
    assert len(list(get_state_directory().glob("studies/*"))) == 1


def test_declined_autosave_can_be_resumed_later():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper")
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        wait_for_autosave(screen).toggle_terms("female")
        assert "to resume" not in screen.text
        assert "log(wage) ~ educ + exper" in screen.press("O").find_line("2 models, a moment ago")
        screen.press("enter")
        assert list_formulas(screen.controller.study) == [
            INITIAL_FORMULA,
            f"{INITIAL_FORMULA} + exper",
            f"{INITIAL_FORMULA} + female",
        ]


def test_resume_reloads_with_saved_read_options():
    with run_explorer("wages.csv", INITIAL_FORMULA, read=ReadOptions(last_line=101)) as screen:
        screen.toggle_terms("exper")
    with run_explorer("wages.csv") as screen:
        wait_for_autosave(screen).press("O")
        assert "N = 100 " in screen.lines[0] and "2 models tried" in screen.lines[0]
        assert screen.controller.study.path is None
    assert len(list(get_state_directory().glob("studies/*"))) == 1


def test_resume_on_changed_data_warns_and_marks_stale_entries(wage_frame):
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper", "female", "exper")
    wage_frame.assign(educ=wage_frame.educ * 2).drop(columns="exper").to_csv(
        "wages.csv", index=False
    )
    with run_explorer("wages.csv") as screen:
        assert wait_for_autosave(screen).press("O").find_line("values differ in educ")
        screen.press("h")
        assert "data changed" in screen.lines[1]
        assert [row[1] == "†" for row in get_history_rows(screen)] == [True, True, True, False]
        assert screen.press("up", "enter").find_line("cannot be estimated on the current data")
        assert "0.08274" in get_history_rows(screen)[0]
        assert "0.04137" in get_history_rows(screen.press("home", "enter"))[0]


def test_navigation_without_edits_writes_no_autosave():
    with run_explorer("wages.csv", size=LARGE_SIZE) as screen:
        screen.press("j", "j", "h", "v", "?", "escape")
        assert screen.press("O").find_line("There is no earlier work on wages.csv")
    assert not (get_state_directory() / "studies").exists()


def test_save_as_requires_confirmation_to_overwrite():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        assert screen.press("S", "enter").find_line("tui-spec wages.study")
        screen.toggle_terms("exper").press("S", "enter")
        assert screen.find_line("Replace wages.study (1 model")
        screen.press("enter")
        assert len(read_study_file(Path("wages.study")).history) == 1
        assert screen.context.editor.text == "wages.study"
        assert not screen.press("enter", "y").context.dialogs
        assert screen.press("S", "ctrl+u", ["absent/a"], "enter").find_line("Cannot save")
        assert screen.context.editor.text == "absent/a"
    with run_explorer("wages.study") as screen:
        assert "2 models tried" in wait_for_autosave(screen).lines[0]
        assert "to resume" not in screen.text


def test_overwriting_study_saved_by_another_explorer_warns():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        screen.press("S", "enter")
    with run_explorer("wages.study") as first:
        first.toggle_terms("exper")
        with run_explorer("wages.study") as second:
            second.toggle_terms("female").press("S", "enter", "y")
        assert first.press("S", "enter").find_line("was saved by another explorer")
        first.press("n", "escape", "ctrl+p", ["open a study on"], "enter", ["wages"], "enter")
        first.press("S", "enter", "y")
    assert len(open_study("wages.study").study.history) == 3


def test_study_of_dataframe_is_resumed(wage_frame):
    with run_explorer(wage_frame, INITIAL_FORMULA) as screen:
        screen.toggle_terms("exper")
    with run_explorer(wage_frame) as screen:
        assert "2 models tried" in wait_for_autosave(screen).press("O").lines[0]


def test_autosave_failure_and_recovery_are_reported():
    with run_explorer("wages.csv", INITIAL_FORMULA) as screen:
        wait_for_autosave(screen.toggle_terms("exper"))
        with simulate_full_disk():
            wait_for_autosave(screen.toggle_terms("female"))
            assert screen.find_line("Saving failed: No space left on device.")
            assert "saving failed" in screen.press("j").lines[1]
            assert screen.press("q").find_line("Discard it")
            (path,) = get_state_directory().glob("studies/*")
            assert len(read_study_file(path).history) == 2
        wait_for_autosave(screen.press("escape").toggle_terms("tenure"))
        assert "saving failed" not in screen.text
        assert len(read_study_file(path).history) == 4
