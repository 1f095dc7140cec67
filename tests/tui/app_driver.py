"""Runs the explorer without a terminal, and drives it with key presses and clicks."""

import asyncio
from contextlib import contextmanager

from textual import events
from textual.keys import _character_to_key

from tui_spec.tui.launch import make_app

SMALL_SIZE, LARGE_SIZE = (80, 24), (200, 60)
_IDLE_POLL_COUNT = 3


def is_idle(app):
    """Return whether no frame, input, query or job is outstanding."""
    context, queue = app.view_context, app.view_context.input_queue
    if app.frames._timer or queue.is_paused or queue.blocked_seconds is not None:
        return False
    if not context.has_dataset:
        return True
    controller, scheduler = context.controller, context.controller._scheduler
    return not (
        controller.has_pending_required
        or controller.has_pending_prefetched
        or scheduler._running_queries
        or scheduler._running_job
        or scheduler._jobs
    )


async def wait_until_idle(pilot):
    async with asyncio.timeout(60):
        idle_count = 0
        while idle_count < _IDLE_POLL_COUNT and pilot.app.is_running:
            await asyncio.sleep(0.002)
            idle_count = idle_count + 1 if is_idle(pilot.app) else 0


def make_key_events(keys):
    """Yield an event for each character or Textual key name. `["text"]` types each character."""
    for item in keys:
        for key in item[0] if isinstance(item, list) else [item]:
            if len(key) == 1:
                yield events.Key("space" if key == " " else _character_to_key(key), key)
            else:
                yield events.Key(key, " " if key == "space" else None)


async def press_keys(pilot, *keys, waits_between_keys=True):
    await wait_until_idle(pilot)
    for key in keys:
        for event in make_key_events([key]):
            await pilot.app.on_event(event)
        if waits_between_keys:
            await wait_until_idle(pilot)
    await wait_until_idle(pilot)
    if pilot.app.is_running:
        await pilot._wait_for_screen()
        pilot.app.screen._on_timer_update()


class AppDriver:
    """Methods that send input wait until the screen is final, and return the driver."""

    def __init__(self, run_coroutine, pilot):
        self.run_coroutine, self.pilot, self.app = run_coroutine, pilot, pilot.app
        self.context = self.app.view_context

    @property
    def controller(self):
        return self.context.controller

    def press(self, *keys):
        """Wait for the screen after each key."""
        self.run_coroutine(press_keys(self.pilot, *keys))
        return self

    def type_ahead(self, *keys):
        """Send all of `keys` before any frame is painted."""
        self.run_coroutine(press_keys(self.pilot, *keys, waits_between_keys=False))
        return self

    def select_variable(self, name):
        return self.press("/", [name], "enter")

    def toggle_terms(self, *names):
        for name in names:
            self.select_variable(name).press("space")
        return self

    def enter_formula(self, text):
        return self.press("f", "ctrl+u", [text], "enter")

    def run_palette_item(self, text):
        return self.press("ctrl+p", [text], "enter")

    def click_text(self, text, times=1):
        """Click the first occurrence of `text`."""
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        self.run_coroutine(self.pilot.click(offset=(line.index(text), y), times=times))
        return self.press()

    def resize_terminal(self, width, height):
        self.run_coroutine(self.pilot.resize_terminal(width, height))
        return self.press()

    def call_in_app(self, function):
        """Return `function()`, called inside the app's event loop."""

        async def call_function():
            return function()

        return self.run_coroutine(call_function())

    @property
    def lines(self):
        return [strip.text for strip in self.call_in_app(self.app.screen._compositor.render_strips)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def find_line(self, text):
        """Return the first line that contains `text`, and fail if there is none."""
        lines = [line for line in self.lines if text in line]
        assert lines, f"{text!r} is not on the screen:\n{self.text}"
        return lines[0]

    def list_global_keys(self):
        """Return `(key, title)` for each key of each global command."""
        commands = self.context.command_table.global_commands
        return [(key, command.title) for command in commands for key in command.key_names]

    def export_svg(self):
        return self.call_in_app(lambda: self.app.export_screenshot(title="tui-spec", simplify=True))


def make_strict_app(data, formula, **options):
    """Return an app in which an unexpected exception fails the test instead of being displayed."""
    app = make_app(data, formula, **options)
    app.view_context.report_fault = app._handle_exception
    return app


@contextmanager
def run_explorer(data=None, formula=None, size=SMALL_SIZE, **options):
    with asyncio.Runner() as runner:
        session = make_strict_app(data, formula, **options).run_test(size=size)
        driver = AppDriver(runner.run, runner.run(session.__aenter__()))
        try:
            yield driver.press()
        finally:
            runner.run(session.__aexit__(None, None, None))
