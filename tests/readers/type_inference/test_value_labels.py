import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.loading import load_dataset


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({-1: "Don't know", 99: "Refused", 1: "Not at all"}, [1, 5, 7, np.nan, np.nan]),
        ({-1: "[-1] keine Angabe", 99: "99 or more"}, [1, 5, 7, np.nan, 99]),
    ],
)
def test_labeled_nonresponse_is_missing_among_quantities(tmp_path, labels, expected):
    frame = pd.DataFrame({"v": [1.0, 5, 7, -1, 99]})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels={"v": labels})
    column = load_dataset(path).columns["v"]
    np.testing.assert_array_equal(column.values, expected)
    assert not column.read_error


def test_option_suggested_for_outlying_labeled_code_affects_only_its_column(tmp_path):
    frame = pd.DataFrame({"v": [1.0, 5, 7, -3], "growth": [-3.0, 2, 1, 0]})
    labels = {"v": {-3: "ei vastausta"}}
    pyreadstat.write_dta(frame, path := tmp_path / "a.dta", variable_value_labels=labels)
    (missing,) = shlex.split(
        re.search(r'--missing=(".*?")', load_dataset(path).columns["v"].read_error)[1]
    )
    columns = load_dataset(path, ReadOptions(missing=missing)).columns
    np.testing.assert_array_equal(columns["v"].values, [1, 5, 7, np.nan])
    assert (columns["v"].read_error, columns["growth"].values[0]) == ("", -3)
