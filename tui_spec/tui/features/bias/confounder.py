"""An unobserved confounder: the sign of its bias, and the strength that nullifies the effect."""

from functools import lru_cache
from typing import override

import numpy as np

from tui_spec.analysis.robustness.confounding import (
    ConfounderSensitivity,
    compute_confounder_sensitivity,
)
from tui_spec.model.results import NotApplicable
from tui_spec.presentation.bias import format_bias_direction
from tui_spec.presentation.confounding import describe_bias_direction, describe_robustness
from tui_spec.text.numbers import format_fixed, format_number
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.text.spans import Line, pad_line, truncate_line, wrap_text
from tui_spec.text.styles import Style
from tui_spec.tui.components.chart import render_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.progress_bar import render_progress_bar
from tui_spec.tui.components.prose import MAX_PROSE_WIDTH, render_paragraphs, render_sentences
from tui_spec.tui.components.raster import Trace
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.bias import topics

_SIGNS = (1, -1)
_FIRST_CELL_ROW = 3
_LABEL_WIDTH, _CELL_WIDTH = 20, 18
_MAX_BAR_WIDTH = 50
_MIN_PLOT_HEIGHT, _MAX_PLOT_HEIGHT = 8, 18
_SIGN_HINT = build_sentence(
    t"Press {'<':key} and {'>':key} to assume the signs of the confounder's effect and of its "
    t"correlation, holding the other regressors constant."
)


class ConfounderView(View):
    """The user assumes two signs, each 1 or -1, and 0 until it is set."""

    title = "Confounder"
    topics = (topics.SIGN_RULE, topics.ROBUSTNESS_VALUE)

    def __init__(self) -> None:
        self._effect_sign = 0  # of the confounder's effect on the outcome
        self._correlation_sign = 0  # of its correlation with the regressor
        self._signs_key: object = None  # the regressor and the outcome that the signs apply to
        self._coefficient_offset = 0  # from the variable of interest

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        row_index, column_index = row - _FIRST_CELL_ROW, (column - _LABEL_WIDTH) // _CELL_WIDTH
        if row_index in (0, 1) and column_index in (0, 1):
            self._effect_sign, self._correlation_sign = _SIGNS[row_index], _SIGNS[column_index]

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, width = context.controller, size.width
        spec, settings = controller.spec, controller.settings
        slopes = [row for row in controller.request_update().estimates.coefficients if row.source]
        if not slopes:
            return Page(render_paragraphs(["Add a regressor to the model first."], width, "muted"))
        focus_index = next((i for i, row in enumerate(slopes) if settings.is_focus(row.source)), 0)
        index = (focus_index + self._coefficient_offset) % len(slopes)
        name, outcome = slopes[index].term, str(spec.outcome)
        if self._signs_key not in (None, (name, outcome)):
            self._effect_sign = self._correlation_sign = 0
        self._signs_key = name, outcome
        result = controller.request_result(compute_confounder_sensitivity, spec, settings, name)
        caption = f"conventional SE · ← {index + 1} of {len(slopes)} →"
        if isinstance(result, NotApplicable):
            reason = f"This does not apply: {result.reason}."
            return Page(render_paragraphs([reason], width), caption=caption)
        question = _render_question(name, result.estimate, width)
        rows = [question, *self._render_sign_table(outcome)]
        if self._effect_sign and self._correlation_sign:
            direction = describe_bias_direction(result, self._effect_sign, self._correlation_sign)
            rows += render_sentences([direction], width, "secondary")
        else:
            rows += render_sentences([_SIGN_HINT], width, "muted")
        rows += [[], *_render_robustness_bars(result, width)]
        sentences = describe_robustness(result, outcome, settings.level)
        rows += render_sentences([join_sentences(sentences)], width)
        plot_height = min(size.height - len(rows) - 2, _MAX_PLOT_HEIGHT)
        if plot_height >= _MIN_PLOT_HEIGHT and result.robustness_value:
            rows += [
                [],
                *_render_contour(result, outcome, min(width, MAX_PROSE_WIDTH), plot_height),
            ]
        return Page(rows, caption=caption)

    def _render_sign_table(self, outcome: str) -> list[Line]:
        heading = pad_line(("confounder z", "muted"), _LABEL_WIDTH)
        for sign, relation in zip(_SIGNS, "><", strict=True):
            style: Style = "key" if sign == self._correlation_sign else "muted"
            label = truncate_line((f" corr(z, x) {relation} 0", style), _CELL_WIDTH - 1)
            heading += pad_line(label, _CELL_WIDTH)
        lines = [[], heading]
        for effect_sign, verb in zip(_SIGNS, ("raises", "lowers"), strict=True):
            style = "key" if effect_sign == self._effect_sign else "muted"
            label = truncate_line((f"{verb} {outcome}", style), _LABEL_WIDTH - 1)
            line = pad_line(label, _LABEL_WIDTH)
            for sign in _SIGNS:
                bias_sign = effect_sign * sign
                text = f"{'↑' if bias_sign > 0 else '↓'} {format_bias_direction(bias_sign)} bias"
                is_selected = (effect_sign, sign) == (self._effect_sign, self._correlation_sign)
                line += pad_line(
                    (f"[{text}]", "selected") if is_selected else f" {text}", _CELL_WIDTH
                )
            lines.append(line)
        return lines

    def _flip_effect_sign(self, context: ViewContext) -> None:
        self._effect_sign = -self._effect_sign or 1

    def _flip_correlation_sign(self, context: ViewContext) -> None:
        self._correlation_sign = -self._correlation_sign or 1

    def _move_coefficient(self, step: int) -> None:
        self._coefficient_offset += step

    commands = (
        Command(
            "confounder.flip_effect", "<", "effect",
            "Set the sign of the confounder's effect on the outcome.",
            _flip_effect_sign, in_footer=True,
        ),
        Command(
            "confounder.flip_correlation", ">", "correlation",
            "Set the sign of the confounder's correlation with the regressor.",
            _flip_correlation_sign, in_footer=True,
        ),
        Command(
            "confounder.next", "right", "coefficient", "Analyze the next coefficient.",
            lambda view, _: view._move_coefficient(1), in_footer=True,
        ),
        Command(
            "confounder.previous", "left", "previous coefficient",
            "Analyze the previous coefficient.",
            lambda view, _: view._move_coefficient(-1),
        ),
    )  # fmt: skip


def _render_question(name: str, estimate: float, width: int) -> Line:
    """Return the heading, on one line so that the sign table starts at `_FIRST_CELL_ROW`."""
    question = build_sentence(
        t"Bias in the coefficient on x = {name:name} ({format_number(estimate)})"
    )
    (line,) = wrap_text(question, 2 * len(question), "strong")
    return truncate_line(line, width)


def _render_robustness_bars(result: ConfounderSensitivity, width: int) -> list[Line]:
    fractions = {
        "robustness value": result.robustness_value,
        "to insignificance": result.significance_robustness_value,
    }
    bar_width, lines = min(width - _LABEL_WIDTH - 9, _MAX_BAR_WIDTH), list[Line]()
    for label, fraction in fractions.items():
        if fraction is not None:
            percentage = pad_line((f"{format_fixed(100 * fraction, 1)}%", "strong"), 8, "right")
            (bar, style), track = render_progress_bar(fraction, bar_width, "·")
            lines.append(
                [*pad_line(label, _LABEL_WIDTH - 1), *percentage, (f" {bar}", style), track]
            )
    return lines


@lru_cache(maxsize=2)
def _render_contour(
    result: ConfounderSensitivity, outcome: str, width: int, height: int
) -> list[Line]:
    """Return a plot of the pairs of partial R² that bring the estimate to zero."""
    value = result.robustness_value
    markers, legend = [(value, value, "●")], "curve: coefficient = 0  ● robustness value"
    if benchmark := result.benchmark:
        markers.append((benchmark.focus_partial_r2, benchmark.outcome_partial_r2, "◆"))
        legend += f"  ◆ {benchmark.term}"
    limit = min(1.0, max(2.5 * value, *(1.1 * max(x, y) for x, y, _ in markers)))
    focus_r2 = np.geomspace(value**2 / 4, limit, 4 * width)
    outcome_percentages = [100 * result.compute_nullifying_outcome_r2(r2) for r2 in focus_r2]
    traces = [Trace(100 * focus_r2, outcome_percentages, "accent")]
    traces += [
        Trace([100 * x], [100 * y], is_connected=False, marker=marker) for x, y, marker in markers
    ]
    axis_range = 0, 100 * limit
    labels = ChartLabels(f"partial R² with {result.focus} (%)", f"partial R² with {outcome} (%)")
    return [
        *render_chart(width, height, traces, x_range=axis_range, y_range=axis_range, labels=labels),
        truncate_line((legend, "secondary"), width),
    ]
