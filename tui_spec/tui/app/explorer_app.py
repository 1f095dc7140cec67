"""Connects Textual's events to the input dispatcher, the frame scheduler and the painter."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import ClassVar, override

from textual import events
from textual.app import App, ComposeResult
from textual.filter import LineFilter

from tui_spec.controller.work import Callback
from tui_spec.errors import InputError
from tui_spec.tui.app.context import AppContext
from tui_spec.tui.app.dispatcher import InputDispatcher
from tui_spec.tui.app.frame_scheduler import FrameScheduler
from tui_spec.tui.app.line_input import LineInput
from tui_spec.tui.app.painter import ScreenPainter
from tui_spec.tui.app.terminal import create_line_filters, install_exit_signal_handlers
from tui_spec.tui.core.feature_set import FeatureSet
from tui_spec.tui.core.theme import THEMES
from tui_spec.tui.core.view import ViewContext


class ExplorerApp(App[InputError]):
    """The explorer. Its return value is the InputError that ended it, if one did."""

    TITLE = "tui-spec"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # the command table feeds the explorer's palette
    AUTO_FOCUS = None
    BINDINGS: ClassVar = []

    def __init__(
        self,
        start: Callable[[ViewContext], object],
        load_features: Callable[[], FeatureSet],
        theme_name: str,
    ) -> None:
        """`start` opens the first dialog or dataset. `load_features` runs on the loader thread."""
        super().__init__()
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = theme_name
        self._start = start
        self._line_filters = create_line_filters()
        self._editor = LineInput()
        self.frames = FrameScheduler(self._run_guarded, self._paint_frame)
        self.view_context = AppContext(
            self, self._editor, self.frames, self._post_callback, load_features
        )
        self._dispatcher = InputDispatcher(self.view_context, self._editor)
        self._painter = ScreenPainter(self.view_context, self._editor, self._dispatcher)

    @override
    def compose(self) -> ComposeResult:
        """Yield the widgets, which the painter positions."""
        yield from self._painter.panels.values()
        yield self._editor

    @override
    def get_line_filters(self) -> Sequence[LineFilter]:
        """Return the terminal's filters. Textual's would turn NO_COLOR and dim text into grays."""
        return self._line_filters

    def on_load(self) -> None:
        """Attach to the event loop."""
        self._event_loop = self.frames.event_loop = asyncio.get_running_loop()
        if not self.is_headless:
            install_exit_signal_handlers(self.exit)

    def on_mount(self) -> None:
        """Open the first dialog or dataset."""
        self._start(self.view_context)
        self.frames.schedule_frame()

    def on_unmount(self) -> None:
        """Finish the jobs that must finish, and save the study."""
        self.view_context.close_session()

    def on_resize(self) -> None:
        """Paint again once Textual has the new size."""
        self.call_next(self.frames.schedule_frame)

    @override
    async def on_event(self, event: events.Event) -> None:
        """Handle keys synchronously: Textual's bindings can reorder keys that are typed fast."""
        if isinstance(event, events.Key | events.Paste):
            self._dispatcher.submit_event(event)
        else:
            await super().on_event(event)

    def action_open_tab(self, tab_index: int) -> None:
        """Handle a click on the title of a tab."""
        self._dispatcher.submit_tab_click(tab_index)

    def _post_callback(self, callback: Callback, delay_seconds: float = 0) -> None:
        loop = self._event_loop
        with suppress(RuntimeError):  # the event loop is closed
            if delay_seconds:
                loop.call_soon_threadsafe(
                    loop.call_later, delay_seconds, self._run_guarded, callback
                )
            else:
                loop.call_soon_threadsafe(self._run_guarded, callback)

    def _run_guarded(self, callback: Callback) -> None:
        if self.is_running:
            with self._context(), self.view_context.report_errors():
                callback()

    def _paint_frame(self) -> None:
        if self.size.area and self._editor.is_mounted:
            self.frames.run_frame(
                lambda: self._painter.render_frame(self.size.region),
                self._painter.show_frame,
                self.call_after_refresh,
            )
