"""The region of each panel for a given terminal size."""

from textual.geometry import Region

from tui_spec.tui.core.workspace import PanelName

HEADER_HEIGHT = 2
_MIN_WIDTH_SIDE_BY_SIDE = 44
_MIN_WIDTH_EXTRA_PLOTS = 120
_MIN_PANEL_WIDTH = 12
_MIN_MAIN_WIDTH = 63  # holds a name, a coefficient, its standard error, t, p and VIF
_FIT_WIDTH, _WIDE_FIT_WIDTH = 33, 37  # hold a test's name, statistic and p-value
# Heights of the body, which is 4 rows less than the terminal.
_MIN_HEIGHT_LOWER_PANELS = 14
_MIN_HEIGHT_LOWER_PANELS_OTHER_TABS = 30
_MIN_HEIGHT_TWO_LOWER_ROWS = 40


def arrange_panels(
    body: Region, *, is_model_tab: bool, has_lower_panels: bool
) -> dict[PanelName, Region]:
    """Return the regions in `body`, between the header and the advice, in the order of focus."""
    width, height = body.size
    if width < _MIN_WIDTH_SIDE_BY_SIDE:
        variables, main = body.split_horizontal(height // 2)
        return {PanelName.VARIABLES: variables, PanelName.MAIN: main}
    is_wide = width >= _MIN_WIDTH_EXTRA_PLOTS
    if is_wide:
        variables_width = min(60, width * 3 // 11 + (4 if width >= 160 else 0))
    else:
        variables_width = max(16, min(width - _MIN_MAIN_WIDTH, width // 4))
    variables, right = body.split_vertical(variables_width)
    min_height = _MIN_HEIGHT_LOWER_PANELS if is_model_tab else _MIN_HEIGHT_LOWER_PANELS_OTHER_TABS
    if height < min_height or not has_lower_panels:
        return {PanelName.VARIABLES: variables, PanelName.MAIN: right}
    has_two_rows = is_wide and is_model_tab and height >= _MIN_HEIGHT_TWO_LOWER_ROWS
    row_height = min(14, max(9, height // 3)) if height >= 18 else 7
    main, lower = right.split_horizontal(height - row_height * (2 if has_two_rows else 1))
    regions = {PanelName.VARIABLES: variables, PanelName.MAIN: main}
    if has_two_rows:
        plots, lower = lower.split_horizontal(row_height)
        regions[PanelName.SCATTER], regions[PanelName.FITTED] = _split_in_half(plots)
        regions[PanelName.FIT], regions[PanelName.RESIDUALS] = _split_in_half(lower)
        return regions
    fit, residuals = lower.split_vertical(
        min(lower.width, _WIDE_FIT_WIDTH if is_wide else _FIT_WIDTH)
    )
    regions |= {PanelName.FIT: fit, PanelName.RESIDUALS: residuals}
    if is_wide:
        regions[PanelName.RESIDUALS], regions[PanelName.FITTED] = _split_in_half(residuals)
    return {name: region for name, region in regions.items() if region.width >= _MIN_PANEL_WIDTH}


def _split_in_half(region: Region) -> tuple[Region, Region]:
    return region.split_vertical(region.width // 2)


def compute_dialog_region(screen: Region, width: int, line_count: int) -> Region:
    """Return a region for `line_count` lines and a border, centered under the header."""
    width = min(width, screen.width)
    height = min(line_count + 2, max(3, screen.height - HEADER_HEIGHT - 1))
    top = HEADER_HEIGHT if screen.height >= height + HEADER_HEIGHT + 1 else 0
    return Region((screen.width - width) // 2, top, width, height)
