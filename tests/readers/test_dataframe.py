from decimal import Decimal

import numpy as np
import pandas as pd

from tests.readers.support import SAMPLE_FRAME, SAMPLE_VALUES, extract_values
from tui_spec.readers.loading import load_dataset


def test_every_dtype_is_converted_without_modifying_frame():
    frame = pd.DataFrame(
        {
            "flag": pd.array([True, None], "boolean"),
            "small": np.array([12, -128], np.int8),
            "nullable": pd.array([None, 3], "Int64"),
            "size": pd.Categorical(["low", "high"], ["low", "high"]),
            "when": pd.to_datetime(["2001-02-03 23:00", None]).tz_localize("America/Lima"),
            "quarter": pd.PeriodIndex(["2001Q3", None], freq="Q-MAR"),
            "month": pd.PeriodIndex(["2001-03", None], freq="M"),
            "money": [Decimal("1.25"), None],
            "strings": ["1.5", "?"],
            "zip": ["01001", "99501"],
            "long": [2**60 + 1, 2**60],
            7: ["NA", None],
        },
    ).set_axis(pd.Index([1999, 2000], name="year"))
    frame.insert(0, "small", [0.5, np.inf], allow_duplicates=True)
    original = frame.copy()
    dataset = load_dataset(frame)
    assert extract_values(dataset) == {
        "year": [1999, 2000],
        "small": [0.5, np.inf],
        "flag": [1, None],
        "small_2": [12, -128],
        "nullable": [None, 3],
        "size": ["low", "high"],
        "when": ["2001-02-03 23:00:00", None],
        "quarter": ["2001Q3", None],
        "month": ["2001-03", None],
        "money": [1.25, None],
        "strings": [1.5, None],
        "zip": ["01001", "99501"],
        "long": [str(2**60 + 1), str(2**60)],
        "7": ["NA", None],
    }
    assert dataset.columns["size"].categories == ["low", "high"]
    pd.testing.assert_frame_equal(frame, original)


def test_later_edit_of_frame_does_not_change_dataset():
    frame = SAMPLE_FRAME.copy()
    dataset = load_dataset(frame)
    frame.loc[0, "x"] = 99
    assert extract_values(dataset) == SAMPLE_VALUES


def test_columns_of_wide_frame_keep_their_values():
    frame = pd.DataFrame(np.arange(3_000.0).reshape(3, 1_000), index=["a", "b", "c"])
    columns = load_dataset(frame.rename(columns={7: 8})).columns
    assert list(columns["index"].categories) == ["a", "b", "c"]
    assert [columns[name].values[1] for name in ("8", "8_2", "999")] == [1_007, 1_008, 1_999]
