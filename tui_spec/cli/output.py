"""Prints results to standard output, and messages and progress to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

lazy from rich.console import Console
lazy from rich.progress import Progress

from tui_spec.text.escaping import escape_control_characters
lazy from tui_spec.export.formats.writers import WRITERS
lazy from tui_spec.model.results import Result

_PROGRESS_DELAY_SECONDS = 0.5


def print_result(result: Result, format: str) -> None:
    """Print `result` in `format`, which is a key of `WRITERS`."""
    print(WRITERS[format](result))


def print_message(message: str) -> None:
    """Print `message` to standard error, with control characters other than newlines escaped."""
    lines = map(escape_control_characters, message.split("\n"))
    print("tui-spec:", "\n".join(lines), file=sys.stderr)


@contextmanager
def show_progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yield a callback that takes the completed fraction and updates a bar on standard error.

    The bar is displayed only on a terminal, and only after `_PROGRESS_DELAY_SECONDS`.
    """
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task_id = bar.add_task(description, total=1)
    get_start_time = cache(time.monotonic)  # first called after the data is loaded
    with ExitStack() as stack:

        def update_progress(fraction: float) -> None:
            display_time = get_start_time() + _PROGRESS_DELAY_SECONDS
            if not bar.live.is_started and time.monotonic() > display_time:
                stack.enter_context(bar)
            bar.update(task_id, completed=fraction)

        yield update_progress
