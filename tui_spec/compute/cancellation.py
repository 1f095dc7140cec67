"""Cooperative cancellation of long computations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

BLOCK_ROW_COUNT = 32_768  # a few float64 vectors of this length fit in one core's cache


class CancelledError(Exception):
    """The caller no longer needs the result of the running computation."""


_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


@contextmanager
def cancel_when(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Return a context in which `raise_if_cancelled` polls `is_cancelled`."""
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def raise_if_cancelled() -> None:
    """Raise CancelledError if the predicate of the enclosing `cancel_when` is true."""
    if _is_cancelled.get()():
        raise CancelledError


def iterate_row_blocks(row_count: int, block_size: int = BLOCK_ROW_COUNT) -> Iterator[slice]:
    """Yield slices of `block_size` that cover `row_count`. Each may raise CancelledError first."""
    for start in range(0, row_count, block_size):
        raise_if_cancelled()
        yield slice(start, min(start + block_size, row_count))
