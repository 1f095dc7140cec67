"""The reader for R's .rds and .rda files, which rdata parses without executing code."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
import rdata
from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter, dataframe_constructor
from rdata.parser import RObject, RObjectType

from tui_spec.data.dates import SECONDS_PER_DAY
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.dataframe import (
    VariableMetadata,
    convert_dataframe,
    convert_timestamps_to_days,
)
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.type_inference.time_zones import restore_local_dates

_CODE_TYPES = {RObjectType[name] for name in ("CLO", "ENV", "LANG", "BCODE", "PROM", "S4", "EXPR")}
_DATE_METADATA = VariableMetadata(period="day")


@dataclass(frozen=True)
class _RVector:
    values: Any
    metadata: VariableMetadata


@dataclass(frozen=True)
class _RFrame:
    frame: pd.DataFrame
    metadata: dict[str, VariableMetadata]


def read_r_data(path: Path, context: ReadContext) -> RawTable:
    """Return the requested or largest data frame in `path`. Raise InputError if there is none."""
    require_memory(3 * path.stat().st_size)
    content = _convert_matrix(_parse_file(path))
    if isinstance(content, dict):
        items = {str(name): _convert_matrix(item) for name, item in content.items()}
        if frames := {name: item for name, item in items.items() if isinstance(item, _RFrame)}:
            name = max(context.select_sheets(list(frames)), key=lambda key: frames[key].frame.size)
            context.record_sheet(name)
            content = frames[name]
    if not isinstance(content, _RFrame):
        raise InputError("The R file contains no data frame.")
    return convert_dataframe(content.frame, context.options, content.metadata)


def _parse_file(path: Path) -> Any:
    """Return the object in an .rds file, or the tables of a workspace by name."""
    constructors = {
        **DEFAULT_CLASS_MAP,
        "data.frame": _convert_data_frame,
        "Date": lambda days, _: _RVector(days, _DATE_METADATA),
        "POSIXct": _convert_posixct,
        "haven_labelled": _convert_labeled_vector,
        "integer64": _convert_integer64,
        "ts": _convert_time_series,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata warns about each unknown class, such as tibble
        parsed = rdata.parser.parse_file(path)
        _remove_code(parsed.object)
        converter = SimpleConverter(constructors, default_encoding="utf-8")
        if parsed.object.info.type is not RObjectType.LIST:  # a workspace is a pairlist
            return converter.convert(parsed)
        tables = _find_workspace_tables(parsed.object)
        return {converter.convert(name): converter.convert(table) for name, table in tables}


def _iterate_pairlist(node: RObject | None) -> Iterator[tuple[RObject | None, RObject]]:
    while node is not None and node.info.type is RObjectType.LIST:
        yield node.tag, node.value[0]
        node = node.value[1]


def _remove_code(node: RObject) -> None:
    """Replace each function, environment or formula under `node` with NULL, in place."""
    if (node.referenced_object or node).info.type in _CODE_TYPES:
        node.info.type, node.info.object = RObjectType.NILVALUE, False
        node.value = node.attributes = None
    children = [
        value for _, value in (*_iterate_pairlist(node), *_iterate_pairlist(node.attributes))
    ]
    for child in children + (node.value if node.info.type is RObjectType.VEC else []):
        _remove_code(child)


def _find_workspace_tables(workspace: RObject) -> Iterator[tuple[RObject, RObject]]:
    """Yield the name and value of each data frame or matrix. Other objects are never converted."""
    for name, value in _iterate_pairlist(workspace):
        tags = (
            tag.referenced_object or tag for tag, _ in _iterate_pairlist(value.attributes) if tag
        )
        if name and {tag.value.value for tag in tags} & {b"row.names", b"dimnames"}:
            yield name, value


def _convert_posixct(seconds: Any, attributes: Mapping[str, Any]) -> _RVector:
    seconds = np.ma.filled(np.ma.masked_invalid(np.ma.asarray(seconds, np.float64)), np.nan)
    zone = str(attributes.get("tzone", [""])[0])
    if zone not in available_timezones():  # R omits the zone if it is the writer's local one
        return _RVector(restore_local_dates(seconds / SECONDS_PER_DAY), _DATE_METADATA)
    instants = pd.Series(pd.to_datetime(np.rint(seconds * 1e6), unit="us", utc=True))
    return _RVector(convert_timestamps_to_days(instants.dt.tz_convert(zone)), _DATE_METADATA)


def _convert_labeled_vector(values: Any, attributes: Mapping[str, Any]) -> _RVector:
    codes: Any = attributes.get("labels")
    value_labels = {}
    if _is_xarray(codes):
        labels = map(str, codes[codes.dims[0]].values)
        value_labels = dict(zip(codes.values.tolist(), labels, strict=True))
    if values.dtype.kind in "if":
        lower_bound, upper_bound = attributes.get("na_range", (np.inf, np.inf))
        values = np.ma.filled(values.astype(np.float64), np.nan)
        is_missing = np.isin(values, attributes.get("na_values", ()))
        is_missing |= (values >= lower_bound) & (values <= upper_bound)
        values = np.where(is_missing, np.nan, values)
    return _RVector(values, VariableMetadata(str(attributes.get("label", [""])[0]), value_labels))


def _convert_integer64(doubles: Any, _: Mapping[str, Any]) -> _RVector:
    """The bit64 package, which data.table uses for identifiers, stores int64 bits in doubles."""
    integers = np.asarray(doubles).view(np.int64)
    is_missing = integers == np.iinfo(np.int64).min
    return _RVector(pd.arrays.IntegerArray(integers, is_missing), VariableMetadata())


def _convert_time_series(values: Any, attributes: Mapping[str, Any]) -> Any:
    table = _convert_matrix(values)
    if isinstance(table, _RFrame):
        start, end, _ = attributes["tsp"]
        table.frame.index = pd.Index(np.linspace(start, end, len(table.frame)), name="time")
    return table


def _convert_matrix(item: Any) -> Any:
    """Return `item` as an `_RFrame` if it is a matrix with named columns, and else unchanged."""
    is_matrix = _is_xarray(item) and item.ndim == 2
    return _RFrame(item.to_pandas().rename_axis(None), {}) if is_matrix else item


def _convert_data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> _RFrame:
    metadata = {}
    vectors: dict[str, Any] = {}
    for name, column in columns.items():
        if isinstance(column, _RVector):
            metadata[str(name)], column = column.metadata, column.values
        if _is_xarray(column):
            column = column.values
        if getattr(column, "ndim", 1) == 2:  # a matrix column, as scale() and poly() return
            column_count = column.shape[1]
            suffixes = [f".{index + 1}" for index in range(column_count)]
            for index, suffix in enumerate(suffixes if column_count > 1 else [""]):
                vectors[f"{name}{suffix}"] = column[:, index]
        elif not isinstance(column, list | dict | _RFrame):  # their elements are not scalars
            vectors[str(name)] = column
    return _RFrame(dataframe_constructor(vectors, attributes), metadata)


def _is_xarray(item: Any) -> bool:
    """rdata converts a named vector, or an array with dimnames, to an xarray."""
    return hasattr(item, "coords")
