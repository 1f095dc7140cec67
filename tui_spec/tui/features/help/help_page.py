"""The help: one screen of keys and one topic at a time, and a search of all the others."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import batched
from typing import override

from tui_spec.text.layout import join_columns
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.text.spans import Line, measure_line, measure_text, pad_line, wrap_text
from tui_spec.tui.components.menu import MenuItem
from tui_spec.tui.components.prose import MAX_PROSE_WIDTH, wrap_texts
from tui_spec.tui.core.command import BoundCommand, Command, bind_enabled_commands
from tui_spec.tui.core.page import HelpTopic, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext, declare_dismiss_command
from tui_spec.tui.core.workspace import PanelName
from tui_spec.tui.features.help.search import (
    SearchEntry,
    SearchMenu,
    build_command_entry,
    format_detail,
)

_COLUMN_GAP = 2
# The global commands that the help lists after those of the view.
_VARIABLE_LIST_COMMAND_IDS = (
    "model.toggle_term",
    "model.set_outcome",
    "model.transform",
    "model.toggle_categorical",
    "variables.find",
    "variables.show_scatter",
    "bias.toggle_focus",
    "model.edit_formula",
    "model.open_menu",
    "model.undo",
    "comparison.toggle_pin",
    "export.open",
    "navigation.next_panel",
    "help.open_palette",
)
_PANEL_COMMAND_IDS = ("navigation.next_panel", "navigation.toggle_zoom", "help.open_palette")
_MOVEMENT_TOPIC = HelpTopic(
    "Moving around the screen",
    "",
    build_sentence(
        t"The arrow keys move the cursor, as do {'j':key}, {'k':key}, {'page up':key}, "
        t"{'page down':key}, {'home':key} and {'end':key}. The keys {'1':key} to {'5':key} open "
        t"the tabs, and pressing one again shows that tab's next view. {'tab':key} moves to the "
        t"next panel, {'z':key} enlarges it, and {'esc':key} returns to the variable list. You "
        t"can also click and scroll with the mouse."
    ),
)


class HelpDialog(View):
    """Shows `commands` above one of `topics`. The search covers `all_topics` and every key."""

    def __init__(
        self,
        subject: str,
        commands: Sequence[BoundCommand],
        topics: Sequence[HelpTopic],
        all_topics: Sequence[HelpTopic],
    ) -> None:
        self.title = f"Help · {subject}"
        self._commands, self._topics, self._all_topics = commands, topics, all_topics
        self._topic_index = 0

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        topic_lines, caption = list[Line](), ""
        if self._topics:
            topic_lines = render_topic(self._topics[self._topic_index], size.width)
        if (topic_count := len(self._topics)) > 1:
            next_topic = self._topics[(self._topic_index + 1) % topic_count]
            caption = f"topic {self._topic_index + 1} of {topic_count} · → {next_topic.title}"
        # The layout of the keys suits the longest topic, so that it is the same for all of them.
        topic_heights = (len(render_topic(topic, size.width)) + 1 for topic in self._topics)
        key_lines = _render_described_keys(self._commands, size.width)
        if len(key_lines) + max(topic_heights, default=0) > size.height:
            key_lines = _render_key_grid(self._commands, size.width)
        separator: list[Line] = [[]] if key_lines and topic_lines else []
        return Page([*key_lines, *separator, *topic_lines], caption=caption)

    def _cycle_topic(self, step: int) -> None:
        self._topic_index = (self._topic_index + step) % len(self._topics)
        self.top_index = 0

    def _show_topic(self, topic: HelpTopic, subject: str) -> None:
        self.title, self._commands, self._topics = f"Help · {subject}", (), [topic]
        self._topic_index = self.top_index = 0

    def _open_search(self, context: ViewContext) -> None:
        entries = []
        for location, command in _list_all_keys(context):
            title = command.title if isinstance(command.title, str) else command.description
            show_key = partial(self._show_topic, _describe_key(command, title, location), "keys")
            label = f"{title} ({location})" if location else title
            entries.append(build_command_entry(command, label, show_key))
        for topic in (_MOVEMENT_TOPIC, *self._all_topics):
            show_topic = partial(self._show_topic, topic, "topics")
            detail = format_detail("topic", f"{topic.interpretation} {topic.limitations}")
            # A topic outranks a key when a word of its title is the whole query.
            keywords = [topic.title, *topic.title.split()]
            entries.append(SearchEntry(MenuItem(topic.title, show_topic, detail=detail), keywords))
        context.open_dialog(SearchMenu("Help · search all keys and topics", entries))

    commands = (
        Command(
            "help.next_topic", "right space", "next topic", "Show the next topic.",
            lambda view, _: view._cycle_topic(1),
            is_enabled=lambda view, _: len(view._topics) > 1, in_footer=True,
        ),
        Command(
            "help.previous_topic", "left", "previous topic", "Show the previous topic.",
            lambda view, _: view._cycle_topic(-1), is_enabled=lambda view, _: len(view._topics) > 1,
        ),
        Command(
            "help.search", "/", "search all keys and topics", "Search all keys and topics.",
            _open_search, in_footer=True,
        ),
        declare_dismiss_command("help.dismiss", "escape ? q", "Close the help."),
    )  # fmt: skip


def render_topic(topic: HelpTopic, width: int) -> list[Line]:
    """Return the title, the formula and the paragraphs of `topic`, wrapped to `width`."""
    width = min(width, MAX_PROSE_WIDTH)
    return [
        *wrap_text(topic.title, width, "strong"),
        *wrap_texts(topic.formula.split("\n"), width, "accent"),
        *wrap_text(topic.interpretation, width),
        *wrap_text(topic.limitations, width, "muted"),
    ]


def _render_described_keys(commands: Sequence[BoundCommand], width: int) -> list[Line]:
    key_width = max((measure_text(bound.command.key_label) for bound in commands), default=0)
    key_width += _COLUMN_GAP
    return [
        line
        for bound in commands
        for line in join_columns(
            [[(bound.command.key_label, "key")]],
            wrap_text(bound.command.description, width - key_width),
            key_width,
        )
    ]


def _render_key_grid(commands: Sequence[BoundCommand], width: int) -> list[Line]:
    """Return the key and the title of each of `commands`, in the most columns that fit `width`."""
    cells: list[Line] = [[(b.command.key_label, "key"), (f" {b.title}", "")] for b in commands]
    for column_count in range(len(cells), 0, -1):
        widths = [
            max(map(measure_line, cells[index::column_count])) + _COLUMN_GAP
            for index in range(column_count)
        ]
        if sum(widths) - _COLUMN_GAP <= width or column_count == 1:
            widths[-1] -= _COLUMN_GAP
            return [
                [span for pair in zip(row, widths, strict=False) for span in pad_line(*pair)]
                for row in batched(cells, column_count, strict=False)
            ]
    return []


def _list_all_keys(context: ViewContext) -> list[tuple[str, Command]]:
    """Return each command with the view that it applies in, which is "" for a global one."""
    return [("", command) for command in context.command_table.global_commands] + [
        (f"{tab.name}: {view.title}", command)
        for tab in context.workspace.tabs
        for view in tab.views
        for command in view.commands
        if isinstance(command, Command)
    ]


def _describe_key(command: Command, title: str, location: str) -> HelpTopic:
    if command.keys:
        suffix = f" in {location}" if location else ""
        usage = build_sentence(t"Close the help, and press {command.key_label:key}{suffix}.")
    else:
        usage = build_sentence(t"Close the help, press {'ctrl+p':key} and type “{title}”.")
    return HelpTopic(title, "", join_sentences([command.description, usage]))


def _select_keys(commands: Iterable[BoundCommand]) -> list[BoundCommand]:
    """Return the first of `commands` for each key, which is the one that the key runs."""
    commands_by_key: dict[str, BoundCommand] = {}
    for bound in commands:
        if bound.command.keys and bound.command.description:
            commands_by_key.setdefault(bound.command.key_label, bound)
    return list(commands_by_key.values())


def _show_help(context: ViewContext, all_topics: Sequence[HelpTopic]) -> None:
    workspace = context.workspace
    view, tab = workspace.focused_view, workspace.tab
    command_ids: Sequence[str] = _PANEL_COMMAND_IDS
    topics = list(view.get_topics(context))
    if workspace.focused_panel is PanelName.VARIABLES and workspace.tab_index == 0:
        command_ids = _VARIABLE_LIST_COMMAND_IDS
        topics += tab.view.get_topics(context)
    elif workspace.focused_panel is PanelName.VARIABLES:  # the open tab receives its keys too
        view, topics = tab.view, [*tab.view.get_topics(context), *topics]
    if view is tab.view and len(tab.views) > 1:
        command_ids = ("navigation.next_view", *command_ids)
    global_commands = map(context.command_table.get_command, command_ids)
    commands = [*view.bind_commands(context), *bind_enabled_commands(global_commands, context)]
    context.open_dialog(
        HelpDialog(view.get_title(context), _select_keys(commands), topics, all_topics)
    )


def _show_dialog_help(view: View, context: ViewContext, all_topics: Sequence[HelpTopic]) -> None:
    commands, topics = _select_keys(view.bind_commands(context)), view.get_topics(context)
    context.open_dialog(HelpDialog(view.get_title(context), commands, topics, all_topics))


def build_help_command(all_topics: Sequence[HelpTopic]) -> Command:
    """Return the global help command, whose search covers `all_topics`."""
    return Command(
        "help.show", "?", "help", "Explain the focused panel, and search all keys and topics.",
        partial(_show_help, all_topics=all_topics), in_footer=True,
    )  # fmt: skip


def build_dialog_help_command(all_topics: Sequence[HelpTopic]) -> Command:
    """Return the help command of dialogs, whose search covers `all_topics`."""
    return Command(
        "help.show_for_dialog", "?", "help", "Explain this dialog.",
        partial(_show_dialog_help, all_topics=all_topics),
        is_enabled=lambda view, _: view.initial_text is None,
        in_footer=lambda view, context: bool(view.get_topics(context)),
    )  # fmt: skip
