"""A bar that fills from left to right along a visible track."""

from tui_spec.text.layout import render_bar
from tui_spec.text.spans import Line


def render_progress_bar(fraction: float, width: int, track_character: str) -> Line:
    """Return `width` cells: a bar for `fraction` of them, and `track_character` for the rest."""
    bar = render_bar(fraction, width)
    return [(bar, "accent"), (track_character * (width - len(bar)), "muted")]
