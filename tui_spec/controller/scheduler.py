"""Runs queries and jobs off the UI thread, and caches the results of queries.

Both run on the engine thread, so a job reuses the caches that the queries have filled. While a long
job occupies that thread, a standby thread with a temporary Engine runs the required queries.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from cachetools import LRUCache

from tui_spec.compute.cancellation import CancelledError, cancel_when
from tui_spec.controller.queries import is_plot_data
from tui_spec.controller.work import Job, Query, WorkResult
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.runtime import limit_blas_threads

MAX_CACHED_RESULTS = 400
MAX_CACHED_PLOTS = 8  # plot data is the only result that can reach a megabyte
# A shorter job ends before the standby engine, whose caches are cold, could return anything.
STANDBY_DELAY_SECONDS = 0.1
_STOP_TIMEOUT_SECONDS = 1


@dataclass(eq=False)
class _RunningQuery:
    query: Query
    is_superseded: bool = False


class QueryScheduler:
    """Owns the engine thread of one dataset. Its methods may be called from any thread."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.on_query_done: Callable[[Query], object] = lambda _: None  # called off the UI thread
        self._results = LRUCache[Query, WorkResult](MAX_CACHED_RESULTS)
        self._plot_results = LRUCache[Query, WorkResult](MAX_CACHED_PLOTS)
        self._required: list[Query] = []
        self._prefetched: list[Query] = []
        self._running_queries: set[_RunningQuery] = set()
        self._jobs: deque[Job] = deque()
        self._running_job: Job | None = None
        self._is_stopped = False
        self._condition = threading.Condition()
        self._thread = threading.Thread(target=self._run_engine_loop, name="engine", daemon=True)
        self._thread.start()

    def get_result(self, query: Query) -> WorkResult | None:
        """Return the cached result of `query`, or None if there is none."""
        with self._condition:
            return self._results.get(query) or self._plot_results.get(query)

    def replace_queries(self, required: Sequence[Query], prefetched: Sequence[Query] = ()) -> None:
        """Run `required` and then `prefetched`, in place of the queries that were waiting.

        A running query is cancelled unless it is the first of `required`, or `required` is
        complete and the query is in `prefetched`.
        """
        with self._condition:
            self._required = self._select_uncached(required)
            self._prefetched = self._select_uncached(prefetched)
            continuing = self._required[:1] or self._prefetched
            for running in self._running_queries:
                running.is_superseded = running.query not in continuing
            self._condition.notify_all()

    def submit_job(self, job: Job) -> None:
        """Run `job` after earlier jobs, ahead of every query."""
        with self._condition:
            self._jobs.append(job)
            self._condition.notify_all()

    def run_blocking[T](self, function: Callable[[Engine], T]) -> T:
        """Return `function(engine)` from the engine thread, or raise its exception."""
        future = Future[WorkResult]()
        self.submit_job(Job(function, future.set_result))
        return future.result().get_value()

    def stop(self) -> None:
        """Cancel all work but the jobs that must finish, and wait for those."""
        with self._condition:
            self._is_stopped = True
            self._jobs = deque(job for job in self._jobs if job.must_finish)
            must_wait = any(job and job.must_finish for job in (self._running_job, *self._jobs))
            self._condition.notify_all()
        self._thread.join(timeout=None if must_wait else _STOP_TIMEOUT_SECONDS)

    def _select_uncached(self, queries: Sequence[Query]) -> list[Query]:
        return [
            query
            for query in dict.fromkeys(queries)
            if query not in self._results and query not in self._plot_results
        ]

    def _run_engine_loop(self) -> None:
        engine = Engine(self.dataset)
        with limit_blas_threads():
            while work := self._take_engine_work():
                if isinstance(work, Job):
                    self._run_job(engine, work)
                else:
                    self._run_query(engine, work, lambda: bool(self._jobs))

    def _take_engine_work(self) -> Job | _RunningQuery | None:
        with self._condition:
            self._condition.wait_for(
                lambda: self._is_stopped or self._jobs or self._required or self._prefetched
            )
            if self._jobs:
                self._running_job = self._jobs.popleft()
                return self._running_job
            if self._is_stopped:
                return None
            return self._start_query((self._required or self._prefetched)[0])

    def _start_query(self, query: Query) -> _RunningQuery:
        running = _RunningQuery(query)
        self._running_queries.add(running)
        return running

    def _run_job(self, engine: Engine, job: Job) -> None:
        def is_cancelled() -> bool:
            return job.is_cancelled or (self._is_stopped and not job.must_finish)

        threading.Thread(
            target=self._run_standby_loop, args=(job,), name="standby-engine", daemon=True
        ).start()
        if not is_cancelled() and (result := _execute(partial(job.function, engine), is_cancelled)):
            job.on_result(result)
        with self._condition:
            self._running_job = None
            self._condition.notify_all()

    def _run_standby_loop(self, job: Job) -> None:
        """Run the required queries until `job` ends. Prefetching would only slow the job."""

        def has_job_ended() -> bool:
            return self._running_job is not job or self._is_stopped

        engine: Engine | None = None
        with self._condition:
            self._condition.wait_for(has_job_ended, STANDBY_DELAY_SECONDS)
        while True:
            with self._condition:
                self._condition.wait_for(lambda: has_job_ended() or self._required)
                if has_job_ended():
                    return
                running = self._start_query(self._required[0])
            engine = engine or Engine(self.dataset)
            self._run_query(engine, running, has_job_ended)

    def _run_query(
        self, engine: Engine, running: _RunningQuery, is_preempted: Callable[[], bool]
    ) -> None:
        query = running.query
        result = _execute(
            partial(query.function, engine, *query.arguments),
            lambda: self._is_stopped or running.is_superseded or is_preempted(),
        )
        if result:
            with self._condition:
                cache = self._plot_results if is_plot_data(result.value) else self._results
                cache[query] = result
                self._required = [other for other in self._required if other != query]
                self._prefetched = [other for other in self._prefetched if other != query]
            self.on_query_done(query)
        with self._condition:
            self._running_queries.remove(running)


def _execute(function: Callable[[], Any], is_cancelled: Callable[[], bool]) -> WorkResult | None:
    """Return the result of `function`, or None if it was cancelled."""
    try:
        with cancel_when(is_cancelled):
            return WorkResult(function())
    except CancelledError:
        return None
    except MemoryError:
        return WorkResult(error=InputError("There is not enough memory for this."))
    except InputError as error:
        error.__context__ = None  # the frames of a cached error would keep columns in memory
        return WorkResult(error=error.with_traceback(None))
    except Exception as error:
        return WorkResult(error=error)
