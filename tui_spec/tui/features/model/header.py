"""The two lines above the panels: the sample, and the formula."""

from typing import override

from tui_spec.controller.displayed import DisplayedFit
from tui_spec.model.results import Estimates
from tui_spec.presentation.fit import format_dropped_rows, format_sample_size
from tui_spec.presentation.model_spec import describe_spec_options
from tui_spec.text.numbers import format_count
from tui_spec.text.spans import Line, measure_line, measure_text, truncate_line
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext

_SEPARATOR = " · "
_MIN_WIDTH_BUNDLED_LABEL = 100
_FORMULA_HINT: Line = [("  ", ""), ("f", "key"), (" more", "muted")]


class HeaderView(View):
    """A click opens the picker on the first line, and the formula editor on the second."""

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        estimates = context.controller.request_update().estimates
        rows = [
            _render_status(context, estimates, size.width),
            _render_formula(context, estimates, size.width),
        ]
        return Page(rows, displayed=[DisplayedFit(estimates)])

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        context.run_command("model.edit_formula" if row else "file_picker.open")


def _render_status(context: ViewContext, estimates: Estimates, width: int) -> Line:
    """Return the longest wording that fits. The sample size and the covariance type always show."""
    dataset, source = context.controller.dataset, ""
    if entry := dataset.catalog_entry:
        source = f" ({entry.title or 'bundled'})"
        if entry.title and width >= _MIN_WIDTH_BUNDLED_LABEL:
            source = f" (bundled: {entry.title})"
    title: Line = [(dataset.name, "accent"), (source, "muted")]
    sample = format_sample_size(estimates)
    dropped = f" ({format_dropped_rows(estimates)})" if estimates.lost else ""
    model_count = context.controller.projected_study.model_count
    long_count, short_count = (
        format_count(model_count, "model") + " tried",
        f"{model_count:,} tried",
    )
    estimator = "WLS" if estimates.spec.weights else "OLS"
    wordings = [
        [estimator, sample + dropped, estimates.short_errors, long_count],
        [estimator, sample, estimates.short_errors, long_count],
        [estimator, sample, estimates.short_errors, short_count],
        [estimator, f"N = {estimates.nobs:,}", estimates.short_errors, short_count],
    ]
    texts = [_SEPARATOR + _SEPARATOR.join(parts) for parts in wordings]
    available_width = width - measure_line(title)
    text = next((text for text in texts if measure_text(text) <= available_width), texts[-1])
    return [*truncate_line(title, max(8, width - measure_text(text))), (text, "muted")]


def _render_formula(context: ViewContext, estimates: Estimates, width: int) -> Line:
    spec, persistence = context.controller.spec, context.persistence
    alerts = ["data changed"] if persistence.warnings else []
    alerts += ["saving failed"] if persistence.has_save_error else []
    options = describe_spec_options(spec, estimates.time_step)
    if spec.excluded_rows:
        options.append(f"{format_count(len(spec.excluded_rows), 'observation')} excluded")
    if spec.sample_constraint:
        options.append("sample locked")
    suffix: Line = [(f"{_SEPARATOR}! {text}", "bad") for text in alerts]
    suffix += [(_SEPARATOR + text, "secondary") for text in options]
    formula_width = max(width // 3, width - measure_line(suffix))
    formula: Line = [(spec.formula, "strong")]
    if measure_line(formula) > formula_width:
        formula = (
            truncate_line(formula, formula_width - measure_line(_FORMULA_HINT)) + _FORMULA_HINT
        )
    return formula + suffix
