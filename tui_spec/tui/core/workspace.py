"""The panels and tabs of an open dataset, and which of them has the focus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Protocol

_FULL_WIDTH_TAB_NAMES = ("Compare",)


class PanelName(StrEnum):
    """Every region of the screen. The value is the id of its widget."""

    HEADER = auto()
    ADVICE = auto()
    FOOTER = auto()
    VARIABLES = auto()
    MAIN = auto()
    FIT = auto()
    RESIDUALS = auto()
    FITTED = auto()
    SCATTER = auto()
    DIALOG = auto()


class Focusable(Protocol):
    """What the workspace needs of a view."""

    takes_focus: bool


@dataclass
class Tab[ViewT]:
    """One tab of the main panel, which shows one of its `views` at a time."""

    name: str
    views: Sequence[ViewT]
    view_index: int = 0

    @property
    def view(self) -> ViewT:
        """The view that the tab shows."""
        return self.views[self.view_index]

    @property
    def is_full_width(self) -> bool:
        """Whether the main panel fills the screen while this tab has the focus."""
        return self.name in _FULL_WIDTH_TAB_NAMES


class Workspace[ViewT: Focusable]:
    """The views of one dataset. The main panel shows the open tab."""

    def __init__(self, panels: Mapping[PanelName, ViewT], tabs: Sequence[Tab[ViewT]]) -> None:
        self.tabs, self.tab_index = tabs, 0
        self.focused_panel = PanelName.VARIABLES
        self.is_zoomed = False
        self._is_zoomed_from_variables = False
        self._panels = panels
        self._focus_order = [
            PanelName.VARIABLES,
            PanelName.MAIN,
            PanelName.FIT,
            PanelName.RESIDUALS,
        ]
        self._feature_states: dict[type, Any] = {}

    @property
    def tab(self) -> Tab[ViewT]:
        """The open tab."""
        return self.tabs[self.tab_index]

    @property
    def focused_view(self) -> ViewT:
        """The view of the focused panel."""
        return self.get_view(self.focused_panel)

    @property
    def is_focus_maximized(self) -> bool:
        """Whether the focused panel is the only visible one."""
        return self.is_zoomed or (self.tab.is_full_width and self.focused_panel is PanelName.MAIN)

    @property
    def zoom_panel(self) -> PanelName:
        """The panel that `toggle_zoom` enlarges: the focused one, or the main one for the list."""
        is_list_focused = self.focused_panel is PanelName.VARIABLES
        return PanelName.MAIN if is_list_focused else self.focused_panel

    def toggle_zoom(self) -> None:
        """Enlarge and focus `zoom_panel`, or restore the layout and the focus."""
        if not self.is_zoomed:
            self._is_zoomed_from_variables = self.focused_panel is PanelName.VARIABLES
            self.focused_panel = self.zoom_panel
        elif self._is_zoomed_from_variables and self.focused_panel is PanelName.MAIN:
            self.focused_panel = PanelName.VARIABLES
        self.is_zoomed = not self.is_zoomed

    def get_view(self, panel: PanelName) -> ViewT:
        """Return the view that `panel` shows."""
        return self.tab.view if panel is PanelName.MAIN else self._panels[panel]

    def get_feature_state[T](self, state_type: type[T]) -> T:
        """Return the instance of `state_type` that lasts while the dataset is open."""
        if state_type not in self._feature_states:
            self._feature_states[state_type] = state_type()
        return self._feature_states[state_type]

    def set_layout_panels(self, panels: Sequence[PanelName]) -> None:
        """Limit the focus to `panels`, which the terminal has room for."""
        self._focus_order = list(panels)
        if self.focused_panel not in panels:
            self.focused_panel = PanelName.VARIABLES

    def focus_view(self, view: ViewT) -> None:
        """Focus the panel that shows `view`, if one does."""
        panels = (panel for panel in self._focus_order if self.get_view(panel) is view)
        self.focused_panel = next(panels, self.focused_panel)

    def cycle_focus(self, step: int) -> None:
        """Move the focus by `step` panels."""
        order = self._focus_order
        self.focused_panel = order[(order.index(self.focused_panel) + step) % len(order)]

    def open_tab(self, tab_index: int, view_index: int | None = None) -> None:
        """Open a tab. Without `view_index`, opening the open tab shows its next view."""
        tab = self.tabs[tab_index]
        if view_index is None:
            view_index = tab.view_index + (tab_index == self.tab_index)
        self.tab_index, tab.view_index = tab_index, view_index % len(tab.views)
        takes_focus = tab.view.takes_focus or tab.is_full_width or self.is_zoomed
        self.focused_panel = PanelName.MAIN if takes_focus else PanelName.VARIABLES

    def show_view[T](self, view_type: type[T]) -> T:
        """Open and return the view of `view_type`. Raise LookupError if no tab has one."""
        for tab_index, tab in enumerate(self.tabs):
            for view_index, view in enumerate(tab.views):
                if isinstance(view, view_type):
                    self.open_tab(tab_index, view_index)
                    return view
        raise LookupError(f"No tab has a view of type {view_type.__name__}.")
