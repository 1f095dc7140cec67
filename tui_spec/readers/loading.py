"""The entry points that load a path, a pipe, a bundled name or a DataFrame as a Dataset."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from tui_spec.data.catalog import CatalogEntry, load_catalog
from tui_spec.data.column import Column
from tui_spec.data.data_source import InMemorySource
from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError, is_out_of_memory, suggest_close_matches
from tui_spec.readers.context import ReadContext, ReadProgressCallback
from tui_spec.readers.dataframe import convert_dataframe
from tui_spec.readers.decompression import decompress_input
from tui_spec.readers.file_formats import detect_file_format
from tui_spec.readers.memory import release_memory
from tui_spec.readers.raw_table import ColumnBuilder, LazyColumns, RawTable
from tui_spec.readers.type_inference.columns import convert_column_to_dates
from tui_spec.text.sanitizing import normalize_text

_DEFAULT_OPTIONS = ReadOptions()
_MAX_SUGGESTION_CANDIDATES = 5000


def load_dataset(
    data: str | os.PathLike[str] | pd.DataFrame,
    options: ReadOptions = _DEFAULT_OPTIONS,
    progress: ReadProgressCallback | None = None,
    *,
    are_columns_optional: bool = False,
) -> Dataset:
    """Return the dataset in `data`: a DataFrame, a path, "-" for stdin, or a bundled name.

    Raise InputError if `data` cannot be read, or if it lacks a column that `options` names and
    `are_columns_optional` is false.
    """
    context = ReadContext(options, progress)
    if isinstance(data, pd.DataFrame):
        name, location, context.format_name = "DataFrame", "", "DataFrame"
        # With copy-on-write, a shallow copy is isolated from the caller's later edits.
        table = convert_dataframe(data.copy(deep=False), options)
    elif not isinstance(data, str | os.PathLike):
        raise InputError(f"data must be a DataFrame or a path; got {type(data).__name__}.")
    elif (argument := os.fspath(data)) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("The data argument - reads standard input, but nothing is piped in.")
        name, location = "standard input", ""
        table = _read_table(None, name, context)
    elif path := _find_existing_path(argument):
        name, location = path.name, str(path.resolve()) if path.is_file() else ""
        table = _read_table(path, argument, context)
    else:
        return load_bundled_dataset(_find_catalog_entry(argument).name, options, progress)
    return _build_dataset(name, location, table, context, are_columns_optional)


def load_bundled_dataset(
    name: str, options: ReadOptions = _DEFAULT_OPTIONS, progress: ReadProgressCallback | None = None
) -> Dataset:
    """Return the bundled dataset `name`, even if a file has that name.

    Raise KeyError if `name` is not in the catalog, and InputError if `options` do not apply.
    """
    entry = load_catalog()[name]
    context = ReadContext(replace(options, encoding="utf-8"), progress)
    table = _read_table(entry.path, name, context)
    builders = [partial(_build_labeled_column, builder, entry) for builder in table.builders]
    context.options = options
    dataset = _build_dataset(name, name, replace(table, builders=builders), context)
    return replace(dataset, catalog_entry=entry)


def _find_existing_path(argument: str) -> Path | None:
    # The pathlib equivalents can raise for a malformed argument.
    for candidate in (argument, os.path.expanduser(argument)):  # noqa: PTH111
        if os.path.isdir(candidate):  # noqa: PTH112
            if argument in load_catalog():
                return None
            raise InputError(f"{argument} is a directory. Specify a file in it.")
        if os.path.exists(candidate):  # noqa: PTH110
            return Path(candidate)
    return None


def _find_catalog_entry(argument: str) -> CatalogEntry:
    if entry := load_catalog().get(argument.removesuffix(".csv")):
        return entry
    if re.match(r"\w+://", argument):
        raise InputError(f"{argument} is a URL. Download the file first, or pipe it in as -.")
    directory, name = os.path.split(argument)
    candidates = [] if directory else list(load_catalog())
    with suppress(OSError, ValueError):
        paths = islice(Path(directory).iterdir(), _MAX_SUGGESTION_CANDIDATES)
        candidates += [path.name for path in paths]
    suggestion = suggest_close_matches(name, candidates)
    raise InputError(f"There is no file or bundled dataset {argument}.{suggestion}")


def _read_table(path: Path | None, display_name: str, context: ReadContext) -> RawTable:
    context.report_progress("Opening")
    try:
        with decompress_input(path, context) as decompressed_path:
            file_format = detect_file_format(decompressed_path)
            context.format_name = file_format.name
            return file_format.import_reader()(decompressed_path, context)
    except Exception as error:  # the libraries' errors for a corrupt file share no other base class
        cause = _describe_read_error(error, context.format_name)
    finally:
        release_memory()
    raise InputError(f"Cannot read {display_name}. {cause}")


def _describe_read_error(error: Exception, format_name: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_out_of_memory(error):
        return "The data is too large for memory."
    if isinstance(error, OSError) and error.errno:
        return f"{error.strerror}."
    if isinstance(error, UnicodeError):
        return "The text is not in the expected encoding. Specify --encoding."
    detail = normalize_text(str(error))[:200]
    return f"The {format_name} file may be corrupt or truncated: {detail}"


def _build_dataset(
    name: str,
    location: str,
    table: RawTable,
    context: ReadContext,
    are_columns_optional: bool = False,
) -> Dataset:
    if not table.row_count or not table.names:
        raise InputError(f"{name} has no {'rows' if table.names else 'columns'} of data.")
    options = context.options
    if options.date_columns:
        date_names = options.resolve_column_names(table.names).date_columns
        builders = [partial(_build_date_column, builder, date_names) for builder in table.builders]
        table = replace(table, builders=builders)
    columns = LazyColumns(table)
    if options.sheet is not None and not context.sheet_names:
        raise InputError(f"--sheet {options.sheet!r} does not apply: {name} has no sheets.")
    report = context.build_report(columns)
    source = InMemorySource(table.row_count, columns)
    dataset = Dataset(normalize_text(name), source, location, read_report=report)
    for requested in (*options.text_columns, *options.number_columns, *options.date_columns):
        if not (are_columns_optional or dataset.find_column_name(requested)):
            hint = suggest_close_matches(requested, columns) + dataset.suggest_encoding()
            raise InputError(f"{name} has no column {requested!r}.{hint}")
    return dataset


def _build_labeled_column(builder: ColumnBuilder, entry: CatalogEntry, name: str) -> Column:
    return replace(builder(name), label=entry.labels.get(name, ""), unit=entry.units.get(name, ""))


def _build_date_column(builder: ColumnBuilder, date_names: tuple[str, ...], name: str) -> Column:
    column = builder(name)
    return convert_column_to_dates(column) if name in date_names else column
