"""What a view renders, and what the help says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tui_spec.controller.displayed import DisplayedResult
from tui_spec.text.spans import Line


class PageSize(NamedTuple):
    """The cells available to a view."""

    width: int
    height: int


@dataclass(frozen=True)
class LazyRows:
    """Rows that are too many to render. `render_range(start, stop)` returns the visible ones."""

    row_count: int
    render_range: Callable[[int, int], Sequence[Line]]

    def __len__(self) -> int:
        return self.row_count


@dataclass(frozen=True)
class Page:
    """Rows that scroll between a fixed header and footer."""

    rows: Sequence[Line] | LazyRows = ()
    header: Sequence[Line] = ()
    footer: Sequence[Line] = ()
    caption: str = ""  # in the bottom border
    displayed: Sequence[DisplayedResult] = ()  # recorded in the study after the paint
    refresh_seconds: float | None = None  # the delay of the next frame, for an animation
    has_position_in_caption: bool = False  # if so, the scroll position is not appended


@dataclass(frozen=True)
class HelpTopic:
    """The help on one statistic or view."""

    title: str
    formula: str = ""
    interpretation: str = ""
    limitations: str = ""
