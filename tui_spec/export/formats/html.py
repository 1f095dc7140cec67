"""HTML output: one self-contained page, without scripts or external resources."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from tui_spec.presentation.document import (
    Document,
    DocumentBlock,
    DocumentTable,
    Heading,
    split_markers,
)
from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.numbers import FormattedNumber


def escape_html(text: str) -> str:
    """Return `text` escaped for an element's content or an attribute's value."""
    return escape(escape_control_characters(text))


def format_html(document: Document) -> str:
    """Return `document` as an HTML page, with its first heading as the title."""
    title = next((block.text for block in document if isinstance(block, Heading)), "tui-spec")
    return format_html_page(title, map(format_html_block, document))


def format_html_page(title: str, fragments: Iterable[str]) -> str:
    """Return a page whose body is the HTML `fragments`. Only `title` is escaped."""
    stylesheet = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    body = "\n".join(fragments)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape_html(title)}</title>
<style>
{stylesheet}</style>
</head>
<body>
{body}
</body>
</html>"""


def format_html_block(block: DocumentBlock) -> str:
    """Return `block` as an HTML fragment."""
    if isinstance(block, DocumentTable):
        return _format_table(block)
    tag = "h3" if isinstance(block, Heading) else "p"
    return f"<{tag}>{escape_html(block.text)}</{tag}>"


def _format_cell(cell: str, tag: str, alignment: str) -> str:
    class_names = [] if alignment == "left" else [alignment]
    text, markers = cell, ""
    if isinstance(cell, FormattedNumber):
        class_names.append("figure")
        text, markers = split_markers(cell)
    attributes = f' class="{" ".join(class_names)}"' if class_names else ""
    superscript = f"<sup>{markers}</sup>" if markers else ""
    return f"<{tag}{attributes}>{escape_html(text)}{superscript}</{tag}>"


def _format_table(table: DocumentTable) -> str:
    alignments = table.get_alignments()

    def format_row(cells: Sequence[str], tag: str, is_section_start: bool = False) -> str:
        content = "".join(
            _format_cell(cell, tag, alignment)
            for cell, alignment in zip(cells, alignments, strict=True)
        )
        return ('<tr class="part">' if is_section_start else "<tr>") + content + "</tr>"

    header = [f"<thead>{format_row(table.headings, 'th')}</thead>"] if any(table.headings) else []
    rows = [
        format_row(cells, "td", index in table.section_starts)
        for index, cells in enumerate(table.rows)
    ]
    return "\n".join(
        ['<div class="wide"><table>', *header, "<tbody>", *rows, "</tbody></table></div>"]
    )
