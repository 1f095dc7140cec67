"""Ordering, cancellation and caching of queries and jobs."""

import queue
import threading
from time import sleep

import pytest

from tests.controller.support import TIMEOUT_SECONDS
from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.controller import scheduler as scheduler_module
from tui_spec.controller.scheduler import QueryScheduler
from tui_spec.controller.work import Job, Query
from tui_spec.errors import InputError
from tui_spec.readers.loading import load_dataset


class Gate:
    """Work that runs, passing cancellation points, until `is_open` is set."""

    def __init__(self):
        self.is_open, self._starts = threading.Event(), threading.Semaphore(0)
        self.start_count = 0

    def __call__(self, engine):
        self.start_count += 1
        self._starts.release()
        while not self.is_open.wait(0.001):
            raise_if_cancelled()
        return engine

    def wait_for_start(self):
        assert self._starts.acquire(timeout=TIMEOUT_SECONDS)


def return_argument(engine, argument):
    return argument


def return_engine(engine):
    return engine


def raise_error(engine, error):
    raise error


@pytest.fixture
def finished():
    return queue.SimpleQueue()


@pytest.fixture
def scheduler(finished):
    running_scheduler = QueryScheduler(load_dataset("food"))
    running_scheduler.on_query_done = finished.put
    yield running_scheduler
    running_scheduler.stop()


def take_items(finished, count):
    return [finished.get(timeout=TIMEOUT_SECONDS) for _ in range(count)]


def test_required_queries_run_before_prefetched_and_each_runs_once(scheduler, finished):
    first, second, third, fourth = (Query(return_argument, index) for index in range(4))
    scheduler.replace_queries([first, second, first], [third, second])
    assert take_items(finished, 3) == [first, second, third]
    scheduler.replace_queries([Query(return_argument, 0), fourth])
    assert take_items(finished, 1) == [fourth]
    assert scheduler.get_result(third).get_value() == 2


def test_superseded_query_is_cancelled(scheduler, finished):
    gate, newer = Gate(), Query(return_argument, 1)
    scheduler.replace_queries([Query(gate)])
    gate.wait_for_start()
    scheduler.replace_queries([newer])
    assert take_items(finished, 1) == [newer]
    assert scheduler.get_result(Query(gate)) is None


def test_running_query_that_is_still_first_is_not_restarted(scheduler, finished):
    gate = Gate()
    scheduler.replace_queries([Query(gate)])
    gate.wait_for_start()
    scheduler.replace_queries([Query(gate), Query(return_argument, 1)])
    sleep(0.02)
    gate.is_open.set()
    take_items(finished, 2)
    assert gate.start_count == 1


def test_required_query_preempts_prefetched_query_which_then_restarts(scheduler, finished):
    gate, required = Gate(), Query(return_argument, 1)
    scheduler.replace_queries([], [Query(gate)])
    gate.wait_for_start()
    scheduler.replace_queries([required], [Query(gate)])
    assert take_items(finished, 1) == [required]
    gate.wait_for_start()


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [(InputError("invalid"), InputError), (MemoryError(), InputError), (KeyError(), KeyError)],
)
def test_exception_of_query_is_cached_and_raised(scheduler, finished, error, expected_type):
    scheduler.replace_queries([Query(raise_error, error)])
    (query,) = take_items(finished, 1)
    with pytest.raises(expected_type):
        scheduler.get_result(query).get_value()


def test_least_recently_used_result_is_evicted(scheduler, finished):
    *queries, last = (
        Query(return_argument, index) for index in range(scheduler_module.MAX_CACHED_RESULTS + 1)
    )
    scheduler.replace_queries(queries)
    take_items(finished, len(queries))
    scheduler.get_result(queries[0])
    scheduler.replace_queries([last])
    take_items(finished, 1)
    assert scheduler.get_result(queries[0]) and not scheduler.get_result(queries[1])


def test_plot_results_have_a_smaller_cache(scheduler, finished, monkeypatch):
    monkeypatch.setattr(scheduler_module, "is_plot_data", lambda value: value >= 0)
    queries = [Query(return_argument, i) for i in range(-1, scheduler_module.MAX_CACHED_PLOTS + 1)]
    scheduler.replace_queries(queries)
    take_items(finished, len(queries))
    assert [query for query in queries if not scheduler.get_result(query)] == [queries[1]]


def test_job_uses_the_engine_that_queries_have_warmed(scheduler, finished):
    scheduler.replace_queries([Query(return_engine)])
    (query,) = take_items(finished, 1)
    assert scheduler.run_blocking(return_engine) is scheduler.get_result(query).get_value()


def test_required_query_is_answered_by_another_engine_while_job_runs(scheduler, finished):
    gate, required, prefetched = Gate(), Query(return_engine), Query(return_argument, 1)
    scheduler.submit_job(Job(gate, finished.put))
    gate.wait_for_start()
    scheduler.replace_queries([required], [prefetched])
    assert take_items(finished, 1) == [required]
    gate.is_open.set()
    job_result, next_query = take_items(finished, 2)
    assert next_query == prefetched and gate.start_count == 1
    assert job_result.get_value() is not scheduler.get_result(required).get_value()


def test_query_moves_back_to_main_engine_when_job_ends(scheduler, finished):
    job_gate, query_gate = Gate(), Gate()
    scheduler.submit_job(Job(job_gate, lambda _: None))
    scheduler.replace_queries([Query(query_gate)])
    query_gate.wait_for_start()
    job_gate.is_open.set()
    query_gate.wait_for_start()
    for thread in threading.enumerate():
        if thread.name == "standby-engine":
            thread.join(TIMEOUT_SECONDS)
    query_gate.is_open.set()
    (query,) = take_items(finished, 1)
    assert scheduler.get_result(query).get_value() is scheduler.run_blocking(return_engine)


def test_cancelled_job_reports_no_result(scheduler, finished):
    gate = Gate()
    scheduler.submit_job(job := Job(gate, finished.put))
    gate.wait_for_start()
    job.cancel()
    scheduler.run_blocking(return_engine)
    assert finished.empty()


def test_stop_cancels_ordinary_jobs_and_waits_for_those_that_must_finish(scheduler, finished):
    ordinary, required = Gate(), Gate()
    scheduler.submit_job(Job(ordinary, lambda _: finished.put("ordinary")))
    scheduler.submit_job(Job(required, lambda _: finished.put("required"), must_finish=True))
    ordinary.wait_for_start()
    threading.Timer(0.05, required.is_open.set).start()
    scheduler.stop()
    assert finished.get_nowait() == "required" and finished.empty()
