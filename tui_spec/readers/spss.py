"""The readers for SPSS .sav and .por files."""

from functools import partial
from pathlib import Path

import pyreadstat

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import SECONDS_PER_DAY, Period
from tui_spec.readers.context import ReadContext
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.readstat import infer_period, read_with_pyreadstat, strip_format_width

_EPOCH_DAYS = -141_428  # 14 October 1582, in days since 1970
_DATE_FORMATS = ("MOYR", "QYR", "WKYR")  # those that pyreadstat returns as numbers


def read_spss(path: Path, context: ReadContext) -> RawTable:
    """Return the table in the .sav file `path`. Raise InputError if it does not fit in memory."""
    return read_with_pyreadstat(partial(pyreadstat.read_sav, str(path)), _convert_dates, context)


def read_spss_portable(path: Path, context: ReadContext) -> RawTable:
    """Return the table in the .por file `path`. Raise InputError if it does not fit in memory."""
    return read_with_pyreadstat(partial(pyreadstat.read_por, str(path)), _convert_dates, context)


def _convert_dates(values: Floats, display_format: str) -> tuple[Floats, Period] | None:
    if strip_format_width(display_format) not in _DATE_FORMATS:
        return None
    days = values / SECONDS_PER_DAY + _EPOCH_DAYS
    return days, infer_period(days)
