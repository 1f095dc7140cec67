"""The slow path for delimited text: splitting lines into cells one row at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from tui_spec.data.read_options import ALIGNED_SEPARATOR
from tui_spec.errors import InputError
from tui_spec.readers.delimited.fixed_width import FixedWidthLayout
from tui_spec.readers.delimited.text_stream import MAX_LINE_BYTES
from tui_spec.readers.layout.rows import VALUE_KINDS, CellKind, PackedCells, RawRow, classify_cell
from tui_spec.readers.type_inference.number_patterns import PADDED_ZERO

_ALIGNED_PATTERN = r"\s{2,}|\t"
_WHITESPACE_PATTERN = r"\s+"
_FALLBACK_SEPARATOR_PATTERNS = (_ALIGNED_PATTERN, _WHITESPACE_PATTERN, ";", ",", r"\|")
_MAX_UNPACKED_CELLS = 500
_END_SENTINEL = "\0"  # NUL characters are removed from the text, so no line equals this

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


@dataclass(frozen=True)
class TextDialect:
    """The rule that splits a line into cells."""

    separator: str
    layout: FixedWidthLayout | None = None  # set if aligned columns have fixed positions

    @property
    def is_space_separated(self) -> bool:
        """Whether lines must pass through `remove_padding`."""
        return self.separator in (" ", ALIGNED_SEPARATOR)

    @property
    def delimiter(self) -> str:
        """The single character between cells after `remove_padding`."""
        return self.separator.replace(ALIGNED_SEPARATOR, "\t")

    def remove_padding(self, line: str) -> str:
        """Return a space-separated `line` with one `delimiter` between its cells."""
        if self.layout:
            return "\t".join(self.layout.split_line(line))
        if self.separator == ALIGNED_SEPARATOR:
            return re.sub(_ALIGNED_PATTERN, "\t", line.strip())
        line = " ".join(filter(None, line.strip().expandtabs(1).split(" ")))
        # The # of a commented header is not a separate cell.
        return re.sub(r'^# ([^" ]+)', r'"# \1"', line) if line.startswith("#") else line


def parse_rows(text: str, dialect: TextDialect, first_line: int = 1) -> Iterator[RawRow]:
    """Yield the non-blank rows of `text`. Raise InputError if a quote is not closed."""
    lines: Iterable[str] = io.StringIO(text.replace("\0", ""), newline=None)
    source_lines = list(lines) if dialect.is_space_separated else []
    if dialect.is_space_separated:
        lines = (dialect.remove_padding(line) + "\n" for line in source_lines)
    reader = csv.reader(
        chain(lines, [_END_SENTINEL]), delimiter=dialect.delimiter, skipinitialspace=True
    )
    strip_cell = _strip_unless_padded_zero if PADDED_ZERO in text else str.strip
    line_number, is_after_blank = first_line, False
    for cells in reader:
        if cells and cells[-1].endswith(_END_SENTINEL):
            if cells != [_END_SENTINEL]:
                raise InputError(
                    f"A quote that opens on line {line_number} is never closed. The file may be "
                    "truncated. If the quote is a literal character, specify --quotes literal."
                )
            return
        cells = list(map(strip_cell, cells))
        is_wide = len(cells) > _MAX_UNPACKED_CELLS
        row = RawRow(line_number, PackedCells(cells) if is_wide else cells, is_after_blank)
        if dialect.is_space_separated:
            row.is_space_separated = True
            row.is_padded = "  " in f" {source_lines[line_number - first_line]}".rstrip()
        is_after_blank = row.is_blank
        if not is_after_blank:
            yield row
        line_number = first_line + reader.line_num


def resplit_row(row: RawRow, template: RawRow) -> None:
    """Split the short `row` at another separator, in place, if its values then match `template`.

    Manually appended rows often have spaces instead of tabs.
    """
    is_value_expected = [kind in VALUE_KINDS for kind in template.kinds]
    for pattern in _FALLBACK_SEPARATOR_PATTERNS:
        cells = [cell.strip() for text in row.texts for cell in re.split(pattern, text)]
        kinds = list(map(classify_cell, cells))
        if (
            len(cells) == len(is_value_expected)
            and sum(kind in VALUE_KINDS for kind in kinds) >= (2 if len(cells) > 2 else 1)
            and all(
                kind is CellKind.MISSING or (kind in VALUE_KINDS) == is_value
                for kind, is_value in zip(kinds, is_value_expected, strict=True)
            )
            and not any(cell.endswith(":") for cell in cells)
            # In a row that already has the right separator, District 9 is one cell.
            and (
                pattern != _WHITESPACE_PATTERN
                or row.filled_count == 1
                or CellKind.TEXT not in kinds
            )
        ):
            row.cells = cells
            return


def has_embedded_rows(cell: str, separator: str, width: int) -> bool:
    """Return whether `cell` spans complete rows of `width` cells, as after a literal quote."""
    newline_count = cell.count("\n")
    if not newline_count or cell.count(separator) != newline_count * (width - 1):
        return False
    fields = cell.replace("\n", separator).split(separator)
    return width > 1 and any(classify_cell(field.strip()) is CellKind.NUMBER for field in fields)


def _strip_unless_padded_zero(cell: str) -> str:
    return PADDED_ZERO if cell.lstrip() == PADDED_ZERO else cell.strip()
