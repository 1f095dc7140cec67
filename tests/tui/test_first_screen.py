"""The screen that the explorer opens on: its table, panels, captions and footer."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tests.tui.support import get_panel_cells, read_bundled_frame
from tui_spec.text.numbers import format_number
from tui_spec.text.sentences import build_sentence
from tui_spec.text.styles import GROUP_STYLES
from tui_spec.tui.core.theme import THEME_COLORS, LineState, get_rich_style
from tui_spec.tui.core.workspace import PanelName

FORMULA = "log(wage) ~ educ + exper + tenure"
LONG_FORMULA = f"{FORMULA} + female + married + nonwhite + numdep + smsa + northcen + south + west"


def list_spans(screen, panel_name):
    viewport = screen.app._painter.panels[panel_name].viewport
    return [span for line, _ in viewport.lines for span in line]


def test_table_shows_estimate_standard_error_t_p_marks_and_vif_at_80_by_24():
    data = read_bundled_frame("wage1")
    expected = smf.ols("np.log(wage) ~ educ + exper + tenure + female", data).fit()
    vif = 1 / (1 - smf.ols("exper ~ educ + tenure + female", data).fit().rsquared)
    with run_explorer("wage1", FORMULA) as screen:
        screen.toggle_terms("female")
        assert re.search(r"coef\. +std\. err\. +t +p +VIF", screen.text)
        assert get_panel_cells(screen, "exper")[:7] == [
            "▲",
            format_number(expected.params["exper"]),
            format_number(expected.bse["exper"]),
            f"{expected.tvalues['exper']:.2f}",
            f"{expected.pvalues['exper']:.3f}",
            "***",
            f"{vif:.2f}",
        ]
        assert get_panel_cells(screen, "educ")[0] == "▼"
        assert get_panel_cells(screen, "female")[0] == "new"
        rows = [screen.find_line(f"││ {name} ") for name in ("educ", "exper", "tenure", "female")]
        assert len({tuple(m.start() for m in re.finditer(r"\.", row)) for row in rows}) == 1
        assert f"{-100 * np.expm1(expected.params['female']):.0f}%" in screen.text
        assert screen.lines[0].strip().endswith("OLS · N = 526 · conventional SE · 2 models tried")
        for label in ("RESET", "Jarque–Bera", "Breusch–Pagan", "AIC per observation"):
            assert screen.find_line(label)


def test_zoom_shows_change_column_and_returns_to_variable_list():
    data = read_bundled_frame("wage1")
    before, after = (smf.ols(f"wage ~ {x}", data).fit() for x in ("educ", "educ + tenure"))
    change = format_number(after.params["educ"] - before.params["educ"], 3, signed=True)
    with run_explorer("wage1", "wage ~ educ") as screen:
        first = screen.toggle_terms("tenure").lines
        assert change in screen.press("z").find_line("│ educ ▲")
        assert screen.press("z").lines == first


def test_clipped_panels_show_position_and_name_the_key_for_the_rest():
    with run_explorer("wage1", LONG_FORMULA) as screen:
        assert screen.find_line("! interpretation · 8 of 12 · z zoom")
        assert screen.find_line("7 of 12 · ! all")
        assert re.search(r"╰─* 12 of \d\d ─╯", screen.text)
        assert screen.lines[1].rstrip().endswith("…  f more")
        assert screen.press("z").find_line("│ west")
        assert screen.press("z", "!").find_line("Interpretation")
        assert screen.press("end").find_line("AIC = ln(SSE/N) + 2K/N")
        assert screen.find_line("root MSE") and screen.find_line("*** p<0.01")


def test_interpretation_that_does_not_fit_ends_in_an_ellipsis():
    with run_explorer("wage1", f"{FORMULA} + female + married") as screen:
        assert screen.find_line("││ A ") and screen.find_line("! more ─╯")
        assert screen.lines[11].rstrip("│ ").endswith("…")


def test_fit_panel_follows_clustered_fixed_effects():
    options = {"se": "cluster:nr", "time": "year", "panel": "nr"}
    with run_explorer("wagepan", "lwage ~ union + married | nr", **options) as screen:
        assert str(read_bundled_frame("wagepan").nr.nunique()) in screen.find_line("│ clusters")
        assert screen.find_line("│ within R²") and "│ Jarque–Bera" not in screen.text


def test_fit_panel_spells_out_its_longest_test_name():
    with run_explorer("phillips", "inf ~ unem", time="year") as screen:
        assert re.search(r"Breusch–Godfrey +[\d.]+ +p[=<]0\.\d{3}", screen.text)


def test_vif_is_flagged_only_for_collinearity_with_other_variables():
    with run_explorer("wage1", "wage ~ educ + exper + exper^2") as screen:
        vif = get_panel_cells(screen, "exper^2")[-2]
        assert float(vif) > 10
        screen.enter_formula("wage ~ educ*female")
        assert float(get_panel_cells(screen, "educ:female")[-2]) > 10
    with run_explorer("mlb1", "log(salary) ~ years + gamesyr + hrunsyr + rbisyr") as screen:
        assert re.search(r"\d\d\.\d!", screen.find_line("││ rbisyr"))


@pytest.mark.parametrize(("suffix", "expected"), [("", "good"), (" + educ:nonwhite", "muted")])
def test_preview_does_not_reward_dropping_a_term_of_an_interaction(suffix, expected):
    with run_explorer("wage1", f"wage ~ educ + nonwhite{suffix}", size=LARGE_SIZE) as screen:
        screen.press(",", "p", "escape")
        viewport = screen.app._painter.panels[PanelName.VARIABLES].viewport
        line = next(line for line, _ in viewport.lines if (" nonwhite", "strong") in line)
        assert line[-1][0].startswith("−") and line[-1][1] == expected


def test_footer_lists_primary_commands_at_80_columns_and_more_when_wider():
    with run_explorer("wage1", FORMULA) as screen:
        assert screen.lines[-1].strip() == (
            "space toggle  f formula  M model  p pin  x export  ^p commands  ? help  q quit"
        )
        assert "/ find  t transform  u undo" in screen.resize_terminal(120, 40).lines[-1]
        assert screen.click_text("f formula").context.dialogs


def test_compare_tab_hides_variable_list_and_names_the_variable_that_space_toggles():
    with run_explorer("wage1", FORMULA, size=(120, 40)) as screen:
        screen.select_variable("female").press("4")
        assert "Variables" not in screen.text and "space toggle female" in screen.lines[-1]
        assert screen.press("space").find_line("tenure + female")
        assert screen.press("escape").find_line("Variables")


def test_message_keeps_styles_of_names_and_keys():
    message = build_sentence(t"Press {'u':key} to restore {'educ':name}.\nExcerpt")
    with run_explorer("wage1", FORMULA) as screen:
        screen.call_in_app(lambda: screen.context.show_message(message, is_error=True))
        screen.call_in_app(lambda: screen.context.show_message("Removed.", prepend=True))
        assert {("u", "key"), ("educ", "name")} <= {*list_spans(screen.press(), PanelName.ADVICE)}
        assert screen.lines[-2].strip() == "! Removed. Press u to restore educ."


@pytest.mark.parametrize("theme_name", THEME_COLORS)
def test_name_key_and_group_styles_are_distinct(theme_name):
    name, key, plain = (
        get_rich_style(theme_name, s, LineState.NORMAL) for s in ("name", "key", "")
    )
    assert len({name.color, key.color, plain.color}) == 3
    assert len({(style.bold, style.italic) for style in (name, key, plain)}) == 3
    colors = {get_rich_style(theme_name, style, LineState.NORMAL).color for style in GROUP_STYLES}
    assert len(colors) == 6
