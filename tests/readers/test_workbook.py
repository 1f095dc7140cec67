import datetime

import openpyxl
import pandas as pd
import pytest

from tests.readers.support import extract_values, write_workbook
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.readers.loading import load_dataset


def test_cover_sheet_is_skipped_and_merged_cells_are_filled(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    workbook.active.append(["Version", 10.01])
    sheet = workbook.create_sheet("Data")
    for row in [
        ["Output by land"],
        [],
        [None, "land", "day", 2020, 2021],
        [None, "A", datetime.date(2020, 1, 31), 1.234, "2,5"],
        [None, None, datetime.datetime(2020, 2, 1, 12), "#N/A", 3],
        [None, "B", datetime.date(2020, 3, 1), 5, ".."],
    ]:
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    workbook.save(tmp_path / "a.xlsx")
    dataset = load_dataset(tmp_path / "a.xlsx")
    assert extract_values(dataset) == {
        "land": ["A", "A", "B"],
        "day": ["2020-01-31", "2020-02-01 12:00:00", "2020-03-01"],
        "2020": [1.234, None, 5],
        "2021": [2.5, 3, None],
    }
    options = dataset.read_report.resolved_options
    assert (options.sheet, options.header_line) == ("Data", 3)
    assert load_dataset(tmp_path / "a.xlsx", ReadOptions(sheet="2")).row_count == 3
    with pytest.raises(InputError, match="Did you mean Data"):
        load_dataset(tmp_path / "a.xlsx", ReadOptions(sheet="Dta"))


def test_time_of_day_is_read_as_fraction_of_day(tmp_path):
    times = [datetime.time(6), datetime.time(3, 54, 57), datetime.time(0)]
    expected = [0.25, (3 * 3600 + 54 * 60 + 57) / 86_400, 0]
    for data in (write_workbook(tmp_path / "a.xlsx", times), pd.DataFrame({"v": times})):
        assert load_dataset(data).columns["v"].values.tolist() == pytest.approx(expected)
