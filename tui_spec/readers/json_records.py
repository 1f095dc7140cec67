"""The reader for JSON arrays of records and for JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.dataframe import convert_dataframe
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable


def read_json_records(path: Path, context: ReadContext) -> RawTable:
    """Return one row for each object in `path`. Raise InputError for any other JSON structure."""
    require_memory(5 * path.stat().st_size)
    with path.open(encoding=context.options.encoding or "utf-8-sig") as file:
        is_array = file.read(1024).lstrip().startswith("[")
        file.seek(0)
        if is_array:
            records = json.load(file)
        else:
            context.format_name = "JSON Lines"
            records = [
                _parse_line(line, line_number)
                for line_number, line in enumerate(file, 1)
                if line.strip()
            ]
    if not all(isinstance(record, dict) for record in records):
        raise InputError("Expected one JSON object per row; found a value that is not an object.")
    if len(records) == 1 and any(isinstance(value, list | dict) for value in records[0].values()):
        raise InputError("Expected one JSON object per row; found a single nested object.")
    if any(isinstance(value, dict) for value in records[0].values()):
        records = [dict(_flatten_record(record)) for record in records]
    # Without dtype=object, a missing value would convert long identifiers to rounded floats.
    return convert_dataframe(pd.DataFrame(records, dtype=object), context.options)


def _flatten_record(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_record(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _parse_line(line: str, line_number: int) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        message = f"Line {line_number} is not a complete JSON record: {error.msg}."
        raise InputError(message) from None
