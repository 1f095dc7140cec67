"""The two themes, the color of each style in them, and the saved preference."""

from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from rich.style import Style as RichStyle
from textual.theme import Theme

from tui_spec.study.filesystem import get_state_directory
from tui_spec.text.styles import GROUP_STYLES, Style

_PREFERENCE_FILE_NAME = "theme"


class LineState(Enum):
    """What overrides the styles of a whole line."""

    NORMAL = auto()
    CURSOR = auto()
    INACTIVE_CURSOR = auto()  # in a panel without the focus
    STALE = auto()  # of an earlier model


@dataclass(frozen=True)
class ThemeColors:
    """The colors of a theme. A field named like a style is the color of that style."""

    background: str
    text: str
    muted: str
    border: str
    highlight: str  # the background of an inactive cursor and of the line editor
    accent: str
    secondary: str
    good: str
    warn: str
    bad: str
    fill: str  # histogram bars
    name: str
    groups: tuple[str, ...]  # one for each of GROUP_STYLES


THEME_COLORS = {
    "dark": ThemeColors(
        "#12161d", "#dde2ea", "#8d97a8", "#4b566a", "#273040",
        "#62b3f5", "#f5b85c", "#6fd49a", "#f5b85c", "#ff8080", "#3470ad", "#c9aef7",
        ("#62b3f5", "#f5a142", "#5fd7a7", "#f283bd", "#e8e06a", "#b49cf5"),
    ),
    "light": ThemeColors(
        "#fcfcfa", "#1f2630", "#636c7a", "#a4acb8", "#e2e8f0",
        "#1464b4", "#b85c00", "#15783f", "#9a5b00", "#c02626", "#8fbdea", "#6f3bb0",
        ("#1464b4", "#c85200", "#00805c", "#b8307f", "#7d7000", "#6f3bb0"),
    ),
}  # fmt: skip

THEMES = [
    Theme(
        name,
        primary=colors.accent,
        foreground=colors.text,
        background=colors.background,
        surface=colors.background,
        dark=name == "dark",
        variables={"frame": colors.border, "highlight": colors.highlight, "muted": colors.muted},
    )
    for name, colors in THEME_COLORS.items()
]


@cache
def get_rich_style(theme_name: str, style: Style, state: LineState) -> RichStyle:
    """Return the terminal attributes of `style` in a line whose state is `state`."""
    colors = THEME_COLORS[theme_name]
    if state is LineState.CURSOR or (style == "selected" and state is LineState.NORMAL):
        # Reverse video is visible in a terminal without colors.
        return RichStyle(color=colors.accent, bgcolor=colors.background, reverse=True, bold=True)
    background = colors.highlight if state is LineState.INACTIVE_CURSOR else colors.background
    if state is LineState.STALE:
        return RichStyle(color=colors.muted, bgcolor=background, dim=True)
    if style == "over":
        return RichStyle(color=colors.secondary, bgcolor=colors.fill, bold=True)
    if style in GROUP_STYLES:
        return RichStyle(color=colors.groups[GROUP_STYLES.index(style)], bgcolor=background)
    if style == "name":  # without colors, a name is italic and a key is bold
        return RichStyle(color=colors.name, bgcolor=background, italic=True)
    color = colors.accent if style == "key" else getattr(colors, style, colors.text)
    return RichStyle(color=color, bgcolor=background, bold=style in ("strong", "key") or None)


def load_theme_name() -> str:
    """Return the saved theme, or "dark" if there is none."""
    with suppress(OSError, UnicodeError):
        name = (get_state_directory() / _PREFERENCE_FILE_NAME).read_text().strip()
        if name in THEME_COLORS:
            return name
    return "dark"


def save_theme_name(name: str) -> None:
    """Save `name` for later runs, ignoring a failure to write."""
    with suppress(OSError):
        get_state_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        (get_state_directory() / _PREFERENCE_FILE_NAME).write_text(name)
