"""The regression table: one column per model, with standard errors under the estimates."""

from dataclasses import dataclass

from tui_spec.analysis.comparison.model_comparison import Comparison
from tui_spec.model.results import Result, declare_internal_field
from tui_spec.presentation.document import Document, DocumentTable, Records, build_paragraphs
from tui_spec.presentation.table_notes import build_model_notes, build_table_notes
from tui_spec.presentation.table_rows import RegressionRow, build_row_sections
from tui_spec.presentation.table_style import (
    DEFAULT_TABLE_STYLE,
    TableStyle,
    format_model_number,
)


@dataclass(frozen=True, repr=False)
class ModelTable(Result):
    """A comparison with its display options, as `tui-spec table` prints it."""

    comparison: Comparison
    search: str  # the study's search disclosure, or empty
    style: TableStyle = declare_internal_field()


def build_regression_table(
    comparison: Comparison, style: TableStyle = DEFAULT_TABLE_STYLE
) -> DocumentTable:
    """Return the table of `comparison` in `style`, without its notes."""
    rows: list[list[str]] = []
    section_starts = []
    for section in build_row_sections(comparison, style):
        section_starts.append(len(rows))
        rows += [
            ["" if row.statistic == "std_error" else row.label, *row.cells]
            for row in section
            if row.cells is not None
        ]
    headings = ["", *map(format_model_number, range(len(comparison.models)))]
    return DocumentTable(headings, rows, section_starts[1:], is_centered=True)


def build_regression_document(
    comparison: Comparison, style: TableStyle = DEFAULT_TABLE_STYLE, search_disclosure: str = ""
) -> Document:
    """Return the table of `comparison` in `style`, then its notes and `search_disclosure`."""
    notes = build_table_notes(comparison, style, search_disclosure)
    return [build_regression_table(comparison, style), *build_paragraphs(notes)]


def build_regression_records(
    comparison: Comparison, style: TableStyle = DEFAULT_TABLE_STYLE, search_disclosure: str = ""
) -> Records:
    """Return the rows and notes of the table of `comparison` as records.

    Numbers carry no parentheses or stars, because a spreadsheet reads (0.5) as −0.5.
    """
    model_count = len(comparison.models)
    rows = [row for section in build_row_sections(comparison, style) for row in section]
    rows += [
        RegressionRow(note, None, [None] * model_count, "note")
        for note in build_model_notes(comparison, style, search_disclosure)
    ]
    headings = [f"model {index + 1}" for index in range(model_count)]
    return [
        {"row": row.label, "statistic": row.statistic}
        | dict(zip(headings, row.values, strict=True))
        for row in rows
    ]


def build_model_table_document(table: ModelTable) -> Document:
    """Return the document of `table.comparison` with the style and disclosure of `table`."""
    return build_regression_document(table.comparison, table.style, table.search)


def build_model_table_records(table: ModelTable) -> Records:
    """Return the records of `table.comparison` with the style and disclosure of `table`."""
    return build_regression_records(table.comparison, table.style, table.search)
