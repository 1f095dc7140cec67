"""The progress screen that is shown while the loader thread opens a dataset."""

from time import monotonic
from typing import override

from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.work import Callback
from tui_spec.text.layout import render_bar
from tui_spec.text.spans import Line, pad_line
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext

_REFRESH_SECONDS = 0.25
_MAX_BAR_WIDTH = 40
_PULSE_WIDTH = 6


class _LoadingCancelledError(Exception):
    """Unwinds the loader thread after the user has stopped the load."""


class LoadingView(View):
    """Shows the stage and the progress of a load."""

    def __init__(self, request: OpenRequest, on_close: Callback) -> None:
        self.title = f"tui-spec · opening {request.display_name}"
        self.is_closed = False
        self._on_close = on_close
        self._progress: tuple[str, float | None] = "Starting", None
        self._start_time = monotonic()

    def report_progress(self, stage: str, fraction: float | None) -> None:
        """Store the progress, from the loader thread. Raise to stop a cancelled load."""
        if self.is_closed:
            raise _LoadingCancelledError
        self._progress = stage, fraction

    @override
    def dismiss(self, context: ViewContext) -> None:
        if context.has_dataset or len(context.dialogs) > 1:
            context.close_dialog(self)
        else:
            context.request_quit()

    @override
    def handle_close(self, context: ViewContext) -> None:
        self.is_closed = True
        self._on_close()

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        (stage, fraction), elapsed_seconds = self._progress, monotonic() - self._start_time
        bar_width, status = min(_MAX_BAR_WIDTH, size.width), f"{elapsed_seconds:.0f} s"
        if fraction is None:
            offset = int(elapsed_seconds / _REFRESH_SECONDS) * 2
            bar = " " * (offset % max(1, bar_width - _PULSE_WIDTH + 1)) + "█" * _PULSE_WIDTH
        else:
            bar, status = render_bar(fraction, bar_width), f"{fraction:.0%} · {status}"
        indent: Line = [(" " * ((size.width - bar_width) // 2), "")]
        lines: list[Line] = [
            [(f"{stage}…", "strong")],
            pad_line((bar, "accent"), bar_width),
            [(status, "muted")],
        ]
        rows = [*[Line()] * (size.height // 2 - 2), *(indent + line for line in lines)]
        return Page(rows, refresh_seconds=_REFRESH_SECONDS)

    commands = (
        Command("loading.stop", "escape q", "stop", "Stop loading.", dismiss, in_footer=True),
    )
