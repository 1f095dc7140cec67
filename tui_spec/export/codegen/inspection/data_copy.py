"""The CSV copy of a model's columns, for a script that cannot read the original file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from tui_spec.compute.executor import Executor
from tui_spec.compute.row_values import describe_column
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.export.codegen.facts import ColumnKind, InputColumn, InputFile
from tui_spec.export.codegen.identifiers import IdentifierAllocator
from tui_spec.export.formats.csv import encode_csv, escape_spreadsheet_text
from tui_spec.model.design.sample import Sample

_MAX_DAYS_FROM_EPOCH = 100_000  # Every language parses the dates within this range.


def build_data_copy(executor: Executor, column_names: Sequence[str], path: Path) -> InputFile:
    """Return a CSV file for `path` with `column_names`. Lags and exclusions need every row."""
    dataset = executor.dataset
    all_rows = Sample.from_row_count(dataset.row_count)
    tasks = [all_rows.collect_rows(describe_column(name)) for name in column_names]
    allocator = IdentifierAllocator()
    columns, arrays = {}, []
    for name, values in zip(column_names, executor.run_tasks(tasks), strict=True):
        identifier = allocator.allocate_identifier(name)
        kind = _select_copy_kind(dataset.columns[name], values)
        columns[name] = InputColumn(identifier, identifier, kind)
        arrays.append(_convert_values(dataset.columns[name], values, kind))
    # The first column is the row number, so that no line is blank and skipped by a reader.
    header = [allocator.allocate_identifier("row"), *(c.heading for c in columns.values())]
    table = pa.table([np.arange(1, dataset.row_count + 1), *arrays], header)
    return InputFile(path, "delimited text", columns, header, copy_content=encode_csv(table))


def _select_copy_kind(column: ColumnSchema, values: Floats) -> ColumnKind:
    """Use "number" for text that a reader or spreadsheet might alter, and for times of day."""
    if column.kind == "text":
        return "text" if all(map(_is_portable_text, column.categories)) else "number"
    if column.kind == "date":
        days = values[~np.isnan(values)]
        if not (days % 1).any() and (np.abs(days) < _MAX_DAYS_FROM_EPOCH).all():
            return "date"
    return "number"


def _is_portable_text(text: str) -> bool:
    return bool(text) and text == escape_spreadsheet_text(text).strip() and "\\" not in text


def _convert_values(column: ColumnSchema, values: Floats, kind: ColumnKind) -> pa.Array:
    array = pa.array(values, mask=~np.isfinite(values))
    if kind == "text":
        return pa.array(column.categories, pa.string()).take(array.cast(pa.int64()))
    return array.cast(pa.int32()).cast(pa.date32()) if kind == "date" else array
