"""Parsing of a column of formatted numbers: signs, grouping, currencies, scales, units, flags."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tui_spec.data.arrays import Bools, Floats
from tui_spec.readers.type_inference.number_patterns import (
    ACCOUNTING_ZERO_PATTERN,
    CURRENCY_PATTERN,
    DECIMAL_MARKS,
    FLAG_PATTERN,
    INFINITY_PATTERN,
    MINUS_PATTERN,
    NUMBER_PATTERN,
    UNIT_PATTERN,
    build_digits_pattern,
    build_plain_number_pattern,
)
from tui_spec.readers.type_inference.scale_suffixes import (
    MINOR_UNIT_PATTERN,
    are_hundredths,
    find_scale_exponents,
)
from tui_spec.readers.type_inference.string_arrays import match_pattern, parse_floats
from tui_spec.readers.type_inference.value_format import ValueFormat

_MAX_CODE_COUNT = 20  # with more distinct cells, those such as 5M or 75p are amounts and not codes
_NO_NUMBERS = np.empty(0)
_ANY_NUMBER_PATTERN = f"{NUMBER_PATTERN}|{INFINITY_PATTERN}|{ACCOUNTING_ZERO_PATTERN}"


@dataclass(frozen=True)
class ParsedNumbers:
    """The numbers in a column. `ambiguity` and `assumption` are phrases that follow its name."""

    values: Floats  # NaN for a text that is not a number
    unit: str = ""
    note: str = ""
    ambiguity: str = ""  # only an option or an edit of the file can resolve it
    assumption: str = ""  # applied to `values`, and needs the user's confirmation


def parse_numbers(
    texts: pa.Array, value_format: ValueFormat, numeric_cells: Floats = _NO_NUMBERS
) -> ParsedNumbers:
    """Return the number in each of `texts`. `numeric_cells` are the same column's other cells."""
    decimal_mark = value_format.implied_decimal_mark
    if match_pattern(texts, build_plain_number_pattern(decimal_mark)).all():  # the fast path
        values = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
        if decimal_mark != ",":
            return ParsedNumbers(values)
        return ParsedNumbers(values, assumption=_describe_lists(texts, value_format, numeric_cells))
    if not match_pattern(texts, _ANY_NUMBER_PATTERN).any():
        return ParsedNumbers(np.full(len(texts), np.nan))
    return _NumberParser(texts, value_format, numeric_cells).parse_values()


class _NumberParser:
    """The texts of one column, split into the named groups of `NUMBER_PATTERN`."""

    def __init__(self, texts: pa.Array, value_format: ValueFormat, numeric_cells: Floats) -> None:
        self.texts, self.value_format = texts, value_format
        self.numeric_cells = numeric_cells[~np.isnan(numeric_cells)]
        self._groups = pc.extract_regex(texts, f"^{NUMBER_PATTERN}$")
        self.symbols = self._join_groups("currency", "inner_currency", "symbol")
        self.suffixes = self._join_groups("scale", "flag", "unit")
        self.has_currency = match_pattern(self.symbols, f".*{CURRENCY_PATTERN}.*")
        self.is_minor_unit = match_pattern(self.suffixes, MINOR_UNIT_PATTERN) & ~self.has_currency

    def parse_values(self) -> ParsedNumbers:
        """Return the numbers, with the unit that they share and any ambiguity."""
        digits = self._join_groups("digits")
        is_balanced = self._has_group("open") == self._has_group("close")
        is_candidate = self._has_group("digits") & is_balanced
        thousands_mark = self.value_format.thousands_mark
        is_number_by_mark = {
            mark: is_candidate & match_pattern(digits, build_digits_pattern(mark, thousands_mark))
            for mark in DECIMAL_MARKS
        }
        decimal_mark, ambiguity = _select_decimal_mark(digits, is_number_by_mark, self.value_format)
        is_number = is_number_by_mark[decimal_mark]
        digits = pc.replace_substring_regex(digits, f"[^0-9{decimal_mark}]", "")
        digits = pc.replace_substring(digits, ",", ".")
        exponents, is_scaled = self._find_exponents(is_number, match_pattern(digits, r".*\..*"))
        is_flag = match_pattern(self.suffixes, FLAG_PATTERN) & ~is_scaled
        is_valid, units = self._validate_suffixes(is_number, is_scaled, is_flag)
        values = self._apply_signs(parse_floats(_join_strings(digits, exponents), is_valid))
        if len(units) > 1:
            ambiguity = f"mixes the units {' and '.join(units)}. Correct the file"
        assumption = ""
        if decimal_mark == ",":
            assumption = _describe_lists(self.texts, self.value_format, self.numeric_cells)

        is_percent = units == ["%"]
        is_hundredth = self._has_group("symbol") if is_percent else self.is_minor_unit & ~is_scaled
        is_hundredth &= is_valid
        unsuffixed_values = np.append(values[is_valid & ~is_hundredth], self.numeric_cells)
        if are_hundredths(values[is_hundredth], unsuffixed_values, is_percent):
            values[is_hundredth] /= 100
            example = self.texts.filter(is_hundredth)[0].as_py()
            assumption = f"mixes two scales. To read {example} as {values[is_hundredth][0]:g}"
            units = []
            is_flag &= ~is_hundredth
        elif not is_percent:
            values[is_hundredth & ~is_flag] = np.nan  # 75c is a number only among major units
        flags = sorted(_collect_distinct(self.suffixes, is_valid & is_flag))
        note = f"flags left out: {' '.join(flags)}" if flags else ""
        unit = units[0] if len(units) == 1 else ""
        return ParsedNumbers(values, unit, note, ambiguity, assumption)

    def _join_groups(self, *names: str) -> pa.Array:
        return _join_strings(*(pc.struct_field(self._groups, name).fill_null("") for name in names))

    def _has_group(self, *names: str) -> Bools:
        return pc.binary_length(self._join_groups(*names)).to_numpy() > 0

    def _find_exponents(self, is_number: Bools, has_fraction: Bools) -> tuple[pa.Array, Bools]:
        """Return each number's exponent as text, such as e6, and whether a suffix supplied it."""
        has_scale = is_number & self._has_group("scale") & ~self._has_group("exponent")
        powers = find_scale_exponents(
            pc.unique(self.suffixes.filter(is_number)).to_pylist(),
            has_currency=bool((has_scale & self.has_currency).any()),
            is_continuous=bool(
                (has_scale & has_fraction).any() or has_scale.sum() > _MAX_CODE_COUNT
            ),
        )
        text_type = self.texts.type
        indices = pc.index_in(self.suffixes, pa.array(list(powers), text_type))
        exponents = pa.array([f"e{power}" for power in powers.values()], text_type).take(indices)
        is_scaled = has_scale & indices.is_valid().to_numpy(zero_copy_only=False)
        if (is_number & self.has_currency).any():
            exponents = pc.if_else(self.is_minor_unit, pa.scalar("e-2", text_type), exponents)
            is_scaled |= self.is_minor_unit & ~self._has_group("exponent")
        return pc.if_else(is_scaled, exponents, self._join_groups("exponent")), is_scaled

    def _validate_suffixes(
        self, is_number: Bools, is_scaled: Bools, is_flag: Bools
    ) -> tuple[Bools, list[str]]:
        """Return which numbers have a suffix that is valid in this column, and their units."""
        is_unit = match_pattern(self.suffixes, UNIT_PATTERN) & ~is_scaled & ~is_flag
        is_unsuffixed = match_pattern(self.suffixes, "")
        is_valid = is_number & (is_unsuffixed | is_scaled | is_flag | is_unit | self.is_minor_unit)
        is_code = match_pattern(self.texts, "[0-9]+(?: ?[A-Z]|[a-z])") & ~is_scaled
        has_many_minor_units = (is_valid & self.is_minor_unit).sum() > _MAX_CODE_COUNT
        if is_code[is_valid].all() and not (len(self.numeric_cells) or has_many_minor_units):
            is_valid &= is_unit  # without an unsuffixed number, 5 B and 6 E are codes
        units = _collect_distinct(self.suffixes, is_valid & is_unit)
        if len(units) > 1 or (is_valid & ~is_unit).any():
            # A unit is valid only if every number has it: 5 m and 5 k must not both become 5.
            is_valid, units = is_valid & ~is_unit, set()
        return is_valid, sorted(units | _collect_distinct(self.symbols, is_valid))

    def _apply_signs(self, values: Floats) -> Floats:
        has_leading_minus = match_pattern(self._join_groups("sign"), MINUS_PATTERN)
        values[has_leading_minus | self._has_group("inner_sign", "trailing_sign", "open")] *= -1
        values[match_pattern(self.texts, ACCOUNTING_ZERO_PATTERN)] = 0
        is_infinite = match_pattern(self.texts, INFINITY_PATTERN)
        return np.where(is_infinite, parse_floats(self.texts, is_infinite), values)


def _collect_distinct(texts: pa.Array, mask: Bools) -> set[str]:
    return {text.strip() for text in pc.unique(texts.filter(mask)).to_pylist()} - {""}


def _join_strings(*arrays: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*arrays, pa.scalar("", arrays[0].type))


def _describe_lists(texts: pa.Array, value_format: ValueFormat, numeric_cells: Floats) -> str:
    """Return an assumption if cells such as 1,2 may be multiple-choice answers, and else ""."""
    comma_cells = texts.filter(pc.match_substring(texts, ","))
    if value_format.is_decimal_mark_provided or not len(comma_cells):
        return ""
    is_ambiguous = value_format.has_decimal_points
    if value_format.separator != ";" and match_pattern(texts, "[0-9](?:,[1-9])?").all():
        pairs = [cell.split(",") for cell in comma_cells.to_pylist()]
        is_ambiguous |= (
            (len(comma_cells) < len(texts) or not np.isnan(numeric_cells).all())  # single answers
            and all(first < second for first, second in pairs)
            and len({second for _, second in pairs}) > 1
        )
    if not is_ambiguous:
        return ""
    example = comma_cells[0].as_py()
    return f'has cells such as "{example}", which may be lists. To read them with a decimal comma'


def _select_decimal_mark(
    digits: pa.Array, is_number_by_mark: dict[str, Bools], value_format: ValueFormat
) -> tuple[str, str]:
    """Return the mark and any ambiguity. Precedence: the options, this column, the whole file."""
    is_valid_with_point, is_valid_with_comma = is_number_by_mark["."], is_number_by_mark[","]
    point_margin = int(is_valid_with_point.sum()) - int(is_valid_with_comma.sum())
    if point_margin and not value_format.is_decimal_mark_provided:
        return "." if point_margin > 0 else ",", ""
    if value_format.decimal_mark:
        return value_format.decimal_mark, ""
    has_mark = match_pattern(digits, ".*[.,].*")
    ambiguous_cells = digits.filter(is_valid_with_point & is_valid_with_comma & has_mark)
    if len(ambiguous_cells) == 0 or value_format.separator == ",":
        return ".", ""
    example = ambiguous_cells[0].as_py()
    # A column with both 987 and 1.234 suggests that the point groups thousands.
    if (
        "." in example
        and value_format.separator != ";"
        and not match_pattern(digits, "[0-9]{3}").any()
    ):
        return ".", ""
    integer_text = re.sub("[.,]", "", example)
    return ".", (
        f"has cells such as {example}, which may mean {integer_text} or "
        f"{int(integer_text) / 1000}. Give --decimal point or --decimal comma"
    )
