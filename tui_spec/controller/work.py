"""The units of work of the engine thread. Importing this module loads no numerical library."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, override

type Callback = Callable[[], object]


class Pending(Exception):
    """Raised when a result is not ready. `add_done_callback(callback)` reports when it is.

    `cancel()` withdraws that request, so that the work can stop.
    """

    def __init__(
        self, add_done_callback: Callable[[Callback], object], cancel: Callback = lambda: None
    ) -> None:
        super().__init__("The result is not ready.")
        self.add_done_callback, self.cancel = add_done_callback, cancel


class Query:
    """The cacheable call `function(engine, *arguments)`, which may be cancelled and repeated."""

    __slots__ = ("_hash", "arguments", "function")

    def __init__(self, function: Callable[..., Any], *arguments: Hashable) -> None:
        self.function, self.arguments = function, arguments
        self._hash = hash((function, arguments))  # hashing a model walks all of its terms

    @override
    def __hash__(self) -> int:
        return self._hash

    @override
    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Query)
            and self._hash == other._hash
            and self.function == other.function
            and self.arguments == other.arguments
        )


@dataclass(frozen=True)
class WorkResult:
    """The return value or the exception of a query or a job."""

    value: Any = None
    error: Exception | None = None

    def get_value(self) -> Any:
        """Return `value`, or raise `error` if it is set."""
        if self.error:
            raise self.error.with_traceback(None)
        return self.value


@dataclass(eq=False)
class Job:
    """The call `function(engine)`, which runs once whatever the screen shows."""

    function: Callable[[Any], Any]
    on_result: Callable[[WorkResult], object]  # called on the engine thread
    must_finish: bool = False  # stopping the scheduler waits for the job instead of cancelling it
    is_cancelled: bool = False

    def cancel(self) -> None:
        """Stop the job at its next cancellation point, or before it starts."""
        self.is_cancelled = True
