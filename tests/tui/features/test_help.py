"""The help page and its search."""

import pytest

from tests.tui.app_driver import run_explorer
from tui_spec.tui.bootstrap import load_help_topics
from tui_spec.tui.features.help.help_page import render_topic


def assert_every_topic_fits(screen):
    """Page through the open help, and fail if it can scroll on any topic."""
    dialog, titles = screen.context.dialogs[-1], set()
    for _ in range(max(1, len(dialog._topics))):
        assert screen.press("down").context.dialogs[-1].top_index == 0, screen.text
        titles.add(screen.press("right").text)
    assert len(titles) == max(1, len(dialog._topics))
    screen.press("escape")


def test_first_help_screen_has_keys_and_explanation():
    with run_explorer("wage1") as screen:
        text = screen.press("?").text
        assert all(part in text for part in ("f formula", "x export", "● in the model", "/ search"))
        assert screen.press("right").find_line("Reading the coefficient table")


def test_help_of_every_panel_and_view_fits_80_by_24():
    with run_explorer("wage1") as screen:
        for _ in range(4):
            assert_every_topic_fits(screen.press("?"))
            screen.press("tab")
        for tab in screen.context.workspace.tabs:
            for view in tab.views:
                screen.context.workspace.show_view(type(view))
                assert_every_topic_fits(screen.press("?"))


@pytest.mark.parametrize("key", "dxbCHs")
def test_help_of_dialog_fits_80_by_24(key):
    with run_explorer("wage1") as screen:
        assert_every_topic_fits(screen.press(key, "?"))


def test_topics_are_short_and_in_full_sentences():
    for topic in load_help_topics():
        assert len(render_topic(topic, 76)) <= 12, topic.title
        for text in filter(None, (topic.interpretation, topic.limitations)):
            assert text[0].isupper() and text.endswith("."), topic.title


def test_help_starts_with_statistic_at_cursor():
    with run_explorer("wage1") as screen:
        assert screen.run_palette_item("aic").press("?").find_line("Information criteria")


def test_help_search_finds_topic_and_key_of_another_view():
    with run_explorer("wage1") as screen:
        assert screen.press("?", "/", ["leverage"], "enter").find_line("h = xᵢ′(X′X)⁻¹xᵢ")
        assert screen.press("/", ["stars"], "enter").find_line("press P in Compare")
        assert not screen.press("escape").context.dialogs


def test_help_search_lists_every_global_key_and_topic():
    with run_explorer("wage1") as screen:
        items = screen.press("?", "/").context.dialogs[-1].items
        commands = screen.context.command_table.global_commands
        assert {topic.title for topic in load_help_topics()} <= {item.label for item in items}
        key_labels = {item.detail.split()[0] for item in items}
        assert {command.key_label for command in commands if command.keys} <= key_labels


def test_help_in_dialog_lists_its_commands():
    with run_explorer("wage1", size=(100, 40)) as screen:
        assert screen.press("x", "?").find_line("Exporting tables")
        assert screen.find_line("│ c ")
        assert not screen.press("q", "q").context.dialogs
