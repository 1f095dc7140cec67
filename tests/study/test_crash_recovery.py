"""Kills the program on a pseudo-terminal, and resumes its autosave."""

import signal
import time

import pytest

from benchmarks.pseudo_terminal import TUI_SPEC_EXECUTABLE, PseudoTerminal
from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.storage import read_study_file


def read_autosaves():
    return [read_study_file(path) for path in get_state_directory().glob("studies/*.study")]


def count_saved_entries():
    return [len(file.history) for file in read_autosaves()]


def send_keys(terminal, keys, expected_text):
    terminal.send_keys(keys)
    terminal.wait_for_text(expected_text)


@pytest.mark.parametrize(
    "signal_number", [signal.SIGKILL, signal.SIGHUP], ids=lambda signal_number: signal_number.name
)
def test_history_is_resumed_after_process_is_killed(csv_path, signal_number):
    with PseudoTerminal([TUI_SPEC_EXECUTABLE, csv_path, "y ~ x"]) as terminal:
        terminal.wait_for_text("1 model tried")
        send_keys(terminal, "/w\r ", "2 models tried")
        send_keys(terminal, "nworth keeping\r/region\r ", "3 models tried")
        # Saves are asynchronous, so under load they can lag behind the screen.
        deadline = time.monotonic() + 30
        while count_saved_entries() != [3] and time.monotonic() < deadline:
            terminal.drain_output(0.02)
        send_keys(terminal, "/z\r ", "4 models tried")  # the last key press, which may be lost
        terminal.process.send_signal(signal_number)
        terminal.wait_for_exit()

    with PseudoTerminal([TUI_SPEC_EXECUTABLE, csv_path]) as terminal:
        terminal.wait_for_text("Press O to resume")
        send_keys(terminal, "O", "Resumed.")
        send_keys(terminal, "h\x1b[Hj", "✎ worth keeping")
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 0
    (file,) = read_autosaves()
    entries = [(entry.model.formula, entry.note) for entry in file.history]
    assert entries[:3] == [
        ("y ~ x", ""),
        ("y ~ x + w", "worth keeping"),
        ("y ~ x + w + region", ""),
    ]
    assert entries[3:] in ([], [("y ~ x + w + region + z", "")])
