"""Keeps input in order while data loads or a command waits for a result."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from time import monotonic

from tui_spec.controller.work import Callback, Pending


class InputQueue:
    """Runs input actions in order. An action that raises Pending blocks those after it."""

    def __init__(
        self, guard: Callable[[], AbstractContextManager[object]], on_deferred: Callback
    ) -> None:
        """`guard` wraps each input, and `on_deferred` is called when an action must wait."""
        self.is_paused = False
        self._guard, self._on_deferred = guard, on_deferred
        self._held_inputs: deque[Callback] = deque()
        self._deferral_times: dict[Pending, float] = {}

    @property
    def blocked_seconds(self) -> float | None:
        """How long the oldest deferred action has waited, or None if none is deferred."""
        times = self._deferral_times.values()
        return monotonic() - min(times) if times else None

    def submit_input(self, action: Callback, *, is_immediate: bool = False) -> None:
        """Run `action` after the earlier input, or before it if `is_immediate` is true."""
        if is_immediate:
            self._run_input(action)
        else:
            self._held_inputs.append(action)
        self._run_held_inputs()

    def run_action(self, action: Callback) -> None:
        """Call `action`. If it raises Pending, call it again when the result is ready."""
        try:
            action()
        except Pending as pending:
            self._deferral_times[pending] = monotonic()
            self._on_deferred()
            pending.add_done_callback(partial(self._retry_action, pending, action))

    def resume(self) -> None:
        """End a pause, and run the input that was held during it."""
        self.is_paused = False
        self._run_held_inputs()

    def discard_held_inputs(self) -> None:
        """End a pause without running the input that was held during it."""
        self.is_paused = False
        self._held_inputs.clear()

    def discard_deferred_actions(self) -> None:
        """Stop waiting for results, whose controller is about to stop."""
        self._deferral_times.clear()

    def cancel_deferred_actions(self) -> None:
        """Cancel the results that actions wait for, and discard the input held behind them."""
        for pending in self._deferral_times:
            pending.cancel()
        self.discard_deferred_actions()
        self._held_inputs.clear()

    def _retry_action(self, pending: Pending, action: Callback) -> None:
        if self._deferral_times.pop(pending, None) is not None:
            self.submit_input(action, is_immediate=True)

    def _run_held_inputs(self) -> None:
        while self._held_inputs and not (self.is_paused or self._deferral_times):
            self._run_input(self._held_inputs.popleft())

    def _run_input(self, action: Callback) -> None:
        with self._guard():
            self.run_action(action)
