"""Thread parallelism within one partition."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from tui_spec.compute.cancellation import BLOCK_ROW_COUNT, CancelledError, raise_if_cancelled

_MAX_THREAD_COUNT = 4  # memory bandwidth limits the gain from more
_MIN_PARALLEL_ROW_COUNT = 4 * BLOCK_ROW_COUNT


def run_in_threads[T](function: Callable[[T], None], items: Iterable[T], row_count: int) -> None:
    """Call `function` on each of `items`, in parallel if each call reads a large `row_count`.

    Raise CancelledError between calls if the computation is cancelled.
    """
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT)) as pool:
        for _ in (pool.map if row_count > _MIN_PARALLEL_ROW_COUNT else map)(function, items):
            try:
                raise_if_cancelled()
            except CancelledError:
                pool.shutdown(cancel_futures=True)
                raise
