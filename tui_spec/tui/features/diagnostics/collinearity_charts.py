"""The tables and plots of the collinearity view."""

from functools import lru_cache
from math import log

import numpy as np

from tui_spec.analysis.collinearity import (
    HIGH_VIF_THRESHOLD,
    MODERATE_VIF_THRESHOLD,
    CollinearityReport,
)
from tui_spec.model.results import Coefficient
from tui_spec.presentation.collinearity import describe_hypothetical_correlation
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import MINUS, format_fixed
from tui_spec.text.spans import Line, measure_text, pad_line
from tui_spec.text.styles import Span, Style
from tui_spec.tui.components.chart import render_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.prose import render_paragraphs, render_sentences
from tui_spec.tui.components.raster import Trace
from tui_spec.tui.components.vif_marker import get_vif_marker
from tui_spec.tui.core.page import LazyRows, PageSize

_THRESHOLDS = (MODERATE_VIF_THRESHOLD, HIGH_VIF_THRESHOLD)
_FULL_BAR_VIF = 40
_SHADES = " ░▒▓█"
_NUMERIC_CELL_WIDTH, _SHADED_CELL_WIDTH = 7, 3
_VIF_WIDTH = 9  # with its marker
_SLIDER_LABEL_WIDTH = 9


def render_vif_table(
    report: CollinearityReport, vif_label: str, width: int, bar_width: int, has_matrix: bool
) -> tuple[Line, LazyRows]:
    """Return the heading and a row for each slope. A `bar_width` of 0 omits the VIFs."""
    rows, matrix_indices = report.coefficients, report.matrix_column_indices
    number_width = len(str(len(rows))) + 1 if has_matrix else 0
    longest_name = max(measure_text(row.term) for row in rows)
    name_width = number_width + 1 + min(longest_name, max(10, width // 4))
    matrix_width = width - name_width - (_VIF_WIDTH + 2 + bar_width if bar_width else 0)
    bar_width = min(bar_width, max(4, width - name_width - _VIF_WIDTH - 2))
    has_numbers = min(len(matrix_indices), 5) * _NUMERIC_CELL_WIDTH <= matrix_width
    cell_width = _NUMERIC_CELL_WIDTH if has_numbers else _SHADED_CELL_WIDTH
    column_count = max(0, matrix_width // cell_width) if has_matrix else 0
    # Pairs of a coefficient's index and its column in `report.correlations`.
    columns = sorted((index, column) for column, index in enumerate(matrix_indices[:column_count]))
    if bar_width:
        heading = pad_line((vif_label, "muted"), name_width + _VIF_WIDTH - 1, "right")
        heading += pad_line((_format_threshold_labels(bar_width), "muted"), bar_width + 3)
    else:
        heading = pad_line(("correlation", "muted"), name_width)
    for index, _ in columns:
        style: Style = "key" if index == report.selected_index else "muted"
        heading += pad_line((str(index + 1), style), cell_width, "right")

    def render_row(row_index: int) -> Line:
        row, correlations = rows[row_index], report.correlations[row_index]
        number: Line = [(f"{row_index + 1:>{number_width - 1}} ", "muted")] if has_matrix else []
        return [
            *pad_line([*number, (row.term, "")], name_width - 1),
            (" ", ""),
            *(_render_vif_bar(row.vif or 1, bar_width) if bar_width else []),
            *(
                _render_correlation(
                    None if index == row_index else correlations[column], cell_width
                )
                for index, column in columns
            ),
        ]

    return heading, LazyRows(len(rows), lambda start, stop: [*map(render_row, range(start, stop))])


def _get_bar_index(vif: float, width: int) -> int:
    return int(log(vif) / log(_FULL_BAR_VIF) * width)


def _format_threshold_labels(bar_width: int) -> str:
    characters = [" "] * (bar_width + 3)
    for threshold in _THRESHOLDS:
        start = 2 + _get_bar_index(threshold, bar_width)
        characters[start : start + len(str(threshold))] = str(threshold)
    return "".join(characters)


def _render_vif_bar(vif: float, width: int) -> Line:
    marker, style = get_vif_marker(vif) or (" ", "accent")
    bar = "▇" * min(_get_bar_index(vif, width) + 1, width)
    threshold_indices = [_get_bar_index(threshold, width) for threshold in _THRESHOLDS]
    track = "".join("┊" if index in threshold_indices else " " for index in range(len(bar), width))
    value = format_fixed(vif, 2 if vif < 100 else 0) if vif < 1e7 else f"{vif:.0e}"
    return [
        *pad_line(value, _VIF_WIDTH - 1, "right"),
        (f"{marker} {bar}", style),
        (f"{track} ", "muted"),
    ]


def _render_correlation(correlation: float | None, width: int) -> Span:
    if correlation is None:
        return "·".rjust(width), "muted"
    shade = _SHADES[min(int(abs(correlation) * len(_SHADES)), len(_SHADES) - 1)]
    sign = MINUS if correlation <= -0.005 else ""
    if width == _NUMERIC_CELL_WIDTH:
        magnitude = f"{abs(correlation):.2f}".removeprefix("0").replace("1.00", "1.0")
        text = f" {shade * 2}{sign + magnitude:>4}"
    else:
        text = f" {sign or shade}{shade}"
    return text, "muted" if shade == " " else "secondary" if sign else "accent"


def render_correlated_regressors(report: CollinearityReport, width: int) -> list[Line]:
    """Return a blank line and a table of the correlated regressors, or nothing without any."""
    rows = report.correlated_regressors
    columns = [
        GridColumn("correlated with", [row.term for row in rows], "left"),
        GridColumn("r", [format_fixed(row.correlation, 3) for row in rows]),
        GridColumn("cumulative R²", [format_fixed(row.r2, 3) for row in rows]),
    ]
    return [[], *render_grid(columns, width)] if rows else []


def render_hypothetical_correlation(
    report: CollinearityReport, correlation: float, width: int, height: int
) -> list[Line]:
    """Return a slider at `correlation`, and the sampling distributions there and at zero."""
    uncorrelated_error, error = report.compute_std_error(0), report.compute_std_error(correlation)
    if not (uncorrelated_error and error):
        sentence = "The fit is perfect, so the estimate does not vary."
        return render_paragraphs([sentence], width, "muted")
    track = ["─"] * max(2, min(width - _SLIDER_LABEL_WIDTH - 7, 50))
    track[round(report.multiple_correlation * (len(track) - 1))] = "┼"
    track[round(correlation * (len(track) - 1))] = "●"
    label = f"r = {format_fixed(correlation, 2 if correlation < 0.995 else 3)}"
    slider: Line = [
        *pad_line((label, "key"), _SLIDER_LABEL_WIDTH),
        (" 0 ", "muted"),
        ("".join(track), "secondary"),
        (" 1", "muted"),
    ]
    sentences = render_sentences([describe_hypothetical_correlation(report, correlation)], width)
    # The axis is scaled to the actual standard error, so that the slider visibly changes the curve.
    half_range = 3 * max(error / 1.5, report.coefficient.std_error or 0, 1.5 * uncorrelated_error)
    size = PageSize(width, height - len(sentences) - 2)
    plot = _render_densities(report.coefficient, uncorrelated_error, error, half_range, size)
    legend: Line = [
        ("wide: at this r  ", "secondary"),
        ("narrow: at r = 0  ", "accent"),
        ("┼ this model's r", "muted"),
    ]
    return [slider, *sentences, *plot, legend]


@lru_cache(maxsize=4)
def _render_densities(
    coefficient: Coefficient,
    uncorrelated_error: float,
    error: float,
    half_range: float,
    size: PageSize,
) -> list[Line]:
    center = coefficient.estimate

    def build_trace(std_error: float, style: Style) -> Trace:
        x = np.linspace(-1, 1, 2 * size.width + 1) * min(half_range, 4 * std_error)
        density = np.exp(-((x / std_error) ** 2) / 2) * uncorrelated_error / std_error
        return Trace(center + x, density, style)

    traces = [build_trace(uncorrelated_error, "accent"), build_trace(error, "secondary")]
    x_range = center - half_range, center + half_range
    labels = ChartLabels(f"estimated coefficient on {coefficient.term}", "density")
    return render_chart(*size, traces, x_range=x_range, y_range=(0, 1), y_ticks=(), labels=labels)
