"""Markdown output, with pipe tables."""

import re

from tui_spec.presentation.document import Document, DocumentBlock, DocumentTable, Heading
from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.spans import measure_text, pad_line, to_plain_text

# Syntax of CommonMark, GitHub or Pandoc: inline markup, and the punctuation of autolinks.
_INLINE_SYNTAX = re.compile(r"[\\`*_\[<>|&$~^#@{]|:(?=//|\w+:)|(?<=www)\.")
# Syntax at the start of a line: list markers and rules.
_BLOCK_SYNTAX = re.compile(r"^(\(?\w{1,9}(?=[.)](?: |$))|(?=[-+=:%]))")
_DELIMITER_TEMPLATES = {"left": ":{}-", "center": ":{}:", "right": "-{}:"}
_MIN_COLUMN_WIDTH = 3


def format_markdown(document: Document) -> str:
    """Return `document` as Markdown."""
    return "\n\n".join(map(_format_block, document))


def _escape_markdown(text: str) -> str:
    return _INLINE_SYNTAX.sub(r"\\\g<0>", escape_control_characters(text).strip())


def _format_block(block: DocumentBlock) -> str:
    if isinstance(block, DocumentTable):
        return _format_table(block)
    text = _escape_markdown(block.text)
    return f"### {text}" if isinstance(block, Heading) else _BLOCK_SYNTAX.sub(r"\1\\", text)


def _format_table(table: DocumentTable) -> str:
    rows = [list(map(_escape_markdown, row)) for row in (table.headings, *table.rows)]
    widths = [
        max(_MIN_COLUMN_WIDTH, *map(measure_text, column)) for column in zip(*rows, strict=True)
    ]
    columns = list(zip(widths, table.get_alignments(), strict=True))
    header, *body = (
        [
            to_plain_text(pad_line(cell, width, "left" if alignment == "left" else "right"))
            for cell, (width, alignment) in zip(row, columns, strict=True)
        ]
        for row in rows
    )
    delimiters = [
        _DELIMITER_TEMPLATES[alignment].format("-" * (width - 2)) for width, alignment in columns
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, delimiters, *body))
