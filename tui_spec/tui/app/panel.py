"""The widget that shows a viewport, and refreshes only the lines that changed."""

from typing import override

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.sentences import list_spans
from tui_spec.text.spans import Line, pad_line
from tui_spec.text.styles import Style
from tui_spec.tui.app.dispatcher import InputDispatcher
from tui_spec.tui.core.page import PageSize
from tui_spec.tui.core.theme import LineState, get_rich_style
from tui_spec.tui.core.viewport import Viewport
from tui_spec.tui.core.workspace import PanelName

_UNFRAMED_PANELS = (PanelName.HEADER, PanelName.ADVICE, PanelName.FOOTER)
_STYLES_WITH_BACKGROUND = ("over", "selected")
_WHEEL_ROW_COUNT = 3


class Panel(Widget):
    """One region of the screen."""

    ALLOW_SELECT = False

    def __init__(self, name: PanelName, dispatcher: InputDispatcher) -> None:
        self._is_framed = name not in _UNFRAMED_PANELS
        super().__init__(id=name.value, classes="framed" if self._is_framed else "")
        self.viewport = Viewport()
        self.display = False
        self._dispatcher = dispatcher
        self._assigned_region: Region | None = None
        self._title: Content | None = None
        self._painted_lines: list[tuple[Line, LineState]] = []
        self._page_size, self._theme_name = PageSize(0, 0), ""

    def get_page_size(self, region: Region) -> PageSize:
        """Return the size of `region` inside the border and one column of padding."""
        border = 2 if self._is_framed else 0
        return PageSize(max(1, region.width - border - 2), max(1, region.height - border))

    def set_region(self, region: Region | None) -> None:
        """Move the panel to `region`, or hide it for None."""
        if region != self._assigned_region:
            self._assigned_region = region
            self.display = region is not None
            if region is not None:
                self.styles.offset = region.offset
                self.styles.width, self.styles.height = region.size

    def show_viewport(self, viewport: Viewport, title: Content, has_focus: bool) -> None:
        """Show `viewport`. Call `set_region` first."""
        assert self._assigned_region is not None
        width, height = size = self.get_page_size(self._assigned_region)
        self.set_class(has_focus, "-focused")
        if self._is_framed and not (self._title and title.is_same(self._title)):
            self.border_title = self._title = title
        if self._is_framed and viewport.caption != self.viewport.caption:
            self.border_subtitle = Content.assemble(
                *(
                    (escape_control_characters(text), "$primary bold" if style == "key" else "")
                    for text, style in list_spans(viewport.caption)
                )
            )
        self.viewport = viewport
        lines = list(viewport.lines[:height])
        lines += [([], LineState.NORMAL)] * (height - len(lines))
        previous_lines, self._painted_lines = self._painted_lines, lines
        if (size, self.app.theme) != (self._page_size, self._theme_name):
            self._page_size, self._theme_name = size, self.app.theme
            self.refresh()
        elif changed_rows := [y for y in range(height) if lines[y] != previous_lines[y]]:
            self.refresh(*(Region(0, y, width + 2, 1) for y in changed_rows))

    @override
    def render_line(self, y: int) -> Strip:
        """Return line `y` for Textual's compositor."""
        if y >= len(self._painted_lines):
            return Strip.blank(self.size.width, self.rich_style)
        line, state = self._painted_lines[y]
        # Spaces take the style of the preceding run, which saves escape sequences.
        texts, styles = [" "], list[Style]([""])
        for text, style in [*pad_line(line, self._page_size.width), (" ", "")]:
            has_background = (
                style in _STYLES_WITH_BACKGROUND or styles[-1] in _STYLES_WITH_BACKGROUND
            )
            if style == styles[-1] or not text or (text.isspace() and not has_background):
                texts[-1] += text
            else:
                texts.append(text)
                styles.append(style)
        return Strip(
            Segment(escape_control_characters(text), get_rich_style(self._theme_name, style, state))
            for text, style in zip(texts, styles, strict=True)
        ).simplify()

    def on_click(self, event: events.Click) -> None:
        """Submit the click in the coordinates of the page."""
        offset, view = event.get_content_offset(self), self.viewport.view
        if view is not None and "@click" not in event.style.meta:
            row = -1 if offset is None else offset.y - self.viewport.header_height
            column = -1 if offset is None else offset.x - 1
            row += view.top_index if row >= 0 else 0
            self._dispatcher.submit_click(view, row, column, event.chain == 2)

    def on_mouse_scroll_down(self) -> None:
        """Move the cursor down."""
        self._submit_scroll(_WHEEL_ROW_COUNT)

    def on_mouse_scroll_up(self) -> None:
        """Move the cursor up."""
        self._submit_scroll(-_WHEEL_ROW_COUNT)

    def _submit_scroll(self, step: int) -> None:
        if self.viewport.view is not None:
            self._dispatcher.submit_scroll(self.viewport.view, step)
