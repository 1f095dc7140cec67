"""Column layout of styled lines: grids, side-by-side blocks and bars."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from tui_spec.text.numbers import FormattedNumber
from tui_spec.text.spans import Align, Cell, Line, measure_line, pad_line, to_line
from tui_spec.text.styles import Span

_MIN_FIRST_COLUMN_WIDTH = 8  # columns are dropped before the first is truncated below this
_INTEGER_PART = re.compile(r"\d[\d,]*")


def join_columns(left: Sequence[Line], right: Sequence[Line], left_width: int) -> list[Line]:
    """Return the lines of `left`, padded to `left_width`, each followed by a line of `right`."""
    pairs: Iterable[tuple[Line, Line]] = zip_longest(left, right, fillvalue=[])
    return [pad_line(left_line, left_width) + right_line for left_line, right_line in pairs]


def render_bar(fraction: float, width: int) -> str:
    """Return a bar that fills `fraction` of `width`, to the nearest eighth of a cell."""
    full_cell_count, eighth_count = divmod(round(min(max(fraction, 0), 1) * width * 8), 8)
    return "█" * full_cell_count + " ▏▎▍▌▋▊▉"[eighth_count].strip()


@dataclass(frozen=True)
class GridColumn:
    """One column of a grid."""

    heading: str
    cells: Sequence[Cell]
    align: Align = "right"
    # A grid that is too wide drops the column with the highest priority first, and never 0.
    drop_priority: int = 0


def measure_grid(columns: Sequence[GridColumn], gap: int = 2, *, is_aligned: bool = True) -> int:
    """Return the width that `columns` need in full, with aligned decimal points if `is_aligned`."""
    width = gap * (len(columns) - 1)
    for column in columns:
        has_alignment = is_aligned and column.align == "right"
        cells = _align_decimal_points(column.cells) if has_alignment else column.cells
        width += max(map(measure_line, [column.heading, *cells]))
    return width


def render_grid(
    columns: Sequence[GridColumn], width: int | None = None, gap: int = 2
) -> list[Line]:
    """Return a heading line and one line per row, with `gap` cells between `columns`.

    To fit `width`, columns are dropped and then the first is truncated; the others never are.
    Numbers are aligned on their decimal points if the remaining width allows it.
    """
    visible = [
        (column, max(map(measure_line, [column.heading, *column.cells]))) for column in columns
    ]
    width = width or sum(column_width + gap for _, column_width in visible) * 2

    def measure_first_column_limit() -> int:
        return width - sum(column_width + gap for _, column_width in visible[1:])

    min_first_width = max(_MIN_FIRST_COLUMN_WIDTH, width // 4)
    while measure_first_column_limit() < min(visible[0][1], min_first_width):
        dropped = max(visible, key=lambda pair: pair[0].drop_priority)
        if not dropped[0].drop_priority or len(visible) == 1:
            gap = 1
            break
        visible.remove(dropped)
    first_width = max(1, min(visible[0][1], measure_first_column_limit()))

    aligned_cells = [
        _align_decimal_points(column.cells) if column.align == "right" else column.cells
        for column, _ in visible
    ]
    extra_widths = [
        max(0, max(map(measure_line, cells), default=0) - column_width)
        for cells, (_, column_width) in zip(aligned_cells, visible, strict=True)
    ]
    # Alignment takes precedence over the gap. Unused cells then widen the last gaps again.
    requested_gap = gap
    if sum(extra_widths) > measure_first_column_limit() - first_width:
        gap = 1
    unused_width = measure_first_column_limit() - first_width
    wide_gap_count = max(0, unused_width - sum(extra_widths)) if gap < requested_gap else 0

    lines: list[Line] = [[] for _ in range(len(columns[0].cells) + 1)]
    for index, (column, column_width) in enumerate(visible):
        cells = column.cells
        separator: Line = []
        if index == 0:
            column_width = first_width
        else:
            has_wide_gap = index >= len(visible) - wide_gap_count
            separator = [(" " * (gap + 1 if has_wide_gap else gap), "")]
            if extra_widths[index] <= unused_width:
                cells = aligned_cells[index]
                column_width += extra_widths[index]
                unused_width -= extra_widths[index]
        heading: Span = (column.heading, "muted")
        for line, cell in zip(lines, [heading, *cells], strict=True):
            line += separator
            line += pad_line(cell, column_width, column.align)
    return lines


def _align_decimal_points(cells: Sequence[Cell]) -> list[Cell]:
    """Return `cells` with the numbers padded on the right so that their decimal points align."""
    lines = [to_line(cell) for cell in cells]
    fraction_widths = [_measure_fractional_part(line) for line in lines]
    max_width = max((width for width in fraction_widths if width is not None), default=0)
    return [
        line if width is None else [*line, (" " * (max_width - width), "")]
        for line, width in zip(lines, fraction_widths, strict=True)
    ]


def _measure_fractional_part(line: Line) -> int | None:
    """Return the width of `line` after its integer part, or None if it is not a number."""
    if not (line and isinstance(line[0][0], FormattedNumber)):
        return None
    match = _INTEGER_PART.search(line[0][0])
    return measure_line(line) - match.end() if match else None
