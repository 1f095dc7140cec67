"""The data browser and the read options."""

import re

import numpy as np
import pandas as pd

from tests.tui.app_driver import run_explorer


def test_overriding_read_option_reloads_file_and_keeps_study(tmp_path):
    (path := tmp_path / "a.csv").write_text("Title\n\ny;x\n1,5;2\n3,5;7\n2,5;NA\n7,5;4\n9,5;1\n")
    with run_explorer(path, "y ~ x") as screen:
        screen.press("R")
        assert "semicolon" in screen.find_line("Separator") and "comma" in screen.find_line(
            "Decimal"
        )
        screen.click_text("Missing").press("7", "enter")
        assert screen.find_line("N = 3 of 5") and screen.find_line("y ~ x")
        assert screen.press("R", "end").find_line("NA × 1")


def test_read_option_that_fails_stays_in_the_editor(tmp_path):
    (path := tmp_path / "a.csv").write_text("y,x\n1,2\n3,7\n2,3\n7,4\n9,1\n")
    with run_explorer(path, "y ~ x") as screen:
        screen.press("R").click_text("Header line").press(["two"], "enter")
        assert screen.find_line("must be an integer") and screen.context.editor.text == "two"
        screen.press("escape").click_text("Text columns").press(["xx"], "enter")
        assert screen.context.message.is_error and screen.context.editor.text == "xx"
        screen.press("backspace", "enter")
        assert not screen.context.dialogs
        assert screen.controller.dataset.read_report.options.text_columns == ("x",)


def test_browser_jumps_to_any_of_a_million_rows():
    rows = np.arange(1_000_000)
    with run_explorer(pd.DataFrame({"y": rows % 7, "x": rows * 3}), "y ~ x") as screen:
        screen.press("d", "end")
        assert screen.find_line("x = 2999997") and screen.find_line("std. dev. 866,026")
        assert re.search("mean 1,499,99[89] ", screen.text)  # a tie, which rounds either way
        assert screen.press(":", ["500,001"], "enter").find_line("x = 1500000")
