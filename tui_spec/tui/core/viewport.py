"""Scrolls a view's page to the lines that fit in a panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tui_spec.controller.displayed import DisplayedResult
from tui_spec.controller.work import Pending
from tui_spec.errors import InputError
from tui_spec.text.sentences import join_sentences
from tui_spec.text.spans import ELLIPSIS, Line, measure_line, measure_text, wrap_text
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.theme import LineState
from tui_spec.tui.core.view import View, ViewContext

_MIN_PAGE_WIDTH = 12  # a narrower panel shows the left part of its page
_MIN_ROWS_ABOVE_FOOTER = 3
_CAPTION_MARGIN = 2  # a border holds this many cells fewer than the page


@dataclass(frozen=True)
class Viewport:
    """The visible lines of a view."""

    view: View | None = None
    lines: Sequence[tuple[Line, LineState]] = ()
    header_height: int = 0
    caption: str = ""
    displayed: Sequence[DisplayedResult] = ()
    refresh_seconds: float | None = None


def render_page_or_error(view: View, context: ViewContext, size: PageSize) -> Page:
    """Return the page of `view`, or a page with the message of its InputError."""
    try:
        return view.render_page(context, PageSize(max(size.width, _MIN_PAGE_WIDTH), size.height))
    except InputError as error:
        return Page(wrap_text(str(error), size.width, "muted"))


def render_viewport(
    view: View,
    context: ViewContext,
    size: PageSize,
    previous: Viewport,
    *,
    has_focus: bool,
    header: Sequence[Line] = (),
    overflow_hint: str = "",
) -> Viewport:
    """Return the visible lines of `view` under `header`, or `previous` dimmed while pending.

    The caption includes `overflow_hint` if a part of the page is clipped.
    """
    try:
        if row_count := view.count_rows(context):
            view.cursor_index = min(view.cursor_index, row_count - 1)
        page_size = PageSize(size.width, max(1, size.height - len(header)))
        page = render_page_or_error(view, context, page_size)
        page = replace(page, header=[*header, *page.header])
        return _scroll_page(view, page, view.count_rows(context), size, has_focus, overflow_hint)
    except Pending:
        if previous.view is view:
            stale_lines = [(line, LineState.STALE) for line, _ in previous.lines]
            return Viewport(view, stale_lines, previous.header_height, previous.caption)
        lines: list[Line] = [*header, [("Working…", "muted")]]
        return Viewport(view, [(line, LineState.NORMAL) for line in lines])


def _scroll_page(
    view: View, page: Page, cursor_row_count: int, size: PageSize, has_focus: bool, hint: str
) -> Viewport:
    rows, row_count, height = page.rows, len(page.rows), size.height
    header = page.header[: height - bool(row_count)]
    footer = page.footer[: max(0, height - len(header) - min(row_count, _MIN_ROWS_ABOVE_FOOTER))]
    body_height = view.visible_row_count = max(1, height - len(header) - len(footer))
    cursor_index = view.cursor_index if 0 <= view.cursor_index < cursor_row_count else None
    if cursor_index is not None:
        # On its last row, the cursor scrolls the rows after it into view.
        last_index = row_count - 1 if cursor_index == cursor_row_count - 1 else cursor_index
        view.top_index = min(max(view.top_index, last_index - body_height + 1), cursor_index)
    start = view.top_index = max(0, min(view.top_index, row_count - body_height))
    stop = min(start + body_height, row_count)
    body = rows.render_range(start, stop) if isinstance(rows, LazyRows) else rows[start:stop]
    cursor_state = LineState.CURSOR if has_focus else LineState.INACTIVE_CURSOR
    lines = [(line, LineState.NORMAL) for line in header]
    lines += [
        (line, cursor_state if index == cursor_index else LineState.NORMAL)
        for index, line in enumerate(body, start)
    ]
    lines += [([], LineState.NORMAL)] * (body_height - len(body))
    lines += [(line, LineState.NORMAL) for line in footer]
    is_clipped = hint and (
        len(header) + len(body) + len(footer) < len(page.header) + row_count + len(page.footer)
        or any(_is_truncated(line, size.width) for line in (*body, *footer))
    )
    visible = range(row_count) if page.has_position_in_caption else range(start, stop)
    caption = _build_caption(
        page.caption, visible, row_count, hint if is_clipped else "", size.width
    )
    return Viewport(view, lines, len(header), caption, page.displayed, page.refresh_seconds)


def _is_truncated(line: Line, width: int) -> bool:
    has_ellipsis = any(len(text) > 1 and text.endswith(ELLIPSIS) for text, _ in line)
    return has_ellipsis or measure_line(line) > width


def _build_caption(text: str, visible: range, row_count: int, hint: str, width: int) -> str:
    """Return `text`, the scroll position and `hint`, or as many of them as fit `width`."""
    position = short_position = ""
    if len(visible) < row_count:
        short_position = f"{visible.stop:,} of {row_count:,}"
        position = f"{visible.start + 1:,}–{short_position}" if visible.start else short_position
    alternatives = ([text, position, hint], [text, position], [position, hint], [short_position])
    for parts in alternatives:
        caption = join_sentences(parts, " · ")
        if caption and measure_text(caption) <= width - _CAPTION_MARGIN:
            return caption
    return short_position or text
