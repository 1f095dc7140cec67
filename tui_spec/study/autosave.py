"""Saves a study in the state directory after each change, and finds other sessions' autosaves.

Each session writes a separate file, `LOCATION_HASH-CONTENT_HASH-PID-TOKEN.study`, so that sessions
cannot overwrite each other.
"""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import psutil

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.study import schema
from tui_spec.study.filesystem import (
    get_state_directory,
    remove_with_temporary_files,
    write_private_file,
)
from tui_spec.study.merging import merge_study
from tui_spec.study.serialization import StudySerializer
from tui_spec.study.signature import STUDY_SUFFIX
from tui_spec.study.storage import read_study_file, save_study
from tui_spec.study.study import Study

_MAX_PID_DIGITS = 9


@dataclass(frozen=True)
class AutosaveRecord:
    """The autosave file of another session."""

    path: Path
    file: schema.StudyFile


class Autosave:
    """Saves `study` on a background thread.

    `report` is called on that thread with the cause when a save fails, and with "" on recovery.
    """

    _open_session_ids: ClassVar[set[str]] = set()  # of the instances in this process

    def __init__(
        self, study: Study, dataset: Dataset, report: Callable[[str], object] = lambda _: None
    ) -> None:
        self.study, self.dataset = study, dataset
        self.error_message = ""
        self.directory = get_state_directory() / "studies"
        self._report_error = report
        self._serializer = StudySerializer(dataset)
        # None once the user has modified the study.
        self._initial_snapshot = None if study.is_resumed else study.create_snapshot()
        self._explicitly_saved_snapshot: Study | None = None
        self._autosaved_snapshot: Study | None = None
        self._pending_save: tuple[Study, tuple[AutosaveRecord, ...]] | None = None
        self._resumed_records: tuple[AutosaveRecord, ...] = ()
        self._executor = ThreadPoolExecutor(1, "autosave")
        self._session_id = f"{os.getpid()}-{secrets.token_hex(4)}"
        self._open_session_ids.add(self._session_id)
        if study.path and study.path.parent == self.directory.resolve():
            self._resume_opened_autosave(study.path)
        if study.history:  # fill the serializer's cache now, so as not to delay the first key press
            self.submit_task(partial(self._serializer.serialize_study, study.create_snapshot()))

    @cached_property
    def path(self) -> Path:
        """The autosave file of this session."""
        stem = f"{self._location_hash}-{self._content_hash}-{self._session_id}"
        return self.directory / f"{stem}{STUDY_SUFFIX}"

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether autosave is failing and the study differs from its last explicit save."""
        return (
            bool(self.error_message)
            and self.study.create_snapshot() != self._explicitly_saved_snapshot
        )

    @property
    def is_unmodified(self) -> bool:
        """Whether the user has made no change since the study was opened."""
        if self._initial_snapshot and _has_user_changes(self._initial_snapshot, self.study):
            self._initial_snapshot = None
        return self._initial_snapshot is not None

    def submit_task[T](self, task: Callable[[], T]) -> Future[T]:
        """Return the future of `task`, which runs on the autosave thread after pending saves."""
        return self._executor.submit(task)

    def submit_save_as(self, path: Path, replace: bool) -> Future[None]:
        """Return the future of saving the current study to `path`. It raises as `save_study` does.

        On success, the autosave thread sets the study's `path` and `saved_at`.
        """
        snapshot = self.study.create_snapshot()

        def save_snapshot() -> None:
            save_study(snapshot, self.dataset, path, replace=replace, serializer=self._serializer)
            self.study.path, self.study.saved_at = snapshot.path, snapshot.saved_at
            self._explicitly_saved_snapshot = snapshot

        return self.submit_task(save_snapshot)

    def schedule_save(self) -> Future[None] | None:
        """Return the future of a save, or None if this is closed or the study is unmodified.

        Call it after every change, on the thread that made the change.
        """
        if self._session_id not in self._open_session_ids or self.is_unmodified:
            return None
        self._pending_save = self.study.create_snapshot(), self._resumed_records
        return self.submit_task(self._write_pending_save)

    def close(self) -> None:
        """Save any remaining change, and wait for the autosave thread to exit."""
        self.schedule_save()
        self._executor.shutdown()
        self._open_session_ids.discard(self._session_id)

    def resume_study(self, saved: Study, source: AutosaveRecord | None = None) -> None:
        """Merge `saved` into the study. The file of `source` is removed after the next save."""
        if source in self._resumed_records:
            return
        study = self.study
        is_same_version = (saved.id, saved.saved_at) == (study.id, study.saved_at)
        is_successor = source is not None and is_same_version
        merge_study(study, saved, keep_current=not (is_successor and self.is_unmodified))
        self._initial_snapshot = None
        if source:
            self._resumed_records += (source,)
        self.schedule_save()

    def is_owner_running(self, record: AutosaveRecord) -> bool:
        """Return whether the session that wrote `record` is still running."""
        session_id = record.path.stem.split("-", 2)[-1]
        pid = session_id.partition("-")[0]
        if pid == str(os.getpid()):
            return session_id in self._open_session_ids
        return pid.isdecimal() and len(pid) <= _MAX_PID_DIGITS and psutil.pid_exists(int(pid))

    def iterate_records(self) -> Iterator[AutosaveRecord]:
        """Yield other sessions' autosaves of this data, newest first. It blocks on file reads."""
        modification_times = {}
        for pattern in (f"{self._location_hash}-*", f"*-{self._content_hash}-*"):
            with suppress(OSError):
                for path in self.directory.glob(pattern + STUDY_SUFFIX):
                    with suppress(OSError):
                        modification_times[path] = path.stat().st_mtime_ns
        modification_times.pop(self.path, None)
        for path in sorted(modification_times, key=modification_times.__getitem__, reverse=True):
            with suppress(InputError):  # skip a corrupt file or a newer version
                yield AutosaveRecord(path, read_study_file(path))

    def find_resumable_record(self) -> AutosaveRecord | None:
        """Return the newest autosave of this data, or None.

        For a study with a path, only an autosave with changes made after its save qualifies.
        """
        if self.study.is_resumed:
            return None
        if self.study.path is None:
            return next(self.iterate_records(), None)
        with suppress(InputError):
            file = read_study_file(self.study.path)
            for record in self.iterate_records():
                if record.file.saved <= file.saved:
                    break
                is_same_study = record.file.id == file.id
                if is_same_study and _get_user_content(record.file) != _get_user_content(file):
                    return record
        return None

    def _resume_opened_autosave(self, path: Path) -> None:
        """Treat the study as resumed from the autosave at `path`, not as explicitly saved there."""
        with suppress(InputError):
            if (file := read_study_file(path)).saved == self.study.saved_at:
                self._resumed_records = (AutosaveRecord(path, file),)
        self.study.path, self.study.is_resumed, self._initial_snapshot = None, True, None

    def _write_pending_save(self) -> None:
        assert self._pending_save
        snapshot, resumed_records = self._pending_save  # only the latest of queued saves is written
        if snapshot == self._autosaved_snapshot:
            self._set_error_message("")
            return
        try:
            write_private_file(self.path, self._serializer.serialize_study(snapshot))
        except Exception as error:  # any failure must be reported, since the study is not saved
            self._set_error_message(getattr(error, "strerror", None) or repr(error))
            return
        self._autosaved_snapshot = snapshot
        self._set_error_message("")
        for record in resumed_records:
            self._remove_record(record)

    def _set_error_message(self, message: str) -> None:
        if message != self.error_message:
            self.error_message = message
            self._report_error(message)

    def _remove_record(self, record: AutosaveRecord) -> None:
        """Remove the file of `record`, unless its session is running or has saved again."""
        with suppress(OSError, InputError):
            if (
                not self.is_owner_running(record)
                and read_study_file(record.path).saved == record.file.saved
            ):
                remove_with_temporary_files(record.path)

    @cached_property
    def _location_hash(self) -> str:
        """Identifies the data after an edit. Data without a path is identified by its columns."""
        return self._hash_source(self.dataset.location or list(self.dataset.columns))

    @cached_property
    def _content_hash(self) -> str:
        """Identifies the data after a move or a rename."""
        return self._hash_source(self._serializer.checksums.fingerprint)

    def _hash_source(self, source_key: object) -> str:
        options = self.dataset.read_report.resolved_options if self.dataset.read_report else None
        table_key = options and (options.sheet, options.table)
        return hashlib.sha256(ascii((source_key, table_key)).encode()).hexdigest()[:12]


def _get_user_content(file: schema.StudyFile) -> object:
    return file.current, file.settings, file.candidates, file.pins, file.searches, file.history


def _has_user_changes(initial: Study, current: Study) -> bool:
    """Return whether `current` differs by more than the initial model's entry and previews."""
    initial_entry_count = len(initial.history) + (initial.state.spec.key not in initial.history)
    return (
        current.state != initial.state
        or len(current.history) > initial_entry_count
        or current.searches != initial.searches
        or _list_notes(current) != _list_notes(initial)
    )


def _list_notes(study: Study) -> list[str]:
    return [entry.note for entry in study.history.values() if entry.note]
