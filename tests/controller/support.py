"""Runs a controller without an app: the test thread is the UI thread."""

import errno
import os
import queue
import threading
from contextlib import contextmanager
from time import monotonic
from unittest import mock

from tui_spec.controller.displayed import DisplayedFit
from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.opening import load_session
from tui_spec.controller.work import Pending
from tui_spec.formula.terms import parse_term

TIMEOUT_SECONDS = 30


class Session:
    """The two controllers, the events that they emitted, and a queue in place of an event loop."""

    def __init__(self, request):
        self.events, self.delayed_callbacks = [], []
        self._callbacks = queue.SimpleQueue()
        loaded = load_session(request, lambda stage, fraction: None)
        self.controller, self.persistence = loaded.create_controllers(self._post_callback)
        self.controller.add_listener(self.events.append)
        self.persistence.start()

    def _post_callback(self, callback, delay_seconds=0):
        if delay_seconds:
            self.delayed_callbacks.append(callback)
        else:
            self._callbacks.put(callback)

    def run_until(self, condition):
        """Run posted callbacks until `condition()` is true, and return its value."""
        deadline = monotonic() + TIMEOUT_SECONDS
        while not (value := condition()):
            self._callbacks.get(timeout=max(0, deadline - monotonic()))()
        return value

    def wait_for_event(self, event_type):
        return self.run_until(lambda: self.list_events(event_type))[-1]

    def list_events(self, event_type):
        return [event for event in self.events if isinstance(event, event_type)]

    def resolve(self, request):
        """Return `request()`, calling it again each time that its pending result is ready."""
        while True:
            try:
                return request()
            except Pending as pending:
                is_ready = threading.Event()
                pending.add_done_callback(is_ready.set)
                self.run_until(is_ready.is_set)

    def display_fit(self):
        """Wait for the current estimates and record them, as a painted frame does."""
        estimates = self.resolve(self.controller.request_update).estimates
        self.controller.record_displayed([DisplayedFit(estimates)])
        return estimates

    def parse_term(self, text):
        return parse_term(text, self.controller.dataset)

    def toggle_term(self, text):
        self.controller.update_state(spec=self.controller.spec.toggle_term(self.parse_term(text)))
        return self

    @property
    def history_formulas(self):
        return [entry.spec.formula for entry in self.controller.study.history.values()]


@contextmanager
def open_session(data="wage1", formula="wage ~ educ", **options):
    """Yield a session whose first model has been displayed."""
    session = Session(OpenRequest(data, formula, options))
    try:
        session.display_fit()
        yield session
    finally:
        session.controller.stop()
        session.persistence.stop()


def simulate_full_disk():
    """Return a context manager in which every fsync fails with ENOSPC."""
    error = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return mock.patch.object(os, "fsync", side_effect=error)
