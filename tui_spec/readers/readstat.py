"""The code that the Stata, SPSS and SAS readers share, on top of pyreadstat."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import Period, convert_months_to_days
from tui_spec.readers.context import ReadContext
from tui_spec.readers.dataframe import VariableMetadata, convert_dataframe
from tui_spec.readers.encoding import detect_encoding
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable

# Maps a numeric column and its display format to days since 1970, or to None if it is no date.
DateConverter = Callable[[Floats, str], tuple[Floats, Period] | None]

EPOCH_1960_DAYS = -3653  # the epoch of Stata and SAS, in days since 1970


def read_with_pyreadstat(
    parse_file: Callable[..., tuple[pd.DataFrame, Any]],
    convert_dates: DateConverter,
    context: ReadContext,
    has_declared_encoding: bool = True,
) -> RawTable:
    """Return the table from `parse_file`, a pyreadstat function that is bound to its input.

    Declared missing codes become NaN. Raise InputError if the table does not fit in memory.
    """
    is_encoding_unknown = not (has_declared_encoding or context.options.encoding)
    # Latin-1 preserves every byte for the detection.
    encoding = "latin1" if is_encoding_unknown else context.options.encoding
    encoding_arguments = {"encoding": encoding} if encoding else {}
    _, file_metadata = parse_file(metadataonly=True, **encoding_arguments)
    require_memory(32 * (file_metadata.number_rows or 0) * file_metadata.number_columns)
    frame, file_metadata = parse_file(**encoding_arguments)
    if is_encoding_unknown and not (text := _collect_text(frame, file_metadata)).isascii():
        context.resolved_values["encoding"] = encoding = detect_encoding(text.encode("latin1"))
        frame, file_metadata = parse_file(encoding=encoding)
    variable_metadata = {}
    for name in frame.columns:
        period = None
        display_format = file_metadata.original_variable_types.get(name) or ""
        if frame[name].dtype.kind in "if" and (
            dates := convert_dates(frame[name].to_numpy(np.float64), display_format)
        ):
            frame[name], period = dates
        variable_metadata[name] = VariableMetadata(
            file_metadata.column_names_to_labels.get(name) or "",
            file_metadata.variable_value_labels.get(name, {}),
            period,
            is_single_precision=file_metadata.readstat_variable_types.get(name) == "float",
        )
    return convert_dataframe(frame, context.options, variable_metadata)


def strip_format_width(display_format: str) -> str:
    """Return the upper-case name of a SAS or SPSS `display_format`: MONYY for monyy7."""
    return display_format.upper().rstrip("0123456789.")


def infer_period(days: Floats) -> Period:
    """Return the longest period such that each of `days` is the first day of one."""
    days = days[np.abs(days) < 1e7]
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.float64)
    if not np.array_equal(convert_months_to_days(months), days):
        return "day"
    return "month" if (months % 3).any() else "quarter" if (months % 12).any() else "year"


def _collect_text(frame: pd.DataFrame, file_metadata: Any) -> str:
    texts = [*frame.columns, *file_metadata.column_labels]
    texts += [text for labels in file_metadata.value_labels.values() for text in labels.values()]
    for name, variable_type in file_metadata.readstat_variable_types.items():
        if variable_type == "string":
            texts += frame[name].dropna().unique().tolist()
    return " ".join(filter(None, texts))
