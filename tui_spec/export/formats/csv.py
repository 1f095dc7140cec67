"""CSV output that is safe to open in a spreadsheet."""

import csv
import io

import pyarrow as pa
import pyarrow.csv

from tui_spec.presentation.document import Records
from tui_spec.text.escaping import escape_control_characters

_FORMULA_PREFIXES = ("=", "+", "-", "@")


def escape_spreadsheet_text(text: str) -> str:
    """Return `text` escaped so that a spreadsheet does not evaluate it as a formula."""
    text = escape_control_characters(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text


def format_csv(records: Records) -> str:
    """Return `records` as CSV, with the first record's keys as the header."""
    buffer = io.StringIO()
    rows = [list(records[0]), *(record.values() for record in records)] if records else []
    csv.writer(buffer, lineterminator="\n").writerows(
        [escape_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    return buffer.getvalue().removesuffix("\n")


def encode_csv(table: pa.Table) -> bytes:
    """Return a large `table` as UTF-8 CSV. The caller must have escaped its text."""
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(table, buffer)
    return buffer.getvalue()
