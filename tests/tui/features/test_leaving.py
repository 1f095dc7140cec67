"""No way of leaving the explorer loses work or an export without confirmation."""

import threading

import pytest

from tests.controller.support import simulate_full_disk
from tests.tui.app_driver import make_key_events, run_explorer
from tui_spec.tui.features.export import dialog


@pytest.mark.parametrize("keys", [["q"], ["ctrl+c"], ["ctrl+q"], ["d", "ctrl+c"], ["o", "enter"]])
def test_leaving_requires_confirmation_while_autosave_fails(keys):
    with run_explorer("wage1", "wage ~ educ") as screen, simulate_full_disk():
        original = screen.controller
        assert screen.toggle_terms("exper").press(*keys).find_line("Discard it")
        screen.press("ctrl+c", "n")
        assert screen.app.is_running and screen.controller is original
        assert screen.controller.spec.formula == "wage ~ educ + exper"


def test_other_dataset_opens_after_confirmed_discard():
    with run_explorer("wage1", "wage ~ educ") as screen, simulate_full_disk():
        original = screen.controller
        assert screen.toggle_terms("exper").press("o", "enter", "y").controller is not original


@pytest.mark.parametrize("leave", ["q", "ctrl+c", "signal"])
def test_export_finishes_before_exit(tmp_path, monkeypatch, leave):
    may_finish, save_export = threading.Event(), dialog.save_study_export

    def save_after_delay(*arguments):
        assert may_finish.wait(30)
        return save_export(*arguments)

    async def save_and_leave():
        for event in make_key_events(["enter"] if leave == "signal" else ["enter", leave]):
            await screen.app.on_event(event)
        if leave == "signal":
            screen.app.exit()
        threading.Timer(1.5, may_finish.set).start()  # longer than the scheduler's stop timeout

    monkeypatch.setattr(dialog, "save_study_export", save_after_delay)
    monkeypatch.chdir(tmp_path)
    with run_explorer("wage1", "wage ~ educ") as screen:
        screen.press("x", "enter")
        screen.run_coroutine(save_and_leave())
        screen.press()
        assert screen.app._exit
    assert "schooling" in (tmp_path / "wage1-table.txt").read_text()
