"""The settings menu."""

from tests.tui.app_driver import run_explorer


def test_theme_persists_between_runs():
    with run_explorer("food") as screen:
        screen.press("ctrl+p", ["theme"], "enter")
    with run_explorer("food") as screen:
        assert screen.app.theme == "light"
