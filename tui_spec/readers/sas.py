"""The readers for SAS .sas7bdat and transport (.xpt) files."""

import io
import mmap
import re
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import SECONDS_PER_DAY, Period
from tui_spec.readers.context import ReadContext
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.readstat import (
    EPOCH_1960_DAYS,
    infer_period,
    read_with_pyreadstat,
    strip_format_width,
)

# The formats that pyreadstat returns as numbers.
_DATE_FORMAT = re.compile(
    r"(MONYY|MMYY.?|YYMM.?|YYMON|YYQR?.?|YEAR|QTRR?|MONTH|MONNAME|DAY|DOWNAME|WEEKDAY|WEEK[UVW]"
    r"|YYWEEK[UVW]|WORDDAT[EX]|JULIAN|JULDAY|MINGUO|NENGO|NLDATE.*|EURDF(?!DT).*)"
)
_DATETIME_FORMAT = re.compile(
    r"DT(MONYY|YYQC|YEAR|WKDATX)|NLDATM.*|EURDFDT|[EB]8601D[NXZ]|IS8601D[NZ]"
)
_TRANSPORT_RECORD_BYTES = 80
_TRANSPORT_MEMBER_HEADER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD")


def read_sas(path: Path, context: ReadContext) -> RawTable:
    """Return the table in the .sas7bdat file `path`. Raise InputError if it exceeds the memory."""
    parse_file = partial(pyreadstat.read_sas7bdat, str(path))
    return read_with_pyreadstat(parse_file, _convert_dates, context)


def read_sas_transport(path: Path, context: ReadContext) -> RawTable:
    """Return the requested or first dataset in `path`. Raise InputError for an unknown name."""
    content = _extract_transport_member(path, context)

    def parse_file(**arguments: Any) -> tuple[pd.DataFrame, Any]:
        source = str(path) if content is None else io.BytesIO(content)
        return pyreadstat.read_xport(source, **arguments)

    return read_with_pyreadstat(parse_file, _convert_dates, context, has_declared_encoding=False)


def _extract_transport_member(path: Path, context: ReadContext) -> bytes | None:
    """Return a transport file of only the selected dataset, or None if `path` has only one."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        headers = [
            (match.start(), match[1] == b"V8")
            for match in _TRANSPORT_MEMBER_HEADER.finditer(content)
            if match.start() % _TRANSPORT_RECORD_BYTES == 0
        ]
        if len(headers) < 2:
            return None
        spans: dict[str, tuple[int, int]] = {}
        for (start, has_long_name), (end, _) in pairwise([*headers, (len(content), False)]):
            name_start = start + 2 * _TRANSPORT_RECORD_BYTES + 8
            name = content[name_start : name_start + (32 if has_long_name else 8)]
            spans.setdefault(name.decode("latin1").strip(), (start, end))
        member = context.resolved_values["sheet"] = context.select_sheets(list(spans))[0]
        if context.options.sheet is None:
            context.warnings.append(
                f"Read {member!r}, the first of {len(headers)} datasets; --sheet picks another."
            )
        return content[: headers[0][0]] + content[slice(*spans[member])]


def _convert_dates(values: Floats, display_format: str) -> tuple[Floats, Period] | None:
    format_name = strip_format_width(display_format)
    if _DATE_FORMAT.fullmatch(format_name):
        days = values + EPOCH_1960_DAYS
    elif _DATETIME_FORMAT.fullmatch(format_name):
        days = values / SECONDS_PER_DAY + EPOCH_1960_DAYS
    else:
        return None
    return days, infer_period(days)
