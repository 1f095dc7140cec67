"""The specification curve: the focus coefficient over the subsets of the controls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.analysis.search.batch_sandwich import is_scan_required
from tui_spec.analysis.search.candidates import (
    CandidateSet,
    ProgressCallback,
    SearchResult,
    TermIndices,
)
from tui_spec.analysis.search.subset_enumeration import AllSubsets, SampledSubsets
from tui_spec.analysis.search.subset_estimates import SubsetEstimates, fit_single_subset, map_df
from tui_spec.data.arrays import Bools, Indices
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.formula.terms import Term
from tui_spec.model.design.design_info import Regressor
from tui_spec.model.design.restrictions import find_coefficient_indices
from tui_spec.model.engine import Engine
from tui_spec.model.inference.distributions import build_interval, compute_critical_value
from tui_spec.model.results import IntervalEstimate, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

MAX_MODELS = 2**22
DEFAULT_SAMPLE_SIZE = 10_000
MAX_CURVE_POINTS = 1_024
_MIN_DEFAULT_SAMPLE_SIZE = 1_024
# Limits on models × rows, where every model needs a pass over the rows or a complete fit.
_MAX_SCANNED_ROWS = 2**33
_MAX_REFITTED_ROWS = 2**30
_FIT_OVERHEAD_ROWS = 30_000  # the fixed cost of a fit, as an equivalent number of rows


@dataclass(frozen=True, kw_only=True)
class CurvePoint(IntervalEstimate):
    """The focus coefficient in one model."""

    rank: int  # 1 for the lowest estimate
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class ControlInfluence:
    """The mean focus estimate with and without `term`; None if no fitted model is on that side."""

    term: Term
    mean_with: float | None
    mean_without: float | None
    shift: float | None
    # Per curve point, the fraction of the models nearest to it in rank that include `term`.
    presence: tuple[float, ...] = declare_internal_field()


@dataclass(frozen=True, repr=False, kw_only=True)
class SpecificationCurve(SearchResult):
    """The distribution of the focus coefficient over the fitted models."""

    focus: str
    errors: str  # a fixed value of the JSON output
    short_errors: str = declare_internal_field()  # the display label of `errors`
    level: float
    models: int
    seed: int | None  # None if all subsets were fitted
    min: float
    median: float
    max: float
    share_positive: float
    share_significant: float
    share_significant_positive: float
    share_significant_negative: float
    controls: tuple[ControlInfluence, ...]  # by decreasing absolute shift
    current: CurvePoint
    # At most MAX_CURVE_POINTS models, at evenly spaced ranks.
    points: tuple[CurvePoint, ...] = declare_internal_field()
    notes: tuple[str, ...]


def compute_specification_curve(
    engine: Engine,
    spec: ModelSpec,
    focus: CoefficientReference,
    keep: Iterable[Term] = (),
    settings: AnalysisSettings = AnalysisSettings(),
    *,
    current_terms: Sequence[Term] | None = None,
    sample_size: int | None = None,
    seed: int = 0,
    progress: ProgressCallback = lambda _: None,
) -> SpecificationCurve:
    """Return the curve of `focus` over the subsets of the terms of `spec` that contain `keep`.

    `current_terms` (by default, all terms) is the model to mark. `sample_size` limits the number of
    models. Raise InputError if an argument is invalid or `focus` is not one estimable coefficient.
    """
    if sample_size is not None and not 0 < sample_size <= MAX_MODELS:
        raise InputError(f"sample must be between 1 and {MAX_MODELS:,}; got {sample_size:,}.")
    if seed < 0:
        raise InputError(f"seed must be 0 or greater; got {seed}.")
    regressor = _find_focus_regressor(engine, spec, focus)
    assert regressor.term is not None
    candidate_set = CandidateSet(engine, spec, (regressor.term, *keep))
    subsets = _select_subsets(candidate_set, sample_size, seed)
    fits = SubsetEstimates(candidate_set, regressor.reference, subsets, progress)

    order = np.argsort(fits.estimates)
    sorted_estimates = fits.estimates[order]
    model_count, point_count = len(order), min(len(order), MAX_CURVE_POINTS)
    ranks = np.linspace(0, model_count - 1, point_count).round().astype(np.intp)
    is_significant = _find_significant_models(fits, settings.level)

    def build_point(
        rank: int, controls: TermIndices, estimate: float, std_error: float, df: int
    ) -> CurvePoint:
        interval = build_interval(estimate, std_error, df, settings.level)
        terms = candidate_set.get_terms({*candidate_set.kept_indices, *controls})
        return CurvePoint(**vars(interval), rank=rank + 1, terms=terms)

    current = candidate_set.select_term_indices(
        spec.terms if current_terms is None else current_terms
    )
    current_fit = fit_single_subset(candidate_set, regressor.reference, current)
    current_rank = int(np.abs(sorted_estimates - current_fit.estimate).argmin())
    return SpecificationCurve(
        **vars(candidate_set.build_summary()),
        focus=regressor.name,
        errors=candidate_set.full_model.covariance_estimator.label,
        short_errors=candidate_set.full_model.covariance_estimator.display_label,
        level=settings.level,
        models=model_count,
        seed=seed if isinstance(subsets, SampledSubsets) else None,
        min=float(sorted_estimates[0]),
        median=float(sorted_estimates[[(model_count - 1) // 2, model_count // 2]].mean()),
        max=float(sorted_estimates[-1]),
        share_positive=float(np.mean(sorted_estimates > 0)),
        share_significant=float(is_significant.mean()),
        share_significant_positive=float(np.mean(is_significant & (fits.estimates > 0))),
        share_significant_negative=float(np.mean(is_significant & (fits.estimates < 0))),
        controls=_compute_control_influences(candidate_set, subsets, fits, order, ranks),
        current=build_point(current_rank, current, *current_fit),
        points=tuple(
            build_point(rank, subsets.get_controls(model_index), *fits[model_index])
            for rank, model_index in zip(ranks.tolist(), order[ranks].tolist(), strict=True)
        ),
        notes=_build_notes(candidate_set, regressor.term, fits),
    )


def _find_focus_regressor(
    engine: Engine, spec: ModelSpec, focus: CoefficientReference
) -> Regressor:
    model = engine.get_model(spec)
    indices = find_coefficient_indices(focus, model.design)
    regressor = model.regressors[indices[0]]
    if regressor.term is None:
        raise InputError("focus must be a term of the formula, not the intercept.")
    if len(indices) > 1:
        raise InputError(
            f"{regressor.term} has {len(indices)} coefficients, and focus must be a single "
            f"coefficient, such as {regressor.name}."
        )
    return regressor


def _select_subsets(candidate_set: CandidateSet, sample_size: int | None, seed: int) -> AllSubsets:
    """Return all subsets, or a random sample if they exceed `sample_size` or the default limit."""
    all_subsets = AllSubsets(candidate_set.candidate_indices)
    if sample_size is None:
        max_model_count = _compute_max_model_count(candidate_set)
        if all_subsets.model_count <= max_model_count:
            return all_subsets
        sample_size = min(max_model_count, DEFAULT_SAMPLE_SIZE)
    if all_subsets.model_count <= sample_size:
        return all_subsets
    return SampledSubsets(candidate_set.candidate_indices, sample_size, seed)


def _compute_max_model_count(candidate_set: CandidateSet) -> int:
    """The limit depends on operation counts, not time, so all machines fit the same models."""
    estimator = candidate_set.full_model.covariance_estimator
    row_count = candidate_set.full_model.sample.row_count
    dimension = sum(len(candidate_set.term_columns[i]) for i in candidate_set.candidate_indices) + 2
    limit = MAX_MODELS
    if estimator.is_multiway:
        limit = _MAX_REFITTED_ROWS // (row_count + _FIT_OVERHEAD_ROWS)
    elif is_scan_required(estimator, dimension):
        limit = min(limit, _MAX_SCANNED_ROWS // row_count)
    return max(limit, _MIN_DEFAULT_SAMPLE_SIZE)


def _find_significant_models(fits: SubsetEstimates, level: float) -> Bools:
    critical_values = map_df(lambda df: compute_critical_value(level, df), fits.df)
    return (fits.std_errors > 0) & (np.abs(fits.estimates) > critical_values * fits.std_errors)


def _compute_control_influences(
    candidate_set: CandidateSet,
    subsets: AllSubsets,
    fits: SubsetEstimates,
    order: Indices,
    ranks: Indices,
) -> tuple[ControlInfluence, ...]:
    """`order` sorts the models by estimate, and `ranks` are the curve points' indices in it."""
    mean = float(fits.estimates.mean())
    deviations = fits.estimates[order] - mean
    bin_starts = np.append(0, (ranks[:-1] + ranks[1:]) // 2 + 1)
    bin_sizes = np.diff(bin_starts, append=len(order))
    influences = []
    for control in candidate_set.candidate_indices:
        indicator = subsets.has_control(control, order).astype(np.float64)
        bin_counts = np.add.reduceat(indicator, bin_starts)
        count, total = float(bin_counts.sum()), float(indicator @ deviations)
        offset_with = total / count if count else None
        offset_without = -total / (len(order) - count) if count < len(order) else None
        influences.append(
            ControlInfluence(
                term=candidate_set.spec.terms[control],
                mean_with=None if offset_with is None else mean + offset_with,
                mean_without=None if offset_without is None else mean + offset_without,
                shift=None
                if offset_with is None or offset_without is None
                else offset_with - offset_without,
                presence=tuple((bin_counts / bin_sizes).tolist()),
            )
        )
    return tuple(sorted(influences, key=lambda influence: -abs(influence.shift or 0)))


def _build_notes(
    candidate_set: CandidateSet, focus: Term, fits: SubsetEstimates
) -> tuple[str, ...]:
    notes = []
    get_sources = candidate_set.engine.derived_columns.get_source_columns
    controls = candidate_set.get_terms(candidate_set.candidate_indices)
    if related_terms := [term for term in controls if get_sources(term) & get_sources(focus)]:
        notes.append(
            f"The coefficient on {focus} means something else in the models with "
            f"{' or '.join(map(str, related_terms))}, since they share a variable."
        )
    if untested_count := int(np.count_nonzero(fits.std_errors == 0)):
        notes.append(
            f"In {untested_count:,} of the models the fit is perfect or the standard error is "
            "zero: no test applies, and they count as not significant."
        )
    return tuple(notes)
