"""Lags across gaps, zones and year ends, and the default Newey–West lag length."""

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.export.codegen.script_runner import check_python_scripts, check_r_scripts
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


def make_series(times):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(len(times), 2)), columns=["y", "x"]).assign(date=times)


@pytest.fixture
def trading_days():
    """Two spells of 40 and 30 days, the first with a holiday of a week."""
    first = pd.bdate_range("2020-01-06", periods=45).delete(range(10, 15))
    return make_series(first.append(pd.bdate_range("2020-09-01", periods=30)))


@pytest.mark.parametrize("period_count", [1, 2, 5])
def test_trading_days_bridge_a_holiday_but_not_months(trading_days, period_count):
    used_rows = tui_spec.residuals(trading_days, f"y ~ lag(x, {period_count})", time="date").row - 1
    assert used_rows.tolist() == [*range(period_count, 40), *range(40 + period_count, 70)]


def test_forecast_after_a_gap_uses_the_last_trading_day(trading_days):
    (prediction,) = tui_spec.predict(trading_days, "y ~ lag(y)", time="date").predictions
    assert prediction.at["date"] == "2020-10-13"
    assert float(prediction.at["lag(y)"]) == trading_days.y.iloc[-1]


@pytest.fixture
def stata_weeks(tmp_path):
    frame = make_series(np.arange(2080, 2080 + 8 * 52))
    frame.to_stata(path := tmp_path / "weeks.dta", write_index=False, version=118)
    path.write_bytes(path.read_bytes().replace(b"%12.0g", b"%tw\0\0\0"))
    return path


@pytest.mark.parametrize("step", [None, "week"])
def test_stata_weeks_are_consecutive_across_year_ends(stata_weeks, step):
    assert tui_spec.fit(stata_weeks, "y ~ lag(x)", time="date", step=step).nobs == 8 * 52 - 1
    (prediction,) = tui_spec.predict(stata_weeks, "y ~ lag(y)", time="date").predictions
    assert prediction.at["date"] == "2008-01-01"


def test_biweekly_forecast_restarts_on_the_first_of_january():
    dates = [
        pd.Timestamp(year, 1, 1) + pd.Timedelta(weeks=week)
        for year in (2001, 2002)
        for week in range(0, 52, 2)
    ]
    (prediction,) = tui_spec.predict(make_series(dates), "y ~ lag(y)", time="date").predictions
    assert prediction.at["date"] == "2003-01-01"


@pytest.mark.parametrize("run_scripts", [check_python_scripts, check_r_scripts])
def test_generated_code_numbers_the_same_periods(trading_days, stata_weeks, tmp_path, run_scripts):
    datasets = [load_dataset(trading_days), load_dataset(stata_weeks)]
    cases = [(Engine(d), build_spec(d, "y ~ lag(x, 2)", time="date", se="hac")) for d in datasets]
    run_scripts(cases, tmp_path)


def test_default_hac_lags_follow_the_periods_of_a_panel():
    options = {"time": "year", "panel": "nr"}
    fit = tui_spec.fit("wagepan", "lwage ~ union", se="hac", **options)
    assert fit.errors == f"Newey–West errors, {int(4 * (8 / 100) ** (2 / 9))} lags"
    assert fit["union"] == tui_spec.fit("wagepan", "lwage ~ union", se="hac:2", **options)["union"]
