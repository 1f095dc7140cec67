"""Delivery of query and job results on the UI thread."""

import threading

import pytest

from tests.controller.support import TIMEOUT_SECONDS
from tui_spec.controller import events
from tui_spec.controller.work import Pending
from tui_spec.errors import InputError


def get_thread_name(engine):
    return threading.current_thread().name


def raise_input_error(engine):
    raise InputError("invalid")


def test_requested_result_is_pending_until_engine_thread_computes_it(session, controller):
    with pytest.raises(Pending):
        controller.request_result(get_thread_name)
    assert controller.has_pending_required
    controller.submit_queries()
    session.run_until(lambda: not controller.has_pending_required)
    assert controller.request_result(get_thread_name) == "engine"


def test_prefetched_result_is_none_until_ready_and_after_input_error(session, controller):
    functions = (get_thread_name, raise_input_error)
    assert list(map(controller.prefetch_result, functions)) == [None, None]
    controller.submit_queries()
    session.run_until(lambda: not controller.has_pending_prefetched)
    assert list(map(controller.prefetch_result, functions)) == ["engine", None]


def test_awaited_result_outlasts_frames(session, controller):
    results = []
    controller.await_result(get_thread_name, on_result=results.append)
    controller.begin_frame()
    controller.submit_queries()
    assert session.run_until(lambda: results) == ["engine"]


def test_model_is_fitted_while_a_job_runs(session, controller):
    may_finish, results = threading.Event(), []
    controller.submit_job(lambda _: may_finish.wait(TIMEOUT_SECONDS), on_result=results.append)
    assert session.toggle_term("exper").display_fit().formula == "wage ~ educ + exper"
    assert not results
    may_finish.set()
    assert session.run_until(lambda: results) == [True]


def test_input_error_of_job_goes_to_on_error(session, controller):
    errors = []
    controller.submit_job(raise_input_error, on_result=pytest.fail, on_error=errors.append)
    assert str(session.run_until(lambda: errors)[0]) == "invalid"


def test_job_cancelled_after_it_finished_delivers_nothing(session, controller):
    has_run = threading.Event()
    job = controller.submit_job(lambda _: has_run.set(), on_result=pytest.fail)
    assert has_run.wait(TIMEOUT_SECONDS)
    job.cancel()
    session.wait_for_event(events.JobFinished)


def test_callback_waits_for_every_job_that_must_finish(session, controller):
    calls = []
    for _ in range(2):
        controller.submit_job(get_thread_name, on_result=calls.append, must_finish=True)
    controller.call_after_jobs(lambda: calls.append("leave"))
    session.run_until(lambda: not controller.has_unfinished_jobs)
    assert calls == ["engine", "engine", "leave"]


def test_failed_job_discards_waiting_callback(session, controller):
    controller.submit_job(raise_input_error, on_result=pytest.fail, must_finish=True)
    controller.call_after_jobs(pytest.fail)
    with pytest.raises(InputError):
        session.run_until(lambda: not controller.has_unfinished_jobs)
    controller.submit_job(get_thread_name, on_result=str, must_finish=True)
    session.run_until(lambda: not controller.has_unfinished_jobs)


def test_stopped_controller_runs_no_posted_callback(session, controller):
    controller.post_callback(pytest.fail, delay_seconds=1)
    controller.stop()
    session.delayed_callbacks.pop()()
