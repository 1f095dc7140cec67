"""A typed column: its schema, and the schema together with the values."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import Period, format_date
from tui_spec.errors import quote_argument

# Each floating-point type represents every integer below its limit exactly.
FLOAT64_INTEGER_LIMIT = 2**53
FLOAT32_INTEGER_LIMIT = 2**24
BOOLEAN_LABELS = {0.0: "False", 1.0: "True"}
_DECIMAL_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True, eq=False)
class ColumnSchema:
    """The name, type and metadata of a column, without its per-row values.

    Every kind is encoded as float64 with NaN for missing: text as an index into `categories`, and
    a date as days since 1970.
    """

    name: str
    _: KW_ONLY
    kind: Literal["number", "text", "date"] = "number"
    label: str = ""
    unit: str = ""
    categories: Sequence[str] = ()  # sorted, or in the order that the file declares
    value_labels: Mapping[float, str] = field(default_factory=dict)
    has_category_codes: bool = False  # the numbers are only codes for `value_labels`
    period: Period = "day"  # the resolution at which a date is formatted
    read_error: str = ""  # why no model may use the column as parsed, and the option that fixes it
    identifier_error: str = ""  # why the values cannot identify groups, and the fix
    merged_values: frozenset[float] = frozenset()  # parsed from several strings, as 1.1 and 1.10
    nonresponse_codes: tuple[float, ...] = ()  # categories that are missing when used as numbers
    is_single_precision: bool = False  # the file stores the column as float32
    note: str = ""  # the conversions that the reader applied, for the read report
    missing_marker_counts: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_categorical(self) -> bool:
        """Whether the values are category codes and not quantities."""
        return self.kind == "text" or self.has_category_codes

    @property
    def is_boolean(self) -> bool:
        """Whether the values were read from true and false."""
        return self.value_labels == BOOLEAN_LABELS

    @cached_property
    def numeric_labels(self) -> dict[float, float]:
        """The number in each code's label; empty unless some such number differs from its code."""
        labels = self.value_labels.items() if self.has_category_codes else ()
        numbers = {code: float(text) for code, text in labels if _DECIMAL_NUMBER.fullmatch(text)}
        return numbers if any(code != number for code, number in numbers.items()) else {}

    def find_identifier_error(self, value: float) -> str:
        """Return why `value` may represent several identifiers, or "" if it represents one."""
        magnitude = abs(value) if math.isfinite(value) else 0
        if self.identifier_error and (
            value in self.merged_values or magnitude >= FLOAT32_INTEGER_LIMIT
        ):
            return self.identifier_error
        if self.kind == "number" and magnitude >= FLOAT64_INTEGER_LIMIT:
            return (
                f"{self.name} has numbers too long to tell apart, so different identifiers could "
                f"merge. Read it as text, with --text-columns {quote_argument(self.name)}."
            )
        return ""

    def round_to_precision[Values: (float, Floats)](self, values: Values) -> Values:
        """Return `values` rounded to the file's precision, so that 0.3 equals a stored 0.3."""
        if not self.is_single_precision:
            return values
        with np.errstate(over="ignore"):
            return np.asarray(values, np.float32).astype(np.float64)[()]

    def format_value(self, value: float) -> str:
        """Return the category, date, label or number that `value` encodes, or "" for NaN."""
        if np.isnan(value):
            return ""
        if self.kind == "text":
            return self.categories[int(value)]
        if self.kind == "date":
            return format_date(value, self.period)
        if label := self.value_labels.get(value):
            return label
        if self.is_single_precision and value % 1 and value == self.round_to_precision(value):
            value = float(str(np.float32(value)))
        return format_exact_number(value)


@dataclass(frozen=True, eq=False)
class Column(ColumnSchema):
    """A schema and its `values`, a contiguous float64 array with one entry per row."""

    values: Floats


def format_exact_number(value: float) -> str:
    """Return the shortest string that parses back to `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")
