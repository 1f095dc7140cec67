"""LaTeX output: a fragment to paste or \\input, which requires only the booktabs package."""

import re
from collections.abc import Sequence

from tui_spec.export.formats.latex_escape import FALLBACK_DEFINITION, FALLBACK_MACRO, escape_latex
from tui_spec.presentation.document import (
    Document,
    DocumentBlock,
    DocumentTable,
    Heading,
    split_markers,
)
from tui_spec.text.numbers import FormattedNumber
from tui_spec.text.spans import measure_text

# The approximate line width of the article class in characters, by font size command.
_LINE_WIDTHS = {"": 68, r"\small": 76, r"\footnotesize": 82, r"\scriptsize": 88}
_ALIGNMENT_COMMANDS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
_WRAPPED_CELL_TEMPLATE = r"\parbox[t]{%.2f\linewidth}{%s %s\strut}"
_MARKER_SPACING = r"@{\hspace{1.8em}}"
_COLUMN_GAP = 2
_MIN_WRAPPED_WIDTH = 12
_EXPONENT_EXTRA_WIDTH = 3  # "e" is typeset as "×10".
_MAX_TABULAR_ROWS = 44  # A tabular cannot break across pages, so a longer table is split.


def format_latex(document: Document) -> str:
    """Return `document` as a LaTeX fragment."""
    body = "\n\n".join(map(_format_block, document))
    definitions = [FALLBACK_DEFINITION] if FALLBACK_MACRO in body else []
    return "\n".join([r"% Needs \usepackage{booktabs}", *definitions, body])


def _format_block(block: DocumentBlock) -> str:
    if isinstance(block, DocumentTable):
        return _format_table(block)
    if isinstance(block, Heading):
        return rf"\medskip\noindent\textbf{{{escape_latex(block.text)}}}\par\nopagebreak"
    return rf"{{\small\noindent {escape_latex(block.text)}\par}}"


def _format_cell(cell: str) -> str:
    if not isinstance(cell, FormattedNumber):
        return escape_latex(cell)
    number, markers = split_markers(cell)
    mantissa, *exponent_parts = re.split(r"(?<=\d)e(−?\d+)", number, maxsplit=1)
    text = escape_latex(mantissa)
    if exponent_parts:
        exponent, suffix = exponent_parts
        text += rf"$\times10^{{{exponent.replace('−', '-')}}}${escape_latex(suffix)}"
    # Markers have zero width, so that the numbers of a column stay aligned.
    return text + (r"\rlap{$^{" + markers.replace("†", r"\dagger") + "}$}" if markers else "")


def _measure_cell(cell: str) -> int:
    has_exponent = isinstance(cell, FormattedNumber) and "e" in cell
    return measure_text(cell) + (_EXPONENT_EXTRA_WIDTH if has_exponent else 0)


class _LatexTableLayout:
    """Fits a table to the page: by a smaller font, then by wrapping, then into the margins."""

    def __init__(self, table: DocumentTable) -> None:
        self._alignments = table.get_alignments()
        columns = list(zip(table.headings, *table.rows, strict=True))
        numbers_by_column = [
            [cell for cell in column if isinstance(cell, FormattedNumber)] for column in columns
        ]
        max_widths = [max(map(_measure_cell, column)) for column in columns]
        min_widths = [
            min(max_width, max([_MIN_WRAPPED_WIDTH, *map(_measure_cell, numbers)]))
            for max_width, numbers in zip(max_widths, numbers_by_column, strict=True)
        ]
        gap_width = _COLUMN_GAP * len(columns)
        min_total, max_total = sum(min_widths) + gap_width, sum(max_widths) + gap_width
        required_width = max(min_total, min(max_total, _LINE_WIDTHS[r"\footnotesize"]))
        self.font_size = next(
            (size for size, width in _LINE_WIDTHS.items() if width >= required_width),
            r"\scriptsize",
        )
        self._line_width = _LINE_WIDTHS[self.font_size]
        self.is_overwide = required_width > self._line_width
        stretch = max(0, self._line_width - min_total) / max(1, max_total - min_total)
        self._widths = [
            min_width + stretch * (max_width - min_width)
            for min_width, max_width in zip(min_widths, max_widths, strict=True)
        ]
        self.column_spec = "".join(
            alignment[0] + (_MARKER_SPACING if _has_markers(numbers) else "")
            for alignment, numbers in zip(self._alignments, numbers_by_column, strict=True)
        )

    def format_row(self, cells: Sequence[str]) -> str:
        """Return `cells` as a tabular row, wrapping those that exceed their column's width."""
        line = " & ".join(
            _WRAPPED_CELL_TEMPLATE
            % (width / self._line_width, _ALIGNMENT_COMMANDS[alignment], _format_cell(cell))
            if _measure_cell(cell) > width
            else _format_cell(cell)
            for cell, width, alignment in zip(cells, self._widths, self._alignments, strict=True)
        )
        # The preceding \\ parses a leading [ or * as an option, and a booktabs rule parses a (.
        prefix = "{}" if line.lstrip().startswith(("[", "*", "(")) else ""
        return rf"{prefix}{line} \\"


def _has_markers(numbers: Sequence[str]) -> bool:
    return any(split_markers(number)[1] for number in numbers)


def _format_table(table: DocumentTable) -> str:
    layout = _LatexTableLayout(table)
    prefix, suffix = (r"\makebox[\linewidth]{", "}") if layout.is_overwide else ("", "")
    header = [layout.format_row(table.headings), r"\midrule"] if any(table.headings) else []
    column_spacing = r"\setlength{\tabcolsep}{4pt}" if layout.font_size else ""
    lines = [r"\begin{center}" + layout.font_size + column_spacing]
    for start in range(0, len(table.rows) or 1, _MAX_TABULAR_ROWS):
        if start:
            lines.append(r"\par")
        lines += [rf"{prefix}\begin{{tabular}}{{{layout.column_spec}}}", r"\toprule", *header]
        for index, row in enumerate(table.rows[start : start + _MAX_TABULAR_ROWS], start):
            if index > start and index in table.section_starts:
                lines.append(r"\midrule")
            lines.append(layout.format_row(row))
        lines += [r"\bottomrule", r"\end{tabular}" + suffix]
    return "\n".join([*lines, r"\end{center}"])
