"""Times `tui-spec fit` on a large CSV file against a process that only reads it with pandas.

python benchmarks/loading.py [ROW_COUNT]
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv
from workloads import (
    DEFAULT_ROW_COUNT,
    Timing,
    build_formula,
    make_complete_data,
    measure_seconds,
    print_ratio,
)

ROUND_COUNT = 7


def write_csv_files(directory: Path, row_count: int) -> tuple[Path, Path]:
    """Write one table as standard CSV and with semicolons and decimal commas; return both paths.

    The table has 41 numeric columns, a text column and a date column.
    """
    rng = np.random.default_rng(3)
    table = pa.Table.from_pandas(make_complete_data(row_count).round(6))
    regions = rng.choice(["north", "south", "east", "west"], row_count)
    days = rng.integers(10_957, 19_957, row_count).astype("datetime64[D]")
    table = table.append_column("region", [regions]).append_column("day", [days])
    standard_path, european_path = directory / "standard.csv", directory / "european.csv"
    csv.write_csv(table, standard_path, csv.WriteOptions(quoting_style="none"))
    with standard_path.open("rb") as source, european_path.open("wb") as target:
        while block := source.read(1 << 24):
            target.write(block.translate(bytes.maketrans(b",.", b";,")))
    return standard_path, european_path


def run_process(command: Sequence[str | Path]) -> None:
    """Run `command` with bytecode caching enabled, as it is for an installed program."""
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)


def read_with_pandas(path: Path) -> None:
    """Read `path` with pandas in a new process."""
    run_process([sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path])


def run_fit_command(path: Path) -> None:
    """Run `tui-spec fit` on `path`."""
    run_process([Path(sys.executable).with_name("tui-spec"), "fit", path, build_formula()])


def measure_interleaved(*functions: Callable[[], object]) -> list[Timing]:
    """Return the timings of `functions`, interleaved to equalize load, after one warm-up round."""
    rounds = [[measure_seconds(function) for function in functions] for _ in range(ROUND_COUNT + 1)]
    return [Timing.from_samples(seconds) for seconds in zip(*rounds[1:], strict=True)]


def main(row_count: int) -> None:
    """Print the loading time ratios for files of `row_count` rows."""
    with TemporaryDirectory() as directory:
        standard_path, european_path = write_csv_files(Path(directory), row_count)
        pandas_timing, standard_timing, european_timing = measure_interleaved(
            partial(read_with_pandas, standard_path),
            partial(run_fit_command, standard_path),
            partial(run_fit_command, european_path),
        )
    print_ratio(
        "tui-spec fit, against pandas.read_csv alone",
        standard_timing.median / pandas_timing.median,
        max_ratio=1.8,
        detail=f"tui-spec {standard_timing}; pandas {pandas_timing}",
    )
    print_ratio(
        "Semicolons and decimal commas, against the clean file",
        european_timing.median / standard_timing.median,
        max_ratio=1.5,
        detail=f"tui-spec {european_timing}",
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else DEFAULT_ROW_COUNT)
