"""The Predict tab, by key presses."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from tests.tui.app_driver import run_explorer
from tests.tui.support import get_table_cells, read_bundled_frame
from tui_spec.text.numbers import format_number

LOG_HOUSE_FORMULA = "log(price) ~ log(lotsize) + log(sqrft) + bdrms + colonial"


def test_prediction_matches_statsmodels_after_invalid_values():
    fit = smf.ols(LOG_HOUSE_FORMULA.replace("log", "np.log"), read_bundled_frame("hprice1")).fit()
    at = pd.DataFrame({"lotsize": [10000], "sqrft": [2000], "bdrms": [4], "colonial": [1]})
    expected = fit.get_prediction(at).summary_frame().iloc[0]
    with run_explorer("hprice1", LOG_HOUSE_FORMULA) as screen:
        screen.press("5", "enter", ["0"], "enter")
        assert "log(lotsize) is undefined at lotsize = 0" in screen.text
        assert "'big' is not one" in screen.press("enter", ["big"], "enter").text
        screen.press(
            "ctrl+u", ["10000"], "enter", "down", "enter", ["2000"], "enter", "down", "right"
        )
        assert (
            f"{format_number(expected.mean_ci_lower)} to {format_number(expected.mean_ci_upper)}"
            in screen.find_line("95% confidence interval")
        )
        assert (
            f"{format_number(expected.obs_ci_lower)} to {format_number(expected.obs_ci_upper)}"
            in screen.find_line("95% prediction interval")
        )
        assert "starting values: typical" in screen.text
        assert (
            f"price = {format_number(np.exp(expected['mean'] + fit.resid).mean())}" in screen.text
        )


def test_prediction_with_lag_forecasts_next_period():
    data = read_bundled_frame("phillips")
    fit = smf.ols("rate ~ before", data.assign(rate=data.inf, before=data.inf.shift())).fit()
    with run_explorer("phillips", "inf ~ lag(inf)", time="year") as screen:
        screen.press("5")
        assert f"inf = {format_number(fit.params @ [1, data.inf.iloc[-1]])}" in screen.text
        assert get_table_cells(screen, "year")[0] == "2004"
        assert "starting values: the latest" in screen.text
