"""Parsing of dates, times and periods as days since 1970."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import EPOCH, MIN_DAY, SECONDS_PER_DAY, Period, convert_months_to_days
from tui_spec.readers.type_inference.string_arrays import match_pattern, parse_floats
from tui_spec.readers.type_inference.time_zones import select_local_or_utc

_CENTURY_PIVOT = 30  # as in spreadsheets: 29 is 2029, and 30 is 1930
_MICROSECONDS_PER_DAY = SECONDS_PER_DAY * 1_000_000
_SPREADSHEET_EPOCH_DAYS = -25_569  # 30 December 1899
_SAMPLE_SIZE = 200
_MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_FIELDS_BY_LETTER = {"d": "day", "m": "month", "y": "year"}

_YEAR = "(?P<year>[12][0-9]{3})"
_ANY_YEAR = "(?P<year>[12][0-9]{3}|[0-9]{2})"
_DAY = "(?P<day>[0-9]{1,2})"
_MONTH = "(?P<month>0[1-9]|1[0-2])"
_MONTH_NAME = (
    "(?P<month_name>(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))\.?"
)
_TIME = (
    "(?:[T ](?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:[.][0-9]+)?))?"
    "(?: ?(?P<meridiem>[APap])[Mm])?"
    "(?: ?(?:Z|UTC|(?P<zone_hours>[-+][0-9]{2}):?(?P<zone_minutes>[0-9]{2})?))?)?"
)
_DATE_PATTERNS: list[tuple[Period, str]] = [
    ("day", f"{_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_DAY}{_TIME}"),
    ("day", f"(?P<first>[0-9]{{1,2}})[-/.](?P<middle>[0-9]{{1,2}})[-/.]{_ANY_YEAR}{_TIME}"),
    ("day", f"{_DAY}[-/ ]?{_MONTH_NAME}[-/ ]?{_ANY_YEAR}{_TIME}"),
    ("day", f"{_MONTH_NAME} {_DAY},? {_YEAR}{_TIME}"),
    ("month", f"{_YEAR}[-/:]{_MONTH}"),
    ("month", f"{_YEAR}[- ]?[Mm](?P<month>0?[1-9]|1[0-2])"),
    ("month", f"{_MONTH}[-/]{_YEAR}"),
    ("month", f"{_YEAR}[- ]{_MONTH_NAME}"),
    ("month", f"{_MONTH_NAME}[- ]{_YEAR}"),
    ("quarter", f"{_YEAR}[-: ]?[Qq](?P<quarter>[1-4])"),
    ("quarter", f"[Qq](?P<quarter>[1-4])[-/ ]?{_YEAR}"),
]
_DATE_PREFIX = re.compile(f"[0-9]|q[1-4]|{'|'.join(_MONTH_NAMES)}", re.IGNORECASE)
_COMPILED_PATTERNS = [(period, re.compile(pattern)) for period, pattern in _DATE_PATTERNS]

_DateFields = dict[str, Floats]  # by group name; NaN where an optional group is absent


@dataclass(frozen=True)
class ParsedDates:
    """The dates in a column. `ambiguity` is a phrase that follows the column's name."""

    values: Floats  # NaN for a cell that is not a date
    period: Period = "day"
    note: str = ""
    ambiguity: str = ""


def detect_period(cell: str) -> Period | None:
    """Return the period of the date pattern that `cell` matches, or None."""
    if not _DATE_PREFIX.match(cell):
        return None
    return next((period for period, pattern in _COMPILED_PATTERNS if pattern.fullmatch(cell)), None)


def parse_dates(texts: pa.Array, date_order: str | None) -> ParsedDates:
    """Return the `texts` of the most frequent period as dates, and the rest as NaN.

    A `date_order` of None is inferred from `texts`.
    """
    sample = texts[:: max(1, len(texts) // _SAMPLE_SIZE)].to_pylist()
    periods = [period for text in sample if (period := detect_period(text))]
    values = np.full(len(texts), np.nan)
    if not periods:
        return ParsedDates(values)
    if (years := _parse_fiscal_years(texts)) is not None:
        note = "a span such as 2001-02 read as its first year"
        return ParsedDates(_compute_days({"year": years}), "year", note)
    with suppress(pa.ArrowInvalid):  # the fast path, for only ISO 8601 dates and times
        microseconds = texts.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy()
        if (microseconds >= MIN_DAY * _MICROSECONDS_PER_DAY).all():
            return ParsedDates(microseconds / _MICROSECONDS_PER_DAY)
    period = max(periods, key=periods.count)
    note = ambiguity = ""
    utc_offset_days = np.zeros(len(texts))
    for pattern_period, pattern in _DATE_PATTERNS:
        if pattern_period != period or not (is_match := match_pattern(texts, pattern)).any():
            continue
        fields = _extract_fields(texts.filter(is_match), pattern)
        if "first" in fields:
            example = texts.filter(is_match)[0].as_py()
            date_order = date_order or _infer_date_order(fields, example)
            if date_order is None:
                ambiguity = (
                    f"has dates such as {example}, with the day or the month first. "
                    "Give --date-order dmy or --date-order mdy"
                )
            note = f"dates read as {date_order}" if date_order else ""
            names = [_FIELDS_BY_LETTER[letter] for letter in date_order or "dmy"]
            fields |= zip(names, (fields["first"], fields["middle"], fields["year"]), strict=True)
        values[is_match] = _compute_days(fields)
        if "zone_hours" in fields:
            hours, minutes = map(np.nan_to_num, (fields["zone_hours"], fields["zone_minutes"]))
            utc_offset_days[is_match] = (60 * hours + np.copysign(minutes, hours)) / (24 * 60)
    if utc_offset_days.any() or (values % 1 > 0).any():
        utc_microseconds = np.rint((values - utc_offset_days) * _MICROSECONDS_PER_DAY)
        values = select_local_or_utc(values, utc_microseconds / _MICROSECONDS_PER_DAY)
    return ParsedDates(values, period, note, ambiguity)


def convert_time_to_days(time_of_day: time) -> float:
    """Return `time_of_day` as a fraction of a day."""
    return (datetime.combine(EPOCH, time_of_day, tzinfo=None) - EPOCH) / timedelta(days=1)


def convert_numbers_to_dates(values: Floats) -> ParsedDates:
    """Return `values` as dates: YYYY, YYYYMM, YYYYMMDD, or else spreadsheet serial dates."""
    is_finite = np.isfinite(values)
    minimum, maximum = values[is_finite].min(initial=np.inf), values[is_finite].max(initial=0)
    numbers = np.where(is_finite, values, 0)
    if minimum >= 1000 and maximum < 3000:
        dates = ParsedDates(_compute_days({"year": numbers}), "year")
    elif minimum >= 1000_00 and maximum < 3000_00:
        fields = {"year": numbers // 100, "month": numbers % 100}
        dates = ParsedDates(_compute_days(fields), "month")
    elif minimum >= 1000_00_00 and maximum < 3000_00_00:
        fields = {"year": numbers // 100_00, "month": numbers // 100 % 100, "day": numbers % 100}
        dates = ParsedDates(_compute_days(fields))
    else:
        is_serial_date = (numbers > 0) & (numbers < 100_000)
        dates = ParsedDates(np.where(is_serial_date, numbers + _SPREADSHEET_EPOCH_DAYS, np.nan))
    dates.values[~is_finite] = np.nan
    invalid_values = values[np.isnan(dates.values) & ~np.isnan(values)]
    if not len(invalid_values):
        return dates
    return replace(dates, ambiguity=f"holds {invalid_values[0]:.12g}, which is no date")


def _parse_fiscal_years(texts: pa.Array) -> Floats | None:
    """Return the first years if `texts` are spans, as 2001-02 and 2002-03, and not months."""
    pattern = f"{_YEAR}[-/](?P<next_year>[0-9]{{2}})"
    is_span = match_pattern(texts, pattern)
    if is_span.sum() < 2:
        return None
    fields = _extract_fields(texts.filter(is_span), pattern)
    if ((fields["year"] + 1) % 100 != fields["next_year"]).any():
        return None
    years = np.full(len(texts), np.nan)
    years[is_span] = fields["year"]
    return years


def _extract_fields(texts: pa.Array, pattern: str) -> _DateFields:
    groups = pc.extract_regex(texts, f"^{pattern}$")
    fields = {}
    for name in groups.type.names:
        group = groups.field(name)
        if name == "month_name":
            abbreviations = pc.utf8_lower(pc.utf8_slice_codeunits(group, 0, 3))
            fields["month"] = pc.index_in(abbreviations, pa.array(_MONTH_NAMES)).to_numpy() + 1.0
        elif name == "meridiem":  # the hours to add, or -1 for a 24-hour time
            is_am, is_pm = match_pattern(group, "[Aa]"), match_pattern(group, "[Pp]")
            fields[name] = np.select([is_am, is_pm], [0, 12], -1)
        else:
            fields[name] = parse_floats(group, pc.binary_length(group).to_numpy() > 0)
    return fields


def _infer_date_order(fields: _DateFields, example: str) -> str | None:
    first, middle = fields["first"], fields["middle"]
    if day_first_margin := int((first > 12).sum()) - int((middle > 12).sum()):
        return "dmy" if day_first_margin > 0 else "mdy"
    if "." in example[:3] or (first == middle).all():
        return "dmy"
    # In a monthly or quarterly series over several years, the field that is always 1 is the day.
    if np.ptp(fields["year"]) > 0 and ((first == 1).all() or (middle == 1).all()):
        return "dmy" if (first == 1).all() else "mdy"
    return None


def _compute_days(fields: _DateFields) -> Floats:
    """Return days since 1970, with NaN where `fields` are not a valid date and time."""
    year = fields["year"]

    def get_field(name: str, default: float = 0) -> Floats:
        return np.nan_to_num(fields.get(name, np.full(len(year), np.nan)), nan=default)

    year = year + np.select([year < _CENTURY_PIVOT, year < 100], [2000, 1900], 0)
    month, day = get_field("month", 1) + 3 * (get_field("quarter", 1) - 1), get_field("day", 1)
    months = (year - 1970) * 12 + month - 1
    days = convert_months_to_days(months) + day - 1
    hour, minute, meridiem = get_field("hour"), get_field("minute"), get_field("meridiem", -1)
    hour = np.where(meridiem < 0, hour, hour % 12 + meridiem)
    seconds = (hour * 60 + minute) * 60 + get_field("second")
    is_valid = (month >= 1) & (month <= 12) & (hour <= 24) & (minute < 60)
    is_valid &= (day >= 1) & (days < convert_months_to_days(months + 1))
    return np.where(is_valid, days + seconds / SECONDS_PER_DAY, np.nan)
