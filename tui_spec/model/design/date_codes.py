"""Numbers that encode a date, such as 200103 or 2001.1."""

from dataclasses import dataclass

import numpy as np

from tui_spec.data.arrays import Floats

_VALID_YEARS = range(1600, 2300)


@dataclass(frozen=True)
class DateCode:
    """One encoding of dates as numbers."""

    scale: int  # the factor that makes the number an integer
    year_multiplier: int  # the increment of that integer for one year
    period_months: int  # 0 if the number ends in a day of the month

    def decode_days(self, numbers: Floats) -> Floats:
        """Return `numbers` as days since 1970, with NaN for any that encodes no date."""
        is_in_range = (numbers > 0) & (numbers < 1e9)
        scaled = np.where(is_in_range, numbers, 0) * self.scale
        integers = np.rint(scaled).astype(np.int64)
        year, remainder = np.divmod(integers, self.year_multiplier)
        period, day = (remainder, 1) if self.period_months else np.divmod(remainder, 100)
        month = (year - 1970) * 12 + (period - 1) * (self.period_months or 1)
        days = month.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) + day - 1.0
        is_valid = (year >= _VALID_YEARS.start) & (year < _VALID_YEARS.stop)
        is_valid &= np.abs(scaled - integers) < 0.02
        is_valid &= np.rint(self.encode_days(days) * self.scale) == integers
        return np.where(is_valid, days, np.nan)

    def encode_days(self, days: Floats) -> Floats:
        """Return the numbers that encode `days` since 1970."""
        dates = days.astype(np.int64).astype("datetime64[D]")
        months = dates.astype("datetime64[M]")
        year, month = np.divmod(months.astype(np.int64), 12)
        if self.period_months:
            remainder = month // self.period_months + 1
        else:
            remainder = (month + 1) * 100 + (dates - months).astype(np.int64) + 1
        return ((year + 1970) * self.year_multiplier + remainder) / self.scale


_YEAR_MONTH = DateCode(1, 100, 1)  # 200103
_YEAR_PADDED_QUARTER = DateCode(1, 100, 3)  # 200101 to 200104
_DATE_CODES = (
    DateCode(1, 10_000, 0),  # 20010331
    _YEAR_MONTH,
    DateCode(1, 10, 3),  # 20011
    DateCode(10, 10, 3),  # 2001.1
    DateCode(100, 100, 1),  # 2001.03
)


def detect_date_code(times: Floats) -> DateCode | None:
    """Return the encoding that all the sorted, distinct `times` follow, or None."""
    for code in _DATE_CODES:
        if any(np.isnan(code.decode_days(values)).any() for values in (times[[0, -1]], times)):
            continue
        periods = np.rint(times * code.scale) % code.year_multiplier
        # Periods 1 to 4 are quarters only if the fourth is the last in two or more years.
        is_quarterly = set(periods) == {1, 2, 3, 4} and np.count_nonzero(periods == 4) > 1
        return _YEAR_PADDED_QUARTER if code == _YEAR_MONTH and is_quarterly else code
    return None
