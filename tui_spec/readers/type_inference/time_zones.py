"""The conversion of zoned timestamps that every format shares. Times are in days since 1970."""

from datetime import UTC, time, timedelta
lazy from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.data.dates import EPOCH, SECONDS_PER_DAY

_MINUTES_PER_DAY = 24 * 60
_MAX_SAMPLED_TIMES = 500


def select_local_or_utc(local_days: Floats, utc_days: Floats) -> Floats:
    """Return `local_days`, or `utc_days` if local time would distort the intervals between rows.

    That happens if the offset changes within a day, as in hourly data, or if the rows are from
    different zones. Local midnights are always returned as dates, even if they are stored in UTC.
    """
    is_present = ~np.isnan(local_days)
    order = np.argsort(utc_days[is_present], kind="stable")
    sorted_local, sorted_utc = local_days[is_present][order], utc_days[is_present][order]
    offset_minutes = np.rint((sorted_local - sorted_utc) * _MINUTES_PER_DAY)
    if not offset_minutes.any():
        # A constant time of day does not imply a zone, but a daylight saving shift does.
        return restore_local_dates(utc_days, min_time_count=2)
    changes = np.abs(np.diff(offset_minutes))
    is_distorted = ((changes > 0) & (np.diff(sorted_utc) < 0.9)).any() or (changes > 60).any()
    return utc_days if is_distorted and (sorted_local % 1).any() else local_days


def restore_local_dates(utc_days: Floats, min_time_count: int = 1) -> Floats:
    """Return local dates if `utc_days` are all midnights in some zone, and otherwise `utc_days`.

    They must have at least `min_time_count` distinct UTC times of day.
    """
    valid_days = utc_days[np.abs(utc_days) < 100_000]
    minutes = np.unique(np.rint(valid_days % 1 * _MINUTES_PER_DAY))
    if not (min_time_count <= len(minutes) <= 3 and minutes.any()):
        return utc_days
    sample = valid_days[:: 1 + len(valid_days) // _MAX_SAMPLED_TIMES]
    epoch = EPOCH.replace(tzinfo=UTC)
    instants = [epoch + timedelta(seconds=round(day * SECONDS_PER_DAY)) for day in sample.tolist()]
    for zone in map(ZoneInfo, sorted(available_timezones())):
        if all(instant.astimezone(zone).time() == time() for instant in instants):
            offset = instants[0].astimezone(zone).utcoffset() or timedelta()
            # Offsets that differ by 24 hours have the same midnights, so accept only one of them.
            if timedelta(hours=-10) <= offset < timedelta(hours=14):
                return np.rint(utc_days + offset / timedelta(days=1))
    return utc_days
