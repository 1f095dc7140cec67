"""The export dialog, by key presses and clicks."""

import asyncio
import base64
import threading
from dataclasses import replace

import pandas as pd
import pytest

from tests.tui.app_driver import make_key_events, run_explorer
from tui_spec.data.catalog import load_catalog
from tui_spec.errors import InputError
from tui_spec.tui.features.export import dialog

pytestmark = pytest.mark.usefixtures("working_directory")


def select_options(screen, *options):
    for option in options:
        screen.click_text(f"○ {option}")
    return screen


def test_pinned_models_are_exported_as_latex(tmp_path):
    with run_explorer("wage1") as screen:
        pins = (screen.controller.spec, screen.toggle_terms("female").controller.spec)
        screen.controller.study.push_state(replace(screen.controller.state, pins=pins))
        screen.toggle_terms("south").press("x")
        assert "● 2 pinned" in screen.find_line("Models")
        select_options(screen, "LaTeX", "yes", "all but educ").press("enter", "enter")
        assert screen.find_line("Saved wage1-table.tex")
    latex = (tmp_path / "wage1-table.tex").read_text()
    assert r"schooling & 0.09203\rlap{$^{***}$} & 0.08746\rlap{$^{***}$} \\" in latex
    assert r"controls & some & yes \\" in latex
    assert "3 models were tried" in latex


def test_copy_sends_osc_52_and_dialog_keeps_options(monkeypatch):
    with run_explorer("wage1") as screen:
        written = []
        monkeypatch.setattr(screen.app._driver, "write", written.append)
        screen.press("x", "right", "right", "down", "right", "c")
        assert screen.find_line("clipboard")
        assert "● R" in screen.press("x").find_line("Language")
    (sequence,) = [text for text in written if text.startswith("\x1b]52;c;")]
    script = base64.b64decode(sequence[7:-1]).decode()
    assert "lm(log_wage ~ educ + exper + tenure, data)" in script
    assert "1 model was tried" in script


def test_export_counts_model_that_is_not_yet_displayed():
    with run_explorer("wage1") as screen:
        screen.select_variable("female").type_ahead("space", "x", "c")
        assert "0.08746" in screen.app.clipboard
        assert "2 models were tried" in screen.app.clipboard


def test_export_over_clipboard_limit_is_rejected():
    with run_explorer("wagepan") as screen:
        screen.press("x", "right", "c")
        assert screen.find_line("the clipboard takes")
        assert not screen.app.clipboard


def test_existing_file_is_overwritten_only_after_confirmation(tmp_path):
    (existing := tmp_path / "wage1-report.html").write_text("mine")
    with run_explorer("wage1") as screen:
        screen.press("x", "left", "enter", "enter")
        assert screen.find_line("wage1-report.html already exists.")
        screen.press("enter")
        assert existing.read_text() == "mine"
        assert screen.context.editor.text == "wage1-report.html"
        assert not screen.press("enter", "y").context.dialogs
    assert "<svg" in existing.read_text()


@pytest.mark.parametrize("text", ["absent/a.txt", "a" * 300, "."], ids=lambda text: text[:8])
def test_invalid_path_stays_in_the_editor(text):
    with run_explorer("wage1") as screen:
        screen.press("x", "enter", "ctrl+u", [text], "enter")
        assert screen.context.dialogs[-1].title == "Save the table as"
        assert screen.context.editor.text == text


def test_path_is_offered_again_after_a_failed_write(monkeypatch):
    def fail_to_write(*arguments):
        raise InputError("The disk is full.")

    monkeypatch.setattr(dialog, "save_study_export", fail_to_write)
    with run_explorer("wage1") as screen:
        assert screen.press("x", "enter", "ctrl+u", ["a.txt"], "enter").find_line("disk is full")
        assert screen.press("x", "enter").context.editor.text == "a.txt"


def test_source_data_file_is_never_overwritten(tmp_path):
    (data := tmp_path / "d.csv").write_bytes(content := load_catalog()["wage1"].path.read_bytes())
    with run_explorer("d.csv", "wage ~ educ") as screen:
        screen.press("x", "right", "enter", "ctrl+u", ["d.csv"], "enter")
        assert screen.find_line("d.csv is the data")
        screen.press("ctrl+u", ["e.csv"], "enter")
    assert data.read_bytes() == content
    rows = pd.read_csv("e.csv")
    assert (len(rows), set(rows.models_tried)) == (526, {1})


def test_script_for_dataframe_is_saved_with_data_copy(tmp_path):
    with run_explorer(pd.read_csv(load_catalog()["wage1"].path), "wage ~ educ") as screen:
        select_options(screen.press("x"), "code").press("enter", "ctrl+u", ["a.py"], "enter")
        assert screen.find_line("with a copy of its data in a.py.csv")
    assert list(pd.read_csv("a.py.csv")) == ["row", "wage", "educ"]


def test_views_are_updated_while_an_export_runs(monkeypatch):
    may_finish, save_export = threading.Event(), dialog.save_study_export

    def save_after_delay(*arguments):
        assert may_finish.wait(30)
        return save_export(*arguments)

    monkeypatch.setattr(dialog, "save_study_export", save_after_delay)
    with run_explorer("wage1") as screen:
        screen.select_variable("female").press("x", "enter")
        for event in make_key_events(["enter", "space", "2"]):
            screen.run_coroutine(screen.app.on_event(event))
        while "omit female" not in screen.text:
            assert screen.controller.has_unfinished_jobs
            screen.run_coroutine(asyncio.sleep(0.01))
        may_finish.set()
        assert screen.press().find_line("Saved wage1-table.txt")
