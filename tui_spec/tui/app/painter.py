"""Renders the visible views into a frame, and shows it in the panels."""

from dataclasses import dataclass
from typing import override

from textual.content import Content
from textual.geometry import Region

from tui_spec.controller.work import Pending
from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.sentences import build_sentence, get_first_line
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.app.context import AppContext, StatusMessage
from tui_spec.tui.app.dispatcher import InputDispatcher
from tui_spec.tui.app.footer import FooterView
from tui_spec.tui.app.layout import HEADER_HEIGHT, arrange_panels, compute_dialog_region
from tui_spec.tui.app.line_input import LineInput
from tui_spec.tui.app.panel import Panel
from tui_spec.tui.app.tab_bar import render_tab_titles, render_view_titles
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.viewport import Viewport, render_page_or_error, render_viewport
from tui_spec.tui.core.workspace import PanelName

_ZOOM_HINT = build_sentence(t"{'z':key} zoom")
_SUMMARY_HINT = build_sentence(t"{'!':key} all")


@dataclass(frozen=True)
class RenderedPanel:
    """One panel of a frame."""

    view: View
    region: Region
    viewport: Viewport


type ScreenFrame = dict[PanelName, RenderedPanel]


class _MessageView(View):
    def __init__(self, message: StatusMessage | None) -> None:
        self._message = message

    def wrap_message(self, width: int) -> list[Line]:
        if self._message is None:
            return []
        text = get_first_line(self._message.text)  # only a prompt shows the excerpt after it
        if self._message.is_error:
            return wrap_text("! " + text, width, "bad")
        return wrap_text(text, width, "good")

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        return Page(self.wrap_message(size.width))


class ScreenPainter:
    """Owns the panels. A view that has no region is not rendered, so it requests nothing."""

    def __init__(self, context: AppContext, editor: LineInput, dispatcher: InputDispatcher) -> None:
        self.panels = {name: Panel(name, dispatcher) for name in PanelName}
        self._context, self._editor = context, editor
        self._footer = FooterView()

    def render_frame(self, screen: Region) -> ScreenFrame:
        """Return the visible panels for a terminal of the size of `screen`."""
        context, frame = self._context, {}
        views = self._arrange_views(screen)
        # The footer is last, because rendering a view can change which of its commands apply.
        for name in sorted(views, key=lambda name: name is PanelName.FOOTER):
            view, region = views[name]
            panel = self.panels[name]
            header: list[Line] = [] if view.initial_text is None else [[]]  # under the editor
            if name is PanelName.MAIN:
                header = render_view_titles(context.workspace.tab, region.width - 4)
            viewport = render_viewport(
                view,
                context,
                panel.get_page_size(region),
                panel.viewport,
                has_focus=view is context.focused_view,
                header=header,
                overflow_hint=self._get_overflow_hint(name),
            )
            frame[name] = RenderedPanel(view, region, viewport)
        return frame

    def show_frame(self, frame: ScreenFrame) -> None:
        """Show `frame`, and then record the results that it displays in the study."""
        context, focused_view = self._context, self._context.focused_view
        for name, panel in self.panels.items():
            panel.set_region(frame[name].region if name in frame else None)
        for name, rendered in frame.items():
            if name is PanelName.MAIN:
                title = render_tab_titles(context.workspace)
            else:
                title = Content(escape_control_characters(rendered.view.get_title(context)))
            self.panels[name].show_viewport(rendered.viewport, title, rendered.view is focused_view)
            if rendered.viewport.refresh_seconds is not None:
                context.frames.schedule_frame(rendered.viewport.refresh_seconds)
        if focused_view is not None and focused_view.initial_text is not None:
            x, y, width, _ = frame[PanelName.DIALOG].region
            self._editor.set_region(Region(x + 2, y + 1, max(1, width - 4), 1))
        elif self._editor.display:
            self._editor.set_region(None)
        if context.has_dataset:
            context.controller.record_displayed(
                result for rendered in frame.values() for result in rendered.viewport.displayed
            )

    def _get_overflow_hint(self, name: PanelName) -> str:
        """Return the phrase that names the key which shows what the panel `name` clips."""
        if name is PanelName.DIALOG or self._context.dialogs or not self._context.has_dataset:
            return ""
        workspace = self._context.workspace
        if name is workspace.zoom_panel and not workspace.is_focus_maximized:
            return _ZOOM_HINT
        return _SUMMARY_HINT if name is PanelName.FIT and not workspace.is_zoomed else ""

    def _arrange_views(self, screen: Region) -> dict[PanelName, tuple[View, Region]]:
        context = self._context
        message_view = _MessageView(context.message)
        message_height = len(message_view.wrap_message(screen.width - 2))
        advice_height = max(1, min(message_height, screen.height // 4))
        upper, footer = screen.split_horizontal(max(0, screen.height - 1))
        upper, advice = upper.split_horizontal(max(0, upper.height - advice_height))
        header_height = min(HEADER_HEIGHT, max(0, upper.height - 3)) if context.has_dataset else 0
        header, body = upper.split_horizontal(header_height)
        dialog = context.dialogs[-1] if context.dialogs else None
        views: dict[PanelName, tuple[View, Region]] = {
            PanelName.FOOTER: (self._footer, footer),
            PanelName.ADVICE: (message_view, advice),
        }
        dialog_area = body
        if dialog and dialog.docked_height:
            body, dialog_area = body.split_horizontal(max(0, body.height - dialog.docked_height))
        if context.has_dataset:
            workspace = context.workspace
            regions = {PanelName.HEADER: header}
            if not (context.message or (dialog and dialog.docked_height)):
                regions[PanelName.ADVICE] = advice
            if dialog is None or dialog.dialog_width or dialog.docked_height:
                body_regions = arrange_panels(
                    body,
                    is_model_tab=workspace.tab_index == 0,
                    has_lower_panels=not workspace.tab.is_full_width,
                )
                workspace.set_layout_panels(list(body_regions))
                is_maximized = workspace.is_focus_maximized
                regions |= {workspace.focused_panel: body} if is_maximized else body_regions
            views |= {name: (workspace.get_view(name), region) for name, region in regions.items()}
        views = {name: (view, region) for name, (view, region) in views.items() if region.area}
        if dialog:
            views[PanelName.DIALOG] = dialog, self._measure_dialog(dialog, upper, dialog_area)
        return views

    def _measure_dialog(self, view: View, screen: Region, body: Region) -> Region:
        if view.dialog_width is None:
            return body
        width = min(view.dialog_width, screen.width)
        try:
            size = PageSize(max(1, width - 4), max(1, body.height - 2))
            page = render_page_or_error(view, self._context, size)
        except Pending:
            previous_lines = self.panels[PanelName.DIALOG].viewport.lines
            return compute_dialog_region(screen, width, max(1, len(previous_lines)))
        line_count = max(1, len(page.rows)) + len(page.header) + len(page.footer)
        line_count += 0 if view.initial_text is None else 1
        return compute_dialog_region(screen.grow((0, 0, 1, 0)), width, line_count)
