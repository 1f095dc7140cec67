"""Charts as lines."""

import numpy as np
import pytest

from tui_spec.analysis.plot_data.binning import bin_points
from tui_spec.analysis.plot_data.scatter import ScatterGroup, ScatterPlotData
from tui_spec.text.spans import measure_line, to_plain_text
from tui_spec.tui.components.chart import render_scatter_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.group_chart import render_group_chart


@pytest.mark.parametrize("levels", [(), ("a", "b", "c")], ids=["line", "markers"])
def test_fitted_line_hides_no_point(levels):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 3, 40).astype(float) if levels else rng.uniform(0, 2, 40)
    points = bin_points(x, x + rng.normal(size=40) / 8)
    line = (np.linspace(x.min(), x.max(), 3),) * 2
    with_fit, without_fit = (
        "".join(map(to_plain_text, render_scatter_chart(60, 14, points, fit, levels, False)))
        for fit in (line, None)
    )
    assert with_fit != without_fit and with_fit.count("◆") == len(levels)
    for actual, expected in zip(map(ord, with_fit), map(ord, without_fit), strict=True):
        if expected >> 8 == 0x28:  # a braille character, whose low byte holds its dots
            assert actual & expected == expected


@pytest.mark.parametrize(("width", "height"), [(26, 7), (59, 9), (100, 30)])
def test_axis_titles_fit_within_the_chart_size(width, height):
    points = bin_points(np.arange(9.0), np.arange(9.0))
    labels = ChartLabels("educ", "wage")
    lines = render_scatter_chart(width, height, points, None, (), False, labels=labels)
    text = "\n".join(map(to_plain_text, lines))
    assert len(lines) == height and max(map(measure_line, lines)) <= width
    assert "↑ wage" in text and ("→ educ" in text or "educ →" in text)


def build_group_plot():
    """Return two groups of 8 points, on a rising and on a falling line."""
    x = np.linspace(0, 1, 8)
    groups = tuple(
        ScatterGroup(label, bin_points(x, y), (x, y)) for label, y in (("0", 2 + x), ("1", 1 - x))
    )
    points = bin_points(np.tile(x, 2), np.concatenate([2 + x, 1 - x]))
    return ScatterPlotData("Y", "X", points, None, group_variable="d", groups=groups)


def test_each_group_has_its_own_marker_style_and_line_and_keeps_every_point():
    legend, *rows = render_group_chart(70, 20, build_group_plot())
    assert "o d = 0  + d = 1" in to_plain_text(legend)
    for marker, style in (("o", "group1"), ("+", "group2")):
        text = "".join(text for row in rows for text, actual in row if actual == style)
        assert text.count(marker) == 8 + 1 and f"←{marker}" in text
        assert sum(ord(character) >> 8 == 0x28 for character in text) > 45


def test_group_chart_never_exceeds_its_size():
    plot = build_group_plot()
    for width in (1, 12, 13, 30):
        for height in range(14):
            lines = render_group_chart(width, height, plot)
            assert len(lines) <= height and max(map(measure_line, lines), default=0) <= width
