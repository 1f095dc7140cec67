"""A form with a value for each variable, and the prediction at those values."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import ceil, floor
from typing import override

from tui_spec.analysis.prediction.input_fields import (
    FieldValues,
    InputField,
    PredictionProfile,
    compute_prediction_profile,
    get_input_fields,
)
from tui_spec.controller.column_queries import predict_with_outcome_range
from tui_spec.controller.queries import validate_input_value
from tui_spec.data.column import format_exact_number
from tui_spec.errors import InputError
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import format_compact, format_count
from tui_spec.text.spans import Cell, Line, truncate_line, wrap_text
from tui_spec.tui.components.chart import build_legend_entry, render_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.components.raster import Trace
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.prediction import topics
from tui_spec.tui.features.prediction.intervals import render_prediction

_MAX_WIDTH = 100
_MAX_RANGE_LENGTH = 26
_MIN_PLOT_HEIGHT, _MAX_PLOT_HEIGHT = 9, 20
_STEP_TOLERANCE = 1e-9


class PredictionView(View):
    """Entered values are kept by variable name, so they outlast a change of model."""

    title = "Predict"
    topics = (topics.PREDICTION_INTERVALS, topics.RETRANSFORMATION)
    takes_focus = True

    def __init__(self) -> None:
        self._fields: Sequence[InputField] = ()
        self._entered_values: dict[str, str] = {}
        self._inferred_values: Mapping[str, str] = {}  # from the data, for the empty fields
        self._result_height = 0

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._fields)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, width = context.controller, min(size.width, _MAX_WIDTH)
        self._fields = fields = controller.request_result(get_input_fields, controller.spec)
        values = tuple((field.name, self._get_value(field)) for field in fields)
        result_lines, notes = self._render_result(context, values, width)
        ranges: list[Cell] = [(_format_sample_range(field), "muted") for field in fields]
        descriptions = [truncate_line((field.description, "muted"), 36) for field in fields]
        columns = [
            GridColumn("variable", [field.name for field in fields], "left"),
            GridColumn("value", [self._format_value(field) for field in fields]),
            GridColumn("sample range", ranges, "left", drop_priority=1),
            GridColumn("", descriptions, "left", drop_priority=2),
        ]
        heading, *rows = render_grid(columns, width)
        free_height = size.height - len(result_lines) - len(rows) - len(notes) - 3
        caption = f"starting values: {self._describe_defaults(context)}" if fields else ""
        if free_height < 0:
            return Page(rows, [*result_lines, heading], notes, caption)
        plot = self._render_profile(context, values, width, min(free_height - 1, _MAX_PLOT_HEIGHT))
        header = [*result_lines, [], *([heading] if fields else [])]
        return Page([*rows, [], *notes, *plot], header, caption=caption)

    def _describe_defaults(self, context: ViewContext) -> str:
        """Return what the fields start at. Only a forecast has a field for the time variable."""
        time = context.controller.spec.time_spec.time
        is_forecast = any(field.name == time for field in self._fields)
        return "the latest" if is_forecast else "typical"

    def _render_result(
        self, context: ViewContext, values: FieldValues, width: int
    ) -> tuple[list[Line], list[Line]]:
        """Return the lines of the prediction and those of its notes."""
        controller = context.controller
        try:
            result, outcome_range = controller.request_result(
                predict_with_outcome_range, controller.spec, controller.settings, values
            )
        except InputError as error:
            lines = wrap_text(str(error), width, "bad")
            return lines + [[]] * (self._result_height - len(lines)), []  # the form stays in place
        (prediction,) = result.predictions
        name = result.in_levels or ""
        unit = controller.request_column(name).unit if name in controller.column_names else ""
        lines = render_prediction(result, outcome_range, unit, width)
        self._inferred_values, self._result_height = prediction.at, len(lines)
        warnings = wrap_texts(prediction.notes, width, "warn")
        return lines, warnings + wrap_texts(result.notes, width, "muted")

    def _render_profile(
        self, context: ViewContext, values: FieldValues, width: int, height: int
    ) -> list[Line]:
        """Return a plot of the prediction over the range of the numeric field at the cursor."""
        controller = context.controller
        field = self._fields[self.cursor_index] if self.has_cursor(context) else None
        if height < _MIN_PLOT_HEIGHT or field is None or field.choices:
            return []
        other_values = tuple((name, value) for name, value in values if name != field.name)
        profile = controller.prefetch_result(
            compute_prediction_profile, controller.spec, controller.settings, field, other_values
        )
        if profile is None:
            return []
        outcome = str(controller.spec.outcome)
        return [[], *_render_profile_chart(profile, field.name, outcome, width, height)]

    def _get_value(self, field: InputField) -> str:
        return self._entered_values.get(field.name) or field.default_text

    def _format_value(self, field: InputField) -> Cell:
        if value := self._get_value(field):
            is_entered = bool(self._entered_values.get(field.name))
            return truncate_line((value, "accent" if is_entered else "strong"), 24)
        value = self._inferred_values.get(field.name, "")
        return f"{float(value):.7g}" if value and not field.choices else value, "muted"

    def _is_field_selected(self, context: ViewContext) -> bool:
        return self.has_cursor(context) and self.has_focus(context)

    def _reset_value(self, context: ViewContext) -> None:
        self._entered_values.pop(self._fields[self.cursor_index].name, None)

    def _step_value(self, direction: int) -> None:
        field = self._fields[self.cursor_index]
        value = self._get_value(field) or self._inferred_values.get(field.name, "")
        self._entered_values[field.name] = _get_adjacent_value(field, value, direction)

    def _prompt_for_value(self, context: ViewContext) -> None:
        field = self._fields[self.cursor_index]

        def submit(text: str) -> None:
            context.controller.request_result(validate_input_value, field.name, text)
            self._entered_values[field.name] = text

        value = self._get_value(field) or self._inferred_values.get(field.name, "empty")
        hint = (
            f"Now {value}. In the sample: {_format_sample_range(field)}. "
            f"Leave it empty for the starting value ({self._describe_defaults(context)})."
        )
        context.open_dialog(Prompt(field.name, "", submit, vocabulary=field.choices, hint=hint))

    commands = (
        Command(
            "prediction.enter_value", "enter", "type a value", "Type this variable's value.",
            _prompt_for_value, is_enabled=_is_field_selected, in_footer=True, is_default=True,
        ),
        Command(
            "prediction.increase", "right", "increase", "Increase the value.",
            lambda view, _: view._step_value(1), is_enabled=_is_field_selected, in_footer=True,
        ),
        Command(
            "prediction.decrease", "left", "decrease", "Decrease the value.",
            lambda view, _: view._step_value(-1), is_enabled=_is_field_selected, in_footer=True,
        ),
        Command(
            "prediction.reset", "backspace delete", "reset",
            "Go back to the starting value: a typical one, or in a forecast the latest.",
            _reset_value, is_enabled=_is_field_selected,
        ),
    )  # fmt: skip


def _get_adjacent_value(field: InputField, value: str, direction: int) -> str:
    """Return the next choice, or the next multiple of the step, or "" if `value` is no number."""
    if field.choices:
        index = field.choices.index(value) + direction if value in field.choices else -1
        return field.choices[index % len(field.choices)]
    try:
        position = float(value) / field.step
    except ValueError:
        return ""
    if direction > 0:
        multiple = floor(position + _STEP_TOLERANCE) + 1
    else:
        multiple = ceil(position - _STEP_TOLERANCE) - 1
    return format_exact_number(float(f"{multiple * field.step:.12g}"))


def _format_sample_range(field: InputField) -> str:
    if not field.choices:
        return f"{format_compact(field.minimum, 5)} to {format_compact(field.maximum, 5)}"
    text = ", ".join(field.choices)
    return text if len(text) <= _MAX_RANGE_LENGTH else format_count(field.level_count, "value")


@lru_cache(maxsize=4)
def _render_profile_chart(
    profile: PredictionProfile, variable: str, outcome: str, width: int, height: int
) -> list[Line]:
    traces = [Trace(profile.x, bound, "accent") for bound in profile.prediction_band]
    traces += [Trace(profile.x, bound, "secondary") for bound in profile.confidence_band]
    traces.append(Trace(profile.x, profile.fit, "strong"))
    legend = []
    if profile.confidence_band:
        legend = [
            build_legend_entry("confidence interval (inner)"),
            build_legend_entry("prediction interval (outer)", "accent"),
        ]
    labels = ChartLabels(variable, f"predicted {outcome}", legend, is_legend_required=True)
    return render_chart(width, height, traces, labels=labels)
