"""The seeded datasets, timers and output functions that the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

DEFAULT_ROW_COUNT = 1_000_000
CANDIDATE_COLUMNS = tuple(f"x{index}" for index in range(40))
MODEL_COLUMNS, UNUSED_COLUMNS = CANDIDATE_COLUMNS[:20], CANDIDATE_COLUMNS[20:]
INCOMPLETE_COLUMNS = CANDIDATE_COLUMNS[10:]  # half of MODEL_COLUMNS and all of UNUSED_COLUMNS
YEAR_COUNT = 20


def build_formula(terms: Sequence[str] = MODEL_COLUMNS, absorbed: Sequence[str] = ()) -> str:
    """Return the formula of y on `terms`, with the fixed effects `absorbed`."""
    return f"y ~ {' + '.join(terms)}" + (f" | {' + '.join(absorbed)}" if absorbed else "")


def make_complete_data(
    row_count: int = DEFAULT_ROW_COUNT, candidate_count: int = len(CANDIDATE_COLUMNS)
) -> pd.DataFrame:
    """Return y and regressors x0, x1, ... with a common factor and different means and scales."""
    rng = np.random.default_rng(0)
    common_factor = rng.standard_normal(row_count)
    y = rng.standard_normal(row_count) * (1 + 0.2 * np.abs(common_factor))
    columns = {"y": y}
    for index in range(candidate_count):
        unscaled = 0.5 * common_factor + rng.standard_normal(row_count)
        y += rng.normal(scale=0.1) * unscaled
        columns[f"x{index}"] = unscaled * rng.uniform(0.5, 20) + rng.uniform(-10, 50)
    return pd.DataFrame(columns, copy=False)


def make_incomplete_data(row_count: int = DEFAULT_ROW_COUNT) -> pd.DataFrame:
    """Return data with 1% missing values in 30 columns, so that each toggle changes the sample."""
    rng = np.random.default_rng(1)
    data = make_complete_data(row_count)
    for column in INCOMPLETE_COLUMNS:
        data[column] = data[column].mask(rng.random(row_count) < 0.01)
    return data


def make_panel_data(row_count: int = DEFAULT_ROW_COUNT) -> pd.DataFrame:
    """Return a shuffled panel with `firm` and `year` effects: by default 50,000 firms, 20 years."""
    rng = np.random.default_rng(2)
    data = make_complete_data(row_count)
    firm, year = np.divmod(rng.permutation(row_count), YEAR_COUNT)
    effect = rng.standard_normal(firm.max() + 1)[firm] + rng.standard_normal(YEAR_COUNT)[year]
    for column in ("y", *CANDIDATE_COLUMNS[::3]):
        data[column] += effect
    data["firm"], data["year"] = firm, 2000 + year
    return data


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the wall-clock time of one call of `function`."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


@dataclass(frozen=True)
class Timing:
    """The median and 95th percentile of repeated measurements, in seconds."""

    median: float
    p95: float

    @classmethod
    def from_samples(cls, seconds: Iterable[float]) -> Timing:
        """Return the summary of the measurements `seconds`."""
        return cls(*np.percentile(list(seconds), [50, 95]).tolist())

    def __str__(self) -> str:
        return f"{self.median * 1e3:,.1f} ms (95th percentile {self.p95 * 1e3:,.1f})"


def print_ratio(
    label: str,
    ratio: float,
    *,
    min_ratio: float | None = None,
    max_ratio: float | None = None,
    detail: str = "",
) -> None:
    """Print `ratio`, and whether it meets the target `min_ratio` or `max_ratio`, if any."""
    target = ""
    if min_ratio is not None:
        target = f" (target at least {min_ratio:g}×: {'met' if ratio >= min_ratio else 'MISSED'})"
    if max_ratio is not None:
        target = f" (target at most {max_ratio:g}×: {'met' if ratio <= max_ratio else 'MISSED'})"
    print(f"{label}: {ratio:,.2f}×{target}" + (f"\n    {detail}" if detail else ""), flush=True)


def print_speedup(
    label: str, timing: Timing, baseline: Timing, min_ratio: float | None = None
) -> None:
    """Print the median of `baseline` divided by the median of tui-spec's `timing`."""
    detail = f"tui-spec {timing}; peer {baseline}"
    print_ratio(label, baseline.median / timing.median, min_ratio=min_ratio, detail=detail)
