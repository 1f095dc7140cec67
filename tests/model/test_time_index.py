import numpy as np
import pandas as pd
import pytest

from tests.model.support import (
    ROW_COUNTS,
    assert_allclose,
    build_model,
    collect_values,
    fit_formula,
    get_coefficient_field,
    make_panel_data,
)
from tui_spec.compute.tasks import AllRowsTask
from tui_spec.errors import InputError
from tui_spec.model.design.time_index import describe_time_index
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import TimeSpec
from tui_spec.readers.loading import load_dataset

MONTHS = pd.date_range("2000-01-01", periods=30, freq="MS")
FRIDAYS = pd.date_range("2000-01-07", periods=30, freq="7D")
REGULAR_SERIES = {
    "years": (np.arange(1990, 2020), "1"),
    "biennial": (np.arange(1960, 2020, 2), "2"),
    "quarters": (pd.period_range("2000Q1", periods=30, freq="Q"), "quarter"),
    "quarters as text": (pd.period_range("2000Q1", periods=30, freq="Q").astype(str), "quarter"),
    "quarter ends": (pd.date_range("2000-03-31", periods=30, freq="QE"), "quarter"),
    "year ends": (pd.date_range("1990-12-31", periods=30, freq="YE"), "year"),
    "months": (MONTHS, "month"),
    "last working days": (pd.date_range("2000-01-31", periods=30, freq="BME"), "month"),
    "weeks": (FRIDAYS, "week"),
    "weeks with a holiday": (FRIDAYS - pd.to_timedelta(np.eye(30)[9], "D"), "week"),
    "fortnights": (pd.date_range("2000-01-07", periods=30, freq="14D"), "14 days"),
    "fifth weeks": (pd.date_range("2000-01-07", periods=30, freq="35D"), "35 days"),
    "days": (pd.date_range("2000-02-20", periods=30), "day"),
    "hours": (pd.date_range("2000-02-20", periods=30, freq="h"), "3600 seconds"),
    "decimal quarters": (2000 + np.arange(30) / 4, "0.25"),
    "rounded months": (np.round(2000 + np.arange(30) / 12, 3), "0.083"),
    "tenths": (2000 + np.arange(30) / 10, "0.1"),
    "yyyymm": (MONTHS.year * 100 + MONTHS.month, "month"),
    "yyyy.mm": (MONTHS.year + MONTHS.month / 100, "month"),
    "yyyymmdd": (MONTHS.strftime("%Y%m%d").astype(int), "month"),
    "yyyyq": (20_001 + np.arange(30) // 4 * 10 + np.arange(30) % 4, "quarter"),
    "yyyy0q": (200_001 + np.arange(30) // 4 * 100 + np.arange(30) % 4, "quarter"),
    "yyyy.q": (2000.1 + np.arange(30) // 4 + np.arange(30) % 4 / 10, "quarter"),
    "a counter whose first values are valid dates": (200_001 + np.arange(30), "1"),
}


def build_time_index(times, units=None, step=""):
    data = pd.DataFrame({"t": times, "unit": 0 if units is None else units})
    time_index = describe_time_index(TimeSpec("t", "" if units is None else "unit", step))
    return Engine(load_dataset(data)).executor.run_task(AllRowsTask(time_index))


@pytest.mark.parametrize("kind", REGULAR_SERIES)
def test_the_step_is_inferred_and_a_gap_is_not_bridged(kind):
    times, name = REGULAR_SERIES[kind]
    periods = np.random.default_rng(0).permutation(np.delete(np.arange(30), [4, 20, 21]))
    time_index = build_time_index(times[periods])
    assert time_index.frequency.name == name or (
        time_index.frequency.name.startswith(name) and "." in name
    )
    row_by_period = {period: row for row, period in enumerate(periods)}
    for lag in (1, 3):
        assert time_index.get_lag_indices(lag).tolist() == [
            row_by_period.get(p - lag, -1) for p in periods
        ]


def test_trading_days_skip_weekends_and_holidays():
    time_index = build_time_index(pd.bdate_range("2000-01-03", periods=20).delete(7))
    assert time_index.frequency.name == "trading day"
    assert time_index.get_lag_indices(1).tolist() == list(range(-1, 18))


@pytest.mark.parametrize(
    ("times", "name"),
    [
        ([2000, 2002, 2004, 2001, 2003, 2005], "2"),
        (
            pd.to_datetime(
                [f"{y}-{end}" for end in ("06-30", "12-31") for y in (2000, 2001, 2002)]
            ),
            "year",
        ),
        (pd.to_datetime([f"2000-{m:02}-{day}" for day in (28, 15) for m in (1, 2, 3)]), "month"),
    ],
)
def test_units_may_be_out_of_phase(times, name):
    time_index = build_time_index(times, [0, 0, 0, 1, 1, 1])
    assert (time_index.frequency.name, time_index.get_lag_indices(1).tolist()) == (
        name,
        [-1, 0, 1, -1, 3, 4],
    )


def test_explicit_step_overrides_inference():
    assert build_time_index(MONTHS, step="year").get_lag_indices(1).tolist() == [-1] * 12 + list(
        range(18)
    )
    assert build_time_index([200011, 200012, 200101], step="1").get_lag_indices(1).tolist() == [
        -1,
        0,
        -1,
    ]
    assert build_time_index([2000, 2002, 2004], step="1").get_lag_indices(2).tolist() == [-1, 0, 1]
    assert build_time_index([0.1, 0.35, 7.77], step="observed").get_lag_indices(1).tolist() == [
        -1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("times", "step", "pattern"),
    [
        ([1, 2, 2], "", "rows 2 and 3 share t 2.*--panel"),
        ([0.1, 0.35, 7.77], "", "not evenly spaced"),
        ([-1e308, 0, 1e308], "", "not evenly spaced"),
        ([1, 2, 3], "month", "positive number"),
        ([1, 2, 3], "1e300", "does not fit"),
        ([1, 2, 3], "1e-320", "does not fit"),
        (FRIDAYS, "month", "step, month, is too long"),
        (FRIDAYS, "9" * 5000, "step of a date"),
        (["early", "late"], "", "holds text"),
        ([np.nan, np.inf], "", "no rows"),
    ],
)
def test_invalid_times_raise_input_error(times, step, pattern):
    with pytest.raises(InputError, match=pattern):
        build_time_index(times, step=step)


def test_lags_are_within_units_and_precede_the_filter():
    data = make_panel_data().sample(200, random_state=0)
    earlier = data[["unit", "year", "x", "z"]].assign(year=data.year + 1)
    joined = data.merge(earlier, on=["unit", "year"], suffixes=("", "1")).query("year > 2002")
    actual = fit_formula(
        data, "y ~ lag(x) + diff(log(z))", time="year", panel="unit", where="year > 2002"
    )
    assert_allclose(
        get_coefficient_field(actual, "estimate"),
        get_coefficient_field(fit_formula(joined, "y ~ x1 + log(z/z1)"), "estimate"),
    )


@pytest.mark.parametrize("row_count", [240, 2_700])
@pytest.mark.parametrize(("lags", "step"), [(0, 1), (2, 1), (40, 1), (1, 2)])
def test_newey_west_pairs_rows_by_time_within_units(row_count, lags, step):
    data = make_panel_data(row_count).sample(frac=0.8, random_state=0)
    x, y = np.column_stack([np.ones(len(data)), data.x, data.z]), data.y.to_numpy()
    inverse = np.linalg.inv(x.T @ x)
    scores = x @ inverse * (y - x @ inverse @ x.T @ y)[:, None]
    pairs = data.assign(row=range(len(data))).pipe(lambda d: d.merge(d, on="unit"))
    distance = np.abs(pairs.year_x - pairs.year_y) / step
    kernel = np.maximum(1 - distance / (lags + 1), 0) * (distance % 1 == 0)
    variances = kernel @ (scores[pairs.row_x] * scores[pairs.row_y]) * len(x) / (len(x) - 3)
    actual = fit_formula(
        data, "y ~ x + z", se=f"hac:{lags}", time="year", panel="unit", step=str(step)
    )
    assert_allclose(get_coefficient_field(actual, "std_error") ** 2, variances)


@pytest.mark.parametrize("row_count", ROW_COUNTS)
@pytest.mark.parametrize("effects", ["", " | unit", " | unit + year"])
def test_wooldridge_matches_its_definition(row_count, effects):
    data = make_panel_data(row_count).sort_values(["unit", "year"])
    data = data[(data.unit % 4 > 0) | (data.year != 2001)]
    actual = fit_formula(data, f"y ~ x + g{effects}", time="year", panel="unit").wooldridge
    dummies = ["g", "year"] if "year" in effects else ["g"]
    levels = pd.get_dummies(data[["y", "x", *dummies]], columns=dummies, dtype=float)
    follows = data.groupby("unit").year.diff() == 1
    changes = levels.diff()[follows]
    x = changes.drop(columns="y")
    residuals = (changes.y - x @ np.linalg.lstsq(x, changes.y)[0]).reindex(data.index)
    pairs = data.assign(now=residuals, before=residuals.shift()).dropna()
    second = fit_formula(pairs, "now ~ 0 + before", se="cluster:unit")["before"]
    assert_allclose(actual.statistic, ((second.estimate + 0.5) / second.std_error) ** 2)
    assert actual.df_den == pairs.unit.nunique() - 1


def test_wooldridge_is_invariant_to_time_varying_fixed_effects():
    data = make_panel_data(3_000)
    options = {"time": "year", "panel": "unit"}
    expected = fit_formula(data, "y ~ x | unit + k", **options).wooldridge
    actual = fit_formula(
        data.assign(y=data.y + 100 * data.k**2), "y ~ x | unit + k", **options
    ).wooldridge
    assert_allclose(actual.statistic, expected.statistic, 1e-6)


def test_serial_tests_do_not_pair_rows_across_a_gap():
    data = make_panel_data().assign(t=np.arange(240) + np.arange(240) // 10)
    model = build_model(data, "y ~ x")
    residuals = collect_values(model, model.residuals)
    follows = np.append(False, np.diff(data.t) == 1)
    data = data.assign(e=residuals, before=np.roll(residuals, 1) * follows)
    actual = fit_formula(data, "y ~ x", time="t")
    assert_allclose(actual.durbin_watson, ((data.e - data.before)[follows] ** 2).sum() / actual.sse)
    assert_allclose(actual.breusch_godfrey.statistic, 240 * fit_formula(data, "e ~ x + before").r2)
