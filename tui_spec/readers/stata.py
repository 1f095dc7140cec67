"""The reader for Stata .dta files."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pyreadstat

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import SECONDS_PER_DAY, Period, convert_months_to_days
from tui_spec.readers.context import ReadContext
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.readstat import EPOCH_1960_DAYS, read_with_pyreadstat

_UNICODE_HEADER = re.compile(rb"<stata_dta><header><release>(?!117)")  # release 118 or later


def read_stata(path: Path, context: ReadContext) -> RawTable:
    """Return the table in `path`. Raise InputError if it does not fit in memory."""
    with path.open("rb") as file:
        is_unicode = _UNICODE_HEADER.match(file.read(64)) is not None
    parse_file = partial(pyreadstat.read_dta, str(path), disable_datetime_conversion=True)
    return read_with_pyreadstat(
        parse_file, _convert_dates, context, has_declared_encoding=is_unicode
    )


def _convert_dates(values: Floats, display_format: str) -> tuple[Floats, Period] | None:
    """Stata stores a count of periods since 1960, and only `display_format` states the period."""
    format_match = re.match(r"%-?(?:t([cCdwmqhy])|d)", display_format)
    if not format_match:
        return None
    match format_match[1] or "d":
        case "c" | "C":
            return values / (1000 * SECONDS_PER_DAY) + EPOCH_1960_DAYS, "day"
        case "d":
            return values + EPOCH_1960_DAYS, "day"
        case "w":  # every Stata year has exactly 52 weeks
            years = np.floor(values / 52)
            return convert_months_to_days(12 * (years - 10)) + 7 * (values - 52 * years), "day"
        case "m":
            return convert_months_to_days(values - 120), "month"
        case "q":
            return convert_months_to_days(3 * values - 120), "quarter"
        case "h":
            return convert_months_to_days(6 * values - 120), "month"
    return convert_months_to_days(12 * (values - 1970)), "year"
