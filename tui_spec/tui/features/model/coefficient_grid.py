"""The columns of the coefficient table, chosen to fit a width."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tui_spec.controller.queries import ModelUpdate
from tui_spec.formula.terms import Term
from tui_spec.model.results import Coefficient
from tui_spec.presentation.fit import get_vif_label
from tui_spec.presentation.statistics import STAR_THRESHOLDS, format_significance_marks
from tui_spec.text.layout import GridColumn, measure_grid, render_grid
from tui_spec.text.numbers import (
    FormattedNumber,
    format_fixed,
    format_number,
    format_p_value,
    format_percent,
)
from tui_spec.text.spans import Cell, Line, measure_line, truncate_line
from tui_spec.text.styles import Style
from tui_spec.tui.components.vif_marker import get_vif_marker

_BAR_WIDTH = 17
_MAX_LABEL_LENGTH = 40
_MIN_NAME_WIDTH = 14  # a narrower name column takes its width from the decimal alignment
_MARKS_WIDTH = len(STAR_THRESHOLDS) + 1


def render_coefficient_grid(
    update: ModelUpdate,
    focus: Term | None,
    nonstructural_vifs: Mapping[Term, float] | None,
    width: int,
) -> list[Line]:
    """Return a heading and one line per coefficient, with the optional columns that fit `width`.

    A VIF is flagged only as far as `nonstructural_vifs` confirms it, and never if that is None.
    """
    estimates, rows = update.estimates, update.estimates.coefficients
    estimate = GridColumn("coef.", [(format_number(row.estimate), "strong") for row in rows])
    inference = [
        GridColumn("std. err.", [format_number(row.std_error) for row in rows]),
        GridColumn(
            estimates.coefficient_test_label,
            [format_fixed(row.t, 2) for row in rows],
            drop_priority=1,
        ),
        GridColumn("p" + " " * _MARKS_WIDTH, [_format_p_value(row.p_value) for row in rows]),
    ]
    vif = GridColumn(
        "VIF ", [_format_vif(row, nonstructural_vifs) for row in rows], drop_priority=2
    )
    name_width = width - measure_grid([estimate, *inference, vif], gap=1) - 1
    name_width = max(name_width, min(_MIN_NAME_WIDTH, width // 4))
    names = GridColumn("", [_format_name(row, update, focus, name_width) for row in rows], "left")
    columns = [names, estimate, *inference, vif]

    qualified_vif = replace(vif, heading=f"{get_vif_label(estimates)} ")
    if measure_grid([*columns[:-1], qualified_vif], gap=1) <= width:
        columns[-1] = qualified_vif
    if (unused_width := width - measure_grid(columns)) < 0:
        has_double_gap = measure_grid(columns, is_aligned=False) <= width
        return render_grid(columns, width, gap=2 if has_double_gap else 1)

    change = GridColumn("change", [_format_change(row, update) for row in rows])
    interval = GridColumn(f"{format_percent(estimates.level, 4)} CI", _format_intervals(rows))
    bar = GridColumn("", [_render_interval_bar(row) for row in rows], "left")
    labels = [truncate_line((row.label, "muted"), _MAX_LABEL_LENGTH) for row in rows]
    # Each optional column with the column that it follows, in descending order of importance.
    optional = [(change, estimate), (interval, inference[-1]), (bar, interval)]
    if any(row.label for row in rows):
        optional.append((GridColumn("", labels, "left"), columns[-1]))
    for column, preceding_column in optional:
        unused_width -= measure_grid([column]) + 2
        if unused_width < 0:
            break
        columns.insert(columns.index(preceding_column) + 1, column)
    return render_grid(columns, width)


def _format_name(row: Coefficient, update: ModelUpdate, focus: Term | None, width: int) -> Line:
    """Return the name of `row`, followed by ▲, ▼ or `new`, in at most `width` cells."""
    source, marker = row.source, Line()
    if row.term in update.change.added_names:
        marker = [(" new", "good")]
    elif source and (difference := update.change.estimate_differences.get(row.term)):
        marker = [(" ▲" if difference > 0 else " ▼", _get_change_style(row, difference))]
    text = source.label if source and source.name == row.term else row.term
    style: Style = "accent" if focus and source and source.key == focus.key else ""
    return truncate_line((text, style), max(1, width - measure_line(marker))) + marker


def _format_change(row: Coefficient, update: ModelUpdate) -> Cell:
    if not (difference := update.change.estimate_differences.get(row.term)):
        return ""
    return format_number(difference, 3, signed=True), _get_change_style(row, difference)


def _get_change_style(row: Coefficient, difference: float) -> Style:
    return "secondary" if abs(difference) > (row.std_error or 0) else "muted"


def _format_p_value(p_value: float | None) -> Cell:
    marks = f" {format_significance_marks(p_value)}".ljust(_MARKS_WIDTH)
    return [(format_p_value(p_value), ""), (marks, "accent")]


def _format_vif(row: Coefficient, nonstructural_vifs: Mapping[Term, float] | None) -> Cell:
    if (vif := row.vif) is None:
        return ""
    text = format_fixed(vif, 2 if vif < 10 else 1 if vif < 1000 else 0)
    if nonstructural_vifs is not None and row.source:
        marker = get_vif_marker(min(vif, nonstructural_vifs.get(row.source, vif)))
        if marker:
            return FormattedNumber(text + marker[0]), marker[1]
    return [(text, ""), (" ", "")]


def _format_intervals(rows: Sequence[Coefficient]) -> list[Cell]:
    upper_bounds = [format_number(row.ci_high) for row in rows]
    upper_width = max(map(len, upper_bounds), default=0)
    return [
        "" if row.ci_low is None else f"{format_number(row.ci_low)} to {upper:>{upper_width}}"
        for row, upper in zip(rows, upper_bounds, strict=True)
    ]


def _render_interval_bar(row: Coefficient) -> Cell:
    """Return the confidence interval on a scale of its own, with zero in the middle."""
    low, high = row.ci_low, row.ci_high
    if low is None or high is None:
        return ""
    zero_index, scale = _BAR_WIDTH // 2, max(abs(low), abs(high))
    indices = [zero_index + round(x / scale * zero_index) for x in (low, row.estimate, high)]
    if low > 0:  # rounding must not make the bar touch zero
        indices = [max(index, zero_index + 1) for index in indices]
    elif high < 0:
        indices = [min(index, zero_index - 1) for index in indices]
    first_index, estimate_index, last_index = indices
    contains_zero = low <= 0 <= high
    style: Style = "muted" if contains_zero else "accent"
    cells: Line = [(" ", "")] * _BAR_WIDTH
    cells[first_index : last_index + 1] = [("─", style)] * (last_index + 1 - first_index)
    cells[zero_index] = "┼" if contains_zero else "│", "muted"
    cells[estimate_index] = "●", style
    return cells
