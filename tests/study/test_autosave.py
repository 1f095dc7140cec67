import os
import resource
import threading
from contextlib import contextmanager

import pandas as pd
import pytest

from tui_spec.study import schema, serialization
from tui_spec.study.autosave import Autosave
from tui_spec.study.deserialization import deserialize_study
from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.storage import StudyExistsError, open_study, read_study_file, save_study


def list_state_files():
    return sorted(path for path in get_state_directory().rglob("*") if path.is_file())


def read_formulas(path):
    return [entry.model.formula for entry in read_study_file(path).history]


@pytest.fixture
def start_autosave(create_session, csv_path):
    """A factory that returns a session and its Autosave, after fitting and saving `models`."""
    autosaves = []

    def start_session(*models, source=csv_path, study_path=None, report=lambda _: None):
        session = create_session(source)
        session.study = open_study(study_path).study if study_path else session.study
        autosaves.append(autosave := Autosave(session.study, session.dataset, report))
        for model in models:
            session.fit_model(model)
            autosave.schedule_save().result()
        return session, autosave

    yield start_session
    for autosave in autosaves:
        autosave.close()


def resume_latest_record(autosave):
    record = autosave.find_resumable_record()
    autosave.resume_study(deserialize_study(record.file, autosave.dataset, "")[0], record)
    autosave.schedule_save().result()


def test_unmodified_study_writes_no_file(start_autosave):
    session, autosave = start_autosave()
    session.study.preview_count += 9
    assert autosave.find_resumable_record() is None
    autosave.close()
    assert list(get_state_directory().iterdir()) == []


@pytest.mark.parametrize(
    "modify_study",
    [
        lambda session: session.study.set_note(session.study.state.spec, "a note"),
        lambda session: session.study.record_search("a search"),
        lambda session: session.update_state(pins=(session.study.state.spec,)),
        lambda session: (session.fit_model("y ~ z"), session.study.undo()),
    ],
)
def test_close_saves_every_kind_of_change(start_autosave, modify_study):
    session, autosave = start_autosave()
    modify_study(session)
    autosave.close()
    assert open_study(autosave.path).study == session.study.create_snapshot()


def test_autosave_file_and_directories_are_owner_only(start_autosave, monkeypatch, tmp_path):
    monkeypatch.setenv("TUI_SPEC_STATE", str(tmp_path / "new" / "state"))
    path = start_autosave("y ~ z")[1].path
    modes = [item.stat().st_mode & 0o777 for item in (path, *path.parents[:2])]
    assert modes == [0o600, 0o700, 0o700]


def test_schedule_save_does_not_block_and_coalesces_queued_saves(start_autosave, monkeypatch):
    session, autosave = start_autosave()
    write_started, write_released, fsync_calls = threading.Event(), threading.Event(), []
    monkeypatch.setattr(
        os, "fsync", lambda _: (fsync_calls.append(1), write_started.set(), write_released.wait(30))
    )
    for model in ("y ~ z", "y ~ w", "y ~ z + w", "y ~ 1"):
        session.fit_model(model)
        autosave.schedule_save()
        assert write_started.wait(30)
    write_released.set()
    autosave.close()
    assert (len(fsync_calls), len(read_formulas(autosave.path))) == (2, 5)


def test_save_encodes_only_new_history_entries(start_autosave, monkeypatch):
    session, autosave = start_autosave("y ~ z", "y ~ w")
    encoded, encode_json_line = [], serialization.encode_json_line
    monkeypatch.setattr(
        serialization,
        "encode_json_line",
        lambda value: encoded.append(value) or encode_json_line(value),
    )
    session.fit_model("y ~ 1")
    autosave.schedule_save().result()
    entries = [value for value in encoded if isinstance(value, schema.SavedEntry)]
    assert [entry.model.formula for entry in entries] == ["y ~ 1"]


@contextmanager
def limit_file_size(max_bytes):
    """Make writes fail after `max_bytes`, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_failed_write_reports_error_and_keeps_previous_file(start_autosave):
    error_messages = []
    session, autosave = start_autosave("y ~ z", report=error_messages.append)
    session.fit_model("y ~ w")
    with limit_file_size(200):
        autosave.schedule_save().result()
    assert (error_messages, list_state_files()) == (["File too large"], [autosave.path])
    assert read_formulas(autosave.path) == ["y ~ x", "y ~ z"]
    autosave.schedule_save().result()
    assert (error_messages[1:], read_formulas(autosave.path)[2:]) == ([""], ["y ~ w"])


def test_resume_merges_histories_and_removes_source_file(start_autosave):
    first, old = start_autosave("y ~ z", "y ~ z + w")
    first.study.set_note(first.build_spec("y ~ x"), "old")
    first.study.record_search("a search")
    first.study.preview_count = 5
    first.update_state(pins=(first.build_spec("y ~ z"),))
    old.close()
    old.path.with_name(f".{old.path.stem}.0a.draft").touch()
    session, autosave = start_autosave("y ~ 1")
    session.study.set_note(session.build_spec("y ~ x"), "new")
    session.study.preview_count = 2
    resume_latest_record(autosave)
    assert list_state_files() == [autosave.path]
    assert read_formulas(autosave.path) == ["y ~ x", "y ~ z", "y ~ z + w", "y ~ 1"]
    assert session.study.state == first.study.state
    assert (session.study.preview_count, session.study.searches) == (7, ["a search"])
    assert session.study.list_entries()[0].note == "old / new"
    session.study.undo()
    assert session.study.state.spec.formula == "y ~ 1"


def test_resume_discards_guessed_initial_model(start_autosave, create_session, csv_path):
    start_autosave("y ~ z")[1].close()
    session = create_session(csv_path, "w ~ x")
    session.study.is_initial_guess = True
    resume_latest_record(autosave := Autosave(session.study, session.dataset))
    autosave.close()
    assert (read_formulas(autosave.path), session.study.is_initial_guess) == (
        ["y ~ x", "y ~ z"],
        False,
    )


def test_resume_keeps_source_file_if_save_fails(start_autosave):
    (old := start_autosave("y ~ z")[1]).close()
    with limit_file_size(200):
        resume_latest_record(start_autosave()[1])
    assert list_state_files() == [old.path]


def test_records_that_are_not_resumed_are_kept_newest_first(start_autosave):
    (first := start_autosave("y ~ z")[1]).close()
    os.utime(first.path, (1, 1))
    (second := start_autosave("y ~ w")[1]).close()
    assert [record.path for record in start_autosave()[1].iterate_records()] == [
        second.path,
        first.path,
    ]


def test_concurrent_sessions_write_separate_files(start_autosave):
    _, first = start_autosave("y ~ z")
    session, second = start_autosave()
    resume_latest_record(second)
    session.fit_model("y ~ w")
    second.close()
    assert read_formulas(first.path) == ["y ~ x", "y ~ z"]
    assert read_formulas(second.path) == ["y ~ x", "y ~ z", "y ~ w"]


def test_resume_keeps_source_file_that_was_saved_again(start_autosave):
    session, first = start_autosave("y ~ z")
    _, second = start_autosave()
    record = second.find_resumable_record()
    session.fit_model("y ~ w")
    first.close()
    second.resume_study(deserialize_study(record.file, second.dataset, "")[0], record)
    second.close()
    assert "y ~ w" in read_formulas(first.path)


def test_saved_study_resumes_only_later_autosaves_and_is_not_modified(start_autosave, csv_path):
    session, autosave = start_autosave("y ~ z")
    session.update_state(pins=(session.build_spec("y ~ z"),))
    session.study.preview_count = 4
    save_study(session.study, session.dataset, path := csv_path.with_name("a.study"))
    autosave.close()
    content = path.read_bytes()
    start_autosave("y ~ 1")[1].close()  # an unrelated study of the same data
    session, autosave = start_autosave(study_path=path)
    assert autosave.find_resumable_record() is None
    session.update_state(pins=())
    session.fit_model("y ~ w")
    autosave.close()
    session, autosave = start_autosave(study_path=path)
    resume_latest_record(autosave)
    assert read_formulas(autosave.path) == ["y ~ x", "y ~ z", "y ~ w"]
    assert (session.study.state.pins, session.study.preview_count, session.study.path) == (
        (),
        4,
        path,
    )
    assert path.read_bytes() == content


def test_record_is_matched_by_data_path_or_content(start_autosave, csv_path):
    (old := start_autosave("y ~ z")[1]).close()
    (moved_path := csv_path.with_name("moved.csv")).write_bytes(csv_path.read_bytes())
    pd.read_csv(csv_path).head(30).to_csv(csv_path, index=False)
    pd.read_csv(csv_path).to_csv(other_path := csv_path.with_name("other.csv"), index=False)
    assert start_autosave(source=moved_path)[1].find_resumable_record().path == old.path
    assert start_autosave(source=csv_path)[1].find_resumable_record().path == old.path
    assert start_autosave(source=other_path)[1].find_resumable_record() is None


def test_dataframe_record_is_matched_by_column_names(start_autosave, csv_path):
    frame = pd.read_csv(csv_path)
    (old := start_autosave("y ~ z", source=frame)[1]).close()
    assert start_autosave(source=frame.head(30))[1].find_resumable_record().path == old.path
    assert start_autosave(source=frame[["y", "x"]])[1].find_resumable_record() is None


def test_corrupt_record_is_skipped_and_not_removed(start_autosave):
    (valid := start_autosave("y ~ z")[1]).close()
    (corrupt := start_autosave("y ~ w")[1]).close()
    corrupt.path.write_text("{")
    resume_latest_record(autosave := start_autosave()[1])
    assert read_formulas(autosave.path) == ["y ~ x", "y ~ z"]
    assert (valid.path.exists(), corrupt.path.read_text()) == (False, "{")


def test_resume_merges_autosave_with_concurrent_explicit_save(start_autosave, csv_path):
    session, _ = start_autosave()
    save_study(session.study, session.dataset, path := csv_path.with_name("a.study"))
    (_, first), (session, second) = (
        start_autosave("y ~ z", study_path=path),
        start_autosave(study_path=path),
    )
    first.submit_save_as(path, replace=True).result()
    session.fit_model("y ~ w")
    second.close()
    resume_latest_record(third := start_autosave(study_path=path)[1])
    assert sorted(read_formulas(third.path)) == ["y ~ w", "y ~ x", "y ~ z"]


def test_submit_save_as_writes_snapshot_without_blocking(start_autosave, csv_path):
    session, autosave = start_autosave("y ~ z")
    thread_released = threading.Event()
    autosave.submit_task(lambda: thread_released.wait(30))
    future = autosave.submit_save_as(path := csv_path.with_name("a.study"), replace=False)
    session.fit_model("y ~ w")
    assert not future.done()
    thread_released.set()
    future.result()
    assert read_formulas(path) == ["y ~ x", "y ~ z"]
    assert (session.study.path, session.study.saved_at) == (path, read_study_file(path).saved)
    with pytest.raises(StudyExistsError):
        autosave.submit_save_as(path, replace=False).result()
