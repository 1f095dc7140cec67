"""The explorer in a real terminal: key press to paint, start-up, loading, memory and output size.

python benchmarks/explorer.py [SECTION ...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import workloads
from pseudo_terminal import TUI_SPEC_EXECUTABLE, PseudoTerminal
from workloads import (
    MODEL_COLUMNS,
    UNUSED_COLUMNS,
    Timing,
    build_formula,
    measure_seconds,
    print_ratio,
    print_speedup,
)

import tui_spec
from tui_spec.text.numbers import format_number

WORKING_DIRECTORY = Path(tempfile.mkdtemp(prefix="tui-spec-benchmark-"))
LIBRARY_IMPORTS = "import textual.app, numpy, pandas, scipy.linalg, scipy.special, plotext"
TOGGLED_COLUMNS = UNUSED_COLUMNS[:12]
SMALL_SIZE, MEDIUM_SIZE, LARGE_SIZE = (80, 24), (120, 40), (200, 60)
PAUSE_SECONDS = {"cursor rested first": 0.4, "typed ahead": 0}
TAB_KEYS = {"Why": "2", "Diagnostics": "3", "Predict": "5"}
COMPARE_KEY = "4"
BYTES_PER_VALUE = 8

type TerminalSize = tuple[int, int]
type ScreenCase = tuple[str, TerminalSize, str]  # a label, a size, and the key that opens the tab
type ExpectedTexts = dict[str, list[str]]  # by toggled column


def start_explorer(*arguments: str | Path, size: TerminalSize = SMALL_SIZE) -> PseudoTerminal:
    """Return an explorer with an empty state directory."""
    environment = {"TUI_SPEC_STATE": tempfile.mkdtemp(dir=WORKING_DIRECTORY)}
    return PseudoTerminal([TUI_SPEC_EXECUTABLE, *arguments], size, environment, WORKING_DIRECTORY)


def open_dataset(path: Path, *arguments: str, size: TerminalSize = SMALL_SIZE) -> PseudoTerminal:
    """Return an explorer that has fitted its first model on `path` and is idle."""
    terminal = start_explorer(path, *arguments, size=size)
    terminal.wait_for_text("RESET", timeout=300)
    terminal.drain_output(1.5)
    return terminal


def write_data(data: pd.DataFrame, name: str) -> Path:
    """Write `data` as CSV or Parquet, by the suffix of `name`, and return its path."""
    path = WORKING_DIRECTORY / name
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.Table.from_pandas(data.round(6), preserve_index=False), path)
    else:
        data.to_parquet(path)
    return path


def compute_expected_texts(
    data: pd.DataFrame, uses_reset: bool, absorbed: Sequence[str] = (), **options: str
) -> ExpectedTexts:
    """Return each toggled column's estimate, with RESET or else with its standard error."""
    texts = {}
    for column in TOGGLED_COLUMNS:
        fit = tui_spec.fit(data, build_formula((*MODEL_COLUMNS, column), absorbed), **options)
        statistic = fit.reset.statistic if uses_reset else fit[column].std_error
        texts[column] = [format_number(fit[column].estimate), format_number(statistic)]
    return texts


def measure_toggles(
    terminal: PseudoTerminal, expected_texts: ExpectedTexts, pause_seconds: float = 0
) -> Timing:
    """Return the time from each toggle to its expected texts.

    Without a pause nothing is prefetched, and the time includes the keys that move the cursor.
    """
    seconds = []
    for column, texts in expected_texts.items():
        if pause_seconds:
            terminal.send_keys(f"/{column}\r")
            terminal.drain_output(pause_seconds)
        send_time = terminal.send_keys(" " if pause_seconds else f"/{column}\r ")
        paint_time = terminal.wait_for_text(
            lambda screen, texts=texts: all(text in screen for text in texts), idle_seconds=0.4
        )
        seconds.append(paint_time - send_time)
        terminal.send_keys(" /y\r")
        terminal.drain_output(0.6)
    return Timing.from_samples(seconds)


def measure_statsmodels_refit(data: pd.DataFrame, column: str) -> float:
    """Return the seconds that statsmodels takes for the fit with `column`, and its RESET."""
    import statsmodels.api as sm
    from statsmodels.stats.diagnostic import linear_reset

    def refit_model() -> None:
        regressors = sm.add_constant(data[[*MODEL_COLUMNS, column]])
        linear_reset(sm.OLS(data["y"], regressors, missing="drop").fit(), power=3, use_f=True)

    return min(measure_seconds(refit_model) for _ in range(2))  # the first run has page faults


def compare_with_statsmodels(
    data: pd.DataFrame, screens: Sequence[ScreenCase], min_ratio: float
) -> None:
    """Print the speedup on each of `screens`. The runs alternate, to share the machine's load."""
    path, texts = write_data(data, "data.parquet"), compute_expected_texts(data, uses_reset=True)
    estimate_texts = {column: column_texts[:1] for column, column_texts in texts.items()}
    reset_texts = {column: column_texts[1:] for column, column_texts in texts.items()}
    texts_by_key = {"": texts, COMPARE_KEY: estimate_texts}  # Compare hides the fit panel
    timings, peer_seconds = {}, []
    for (label, size, key), (pause_label, pause) in product(screens, PAUSE_SECONDS.items()):
        with open_dataset(path, build_formula(), size=size) as terminal:
            terminal.send_keys(key)
            terminal.drain_output(1)
            timing = measure_toggles(terminal, texts_by_key.get(key, reset_texts), pause)
        timings[f"Key to paint, {label}, {pause_label}"] = timing
        peer_seconds.append(measure_statsmodels_refit(data, TOGGLED_COLUMNS[len(peer_seconds)]))
    for label, timing in timings.items():
        print_speedup(label, timing, Timing.from_samples(peer_seconds), min_ratio)


def benchmark_toggle() -> None:
    """Print the toggle latency on complete data, for each size and tab."""
    screens = [("80×24", SMALL_SIZE, ""), ("200×60", LARGE_SIZE, "")]
    screens += [(f"120×40, {tab} open", MEDIUM_SIZE, key) for tab, key in TAB_KEYS.items()]
    screens.append(("200×60, Compare open", LARGE_SIZE, COMPARE_KEY))
    compare_with_statsmodels(workloads.make_complete_data(), screens, 25)


def benchmark_missing_values() -> None:
    """Print the toggle latency on data with missing values."""
    screens = [("with missing values", SMALL_SIZE, "")]
    compare_with_statsmodels(workloads.make_incomplete_data(), screens, 15)


def benchmark_fixed_effects() -> None:
    """Print the toggle latency and the peak memory with two fixed effects and clusters."""
    import pyfixest

    data, absorbed = workloads.make_panel_data(), ("firm", "year")
    path = write_data(data, "panel.parquet")
    texts = compute_expected_texts(data, uses_reset=False, absorbed=absorbed, se="cluster:firm")

    def refit_model(column: str) -> None:
        formula = build_formula((*MODEL_COLUMNS, column), absorbed)
        pyfixest.feols(formula, data, vcov={"CRV1": "firm"})

    refit_model(TOGGLED_COLUMNS[-1])  # compiles and warms up
    peer_timing = Timing.from_samples(
        measure_seconds(partial(refit_model, column)) for column in TOGGLED_COLUMNS[:4]
    )
    for pause_label, pause in PAUSE_SECONDS.items():
        with open_dataset(path, build_formula(absorbed=absorbed), "--se=cluster:firm") as terminal:
            timing = measure_toggles(terminal, texts, pause)
            label = f"Key to paint, two effects, clustered, {pause_label}"
            print_speedup(label, timing, peer_timing, 20)
            print_ratio("Peak memory", measure_memory_ratio(terminal, data), max_ratio=4)


def measure_python_process(code: str) -> float:
    """Return the seconds that a new interpreter takes to run `code`."""
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-c", code]
    return measure_seconds(lambda: subprocess.run(command, check=True, env=env))


def compare_startup(
    label: str, data: str | Path, peer_code: str, run_count: int, max_ratio: float
) -> None:
    """Print the time to the first full screen on `data`, over the time of `peer_code`."""
    seconds, peer_seconds = [], []
    for _ in range(run_count + 1):  # the first run is a warm-up
        with start_explorer(data) as terminal:
            seconds.append(terminal.wait_for_text("RESET", idle_seconds=0.3) - terminal.start_time)
        peer_seconds.append(measure_python_process(peer_code))
    timing, peer_timing = Timing.from_samples(seconds[1:]), Timing.from_samples(peer_seconds[1:])
    detail = f"tui-spec {timing}; peer {peer_timing}"
    print_ratio(label, timing.median / peer_timing.median, max_ratio=max_ratio, detail=detail)


def benchmark_startup() -> None:
    """Print the start-up time on a small file."""
    compare_startup("tui-spec food.csv over the bare imports", "food.csv", LIBRARY_IMPORTS, 10, 1.5)


def benchmark_loading() -> None:
    """Print the start-up time on a million rows."""
    path = write_data(workloads.make_panel_data(), "panel.csv")
    code = f"import pandas; pandas.read_csv({str(path)!r})"
    compare_startup("A million-row CSV to the full panel, over read_csv", path, code, 4, 1.8)


def read_peak_bytes(terminal: PseudoTerminal) -> int:
    """Return the peak resident memory of the process of `terminal`."""
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def measure_memory_ratio(terminal: PseudoTerminal, data: pd.DataFrame) -> float:
    """Return the peak memory above that of an explorer on a small file, over the size of `data`."""
    with open_dataset(Path("food.csv")) as baseline:
        return (read_peak_bytes(terminal) - read_peak_bytes(baseline)) / data.size / BYTES_PER_VALUE


def benchmark_memory() -> None:
    """Print the peak memory after the first and the last round of 200 toggles."""
    cases = (
        ("complete", workloads.make_complete_data(), 5),
        ("incomplete", workloads.make_incomplete_data(), 1),
    )
    for name, data, round_count in cases:
        path = write_data(data, f"{name}.csv")
        with open_dataset(path, build_formula(), size=LARGE_SIZE) as terminal:
            for round_number in range(1, round_count + 1):
                for step in range(200):
                    terminal.send_keys(f"/x{(step * 7 + step // 40 + round_number) % 40}\r ")
                    terminal.read_chunks(0.15, timeout=0.25)
                terminal.read_chunks(2)
                if round_number in (1, round_count):
                    label = f"Peak memory, {name}, {200 * round_number:,} toggles"
                    print_ratio(label, measure_memory_ratio(terminal, data), max_ratio=2.5)


def benchmark_output() -> None:
    """Print the bytes that a toggle sends, and the output and CPU time of an idle explorer."""
    with open_dataset(Path("wage1")) as terminal:
        byte_counts = []
        for column in ("female", "married", "smsa", "south", "numdep"):
            terminal.send_keys(f"/{column}\r")
            terminal.drain_output()
            terminal.send_keys(" ")
            byte_counts.append(terminal.drain_output())
        print(f"Bytes of one toggle at 80×24: at most {max(byte_counts):,} (target under 12,000)")
        process = psutil.Process(terminal.process.pid)
        initial_cpu_seconds, idle_bytes = sum(process.cpu_times()[:2]), terminal.drain_output(10)
        cpu_seconds = sum(process.cpu_times()[:2]) - initial_cpu_seconds
        print(
            f"Idle for 10 s: {idle_bytes} bytes, {cpu_seconds:.2f} s of CPU, "
            f"{process.num_threads()} threads"
        )


SECTIONS: dict[str, Callable[[], None]] = {
    "toggle": benchmark_toggle,
    "missing": benchmark_missing_values,
    "effects": benchmark_fixed_effects,
    "start": benchmark_startup,
    "load": benchmark_loading,
    "memory": benchmark_memory,
    "output": benchmark_output,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    try:
        for section_name in sys.argv[1:] or SECTIONS:
            SECTIONS[section_name]()
    finally:
        shutil.rmtree(WORKING_DIRECTORY)
