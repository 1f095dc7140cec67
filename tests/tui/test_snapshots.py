"""Each screen against its stored picture."""

from dataclasses import dataclass

import pytest

from tests.tui.app_driver import LARGE_SIZE, SMALL_SIZE, make_strict_app, press_keys

SIZES = {"small": SMALL_SIZE, "medium": (120, 40), "wide": (160, 48), "large": LARGE_SIZE}
SMALL_ONLY = ("small",)
HOUSE_FORMULA = "log(price) ~ log(lotsize) + log(sqrft) + bdrms + colonial"
SEARCH_FORMULA = (
    "log(wage) ~ nonwhite + educ + exper + tenure + female + married + smsa + south + west"
)


@dataclass(frozen=True)
class Scenario:
    data: str | None
    keys: list
    formula: str | None = None
    size_names: tuple = ("small", "large")


def get_select_keys(name):
    return ["/", [name], "enter"]


def get_toggle_keys(name):
    return [*get_select_keys(name), "space"]


COLLINEARITY_KEYS = [*get_select_keys("rbisyr"), "3"]
RESTRICTION_KEYS = ["=", ["exper = tenure"], "enter"]
HISTORY_KEYS = [
    *get_toggle_keys("female"),
    *["n", ["The gap barely moves educ"], "enter"],
    *get_toggle_keys("married"),
    *get_toggle_keys("tenure"),
    *["w", ["female == 1"], "enter", "h", "up", "up", "up", "p"],
]
CLUSTERED_PANEL_KEYS = [*get_select_keys("nr"), "a", "e", "c", "enter"]
MANY_PINS_KEYS = [
    key
    for name in ("faminc", "fatheduc", "male", "parity")
    for key in ("p", *get_toggle_keys(name))
]
SCENARIOS = {
    "model": Scenario("wage1", get_toggle_keys("female"), size_names=tuple(SIZES)),
    "light": Scenario("mlb1", [",", "t", "escape"], size_names=tuple(SIZES)),
    "many_terms": Scenario("wage1", [], f"{SEARCH_FORMULA} + numdep + construc", SMALL_ONLY),
    "zoomed_table": Scenario("wage1", [*get_toggle_keys("female"), "z"], size_names=SMALL_ONLY),
    "summary": Scenario("wage1", [*get_toggle_keys("female"), "!"], size_names=SMALL_ONLY),
    "model_menu": Scenario("wagepan", [*CLUSTERED_PANEL_KEYS, "M"], size_names=SMALL_ONLY),
    "fixed_effects_menu": Scenario("wagepan", ["M", "a"], "lwage ~ union | year", SMALL_ONLY),
    "standard_errors": Scenario("wage1", ["e"], size_names=SMALL_ONLY),
    "weights": Scenario("food", ["W"], size_names=SMALL_ONLY),
    "formula_error": Scenario("wage1", ["f", [" + edcu"], "enter"], size_names=SMALL_ONLY),
    "restriction_error": Scenario(
        "wage1", ["=", ["educ + female = 1"], "enter"], size_names=SMALL_ONLY
    ),
    "one_sided_test": Scenario("wage1", ["=", ["b3 > 0"], "enter"], size_names=SMALL_ONLY),
    "term_selection": Scenario("wage1", ["J", "down", "space"], size_names=SMALL_ONLY),
    "compare_many": Scenario("bwght", [*MANY_PINS_KEYS, "4"], "bwght ~ cigs"),
    "coefficient_plot": Scenario(
        "wage1", ["p", *get_toggle_keys("female"), "4", "4"], size_names=SMALL_ONLY
    ),
    "scatter_groups": Scenario(
        "wage1", [*get_select_keys("educ"), "s"], "log(wage) ~ educ*female + exper"
    ),
    "tests": Scenario(
        "hprice1", ["ctrl+p", ["Diagnostics: Tests"], "enter"], HOUSE_FORMULA, SMALL_ONLY
    ),
    "tour": Scenario("wage1", ["ctrl+p", ["tour"], "enter", "space", "2"], size_names=SMALL_ONLY),
    "help_search": Scenario("wage1", ["?", "/", ["hetero"]], size_names=SMALL_ONLY),
    "panel": Scenario("wagepan", CLUSTERED_PANEL_KEYS),
    "picker": Scenario(None, []),
    "transform": Scenario("food", ["t"]),
    "formula": Scenario("wage1", ["f", [" + no"]]),
    "scatter": Scenario("food", ["t", "s", "s"]),
    "data": Scenario("bwght", ["d"]),
    "help": Scenario("wage1", ["?"]),
    "palette": Scenario("wage1", ["ctrl+p", ["heterosk"]]),
    "decomposition": Scenario("wage1", [*get_toggle_keys("female"), "2"], size_names=SMALL_ONLY),
    "decomposition_with_dropped_rows": Scenario(
        "bwght", [*get_toggle_keys("fatheduc"), "2"], size_names=("large",)
    ),
    "confounder": Scenario("wage1", [*"222<>"]),
    "collinearity": Scenario("mlb1", COLLINEARITY_KEYS),
    "correlation_matrix": Scenario("mlb1", [*COLLINEARITY_KEYS, "v"], size_names=SMALL_ONLY),
    "correlation_slider": Scenario("mlb1", [*COLLINEARITY_KEYS, "right"], size_names=SMALL_ONLY),
    "joint_test": Scenario("wage1", RESTRICTION_KEYS, size_names=SMALL_ONLY),
    "restricted": Scenario("wage1", [*RESTRICTION_KEYS, "i"], size_names=SMALL_ONLY),
    "fitted": Scenario("hprice1", ["ctrl+p", ["rvfplot"], "enter"], HOUSE_FORMULA),
    "influence": Scenario("hprice1", ["X"], HOUSE_FORMULA),
    "compare": Scenario("hprice1", ["p", *get_toggle_keys("assess"), "4"], HOUSE_FORMULA),
    "predict": Scenario("hprice1", ["5"], HOUSE_FORMULA),
    "curve_form": Scenario("wage1", [*"C*jK"], SEARCH_FORMULA),
    "curve": Scenario("wage1", ["C", "*", "enter", "left"], SEARCH_FORMULA),
    "best_subsets": Scenario("wage1", ["b", "enter", "j"], SEARCH_FORMULA),
    "history": Scenario("wage1", HISTORY_KEYS),
    "export": Scenario("wage1", ["x", "down", "down", "right"]),
}


@pytest.mark.parametrize(
    ("name", "size_name"),
    [(name, size) for name, scenario in SCENARIOS.items() for size in scenario.size_names],
)
def test_screen(snap_compare, name, size_name):
    scenario = SCENARIOS[name]
    assert snap_compare(
        make_strict_app(scenario.data, scenario.formula),
        terminal_size=SIZES[size_name],
        run_before=lambda pilot: press_keys(pilot, *scenario.keys),
    )
