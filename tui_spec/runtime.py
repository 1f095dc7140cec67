"""Process-wide settings of the numerical libraries."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

lazy from threadpoolctl import ThreadpoolController


class _BlasThreadLimit:
    """A reference-counted limit, so that scopes on different threads may end in any order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scope_count = 0
        self._active_limit = ExitStack()

    @cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def acquire(self) -> None:
        """Limit BLAS to one thread, unless another scope already has."""
        with self._lock:
            if not self._scope_count:
                self._active_limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._scope_count += 1

    def release(self) -> None:
        """Restore the original thread count if this is the last scope."""
        with self._lock:
            self._scope_count -= 1
            if not self._scope_count:
                self._active_limit.close()


_blas_thread_limit = _BlasThreadLimit()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Return a context in which BLAS uses one thread.

    Its worker threads spin-wait, which on a loaded machine is many times slower than one thread.
    """
    _blas_thread_limit.acquire()
    try:
        yield
    finally:
        _blas_thread_limit.release()
