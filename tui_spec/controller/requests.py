"""The UI thread's side of the scheduler: which queries are needed now, and who waits for them."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, Protocol

from tui_spec.controller.events import ControllerEvent, JobFinished, QueryFinished
from tui_spec.controller.scheduler import QueryScheduler
from tui_spec.controller.work import Callback, Job, Pending, Query, WorkResult
from tui_spec.errors import InputError


class PostFunction(Protocol):
    """Runs `callback` on the UI thread after `delay_seconds`. Callable from any thread."""

    def __call__(self, callback: Callback, delay_seconds: float = 0) -> None: ...


class RequestBroker:
    """Collects the queries of each frame, submits them, and delivers results on the UI thread."""

    def __init__(self, scheduler: QueryScheduler, post: PostFunction) -> None:
        self._scheduler, self._post = scheduler, post
        self._listeners: list[Callable[[ControllerEvent], object]] = []
        self._required: list[Query] = []
        self._prefetched: list[Query] = []
        self._awaited: dict[Query, list[Callback]] = {}  # these outlast a frame
        self._unfinished_job_count = 0  # of the jobs that must finish
        self._after_jobs: Callback | None = None
        self._is_stopped = False
        scheduler.on_query_done = lambda query: self.post_callback(
            partial(self._handle_query_result, query)
        )

    def add_listener(self, listener: Callable[[ControllerEvent], object]) -> None:
        """Call `listener` with every later event."""
        self._listeners.append(listener)

    def emit_event(self, event: ControllerEvent) -> None:
        """Call each listener with `event`."""
        for listener in self._listeners:
            listener(event)

    def post_callback(self, callback: Callback, delay_seconds: float = 0) -> None:
        """Run `callback` on the UI thread, unless `stop` comes first. Callable from any thread."""
        self._post(lambda: self._is_stopped or callback(), delay_seconds)

    def stop(self) -> None:
        """Stop the engine thread after the jobs that must finish, and deliver no more results."""
        self._is_stopped = True
        self._scheduler.stop()

    # Queries

    def request_result[T](self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Return `function(engine, *arguments)` or raise its error. Raise Pending until then."""
        query = Query(function, *arguments)
        if result := self._scheduler.get_result(query):
            return result.get_value()
        self._required.append(query)
        raise Pending(partial(self._await_query, query), partial(self._awaited.pop, query, None))

    def prefetch_result[T](self, function: Callable[..., T], *arguments: Hashable) -> T | None:
        """Return `function(engine, *arguments)`, which runs after the required queries.

        Return None until it is ready, and if it raises InputError.
        """
        query = Query(function, *arguments)
        if result := self._scheduler.get_result(query):
            return None if isinstance(result.error, InputError) else result.get_value()
        self._prefetched.append(query)
        return None

    def await_result[T](
        self, function: Callable[..., T], *arguments: Hashable, on_result: Callable[[T], object]
    ) -> None:
        """Call `on_result` with `function(engine, *arguments)` once it is ready."""
        try:
            value = self.request_result(function, *arguments)
        except Pending as pending:
            pending.add_done_callback(
                partial(self.await_result, function, *arguments, on_result=on_result)
            )
        else:
            on_result(value)

    def submit_queries(self) -> None:
        """Hand the requested queries to the scheduler, in place of all earlier ones."""
        self._scheduler.replace_queries([*self._awaited, *self._required], self._prefetched)

    @property
    def has_pending_required(self) -> bool:
        """Whether a query that a frame or a command needs has no result yet."""
        return not self._has_results([*self._awaited, *self._required])

    @property
    def has_pending_prefetched(self) -> bool:
        """Whether a prefetched query has no result yet."""
        return not self._has_results(self._prefetched)

    def _has_results(self, queries: Iterable[Query]) -> bool:
        return all(map(self._scheduler.get_result, queries))

    def _await_query(self, query: Query, callback: Callback) -> None:
        self._awaited.setdefault(query, []).append(callback)
        # If the result arrived after the lookup, its notification is still queued on this thread.
        self.submit_queries()

    def _handle_query_result(self, query: Query) -> None:
        callbacks = self._awaited.pop(query, [])
        try:
            for callback in callbacks:
                callback()
        finally:
            self.emit_event(QueryFinished(bool(callbacks) or query in self._required))

    # Jobs

    def submit_job[T](
        self,
        function: Callable[..., T],
        *arguments: Any,
        on_result: Callable[[T], object],
        on_error: Callable[[InputError], object] | None = None,
        must_finish: bool = False,
    ) -> Job:
        """Return a job that runs `function(engine, *arguments)` once, then calls `on_result`.

        An InputError goes to `on_error`, or is raised on the UI thread. If `must_finish` is true,
        leaving the explorer waits for the job.
        """

        def deliver_result(result: WorkResult) -> None:
            self.emit_event(JobFinished())
            after_jobs = None
            if must_finish:
                self._unfinished_job_count -= 1
                after_jobs, self._after_jobs = self._after_jobs, None
            if job.is_cancelled:
                return
            if on_error and isinstance(result.error, InputError):
                on_error(result.error)
                return
            on_result(result.get_value())
            if after_jobs:
                self.call_after_jobs(after_jobs)

        job = Job(
            lambda engine: function(engine, *arguments),
            lambda result: self.post_callback(partial(deliver_result, result)),
            must_finish,
        )
        self._unfinished_job_count += must_finish
        self._scheduler.submit_job(job)
        return job

    @property
    def has_unfinished_jobs(self) -> bool:
        """Whether a job that must finish is waiting or running."""
        return self._unfinished_job_count > 0

    def call_after_jobs(self, callback: Callback) -> None:
        """Call `callback` once the jobs that must finish have succeeded. A failure discards it."""
        if self.has_unfinished_jobs:
            self._after_jobs = callback
        else:
            callback()
