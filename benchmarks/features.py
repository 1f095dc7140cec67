"""Times every feature through the explorer, the API and the commands, on several data shapes.

python benchmarks/features.py [SHAPE ...]
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from pseudo_terminal import TUI_SPEC_EXECUTABLE, PseudoTerminal
from workloads import (
    MODEL_COLUMNS,
    build_formula,
    make_complete_data,
    make_incomplete_data,
    make_panel_data,
    measure_seconds,
)

import tui_spec


@dataclass(frozen=True)
class DataShape:
    """A dataset generator and the model to fit to its data."""

    make_data: Callable[[], pd.DataFrame]
    terms: tuple[str, ...] = MODEL_COLUMNS
    absorbed: tuple[str, ...] = ()
    se: str = "classical"

    @property
    def formula(self) -> str:
        """The formula with all of `terms`."""
        return build_formula(self.terms, self.absorbed)


def make_categorical_data() -> pd.DataFrame:
    """Return a panel with a text column `group` that has 300 levels."""
    data = make_panel_data(300_000)
    return data.assign(group="g" + (data.firm % 300).astype(str))


SHAPES = {
    "tiny": DataShape(partial(make_complete_data, 40), MODEL_COLUMNS[:5]),
    "million": DataShape(make_complete_data),
    "long": DataShape(partial(make_complete_data, 10_000_000, 12), MODEL_COLUMNS[:8]),
    "wide": DataShape(partial(make_complete_data, 3_000, 5_000)),
    "terms": DataShape(
        partial(make_complete_data, 50_000, 220), tuple(f"x{index}" for index in range(200))
    ),
    "categories": DataShape(make_categorical_data, (*MODEL_COLUMNS[:8], "group")),
    "cubic": DataShape(make_panel_data, (*MODEL_COLUMNS[:8], "year", "year^2", "year^3")),
    "holes": DataShape(make_incomplete_data, se="hc1"),
    "effects": DataShape(make_panel_data, absorbed=("firm", "year"), se="cluster:firm"),
}
# In order: the label of each step, the keys that are timed, and the untimed keys that follow.
EXPLORER_STEPS = [
    ("toggle", "/x2\r ", "p"),
    ("toggle back", " ", ""),
    ("transform", "ts", "u"),
    ("move", "j", ""),
    ("scatter", "s", "\x1b"),
    ("data", "d", "q"),
    *((f"Why {view}", "2", "") for view in range(1, 4)),
    *((f"Checks {view}", "3", "") for view in range(1, 9)),
    ("Compare", "4", ""),
    ("Predict", "5", "\x1b"),
    ("repairs", "H", "\x1b"),
    ("joint test", "J", "\x1b"),
    ("curve form", "C", "\x1b"),
    ("subsets form", "b", "\x1b"),
    ("errors", "e0", "u"),
    ("reading", "R", "\x1b"),
    ("best subsets", "b\r", ""),
]


def measure_until_idle(terminal: PseudoTerminal, keys: str, timeout_seconds: float = 120) -> float:
    """Send `keys`, and return the seconds until the last output before the process is idle."""
    process = psutil.Process(terminal.process.pid)
    send_time = last_output_time = terminal.send_keys(keys)
    while time.perf_counter() < send_time + timeout_seconds:
        cpu_seconds = sum(process.cpu_times()[:2])
        if chunks := terminal.read_chunks(0.25, timeout=2):
            last_output_time = chunks[-1][0]
        elif sum(process.cpu_times()[:2]) - cpu_seconds < 0.03:
            break
    return last_output_time - send_time


def measure_explorer(shape: DataShape, path: Path) -> Iterator[tuple[str, float]]:
    """Yield the label and the seconds of opening `path`, and of each of `EXPLORER_STEPS`."""
    command = [TUI_SPEC_EXECUTABLE, path, shape.formula, "--se", shape.se]
    with PseudoTerminal(command, (160, 48), {"TUI_SPEC_STATE": str(path.parent)}) as terminal:
        yield "open", terminal.wait_for_text("RESET", timeout=300) - terminal.start_time
        measure_until_idle(terminal, "")
        for label, keys, cleanup_keys in EXPLORER_STEPS:
            yield label, measure_until_idle(terminal, keys)
            measure_until_idle(terminal, cleanup_keys)


def build_calls(
    shape: DataShape, new_rows_path: Path
) -> dict[str, tuple[list[str], dict[str, str]]]:
    """Return the arguments and options of each command, which its API function also accepts."""
    long_formula, short_formula = shape.formula, build_formula(shape.terms[1:], shape.absorbed)
    search_terms = shape.terms[-12:]
    search_formula = build_formula(search_terms, shape.absorbed)
    return {
        "fit": ([long_formula], {}),
        "test": ([long_formula, "x0 = x1"], {}),
        "explain": ([short_formula, long_formula], {"focus": shape.terms[1]}),
        "compare": ([short_formula, long_formula], {}),
        "predict": ([long_formula], {"new": str(new_rows_path)}),
        "search": ([search_formula], {}),
        "curve": ([search_formula], {"focus": search_terms[0]}),
        "table": ([short_formula, long_formula], {}),
        "residuals": ([long_formula], {}),
        "code": ([long_formula], {}),
    }


def print_timings(interface: str, timings: Iterator[tuple[str, float]]) -> None:
    """Print the labels and seconds in `timings` on one line."""
    text = ", ".join(f"{label} {seconds:.2f}" for label, seconds in timings)
    print(f"  {interface}: {text}", flush=True)


def benchmark_shape(shape: DataShape, directory: Path) -> None:
    """Print the timings of every interface on `shape`, whose files are written to `directory`."""
    data = shape.make_data()
    data.to_parquet(path := directory / "data.parquet")
    data[:10_000].to_parquet(new_rows_path := directory / "new.parquet")

    def call_function(name: str, arguments: list[str], options: dict[str, str]) -> None:
        source = path if name == "code" else data
        getattr(tui_spec, name)(source, *arguments, **options, se=shape.se)

    def run_command(name: str, arguments: list[str], options: dict[str, str]) -> None:
        flags = [f"--{key}={value}" for key, value in (options | {"se": shape.se}).items()]
        command = [TUI_SPEC_EXECUTABLE, name, path, *arguments, *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    print_timings("explorer", measure_explorer(shape, path))
    calls = build_calls(shape, new_rows_path).items()
    for interface, invoke in (("Python", call_function), ("commands", run_command)):
        timings = ((name, measure_seconds(partial(invoke, name, *call))) for name, call in calls)
        print_timings(interface, timings)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for shape_name in sys.argv[1:] or SHAPES:
        print(f"{shape_name}, in seconds")
        with tempfile.TemporaryDirectory() as temporary_directory:
            benchmark_shape(SHAPES[shape_name], Path(temporary_directory))
