"""The histogram of the residuals, with the normal density of the same mean and variance."""

from functools import lru_cache
from math import ceil, sqrt
from typing import override

import numpy as np

from tui_spec.analysis.plot_data.residuals import get_residual_label
from tui_spec.model.results import JarqueBeraTest, ResidualHistogram
from tui_spec.presentation.axes import AxisRange, compute_ticks
from tui_spec.text.numbers import format_fixed
from tui_spec.text.spans import Line, wrap_text
from tui_spec.text.styles import Span
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.components.chart import build_legend_entry
from tui_spec.tui.components.chart_frame import ChartFrame, ChartLabels
from tui_spec.tui.components.raster import BLANK_CELL, CellGrid, Trace, rasterize_traces
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.diagnostics import topics

_EIGHTH_BLOCKS = " ▁▂▃▄▅▆▇█"
_BASE_CELL: Span = ("▀", "fill")
_MIN_HEIGHT_CURVE = 10  # in a lower panel, the curve would obscure the bars
_MIN_WIDTH_FULL_LABELS = 26
_MIN_WIDTH_Y_AXIS = 34
_MAX_Y_AXIS_WIDTH = 8


class HistogramView(View):
    """Its caption has the skewness and the kurtosis."""

    title = "Residuals"
    topics = (topics.RESIDUAL_HISTOGRAM, shared_topics.JARQUE_BERA)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        fit = context.controller.request_fit()
        histogram, test = fit.histogram, fit.jarque_bera
        if histogram is None or not isinstance(test, JarqueBeraTest):
            reason = getattr(test, "reason", "")
            return Page(wrap_text(f"There is no histogram: {reason}.", size.width, "muted"))
        skewness, kurtosis = format_fixed(test.skewness, 2), format_fixed(test.kurtosis, 2)
        caption = f"skew {skewness} kurtosis {kurtosis}"
        if size.width < _MIN_WIDTH_FULL_LABELS:
            caption = f"skewness {skewness}"
        if histogram.outlier_count:
            caption = f"{histogram.outlier_count:,} beyond 6 SD not drawn"
        x_title = get_residual_label(fit.spec)
        return Page(render_histogram(histogram, x_title, *size), caption=caption)


@lru_cache(maxsize=8)
def render_histogram(
    histogram: ResidualHistogram, x_title: str, width: int, height: int
) -> list[Line]:
    """Return the bars of `histogram`, with the normal curve if `height` allows both."""
    has_curve, has_y_axis = height >= _MIN_HEIGHT_CURVE, width >= _MIN_WIDTH_Y_AXIS
    bin_counts, deviation = np.array(histogram.counts), histogram.standard_deviation
    # Each bar has a whole number of bins and of cells, so that rounding makes none look larger.
    bars_width = max(1, width - _MAX_Y_AXIS_WIDTH if has_y_axis else width)
    cells_per_bar = max(1, ceil(bars_width / max(6, 1.2 * sqrt(bin_counts.sum()))))
    bins_per_bar = ceil(len(bin_counts) / (bars_width // cells_per_bar))
    bar_counts = np.add.reduceat(bin_counts, np.arange(0, len(bin_counts), bins_per_bar))
    bar_width = bins_per_bar * histogram.bin_width
    peak = (bin_counts.sum() + histogram.outlier_count) * bar_width / (deviation * sqrt(2 * np.pi))
    y_range = 0, float(max(bar_counts.max(), peak if has_curve else 0))

    y_title = "frequency" if width >= _MIN_WIDTH_FULL_LABELS else "count"
    labels = ChartLabels(x_title, y_title, [build_legend_entry("normal")] if has_curve else [])
    # With the curve, one more row holds the base of each bar.
    frame = ChartFrame(
        width, height - has_curve, y_range, compute_ticks if has_y_axis else (), labels
    )
    if not frame.is_drawable:
        return []
    column_count, row_count = frame.column_count, frame.row_count
    left_margin = max(0, column_count - len(bar_counts) * cells_per_bar) // 2
    x_low = histogram.lower_edge - left_margin * bar_width / cells_per_bar
    x_range: AxisRange = x_low, x_low + column_count * bar_width / cells_per_bar
    cells = [[BLANK_CELL] * column_count for _ in range(row_count)]
    if has_curve:
        x = np.linspace(*x_range, 2 * column_count)  # a cell is 2 dots wide
        density = peak * np.exp(-(((x - histogram.mean) / deviation) ** 2) / 2)
        cells = rasterize_traces([Trace(x, density)], x_range, y_range, column_count, row_count)
    base_cells = [BLANK_CELL] * column_count
    for index in np.flatnonzero(bar_counts).tolist():
        start = left_margin + index * cells_per_bar
        columns = range(start, min(start + cells_per_bar, column_count))
        _draw_bar(cells, columns, ceil(bar_counts[index] / y_range[1] * row_count * 8 - 1e-9))
        base_cells[columns.start : columns.stop] = [_BASE_CELL] * len(columns)
    x_ticks = compute_ticks(x_range, max(2, column_count // 6))
    return frame.render_lines([*cells, base_cells] if has_curve else cells, x_range, x_ticks)


def _draw_bar(cells: CellGrid, columns: range, eighth_count: int) -> None:
    """Draw a bar of `eighth_count` eighths of a cell in `columns`, behind the curve in `cells`.

    A cell cannot hold both a partial block and the curve, so a bar whose top the curve crosses is
    rounded to whole cells. Its base then shows that it is not empty.
    """
    full_count, remainder = divmod(eighth_count, 8)
    if remainder:
        top_row = cells[-1 - full_count]
        if all(top_row[column] is BLANK_CELL for column in columns):
            for column in columns:
                top_row[column] = _EIGHTH_BLOCKS[remainder], "fill"
        elif remainder >= 4:
            full_count += 1
    for row in cells[len(cells) - full_count :]:
        for column in columns:
            row[column] = ("█", "fill") if row[column] is BLANK_CELL else (row[column][0], "over")
