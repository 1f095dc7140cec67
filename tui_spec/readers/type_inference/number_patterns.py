"""Regular expressions for formatted numbers. All are valid in Python's `re` and in Arrow's RE2."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from tui_spec.readers.type_inference.scale_suffixes import SCALE_SUFFIX_PATTERN

DECIMAL_MARKS = (".", ",")
_SPACES = " \u00a0\u2009\u202f"
_SPACE_PATTERN = f"[{_SPACES}]"
_DIGITS_PATTERN = rf"[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?\.?|[.,][0-9]+"
MINUS_PATTERN = "[-−–]"
CURRENCY_PATTERN = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₴₦฿]|(?:USD|EUR|GBP|CHF|JPY|kr\.?) )"
UNIT_PATTERN = f"{_SPACE_PATTERN}[A-Za-z°µ][A-Za-z²³/]{{0,7}}"
# A footnote flag, such as p for provisional.
FLAG_PATTERN = (
    r"(?: (?:[bcdefnprsuz]{1,3}|[BEFPR])|[Eepr]"
    r"| ?(?:\([A-Za-z]{1,3}\)|\[(?:[A-Za-z]{1,3}|(?:note )?[0-9]{1,2})\]|[*†‡#]{1,3}))"
)
NUMBER_PATTERN = (
    rf"(?P<sign>\+|{MINUS_PATTERN})?(?P<currency>{CURRENCY_PATTERN})?{_SPACE_PATTERN}*(?P<open>\()?"
    rf"(?P<inner_currency>{CURRENCY_PATTERN})?(?P<inner_sign>{MINUS_PATTERN})?"
    rf"(?P<digits>{_DIGITS_PATTERN})(?P<exponent>[eE][-+]?[0-9]{{1,3}})?(?P<trailing_sign>-)?"
    rf"(?P<scale>{SCALE_SUFFIX_PATTERN})?(?P<symbol>{_SPACE_PATTERN}?(?:[%‰]|{CURRENCY_PATTERN}))?"
    rf"(?P<close>\))?(?:(?P<flag>{FLAG_PATTERN})|(?P<unit>{UNIT_PATTERN}))?"
)
INFINITY_PATTERN = r"[-+]?(?i:inf|infinity)"
ACCOUNTING_ZERO_PATTERN = (
    rf"{CURRENCY_PATTERN} *{MINUS_PATTERN}|{MINUS_PATTERN} *{CURRENCY_PATTERN}"
)
# Zero in a spreadsheet's accounting format without a currency sign, with its padding.
PADDED_ZERO = "-   "
_MAX_COUNTED_CELLS = 1000


def build_plain_number_pattern(decimal_marks: str | None) -> str:
    """Return a pattern for unformatted numbers. Integers have at most 15 digits, so are exact.

    If `decimal_marks` is None, the pattern has no fractional part.
    """
    fraction = f"|[0-9]*[{decimal_marks}][0-9]+" if decimal_marks else ""
    return rf"[-+]?(?:[0-9]{{1,15}}{fraction})(?:[eE][-+]?[0-9]{{1,3}})?"


def build_digits_pattern(decimal_mark: str, thousands_mark: str | None = None) -> str:
    """Return a pattern for digits grouped by `thousands_mark`, or by any mark if that is None."""
    if thousands_mark is None:
        marks = f"{',' if decimal_mark == '.' else '.'}'’{_SPACES}"
    else:
        marks = {" ": _SPACES, "'": "'’"}.get(thousands_mark, thousands_mark)
    integer_part = "[0-9]*"
    if marks:
        indian_grouping = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if "," in marks else ""
        integer_part = f"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+{indian_grouping})"
    return f"{integer_part}(?:[{decimal_mark}][0-9]*)?"


_NUMBER = re.compile(NUMBER_PATTERN)
_DIGITS_BY_DECIMAL_MARK = {mark: re.compile(build_digits_pattern(mark)) for mark in DECIMAL_MARKS}


def find_valid_decimal_marks(cell: str) -> list[str]:
    """Return the decimal marks with which `cell` is a number."""
    match = _NUMBER.fullmatch(cell)
    if not match or bool(match["open"]) != bool(match["close"]):
        return []
    scale = match["scale"] or ""
    has_letter_suffix = scale.isalpha() and len(scale) == 1 and scale.lower() != "k"
    if has_letter_suffix and cell.removesuffix(scale).isdecimal():  # 3M is a column name
        return []
    digits = match["digits"]
    return [mark for mark, pattern in _DIGITS_BY_DECIMAL_MARK.items() if pattern.fullmatch(digits)]


def count_decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """Return the decimal mark counts of the unambiguous `cells`, such as 1,5 but not 1,500."""
    candidates = (find_valid_decimal_marks(cell) for cell in cells if "." in cell or "," in cell)
    return Counter(
        islice((marks[0] for marks in candidates if len(marks) == 1), _MAX_COUNTED_CELLS)
    )
