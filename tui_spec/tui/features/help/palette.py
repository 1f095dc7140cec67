"""The palette, which finds any active command, any view and any statistic."""

from tui_spec.tui.core.command import BoundCommand, Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.help.destinations import iterate_statistic_entries, iterate_view_entries
from tui_spec.tui.features.help.search import SearchMenu, build_command_entry


def _open_palette(context: ViewContext) -> None:
    commands_by_id: dict[str, BoundCommand] = {}
    for bound in context.list_active_commands():
        commands_by_id.setdefault(bound.command.id, bound)
    del commands_by_id[PALETTE_COMMAND.id]
    entries = [
        *(build_command_entry(b.command, b.title, b.run) for b in commands_by_id.values()),
        *iterate_view_entries(context),
        *iterate_statistic_entries(context),
    ]
    context.open_dialog(SearchMenu("Commands · type a term, or a Stata or R command", entries))


PALETTE_COMMAND = Command(
    "help.open_palette", "ctrl+p", "commands", "Find any command, view or statistic by name.",
    _open_palette, in_footer=True,
)  # fmt: skip
