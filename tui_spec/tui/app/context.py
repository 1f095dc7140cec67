"""The app's implementation of ViewContext: the open dataset, the dialogs and the message."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.app import App

from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.work import Callback
from tui_spec.errors import InputError
from tui_spec.text.sentences import join_sentences
from tui_spec.tui.app.frame_scheduler import FrameScheduler
from tui_spec.tui.app.input_queue import InputQueue
from tui_spec.tui.app.line_input import LineInput
from tui_spec.tui.app.loading import LoadingView
from tui_spec.tui.components.error_marker import get_error_message
from tui_spec.tui.core.command import BoundCommand, CommandTable, bind_enabled_commands
from tui_spec.tui.core.feature_set import FeatureSet
from tui_spec.tui.core.view import View, declare_dismiss_command
from tui_spec.tui.core.workspace import PanelName, Workspace
lazy from tui_spec.controller.opening import LoadedSession, load_session

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_spec.controller.controller import Controller
    from tui_spec.controller.persistence import PersistenceController
    from tui_spec.controller.requests import PostFunction


_DISMISS_COMMAND = declare_dismiss_command("dialog.dismiss", "escape", "Close this.")


@dataclass(frozen=True)
class StatusMessage:
    """Text that replaces the advice until the next key."""

    text: str
    is_error: bool


@dataclass(frozen=True)
class _Session:
    controller: Controller
    persistence: PersistenceController
    workspace: Workspace[View]
    command_table: CommandTable


class AppContext:
    """Implements ViewContext, which documents the members that the two share."""

    def __init__(
        self,
        app: App[InputError],
        editor: LineInput,
        frames: FrameScheduler,
        post: PostFunction,
        load_features: Callable[[], FeatureSet],
    ) -> None:
        self.editor, self.frames = editor, frames
        self.message: StatusMessage | None = None
        self.input_queue = InputQueue(self._guard_input, frames.extend_deadline)
        self._app, self._post, self._load_features = app, post, load_features
        self._session: _Session | None = None
        self._dialogs: list[View] = []
        self._suspended: tuple[_Session | None, list[View]] | None = None
        self._covered_texts: dict[View, str] = {}  # the editor text of dialogs under the top one

    # The open dataset

    @property
    def has_dataset(self) -> bool:
        return self._session is not None

    @property
    def controller(self) -> Controller:
        return self._get_session().controller

    @property
    def persistence(self) -> PersistenceController:
        return self._get_session().persistence

    @property
    def workspace(self) -> Workspace[View]:
        return self._get_session().workspace

    @property
    def command_table(self) -> CommandTable:
        return self._get_session().command_table

    def _get_session(self) -> _Session:
        if self._session is None:
            raise RuntimeError("No dataset is open.")
        return self._session

    def open_dataset(self, request: OpenRequest) -> None:
        if request.previous_work:  # the study moves to the new dataset, so no work is lost
            self._start_loading(request, self._replace_session)
        else:
            self._request_leave(partial(self._start_loading, request, self._replace_session))

    def open_temporary_dataset(self, request: OpenRequest, on_open: Callback) -> None:
        self._start_loading(request, partial(self._start_temporary_session, on_open))

    def close_temporary_dataset(self) -> None:
        if suspended := self._suspended:
            self._suspended = None
            self.close_session()
            self._session, self._dialogs = suspended
            self.frames.controller = self._session.controller if self._session else None
            self.frames.schedule_frame()

    def request_quit(self) -> None:
        self.close_temporary_dataset()
        self._request_leave(self._app.exit)

    def close_session(self) -> None:
        """Stop the controllers of the open dataset, if there is one."""
        self.close_temporary_dataset()
        if session := self._session:
            self.input_queue.discard_deferred_actions()
            session.controller.stop()
            session.persistence.stop()
        self._session = self.frames.controller = None

    def _request_leave(self, leave: Callback) -> None:
        if self._session:
            self.run_command("studies.leave", leave)
        else:
            leave()

    def _start_loading(
        self, request: OpenRequest, start_session: Callable[[FeatureSet, LoadedSession], None]
    ) -> None:
        view = LoadingView(request, on_close=self.input_queue.discard_held_inputs)

        def load() -> None:
            try:
                features = self._load_features()
                loaded = load_session(request, view.report_progress)
            except Exception as error:
                self._post(partial(self._fail_loading, view, error))
            else:
                start = partial(start_session, features, loaded)
                self._post(partial(self._finish_loading, view, loaded, start))

        self.open_dialog(view)
        self.input_queue.is_paused = True
        threading.Thread(target=load, name="loader", daemon=True).start()

    def _finish_loading(self, view: LoadingView, loaded: LoadedSession, start: Callback) -> None:
        if view.is_closed:
            loaded.scheduler.stop()
            return
        self._dialogs.remove(view)  # closing it would discard the input typed during the load
        try:
            start()
        finally:
            self.input_queue.resume()

    def _replace_session(self, features: FeatureSet, loaded: LoadedSession) -> None:
        for dialog in self._dialogs[::-1]:
            self.close_dialog(dialog)
        self.close_session()
        self._create_session(features, loaded)
        self.persistence.start()

    def _start_temporary_session(
        self, on_open: Callback, features: FeatureSet, loaded: LoadedSession
    ) -> None:
        self._suspended, self._dialogs = (self._session, self._dialogs), []
        self._create_session(features, loaded)
        self.persistence.stop()  # before any change, so that no autosave file is written
        on_open()

    def _create_session(self, features: FeatureSet, loaded: LoadedSession) -> None:
        controller, persistence = loaded.create_controllers(self._post)
        workspace = features.create_workspace(controller)
        self._session = _Session(controller, persistence, workspace, features.command_table)
        self.frames.controller = controller
        controller.add_listener(self.frames.handle_event)
        for handler in features.event_handlers:
            controller.add_listener(partial(handler, self))

    def _fail_loading(self, view: LoadingView, error: Exception) -> None:
        if view.is_closed:
            return
        self.close_dialog(view)
        if isinstance(error, MemoryError):
            error = InputError("There is not enough memory to open this.")
        if not (self._session or self._dialogs):
            is_expected = isinstance(error, InputError)
            self._app.exit(InputError(error if is_expected else f"A fault in tui-spec: {error!r}"))
        raise error

    # Dialogs

    @property
    def dialogs(self) -> Sequence[View]:
        return self._dialogs

    @property
    def focused_view(self) -> View | None:
        """The view that receives keys: the top dialog, or else the focused panel's."""
        if self._dialogs:
            return self._dialogs[-1]
        return self._session.workspace.focused_view if self._session else None

    def open_dialog(self, view: View) -> None:
        if self._dialogs:
            self._covered_texts[self._dialogs[-1]] = self.editor.text
        self._dialogs.append(view)
        self.editor.set_text(view.initial_text or "")
        self.frames.schedule_frame()

    def close_dialog(self, view: View) -> None:
        if view not in self._dialogs:
            return
        was_top = view is self._dialogs[-1]
        self._dialogs.remove(view)
        self._covered_texts.pop(view, None)
        if was_top and self._dialogs:
            self.editor.set_text(self._covered_texts.get(self._dialogs[-1], ""))
        view.handle_close(self)
        self.frames.schedule_frame()

    # Commands

    def list_active_commands(self) -> list[BoundCommand]:
        if (view := self.focused_view) is None:
            return []
        commands = view.bind_commands(self)
        if self._dialogs:
            if not any("escape" in bound.command.key_names for bound in commands):
                commands.append(BoundCommand(_DISMISS_COMMAND, (view, self)))
            if self._session:
                commands += bind_enabled_commands(self.command_table.dialog_commands, view, self)
            return commands
        if self.workspace.focused_panel is not PanelName.MAIN:
            commands += self.workspace.tab.view.bind_commands(self)
        return commands + bind_enabled_commands(self.command_table.global_commands, self)

    def run_command(self, command_id: str, *arguments: object) -> None:
        command = self.command_table.get_command(command_id)
        if command.is_enabled(self):
            self.run_action(partial(command.handler, self, *arguments))

    def run_action(self, action: Callback) -> None:
        self.input_queue.run_action(action)

    # Messages and errors

    def show_message(self, text: str, *, is_error: bool = False, prepend: bool = False) -> None:
        if prepend and self.message:
            text, is_error = (
                join_sentences([text, self.message.text]),
                is_error or self.message.is_error,
            )
        self.message = StatusMessage(text, is_error)
        self.frames.schedule_frame()

    def clear_message(self) -> None:
        """Remove the message, so that the advice shows again."""
        self.message = None

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Turn any exception into a message, so that the user keeps their work."""
        try:
            yield
        except InputError as error:
            self.show_message(get_error_message(error), is_error=True)
        except Exception as error:
            self.report_fault(error)

    def report_fault(self, error: Exception) -> None:
        """Show the unexpected `error` in the next frame. Scheduling one could repeat the fault."""
        self.message = StatusMessage(f"tui-spec has a fault: {type(error).__name__}: {error}", True)

    @contextmanager
    def _guard_input(self) -> Iterator[None]:
        with self.report_errors():
            yield
        self.frames.schedule_frame()

    # The terminal

    @property
    def theme_name(self) -> str:
        return self._app.theme

    @theme_name.setter
    def theme_name(self, name: str) -> None:
        self._app.theme = name

    def capture_screen(self, on_capture: Callable[[str], object]) -> None:
        self.frames.call_after_frame(lambda: on_capture(self._app.export_screenshot(simplify=True)))

    def copy_to_clipboard(self, text: str) -> None:
        self._app.copy_to_clipboard(text)
