from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tui_spec.data.column import Column
from tui_spec.readers.loading import load_dataset


@pytest.fixture(scope="session")
def dataset():
    columns = {
        "y": [1.0, 3, 2, 5, 4, 7],
        "a": [1, 2, 3, 4, np.nan, -2],
        "b": np.array([0, 12, 0, 1, 1, 0], dtype=np.int8),
        "c": [2, 2, np.inf, 1, 0, 5],
        "g": ["West", "East", 'a "b"]', None, "West", "East"],
        "date": pd.to_datetime(
            ["2000-12-01", "2001-01-01", "2001-03-31", "2001-04-01", "2001-12-31", "2002-01-01"]
        ),
    }
    special_names = ["GDP per head", "Solar.R", "2014", "in", "origin", "notes", "größe"]
    loaded = load_dataset(pd.DataFrame(columns | dict.fromkeys(special_names, columns["y"])))
    labels = {1.0: "low", 2.0: "high"}
    coded_column = Column(
        "coded", np.array([1.0, 2] * 3), value_labels=labels, has_category_codes=True
    )
    source = replace(loaded.source, columns={**loaded.columns, "coded": coded_column})
    return replace(loaded, source=source)
