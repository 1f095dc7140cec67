"""The format-independent document model: headings, paragraphs and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tui_spec.text.numbers import FormattedNumber

ColumnAlignment = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Heading:
    """A section title."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Plain text that an output format may wrap."""

    text: str


@dataclass(frozen=True)
class DocumentTable:
    """A table of strings, in which `FormattedNumber` cells determine the alignment."""

    headings: Sequence[str]  # all empty for a table without a heading row
    rows: Sequence[Sequence[str]]
    section_starts: Sequence[int] = ()  # indices of the rows that follow a separator
    is_centered: bool = False  # centers the columns after the first, if the format supports it

    def is_numeric(self, column_index: int) -> bool:
        """Return whether the column at `column_index` contains a `FormattedNumber`."""
        return any(isinstance(row[column_index], FormattedNumber) for row in self.rows)

    def get_alignments(self) -> list[ColumnAlignment]:
        """Return each column's alignment: unless centered, right if numeric and otherwise left."""
        return [self._get_alignment(index) for index in range(len(self.headings))]

    def _get_alignment(self, column_index: int) -> ColumnAlignment:
        if self.is_centered and column_index > 0:
            return "center"
        return "right" if self.is_numeric(column_index) else "left"


DocumentBlock = Heading | Paragraph | DocumentTable
Document = list[DocumentBlock]
Records = list[dict[str, str | float | None]]


def build_paragraphs(texts: Iterable[str]) -> list[Paragraph]:
    """Return a paragraph for each of `texts` that is not empty."""
    return [Paragraph(text) for text in texts if text]


def split_markers(cell: str) -> tuple[str, str]:
    """Return the number in `cell`, and the significance stars or dagger that follow it."""
    number = cell.rstrip("*†")
    return number, cell[len(number) :]
