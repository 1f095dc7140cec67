"""The Stata, SPSS and SAS readers."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.readers.support import extract_values
from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.loading import load_dataset

QUARTERS = pd.date_range("2004-07-01", periods=4, freq="QS")


def test_stata_labels_and_period_formats_are_applied(tmp_path):
    numbers = {"race": [1, 2, 3], "union": [0, 1, 0], "kids": [0, 1, 9]}
    periods = {"td": [0, 366, -1], "tm": [0, 13, -1], "tq": [0, 166, -1], "ty": [1960, 2001, 1959]}
    pyreadstat.write_dta(
        pd.DataFrame(numbers | periods, dtype=float),
        tmp_path / "a.dta",
        column_labels={"race": "Race of worker"},
        variable_value_labels={
            "race": {1: "White", 2: "Black", 3: "Other"},
            "union": {0: "No", 1: "Yes"},
            "kids": {9: "Nine or more"},
        },
        variable_format={name: f"%{name}" for name in periods},
    )
    dataset = load_dataset(tmp_path / "a.dta")
    assert extract_values(dataset) == numbers | {
        "td": ["1960-01-01", "1961-01-01", "1959-12-31"],
        "tm": ["1960-01", "1961-02", "1959-12"],
        "tq": ["1960Q1", "2001Q3", "1959Q4"],
        "ty": ["1960", "2001", "1959"],
    }
    race = dataset.columns["race"]
    assert (race.label, race.format_value(2)) == ("Race of worker", "Black")
    assert [dataset.columns[name].has_category_codes for name in numbers] == [True, False, False]


def test_spss_missing_codes_and_dates_are_converted(tmp_path):
    frame = pd.DataFrame(
        {"pay": [5.0, 99, 7], "day": [datetime.date(2001, 2, 3), None, datetime.date(1950, 1, 1)]}
    )
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"pay": [99]})
    expected = {"pay": [5, None, 7], "day": ["2001-02-03", None, "1950-01-01"]}
    assert extract_values(load_dataset(tmp_path / "a.sav")) == expected


@pytest.mark.parametrize("display_format", ["MONYY7.", "YYQ6.", "YYMMN6.", "WORDDATE18.", "YEAR4."])
def test_sas_period_format_is_read_as_date(tmp_path, display_format):
    frame = pd.DataFrame({"when": (QUARTERS - pd.Timestamp("1960")).days.astype(float)})
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(frame, path, variable_format={"when": display_format})
    assert extract_values(load_dataset(path)) == {"when": ["2004Q3", "2004Q4", "2005Q1", "2005Q2"]}


@pytest.mark.parametrize("display_format", ["MOYR8", "QYR8", "WKYR10"])
def test_spss_period_format_is_read_as_date(tmp_path, display_format):
    days = QUARTERS.to_numpy().astype("datetime64[D]") - np.datetime64("1582-10-14")
    frame = pd.DataFrame({"when": days.astype(float) * 86_400})
    pyreadstat.write_sav(
        frame, path := tmp_path / "a.sav", variable_format={"when": display_format}
    )
    assert extract_values(load_dataset(path)) == {"when": ["2004Q3", "2004Q4", "2005Q1", "2005Q2"]}


@pytest.mark.parametrize("version", [5, 8])
def test_transport_file_members_are_read_separately(tmp_path, version):
    members = []
    for name, frame in {"FIRST": {"x": [1.0, 2]}, "SECOND": {"a": [3.0], "b": [4.0]}}.items():
        path = tmp_path / "a.xpt"
        pyreadstat.write_xport(
            pd.DataFrame(frame), path, table_name=name, file_format_version=version
        )
        members.append(path.read_bytes())
    path.write_bytes(members[0] + members[1][240:])
    assert extract_values(load_dataset(path)) == {"x": [1, 2]}
    assert "--sheet" in load_dataset(path).read_report.warnings[0]
    assert extract_values(load_dataset(path, ReadOptions(sheet="second"))) == {"a": [3], "b": [4]}


@pytest.mark.parametrize(
    ("label", "encoding"), [("Parent’s age", "cp1252"), ("Größe", "utf-8"), ("příjem", "cp1250")]
)
@pytest.mark.parametrize("suffix", ["xpt", "dta"])
def test_label_is_decoded_if_file_declares_no_encoding(tmp_path, label, encoding, suffix):
    path, placeholder = tmp_path / f"a.{suffix}", "@" * len(label.encode(encoding))
    frame = pd.DataFrame({"x": [1.0, 2]})
    if suffix == "xpt":
        pyreadstat.write_xport(frame, path, column_labels=[placeholder])
    else:
        frame.to_stata(path, write_index=False, variable_labels={"x": placeholder})
    path.write_bytes(path.read_bytes().replace(placeholder.encode(), label.encode(encoding)))
    assert load_dataset(path).columns["x"].label == label
