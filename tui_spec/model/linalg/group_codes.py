"""Integer codes for the distinct values of an array."""

import numpy as np
import pandas as pd

from tui_spec.data.arrays import Floats, Indices


def factorize_values(values: Floats | Indices) -> tuple[Indices, Floats]:
    """Return the code of each of `values`, and the ascending levels that the codes index.

    NaN gets code 0; a sample that uses the codes excludes those rows.
    """
    codes, levels = pd.factorize(values, sort=True)
    # Adding zero turns -0.0 into 0.0.
    return np.maximum(codes, 0, out=codes), np.asarray(levels, dtype=np.float64) + 0.0


def find_level_indices(levels: Floats | Indices, values: Floats | Indices) -> Indices:
    """Return the index of each of `values` in the ascending `levels`, or -1 if it is absent."""
    indices = np.searchsorted(levels, values).clip(max=len(levels) - 1)
    return np.where(levels[indices] == values, indices, -1)


def find_max_magnitude(values: Floats) -> float:
    """Return the largest finite absolute value of `values`, or 0 if there is none."""
    return float(np.abs(values).max(where=np.isfinite(values), initial=0))
