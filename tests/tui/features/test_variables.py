"""The variable list, by key presses."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import read_bundled_frame
from tui_spec.data.catalog import load_catalog
from tui_spec.text.numbers import format_fit_statistic, format_number


def test_column_statistics_use_filtered_rows():
    women = pd.read_csv(load_catalog()["wage1"].path).query("female == 1 and educ > 11")
    with run_explorer("wage1", "wage ~ educ", where="female == 1 and educ > 11") as screen:
        assert screen.find_line(f"{women.educ.min()} to {women.educ.max()}")
        assert screen.press("d").find_line(f"mean {format_number(women.educ.mean())}")
        assert screen.find_line(f"{len(women)} selected observations")


def test_preview_equals_change_after_toggle():
    data = read_bundled_frame("wage1")
    before, after = (smf.ols(f"wage ~ {x}", data).fit() for x in ("educ", "educ + tenure"))
    with run_explorer("wage1", "wage ~ educ", size=LARGE_SIZE) as screen:
        assert screen.controller.study.format_disclosure() == "1 model was tried."
        assert "if toggled" not in screen.text
        screen.press(",", "p", "escape")
        assert screen.controller.study.preview_count > 10
        assert format_fit_statistic(
            (after.bic - before.bic) / 526, signed=True
        ) in screen.find_line("○ tenure ")
        difference = after.params["educ"] - before.params["educ"]
        assert format_number(difference, 2, signed=True) in screen.press("*").find_line("○ tenure ")


def test_find_menu_searches_five_thousand_columns():
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((30, 5000))).add_prefix("v")
    with run_explorer(data, "v0 ~ v1") as screen:
        assert screen.toggle_terms("v4321").find_line("v0 ~ v1 + v4321")


def test_details_show_range_and_missing_count():
    with run_explorer("bwght") as screen:
        screen.select_variable("fatheduc")
        assert screen.find_line("1 to 18") and screen.find_line("196 missing")
