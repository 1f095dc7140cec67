"""Rendering at any terminal size, with unusual models and with untrusted text."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.analysis.panel_data import make_panel_data
from tests.confounded_data import make_confounded_data
from tests.tui.app_driver import LARGE_SIZE, SMALL_SIZE, run_explorer
from tests.tui.support import get_table_cells
from tui_spec.text.numbers import format_number
from tui_spec.tui.app.panel import Panel
from tui_spec.tui.core.theme import LineState

TAB_KEYS = "1 2 22 222< 2222 3 3v 3vv 33 333 3333 33333 333333 3333333 X p4 p44 h 5"
DIALOG_KEYS = "s d ? ! x H J t e f C C\n b b\n o , z"
PLOT_TITLES = [
    "Residuals vs fitted",
    "Residuals vs x",
    "Q–Q plot",
    "Added-variable plot",
    "Residuals vs time",
]


def get_line_states(screen):
    return {state for panel in screen.app.query(Panel) for _, state in panel.viewport.lines}


@pytest.mark.parametrize("keys", f"{TAB_KEYS} {DIALOG_KEYS}".split(" "))
def test_every_screen_renders_at_any_terminal_size(keys):
    with run_explorer("wagepan", "lwage ~ union + educ + exper", time="year", panel="nr") as screen:
        screen.toggle_terms("married").press(*("enter" if key == "\n" else key for key in keys))
        before = screen.text
        for size in [(1, 1), (130, 3), (3, 30), (20, 9), (80, 24)]:
            assert screen.resize_terminal(*size).app.is_running
        assert screen.lines[:2] == before.splitlines()[:2]


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("log(y) ~ x + lag(z) + region | unit", {"se": "cluster:unit", "weights": "w"}),
        ("y ~ x + z | unit + year", {"se": "hac", "restrict": "x + z = 0", "where": "x > 2"}),
    ],
)
def test_every_view_renders_with_clusters_weights_and_fixed_effects(formula, options):
    with run_explorer(make_panel_data(), formula, time="year", panel="unit", **options) as screen:
        screen.press("p").toggle_terms("w").select_variable("x")
        for name in PLOT_TITLES:
            assert "┤" in screen.run_palette_item(f"Diagnostics: {name}").text, name
        assert "χ²" in screen.press("]").find_line(" White ")
        assert "Cook's D" in screen.press("]").text or "largest residuals" in screen.text
        assert "+ x^2" in screen.press("H").text
        assert len(get_table_cells(screen.press("escape", "4", "v"), "hold-out RMSE")) == 2
        assert "●" in screen.press("5").find_line("┈")


@pytest.mark.parametrize("size", [SMALL_SIZE, LARGE_SIZE, (50, 14)])
def test_every_view_renders_degenerate_models(size):
    options = {"se": "cluster:firm", "weights": "w"}
    formulas = [
        "y ~ 1",
        "y ~ 0 + region",
        "y ~ x*region + incomplete | firm + year",
        "x ~ I(2*x) + z",
    ]
    with run_explorer(make_confounded_data(), "y ~ x", size=size, **options) as screen:
        for formula in formulas:
            screen.press("p").enter_formula(formula)
            for key in ("2", "right", *"2<2<>23vv", "right", "v", "1"):
                assert "Working" not in screen.press(key).text
                assert screen.context.message is None


def test_no_panel_stays_stale_after_typed_ahead_toggles_on_large_data():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.standard_normal((120_000, 4)), columns=["y", "a", "b", "c"])
    expected = smf.ols("y ~ a + c", data).fit()
    with run_explorer(data, "y ~ a", size=LARGE_SIZE) as screen:
        screen.type_ahead("j", "space", "j", "space", "k", "space")
        assert screen.find_line(format_number(expected.params["c"]))
        assert screen.find_line("b →")
        assert LineState.STALE not in get_line_states(screen)


def test_eight_coefficients_and_diagnostics_fit_80_by_24():
    terms = ["educ", "exper", "tenure", "female", "married", "smsa", "south"]
    with run_explorer("wage1", "log(wage) ~ " + " + ".join(terms)) as screen:
        for text in ("││ (intercept)", *(f"││ {term}" for term in terms), "RESET", "BIC", "VIF"):
            assert screen.find_line(text)


def test_screen_is_restored_after_extreme_resizes():
    with run_explorer("wage1") as screen:
        first = screen.lines
        for size in ((1, 1), (5, 3), (20, 6), (43, 12), (60, 15), (300, 5), (10, 90)):
            assert len(screen.resize_terminal(*size).lines) == size[1]
        assert screen.resize_terminal(*SMALL_SIZE).lines[:12] == first[:12]


def test_markup_and_escape_sequences_in_data_are_displayed_literally():
    untrusted_names = ["[/x]", "2014 [YR2014]", "[@click=app.quit]a", "\x1b[31mred\x1b]0;title\x07"]
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((9, 4)), columns=untrusted_names)
    data["g"] = ["\x1b[2J", "[b]bold", "\x9b0m"] * 3
    with run_explorer(
        data, "`[/x]` ~ `2014 [YR2014]` + `[@click=app.quit]a` + g", LARGE_SIZE
    ) as screen:
        assert screen.find_line("││ 2014 [YR2014]") and screen.find_line('g["[b]bold"]')
        for keys in ("", "d", "s", "t", "f", "2", "3", "4", "5"):
            assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", screen.press(*keys).text)
            screen.press("escape")
