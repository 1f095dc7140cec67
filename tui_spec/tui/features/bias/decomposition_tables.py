"""The headline and the tables of an omitted-variable decomposition.

`is_reversed` is true where the first model of the displayed pair is the long one.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from tui_spec.analysis.bias.coefficient_changes import CoefficientChange
from tui_spec.analysis.bias.decomposition import Contribution
from tui_spec.analysis.bias.explanation import Explanation
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.bias import (
    SAMPLE_CHANGE_LABEL,
    format_coefficient_change,
    format_contribution_name,
    format_signs,
    list_contributions,
)
from tui_spec.presentation.model_spec import describe_term_changes
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_number, format_percent
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.text.spans import Cell, Line, measure_line

_MIN_BAR_WIDTH, _MAX_BAR_WIDTH = 12, 48
_MIN_WIDTH_DOUBLE_GAP = 64
_CHANGE_TOLERANCE = 1e-12


def _has_contributions(explanation: Explanation) -> bool:
    contributions = explanation.contributions
    return not isinstance(contributions, NotApplicable) and bool(contributions)


def format_headline(
    explanation: Explanation, before: ModelSpec, after: ModelSpec, is_reversed: bool
) -> str:
    """Return a sentence on how the coefficient changed from `before` to `after`."""
    change = explanation.difference if is_reversed else -explanation.difference
    causes = [describe_term_changes(before, after)]
    if explanation.nobs_short != explanation.nobs_long:
        causes.append("a change of sample")
    cause = " after " + join_sentences(causes, ", with ") if any(causes) else ""
    if abs(change) <= _CHANGE_TOLERANCE * abs(explanation.long):
        return build_sentence(t"The coefficient on {explanation.focus:name} did not change{cause}.")
    relative = ""
    if (initial := explanation.long if is_reversed else explanation.short) and _has_contributions(
        explanation
    ):
        relative = f" ({format_percent(abs(change / initial), 2)})"
    clause = format_coefficient_change(explanation.focus, change, 4)
    return build_sentence(t"{clause}{relative}{cause}.")


def render_decomposition_table(
    explanation: Explanation,
    labels: Sequence[str],
    is_prediction: bool,
    is_reversed: bool,
    width: int,
) -> list[Line]:
    """Return the long estimate, each contribution, and their sum, which is the short estimate."""
    if not _has_contributions(explanation):
        return _render_two_estimates(explanation, labels, is_reversed, width)
    parts = list_contributions(explanation)
    short_label, long_label = reversed(labels) if is_reversed else labels
    names = [
        ("" if part.term == SAMPLE_CHANGE_LABEL else "omit ") + format_contribution_name(part)
        for part in parts
    ]
    amounts: list[Cell] = [
        (format_number(explanation.long), "strong"),
        *((format_number(part.bias, signed=True), "secondary") for part in parts),
        (format_number(explanation.short), "strong"),
    ]
    columns = [GridColumn("", [f"long, {long_label}", *names, f"short, {short_label}"], "left")]
    if any(part.effect is not None for part in parts):
        effects = [_format_optional(part.effect) for part in parts]
        slopes = [_format_optional(part.slope) for part in parts]
        columns.append(GridColumn("coef.", ["", *effects, ""], drop_priority=1))
        columns.append(GridColumn("× slope", ["", *slopes, ""], drop_priority=1))
    columns.append(GridColumn("= change" if is_prediction else "= bias", amounts))
    columns.append(GridColumn("signs", ["", *map(_format_direction, parts), ""]))
    heading, *rows = render_grid(columns, width, gap=2 if width >= _MIN_WIDTH_DOUBLE_GAP else 1)
    bar_width = min(width - measure_line(heading) - 2, _MAX_BAR_WIDTH)
    if bar_width >= _MIN_BAR_WIDTH:
        bars = _render_waterfall(explanation.long, [part.bias for part in parts], bar_width)
        rows = [[*row, ("  ", ""), *bar] for row, bar in zip(rows, bars, strict=True)]
    return [heading, *rows]


def _render_two_estimates(
    explanation: Explanation, labels: Sequence[str], is_reversed: bool, width: int
) -> list[Line]:
    short = explanation.short, explanation.short_std_error, explanation.nobs_short
    long = explanation.long, explanation.long_std_error, explanation.nobs_long
    rows = [long, short] if is_reversed else [short, long]
    columns = [
        GridColumn("", labels, "left"),
        GridColumn("coef.", [(format_number(estimate), "strong") for estimate, _, _ in rows]),
        GridColumn("std. err.", [format_number(std_error) for _, std_error, _ in rows]),
        GridColumn("N", [f"{row_count:,}" for _, _, row_count in rows]),
    ]
    return render_grid(columns, width)


def _format_optional(value: float | None) -> str:
    return "" if value is None else format_number(value)


def _format_direction(part: Contribution) -> str:
    if part.term == SAMPLE_CHANGE_LABEL:
        return ""
    arrow = "↑" if part.bias > 0 else "↓" if part.bias < 0 else ""
    return f"{format_signs(part, '×')} {arrow}"


def _render_waterfall(start: float, steps: Sequence[float], width: int) -> list[Line]:
    """Return a dot at `start`, an arrow for each of `steps` in turn, and a dot at their end."""
    totals = list(accumulate(steps, initial=start))
    minimum, extent = min(totals), max(totals) - min(totals) or 1
    columns = [round((total - minimum) / extent * (width - 1)) for total in totals]
    lines: list[Line] = [[(" " * columns[0] + "●", "accent")]]
    for step, (origin, target) in zip(steps, pairwise(columns), strict=True):
        shaft = "━" * abs(target - origin)
        arrow = f"{shaft}▶" if step > 0 else f"◀{shaft}" if step < 0 else "·"
        lines.append([(" " * min(origin, target) + arrow, "secondary")])
    return [*lines, [(" " * columns[-1] + "●", "accent")]]


def render_change_table(
    changes: Sequence[CoefficientChange],
    labels: Sequence[str],
    selected_name: str,
    is_reversed: bool,
    width: int,
) -> list[Line]:
    """Return each common coefficient in both models, with `selected_name` marked."""
    rows = [CoefficientChange(row.after, row.before) if is_reversed else row for row in changes]
    names: list[Cell] = [
        (f"▸ {name}", "accent") if name == selected_name else f"  {name}"
        for name in (row.after.term for row in rows)
    ]
    differences = [format_number(row.difference, 3, signed=True) for row in rows]
    errors_before = [format_number(row.before.std_error) for row in rows]
    errors_after = [format_number(row.after.std_error) for row in rows]
    columns = [
        GridColumn("", names, "left"),
        GridColumn(labels[0], [format_number(row.before.estimate) for row in rows]),
        GridColumn(labels[1], [format_number(row.after.estimate) for row in rows]),
        GridColumn("change", differences, drop_priority=2),
        GridColumn(f"SE {labels[0]}", errors_before, drop_priority=1),
        GridColumn(f"SE {labels[1]}", errors_after, drop_priority=1),
    ]
    return render_grid(columns, width)
