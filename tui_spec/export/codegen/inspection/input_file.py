"""Detection of data files that a language's default reader parses exactly as tui-spec does."""

import codecs
import csv
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tui_spec.compute.executor import Executor
from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.export.codegen.facts import InputColumn, InputFile
from tui_spec.export.codegen.identifiers import IdentifierAllocator

_QUOTE_BYTE = ord('"')
_SUPPORTED_SEPARATORS = (",", ";", "\t", "|")
_SUPPORTED_ENCODINGS = ("utf-8", "utf-8-sig", "ascii")
_ARROW_TYPES = {"number": pa.float64(), "text": pa.string(), "date": pa.date32()}


def inspect_original_file(
    executor: Executor, column_names: Sequence[str], readable_formats: Collection[str]
) -> InputFile | None:
    """Return the file of the data of `executor`, or None if it is not in `readable_formats` or a
    default reader gives other values for `column_names`."""
    dataset = executor.dataset
    report = dataset.read_report
    if not (dataset.location and report and report.format in readable_formats):
        return None
    path = dataset.catalog_entry.path if dataset.catalog_entry else Path(dataset.location)
    # Stata's `use` appends .dta to a path that has no suffix.
    if report.is_compressed or (report.format == "Stata" and not path.suffix):
        return None
    allocator = IdentifierAllocator()
    columns = {
        name: InputColumn(name, allocator.allocate_identifier(name), dataset.columns[name].kind)
        for name in column_names
    }
    has_dates = any(column.kind == "date" for column in columns.values())
    if has_dates and report.format != "delimited text":
        return None  # Each language has its own epoch and time zone handling.
    # The default readers parse a whole file, so the comparison needs all rows at once.
    input_file = InputFile(path, report.format, columns)
    return executor.run_task(reduce_all_rows(_verify_file, PARTITION, input_file))


def _verify_file(partition: Partition, input_file: InputFile) -> InputFile | None:
    """Return `input_file` with its dialect and infinity flags, if its values are the data's."""
    dataset, path, names = partition.dataset, input_file.path, list(input_file.columns)
    try:
        if input_file.format == "delimited text":
            input_file, frame = _read_delimited_file(input_file, dataset)
        elif input_file.format == "Parquet":
            frame = pd.read_parquet(path, columns=names)
        else:
            frame = pd.read_stata(
                path, columns=names, convert_categoricals=False, convert_dates=False
            )
        if not all(
            _has_equal_values(frame[name], dataset.columns[name], partition.read_column(name))
            for name in names
        ):
            return None
    except OSError, ValueError, KeyError, TypeError, csv.Error, pa.ArrowException:
        return None
    columns = {
        name: replace(column, has_infinity=bool(np.isinf(partition.read_column(name)).any()))
        for name, column in input_file.columns.items()
    }
    return replace(input_file, columns=columns)


def _read_delimited_file(input_file: InputFile, dataset: Dataset) -> tuple[InputFile, pd.DataFrame]:
    """Return `input_file` with its dialect, and its columns as a default reader parses them.

    Raise ValueError if some language does not support the dialect.
    """
    assert dataset.read_report
    options = dataset.read_report.resolved_options
    separator, decimal_mark = options.separator_character or ",", options.decimal_mark or "."
    content = np.memmap(input_file.path, np.uint8, "r")
    has_byte_order_mark = bytes(content[:3]) == codecs.BOM_UTF8
    # R treats a quote anywhere in a cell as the start of quoted text.
    opening_quotes = np.flatnonzero(content == _QUOTE_BYTE)[::2]
    first_index = len(codecs.BOM_UTF8) if has_byte_order_mark else 0
    preceding_bytes = content[opening_quotes[opening_quotes > first_index] - 1]
    if not (
        separator in _SUPPORTED_SEPARATORS
        and codecs.lookup(options.encoding or "utf-8").name in _SUPPORTED_ENCODINGS
        and np.isin(preceding_bytes, list(f'{separator}\n"'.encode())).all()
    ):
        raise ValueError(f"{input_file.path} has an unsupported separator, encoding or quoting.")
    marker_counts = (dataset.columns[name].missing_marker_counts for name in input_file.columns)
    missing_markers = sorted({""}.union(*marker_counts))
    parse_options = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=len(opening_quotes) > 0
    )
    convert_options = pyarrow.csv.ConvertOptions(
        column_types={
            name: _ARROW_TYPES[column.kind] for name, column in input_file.columns.items()
        },
        include_columns=list(input_file.columns),
        null_values=missing_markers,
        strings_can_be_null=True,
        decimal_point=decimal_mark,
    )
    with input_file.path.open(encoding="utf-8-sig", newline="") as file:
        header = next(filter(None, csv.reader(file, delimiter=separator)))
    # Arrow's reader threads abort the process if they outlive a Python file object.
    with pa.OSFile(str(input_file.path)) as file:
        table = pyarrow.csv.read_csv(file, None, parse_options, convert_options)
    delimited_file = replace(
        input_file,
        header=header,
        separator=separator,
        decimal_mark=decimal_mark,
        missing_markers=missing_markers,
        has_byte_order_mark=has_byte_order_mark,
    )
    return delimited_file, table.to_pandas(date_as_object=False)


def _has_equal_values(series: pd.Series, column: ColumnSchema, expected: Floats) -> bool:
    if column.kind == "text":
        codes = pd.Index(list(column.categories)).get_indexer(pd.Index(series.astype(object)))
        if ((codes < 0) & series.notna()).any():
            return False
        values = np.where(codes < 0, np.nan, codes)
    elif column.kind == "date":
        values = ((series - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)).to_numpy()
    elif series.dtype.kind in "biuf":
        values = series.to_numpy(np.float64, na_value=np.nan)
    else:
        return False
    return np.array_equal(values, expected, equal_nan=True)
