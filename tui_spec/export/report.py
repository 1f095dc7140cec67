"""The HTML report of a study: model tables, plots, diagnostics and the search history."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tui_spec.analysis.advice.rules import collect_findings
from tui_spec.analysis.comparison.model_comparison import MAX_MODELS
from tui_spec.analysis.interpretation import interpret_term
from tui_spec.analysis.plot_data.residuals import (
    compute_qq_plot,
    compute_residuals_vs_fitted,
    compute_residuals_vs_time,
    get_residual_label,
)
from tui_spec.analysis.plot_data.scatter import compute_scatter_plot
from tui_spec.analysis.robustness.confounding import compute_confounder_sensitivity
from tui_spec.analysis.robustness.influence import compute_influence
from tui_spec.errors import InputError
from tui_spec.export.formats.html import escape_html, format_html_block, format_html_page
from tui_spec.export.formats.svg import (
    ErrorBar,
    render_error_bar_figure,
    render_histogram_figure,
    render_scatter_figure,
)
from tui_spec.export.model_table import build_model_table, get_file_labels
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.results import Fit, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.advice import describe_findings
from tui_spec.presentation.confounding import describe_robustness
from tui_spec.presentation.dispatch import build_document
from tui_spec.presentation.document import DocumentBlock, DocumentTable, Heading, Paragraph
from tui_spec.presentation.fit import build_estimate_blocks, build_test_blocks
from tui_spec.presentation.interpretation import describe_interpretation
from tui_spec.presentation.model_spec import describe_spec
from tui_spec.presentation.table_style import TableStyle
from tui_spec.study.history import HistoryEntry
from tui_spec.study.study import Study
from tui_spec.text.numbers import (
    FormattedNumber,
    format_count,
    format_fit_statistic,
    format_fixed,
    format_integer,
    format_number,
)

_MAX_MODELS_PER_TABLE = 5  # The number of columns that fit across a printed page.
_MAX_INTERPRETED_TERMS = 8
_MAX_PLOTTED_TERMS = 2
_MAX_INFLUENTIAL_ROWS = 5
_ROLE_LABELS = {"control": "a control", "proxy": "a proxy", "downstream": "a mediator"}


class _Markup(str):
    """An HTML fragment, which is inserted without escaping."""


type _Element = DocumentBlock | _Markup


def render_report(
    engine: Engine, study: Study, warnings: Sequence[str] = (), style: TableStyle | None = None
) -> str:
    """Return the report of `study` as an HTML page, with `warnings` about the data at the top.

    Raise InputError if the current model cannot be fitted.
    """
    spec, settings = study.state.spec, study.state.settings
    fit = engine.get_fit(spec, settings)
    estimate_blocks = build_estimate_blocks(fit, show_labels=False)  # the model table shows them
    advice = describe_findings(collect_findings(engine, fit, settings), is_interactive=False)
    title = f"{spec.outcome} in {engine.dataset.name}"
    sections: dict[str, list[_Element]] = {
        "Models": list(_build_model_tables(engine, study, style)),
        "The current model": [*estimate_blocks, *_build_interpretation(engine, spec, settings)],
        "Diagnostics": [
            *build_test_blocks(fit),
            *map(Paragraph, advice),
            _build_plot_grid(_render_residual_figures(engine, spec, fit)),
            *_build_influence_section(engine, spec),
            *_build_sensitivity_section(engine, spec, settings, fit),
        ],
        "Every model tried": list(_build_history_section(study)),
    }
    elements: list[_Element] = [
        _Markup(f"<h1>{escape_html(title)}</h1>"),
        *map(Paragraph, _describe_study(engine, settings)),
        _build_disclosure(study, warnings),
    ]
    for heading, section_elements in sections.items():
        elements += [_Markup(f"<h2>{heading}</h2>"), *section_elements]
    return format_html_page(title, map(_format_element, elements))


def _format_element(element: _Element) -> str:
    return element if isinstance(element, _Markup) else format_html_block(element)


def _build_plot_grid(figures: Iterable[str]) -> _Markup:
    return _Markup(f'<div class="plots">{"".join(figures)}</div>')


def _describe_study(engine: Engine, settings: AnalysisSettings) -> Iterator[str]:
    dataset = engine.dataset
    entry = dataset.catalog_entry
    column_count = format_count(len(dataset.columns), "variable")
    dimensions = f"{format_count(dataset.row_count, 'observation')} of {column_count}."
    yield f"{entry.description}. {dimensions} Source: {entry.credit}." if entry else dimensions
    sentences = []
    if settings.purpose:
        sentences.append(f"Purpose: {settings.purpose}.")
    if settings.focus:
        sentences.append(f"Variable of interest: {settings.focus}.")
    sentences += (f"{term} is marked as {_ROLE_LABELS[role]}." for term, role in settings.roles)
    if sentences:
        yield " ".join(sentences)


def _build_disclosure(study: Study, warnings: Sequence[str]) -> _Markup:
    has_stale_entries = any(entry.stale_checksum for entry in study.history.values())
    if not warnings and (study.unresolved.history or has_stale_entries):
        warnings = ["The data has changed since some of the models were tried."]
    texts = [
        f"{study.format_disclosure()} The p-values here make no allowance for that search.",
        *warnings,
    ]
    return _Markup(
        f"<aside>{''.join(format_html_block(Paragraph(text)) for text in texts)}</aside>"
    )


def _build_model_tables(
    engine: Engine, study: Study, style: TableStyle | None
) -> Iterator[DocumentBlock]:
    state = study.state
    specs: list[ModelSpec] = []
    for pin in state.pins[: MAX_MODELS - 1]:
        try:
            specs.append(engine.get_estimates(pin, state.settings).spec)
        except InputError as error:
            yield Paragraph(f"The pinned model {pin.formula} is left out. {error}")
    if excess_count := len(state.pins[MAX_MODELS - 1 :]):
        excess_pins = format_count(excess_count, "pinned model")
        yield Paragraph(f"The table has no room for the last {excess_pins}.")
    if all(spec.key != state.spec.key for spec in specs):
        specs.append(state.spec)
    if len(specs) > 1:
        model_number = [spec.key for spec in specs].index(state.spec.key) + 1
        yield Paragraph(f"The pinned models, with the current one as ({model_number}).")
    style = style or TableStyle(labels=get_file_labels(engine.dataset, specs))
    table, *notes = build_document(build_model_table(engine, specs, state.settings, style))
    assert isinstance(table, DocumentTable)
    for start in range(1, len(table.headings), _MAX_MODELS_PER_TABLE):
        headings, *rows = (
            [row[0], *row[start : start + _MAX_MODELS_PER_TABLE]]
            for row in (table.headings, *table.rows)
        )
        yield replace(table, headings=headings, rows=rows)
    yield from notes


def _build_interpretation(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings
) -> Iterator[_Element]:
    terms = sorted(spec.terms, key=lambda term: not settings.is_focus(term))
    if not terms:
        return
    yield Heading("Interpretation")
    used_sentences: set[str] = set()
    for term in terms[:_MAX_INTERPRETED_TERMS]:
        sentences = describe_interpretation(interpret_term(engine, spec, settings, term))
        # A variable and its square have the same first sentence.
        if sentences and sentences[0] not in used_sentences:
            yield Paragraph(" ".join(text for text in sentences if text not in used_sentences))
            used_sentences.update(sentences)
    figures = (_render_term_figure(engine, spec, term) for term in terms[:_MAX_PLOTTED_TERMS])
    yield _build_plot_grid(dict.fromkeys(figures))


def _render_term_figure(engine: Engine, spec: ModelSpec, term: Term) -> str:
    plot = compute_scatter_plot(engine, spec, term)
    caption = f"{plot.outcome} against {plot.variable}"
    caption += ", with fitted values at the other regressors' means." if plot.curve else "."
    axis_labels = plot.variable, plot.outcome
    return render_scatter_figure(
        caption, axis_labels, plot.points, plot.curve, plot.level_names, plot.is_date
    )


def _render_residual_figures(engine: Engine, spec: ModelSpec, fit: Fit) -> Iterator[str]:
    if histogram := fit.histogram:
        caption = "Histogram of the residuals, with a normal density."
        if histogram.outlier_count:
            outliers = format_count(histogram.outlier_count, "observation")
            caption += f" Outside the plotted range: {outliers}."
        yield render_histogram_figure(caption, get_residual_label(spec), histogram)
    plot_functions = {
        "Residuals against fitted values, with their smoothed mean.": compute_residuals_vs_fitted,
        "Normal Q–Q plot: normal residuals would follow the line.": compute_qq_plot,
        **({"Residuals over time.": compute_residuals_vs_time} if spec.time_spec.time else {}),
    }
    for caption, compute_plot in plot_functions.items():
        if not isinstance(plot := compute_plot(engine, spec), NotApplicable):
            axis_labels = plot.x_label, plot.y_label
            yield render_scatter_figure(
                caption, axis_labels, plot.points, plot.line, is_date=plot.is_date
            )


def _build_influence_section(engine: Engine, spec: ModelSpec) -> list[DocumentBlock]:
    heading = Heading("The most influential observations")
    influence = compute_influence(engine, spec)
    if not isinstance(influence, NotApplicable) and isinstance(
        dfbetas := influence.largest_dfbetas, NotApplicable
    ):
        influence = dfbetas
    if isinstance(influence, NotApplicable):
        return [heading, Paragraph(f"This does not apply: {influence.reason}.")]
    rows = [
        [
            format_integer(observation.row_index + 1),
            format_number(observation.outcome),
            format_number(observation.residual),
            format_number(observation.leverage, 3),
            format_fixed(observation.studentized_residual, 2),
            format_number(observation.cooks_distance, 3),
        ]
        for observation in influence.rows[:_MAX_INFLUENTIAL_ROWS]
    ]
    headings = ["observation", str(spec.outcome), get_residual_label(spec)]
    headings += ["leverage", "studentized residual", "Cook's distance"]
    return [heading, DocumentTable(headings, rows)]


def _build_sensitivity_section(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, fit: Fit
) -> Iterator[DocumentBlock]:
    focus_names = [row.term for row in fit.coefficients if settings.is_focus(row.source)]
    if settings.purpose != "causal" or len(focus_names) != 1:
        return
    sensitivity = compute_confounder_sensitivity(engine, spec, settings, focus_names[0])
    if not isinstance(sensitivity, NotApplicable):
        sentences = describe_robustness(sensitivity, str(spec.outcome), settings.level)
        yield Heading("Sensitivity to an unobserved confounder")
        yield Paragraph(" ".join(sentences))


def _build_history_section(study: Study) -> Iterator[_Element]:
    current_spec, settings = study.state.spec, study.state.settings
    rows: list[list[str]] = []
    bars, current_number = [], 0
    for number, entry in enumerate(study.list_entries(), 1):
        if not isinstance(entry, HistoryEntry):
            note = (
                f"{entry.saved_entry.note} It is unavailable with the current data: {entry.reason}"
            )
            rows.append([format_integer(number), entry.saved_entry.model.formula, *[""] * 4, note])
            continue
        rows.append([format_integer(number), *_format_history_cells(study, entry)])
        if entry.spec.key == current_spec.key:
            current_number = number
        estimate, standard_error = _get_focus_estimate(entry, settings)
        is_comparable = entry.spec.outcome == current_spec.outcome and not entry.stale_checksum
        if estimate is not None and is_comparable:
            bars.append(ErrorBar(number, estimate, 2 * (standard_error or 0)))
    yield Paragraph(study.format_disclosure())
    focus = str(settings.focus)
    if len(bars) > 1:
        caption = (
            f"The coefficient on {focus} in each model of {current_spec.outcome}, "
            "with two standard errors either side."
        )
        if any(bar.position == current_number for bar in bars):
            caption += " The current model is circled."
        figure = render_error_bar_figure(caption, ("model", focus), bars, current_number)
        yield _build_plot_grid([figure])
    yield _drop_blank_columns(["", "model", "N", "adj. R²", focus, "std. err.", "note"], rows)


def _get_focus_estimate(
    entry: HistoryEntry, settings: AnalysisSettings
) -> tuple[float | None, float | None]:
    """Return the focus coefficient of `entry` and its standard error, or None for either."""
    name = next((term.name for term in entry.spec.terms if settings.is_focus(term)), "")
    if not entry.summary or name not in entry.summary.coefficients:
        return None, None
    estimate, standard_error, _ = entry.summary.coefficients[name]
    return estimate, standard_error


def _format_history_cells(study: Study, entry: HistoryEntry) -> list[str]:
    spec, summary = entry.spec, entry.summary
    statuses = {
        "Current.": spec.key == study.state.spec.key,
        "Pinned.": study.is_pinned(spec),
        "Fitted before the data changed.": bool(entry.stale_checksum),
    }
    return [
        describe_spec(spec),
        format_integer(summary.nobs) if summary else "",
        format_fit_statistic(summary.adj_r2) if summary else "",
        *(
            FormattedNumber("") if value is None else format_number(value)
            for value in _get_focus_estimate(entry, study.state.settings)
        ),
        " ".join([*(status for status, applies in statuses.items() if applies), entry.note]),
    ]


def _drop_blank_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> DocumentTable:
    indices = [index for index in range(len(headings)) if any(row[index].strip() for row in rows)]
    headings, *rows = ([row[index] for index in indices] for row in (headings, *rows))
    return DocumentTable(headings, rows)
