"""The representation of dates: float64 days since 1970-01-01."""

from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from tui_spec.data.arrays import Floats

Period = Literal["day", "month", "quarter", "year"]

EPOCH = datetime(1970, 1, 1)
SECONDS_PER_DAY = 86_400
# The range of `datetime`, years 1 to 9999, which `format_date` requires.
MIN_DAY, MAX_DAY = -719_162, 2_932_896


def format_date(days: float, period: Period) -> str:
    """Return the date `days` after the epoch at the resolution of `period`, such as 2001Q3."""
    timestamp = EPOCH + timedelta(seconds=round(days * SECONDS_PER_DAY, 3))
    if period == "year":
        return str(timestamp.year)
    if period == "quarter":
        return f"{timestamp.year}Q{(timestamp.month + 2) // 3}"
    if period == "month":
        return f"{timestamp.year}-{timestamp.month:02}"
    return timestamp.isoformat(" ").removesuffix(" 00:00:00")


def convert_months_to_days(months: Floats) -> Floats:
    """Return the first day of each of `months`. Both are counted from the epoch."""
    is_valid = np.abs(months) < 1e6
    datetimes = np.where(is_valid, months, 0).astype(np.int64).astype("datetime64[M]")
    return np.where(is_valid, datetimes.astype("datetime64[D]").astype(np.int64), np.nan)
