"""Opening a study whose data has changed."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.readers.loading import load_dataset
from tui_spec.study.initial_model import fit_initial_model
from tui_spec.study.storage import open_study, rebind_study, save_study


@pytest.fixture
def reopen_after_edit(session, csv_path):
    """A function that saves the study, applies `edit_frame` to its data, and reopens it."""

    def reopen_study(edit_frame):
        save_study(session.study, session.dataset, csv_path.with_name("a.study"))
        edit_frame(pd.read_csv(csv_path)).to_csv(csv_path, index=False)
        return open_study(csv_path.with_name("a.study"))

    return reopen_study


def list_stale_formulas(study):
    return [entry.spec.formula for entry in study.history.values() if entry.stale_checksum]


def test_added_column_warns_and_keeps_state_and_history(session, reopen_after_edit):
    session.fit_model(replace(session.build_spec("y ~ x + region"), excluded_rows=(4,)))
    opened = reopen_after_edit(lambda frame: frame.assign(extra=1))
    assert opened.warnings == (
        "data.csv has changed since the study was saved, "
        "but not in any column that its models use.",
    )
    assert opened.study.state == session.study.state
    assert opened.study.history == session.study.history


def test_changed_column_marks_only_its_models_stale_until_refitted(
    session, reopen_after_edit, csv_path
):
    spec = session.fit_model("y ~ x + z")
    session.study.set_note(spec, "mine")
    opened = reopen_after_edit(lambda frame: frame.assign(z=frame.z * 2))
    assert "values differ in z." in opened.warnings[0]
    assert list_stale_formulas(opened.study) == ["y ~ x + z"]
    save_study(opened.study, opened.dataset, csv_path.with_name("b.study"))
    study = open_study(csv_path.with_name("b.study")).study
    assert list_stale_formulas(study) == ["y ~ x + z"]
    study.record_fit(Engine(opened.dataset).get_estimates(spec))
    old_entry, new_entry = session.study.history[spec.key], study.history[spec.key]
    assert (list_stale_formulas(study), new_entry.note) == ([], "mine")
    assert new_entry.summary.coefficients["z"][0] == pytest.approx(
        old_entry.summary.coefficients["z"][0] / 2
    )


def test_excluded_rows_are_kept_when_rows_are_appended(session, reopen_after_edit):
    session.fit_model(replace(session.build_spec("y ~ x + region"), excluded_rows=(4, 9)))
    opened = reopen_after_edit(
        lambda frame: pd.concat([frame, frame.head(2).assign(region="east")])
    )
    assert opened.warnings[0].endswith("it had 40 rows and has 42.")
    assert opened.study.state.spec.excluded_rows == (4, 9)
    assert len(list_stale_formulas(opened.study)) == 2


@pytest.mark.parametrize(
    "edit_frame", [lambda frame: frame.sort_values("x"), lambda frame: frame.tail(-1)]
)
def test_excluded_rows_are_dropped_when_rows_move(session, reopen_after_edit, edit_frame):
    spec = session.fit_model(replace(session.build_spec("y ~ x"), excluded_rows=(4, 9)))
    session.update_state(pins=(spec,))
    opened = reopen_after_edit(edit_frame)
    assert "with no observations excluded (it had excluded 5, 10)" in opened.warnings[1]
    assert (opened.study.state.spec.excluded_rows, opened.study.state.pins) == ((), ())
    assert not any(entry.spec.excluded_rows for entry in opened.study.history.values())
    assert opened.study.model_count == 2


def test_items_of_missing_column_are_unresolved_until_it_is_restored(
    session, reopen_after_edit, csv_path
):
    z, csv_bytes = parse_term("z", session.dataset), csv_path.read_bytes()
    spec = session.fit_model("y ~ z + w")
    session.study.set_note(spec, "the best so far")
    session.fit_model("y ~ w")
    session.update_state(
        spec=spec,
        pins=(spec,),
        candidates=(parse_term("log(z)", session.dataset),),
        settings=AnalysisSettings(focus=z, roles=((z, "proxy"),)),
    )
    opened = reopen_after_edit(lambda frame: frame.drop(columns="z"))
    assert opened.warnings == (
        "data.csv has changed since the study was saved: it no longer has z.",
        "The saved model cannot be fitted. There is no column named z. It is shown without z.",
        "Kept in the study, but not usable with this data: "
        "1 of the models tried; 1 of the pins; the role of z.",
    )
    assert opened.study.state.spec.formula == "y ~ w"
    assert opened.study.format_disclosure() == "3 models were tried."
    save_study(opened.study, opened.dataset, csv_path.with_name("b.study"))
    csv_path.write_bytes(csv_bytes)
    study = open_study(csv_path.with_name("b.study")).study
    assert list(study.history.items()) == list(session.study.history.items())
    assert replace(study.state, spec=spec) == session.study.state


@pytest.mark.parametrize("option", [{"se": "cluster:w"}, {"weights": "w"}, {"where": "w > 4"}])
def test_fallback_model_never_drops_covariance_weights_or_filter(
    session, reopen_after_edit, option
):
    session.fit_model("y ~ z", **option)
    opened = reopen_after_edit(lambda frame: frame.drop(columns="w"))
    assert opened.study.state.spec.formula == "y ~ x"
    assert "no column named w" in opened.warnings[1]


def test_study_without_bindable_model_is_rejected(reopen_after_edit):
    with pytest.raises(InputError, match=r"a\.study fits data\.csv.*no column named y"):
        reopen_after_edit(lambda frame: frame.drop(columns="y"))


def test_manually_edited_model_is_marked_stale(session, csv_path):
    save_study(session.study, session.dataset, path := csv_path.with_name("a.study"))
    tree = json.loads(path.read_text())
    tree["history"][0]["model"]["terms"].append("w")
    path.write_text(json.dumps(tree))
    assert list_stale_formulas(open_study(path).study) == ["y ~ x + w"]


def test_unfittable_model_falls_back_to_latest_fittable_model(session, reopen_after_edit):
    session.update_state(pins=(session.fit_model("y ~ z"),))
    session.fit_model("y ~ z", where="w > 4")
    opened = reopen_after_edit(lambda frame: frame.assign(w=0))
    (warning,) = fit_initial_model(Engine(opened.dataset), opened.study)
    assert "no rows" in warning
    assert opened.study.state == replace(session.study.state, spec=session.build_spec("y ~ z"))


def test_rebind_study_applies_study_to_reloaded_dataset(session, csv_path):
    session.fit_model("y ~ z")
    opened = rebind_study(
        session.study, session.dataset, load_dataset(csv_path, ReadOptions(last_line=21))
    )
    assert opened.warnings[0] == (
        "data.csv is read differently now (the study had no options): it had 40 rows and has 20."
    )
    assert list_stale_formulas(opened.study) == ["y ~ x", "y ~ z"]
    without_header = load_dataset(csv_path, ReadOptions(header_line=0))
    assert rebind_study(session.study, session.dataset, without_header) is None


def test_invalid_saved_read_options_raise_error_with_hint(create_session, csv_path):
    session = create_session(csv_path, options=ReadOptions(text_columns=("region",)))
    save_study(session.study, session.dataset, path := csv_path.with_name("a.study"))
    pd.read_csv(csv_path).drop(columns="region").to_csv(csv_path, index=False)
    with pytest.raises(InputError, match=r"a\.study .*no column 'region'.*study on this data"):
        open_study(path)
    assert open_study(path, dataset=load_dataset(csv_path)).study.history == session.study.history
