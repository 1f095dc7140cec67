"""The titles of the tabs, and the line that lists the views of the open tab."""

from textual.content import Content
from textual.style import Style

from tui_spec.text.spans import Line, measure_line, pad_line
from tui_spec.tui.core.view import View
from tui_spec.tui.core.workspace import Tab, Workspace


def render_tab_titles(workspace: Workspace[View]) -> Content:
    """Return the numbered, clickable titles for the border of the main panel."""
    return Content("  ").join(
        Content.styled(
            f"{index + 1} {tab.name}",
            "$primary bold reverse"
            if index == workspace.tab_index
            else Style.from_meta({"@click": f"app.open_tab({index})"}),
        )
        for index, tab in enumerate(workspace.tabs)
    )


def render_view_titles(tab: Tab[View], width: int) -> list[Line]:
    """Return a line of the views of `tab`, scrolled to the open one; no line for a single view."""
    if len(tab.views) < 2:
        return []
    spans: Line = [
        (f"[{view.title}]", "key") if view is tab.view else (f" {view.title} ", "muted")
        for view in tab.views
    ]
    if measure_line(spans) <= width:
        return [spans]
    suffix: Line = [(f" {tab.view_index + 1} of {len(spans)} ", "muted"), ("]", "key")]
    width = max(1, width - measure_line(suffix))
    stop = tab.view_index + 2
    starts = (start for start in range(tab.view_index) if measure_line(spans[start:stop]) < width)
    first_index = next(starts, tab.view_index)
    return [pad_line([("…" if first_index else "", "muted"), *spans[first_index:]], width) + suffix]
