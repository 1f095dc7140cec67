"""Layout of documents as fixed-width text."""

from collections.abc import Sequence
from dataclasses import replace

from tui_spec.presentation.document import (
    Document,
    DocumentBlock,
    DocumentTable,
    Heading,
    Paragraph,
)
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import MINUS, FormattedNumber
from tui_spec.text.spans import Line, measure_text, to_line, to_plain_text, wrap_text

_PARAGRAPH_WIDTH = 100


def render_text(document: Document) -> str:
    """Return `document` as plain text. Tables use the ASCII minus, which programs can parse."""
    lines = []
    for block, previous_block in zip(document, [None, *document], strict=False):
        is_continuation = isinstance(block, Paragraph) and not isinstance(
            previous_block, DocumentTable
        )
        if previous_block is not None and not is_continuation:
            lines.append("")
        lines += [to_plain_text(line).rstrip() for line in _render_block(block)]
    return "\n".join(lines)


def render_table(table: DocumentTable, width: int | None = None) -> list[Line]:
    """Return the lines of `table` within `width`, with an empty line between its sections."""
    columns = []
    for index, alignment in enumerate(table.get_alignments()):
        heading, cells = table.headings[index], [row[index] for row in table.rows]
        if alignment == "center":
            heading, *cells = _center_cells([heading, *cells])
        columns.append(GridColumn(heading, cells, "right" if alignment == "right" else "left"))
    heading_line, *lines = render_grid(columns, width)
    for index in sorted(table.section_starts, reverse=True):
        lines.insert(index, [])
    return [heading_line, *lines] if any(table.headings) else lines


def _render_block(block: DocumentBlock) -> list[Line]:
    if isinstance(block, Heading):
        return [to_line(block.text)]
    if isinstance(block, Paragraph):
        return wrap_text(block.text, _PARAGRAPH_WIDTH)
    rows = [[_apply_ascii_minus(cell) for cell in row] for row in block.rows]
    return render_table(replace(block, rows=rows))


def _apply_ascii_minus(cell: str) -> str:
    return FormattedNumber(cell.replace(MINUS, "-")) if isinstance(cell, FormattedNumber) else cell


def _center_cells(cells: Sequence[str]) -> list[str]:
    """Return `cells` indented so that decimal points align and other text is centered."""
    point_indices: dict[str, int] = {
        cell: cell.index(".") for cell in cells if isinstance(cell, FormattedNumber) and "." in cell
    }
    integer_width = max(point_indices.values(), default=0)
    fraction_width = max((len(cell) - index for cell, index in point_indices.items()), default=0)
    cells = [
        (" " * (integer_width - point_indices[cell]) + cell).ljust(integer_width + fraction_width)
        if cell in point_indices
        else cell
        for cell in cells
    ]
    width = max(map(measure_text, cells))
    return [" " * ((width - measure_text(cell)) // 2) + cell for cell in cells]
