"""Detection of distinct identifiers that become equal when they are parsed as numbers."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from tui_spec.data.arrays import Floats
from tui_spec.data.column import FLOAT32_INTEGER_LIMIT, FLOAT64_INTEGER_LIMIT, Column
from tui_spec.errors import quote_argument
from tui_spec.readers.type_inference.string_arrays import match_pattern

_CODE_PATTERN = r"[0-9]+(?:[.,][0-9]+|[eE][0-9]+)?"
_ZERO_FRACTION_PATTERN = r"[0-9]+[.,]0+"  # 2001.0 and 2001 are one value, saved by two programs
# A spreadsheet exports 123456789012 as it displays it: 1.23457E+11.
_SPREADSHEET_ROUNDING_PATTERN = r"[0-9][.,][0-9]{2,5}E\+(?:1[1-9]|2[0-9])"
# These apply to a string with one cell per line.
_DOTTED_CODES = re.compile(r"(?:[0-9]+[.,][1-9][0-9]{0,2}\n)+")
_LEADING_ZERO = re.compile(r"^0[0-9]", re.MULTILINE)
_TRAILING_ZERO = re.compile(r"[.,][0-9]+0\n")
_FRACTION = re.compile(r"[.,][0-9]+")


def are_long_identifiers(magnitudes: Floats) -> bool:
    """Return whether most of the integers `magnitudes` exceed the exact range of float64."""
    return 2 * int((magnitudes >= FLOAT64_INTEGER_LIMIT).sum()) > len(magnitudes)


def may_be_codes(cells: Collection[str]) -> bool:
    """Return whether a column that starts with `cells` must keep its strings, as 1.10 or 007."""
    lines = "\n".join(cells) + "\n"
    if _DOTTED_CODES.fullmatch(lines) or _LEADING_ZERO.search(lines):
        return True
    return bool(_TRAILING_ZERO.search(lines)) and len(set(map(len, _FRACTION.findall(lines)))) > 1


def find_merged_codes(texts: pa.Array, values: Floats) -> dict[float, list[str]]:
    """Return each of `values` that several distinct `texts` parse to, with those strings."""
    is_code = (
        match_pattern(texts, _CODE_PATTERN)
        & ~match_pattern(texts, _ZERO_FRACTION_PATTERN)
        & (np.abs(values) < FLOAT64_INTEGER_LIMIT)
    )
    distinct_values, counts = np.unique(values[is_code], return_counts=True, sorted=True)
    is_merged = is_code & np.isin(values, distinct_values[counts > 1])
    codes_by_value: dict[float, dict[str, None]] = {}
    for text, value in zip(texts.filter(is_merged).to_pylist(), values[is_merged], strict=True):
        codes_by_value.setdefault(float(value), {})[text] = None
    return {value: list(codes) for value, codes in codes_by_value.items() if len(codes) > 1}


def mark_merged_codes(column: Column, merged_codes: dict[float, list[str]]) -> Column:
    """Return `column`, with an `identifier_error` if `merged_codes` is not empty."""
    if not merged_codes:
        return column
    first, second, *_ = next(iter(merged_codes.values()))
    argument = quote_argument(column.name)
    message = (
        f"`{column.name}` has both {first} and {second}, which are equal as numbers. Give "
        f"--text-columns {argument} if they are different codes, or --number-columns {argument} "
        "if they are the same."
    )
    return replace(column, identifier_error=message, merged_values=frozenset(merged_codes))


def has_spreadsheet_rounding(texts: pa.Array) -> bool:
    """Return whether any of `texts` is a long integer in a spreadsheet's scientific notation."""
    return bool(match_pattern(texts, _SPREADSHEET_ROUNDING_PATTERN).any())


def has_rounded_integers(values: Floats, is_single_precision: bool = False) -> bool:
    """Return whether any finite one of `values` exceeds the exact integer range of its type."""
    limit = FLOAT32_INTEGER_LIMIT if is_single_precision else FLOAT64_INTEGER_LIMIT
    return bool((np.isfinite(values) & (np.abs(values) >= limit)).any())


def mark_rounded_identifiers(column: Column) -> Column:
    """Return `column` with the `identifier_error` for a file that has lost the last digits."""
    message = (
        f"`{column.name}` has numbers too long for the type that they were saved in, so different "
        "identifiers may have been rounded to one. Save it again from its source, as text."
    )
    return replace(column, identifier_error=message)
