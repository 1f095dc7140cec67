"""One prediction with its confidence interval and its prediction interval."""

from tui_spec.analysis.prediction.predict import PredictionResult
from tui_spec.presentation.axes import AxisRange, pad_range
from tui_spec.presentation.statistics import to_number
from tui_spec.text.numbers import format_number, format_percent
from tui_spec.text.spans import Line, truncate_line
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.components.ruler import Ruler


def render_prediction(
    result: PredictionResult, outcome_range: AxisRange, unit: str, width: int
) -> list[Line]:
    """Return the first prediction of `result` on an axis that covers `outcome_range`.

    A logged outcome is also given in levels, followed by `unit`.
    """
    return [*_render_intervals(result, outcome_range, width), *_render_levels(result, unit, width)]


def _render_headline(name: str, value: float | None, unit: str = "") -> Line:
    suffix = f" {unit}" if unit else ""
    return [
        ("predicted ", "muted"),
        *truncate_line((name, "name"), 30),
        (" = ", "muted"),
        (format_number(value), "key"),
        (suffix, "muted"),
    ]


def _format_interval(low: float | None, high: float | None) -> str:
    return f"{format_number(low)} to {format_number(high)}"


def _render_intervals(result: PredictionResult, outcome_range: AxisRange, width: int) -> list[Line]:
    row = result.predictions[0]
    estimate = to_number(row.fit) or 0.0
    endpoints = row.pi_low, row.ci_low, row.ci_high, row.pi_high
    bounds = [value for value in map(to_number, endpoints) if value is not None]
    values = [*outcome_range, estimate, *bounds]
    ruler = Ruler(pad_range((min(values), max(values)), 0.02), width)
    ruler.fill_interval(*outcome_range, ("┈", "muted"))
    legend: list[Line] = []
    if bounds:
        pi_low, ci_low, ci_high, pi_high = bounds
        ruler.fill_interval(pi_low, pi_high, ("─", "accent"))
        ruler.mark_value(pi_low, ("├", "accent"))
        ruler.mark_value(pi_high, ("┤", "accent"))
        ruler.fill_interval(ci_low, ci_high, ("━", "secondary"))
        level = format_percent(result.model.level, 6)
        confidence, prediction = (
            _format_interval(ci_low, ci_high),
            _format_interval(pi_low, pi_high),
        )
        legend = [
            [("  ━", "secondary"), (f" {level} confidence interval  {confidence}", "")],
            [("  ─", "accent"), (f" {level} prediction interval  {prediction}", "")],
        ]
    ruler.mark_value(estimate, ("●", "secondary"))
    headline = _render_headline(result.outcome, estimate)
    return [headline, *legend, ruler.render_marks(), ruler.render_axis()]


def _render_levels(result: PredictionResult, unit: str, width: int) -> list[Line]:
    if not (result.in_levels and (levels := result.predictions[0].level)):
        return []
    normal, naive = format_number(levels.normal), format_number(levels.naive)
    texts = [f"smearing estimate · normal {normal} · naive {naive}"]
    if (low := to_number(levels.pi_low)) is not None:
        texts.append(f"prediction interval {_format_interval(low, to_number(levels.pi_high))}")
    details: list[Line] = [[("  ", ""), *line] for line in wrap_texts(texts, width - 2)]
    return [_render_headline(result.in_levels, levels.smearing, unit), *details]
