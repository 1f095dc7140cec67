"""The function that formats a result, for each output format."""

from collections.abc import Callable

from tui_spec.export.formats.csv import format_csv
from tui_spec.export.formats.html import format_html
from tui_spec.export.formats.json import format_json
from tui_spec.export.formats.latex import format_latex
from tui_spec.export.formats.markdown import format_markdown
from tui_spec.model.results import Result
from tui_spec.presentation.dispatch import build_document, build_records

WRITERS: dict[str, Callable[[Result], str]] = {
    "text": repr,
    "json": format_json,
    "csv": lambda result: format_csv(build_records(result)),
    "markdown": lambda result: format_markdown(build_document(result)),
    "latex": lambda result: format_latex(build_document(result)),
    "html": lambda result: format_html(build_document(result)),
}
