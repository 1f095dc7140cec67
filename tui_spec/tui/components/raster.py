"""Converts traces and binned points to grids of cells.

plotext's figure is global, so call these functions on the UI thread only.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import get_args

import numpy as np
import plotext
from numpy.typing import ArrayLike, NDArray

from tui_spec.analysis.plot_data.binning import BinnedPoints
from tui_spec.presentation.axes import AxisRange
from tui_spec.text.spans import Line
from tui_spec.text.styles import Span, Style

type CellGrid = list[list[Span]]  # rows from the top; each span is one character

BLANK_CELL: Span = (" ", "")
_STYLES: tuple[Style, ...] = get_args(Style)  # the index of a style is its plotext color
_COLORED_RUN_PATTERN = re.compile(r"(?:\x1b\[0m)*(?:\x1b\[38;5;(\d+)m)?([^\x1b]+)")
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BRAILLE_BLANK = 0x2800
_MIN_CROWDED_DOTS = 7  # of the 8 in a cell
_SHADES = "░▒▓█"
_SHADE_CODES = np.array([ord(character) for character in _SHADES])
_MAX_UNSHADED_POINTS = 5_000
_MAX_UNSHADED_POINTS_PER_CELL = 16

plotext.terminal.limit(False, False)


@dataclass(frozen=True, eq=False)
class Trace:
    """A series of points. `marker` is "braille", one character, or a character for each point."""

    x: ArrayLike
    y: ArrayLike
    style: Style = "secondary"
    is_connected: bool = True
    marker: str | Sequence[str] = "braille"
    is_filled: bool = False  # down to zero


def rasterize_traces(
    traces: Sequence[Trace], x_range: AxisRange, y_range: AxisRange, width: int, height: int
) -> CellGrid:
    """Return `height` rows of `width` cells, in which later `traces` cover earlier ones."""
    figure = plotext.figure
    figure.clear()
    figure.theme("colorless")
    figure.plot_size(width, height)
    figure.axes(False)
    ruler = figure.ruler("both")
    ruler.frequency(0)
    ruler.lim(0, 1)
    ruler.alignment(lim="edge")
    for trace in traces:
        # plotext raises on NaN and on extreme scales, so it gets only values from 0 to 1.
        x, y = (
            (np.asarray(values, dtype=np.float64) - low) / (high - low)
            for values, (low, high) in ((trace.x, x_range), (trace.y, y_range))
        )
        indices = np.flatnonzero((np.abs(x - 0.5) <= 0.5 + 1e-9) & (np.abs(y - 0.5) <= 0.5 + 1e-9))
        if not len(indices):
            continue
        color = plotext.pixel(_STYLES.index(trace.style))
        if isinstance(trace.marker, str):
            marker = plotext.marker(trace.marker, color)
        else:
            markers = {symbol: plotext.marker(symbol, color) for symbol in set(trace.marker)}
            marker = [markers[trace.marker[index]] for index in indices.tolist()]
        coordinates = (values[indices].clip(1e-6, 1 - 1e-6).tolist() for values in (x, y))
        signal = figure.signal(*coordinates, marker=marker).lines(trace.is_connected)
        figure.draw(signal.fillx() if trace.is_filled else signal)
    rows = [
        [
            BLANK_CELL if character == " " else (character, _STYLES[int(color_index or 0)])
            for color_index, run in _COLORED_RUN_PATTERN.findall(text.removesuffix("\x1b[0m"))
            for character in run
        ]
        for text in figure.build().string().split("\n")[:height]
    ]
    return [(row + [BLANK_CELL] * width)[:width] for row in rows + [[]] * (height - len(rows))]


def count_dots(
    points: BinnedPoints, x_range: AxisRange, y_range: AxisRange, width: int, height: int
) -> NDArray[np.float64]:
    """Return the number of `points` at each braille dot, in the shape (height, 4, width, 2).

    plotext is too slow for this many points.
    """
    x, y = (
        np.floor(
            (data_low - axis_low + fractions.astype(np.float64) * (data_high - data_low))
            / (axis_high - axis_low)
            * (dot_count - 1e-6)
        )
        for fractions, (data_low, data_high), (axis_low, axis_high), dot_count in (
            (points.x, points.x_range, x_range, 2 * width),
            (points.y, points.y_range, y_range, 4 * height),
        )
    )
    is_inside = (x >= 0) & (x < 2 * width) & (y >= 0) & (y < 4 * height)
    indices = ((4 * height - 1 - y[is_inside]) * 2 * width + x[is_inside]).astype(np.intp)
    dot_counts = np.bincount(indices, points.counts[is_inside], 8 * width * height)
    return dot_counts.astype(np.float64).reshape(height, 4, width, 2)


@lru_cache(maxsize=8)
def rasterize_points(
    points: BinnedPoints, x_range: AxisRange, y_range: AxisRange, width: int, height: int
) -> CellGrid:
    """Return `points` as braille dots, shaded where they are dense. Do not modify the result."""
    dots = count_dots(points, x_range, y_range, width, height)
    codes = _BRAILLE_BLANK + np.einsum("iajb,ab->ij", (dots > 0).astype(np.intp), _BRAILLE_BITS)
    if points.counts.sum() > _MAX_UNSHADED_POINTS:
        counts = dots.sum(axis=(1, 3))
        density = np.sqrt(counts / max(counts.max(), 1))
        shades = _SHADE_CODES[(density * (len(_SHADE_CODES) - 1e-6)).astype(np.intp)]
        codes = np.where(counts > _MAX_UNSHADED_POINTS_PER_CELL, shades, codes)
    return [
        [BLANK_CELL if code == _BRAILLE_BLANK else (chr(code), "accent") for code in row]
        for row in codes.tolist()
    ]


def overlay_cells(point_cells: list[Span], trace_cells: list[Span]) -> list[Span]:
    """Return one row of `trace_cells` combined with `point_cells`, hiding no point."""
    cells = list(point_cells)
    for index, trace_cell in enumerate(trace_cells):
        if trace_cell is BLANK_CELL:
            continue
        point_dots, trace_dots = _get_dots(cells[index]), _get_dots(trace_cell)
        if cells[index][0] in _SHADES:  # the background shows that the cell has points
            cells[index] = trace_cell[0], "over"
        elif not point_dots:
            cells[index] = trace_cell
        elif not trace_dots:  # a marker moves to the nearest cell without points
            free_indices = (other for other in range(len(cells)) if not _get_dots(cells[other]))
            nearest = min(free_indices, key=lambda other: abs(other - index - 0.1), default=index)
            cells[nearest] = trace_cell
        elif point_dots.bit_count() >= _MIN_CROWDED_DOTS:  # dense points would hide the line
            cells[index] = combine_dots(cells[index], trace_cell)
    return cells


def combine_dots(point_cell: Span, trace_cell: Span) -> Span:
    """Return the dots of both cells in the style of `trace_cell`. A shaded cell has every dot."""
    point_dots = 0xFF if point_cell[0] in _SHADES else _get_dots(point_cell)
    return chr(_BRAILLE_BLANK + (point_dots | _get_dots(trace_cell))), trace_cell[1]


def _get_dots(cell: Span) -> int:
    """Return the bits of a braille character's dots, and 0 for any other character."""
    bits = ord(cell[0]) - _BRAILLE_BLANK
    return bits if 0 <= bits <= 0xFF else 0


def merge_cells(cells: Sequence[Span]) -> Line:
    """Return `cells` as a line with one span for each run of a style."""
    runs = groupby(cells, key=lambda cell: cell[1])
    return [("".join(character for character, _ in run), style) for style, run in runs]
