"""Lines of styled spans, measured in terminal cells. Their text is never parsed as markup."""

from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal

# The public `Text.wrap` needs a Console, which is slow to import, and has no hanging indent.
from rich._wrap import divide_line
from rich.cells import cell_len, set_cell_size

from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.sentences import Sentence, list_spans
from tui_spec.text.styles import Span, Style

Line = list[Span]
Cell = str | Span | Line
Align = Literal["left", "right"]

ELLIPSIS = "…"


def measure_text(text: str) -> int:
    """Return the width of `text` in cells, after control characters are escaped."""
    return len(text) if text.isascii() else cell_len(escape_control_characters(text))


def to_line(cell: Cell) -> Line:
    """Return `cell` as a list of spans."""
    if isinstance(cell, str):
        return list(list_spans(cell))
    return [cell] if isinstance(cell, tuple) else cell


def measure_line(cell: Cell) -> int:
    """Return the total width of the spans of `cell`."""
    return sum(measure_text(text) for text, _ in to_line(cell))


def to_plain_text(cell: Cell) -> str:
    """Return the text of `cell` without styles and with control characters escaped."""
    return "".join(escape_control_characters(text) for text, _ in to_line(cell))


def truncate_line(cell: Cell, width: int) -> Line:
    """Return `cell` limited to `width`, ending in an ellipsis if it was wider."""
    line = to_line(cell)
    if measure_line(line) <= width:
        return line
    truncated: Line = []
    for text, style in line:
        available_width = width - measure_line(truncated)
        if measure_text(text) >= available_width:
            prefix = set_cell_size(escape_control_characters(text), available_width - 1)
            return [*truncated, (prefix + ELLIPSIS, style)][:width]
        truncated.append((text, style))
    return truncated


def pad_line(cell: Cell, width: int, align: Align = "left") -> Line:
    """Return `cell` truncated or padded to exactly `width`, with its text on the `align` side."""
    line = truncate_line(cell, width)
    padding: Span = (" " * (width - measure_line(line)), "")
    return [*line, padding] if align == "left" else [padding, *line]


def wrap_text(text: str, width: int, style: Style = "", indent: str = "") -> list[Line]:
    """Return `text` as lines in `style` of at most `width`; `indent` starts all but the first."""
    if isinstance(text, Sentence):
        return list(map(list, _wrap_spans(text.spans, width, style, indent)))
    return [[(row, style)] for row in _wrap_plain_text(text, width, indent)]


@lru_cache(maxsize=1024)
def _wrap_spans(
    spans: tuple[Span, ...], width: int, default_style: Style, indent: str
) -> tuple[tuple[Span, ...], ...]:
    escaped = [(escape_control_characters(text), style or default_style) for text, style in spans]
    text = "".join(part for part, _ in escaped)
    styles = [style for part, style in escaped for _ in part]
    lines, stop = [], 0
    for index, row in enumerate(_wrap_plain_text(text, width, indent)):
        prefix = indent if index else ""
        start = text.index(row[len(prefix) :], stop)
        stop = start + len(row) - len(prefix)
        runs = groupby(range(start, stop), styles.__getitem__)
        line = [("".join(text[i] for i in run), style) for style, run in runs]
        lines.append(((prefix, default_style), *line) if prefix else tuple(line))
    return tuple(lines)


@lru_cache(maxsize=1024)  # a view wraps the same paragraphs in every frame
def _wrap_plain_text(text: str, width: int, indent: str) -> tuple[str, ...]:
    width = max(width, len(indent) + 1)
    rows = _split_into_rows(escape_control_characters(text), width)
    if indent and len(rows) > 1:
        rows[1:] = _split_into_rows("".join(rows[1:]).lstrip(), width - len(indent))
    stripped_rows = filter(None, map(str.rstrip, rows))
    return tuple(indent + row if index else row for index, row in enumerate(stripped_rows))


def _split_into_rows(text: str, width: int) -> list[str]:
    """Return consecutive slices of `text` that fit `width` without their trailing whitespace."""
    if measure_text(text) <= width:
        return [text]
    offsets = [0, *divide_line(text, width), len(text)]
    return [text[start:stop] for start, stop in pairwise(offsets)]
