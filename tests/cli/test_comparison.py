import csv
import io
import json

import pytest
import statsmodels.formula.api as smf

from tests.analysis.panel_data import make_panel_data


@pytest.fixture(autouse=True)
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = make_panel_data(unit_count=200)
    frame.to_csv("data.csv", index=False)
    return frame


def test_compare_common_sample_aic_matches_statsmodels(run_command, frame):
    formulas = ["y ~ x", "y ~ x + z"]
    result = run_command(
        "compare", "data.csv", *formulas, "--criteria", "stata", "--format", "json"
    )
    actual = [model["common"]["aic"] for model in json.loads(result.stdout)["models"]]
    assert actual == pytest.approx([smf.ols(formula, frame).fit().aic for formula in formulas])


def test_predict_writes_all_rows_to_csv_and_reports_text_truncation(run_command, frame):
    formula = "y ~ x + region"
    result = run_command("predict", "data.csv", formula, "--new", "data.csv", "--format", "csv")
    actual = [float(row["fit"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert actual == pytest.approx(smf.ols(formula, frame).fit().fittedvalues.tolist())
    result = run_command("predict", "data.csv", "y ~ x", "--new", "data.csv")
    assert "the first 1,000 of 1,200 rows" in result.stdout


def test_predict_without_a_regressor_value_exits_with_status_2(run_command):
    result = run_command("predict", "data.csv", "y ~ x + z", "--at", "x=1")
    assert result == (2, "", "tui-spec: No value is given for z.\n")
