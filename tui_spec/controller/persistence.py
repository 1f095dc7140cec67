"""Saves the open study automatically and under a name, and resumes saved ones."""

import os
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tui_spec.controller import events
from tui_spec.controller.controller import Controller
from tui_spec.controller.work import Callback, Pending
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.study.autosave import Autosave, AutosaveRecord
from tui_spec.study.deserialization import deserialize_study
from tui_spec.study.initial_model import fit_initial_model
from tui_spec.study.recent_files import add_recent_file
from tui_spec.study.signature import STUDY_SUFFIX
from tui_spec.study.storage import open_study, resolve_path
from tui_spec.study.study import Study
from tui_spec.text.numbers import format_count

RETRY_DELAY_SECONDS = 5
_MAX_LISTED_RECORDS = 50

type _StudyWithWarnings = tuple[Study, Sequence[str]]


class PersistenceController:
    """Methods that raise Pending are repeatable: call them again with the same arguments."""

    def __init__(self, controller: Controller, warnings: Sequence[str] = ()) -> None:
        self.warnings = warnings  # how the data differs from the data of the opened study
        self.has_save_error = False
        self._controller = controller
        self._autosave = Autosave(
            controller.study,
            controller.dataset,
            lambda _: controller.post_callback(self._report_save_status),
        )
        self._autosave.schedule_save()
        self._offer = self._autosave.submit_task(self._autosave.find_resumable_record)
        self._futures: dict[Hashable, Future[Any]] = {}
        self._has_offered = self._has_resumed = False
        controller.add_listener(self._handle_event)

    def start(self) -> None:
        """Report the opening to the controller's listeners, and later any work to resume."""
        self._controller.emit_event(events.DatasetOpened())
        self._report_warnings(self.warnings)
        self._offer.add_done_callback(lambda _: self._controller.post_callback(self._report_offer))

    def stop(self) -> None:
        """Save the latest state, and wait for the write."""
        self._autosave.close()

    # Automatic saving

    def flush_changes(self) -> str:
        """Wait for the latest save. Return why it failed if leaving would lose work, else ""."""
        if future := self._autosave.schedule_save():
            future.result()
        return self._autosave.error_message if self._autosave.has_unsaved_changes else ""

    def _handle_event(self, event: events.ControllerEvent) -> None:
        if isinstance(event, events.StateChanged | events.StudyEdited | events.DisplayRecorded):
            self._autosave.schedule_save()

    def _report_save_status(self) -> None:
        reason = self._autosave.error_message
        had_error, self.has_save_error = self.has_save_error, bool(reason)
        if reason:
            self._controller.emit_event(events.AutosaveFailed(reason, self._autosave.directory))
            self._controller.post_callback(self._retry_save, RETRY_DELAY_SECONDS)
        elif had_error:
            self._controller.emit_event(events.AutosaveRecovered())

    def _retry_save(self) -> None:
        if self._autosave.error_message and self._autosave.schedule_save():
            self._controller.post_callback(self._retry_save, RETRY_DELAY_SECONDS)

    # Saving under a name

    def save_as(self, path: Path, overwrite: bool = False) -> None:
        """Save the study at `path`. Raise Pending until it is written, and InputError on failure.

        Raise StudyExistsError if `path` holds a study and `overwrite` is false.
        """
        self._request_once(
            ("save", path, overwrite), partial(self._autosave.submit_save_as, path, overwrite)
        )
        add_recent_file(path)

    # Resuming

    @property
    def is_offering(self) -> bool:
        """Whether earlier work was offered, and nothing has been changed since."""
        return self._has_offered and self._autosave.is_unmodified

    def request_offered_record(self) -> AutosaveRecord | None:
        """Return the latest earlier work, or None if work has begun here. May raise Pending."""
        if self._has_resumed or not self._autosave.is_unmodified:
            return None
        return self._request_once("offer", lambda: self._offer)

    def request_records(self) -> list[AutosaveRecord]:
        """Return the automatic saves of this data, newest first. Raise Pending until then."""

        def list_records() -> list[AutosaveRecord]:
            return list(islice(self._autosave.iterate_records(), _MAX_LISTED_RECORDS))

        return self._request_once("records", partial(self._autosave.submit_task, list_records))

    def describe_record(self, record: AutosaveRecord) -> str:
        """Return the model count and the age of `record`."""
        is_open = self._autosave.is_owner_running(record)
        age = "open elsewhere" if is_open else format_age(record.file.saved)
        return f"{format_count(max(1, len(record.file.history)), 'model')}, {age}"

    def is_reload_required(self, record: AutosaveRecord) -> bool:
        """Return whether to open `record` as a study, because it read the file another way."""
        dataset, saved_data = self._controller.dataset, record.file.data
        report = dataset.read_report
        return bool(
            (saved_data.read or record.file.tui_spec_study == 1)
            and report is not None
            and report.options == ReadOptions()
            and dataset.location
            and dataset.location == (saved_data.bundled or saved_data.absolute)
            and self._autosave.is_unmodified
        )

    def resume_record(self, record: AutosaveRecord) -> None:
        """Merge `record` into the open study, in a job."""
        dataset = self._controller.dataset
        self._merge_study(
            partial(deserialize_study, record.file, dataset, record.path.name), record
        )

    def resume_file(self, path: Path) -> None:
        """Merge the study at `path` into the open one. Raise Pending, or InputError if invalid."""
        read = partial(open_study, path, dataset=self._controller.dataset)
        opened = self._request_once(("open", path), partial(self._autosave.submit_task, read))
        self._merge_study(lambda: (opened.study, opened.warnings))

    def _merge_study(
        self, read: Callable[[], _StudyWithWarnings], record: AutosaveRecord | None = None
    ) -> None:
        # Fit before merging: rolling back a failed model afterwards would discard the pins too.
        def read_and_fit(engine: Engine) -> _StudyWithWarnings:
            study, warnings = read()
            return study, [*warnings, *fit_initial_model(engine, study)]

        def merge(result: _StudyWithWarnings) -> None:
            study, warnings = result
            self._autosave.resume_study(study, record)
            self._controller.update_state()
            self._controller.emit_event(events.StudyResumed())
            self._report_warnings(warnings)

        self._has_resumed = True
        self._controller.submit_job(read_and_fit, on_result=merge)

    def _report_offer(self) -> None:
        if (record := self._offer.result()) and not self._has_resumed:
            self._has_offered = True
            self._controller.emit_event(events.ResumeOffered(self.describe_record(record)))

    def _report_warnings(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.warnings = warnings
            self._controller.emit_event(events.DataChanged(warnings))

    def _request_once[T](self, key: Hashable, submit: Callable[[], Future[T]]) -> T:
        """Return the result of the future that the first call with `key` submits."""
        if key not in self._futures:
            self._futures[key] = submit()
        future = self._futures[key]
        if future.done():
            return self._futures.pop(key).result()

        def add_done_callback(callback: Callback) -> None:
            future.add_done_callback(lambda _: self._controller.post_callback(callback))

        raise Pending(add_done_callback)


def resolve_study_path(text: str) -> Path:
    """Return the path that `text` names, with the study suffix. Raise InputError for no name."""
    path = resolve_path(text)
    # Path.is_dir can raise for a name that is too long.
    if not text or text.endswith(("/", os.sep)) or os.path.isdir(path):  # noqa: PTH112
        raise InputError("Type a name for the file.")
    return path if path.suffix.lower() == STUDY_SUFFIX else resolve_path(text + STUDY_SUFFIX)


def format_age(timestamp: str) -> str:
    """Return the time since the ISO 8601 `timestamp`, such as "3 days ago"."""
    try:
        seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
    except TypeError, ValueError:
        return "at an unknown time"
    for unit, unit_seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= unit_seconds:
            return f"{format_count(int(seconds // unit_seconds), unit)} ago"
    return "a moment ago"
