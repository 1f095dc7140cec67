"""The `tui-spec` command."""

import atexit
import gc
import io
import os
import sys

lazy from tui_spec.cli.runner import run_cli

_GC_ALLOCATION_THRESHOLD = 20_000


def main() -> None:
    """Configure the process and run the command in `sys.argv`. Always raises SystemExit."""
    # Set before NumPy is imported; otherwise OpenBLAS starts one thread per core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Garbage collection during imports and at exit would take a quarter of a command's run time.
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a non-UTF-8 locale cannot encode ² and −
        sys.stdout.reconfigure(errors="backslashreplace")
    run_cli(sys.argv[1:])
