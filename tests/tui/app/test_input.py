"""The mouse, and keys that arrive before a frame."""

import threading

import numpy as np
import pandas as pd

from tests.tui.app_driver import make_key_events, run_explorer
from tui_spec.controller import controller
from tui_spec.tui.app import context


def test_clicks_toggle_terms_open_tabs_and_run_footer_commands():
    with run_explorer("wage1") as screen:
        assert screen.click_text("○ female").find_line("tenure + female")
        assert screen.click_text("2 Why").find_line("long, after")
        assert screen.click_text("M model").find_line("Sample lock")


def test_keys_typed_before_first_render_of_view_are_applied():
    with run_explorer("edu_inc") as screen:
        assert screen.type_ahead("3", "right", "right").find_line("r = 0.70")
        assert screen.toggle_terms("kl6").type_ahead("2", "right").find_line("we rose by")
        assert screen.type_ahead("2", "2", "<", ">").find_line("The bias is upward")


def send_keys(screen, *keys):
    """Send `keys` without waiting for the screen."""
    for event in make_key_events(keys):
        screen.run_coroutine(screen.app.on_event(event))


def test_click_on_header_runs_commands_and_click_outside_dialog_dismisses_it():
    with run_explorer("wage1") as screen:
        assert screen.click_text("log(wage) ~").context.editor.text.startswith("log(wage) ~")
        assert not screen.click_text("N = 526").context.dialogs
        assert screen.click_text("N = 526").find_line("open a dataset")


def test_double_click_runs_default_command_of_view():
    with run_explorer("hprice1", "price ~ lotsize + sqrft + bdrms") as screen:
        assert screen.press("X").click_text(" 77 ", times=2).find_line("row 77 of 88")


def test_keys_wait_in_order_while_a_command_waits_for_a_column(monkeypatch):
    may_load, load_metadata = threading.Event(), controller.load_column_metadata

    def load_after_delay(*arguments):
        assert may_load.wait(30)
        load_metadata(*arguments)

    data = pd.DataFrame(np.random.default_rng(0).standard_normal((30, 60))).add_prefix("v")
    with run_explorer(data, "v0 ~ v1") as screen:
        monkeypatch.setattr(controller, "load_column_metadata", load_after_delay)
        send_keys(screen, "end", "space", "up", "space")
        assert screen.controller.spec.formula == "v0 ~ v1"
        may_load.set()
        assert screen.press().controller.spec.formula == "v0 ~ v1 + v59 + v58"


def test_keys_typed_during_a_load_are_applied_unless_it_is_stopped(monkeypatch):
    may_load, load_session = threading.Event(), context.load_session

    def load_after_delay(*arguments):
        assert may_load.wait(30)
        return load_session(*arguments)

    with run_explorer("wage1", "wage ~ educ") as screen:
        monkeypatch.setattr(context, "load_session", load_after_delay)
        send_keys(screen, "o", "enter", "i", "escape", "escape")
        assert screen.press().controller.spec.formula == "wage ~ educ"
        send_keys(screen, "o", "enter", "i")
        may_load.set()
        assert screen.press().controller.dataset.name != "wage1"
        assert not screen.controller.spec.intercept


def test_unexpected_exception_in_command_is_displayed_and_keeps_the_study(monkeypatch):
    with run_explorer("wage1") as screen:
        monkeypatch.delattr(screen.context, "report_fault")
        monkeypatch.setattr(screen.controller, "undo_change", lambda: 1 / 0)
        assert screen.press("u").find_line("tui-spec has a fault: ZeroDivisionError")
        assert screen.toggle_terms("female").find_line("2 models tried")
