"""A specification curve as lines: the sorted estimates, and under them a row for each control."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tui_spec.analysis.search.specification_curve import (
    ControlInfluence,
    CurvePoint,
    SpecificationCurve,
)
from tui_spec.model.results import is_significant
from tui_spec.presentation.axes import AxisRange, Ticks, compute_ticks, pad_range
from tui_spec.text.numbers import format_number, format_percent
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, measure_text, pad_line
from tui_spec.text.styles import Style
from tui_spec.tui.components.chart import render_chart
from tui_spec.tui.components.raster import Trace

type _PointsByColumn = dict[int, CurvePoint]

_FRACTION_BARS = "·▁▂▃▄▅▆▇"  # the first is for exactly 0, and the last for exactly 1
_MIN_MARGIN, _MAX_MARGIN = 10, 24
_SHIFT_WIDTH = 11
_AXIS_TITLE_LINE_COUNT = 2


def find_point_index(curve: SpecificationCurve, point: CurvePoint) -> int:
    """Return the index in `curve.points` that is nearest to the rank of `point`."""
    return round((point.rank - 1) / max(curve.models - 1, 1) * (len(curve.points) - 1))


@dataclass(frozen=True, eq=False)
class CurvePlot:
    """The horizontal layout of a curve."""

    curve: SpecificationCurve
    margin: int  # for the axis labels and the names of the controls
    column_count: int

    @classmethod
    def from_width(cls, curve: SpecificationCurve, width: int) -> CurvePlot:
        """Return the layout of `curve` for lines of `width`."""
        name_width = max((measure_text(c.term.label) + 3 for c in curve.controls), default=0)
        margin = max(_MIN_MARGIN, min(name_width, _MAX_MARGIN, width // 5))
        return cls(curve, margin, max(1, width - margin - _SHIFT_WIDTH))

    def find_point_at(self, column: int) -> int | None:
        """Return the index of the point at `column` of a line, or None outside the plot."""
        fraction = (column - self.margin + 0.5) / self.column_count
        return int(fraction * len(self.curve.points)) if 0 <= fraction < 1 else None

    def render_chart(
        self, height: int, selected: CurvePoint, current: CurvePoint | None
    ) -> list[Line]:
        """Return the estimates and intervals. With more points than columns, each shows one."""
        points, height = self.curve.points, max(2, height - _AXIS_TITLE_LINE_COUNT)
        indices = np.linspace(0, len(points) - 1, min(len(points), self.column_count)).round()
        plotted = {self._get_column(index): points[index] for index in indices.astype(int).tolist()}
        current_points, selected_points = self._locate_point(current), self._locate_point(selected)
        plotted |= current_points | selected_points
        values = [
            value
            for point in (*points, *plotted.values())
            for value in (point.ci_low, point.estimate, point.ci_high)
            if value is not None
        ]
        y_range = pad_range((min(values), max(values)), 0.01)
        if len(points) > self.column_count:
            x = (np.arange(len(points)) + 0.5) / len(points) * self.column_count
            estimates = Trace(x, [point.estimate for point in points], "accent", is_connected=False)
        else:
            estimates = self._build_estimate_trace(plotted, "accent")
        traces = [
            _build_interval_trace(plotted, y_range, height - 1, "muted"),
            estimates,
            _build_interval_trace(selected_points, y_range, height - 1, "strong"),
            self._build_estimate_trace(selected_points, "strong"),
            self._build_estimate_trace(current_points, "secondary", "◆"),
        ]
        lines = render_chart(
            self.margin + self.column_count,
            height,
            traces,
            x_range=(0, self.column_count),
            y_range=y_range,
            x_ticks=(),
            y_ticks=self._compute_padded_ticks,
            reference_y=0,
        )
        significance = self._render_significance(plotted, *selected_points)
        return [self._render_y_title(), *lines[:-1], significance, self._render_x_title()]

    def render_control(self, control: ControlInfluence, is_in_selected: bool) -> Line:
        """Return, for each column, the fraction of its models that include `control`."""
        point_count, column_count = len(self.curve.points), self.column_count
        columns = ((np.arange(point_count) + 0.5) / point_count * column_count).astype(int)
        counts = np.bincount(columns, minlength=column_count)
        fractions = np.bincount(columns, control.presence, column_count) / np.maximum(counts, 1)
        heights = np.ceil(fractions * (len(_FRACTION_BARS) - 2)).astype(int) + (fractions == 1)
        bars = "".join(
            _FRACTION_BARS[height] if count else " "
            for height, count in zip(heights, counts, strict=True)
        )
        name_style: Style = "" if is_in_selected else "muted"
        return [
            *pad_line((control.term.label, name_style), self.margin - 3, "right"),
            (" ✓ " if is_in_selected else "   ", "strong"),
            (bars, "accent"),
            *pad_line(format_number(control.shift, signed=True), _SHIFT_WIDTH, "right"),
        ]

    def _get_column(self, point_index: int) -> int:
        return int((point_index + 0.5) / len(self.curve.points) * self.column_count)

    def _locate_point(self, point: CurvePoint | None) -> _PointsByColumn:
        return {self._get_column(find_point_index(self.curve, point)): point} if point else {}

    def _get_marker(self, point: CurvePoint) -> str:
        return "●" if is_significant(point.p_value, self.curve.level) else "○"

    def _compute_padded_ticks(self, axis_range: AxisRange, max_count: int) -> Ticks:
        ticks = compute_ticks(axis_range, max_count)
        return [(value, label.rjust(self.margin - 1)) for value, label in ticks]

    def _build_estimate_trace(
        self, points: _PointsByColumn, style: Style, marker: str = ""
    ) -> Trace:
        x, y = [column + 0.5 for column in points], [point.estimate for point in points.values()]
        markers = [marker or self._get_marker(point) for point in points.values()]
        return Trace(x, y, style, is_connected=False, marker=markers)

    def _render_significance(self, points: _PointsByColumn, selected_column: int) -> Line:
        markers = "".join(
            self._get_marker(points[column]) if column in points else " "
            for column in range(self.column_count)
        )
        return [
            *pad_line(("signif.   ", "muted"), self.margin, "right"),
            (markers[:selected_column], "muted"),
            ("▲", "strong"),
            (markers[selected_column + 1 :], "muted"),
        ]

    def _render_y_title(self) -> Line:
        level = format_percent(self.curve.level, 6)
        title = build_sentence(
            t"↑ coefficient on {self.curve.focus:name}, with its {level} confidence interval"
        )
        return [(text, style or "muted") for text, style in title.spans]

    def _render_x_title(self) -> Line:
        """Return the title of the horizontal axis, between the headings of the control rows."""
        left, right = ("control   ", "mean shift") if self.curve.controls else ("", "")
        title = "models, ranked by estimate →".center(self.column_count)
        return [
            *pad_line((left, "muted"), self.margin, "right"),
            *pad_line((title, "muted"), self.column_count),
            *pad_line((right, "muted"), _SHIFT_WIDTH, "right"),
        ]


def _build_interval_trace(
    points: _PointsByColumn, y_range: AxisRange, row_count: int, style: Style
) -> Trace:
    """Return a marker for each cell that an interval covers, crossed in the row of zero."""
    edges = np.linspace(*y_range, row_count + 1).tolist()
    cells = [
        (column + 0.5, (low + high) / 2, "┼" if low < 0 <= high else "│")
        for column, point in points.items()
        if point.ci_low is not None and point.ci_high is not None
        for low, high in pairwise(edges)
        # An interval covers the row of zero only if it contains zero.
        if point.ci_low <= (0 if low < 0 <= high else (low + high) / 2) <= point.ci_high
    ]
    x, y, markers = zip(*cells, strict=True) if cells else ((), (), ())
    return Trace(x, y, style, is_connected=False, marker=markers)
