"""The options that override the detection of a file's layout and value formats."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tui_spec.errors import InputError, find_name
lazy from tui_spec.data.column_names import make_unique_names

ALIGNED_SEPARATOR = "  "  # two spaces or more, so that a cell may contain single spaces
SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "pipe": "|",
    "space": " ",
    "aligned": ALIGNED_SEPARATOR,
}
MARK_NAMES = {"point": ".", "comma": ",", "space": " ", "apostrophe": "'", "none": ""}
DATE_ORDERS = ("dmy", "mdy", "ymd")
_MIN_INTEGER_VALUES = {"table": 1, "header_line": 0, "header_rows": 1, "last_line": 1}


def _declare_option(help_text: str, default: tuple[()] | None = None) -> Any:
    return field(default=default, metadata={"help": help_text})


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for reading a file. A field that is None or an empty tuple is detected.

    Construction raises InputError for an invalid value.
    """

    sheet: str | None = _declare_option(
        "The sheet, R object, SAS dataset or archive member: its name or number."
    )
    table: int | None = _declare_option("Which of several tables, one below another, to read.")
    separator: str | None = _declare_option(
        "comma, semicolon, tab, pipe, space, aligned, or a character."
    )
    header_line: int | None = _declare_option(
        "The line that holds the column names; 0 if none does."
    )
    header_rows: int | None = _declare_option("How many lines the column names take up.")
    last_line: int | None = _declare_option("The last line of data.")
    ragged: str | None = _declare_option("For a line with too few or too many cells: pad or skip.")
    quotes: str | None = _declare_option('Whether a " can enclose a cell: enclose, or literal.')
    decimal: str | None = _declare_option("The decimal mark: point or comma.")
    thousands: str | None = _declare_option(
        "The thousands mark: comma, point, space, apostrophe or none."
    )
    encoding: str | None = _declare_option("The text encoding, such as utf-8 or cp1252.")
    missing: tuple[str, ...] = _declare_option(
        "A further cell or value label that means missing, such as -99.", ()
    )
    date_order: str | None = _declare_option(
        "The order in a date such as 01/02/03: dmy, mdy or ymd."
    )
    text_columns: tuple[str, ...] = _declare_option(
        "A column to read as text, exactly as written.", ()
    )
    number_columns: tuple[str, ...] = _declare_option(
        "A column to read as numbers; its other cells become missing.", ()
    )
    date_columns: tuple[str, ...] = _declare_option(
        "A column whose numbers are dates: 2001, 200103, 20010331 or a spreadsheet's 36981.", ()
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            # JSON supplies lists and forms supply "". Normalize both, so that equality holds.
            value = getattr(self, option.name)
            if option.default == ():
                value = (value,) if isinstance(value, str) and value else value or ()
                value = tuple(str(item) for item in value)
            object.__setattr__(self, option.name, None if value == "" else value)
        self._validate_values()

    def _validate_values(self) -> None:
        separator = self.separator_character
        if separator not in (None, ALIGNED_SEPARATOR) and not (
            separator and len(separator) == 1 and separator.isascii() and separator not in '"\r\n'
        ):
            allowed_values = f"{', '.join(SEPARATOR_NAMES)} or one ASCII character"
            raise self._build_value_error("separator", allowed_values)
        if self.decimal not in (None, "point", "comma", ".", ","):
            raise self._build_value_error("decimal", "point or comma")
        if self.thousands_mark not in (None, *MARK_NAMES.values()):
            raise self._build_value_error("thousands", f"one of {', '.join(MARK_NAMES)}")
        if self.decimal and self.decimal_mark == self.thousands_mark:
            raise InputError(
                f"--decimal and --thousands must differ; both are {self.decimal_mark!r}."
            )
        if self.date_order not in (None, *DATE_ORDERS):
            raise self._build_value_error("date_order", "dmy, mdy or ymd")
        if self.quotes not in (None, "enclose", "literal"):
            raise self._build_value_error("quotes", "enclose or literal")
        if self.ragged not in (None, "pad", "skip"):
            raise self._build_value_error("ragged", "pad or skip")
        for name, minimum in _MIN_INTEGER_VALUES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= minimum):
                raise self._build_value_error(name, f"an integer of at least {minimum}")
        try:
            codecs.lookup(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")  # raises for a non-text codec, such as zlib
        except LookupError, ValueError:
            raise self._build_value_error("encoding", "a text encoding, such as utf-8") from None

    def _build_value_error(self, name: str, allowed_values: str) -> InputError:
        flag = f"--{name.replace('_', '-')}"
        return InputError(f"{flag} must be {allowed_values}; got {getattr(self, name)!r}.")

    def resolve_column_names(self, raw_names: Sequence[str]) -> ReadOptions:
        """Return these options with each column name in the letter case of `raw_names`."""
        if not (self.text_columns or self.number_columns or self.date_columns):
            return self
        names = set(make_unique_names(raw_names))
        resolved_names: dict[str, Any] = {
            option: [find_name(name, names) or name for name in getattr(self, option)]
            for option in ("text_columns", "number_columns", "date_columns")
        }
        return replace(self, **resolved_names)

    @property
    def separator_character(self) -> str | None:
        """The character that `separator` names."""
        if self.separator is None:
            return None
        return SEPARATOR_NAMES.get(self.separator, self.separator.replace("\\t", "\t"))

    @property
    def thousands_mark(self) -> str | None:
        """The character that `thousands` names; "" for none."""
        return None if self.thousands is None else MARK_NAMES.get(self.thousands, self.thousands)

    @property
    def decimal_mark(self) -> str | None:
        """The character that `decimal` names, or else the one that `thousands` implies."""
        if self.decimal is None:
            return {",": ".", ".": ","}.get(self.thousands_mark or "")
        return MARK_NAMES.get(self.decimal, self.decimal)


def get_character_name(character: str) -> str:
    """Return the option value that denotes the separator or mark `character`."""
    names = {mark: name for name, mark in (SEPARATOR_NAMES | MARK_NAMES).items()}
    return names.get(character, character)
