"""Automatic saving, saving under a name, and resuming."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pandas as pd
import pytest

from tests.controller.support import open_session, simulate_full_disk
from tui_spec.controller import events
from tui_spec.controller.persistence import format_age, resolve_study_path
from tui_spec.data.catalog import load_catalog
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.storage import StudyExistsError, read_study_file


@pytest.fixture
def data_path(tmp_path):
    path = tmp_path / "wages.csv"
    pd.read_csv(load_catalog()["wage1"].path)[["wage", "educ", "exper"]].to_csv(path, index=False)
    return path


def read_autosaves():
    return [read_study_file(path) for path in get_state_directory().glob("studies/*.study")]


def save_two_models(data, **options):
    with open_session(data, **options) as session:
        session.toggle_term("exper").display_fit()


def test_study_is_saved_automatically_only_after_a_change(session):
    assert session.persistence.flush_changes() == "" and not read_autosaves()
    session.toggle_term("exper").display_fit()
    assert session.persistence.flush_changes() == ""
    assert [len(saved.history) for saved in read_autosaves()] == [2]


def test_failed_autosave_is_reported_and_retried(session):
    with simulate_full_disk():
        session.toggle_term("exper")
        assert "No space" in session.wait_for_event(events.AutosaveFailed).reason
        assert "No space" in session.persistence.flush_changes()
        assert session.persistence.has_save_error
    session.delayed_callbacks.pop()()
    session.wait_for_event(events.AutosaveRecovered)
    assert not session.persistence.has_save_error
    assert [saved.current.formula for saved in read_autosaves()] == ["wage ~ educ + exper"]


def test_earlier_work_is_offered_and_resumed():
    save_two_models("wage1")
    with open_session() as session:
        assert session.wait_for_event(events.ResumeOffered).summary == "2 models, a moment ago"
        assert session.persistence.is_offering
        record = session.resolve(session.persistence.request_offered_record)
        assert not session.persistence.is_reload_required(record)
        session.persistence.resume_record(record)
        session.wait_for_event(events.StudyResumed)
        assert session.display_fit().formula == "wage ~ educ + exper"


def test_offer_ends_after_a_change_but_record_stays_listed():
    save_two_models("wage1")
    with open_session() as session:
        session.wait_for_event(events.ResumeOffered)
        persistence = session.toggle_term("female").persistence
        assert not persistence.is_offering and persistence.request_offered_record() is None
        assert len(session.resolve(persistence.request_records)) == 1


def test_record_with_other_read_options_requires_reload(data_path):
    save_two_models(data_path, read=ReadOptions(last_line=101))
    with open_session(data_path) as session:
        record = session.resolve(session.persistence.request_offered_record)
        assert session.persistence.is_reload_required(record)


def test_save_as_overwrites_only_on_request(session, tmp_path):
    save = partial(session.persistence.save_as, path := tmp_path / "a.study")
    session.resolve(save)
    session.toggle_term("exper").display_fit()
    with pytest.raises(StudyExistsError):
        session.resolve(save)
    session.resolve(partial(save, overwrite=True))
    assert len(read_study_file(path).history) == 2 and session.controller.study.path == path


def test_resuming_named_study_on_changed_data_reports_warnings(data_path, tmp_path):
    study_path = tmp_path / "a.study"
    with open_session(data_path) as session:
        session.resolve(partial(session.persistence.save_as, study_path))
    pd.read_csv(data_path).eval("educ = educ * 2").to_csv(data_path, index=False)
    with open_session(data_path) as session:
        session.resolve(partial(session.persistence.resume_file, study_path))
        assert "educ" in " ".join(session.wait_for_event(events.DataChanged).warnings)
        assert session.persistence.warnings


def test_study_path_gets_suffix_and_must_name_a_file(tmp_path):
    assert resolve_study_path(str(tmp_path / "a")) == resolve_study_path(str(tmp_path / "a.study"))
    for text in ("", str(tmp_path), "absent/"):
        with pytest.raises(InputError):
            resolve_study_path(text)


@pytest.mark.parametrize(
    ("seconds", "expected"), [(5, "a moment ago"), (61, "1 minute ago"), (200_000, "2 days ago")]
)
def test_age_uses_largest_whole_unit(seconds, expected):
    assert format_age((datetime.now(UTC) - timedelta(seconds=seconds)).isoformat()) == expected
