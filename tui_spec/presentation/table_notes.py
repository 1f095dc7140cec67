"""The notes under a regression table."""

from collections import defaultdict

from tui_spec.analysis.comparison.model_comparison import Comparison
from tui_spec.model.results import Estimates
from tui_spec.presentation.fit import describe_omitted_column
from tui_spec.presentation.labels import apply_labels
from tui_spec.presentation.model_spec import describe_sample_constraints, describe_spec_options
from tui_spec.presentation.statistics import SIGNIFICANCE_LEGEND, build_criteria_note
from tui_spec.presentation.table_style import (
    BEST_MARKER,
    DEFAULT_TABLE_STYLE,
    TableStyle,
    format_model_number,
)

BEST_MARKER_LEGEND = f"{BEST_MARKER} marks the best model by each criterion."


def build_table_notes(
    comparison: Comparison, style: TableStyle = DEFAULT_TABLE_STYLE, search_disclosure: str = ""
) -> list[str]:
    """Return the notes of `build_model_notes`, with the table's legend prepended to the first."""
    legend = ["Standard errors are in parentheses."]
    if any(comparison.best.values()):
        legend.append(BEST_MARKER_LEGEND)
    first_note, *remaining_notes = build_model_notes(comparison, style, search_disclosure)
    return [" ".join([*legend, first_note]), *remaining_notes]


def build_model_notes(
    comparison: Comparison, style: TableStyle, search_disclosure: str
) -> list[str]:
    """Return notes on the conventions and models of `comparison`, then `search_disclosure`."""
    conventions = build_criteria_note(comparison.settings.criteria)
    if style.show_stars:
        conventions = f"{SIGNIFICANCE_LEGEND}. {conventions}"
    notes = [
        conventions,
        *_describe_models(comparison, style),
        " ".join(comparison.notes),
        search_disclosure,
    ]
    return [note for note in notes if note]


def _describe_models(comparison: Comparison, style: TableStyle) -> list[str]:
    """Return one sentence per set of models, so that a shared detail appears once."""
    models = comparison.models
    numbers_by_detail: dict[str, list[str]] = defaultdict(list)
    for index, model in enumerate(models):
        for detail in _list_model_details(model, style):
            numbers_by_detail[detail].append(format_model_number(index))
    all_models = "All models" if len(models) > 1 else "The model"
    details_by_subject: dict[str, list[str]] = defaultdict(list)
    for detail, numbers in numbers_by_detail.items():
        subject = all_models if len(numbers) == len(models) else ", ".join(numbers)
        details_by_subject[subject].append(detail)
    return [f"{subject}: {'; '.join(details)}." for subject, details in details_by_subject.items()]


def _list_model_details(model: Estimates, style: TableStyle) -> list[str]:
    spec = model.spec
    details = [
        model.short_errors,
        *describe_spec_options(spec, model.time_step),
        *describe_sample_constraints(spec),
    ]
    if not spec.intercept:
        details.append("no intercept, so R² is uncentered")
    controls = (apply_labels(term.name, style.labels) for term in style.get_folded_terms(spec))
    if control_names := ", ".join(controls):
        details.append(f"the controls are {control_names}")
    details += map(describe_omitted_column, model.omitted)
    details += [note.rstrip(".") for note in model.notes]
    return list(dict.fromkeys(filter(None, details)))
