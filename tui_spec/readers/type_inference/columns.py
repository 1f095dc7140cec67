"""Inference of a column's type from its cells: boolean, date, number or text."""

import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tui_spec.data.arrays import Bools, Floats
from tui_spec.data.column import (
    BOOLEAN_LABELS,
    FLOAT64_INTEGER_LIMIT,
    Column,
    format_exact_number,
)
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import quote_argument
from tui_spec.readers.type_inference.categories import merge_case_variants, normalize_texts
from tui_spec.readers.type_inference.cells import ColumnCells
from tui_spec.readers.type_inference.dates import convert_numbers_to_dates, parse_dates
from tui_spec.readers.type_inference.identifiers import (
    are_long_identifiers,
    find_merged_codes,
    has_rounded_integers,
    has_spreadsheet_rounding,
    mark_merged_codes,
    mark_rounded_identifiers,
)
from tui_spec.readers.type_inference.missing_values import (
    DEFAULT_MISSING_MARKERS,
    PLACEHOLDER_PATTERN,
    describe_undeclared_code,
    replace_missing_codes,
)
from tui_spec.readers.type_inference.number_patterns import PADDED_ZERO, build_plain_number_pattern
from tui_spec.readers.type_inference.numbers import parse_numbers
from tui_spec.readers.type_inference.string_arrays import match_pattern
from tui_spec.readers.type_inference.value_format import ValueFormat

_LOW_CARDINALITY_THRESHOLD = 20
_MAX_CASE_MERGED_TEXTS = 1000
_MAX_LISTED_CELLS = 3
_DATE_COLUMN_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)
_MIN_SERIAL_DATE, _MAX_SERIAL_DATE = 10_000, 60_000  # 1927 to 2064 in a spreadsheet


def infer_column(
    name: str, cells: ColumnCells, value_format: ValueFormat, options: ReadOptions
) -> Column:
    """Return `cells` as a column of the type that `options` specify, or else of the inferred type.

    An ambiguous column has a `read_error`. `cells.numbers` is overwritten.
    """
    if name in options.text_columns:
        parser = _ColumnParser(name, cells.convert_to_text(), value_format)
        column = parser.parse_as_text(parser.match_declared_markers())
        return _check_rounding(column, cells, parser.texts)
    parser = _ColumnParser(name, cells, value_format)
    if name in options.number_columns:
        forced_column = parser.parse_as_numbers(is_forced=True)
        assert forced_column is not None
        return forced_column
    typed_column = parser.parse_as_booleans() or parser.parse_as_dates_or_numbers()
    if typed_column is None:
        if parser.numeric_cell_count:
            parser = _ColumnParser(name, cells.convert_to_text(), value_format)
        column = parser.parse_as_text(
            parser.match_missing_categories(), merge_cases=not value_format.is_declared_text
        )
        return _check_rounding(column, cells, parser.texts)
    if typed_column.kind != "number" or typed_column.read_error or name in options.date_columns:
        return typed_column
    return replace(typed_column, read_error=_describe_serial_dates(name, typed_column.values))


def convert_column_to_dates(column: Column) -> Column:
    """Return `column` with its numbers read as dates, and a `read_error` if they are not dates."""
    if column.kind == "date":
        return column
    if column.kind == "text":
        message = f"`{column.name}` holds text that is in no known form of date."
        return replace(column, read_error=message)
    dates = convert_numbers_to_dates(column.values)
    error = column.read_error or _format_ambiguity(column.name, dates.ambiguity)
    return replace(column, values=dates.values, kind="date", period=dates.period, read_error=error)


class _ColumnParser:
    """A dictionary-encoded column, so that each distinct string is parsed once.

    `counts` and every mask have one entry for each of `texts`. A `parse_as_*` method returns None
    if the column is not of its type.
    """

    def __init__(self, name: str, cells: ColumnCells, value_format: ValueFormat) -> None:
        self.name, self.cells, self.value_format = name, cells, value_format
        encoded = cells.texts.combine_chunks().dictionary_encode()
        self.text_indices = encoded.indices.to_numpy()  # into `texts`, for each text cell
        self.texts = normalize_texts(encoded.dictionary)
        self.is_padded_zero = pc.ends_with(encoded.dictionary, PADDED_ZERO).to_numpy(False)
        self.counts = np.bincount(self.text_indices, minlength=len(self.texts))
        self.numeric_cell_count = len(cells.numbers) - np.count_nonzero(np.isnan(cells.numbers))
        markers = DEFAULT_MISSING_MARKERS | set(value_format.missing_markers)
        self.is_marker = self._match_any(markers)
        plain_pattern = build_plain_number_pattern(value_format.implied_decimal_mark)
        # If every string is a plain number or a marker, most pattern tests are skipped.
        self.is_all_plain = bool((match_pattern(self.texts, plain_pattern) | self.is_marker).all())
        self.is_missing = self.is_marker
        if not self.is_all_plain:
            self.is_missing = self.is_marker | match_pattern(self.texts, PLACEHOLDER_PATTERN)

    def parse_as_booleans(self) -> Column | None:
        """Return a column of 0 and 1 if every present cell is true or false."""
        if (
            self.numeric_cell_count
            or self.is_all_plain
            or self.is_missing.all()
            or len(self.texts) > _LOW_CARDINALITY_THRESHOLD
        ):
            return None
        is_true = match_pattern(self.texts, "(?i:true)")
        if not (is_true | match_pattern(self.texts, "(?i:false)") | self.is_missing).all():
            return None
        return Column(
            self.name,
            self._expand_to_rows(np.where(self.is_missing, np.nan, is_true)),
            value_labels=BOOLEAN_LABELS,
            missing_marker_counts=self._count_cells(self.is_missing),
        )

    def parse_as_dates_or_numbers(self) -> Column | None:
        """Return a date or number column if the cells are mostly of one of those types."""
        if self.is_all_plain and not self.value_format.is_declared_text:
            return self.parse_as_numbers()
        dates = parse_dates(self.texts, self.value_format.date_order)
        is_date = ~np.isnan(dates.values) & ~self.is_missing
        if not self.numeric_cell_count and is_date.any() and self._is_dominant(is_date):
            error = _format_ambiguity(self.name, dates.ambiguity)
            return Column(
                self.name,
                self._expand_to_rows(np.where(is_date, dates.values, np.nan)),
                kind="date",
                period=dates.period,
                read_error=error or self._describe_invalid_cells(is_date, "dates"),
                note=dates.note,
                missing_marker_counts=self._count_cells(self.is_missing),
            )
        if self.value_format.is_declared_text and self._has_digit_codes():
            return None
        return self.parse_as_numbers()

    def parse_as_numbers(self, is_forced: bool = False) -> Column | None:
        """Return a number column. If `is_forced`, every other cell is missing and not an error."""
        values = np.full(len(self.texts), np.nan)
        present_texts = self.texts.filter(~self.is_missing)
        numbers = parse_numbers(present_texts, self.value_format, self.cells.numbers)
        values[~self.is_missing] = numbers.values
        # Among amounts with two decimals, a padded dash is the accounting format's zero.
        if self.is_padded_zero.any() and match_pattern(present_texts, r".*[.,][0-9]{2}\)?").all():
            is_zero = self.is_padded_zero & self._match_any({"-"}) & ~self.is_marker
            values[is_zero], self.is_missing = 0, self.is_missing & ~is_zero
        is_number = ~np.isnan(values)
        error = _format_ambiguity(self.name, numbers.ambiguity)
        merged_codes: dict[float, list[str]] = {}
        if not is_forced:
            merged_codes = find_merged_codes(self.texts, values)
            if merged_codes and self.value_format.is_declared_text:
                return None
            if not self._is_numeric(values, len(present_texts)):
                return None
            error = (
                _format_assumption(self.name, numbers.assumption)
                or error
                or self._describe_invalid_cells(is_number, "numbers")
            )
        marker_counts = self._count_cells(self.is_missing if error else ~is_number)
        markers = self.value_format.missing_markers
        row_values = replace_missing_codes(self._expand_to_rows(values), markers)
        # The block parser and the numeric codes produce NaN without a string to count.
        missing_count = np.count_nonzero(np.isnan(row_values))
        if uncounted := missing_count - int(self.counts[~is_number].sum()):
            marker_counts["(not itemised)"] = int(uncounted)
        if not is_forced:
            error = error or describe_undeclared_code(self.name, row_values)
        column = Column(
            self.name,
            row_values,
            unit=numbers.unit,
            read_error=error,
            note=numbers.note,
            missing_marker_counts=marker_counts,
        )
        if not is_forced and has_spreadsheet_rounding(present_texts):
            return mark_rounded_identifiers(column)
        return mark_merged_codes(column, merged_codes)

    def parse_as_text(self, is_missing: Bools, merge_cases: bool = False) -> Column:
        """Return a text column whose categories are the strings outside `is_missing`."""
        texts, note = self.texts, ""
        if merge_cases and len(texts) <= _MAX_CASE_MERGED_TEXTS:
            texts, note = merge_case_variants(texts, self.counts)
        categories = pc.unique(texts.filter(~is_missing)).sort()
        codes = pc.index_in(texts, categories).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return Column(
            self.name,
            self._expand_to_rows(codes),
            kind="text",
            categories=categories.to_pylist(),
            note=note,
            missing_marker_counts=self._count_cells(is_missing),
        )

    def match_declared_markers(self) -> Bools:
        """Return which strings are empty or are listed in the `missing` option."""
        return self._match_any({"", *self.value_format.missing_markers})

    def match_missing_categories(self) -> Bools:
        """Return which strings are missing in a column that was inferred to be text."""
        is_declared = self.match_declared_markers()
        if self.value_format.is_declared_text:
            return is_declared
        categories = self.texts.filter(~self.is_marker)
        lengths = set(pc.unique(pc.binary_length(categories)).to_pylist())
        # NA is a region code among ZA and BW, or EMEA and LATAM, but not among ZAF and BWA.
        is_na_category = (
            not self.value_format.is_na_unquoted
            and (lengths == {2} or len(lengths) > 1)
            and match_pattern(categories, "[A-Z][A-Z0-9]{1,4}").mean() > 0.7
            and not match_pattern(categories, "YES|NO").all()
        )
        if is_na_category:
            return is_declared | (self.is_marker & ~self._match_any({"NA"}))
        return self.is_marker

    def _match_any(self, candidates: Set[str]) -> Bools:
        is_member = pc.is_in(self.texts, pa.array(list(candidates), self.texts.type))
        return is_member.to_numpy(zero_copy_only=False)

    def _expand_to_rows(self, values: Floats) -> Floats:
        # This writes in place, so that the column is in memory only once.
        self.cells.numbers[self.cells.text_row_indices] = values[self.text_indices]
        return self.cells.numbers

    def _count_cells(self, mask: Bools) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for text, count in zip(self.texts.filter(mask), self.counts[mask], strict=True):
            counts[text.as_py()] += int(count)
        return dict(counts)

    def _is_numeric(self, values: Floats, present_count: int) -> bool:
        is_number = ~np.isnan(values)
        if self.numeric_cell_count or is_number.any():
            return self._is_dominant(is_number) and not self._has_long_identifiers(values)
        # A column of only markers and punctuation placeholders is numeric, and entirely missing.
        has_words = (~self.is_marker & match_pattern(self.texts, r"[\pL]+")).any()
        return not (has_words or present_count)

    def _is_dominant(self, is_valid: Bools) -> bool:
        """Return whether the valid cells are the majority, or have too many values to be levels."""
        is_invalid = ~is_valid & ~self.is_missing
        if self.numeric_cell_count + self.counts[is_valid].sum() >= self.counts[is_invalid].sum():
            return True
        max_level_count = max(_LOW_CARDINALITY_THRESHOLD, int(is_invalid.sum()))
        return bool(self.numeric_cell_count + is_valid.sum() > max_level_count)

    def _has_digit_codes(self) -> bool:
        """Return whether the strings are digits with few, repeated values or with leading zeros."""
        present_texts = self.texts.filter(~self.is_missing)
        if self.numeric_cell_count or not match_pattern(present_texts, "[0-9]+").all():
            return False
        distinct_count, cell_count = len(present_texts), self.counts[~self.is_missing].sum()
        if distinct_count <= _LOW_CARDINALITY_THRESHOLD and cell_count >= 2 * distinct_count:
            return True
        return bool(match_pattern(present_texts, "0[0-9]+").any())

    def _has_long_identifiers(self, values: Floats) -> bool:
        if not (np.abs(values) >= FLOAT64_INTEGER_LIMIT).any():
            return False
        if (np.abs(self.cells.numbers) >= FLOAT64_INTEGER_LIMIT).any():  # already rounded
            return False
        is_number = ~np.isnan(values)
        if not match_pattern(self.texts.filter(is_number), "-?[0-9]+").all():
            return False
        return are_long_identifiers(np.abs(values[is_number]))

    def _describe_invalid_cells(
        self, is_valid: Bools, type_name: Literal["numbers", "dates"]
    ) -> str:
        """Return a read error that lists the first cells that are neither valid nor missing."""
        is_invalid = ~is_valid & ~self.is_missing
        if not is_invalid.any():
            return ""
        cell_indices = np.flatnonzero(is_invalid[self.text_indices])
        row_indices, line_numbers = self.cells.text_row_indices, self.cells.line_numbers
        examples = []
        for index in cell_indices[np.argsort(row_indices[cell_indices])[:_MAX_LISTED_CELLS]]:
            row = row_indices[index]
            location = f"row {row + 1}" if line_numbers is None else f"line {line_numbers[row]}"
            examples.append(f'"{self.texts[self.text_indices[index]].as_py()[:40]}" ({location})')
        unlisted_count = len(cell_indices) - len(examples)
        remainder = f" and {unlisted_count:,} more" if unlisted_count else ""
        argument = quote_argument(self.name)
        option = f"--number-columns {argument}"
        if type_name == "dates":
            option = f"--missing {quote_argument(self.texts.filter(is_invalid)[0].as_py())}"
        return (
            f"`{self.name}` holds {type_name}, but also {', '.join(examples)}{remainder}. Give "
            f"{option} to take such cells as missing, or --text-columns {argument} for categories."
        )


def _check_rounding(column: Column, cells: ColumnCells, texts: pa.Array) -> Column:
    """Conversion to text cannot restore digits that a numeric cell has already lost."""
    is_rounded = has_rounded_integers(cells.numbers) or has_spreadsheet_rounding(texts)
    return mark_rounded_identifiers(column) if is_rounded else column


def _format_ambiguity(name: str, ambiguity: str) -> str:
    return f"`{name}` {ambiguity}." if ambiguity else ""


def _format_assumption(name: str, assumption: str) -> str:
    if not assumption:
        return ""
    argument = quote_argument(name)
    return (
        f"`{name}` {assumption}, give --number-columns {argument}. "
        f"For categories, give --text-columns {argument}."
    )


def _describe_serial_dates(name: str, values: Floats) -> str:
    """Return a read error if `name` and `values` suggest unformatted spreadsheet dates, or ""."""
    if not _DATE_COLUMN_NAME.search(name):
        return ""
    minimum, maximum = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not _MIN_SERIAL_DATE <= minimum <= maximum <= _MAX_SERIAL_DATE:
        return ""
    argument = quote_argument(name)
    return (
        f"`{name}` holds numbers such as {format_exact_number(minimum)}. Give --date-columns "
        f"{argument} if they are a spreadsheet's dates, or --number-columns {argument} if not."
    )
