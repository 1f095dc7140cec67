"""What the features contribute to the app."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tui_spec.controller.events import ControllerEvent
from tui_spec.tui.core.command import CommandTable
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.workspace import Workspace

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_spec.controller.controller import Controller


@dataclass(frozen=True)
class FeatureSet:
    """The commands, the views and the event handlers of all features."""

    command_table: CommandTable
    create_workspace: Callable[[Controller], Workspace[View]]
    event_handlers: Sequence[Callable[[ViewContext, ControllerEvent], object]]
