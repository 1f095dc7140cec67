"""The result of `tui-spec compare`: several fits, ranked by statistics on their common sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose

from tui_spec.analysis.comparison.cross_validation import (
    ValidationResult,
    compute_holdout_rmse,
    compute_loocv_rmse,
)
from tui_spec.analysis.comparison.generalized_r2 import compute_generalized_r2
from tui_spec.analysis.comparison.outcome_transforms import get_untransformed_outcome
from tui_spec.errors import InputError
from tui_spec.formula.terms import deduplicate_terms
from tui_spec.model.design.sample_selection import EmptySampleError
from tui_spec.model.engine import Engine
from tui_spec.model.results import Fit, FitStatistics, NotApplicable, Result, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec, restrict_to_common_sample
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.model.statistics import COMPARISON_STATISTICS, GENERALIZED_R2, Statistic

MAX_MODELS = 50
_TIE_TOLERANCE = 1e-11  # relative


@dataclass(frozen=True)
class CommonSampleStatistics(FitStatistics):
    """Fit statistics on the common sample. An out-of-sample RMSE is None unless requested."""

    generalized_r2: float | NotApplicable
    loocv_rmse: float | NotApplicable | None
    holdout_rmse: float | NotApplicable | None


@dataclass(frozen=True, repr=False, kw_only=True)
class ComparedModel(Fit):
    """A fit on the model's own sample, with its statistics on the common sample."""

    common: CommonSampleStatistics | NotApplicable


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """Several models, and the best of them by each comparable statistic."""

    models: tuple[ComparedModel, ...]
    best: Mapping[str, tuple[int, ...]]  # indices in `models` by statistic; empty if all tie
    notes: tuple[str, ...]  # the sample of the statistics, and why any of them is not ranked
    settings: AnalysisSettings = declare_internal_field()


def compare_models(
    engine: Engine,
    specs: Sequence[ModelSpec],
    settings: AnalysisSettings = AnalysisSettings(),
    *,
    out_of_sample: bool = True,
) -> Comparison:
    """Return the comparison of `specs`, with leave-one-out and hold-out RMSE if `out_of_sample`.

    Raise InputError if `specs` is empty, exceeds MAX_MODELS, or has one that cannot be fitted.
    """
    if not 0 < len(specs) <= MAX_MODELS:
        raise InputError(f"A comparison takes 1 to {MAX_MODELS} models; got {len(specs)}.")
    fits = [engine.get_fit(spec, settings) for spec in specs]
    try:
        statistics, validation_notes = engine.get_or_compute(
            ("common statistics", tuple(specs), settings.criteria, out_of_sample),
            lambda: _compute_common_statistics(engine, specs, settings, out_of_sample),
        )
    except InputError as error:
        reason = (
            "the models have no observations in common"
            if isinstance(error, EmptySampleError)
            else f"a model cannot be fitted on the common sample. {str(error).rstrip('.')}"
        )
        models = tuple(ComparedModel(**vars(fit), common=NotApplicable(reason)) for fit in fits)
        return Comparison(models, {}, (f"No criteria are compared: {reason}.",), settings)

    ranked_statistics, notes = _select_ranked_statistics(engine, fits)
    common_row_count = statistics[0].nobs
    if any(fit.nobs != common_row_count for fit in fits):
        notes.insert(
            0, f"Criteria use the {common_row_count:,} observations that all models share."
        )
    return Comparison(
        models=tuple(
            ComparedModel(**vars(fit), common=common)
            for fit, common in zip(fits, statistics, strict=True)
        ),
        best={
            statistic.key: _find_best_indices(statistic, statistics)
            for statistic in ranked_statistics
        },
        notes=(*notes, *validation_notes),
        settings=settings,
    )


def _compute_common_statistics(
    engine: Engine, specs: Sequence[ModelSpec], settings: AnalysisSettings, out_of_sample: bool
) -> tuple[list[CommonSampleStatistics], list[str]]:
    """Return the statistics of each of `specs`, and the notes on their validation."""
    common_specs = [spec.with_classical_covariance() for spec in restrict_to_common_sample(specs)]
    # The engine caches models weakly, so these references prevent refitting during validation.
    models = [engine.get_ols_model(spec) for spec in common_specs]
    loocv = holdout = None
    notes = []
    if out_of_sample:
        clusters = deduplicate_terms(term for spec in specs for term in spec.covariance.clusters)
        loocv = compute_loocv_rmse(engine, common_specs)
        holdout = compute_holdout_rmse(engine, common_specs, clusters)
        notes = _build_validation_notes(loocv, holdout)
    generalized_r2 = compute_generalized_r2(engine, models)
    statistics = [
        CommonSampleStatistics(
            **vars(model.compute_fit_statistics(settings.criteria)),
            generalized_r2=generalized_r2[index],
            loocv_rmse=loocv.rmse[index] if loocv else None,
            holdout_rmse=holdout.rmse[index] if holdout else None,
        )
        for index, model in enumerate(models)
    ]
    return statistics, notes


def _build_validation_notes(loocv: ValidationResult, holdout: ValidationResult) -> list[str]:
    notes = []
    if holdout.predicted_row_count:
        holdout_count = holdout.predicted_row_count + holdout.skipped_row_count
        notes.append(f"Hold-out sample: {holdout.split_description} (N = {holdout_count:,}).")
    for method, result in (("Leave-one-out", loocv), ("Hold-out", holdout)):
        if (skipped_count := result.skipped_row_count) and result.predicted_row_count:
            skipped = "1 observation" if skipped_count == 1 else f"{skipped_count:,} observations"
            notes.append(
                f"{method} RMSE skips {skipped} that a model cannot predict from the rest."
            )
        reasons = {rmse.reason for rmse in result.rmse if isinstance(rmse, NotApplicable)}
        notes += [f"No {method.lower()} RMSE: {reason}." for reason in sorted(reasons)]
    return notes


def _select_ranked_statistics(
    engine: Engine, fits: Sequence[Fit]
) -> tuple[list[Statistic], list[str]]:
    """Return the statistics that are comparable across `fits`, and notes on those that are not."""
    specs = [fit.spec for fit in fits]
    outcomes = {engine.derived_columns.resolve_expression(spec.outcome) for spec in specs}
    variable, *other_variables = set(map(get_untransformed_outcome, outcomes))
    if len({spec.where for spec in specs}) > 1:
        return [], ["The models have different filters, so none is ranked."]
    if other_variables:
        return [], ["The models explain different variables, so none is ranked."]
    if len(outcomes) > 1 or len({spec.weights for spec in specs}) > 1:
        subject = "outcomes" if len(outcomes) > 1 else "weights"
        return [GENERALIZED_R2], [
            f"The {subject} differ, so criteria and RMSE are not ranked. Compare the generalized "
            f"R², which is for {variable} itself."
        ]
    # For a single outcome, generalized R² is like R²: it never decreases when a term is added.
    statistics = [
        statistic
        for statistic in (*fits[0].get_statistics(), *COMPARISON_STATISTICS)
        if statistic.better and statistic is not GENERALIZED_R2
    ]
    if len({spec.intercept for spec in specs}) > 1:
        statistics = [statistic for statistic in statistics if statistic.kind != "r_squared"]
        return statistics, ["R² is uncentered without an intercept, so it is not ranked."]
    return statistics, []


def _find_best_indices(
    statistic: Statistic, model_statistics: Sequence[CommonSampleStatistics]
) -> tuple[int, ...]:
    """Return the indices of the best values of `statistic`; none if all tie or one is missing."""
    values = [getattr(statistics, statistic.key) for statistics in model_statistics]
    if not all(isinstance(value, float) for value in values):
        return ()
    best_value = max(values) if statistic.better == "higher" else min(values)
    indices = tuple(
        index
        for index, value in enumerate(values)
        if isclose(value, best_value, rel_tol=_TIE_TOLERANCE)
    )
    return indices if len(indices) < len(values) else ()
