"""Rendering changes nothing, and the app records what a frame displays after the paint."""

import time
from copy import copy

import pytest

from tests.tui.app_driver import LARGE_SIZE, run_explorer
from tui_spec.controller.displayed import DisplayedFit, DisplayedPreview
from tui_spec.formula.terms import parse_term
from tui_spec.tui.core.workspace import PanelName


def capture_state(context):
    study = context.controller.study
    stacks = copy(study.undo_stack), copy(study.redo_stack)
    return study.create_snapshot(), stacks, list(context.dialogs), context.message


def render_until_complete(screen):
    """Return a frame whose queries all have results. The event loop does not run meanwhile."""
    controller, deadline = screen.controller, time.monotonic() + 60
    while True:
        controller.begin_frame()
        has_fit, fit_queries = not controller.has_pending_required, copy(controller._required)
        frame = screen.app._painter.render_frame(screen.app.size.region)
        if has_fit and controller._required == fit_queries and not controller._prefetched:
            return frame
        assert time.monotonic() < deadline
        controller.submit_queries()
        time.sleep(0.002)


def toggle_term(controller, name):
    controller.update_state(spec=controller.spec.toggle_term(parse_term(name, controller.dataset)))


def test_rendering_any_view_leaves_study_undo_stack_and_dialogs_unchanged():
    def render_every_view():
        context, workspace = screen.context, screen.context.workspace
        context.controller.has_previews = True
        toggle_term(context.controller, "married")
        expected = capture_state(context)
        for tab_index, tab in enumerate(workspace.tabs):
            for view_index in range(len(tab.views)):
                workspace.open_tab(tab_index, view_index)
                render_until_complete(screen)
                assert capture_state(context) == expected, tab.view.title

    with run_explorer("wage1", size=LARGE_SIZE) as screen:
        screen.press("p").select_variable("female").call_in_app(render_every_view)


@pytest.mark.parametrize(
    "command_id",
    [
        "diagnostics.rank_functional_forms",
        "hypotheses.test_terms",
        "search.open_curve",
        "search.open_best_subsets",
        "export.open",
        "variables.show_scatter",
        "data_browser.open",
        "help.show",
    ],
)
def test_rendering_a_dialog_leaves_study_undo_stack_and_dialogs_unchanged(command_id):
    def render_dialog():
        toggle_term(screen.controller, "married")
        screen.context.run_command(command_id)
        expected = capture_state(screen.context)
        assert PanelName.DIALOG in render_until_complete(screen)
        assert capture_state(screen.context) == expected

    with run_explorer("wage1") as screen:
        screen.call_in_app(render_dialog)


def test_rendering_an_unfittable_model_does_not_roll_it_back():
    def render_rejected_model():
        screen.controller.update_spec(excluded_rows=tuple(range(526)))
        expected = capture_state(screen.context)
        render_until_complete(screen)
        assert capture_state(screen.context) == expected

    with run_explorer("wage1") as screen:
        screen.call_in_app(render_rejected_model)
        assert screen.press().controller.spec.excluded_rows == ()


def test_displayed_fit_and_previews_are_recorded_by_showing_the_frame():
    def render_and_show():
        study = screen.controller.study
        screen.controller.has_previews = True
        toggle_term(screen.controller, "married")
        frame = render_until_complete(screen)
        (fit,) = frame[PanelName.HEADER].viewport.displayed
        previews = frame[PanelName.VARIABLES].viewport.displayed
        assert isinstance(fit, DisplayedFit) and isinstance(previews[0], DisplayedPreview)
        assert "2 models tried" in str(frame[PanelName.HEADER].viewport.lines)
        assert (study.model_count, study.preview_count) == (1, 0)
        screen.app._painter.show_frame(frame)
        assert (study.model_count, study.preview_count) == (2, len(previews))

    with run_explorer("wage1", size=LARGE_SIZE) as screen:
        screen.call_in_app(render_and_show)


def test_hidden_views_request_nothing():
    with run_explorer("wage1") as screen:
        screen.toggle_terms("female")
        assert not screen.controller._scheduler._plot_results
        assert screen.resize_terminal(*LARGE_SIZE).controller._scheduler._plot_results
