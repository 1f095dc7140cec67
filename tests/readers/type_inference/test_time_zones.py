import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.model.support import run_r
from tests.readers.support import extract_values
from tui_spec.readers.loading import load_dataset


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Australia/Sydney", "America/New_York"])
def test_local_midnights_are_local_dates_in_every_format(tmp_path, zone):
    days = pd.bdate_range("2023-03-01", periods=40)
    frame = pd.DataFrame({"date": days.tz_localize(zone), "x": range(40)})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.assign(date=frame.date.dt.tz_convert("UTC")).to_parquet(tmp_path / "utc.parquet")
    script = f"""
        d$date <- as.POSIXct(as.character(d$date), tz = "{zone}"); saveRDS(d, "zone.rds")
        attr(d$date, "tzone") <- ""; saveRDS(d, "no-zone.rds")
    """
    run_r(script, pd.DataFrame({"date": days}), tmp_path)
    expected = list(days.strftime("%Y-%m-%d"))
    for name in ("a.csv", "a.parquet", "utc.parquet", "zone.rds", "no-zone.rds"):
        assert extract_values(load_dataset(tmp_path / name))["date"] == expected, name


def test_hourly_lags_are_defined_across_daylight_saving_transition(tmp_path):
    hours = pd.date_range("2023-10-28", periods=72, freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"date": hours, "y": np.random.default_rng(0).normal(size=72)})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    row_counts = [tui_spec.fit(data, "y ~ lag(y)", time="date").nobs for data in (frame, path)]
    assert row_counts == [71, 71]
