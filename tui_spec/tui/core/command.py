"""Commands, from which the keys, the mouse, the footer, the help and the palette are derived."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

_KEY_LABELS = {"escape": "esc", "left": "←", "right": "→", "up": "↑", "down": "↓"}


def _is_always_enabled(*_: object) -> bool:
    return True


@dataclass(frozen=True)
class Command:
    """A static declaration. Its callables take `(context)`, or `(view, context)` for a view's.

    A `handler` that raises Pending is called again when the result is ready, and later input waits
    for it. It must therefore request its results before it changes anything.
    """

    id: str
    keys: str  # characters or Textual key names, separated by spaces; empty for the palette only
    title: str | Callable[..., str]
    description: str
    handler: Callable[..., object]
    _: KW_ONLY
    synonyms: tuple[str, ...] = ()  # further words by which the palette finds it
    is_enabled: Callable[..., bool] = _is_always_enabled
    in_footer: bool | Callable[..., bool] = False
    is_default: bool = False  # a double click on a row of the view runs it

    @cached_property
    def key_names(self) -> tuple[str, ...]:
        """Each key of `keys`."""
        return tuple(self.keys.split())

    @cached_property
    def key_label(self) -> str:
        """The first key, as the screen shows it."""
        key = self.keys.partition(" ")[0]
        return _KEY_LABELS.get(key, key.replace("ctrl+", "^"))


@dataclass(frozen=True)
class CommandReference:
    """Lists the global command `id` among a view's commands. `in_footer` overrides its own."""

    id: str
    in_footer: bool | Callable[..., bool] | None = None  # a callable takes `(context)`


@dataclass(frozen=True)
class BoundCommand:
    """A command with the arguments that its callables take."""

    command: Command
    arguments: tuple[object, ...] = ()

    @property
    def title(self) -> str:
        """The title in the current state."""
        title = self.command.title
        return title if isinstance(title, str) else title(*self.arguments)

    @property
    def is_in_footer(self) -> bool:
        """Whether the footer should offer the command in the current state."""
        in_footer = self.command.in_footer
        return in_footer if isinstance(in_footer, bool) else bool(in_footer(*self.arguments))

    def run(self) -> None:
        """Call the handler."""
        self.command.handler(*self.arguments)


def bind_enabled_commands(commands: Iterable[Command], *arguments: object) -> list[BoundCommand]:
    """Return those of `commands` that are enabled for `arguments`, bound to them."""
    return [
        BoundCommand(command, arguments) for command in commands if command.is_enabled(*arguments)
    ]


class CommandTable:
    """The commands that belong to no single view."""

    def __init__(
        self,
        global_commands: Sequence[Command],
        dialog_commands: Sequence[Command] = (),
        internal_commands: Sequence[Command] = (),
    ) -> None:
        """Raise ValueError if two commands have one id, or two global ones have one key.

        `global_commands` is in the palette's order. `dialog_commands` apply to every dialog, and
        take `(view, context)`. `internal_commands` are run only by id, with further arguments.
        """
        self.global_commands, self.dialog_commands = global_commands, dialog_commands
        commands = [*self.global_commands, *internal_commands]
        _check_unique("id", [command.id for command in (*commands, *dialog_commands)])
        _check_unique("key", [key for command in commands for key in command.key_names])
        self._commands_by_id = {command.id: command for command in commands}

    def get_command(self, command_id: str) -> Command:
        """Return the global or internal command `command_id`. Raise KeyError if there is none."""
        return self._commands_by_id[command_id]


def _check_unique(kind: str, values: list[str]) -> None:
    if duplicates := sorted({value for value in values if values.count(value) > 1}):
        raise ValueError(f"Each command {kind} must be unique; got duplicates {duplicates}.")
