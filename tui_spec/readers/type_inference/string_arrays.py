"""Vectorized operations on Arrow string arrays that return NumPy arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tui_spec.data.arrays import Bools, Floats


def match_pattern(texts: pa.Array, pattern: str) -> Bools:
    """Return which of `texts` the RE2 `pattern` matches in full."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def parse_floats(texts: pa.Array, is_valid: Bools) -> Floats:
    """Return `texts` as correctly rounded floats, with NaN where `is_valid` is false."""
    values = np.full(len(texts), np.nan)
    values[is_valid] = texts.filter(is_valid).cast(pa.float64()).to_numpy()
    return values
