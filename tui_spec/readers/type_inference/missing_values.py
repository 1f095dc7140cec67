"""Text markers and numeric codes that denote missing values."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tui_spec.data.arrays import Floats
from tui_spec.data.column import format_exact_number
from tui_spec.errors import quote_argument
from tui_spec.readers.type_inference.number_patterns import FLAG_PATTERN
from tui_spec.readers.type_inference.numbers import parse_numbers
from tui_spec.readers.type_inference.value_format import ValueFormat

# These are missing in a column of any type.
DEFAULT_MISSING_MARKERS = frozenset(
    {"", ".", "..", "...", "…", ":", "NA", "N/A", "n/a", "n.a.", "N.A.", "<NA>", "NaN", "nan"}
    | {"NaT", "NULL", "null", "\\N", "#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"}
    | {"#NAME?", "#NULL!"}
)
# A match is missing in a column of numbers or dates, but is a category in a text column.
PLACEHOLDER_PATTERN = (
    r"(?:[-–—−.?*/]+|\.[a-z]|[xX]|#+|#[A-ZÄÖÜ/0¡]+[!?]|\([A-Za-z]{1,2}\)|\[[a-z]\]"
    rf"|(?::|\.\.){FLAG_PATTERN}|:[a-z]|(?i:n[./]?[ad]\.?|-?nan|null|none|nil|missing))"
)
_SENTINEL_VALUES = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999, -999999)


def replace_missing_codes(
    values: Floats, markers: tuple[str, ...], round_codes: Callable[[Floats], Floats] = np.asarray
) -> Floats:
    """Return `values` with NaN for the numbers among `markers`, compared after `round_codes`."""
    if not markers:
        return values
    codes = round_codes(parse_numbers(pa.array(markers), ValueFormat()).values)
    return np.where(np.isin(values, codes), np.nan, values)


def describe_undeclared_code(name: str, values: Floats) -> str:
    """Return a read error if the minimum of `values` is an outlier such as -999, and else ""."""
    minimum = float(np.fmin.reduce(values, initial=np.inf))
    if minimum not in _SENTINEL_VALUES:
        return ""
    other_values, code_count = values[values > minimum], int((values == minimum).sum())
    if len(other_values) < 3 or other_values.min() < (minimum / 2 if code_count > 1 else 0):
        return ""
    code, argument = format_exact_number(minimum), quote_argument(name)
    return (
        f"`{name}` holds {code} in {code_count:,} of its rows, far below its other values. Give "
        f"--missing={code} if that means missing, or --number-columns {argument} if not."
    )
