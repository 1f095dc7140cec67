import numpy as np
import pandas as pd

from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.loading import load_dataset


def test_missing_code_matches_in_single_precision(tmp_path):
    frame = pd.DataFrame({"v": np.float32([1.5, -99.9, 0.3])})
    frame.to_stata(stata_path := tmp_path / "a.dta", write_index=False)
    frame.to_parquet(parquet_path := tmp_path / "a.parquet")
    for data in (frame, stata_path, parquet_path):
        values = load_dataset(data, ReadOptions(missing="-99.9")).columns["v"].values
        np.testing.assert_array_equal(values, [1.5, np.nan, np.float32(0.3)])
