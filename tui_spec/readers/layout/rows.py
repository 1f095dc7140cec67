"""The rows and cells of a sheet or a text file, before the table among them is located."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import accumulate, batched
from typing import Any, override

from tui_spec.data.column import format_exact_number
from tui_spec.readers.type_inference.dates import detect_period
from tui_spec.readers.type_inference.missing_values import (
    DEFAULT_MISSING_MARKERS,
    PLACEHOLDER_PATTERN,
)
from tui_spec.readers.type_inference.number_patterns import (
    ACCOUNTING_ZERO_PATTERN,
    INFINITY_PATTERN,
    build_plain_number_pattern,
    find_valid_decimal_marks,
)

RawCell = str | float  # a stripped string, or a workbook's numeric cell


class CellKind(IntEnum):
    """The type that a single cell appears to have."""

    EMPTY = auto()
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


VALUE_KINDS = (CellKind.NUMBER, CellKind.DATE)
PRESENT_KINDS = (CellKind.TEXT, *VALUE_KINDS)
_TEXT_LENGTH_THRESHOLD = 60  # a cell this long is text, unless it is a plain number
_PLAIN_NUMBER = re.compile(f"{build_plain_number_pattern('.,')}|{INFINITY_PATTERN}")
_PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)
_ACCOUNTING_ZERO = re.compile(ACCOUNTING_ZERO_PATTERN)
_RULE_OR_EOF = re.compile(r"[-=_+]{3,}|\x1a")
_COMMENT_PREFIX = re.compile(r"#+(\s|$)|//\s|```")


def classify_cell(cell: RawCell) -> CellKind:
    """Return the kind of `cell`, without regard to the rest of its column."""
    if not isinstance(cell, str) or _PLAIN_NUMBER.fullmatch(cell):
        return CellKind.NUMBER
    return _classify_string(cell) if len(cell) < _TEXT_LENGTH_THRESHOLD else CellKind.TEXT


@lru_cache(maxsize=4096)
def _classify_string(cell: str) -> CellKind:
    if not cell:
        return CellKind.EMPTY
    if cell in ("x", "X"):
        return CellKind.TEXT  # more often a column name than a missing-value marker
    if cell in DEFAULT_MISSING_MARKERS or _PLACEHOLDER.fullmatch(cell.rstrip()):
        return CellKind.MISSING
    if _ACCOUNTING_ZERO.fullmatch(cell):
        return CellKind.NUMBER
    if detect_period(cell):
        return CellKind.DATE
    return CellKind.NUMBER if find_valid_decimal_marks(cell) else CellKind.TEXT


def format_cell(cell: RawCell) -> str:
    """Return `cell` as a string."""
    return cell if isinstance(cell, str) else format_exact_number(cell)


class PackedCells(Sequence[str]):
    """The cells of a wide row as one string. A string per cell takes ten times the memory."""

    _GROUP_SIZE = 16  # cells per stored offset

    def __init__(self, cells: list[str]) -> None:
        self._text = "\0".join(cells)  # the reader has removed NUL characters
        self._length = len(cells)
        groups = batched(map(len, cells), self._GROUP_SIZE, strict=False)
        group_lengths = (sum(lengths) + len(lengths) for lengths in groups)
        self._offsets = array("I", accumulate(group_lengths, initial=0))

    @override
    def __len__(self) -> int:
        return self._length

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._text.split("\0"))

    @override
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        group, offset = divmod(range(self._length)[index], self._GROUP_SIZE)
        return self._text[self._offsets[group] : self._offsets[group + 1]].split("\0")[offset]

    @override
    def count(self, value: object) -> int:
        """Return the number of cells that equal `value`."""
        return list(self).count(value)  # type: ignore[arg-type]


@dataclass(eq=False)
class RawRow:
    """One non-blank row, or the first row of a run: consecutive rows that were parsed in bulk."""

    line_number: int
    cells: Sequence[RawCell]
    is_after_blank: bool = False  # a blank line precedes it
    row_count: int = 1  # the length of the run
    sum_column: Callable[[int], float] | None = None  # sums the run's values at a column index
    grid_index: int = 0  # its row index in the CellGrid
    is_space_separated: bool = False  # so a title is split into cells too
    is_padded: bool = False  # it is space-separated, with leading or consecutive spaces

    @cached_property
    def kinds(self) -> list[CellKind]:
        """The kind of each cell."""
        return [classify_cell(cell) for cell in self.cells]

    @property
    def texts(self) -> list[str]:
        """Each cell as a string."""
        return [format_cell(cell) for cell in self.cells]

    @property
    def filled_count(self) -> int:
        """The number of non-empty cells."""
        return len(self.cells) - self.cells.count("")

    @property
    def label(self) -> str:
        """The first non-empty cell."""
        return next((format_cell(cell) for cell in self.cells if cell != ""), "")

    @property
    def is_blank(self) -> bool:
        """Whether the row is empty, a horizontal rule, or the DOS end-of-file character."""
        label = self.label
        return not label or (
            label[0] in "-=_\x1a" and bool(_RULE_OR_EOF.fullmatch("".join(self.texts)))
        )

    @property
    def is_comment(self) -> bool:
        """Whether the row starts with a comment prefix or a Markdown code fence."""
        first_cell = self.cells[0]
        if not isinstance(first_cell, str) or not _COMMENT_PREFIX.match(first_cell):
            return False
        return first_cell != "#" or self.filled_count == 1  # "#" also names a row-number column

    @property
    def has_value(self) -> bool:
        """Whether the row has a number or a date, and is not a comment."""
        return not self.is_comment and any(
            classify_cell(cell) in VALUE_KINDS for cell in self.cells
        )

    def get_kind(self, index: int) -> CellKind:
        """Return the kind of the cell at `index`, which is EMPTY past the end of the row."""
        return classify_cell(self.cells[index]) if index < len(self.cells) else CellKind.EMPTY

    def get_text(self, index: int) -> str:
        """Return the cell at `index` as a string, which is empty past the end of the row."""
        return format_cell(self.cells[index]) if index < len(self.cells) else ""

    def pad_texts(self, width: int) -> list[str]:
        """Return the cells as strings, padded or truncated to `width`."""
        return (self.texts + [""] * width)[:width]

    def strip_comment_prefix(self) -> RawRow:
        """Return the row without its comment prefix, or itself if it has none."""
        if not self.is_comment:
            return self
        return RawRow(self.line_number, [self.get_text(0).lstrip("#/ "), *self.cells[1:]])
