"""Shortens wrapped text to a number of lines, with a sign that it continues."""

from collections.abc import Sequence

from tui_spec.text.spans import ELLIPSIS, Line, truncate_line


def limit_lines(lines: Sequence[Line], max_count: int, width: int) -> list[Line]:
    """Return at most `max_count` of `lines`. If there were more, the last ends in an ellipsis."""
    kept = list(lines[:max_count])
    if 0 < max_count < len(lines):
        kept[-1] = truncate_line([*kept[-1], (ELLIPSIS, "muted")], width)
    return kept
