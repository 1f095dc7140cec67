"""Times the specification curve against a statsmodels loop, and best subsets against R's leaps."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from workloads import Timing, build_formula, make_complete_data, measure_seconds, print_ratio

from tui_spec.analysis.search.best_subsets import SubsetSearch
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset
from tui_spec.runtime import limit_blas_threads

CONTROL_COUNT, CURVE_ROW_COUNT, BASELINE_MODEL_COUNT = 20, 5_000, 300
SEARCH_ROW_COUNT = 3_000

LEAPS_SCRIPT = """
library(leaps)
data <- read.csv(commandArgs(TRUE)[1])
start_time <- Sys.time()
result <- summary(regsubsets(y ~ ., data, nvmax = ncol(data) - 1, really.big = TRUE))
seconds <- as.numeric(Sys.time() - start_time, units = "secs")
cat(seconds, names(which(result$which[which.min(result$bic), -1])))
"""


def benchmark_curve(directory: Path) -> None:
    """Print the speedup of `tui-spec curve` over an extrapolated statsmodels loop."""
    data = make_complete_data(CURVE_ROW_COUNT, CONTROL_COUNT + 1)
    focus, *controls = terms = list(data.columns[1:])
    data["firm"] = np.arange(CURVE_ROW_COUNT) % 100
    data.to_csv(path := directory / "curve.csv", index=False)
    data["const"] = 1.0
    subset_masks = np.random.default_rng(0).random((BASELINE_MODEL_COUNT, CONTROL_COUNT)) < 0.5
    executable = shutil.which("tui-spec", path=Path(sys.executable).parent) or "tui-spec"
    for se, fit_options, min_ratio in [
        ("classical", {}, 1_000),
        ("hc1", {"cov_type": "HC1"}, None),
        ("cluster:firm", {"cov_type": "cluster", "cov_kwds": {"groups": data.firm}}, None),
    ]:

        def fit_with_statsmodels(fit_options: dict = fit_options) -> None:
            for mask in subset_masks:
                columns = ["const", focus, *np.compress(mask, controls)]
                fit = sm.OLS(data.y, data[columns]).fit(**fit_options)
                _ = fit.params[focus], fit.pvalues[focus]

        def run_curve_command(se: str = se) -> None:
            options = ["--focus", focus, "--se", se, "--format", "json"]
            command = [executable, "curve", path, build_formula(terms), *options]
            process = subprocess.run(command, capture_output=True, check=True)
            assert json.loads(process.stdout)["models"] == 2**CONTROL_COUNT

        with limit_blas_threads():  # these matrices are too small to benefit from more threads
            seconds_per_model = measure_seconds(fit_with_statsmodels) / BASELINE_MODEL_COUNT
        seconds = Timing.from_samples(measure_seconds(run_curve_command) for _ in range(3)).median
        print_ratio(
            f"curve over 2^{CONTROL_COUNT} models, {se} errors, whole process, against statsmodels",
            seconds_per_model * 2**CONTROL_COUNT / seconds,
            min_ratio=min_ratio,
            detail=f"tui-spec {seconds:.2f} s; "
            f"statsmodels {seconds_per_model * 1e3:.2f} ms a model",
        )


def make_search_data(expected_t: np.ndarray, seed: int) -> pd.DataFrame:
    """Return correlated regressors whose full-model t statistics are centered on `expected_t`."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((SEARCH_ROW_COUNT, len(expected_t)))
    values += 0.5 * rng.standard_normal((SEARCH_ROW_COUNT, 1))
    data = pd.DataFrame(values, columns=[f"x{index}" for index in range(len(expected_t))])
    noise = rng.standard_normal(SEARCH_ROW_COUNT)
    return data.assign(y=values @ expected_t / SEARCH_ROW_COUNT**0.5 + noise)


def benchmark_search(label: str, data: pd.DataFrame, min_ratio: float, directory: Path) -> None:
    """Print the speedup of best subsets over leaps, and assert that both select the same terms."""
    dataset = load_dataset(data)
    spec = build_spec(dataset, build_formula(list(data.columns[:-1])))

    def find_best_subset() -> list[str]:
        """Search for the top ten subsets with an empty cache, and return the first."""
        search = SubsetSearch(Engine(dataset), spec)
        search.run()
        return [term.name for term in search.build_result().best[0].terms]

    with limit_blas_threads():
        timing = Timing.from_samples(measure_seconds(find_best_subset) for _ in range(7))
    if not shutil.which("Rscript"):
        print(f"{label}: {timing}; leaps skipped, since Rscript is absent")
        return
    data.to_csv(data_path := directory / "search.csv", index=False)
    (script_path := directory / "leaps.R").write_text(LEAPS_SCRIPT)
    process = subprocess.run(["Rscript", script_path, data_path], capture_output=True, text=True)
    if process.returncode:
        print(f"{label}: {timing}; leaps skipped: {process.stderr.strip().splitlines()[0]}")
        return
    seconds, *leaps_subset = process.stdout.split()
    assert leaps_subset == find_best_subset(), "leaps selected a different best subset"
    detail = f"tui-spec {timing}; leaps {float(seconds) * 1e3:,.0f} ms; the same best subset"
    print_ratio(label, float(seconds) / timing.median, min_ratio=min_ratio, detail=detail)


def main() -> None:
    """Run the curve benchmark and both search benchmarks."""
    weak_t = np.random.default_rng(0).normal(scale=1.5, size=40)
    # At this t statistic, adding a regressor leaves BIC unchanged.
    threshold_t = np.sqrt(np.log(SEARCH_ROW_COUNT)) * (-1) ** np.arange(30)
    with tempfile.TemporaryDirectory() as directory:
        benchmark_curve(Path(directory))
        for label, expected_t, seed, min_ratio in [
            ("search, 40 weak candidates, against leaps", weak_t, 1, 100),
            ("search, 30 near the threshold, against leaps", threshold_t, 2, 3),
        ]:
            benchmark_search(label, make_search_data(expected_t, seed), min_ratio, Path(directory))


if __name__ == "__main__":
    main()
