"""Times the engine against R's fixest and statsmodels: `python benchmarks/engine.py [SECTION ...]`.

Each toggle adds a column that has not been in the model and was not prefetched. The baselines may
use every core. Ratios against fixest are skipped if Rscript or fixest is not installed.
"""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import (
    CANDIDATE_COLUMNS,
    DEFAULT_ROW_COUNT,
    MODEL_COLUMNS,
    UNUSED_COLUMNS,
    Timing,
    build_formula,
    make_complete_data,
    make_incomplete_data,
    make_panel_data,
    measure_seconds,
    print_ratio,
    print_speedup,
)

from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset
from tui_spec.runtime import limit_blas_threads

DEFAULT_FORMULA = build_formula()
FIXED_EFFECTS_OPTIONS = {"formula": build_formula(absorbed=("firm", "year")), "se": "cluster:firm"}


class EngineSession:
    """An engine and a current model, used as the explorer's engine thread uses them."""

    def __init__(self, data: pd.DataFrame, formula: str = DEFAULT_FORMULA, **options: str) -> None:
        self.engine = Engine(load_dataset(data))
        self.spec = build_spec(self.engine.dataset, formula, **options)

    def measure_toggles(self, columns: Sequence[str] = UNUSED_COLUMNS) -> tuple[Timing, Timing]:
        """Return the times to the estimates and to the full fit, after adding each of `columns`."""
        engine, estimate_seconds, fit_seconds = self.engine, [], []
        with limit_blas_threads():
            engine.get_fit(self.spec)
            for column in columns:
                spec = self.spec.toggle_term(parse_term(column, engine.dataset))
                estimate_seconds.append(measure_seconds(partial(engine.get_estimates, spec)))
                diagnostic_seconds = measure_seconds(partial(engine.get_fit, spec))
                fit_seconds.append(estimate_seconds[-1] + diagnostic_seconds)
        return Timing.from_samples(estimate_seconds), Timing.from_samples(fit_seconds)

    def measure_first_estimates(self) -> float:
        """Return the seconds that the estimates of the current model take."""
        with limit_blas_threads():
            return measure_seconds(partial(self.engine.get_estimates, self.spec))

    def toggle_random_terms(self, toggle_count: int, seed: int = 0) -> None:
        """Alternately add and remove a random term, fitting the model after each toggle."""
        rng, engine = np.random.default_rng(seed), self.engine
        terms = [parse_term(column, engine.dataset) for column in CANDIDATE_COLUMNS]
        with limit_blas_threads():
            for index in range(toggle_count):
                is_removal = index % 2 == 1
                choices = [term for term in terms if self.spec.has_term(term) == is_removal]
                self.spec = self.spec.toggle_term(choices[rng.integers(len(choices))])
                engine.get_fit(self.spec)


def measure_fixest(data: pd.DataFrame, *tasks: str) -> dict[str, Timing]:
    """Return the timings of the `tasks` in engine.R; empty if R or fixest is not installed."""
    probe = ["Rscript", "-e", "library(fixest)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        return {}
    with tempfile.TemporaryDirectory() as directory:
        for name in data:
            data[name].to_numpy(dtype=np.float64).tofile(Path(directory, name))
        script = Path(__file__).with_suffix(".R")
        command = ["Rscript", str(script), directory, str(os.process_cpu_count()), *tasks]
        stdout = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    lines = map(str.split, stdout.splitlines())
    return {task: Timing.from_samples(map(float, seconds)) for task, *seconds in lines}


def print_fixest_speedup(
    label: str, timing: Timing, baseline: Timing | None, min_ratio: float | None
) -> None:
    """Print the speedup over `baseline`, or only `timing` if `baseline` is None."""
    if baseline:
        print_speedup(f"{label}, against fixest", timing, baseline, min_ratio)
    else:
        print(f"{label}: {timing}. No ratio: R's fixest is not installed.", flush=True)


def benchmark_complete_data() -> None:
    """Print the toggle times without missing values."""
    data = make_complete_data()
    _, fit_timing = EngineSession(data).measure_toggles()
    hc1_timing, _ = EngineSession(data, se="hc1").measure_toggles()
    baselines = measure_fixest(data, "full_fit", "hc1")
    print_fixest_speedup("Whole panel after a toggle", fit_timing, baselines.get("full_fit"), 100)
    print_fixest_speedup("HC1 estimates after a toggle", hc1_timing, baselines.get("hc1"), 10)


def benchmark_incomplete_data() -> None:
    """Print the toggle time when each toggle changes the sample."""
    data = make_incomplete_data()
    _, timing = EngineSession(data).measure_toggles()
    baseline = measure_fixest(data, "full_fit").get("full_fit")
    print_fixest_speedup("Whole panel, each toggle losing rows", timing, baseline, None)


def benchmark_fixed_effects() -> None:
    """Print the toggle and first-fit times with two fixed effects and clustering."""
    data = make_panel_data()
    create_session = partial(EngineSession, data, **FIXED_EFFECTS_OPTIONS)
    toggle_timing, _ = create_session().measure_toggles()
    first_timing = Timing.from_samples(create_session().measure_first_estimates() for _ in range(5))
    baseline = measure_fixest(data, "fixed_effects").get("fixed_effects")
    label = "Two effects, clustered"
    print_fixest_speedup(f"{label}: estimates after a toggle", toggle_timing, baseline, 4)
    print_fixest_speedup(f"{label}: the first fit", first_timing, baseline, 1)


def measure_peak_bytes(data: pd.DataFrame, toggle_count: int, **options: str) -> int:
    """Return the engine's peak allocation during `toggle_count` toggles, excluding `data`."""
    tracemalloc.start()
    EngineSession(data, **options).toggle_random_terms(toggle_count)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes


def benchmark_memory() -> None:
    """Print the peak memory of each workload, and the memory growth over 1,000 toggles."""
    for label, make_data, options, max_ratio in [
        ("plain", make_complete_data, {}, 1.2),
        ("holes", make_incomplete_data, {}, 1.2),
        ("two effects, clustered", make_panel_data, FIXED_EFFECTS_OPTIONS, 3),
    ]:
        data = make_data()
        ratio = measure_peak_bytes(data, 30, **options) / (8 * data.size)
        print_ratio(
            f"Peak memory beyond the data, over the data: {label}", ratio, max_ratio=max_ratio
        )
    session, allocated_bytes = EngineSession(make_incomplete_data(100_000)), []
    tracemalloc.start()
    gc.disable()  # so that reference cycles appear as growth
    for seed in range(2):
        session.toggle_random_terms(500, seed)
        allocated_bytes.append(tracemalloc.get_traced_memory()[0])
    gc.enable()
    tracemalloc.stop()
    midpoint_bytes, final_bytes = allocated_bytes
    print_ratio(
        "Memory after 1,000 toggles over 500",
        final_bytes / midpoint_bytes,
        max_ratio=1.1,
        detail=f"100,000 rows with holes: {midpoint_bytes / 1e6:.1f} MB, "
        f"then {final_bytes / 1e6:.1f} MB",
    )


def benchmark_scaling() -> None:
    """Print the growth of time and memory when the row count is multiplied by ten."""
    frames = [make_complete_data(factor * DEFAULT_ROW_COUNT) for factor in (1, 10)]
    small_peak, large_peak = (measure_peak_bytes(data, 6) for data in frames)
    sessions = [EngineSession(data) for data in frames]
    # The sizes are interleaved, so that background load affects both equally.
    rounds = [
        [session.measure_toggles([column])[1].median for session in sessions]
        for column in UNUSED_COLUMNS
    ]
    small, large = map(Timing.from_samples, zip(*rounds, strict=True))
    time_ratio, detail = large.median / small.median, f"{large} over {small}"
    print_ratio("Ten times the rows: time", time_ratio, max_ratio=12, detail=detail)
    print_ratio("Ten times the rows: memory", large_peak / small_peak, max_ratio=11)


def fit_with_statsmodels(
    data: pd.DataFrame, formula: str, weights: str | None, **fit_options: object
) -> None:
    """Fit `formula` and run RESET. VIFs are omitted, since each would take another regression."""
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    model = smf.wls(formula, data, weights=data[weights] if weights else 1)
    fitted = model.fit(**fit_options).fittedvalues.to_numpy()
    fitted = (fitted - fitted.mean()) / fitted.std()
    columns = np.column_stack([model.exog, fitted**2, fitted**3])
    augmented_fit = sm.WLS(model.endog, columns, model.weights).fit(**fit_options)
    augmented_fit.f_test(np.eye(columns.shape[1])[-2:])


def benchmark_shapes() -> None:
    """Print toggle times against statsmodels for several data shapes and covariance types."""
    row_count = 200_000
    data = make_panel_data(row_count)
    data = data.assign(t=np.arange(row_count), group=data.firm % 200)
    wide_formula = build_formula([f"x{index}" for index in range(200)])
    cubic_formula = build_formula([*MODEL_COLUMNS, "year", "I(year**2)", "I(year**3)"])
    hac = {"cov_type": "HAC", "cov_kwds": {"maxlags": 8}}
    cluster = {"cov_type": "cluster", "cov_kwds": {"groups": data[["firm", "year"]].to_numpy()}}
    print(f"\n{'Whole panel after a toggle':46}{'tui-spec':>12}{'statsmodels':>14}{'ratio':>8}")
    for label, frame, formula, options, fit_options in [
        ("40 rows, 5 terms", make_complete_data(40), build_formula(MODEL_COLUMNS[:5]), {}, {}),
        ("30,000 rows, 200 terms", make_complete_data(30_000, 220), wide_formula, {}, {}),
        ("30,000 rows, 200 categories", data[:30_000], f"{DEFAULT_FORMULA} + C(group)", {}, {}),
        ("200,000 rows, a cubic in the year", data, cubic_formula, {}, {}),
        ("200,000 rows, weights", data, DEFAULT_FORMULA, {"weights": "year"}, {}),
        ("200,000 rows, HC3", data, DEFAULT_FORMULA, {"se": "hc3"}, {"cov_type": "HC3"}),
        (
            "200,000 rows, two-way clusters",
            data,
            DEFAULT_FORMULA,
            {"se": "cluster:firm,year"},
            cluster,
        ),
        ("200,000 rows, Newey–West", data, DEFAULT_FORMULA, {"se": "hac:8", "time": "t"}, hac),
    ]:
        added_columns = [name for name in frame if name.startswith("x")][-9:]
        seconds = EngineSession(frame, formula, **options).measure_toggles(added_columns)[1].median
        refit = partial(fit_with_statsmodels, frame, weights=options.get("weights"), **fit_options)
        with warnings.catch_warnings(action="ignore"):
            baseline_seconds = Timing.from_samples(
                measure_seconds(partial(refit, f"{formula} + {name}")) for name in added_columns[:3]
            ).median
        print(
            f"{label:46}{seconds * 1e3:>9,.1f} ms{baseline_seconds * 1e3:>11,.1f} ms"
            f"{baseline_seconds / seconds:>7.1f}×"
        )


SECTIONS = {
    "plain": benchmark_complete_data,
    "holes": benchmark_incomplete_data,
    "effects": benchmark_fixed_effects,
    "memory": benchmark_memory,
    "scaling": benchmark_scaling,
    "shapes": benchmark_shapes,
}

if __name__ == "__main__":
    if unknown_names := set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(f"Unknown section {min(unknown_names)}. The sections are {', '.join(SECTIONS)}.")
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
