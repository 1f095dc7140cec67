"""Decides when to paint: a short wait for a result avoids a dimmed frame before the final one."""

from asyncio import AbstractEventLoop, TimerHandle
from collections.abc import Callable
from functools import partial
from time import monotonic

from tui_spec.controller import events
from tui_spec.controller.work import Callback
lazy from tui_spec.controller.controller import Controller

_FIT_TIMEOUT_SECONDS = 0.12
_VIEW_TIMEOUT_SECONDS = 0.012
_PREFETCH_PAINT_INTERVAL_SECONDS = 0.15


class FrameScheduler:
    """Coalesces requests to paint, and delays a frame until its results arrive or time out."""

    event_loop: AbstractEventLoop

    def __init__(self, run_guarded: Callable[[Callback], object], paint: Callback) -> None:
        self.controller: Controller | None = None
        self._run_guarded, self._paint = run_guarded, paint
        self._timer: TimerHandle | None = None
        self._deadline = 0.0
        self._frame_callbacks: list[Callback] = []

    def schedule_frame(self, delay_seconds: float = 0) -> None:
        """Paint no later than `delay_seconds` from now."""
        if self._timer is None or self._timer.when() > self.event_loop.time() + delay_seconds:
            if self._timer:
                self._timer.cancel()
            self._timer = self.event_loop.call_later(delay_seconds, self._handle_timer)

    def call_after_frame(self, callback: Callback) -> None:
        """Schedule a frame, and call `callback` once it is on the screen."""
        self._frame_callbacks.append(callback)
        self.schedule_frame()

    def extend_deadline(self) -> None:
        """Let the next frame wait for a result that input has just requested."""
        self._deadline = monotonic() + _FIT_TIMEOUT_SECONDS

    def handle_event(self, event: events.ControllerEvent) -> None:
        """Schedule the frame that `event` calls for."""
        if isinstance(event, events.StateChanged):
            self.extend_deadline()
        if isinstance(event, events.QueryFinished) and self.controller:
            if self.controller.has_pending_required:
                self.schedule_frame(self._remaining_timeout)
            elif event.is_required or not self.controller.has_pending_prefetched:
                self.schedule_frame()
            else:
                self.schedule_frame(_PREFETCH_PAINT_INTERVAL_SECONDS)
        elif not isinstance(event, events.DisplayRecorded):
            self.schedule_frame()

    def run_frame[FrameT](
        self,
        render: Callable[[], FrameT],
        show: Callable[[FrameT], object],
        call_after_refresh: Callable[[Callback], object],
    ) -> None:
        """Call `render`, submit its queries, and `show` the frame unless it should wait."""
        if (controller := self.controller) is None:
            show(render())
            return
        controller.begin_frame()
        frame = render()
        controller.end_frame()
        if controller.is_large_dataset:
            # Submitting now would make the queries compete with the paint for the interpreter.
            self._deadline = 0
            call_after_refresh(controller.submit_queries)
        else:
            now = monotonic()
            has_just_timed_out = now - _PREFETCH_PAINT_INTERVAL_SECONDS < self._deadline < now
            is_incomplete = controller.has_pending_required
            if is_incomplete and not has_just_timed_out:
                self._deadline = now + _VIEW_TIMEOUT_SECONDS
            controller.submit_queries()
            if timeout := self._remaining_timeout:
                self.schedule_frame(timeout)
                return
        show(frame)
        while self._frame_callbacks:
            call_after_refresh(partial(self._run_guarded, self._frame_callbacks.pop(0)))

    @property
    def _remaining_timeout(self) -> float:
        if self.controller and self.controller.has_pending_required:
            return max(0, self._deadline - monotonic())
        return 0

    def _handle_timer(self) -> None:
        self._timer = None
        if timeout := self._remaining_timeout:
            self.schedule_frame(timeout)
        else:
            self._run_guarded(self._paint)
