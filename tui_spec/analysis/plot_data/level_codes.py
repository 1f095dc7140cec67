"""Level codes for a plotted variable which, unlike a model's terms, may have missing values."""

from operator import itemgetter

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.linalg.group_codes import factorize_values


def factorize_rows(
    frame: SampleFrame, values: RowValues[Floats]
) -> tuple[RowValues[Floats], Floats]:
    """Return the codes of `values` in `frame`, NaN where missing, and their ascending levels."""
    factorization = map_rows(factorize_values, values).retain()
    levels = frame.run_reduction(itemgetter(1), factorization, merge=np.union1d)
    return map_rows(_convert_to_global_codes, values, factorization, levels), levels


def _convert_to_global_codes(
    values: Floats, factorization: tuple[Indices, Floats], levels: Floats
) -> Floats:
    local_codes, local_levels = factorization
    # The appended NaN serves a partition in which every value is missing.
    codes = np.append(np.searchsorted(levels, local_levels), np.nan).take(local_codes)
    codes[np.isnan(values)] = np.nan
    return codes
