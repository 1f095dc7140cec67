import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import t

import tui_spec
from tests.analysis.panel_data import make_panel_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.prediction.input_fields import get_input_fields
from tui_spec.analysis.prediction.new_rows import parse_assignments
from tui_spec.errors import InputError
from tui_spec.model.results import NotApplicable

pytestmark = pytest.mark.usefixtures("partition_count")

NEW_ROWS = pd.DataFrame({"x": [2.0, 7.5], "z": [0.3, -1], "region": ["W", "C"], "w": [1.0, 2.5]})
PANEL_OPTIONS = {"time": "year", "panel": "unit"}


def predict_single_row(*arguments, **options):
    (prediction,) = tui_spec.predict(*arguments, **options).predictions
    return prediction


@pytest.mark.parametrize("se", ["classical", "hc3", "cluster:unit"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_intervals_match_statsmodels(se, weights):
    data = make_panel_data()
    formula = "y ~ np.log(x) + z + region + z:region"
    covariance = {
        "classical": {},
        "hc3": {"cov_type": "HC3"},
        "cluster:unit": {"cov_type": "cluster", "cov_kwds": {"groups": data.unit}},
    }[se]
    fit = smf.wls(formula, data, weights=data.w if weights else 1.0).fit(**covariance)
    expected = fit.get_prediction(NEW_ROWS)
    critical_value = t.ppf(0.95, 19 if "cluster" in se else fit.df_resid)
    prediction_se = np.sqrt(expected.se_mean**2 + fit.scale / (NEW_ROWS.w if weights else 1))
    actual = tui_spec.predict(data, formula, new=NEW_ROWS, se=se, weights=weights, level=0.9)
    np.testing.assert_allclose(
        [
            (prediction.fit, prediction.ci_high, prediction.pi_low)
            for prediction in actual.predictions
        ],
        np.transpose(
            expected.predicted
            + np.array([[0, 0], expected.se_mean, -prediction_se]) * critical_value
        ),
        rtol=1e-10,
    )


def test_restricted_interval_equals_interval_of_substituted_model():
    data = make_panel_data()
    expected = smf.ols("I(y - z) ~ I(x - z)", data).fit().get_prediction(NEW_ROWS[:1]).conf_int()[0]
    actual = predict_single_row(data, "y ~ x + z", "x=2,z=0.3", restrict="x + z = 1")
    assert [actual.ci_low, actual.ci_high] == pytest.approx(expected + 0.3)


def test_derived_columns_are_computed_from_source_and_retransformed():
    data = make_panel_data().assign(ly=lambda d: np.log(d.y), xsq=lambda d: d.x**2)
    fit = smf.ols("ly ~ x + xsq", data).fit()
    (log_fit,) = fit.predict(pd.DataFrame({"x": [3], "xsq": [9]}))
    actual = tui_spec.predict(data, "ly ~ x + xsq", {"x": 3})
    level = actual.predictions[0].level
    assert actual.in_levels == "y"
    assert [level.naive, level.normal, level.smearing] == pytest.approx(
        np.exp(log_fit) * np.array([1, np.exp(fit.scale / 2), np.exp(fit.resid).mean()])
    )
    assert (
        predict_single_row(data, "ly ~ xsq", "xsq=9").fit
        == predict_single_row(data, "ly ~ xsq", "x=3").fit
    )
    with pytest.raises(InputError, match=r"xsq is x\^2 in the data"):
        predict_single_row(data, "ly ~ x + xsq", "x=3,xsq=10")


def test_weighted_retransformation_uses_variance_of_new_row():
    data = make_panel_data(unit_count=50)
    fit = smf.wls("np.log(y) ~ x", data, weights=data.w).fit()
    actual = tui_spec.predict(data, "log(y) ~ x", new=data, weights="w").predictions
    smearing = np.exp(np.outer(data.w**-0.5, fit.wresid)).mean(axis=1)
    np.testing.assert_allclose(
        [(prediction.level.normal, prediction.level.smearing) for prediction in actual],
        np.transpose(
            np.exp(fit.fittedvalues).to_numpy() * [np.exp(fit.scale / 2 / data.w), smearing]
        ),
        rtol=1e-10,
    )


@pytest.mark.parametrize(
    ("effects", "dummies"),
    [("unit", "C(unit)"), ("unit + year", "C(unit) + C(year)"), ("region:old", "region*old")],
)
def test_fixed_effects_prediction_equals_dummy_variable_prediction(effects, dummies):
    data = make_panel_data().assign(old=lambda d: (d.year > 2002) * 1)
    new = NEW_ROWS.assign(unit=[3, 11], year=[2004, 2000], old=[0, 1])
    expected = smf.wls(f"y ~ x + z + {dummies}", data, weights=data.w).fit().predict(new)
    actual = tui_spec.predict(data, f"y ~ x + z | {effects}", new=new, weights="w").predictions
    assert [prediction.fit for prediction in actual] == pytest.approx(expected.tolist())
    assert isinstance(actual[0].ci_low, NotApplicable)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_disconnected_fixed_effect_levels_raise_input_error():
    data = make_panel_data().assign(year=lambda d: d.year + 10 * (d.unit >= 10))
    expected = smf.ols("y ~ x + C(unit) + C(year)", data).fit().fittedvalues[0]
    at = {"x": data.x[0], "unit": 0, "year": 2000}
    assert predict_single_row(data, "y ~ x | unit + year", at).fit == pytest.approx(expected)
    with pytest.raises(InputError, match="connect unit = 0, year = 2010"):
        predict_single_row(data, "y ~ x | unit + year", at | {"year": 2010})


def test_collinear_term_is_optional_but_must_be_consistent():
    data = make_panel_data().assign(size=lambda d: d.unit % 3 + 1, both=lambda d: d.x + d.z)
    expected = predict_single_row(data, "y ~ x | unit", "x=2,unit=4").fit
    for at in ("x=2,unit=4", "x=2,unit=4,size=2"):
        assert predict_single_row(data, "y ~ x + size | unit", at).fit == pytest.approx(expected)
    with pytest.raises(InputError, match="size is dropped for collinearity"):
        predict_single_row(data, "y ~ x + size | unit", "x=2,unit=4,size=3")
    with pytest.raises(InputError, match="both is dropped for collinearity"):
        predict_single_row(data, "y ~ x + z + both", "x=2,z=1,both=4")


def test_lags_are_read_from_panel_unit_regardless_of_row_order():
    data = make_panel_data()
    shift_within_unit = data.groupby("unit").shift
    lagged = data.assign(
        y1=shift_within_unit(1).y, x2=shift_within_unit(2).x, dz=data.z - shift_within_unit(1).z
    )
    fit = smf.ols("y ~ y1 + np.log(x2) + dz + year", lagged).fit()
    unit_rows = data[data.unit == 7].set_index("year")
    new = {
        "y1": [unit_rows.y[2005]],
        "x2": [unit_rows.x[2004]],
        "dz": [1 - unit_rows.z[2005]],
        "year": [2006],
    }
    formula, shuffled = (
        "y ~ lag(y) + lag(log(x), 2) + diff(z) + year",
        data.sample(frac=1, random_state=0),
    )
    actual = predict_single_row(shuffled, formula, "unit=7,z=1", **PANEL_OPTIONS)
    assert actual.at["year"] == "2006"
    assert [actual.pi_low, actual.pi_high] == pytest.approx(
        fit.get_prediction(pd.DataFrame(new)).conf_int(obs=True)[0]
    )
    with_explicit_lag = predict_single_row(
        shuffled, formula, "unit=7,z=1,lag(y)=10", **PANEL_OPTIONS
    )
    assert with_explicit_lag.fit == pytest.approx(fit.predict(pd.DataFrame(new).assign(y1=10))[0])
    in_sample = predict_single_row(
        shuffled, formula, {"unit": 7, "z": unit_rows.z[2003], "year": 2003}, **PANEL_OPTIONS
    )
    assert in_sample.fit == pytest.approx(fit.fittedvalues[7 * 6 + 3])


@pytest.mark.parametrize(
    ("frequency", "expected_date"),
    [("ME", "2022-07-31"), ("QS", "2027-07-01"), ("W", "2020-08-02"), ("B", "2020-02-12")],
)
def test_forecast_date_follows_frequency(frequency, expected_date):
    data = make_panel_data(unit_count=5).assign(
        day=pd.date_range("2020-01-01", periods=30, freq=frequency)
    )
    actual = predict_single_row(data, "y ~ lag(y)", time="day")
    assert pd.Period(actual.at["day"]).start_time == pd.Timestamp(expected_date)
    assert float(actual.at["lag(y)"]) == data.y.iloc[-1]
    assert (
        predict_single_row(data, "y ~ lag(y)", {"day": expected_date}, time="day").fit == actual.fit
    )


def test_forecast_of_numeric_december_code_is_next_january():
    months = [year * 100 + month for year in (2000, 2001) for month in range(1, 13)]
    actual = predict_single_row(
        make_panel_data(unit_count=4).assign(month=months), "y ~ lag(y)", time="month"
    )
    assert actual.at["month"] == "200201"


def test_forecast_period_follows_last_filtered_outcome():
    data = make_panel_data(unit_count=5).assign(t=np.arange(30))
    assert predict_single_row(data, "y ~ lag(y)", time="t", where="t < 20").at["t"] == "20"
    data.loc[29, "y"] = np.nan
    assert predict_single_row(data, "y ~ lag(y)", time="t").at["t"] == "29"


@pytest.mark.parametrize(
    ("formula", "at", "options", "message"),
    [
        ("y ~ x + z", "x=1", {}, "No value is given for z"),
        ("y ~ x + z", "x=1,z=", {}, "No value is given for z"),
        ("y ~ x", ["x=1", "z=1"], {}, "Prediction 2: No value is given for x"),
        ("y ~ x", "x=1,regoin=N", {}, "Did you mean region"),
        ("y ~ x", "x=many", {}, "'many' is not one"),
        ("y ~ x", "x=10,000", {}, "'000' is not NAME=VALUE"),
        ("y ~ x", "x=1,x=2", {}, "x is given twice"),
        ("y ~ x", "x=1e308", {"se": "hc1"}, "too large"),
        ("y ~ log(x)", "x=0", {}, r"log\(x\) is undefined at x = 0"),
        ("y ~ log(x)", "log(x)=1", {}, "give x instead of"),
        ("y ~ region", "region=Q", {}, "no category 'Q'"),
        ("y ~ region", "region=N", {"where": 'region != "N"'}, "region = N is not a level"),
        ("y ~ C(year)", "year=1990", {}, "year = 1990 is not a level"),
        ("y ~ x | unit", "x=1,unit=99", {}, "unit = 99 is not a level"),
        ("y ~ x", "x=1", {"weights": "w"}, "No value is given for w"),
        ("y ~ x", "x=1,w=0", {"weights": "w"}, "must be positive"),
        ("y ~ lag(x)", None, PANEL_OPTIONS, "No value is given for unit"),
        ("y ~ lag(x)", "unit=99", PANEL_OPTIONS, "unit = 99 is not in the data"),
        ("y ~ lag(x)", "unit=1,year=2010", PANEL_OPTIONS, r"no lag\(x\) for year 2010"),
    ],
)
def test_invalid_values_raise_input_error(formula, at, options, message):
    with pytest.raises(InputError, match=message):
        tui_spec.predict(make_panel_data(), formula, at, **options)


def test_new_rows_file_keeps_incomplete_rows_and_recodes_categories(tmp_path):
    data, path = make_panel_data(), tmp_path / "new.csv"
    path.write_text("region,x\nW,2\n,3\nS,40\n")
    first, incomplete, extrapolated = tui_spec.predict(data, "y ~ x + region", new=path).predictions
    assert first.fit == pytest.approx(smf.ols("y ~ x + region", data).fit().predict(NEW_ROWS)[0])
    assert (incomplete.row, incomplete.fit) == (2, NotApplicable("No value is given for region"))
    assert not first.notes
    assert "x = 40 is outside the sample's range" in extrapolated.notes[0]


def test_interval_note_appears_only_if_diagnostic_rejects():
    assert "Breusch–Pagan" in repr(tui_spec.predict("food", "food_exp ~ income", "income=900"))
    assert not tui_spec.predict(make_panel_data(), "z ~ w", "w=1").notes


def test_parse_assignments_accepts_quoted_names_and_values():
    text = """`a,b`=1, lag(x, 2) = 3,place="North, East",land=Côte d'Ivoire"""
    assert parse_assignments(text) == {
        "`a,b`": "1",
        "lag(x, 2)": "3",
        "place": "North, East",
        "land": "Côte d'Ivoire",
    }


def test_input_field_defaults_are_valid_prediction_inputs():
    data = make_panel_data(unit_count=21)[:-1].assign(xsq=lambda d: d.x**2)
    fields = get_input_fields(*build_engine_and_spec(data, "y ~ xsq + region"))
    assert [field.name for field in fields] == ["x", "region"]
    assert float(fields[0].default_text) == pytest.approx(data.x.median(), abs=0.005)
    assert fields[1].choices == ("C", "E", "N", "S", "W")
    fields = get_input_fields(
        *build_engine_and_spec(data, "y ~ lag(y) | unit + year", **PANEL_OPTIONS)
    )
    assert {f.name: f.default_text for f in fields} == {"unit": "19", "year": "2005", "lag(y)": ""}


def test_forecast_defaults_use_latest_period_regardless_of_row_order():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"year": range(2020, 1990, -1), "x": range(30), "y": rng.normal(size=30)})
    fields = get_input_fields(*build_engine_and_spec(data, "y ~ x + lag(y)", time="year"))
    assert {f.name: f.default_text for f in fields} == {"x": "0", "year": "", "lag(y)": ""}
