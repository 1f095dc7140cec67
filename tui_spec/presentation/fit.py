"""The document and records of one fit, and the phrases that the explorer shares with them."""

from tui_spec.model.results import Estimates, Fit, HypothesisTest, NotApplicable, OmittedColumn
from tui_spec.presentation.document import (
    Document,
    DocumentTable,
    Heading,
    Paragraph,
    Records,
    build_paragraphs,
)
from tui_spec.presentation.model_spec import describe_spec_options
from tui_spec.presentation.statistics import (
    SIGNIFICANCE_LEGEND,
    build_criteria_note,
    format_distribution,
    format_significance_marks,
    format_statistic,
)
from tui_spec.text.numbers import (
    FULL_DIGITS,
    FormattedNumber,
    format_count,
    format_fixed,
    format_number,
    format_p_value,
    format_percent,
)
from tui_spec.text.sentences import Sentence, build_sentence
lazy from tui_spec.analysis.search.candidates import SearchResult

_RECORD_FIELDS = ("term", "estimate", "std_error", "t", "p_value", "ci_low", "ci_high", "vif")


def format_sample_size(fit: Estimates | SearchResult) -> str:
    """Return `N = 526`, or `N = 1,191 of 1,388` if `fit` dropped observations."""
    return f"N = {fit.nobs:,}" + (f" of {fit.rows:,}" if fit.nobs < fit.rows else "")


def format_dropped_rows(fit: Estimates) -> str:
    """Return the number of rows that `fit` dropped for each cause, separated by commas."""
    return ", ".join(map(str, fit.lost))


def describe_omitted_column(column: OmittedColumn) -> Sentence:
    """Return a clause, without a period, that gives the reason for dropping `column`."""
    return build_sentence(t"{column.term:name} is dropped for collinearity: {column.reason}")


def get_vif_label(fit: Estimates) -> str:
    """Return the name of the kind of variance inflation factor that `fit` reports."""
    if fit.absorbed:
        return "within VIF"
    return "VIF" if fit.spec.intercept else "uncentered VIF"


def get_serial_correlation_tests(fit: Fit) -> dict[str, HypothesisTest | NotApplicable]:
    """Return the serial correlation test of `fit` by its label; empty without a time column."""
    return {statistic.label: test for statistic, test in fit.get_serial_correlation_tests().items()}


def build_fit_notes(fit: Estimates) -> list[str]:
    """Return the sentences that follow the coefficient table of `fit`."""
    notes: list[str] = [describe_omitted_column(column) + "." for column in fit.omitted]
    notes += [
        build_sentence(
            t"The generalized VIF of {gvif.term:name} is {format_fixed(gvif.value, 2)} "
            t"({gvif.columns} coefficients)."
        )
        for gvif in fit.gvif
    ]
    if fit.absorbed:
        effects = (
            f"{effect.term} ({format_count(effect.levels, 'level')})" for effect in fit.absorbed
        )
        notes.append(f"Fixed effects: {', '.join(effects)}.")
    if fit.clusters:
        clusters = (f"{cluster.term} ({cluster.levels:,})" for cluster in fit.clusters)
        notes.append(f"Clusters: {', '.join(clusters)}.")
    if fit.lost:
        notes.append(f"Dropped observations: {format_dropped_rows(fit)}.")
    return [*notes, *fit.notes]


def build_fit_heading(fit: Estimates) -> Document:
    """Return the formula of `fit` as a heading, and a paragraph on its data and options."""
    options = describe_spec_options(fit.spec, fit.time_step)
    details = [fit.data, format_sample_size(fit), fit.short_errors, *options]
    return [Heading(fit.formula), Paragraph(" · ".join(details))]


def build_fit_document(fit: Estimates) -> Document:
    """Return the heading, coefficients, notes, measures of fit and tests of `fit`."""
    return [*build_estimate_blocks(fit), *build_test_blocks(fit)]


def build_estimate_blocks(fit: Estimates, *, show_labels: bool = True) -> Document:
    """Return the document of `fit` up to its tests, with variable labels if `show_labels`."""
    legend = "" if fit.is_perfect else f"{SIGNIFICANCE_LEGEND}."
    return [
        *build_fit_heading(fit),
        _build_coefficient_table(fit, show_labels),
        *build_paragraphs([legend, *build_fit_notes(fit)]),
        _build_measure_table(fit),
        *build_paragraphs([] if fit.is_perfect else [build_criteria_note(fit.criteria)]),
    ]


def build_fit_records(fit: Estimates) -> Records:
    """Return one record per coefficient of `fit`."""
    return [
        {name: getattr(coefficient, name) for name in _RECORD_FIELDS}
        for coefficient in fit.coefficients
    ]


def _build_coefficient_table(fit: Estimates, show_labels: bool) -> DocumentTable:
    level = format_percent(fit.level, FULL_DIGITS)
    headings = [
        "term",
        "coefficient",
        "std. err.",
        fit.coefficient_test_label,
        "p",
        "",  # the significance marks
        f"{level} CI low",
        "high",
        get_vif_label(fit),
        *([""] if show_labels else []),
    ]
    rows = [
        [
            coefficient.term,
            format_number(coefficient.estimate, FULL_DIGITS),
            format_number(coefficient.std_error, FULL_DIGITS),
            format_fixed(coefficient.t, 2),
            format_p_value(coefficient.p_value),
            format_significance_marks(coefficient.p_value),
            format_number(coefficient.ci_low),
            format_number(coefficient.ci_high),
            FormattedNumber("") if coefficient.vif is None else format_fixed(coefficient.vif, 2),
            *([coefficient.label] if show_labels else []),
        ]
        for coefficient in fit.coefficients
    ]
    return DocumentTable(headings, rows)


def _build_measure_table(fit: Estimates) -> DocumentTable:
    rows = []
    for statistic, value in fit.get_statistics().items():
        if not statistic.is_test:
            convention = f" ({fit.criteria})" if statistic.kind == "criterion" else ""
            text = format_statistic(statistic, value, FULL_DIGITS)
            rows.append([statistic.label + convention, text])
    return DocumentTable(["", ""], rows)


def build_test_blocks(fit: Estimates) -> Document:
    """Return a table of the tests that apply, and a paragraph for each that does not."""
    rows, notes = [], []
    for statistic, value in fit.get_statistics().items():
        if not statistic.is_test:
            continue
        text = format_statistic(statistic, value, FULL_DIGITS)
        labels = [statistic.label, statistic.null_hypothesis]
        if isinstance(value, HypothesisTest):
            p_value = format_p_value(value.p_value)
            decision = "rejected" if value.is_rejected(fit.level) else "not rejected"
            rows.append([*labels, format_distribution(value), text, p_value, decision])
        elif not isinstance(value, NotApplicable):
            rows.append([*labels, "", text, "", ""])
        elif not fit.is_perfect:
            notes.append(f"The {statistic.label} test does not apply: {value.reason}.")
    significance_level = format_percent(1 - fit.level, FULL_DIGITS)
    headings = ["test", "null hypothesis (H0)", "", "statistic", "p", f"H0 at {significance_level}"]
    tables = [DocumentTable(headings, rows)] if rows else []
    return [*tables, *build_paragraphs(notes)]
