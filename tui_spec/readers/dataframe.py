"""Conversion of a pandas DataFrame, from the caller or from a format's library, to a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from tui_spec.data.arrays import Floats
from tui_spec.data.column import BOOLEAN_LABELS, Column, format_exact_number
from tui_spec.data.column_names import make_unique_names
from tui_spec.data.dates import MAX_DAY, MIN_DAY, Period, convert_months_to_days
from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.type_inference.cells import ColumnCells
from tui_spec.readers.type_inference.columns import infer_column
from tui_spec.readers.type_inference.dates import convert_time_to_days
from tui_spec.readers.type_inference.identifiers import (
    are_long_identifiers,
    has_rounded_integers,
    mark_rounded_identifiers,
)
from tui_spec.readers.type_inference.missing_values import replace_missing_codes
from tui_spec.readers.type_inference.time_zones import select_local_or_utc
from tui_spec.readers.type_inference.value_format import ValueFormat
from tui_spec.readers.type_inference.value_labels import apply_value_labels
from tui_spec.text.sanitizing import normalize_text

# For Arrow's `types_mapper`. By default a null makes a column float64, which rounds identifiers.
NULLABLE_INTEGER_DTYPES = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_PERIODS_BY_RULE_CODE: dict[str, Period] = {"Y": "year", "Q": "quarter", "M": "month"}
_NUMERIC_TYPES = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
_MAX_EAGER_COLUMNS = 300


@dataclass(frozen=True)
class VariableMetadata:
    """The attributes that a statistical package's file declares for a column."""

    label: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    period: Period | None = None  # set if the numbers are days since 1970
    is_single_precision: bool = False


_SeriesGetter = Callable[[], pd.Series]

_NO_METADATA = VariableMetadata()


def convert_dataframe(
    frame: pd.DataFrame,
    options: ReadOptions,
    metadata: Mapping[str, VariableMetadata] | None = None,
) -> RawTable:
    """Return the index levels and columns of `frame` as a table. `metadata` is keyed by name."""
    # An unnamed integer index is only the row number, so it is omitted.
    index_levels = [
        level
        for level in map(frame.index.get_level_values, range(frame.index.nlevels))
        if (level.name not in frame.columns if level.name is not None else level.dtype.kind != "i")
    ]
    names = ["index" if level.name is None else _format_key(level.name) for level in index_levels]
    names += [_format_key(key) for key in frame.columns]
    options = options.resolve_column_names(names)
    getters: list[_SeriesGetter] = [
        partial(pd.Series, pd.Series(level), copy=False) for level in index_levels
    ]
    builders = [
        partial(_build_column, getter, (metadata or {}).get(name, _NO_METADATA), options)
        for name, getter in zip(names, [*getters, *_build_column_getters(frame)], strict=True)
    ]
    return RawTable(len(frame), names, builders)


def convert_timestamps_to_days(series: pd.Series) -> Floats:
    """Return the timestamps in `series` as days since 1970, by `select_local_or_utc`."""
    if series.dtype == object or isinstance(series.dtype, pd.ArrowDtype):
        timestamps = series.astype(object).where(series.notna(), None)
        local_times = pd.DatetimeIndex(timestamps.map(_remove_time_zone, na_action="ignore"))
        instants = local_times
        if any(getattr(first, "tzinfo", None) for first in timestamps.dropna().iloc[:1]):
            instants = pd.DatetimeIndex(pd.to_datetime(timestamps, utc=True))
    else:
        local_times = instants = pd.DatetimeIndex(series)
    local_days = _count_days(local_times.tz_localize(None))
    if instants.tz is None:
        return local_days
    return select_local_or_utc(local_days, _count_days(instants.tz_convert(None)))


def _format_key(key: Any) -> str:
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _build_column_getters(frame: pd.DataFrame) -> list[_SeriesGetter]:
    """Extracting each column now takes time, but lets it be freed once it is converted."""
    column_count = frame.shape[1]
    if column_count > _MAX_EAGER_COLUMNS:
        return [partial(_get_series, frame, index) for index in range(column_count)]
    return [partial(pd.Series, series, copy=False) for _, series in frame.items()]


def _get_series(frame: pd.DataFrame, column_index: int) -> pd.Series:
    return frame.iloc[:, column_index]


def _build_column(
    get_series: _SeriesGetter, metadata: VariableMetadata, options: ReadOptions, name: str
) -> Column:
    series = get_series()
    if metadata.is_single_precision and not metadata.period:
        series = series.astype(np.float32)
    column = _convert_series(name, series, options)
    if column.kind == "number" and metadata.period:
        column = _build_date_column(name, column.values, metadata.period)
    elif column.kind == "number" and metadata.value_labels:
        column = apply_value_labels(column, metadata.value_labels, options)
    elif column.kind == "text" and metadata.value_labels:
        labels = [
            normalize_text(metadata.value_labels.get(category, category))
            for category in column.categories
        ]
        column = replace(column, categories=make_unique_names(labels))
    return replace(column, label=normalize_text(metadata.label))


def _convert_series(name: str, series: pd.Series, options: ReadOptions) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        if name not in options.text_columns and name not in options.number_columns:
            return _convert_categorical(name, series, options)
        series = series.astype(object)
    if isinstance(series.dtype, pd.PeriodDtype):
        return _convert_periods(name, series)
    inferred_type = infer_dtype(series, skipna=True)
    if inferred_type in ("datetime64", "datetime", "date"):
        return _build_date_column(name, convert_timestamps_to_days(series), "day")
    if inferred_type in ("timedelta64", "timedelta"):
        days = pd.to_timedelta(series) / pd.Timedelta(days=1)
        return Column(name, _convert_to_floats(days), unit="days")
    if inferred_type == "time":
        days = series.map(convert_time_to_days, na_action="ignore")
        return Column(name, _convert_to_floats(days), unit="days")
    if inferred_type in _NUMERIC_TYPES:
        return _convert_numbers(name, series, inferred_type, options)
    column = _convert_strings(name, series, inferred_type, options)
    if inferred_type == "complex" or (
        inferred_type == "mixed" and not series.map(pd.api.types.is_scalar).all()
    ):
        message = f"`{name}` holds lists or other objects, not single values."
        return replace(column, read_error=message)
    return column


def _convert_periods(name: str, series: pd.Series) -> Column:
    period = _PERIODS_BY_RULE_CODE.get(series.dt.freq.rule_code[0], "day")
    if period not in ("quarter", "year"):
        return _build_date_column(name, convert_timestamps_to_days(series.dt.start_time), period)
    # Use the period's label, because a fiscal year shifts its start time.
    month = series.dt.quarter * 3 - 2 if period == "quarter" else 1
    year = series.dt.qyear if period == "quarter" else series.dt.year
    months = ((year - 1970) * 12 + month - 1).where(series.notna())
    return _build_date_column(name, convert_months_to_days(_convert_to_floats(months)), period)


def _convert_numbers(
    name: str, series: pd.Series, inferred_type: str, options: ReadOptions
) -> Column:
    is_float32 = inferred_type == "floating" and getattr(series.dtype, "itemsize", 8) == 4
    column = Column(
        name,
        _convert_to_floats(series),
        value_labels=BOOLEAN_LABELS if inferred_type == "boolean" else {},
        is_single_precision=is_float32,
    )
    values = replace_missing_codes(column.values, options.missing, column.round_to_precision)
    column = replace(column, values=values)
    if name in options.number_columns:
        return column
    is_exact = inferred_type in ("integer", "decimal")
    has_long_identifiers = is_exact and are_long_identifiers(np.abs(values[~np.isnan(values)]))
    if has_long_identifiers or name in options.text_columns:
        if is_float32:  # use the shortest representation: 1.1, not 1.100000023841858
            series = series.astype(np.float32).astype(str).astype(np.float64)
        if not is_exact:
            series = series.where(~np.isnan(values))
        text_options = replace(options, text_columns=(name,))
        column = _convert_strings(name, series, inferred_type, text_options)
    may_be_rounded = is_float32 or (column.kind == "text" and not is_exact)
    is_rounded = may_be_rounded and has_rounded_integers(values, is_float32)
    return mark_rounded_identifiers(column) if is_rounded else column


def _convert_strings(
    name: str, series: pd.Series, inferred_type: str, options: ReadOptions
) -> Column:
    value_format = replace(ValueFormat.from_options(options), is_declared_text=True)
    return infer_column(name, _convert_to_cells(series, inferred_type), value_format, options)


def _convert_categorical(name: str, series: pd.Series, options: ReadOptions) -> Column:
    labels = [normalize_text(_format_object(category)) for category in series.cat.categories]
    missing_markers = ("", *options.missing)
    categories = list(dict.fromkeys(label for label in labels if label not in missing_markers))
    indices = {category: index for index, category in enumerate(categories)}
    # pandas codes a missing value as -1, which selects the trailing NaN.
    values = np.array([*(indices.get(label, np.nan) for label in labels), np.nan])
    return Column(name, values[series.cat.codes.to_numpy()], kind="text", categories=categories)


def _convert_to_floats(series: pd.Series) -> Floats:
    if series.dtype == object:
        series = series.where(series.notna(), np.nan)
    return np.ascontiguousarray(series.to_numpy(dtype=np.float64, na_value=np.nan))


def _convert_to_cells(series: pd.Series, inferred_type: str) -> ColumnCells:
    if inferred_type != "string":
        series = series.astype(object).map(_format_object, na_action="ignore").astype(object)
    texts = pa.array(series, pa.large_string(), from_pandas=True)
    return ColumnCells.from_texts(
        pa.chunked_array(texts if hasattr(texts, "chunks") else [texts]).fill_null("")
    )


def _format_object(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return format_exact_number(value) if isinstance(value, float) else str(value)


def _count_days(timestamps: pd.DatetimeIndex) -> Floats:
    elapsed = timestamps.as_unit("us").to_numpy() - np.datetime64(0, "us")
    return np.asarray(elapsed / np.timedelta64(1, "D"))


def _remove_time_zone(timestamp: Any) -> Any:
    return timestamp.replace(tzinfo=None) if getattr(timestamp, "tzinfo", None) else timestamp


def _build_date_column(name: str, days: Floats, period: Period) -> Column:
    values = np.where((days >= MIN_DAY) & (days <= MAX_DAY), days, np.nan)
    return Column(name, values, kind="date", period=period)
