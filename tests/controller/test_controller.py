"""State, undo, rollback and the history."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.controller.support import open_session
from tui_spec.controller import events
from tui_spec.controller.displayed import DisplayedPreview, DisplayedSearch
from tui_spec.controller.work import Pending
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_filter
from tui_spec.study.history import MAX_NOTE_LENGTH


def set_empty_filter(controller):
    controller.update_spec(where=parse_filter("educ > 99", controller.dataset))


def test_controller_package_does_not_import_textual():
    script = (
        "import sys, tui_spec.controller.opening as opening;"
        "opening.load_session(opening.OpenRequest('wage1'), lambda *_: None).scheduler.stop();"
        "print([name for name in sys.modules if name.startswith(('textual', 'tui_spec.tui.'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_update_has_estimates_and_change_from_displayed_model(session, controller):
    before, after = (tui_spec.fit("wage1", f"wage ~ {x}") for x in ("educ", "educ + exper"))
    update = session.toggle_term("exper").resolve(controller.request_update)
    assert update.estimates["educ"].estimate == pytest.approx(after["educ"].estimate)
    expected_difference = after["educ"].estimate - before["educ"].estimate
    assert update.change.estimate_differences["educ"] == pytest.approx(expected_difference)
    assert update.change.added_names == {"exper"}


def test_undo_and_redo_move_one_state_and_report_empty_stacks(session, controller):
    assert not controller.undo_change()
    session.toggle_term("exper").toggle_term("female")
    assert controller.undo_change() and controller.spec.formula == "wage ~ educ + exper"
    assert controller.redo_change() and controller.spec.formula == "wage ~ educ + exper + female"
    assert not controller.redo_change()
    assert len(session.list_events(events.StateChanged)) == 4


def test_change_after_undo_clears_redo_stack(session, controller):
    session.toggle_term("exper")
    controller.undo_change()
    controller.update_settings(level=0.9)
    assert not controller.redo_change()


def test_update_to_equal_state_adds_no_undo_step(controller):
    controller.update_spec(intercept=True)
    assert not controller.study.undo_stack


def test_model_enters_history_only_when_displayed(session, controller):
    session.toggle_term("exper").resolve(controller.request_update)
    assert session.history_formulas == ["wage ~ educ"]
    assert controller.projected_study.model_count == 2
    session.toggle_term("female").display_fit()
    assert session.history_formulas == ["wage ~ educ", "wage ~ educ + exper + female"]
    assert controller.projected_study is controller.study


def test_previous_spec_is_last_displayed_model_before_and_after_recording(session, controller):
    initial_spec = controller.spec
    assert controller.previous_spec is None
    session.toggle_term("exper").toggle_term("female")
    assert controller.previous_spec == initial_spec
    session.display_fit()
    session.display_fit()
    assert controller.previous_spec == initial_spec


def test_undo_does_not_reduce_model_count(session, controller):
    session.toggle_term("exper").display_fit()
    controller.undo_change()
    session.display_fit()
    assert controller.study.model_count == 2


def test_unfittable_model_is_rolled_back_without_a_frame(session, controller):
    state = controller.state
    set_empty_filter(controller)
    assert "no rows" in str(session.wait_for_event(events.ModelRejected).error)
    assert controller.state == state and not controller.study.undo_stack


def test_cached_failure_is_rolled_back_after_update_returns(session, controller):
    set_empty_filter(controller)
    session.wait_for_event(events.ModelRejected)
    session.events.clear()
    set_empty_filter(controller)
    assert controller.spec.where is not None
    with pytest.raises(Pending):
        controller.request_update()
    session.wait_for_event(events.ModelRejected)
    assert controller.spec.where is None


def test_undo_skips_state_that_was_never_fitted(session, controller):
    set_empty_filter(controller)
    controller.update_spec(where=None, intercept=False)
    session.display_fit()
    controller.undo_change()
    assert session.display_fit().formula == "wage ~ educ" and controller.spec.where is None
    assert not session.list_events(events.ModelRejected)


def test_removing_term_removes_its_restrictions():
    with open_session(formula="wage ~ educ + exper", restrict="educ = exper") as session:
        assert not session.toggle_term("exper").controller.spec.restrictions
        assert session.list_events(events.RestrictionsRemoved)


def test_derived_term_stays_a_candidate_after_removal(session, controller):
    session.toggle_term("exper^2").toggle_term("exper^2")
    assert session.parse_term("exper^2") in controller.state.candidates


def test_excluded_row_toggles(controller):
    for row_index in (5, 2, 7, 5):
        controller.toggle_excluded_row(row_index)
    assert controller.spec.excluded_rows == (2, 7)


def test_each_preview_and_each_search_counts_once(controller):
    preview_spec, search = replace(controller.spec, intercept=False), DisplayedSearch("a search")
    for _ in range(2):
        controller.record_displayed([DisplayedPreview(preview_spec), search])
    assert (controller.study.preview_count, controller.study.searches) == (1, ["a search"])
    controller.record_displayed([DisplayedSearch("a search")])
    assert len(controller.study.searches) == 2


def test_note_is_stored_unless_too_long(controller):
    controller.set_note(controller.spec, "baseline")
    with pytest.raises(InputError, match=f"{MAX_NOTE_LENGTH:,}"):
        controller.set_note(controller.spec, "x" * (MAX_NOTE_LENGTH + 1))
    assert controller.study.history[controller.spec.key].note == "baseline"


def test_column_metadata_is_pending_until_a_query_loads_it(session, controller):
    assert list(controller.request_available_columns(["educ", "female"])) == ["educ"]
    with pytest.raises(Pending):
        controller.request_column("female")
    assert session.resolve(lambda: controller.request_column("female")).kind == "number"


@pytest.mark.parametrize(("row_count", "is_kept"), [(1_000, True), (100_000, False)])
def test_frame_on_large_data_requests_only_the_fit_until_it_is_ready(row_count, is_kept):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(row_count, 2)), columns=["y", "x"])
    with open_session(data, "y ~ x") as session:
        controller = session.controller
        controller.study.state = replace(controller.state, spec=replace(controller.spec, terms=()))
        controller.begin_frame()
        controller.prefetch_result(id)
        controller.end_frame()
        assert controller.has_pending_prefetched == is_kept
