"""Documents and sentences for a best-subsets search and for a specification curve."""

from collections.abc import Sequence

from tui_spec.analysis.search.best_subsets import BestSubsetsResult
from tui_spec.analysis.search.candidates import SearchResult
from tui_spec.analysis.search.specification_curve import SpecificationCurve
from tui_spec.formula.terms import Term
from tui_spec.model.statistics import ADJUSTED_R2, AIC, BIC, HQ
from tui_spec.presentation.document import (
    Document,
    DocumentTable,
    Heading,
    Paragraph,
    Records,
    build_paragraphs,
)
from tui_spec.presentation.fit import format_sample_size
from tui_spec.presentation.model_spec import describe_spec_options
from tui_spec.text.numbers import (
    FULL_DIGITS,
    FormattedNumber,
    format_compact,
    format_count,
    format_fit_statistic,
    format_fixed,
    format_integer,
    format_number,
)

CRITERION_LABELS = {
    statistic.key: statistic.panel_label for statistic in (BIC, AIC, HQ, ADJUSTED_R2)
}
_POST_SELECTION_NOTE = "After a search, p-values are too small and confidence intervals too narrow."
_SHARED_SAMPLE_NOTE = (
    "The models use the same observations, so these percentages describe sensitivity to the "
    "choice of controls and are not a test."
)
_MAX_EXPANDED_EXPONENT = 40  # a larger subset count is written as a power of 2
_CURVE_RECORD_FIELDS = ("rank", "estimate", "std_error", "p_value", "ci_low", "ci_high")


def format_term_sum(terms: Sequence[Term]) -> str:
    """Return `terms` joined by plus signs."""
    return " + ".join(map(str, terms))


def format_term_list(terms: Sequence[Term]) -> str:
    """Return `terms` joined by commas."""
    return ", ".join(map(str, terms))


def format_subset_count(candidate_count: int) -> str:
    """Return the number of subsets of `candidate_count` terms."""
    if candidate_count > _MAX_EXPANDED_EXPONENT:
        return f"2^{candidate_count}"
    return f"{2**candidate_count:,}"


def format_model_fraction(fraction: float) -> FormattedNumber:
    """Return `fraction` as a percentage, which is 0% or 100% only if it is exactly so."""
    if 0 < fraction < 0.001 or 0.999 < fraction < 1:
        return FormattedNumber("<0.1%" if fraction < 0.5 else ">99.9%")
    return FormattedNumber(f"{format_compact(round(100 * fraction, 1))}%")


def format_criterion_label(search: BestSubsetsResult) -> str:
    """Return the name of the criterion of `search`, with its convention if it has one."""
    label = CRITERION_LABELS[search.by]
    return label if search.by == ADJUSTED_R2.key else f"{label} ({search.criteria})"


def format_significance_threshold(curve: SpecificationCurve) -> str:
    """Return the condition for a significant estimate in `curve`, as in `p < 0.05`."""
    return f"p < {format_compact(1 - curve.level, FULL_DIGITS)}"


def describe_search_scope(search: BestSubsetsResult) -> str:
    """Return a sentence on the subsets that `search` covers, and on whether it finished."""
    count, criterion = len(search.candidates), format_criterion_label(search)
    subsets = f"{format_subset_count(count)} subsets of {format_count(count, 'candidate')}"
    if search.is_exact:
        return f"The best of all {subsets}, by {criterion}."
    return (
        f"Stopped early: the best so far by {criterion}, not known to be the best of the {subsets}."
    )


def describe_curve_scope(curve: SpecificationCurve) -> str:
    """Return a sentence on the models in `curve`: every subset, or a random sample."""
    controls = format_count(len(curve.candidates), "control")
    if curve.seed is None:
        return f"{format_count(curve.models, 'model')}: every subset of {controls}."
    return (
        f"A random sample (seed {curve.seed}) of {curve.models:,} of the "
        f"{format_subset_count(len(curve.candidates))} subsets of {controls}."
    )


def format_search_disclosure(result: BestSubsetsResult | SpecificationCurve) -> str:
    """Return the phrase under which a study records the search that produced `result`."""
    focus = result.focus if isinstance(result, SpecificationCurve) else ""
    candidates = f"{format_term_list(result.candidates) or 'no terms'} for {result.spec.outcome}"
    if kept_terms := [term for term in result.kept if term.name != focus]:
        candidates += f", keeping {format_term_list(kept_terms)}"
    if isinstance(result, SpecificationCurve):
        models = format_count(result.models, "model" if result.seed is None else "sampled model")
        return f"a specification curve of {focus} over {models}, from {candidates}"
    qualifier = "" if result.is_exact else ", stopped early,"
    return f"a best-subsets search by {CRITERION_LABELS[result.by]}{qualifier} among {candidates}"


def build_candidate_set_notes(result: SearchResult) -> list[str]:
    """Return notes on the terms that every model in `result` includes, and on dropped rows."""
    notes = [f"Always kept: {format_term_list(result.kept)}."] if result.kept else []
    if dropped_rows := ", ".join(map(str, result.lost)):
        notes.append(f"Every model uses the same sample. Dropped observations: {dropped_rows}.")
    return notes


def build_search_notes(search: BestSubsetsResult) -> list[str]:
    """Return the notes that follow the table of the best models in `search`."""
    notes = build_candidate_set_notes(search)
    if search.redundant:
        terms = format_term_list(search.redundant)
        notes.append(f"Dropped for collinearity from every model: {terms}.")
    return [*notes, _POST_SELECTION_NOTE]


def build_best_subsets_document(search: BestSubsetsResult) -> Document:
    """Return the scope, the ranked models and the notes of `search`."""
    headings = ["", CRITERION_LABELS[search.by], "R²", "K", "terms"]
    rows = [
        [
            format_integer(rank),
            format_fixed(subset.score, FULL_DIGITS),
            format_fit_statistic(subset.r2),
            format_integer(subset.parameters),
            format_term_sum(subset.terms) or "(no terms)",
        ]
        for rank, subset in enumerate(search.best, 1)
    ]
    return [
        *_build_heading(search),
        Paragraph(describe_search_scope(search)),
        *([DocumentTable(headings, rows)] if rows else []),
        *build_paragraphs(build_search_notes(search)),
    ]


def build_best_subsets_records(search: BestSubsetsResult) -> Records:
    """Return one record per ranked model in `search`."""
    return [
        {
            "rank": rank,
            "terms": format_term_sum(subset.terms),
            "score": subset.score,
            "r2": subset.r2,
            "parameters": subset.parameters,
            "search": "exact" if search.is_exact else "best so far",
        }
        for rank, subset in enumerate(search.best, 1)
    ]


def build_curve_document(curve: SpecificationCurve) -> Document:
    """Return the distribution of the estimates in `curve`, and the shift due to each control."""
    estimates = {
        "lowest": curve.min,
        "median": curve.median,
        "highest": curve.max,
        "with every control": curve.current.estimate,
    }
    fractions = {
        "positive": curve.share_positive,
        f"significant ({format_significance_threshold(curve)})": curve.share_significant,
        "significant and positive": curve.share_significant_positive,
        "significant and negative": curve.share_significant_negative,
    }
    summary_rows = [
        *([label, format_number(value, FULL_DIGITS)] for label, value in estimates.items()),
        *([label, format_model_fraction(value)] for label, value in fractions.items()),
    ]
    control_headings = ["control", "mean without", "mean with", "shift"]
    control_rows = [
        [
            control.term.name,
            format_number(control.mean_without),
            format_number(control.mean_with),
            format_number(control.shift, signed=True),
        ]
        for control in curve.controls
    ]
    return [
        *_build_heading(curve, curve.short_errors),
        Paragraph(describe_curve_scope(curve)),
        DocumentTable(["", curve.focus], summary_rows, section_starts=[len(estimates)]),
        *([DocumentTable(control_headings, control_rows)] if control_rows else []),
        *build_paragraphs([*build_candidate_set_notes(curve), *curve.notes, _SHARED_SAMPLE_NOTE]),
    ]


def build_curve_records(curve: SpecificationCurve) -> Records:
    """Return one record per point of `curve`."""
    return [
        {name: getattr(point, name) for name in _CURVE_RECORD_FIELDS}
        | {"terms": format_term_sum(point.terms)}
        for point in curve.points
    ]


def _build_heading(result: SearchResult, *extra_details: str) -> Document:
    sample_size = format_sample_size(result)
    details = [result.data, sample_size, *extra_details, *describe_spec_options(result.spec)]
    return [Heading(result.formula), Paragraph(" · ".join(details))]
