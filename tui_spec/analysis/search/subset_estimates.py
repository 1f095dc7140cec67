"""The focus coefficient and its standard error in many subsets of the controls."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_spec.analysis.search.batch_sandwich import BatchSandwichEstimator
from tui_spec.analysis.search.candidates import CandidateSet, ProgressCallback, TermIndices
from tui_spec.analysis.search.elimination import EliminationBatch, dot_columns, eliminate_terms
from tui_spec.analysis.search.subset_enumeration import AllSubsets
from tui_spec.analysis.search.subset_groups import SubsetGroup, iterate_subset_groups
from tui_spec.data.arrays import Floats, Indices
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.model.design.restrictions import find_coefficient_indices
from tui_spec.model.inference.covariance import ZERO_VARIANCE_TOLERANCE

_PERFECT_FIT_TOLERANCE = 1e-11  # the residual norm, relative to the outcome's


class FocusEstimate(NamedTuple):
    """The focus coefficient in one model. `std_error` is 0 if no test applies."""

    estimate: float
    std_error: float
    df: int  # of the t test


class SubsetEstimates:
    """Fits the models in `subsets`, and stores the fields of FocusEstimate by model index."""

    def __init__(
        self,
        candidate_set: CandidateSet,
        focus: CoefficientReference,
        subsets: AllSubsets,
        progress: ProgressCallback,
    ) -> None:
        self._candidate_set, self._focus, self._subsets = candidate_set, focus, subsets
        self._progress = progress
        self.estimates = np.empty(subsets.model_count)
        self.std_errors = np.empty(subsets.model_count)
        self.df = np.empty(subsets.model_count, dtype=np.intp)
        full_model = candidate_set.full_model
        self._covariance_estimator = estimator = full_model.covariance_estimator
        self._fitted_count = 0
        if estimator.leverage_exponent and not full_model.is_perfect:
            _ = full_model.covariance  # raises UnitLeverageError if a row has leverage 1
        if estimator.is_multiway:
            self._fit_individually()
        else:
            for group in iterate_subset_groups(candidate_set, subsets.has_models):
                self._fit_group(group)

    def __getitem__(self, model_index: int) -> FocusEstimate:
        estimate, std_error = self.estimates[model_index], self.std_errors[model_index]
        return FocusEstimate(float(estimate), float(std_error), int(self.df[model_index]))

    def _fit_individually(self) -> None:
        """The eigenvalue correction of two-way clustering needs the full covariance matrix."""
        model_count = self._subsets.model_count
        for index in range(model_count):
            controls = self._subsets.get_controls(index)
            fit = fit_single_subset(self._candidate_set, self._focus, controls)
            self.estimates[index], self.std_errors[index], self.df[index] = fit
            self._progress((index + 1) / model_count)

    def _fit_group(self, group: SubsetGroup) -> None:
        model_indices, split = self._subsets.order_models(group.fixed, tuple(group.free_columns))
        model_count = len(model_indices)
        widths = [len(columns) for columns in group.free_columns.values()]
        largest = group.solve_largest_model(self._candidate_set.find_column_index(self._focus))
        dimension = sum(widths) + 2  # the free columns, the focus and the outcome
        columns = np.zeros((dimension, dimension))
        columns[:-1, :-1] = largest.r_factor[1 - dimension :, 1 - dimension :]
        columns[:, -1] = [*largest.qty[1 - dimension :], np.sqrt(largest.sse)]

        def report_progress(fraction: float) -> None:
            self._progress((self._fitted_count + fraction * model_count) / len(self.estimates))

        estimator, sandwich = self._covariance_estimator, None
        if estimator.uses_scores:
            sandwich = BatchSandwichEstimator(
                estimator, largest, dimension, model_count, report_progress
            )
        setup_fraction, fitted_count = sandwich.setup_fraction if sandwich else 0, 0
        needs_leverage = bool(estimator.leverage_exponent)
        for leaves in eliminate_terms(columns, widths, model_count, split, needs_leverage):
            batch_size = sandwich.batch_size if sandwich else len(leaves)
            for start in range(0, len(leaves), batch_size):
                batch = leaves[start : start + batch_size]
                indices = model_indices[batch.starts]
                residual_df = largest.df_resid + dimension - 2 - batch.included_counts
                estimates, std_errors = self._solve_batch(batch, residual_df, sandwich)
                self.estimates[indices], self.std_errors[indices] = estimates, std_errors
                self.df[indices] = map_df(estimator.get_test_df, residual_df)
                fitted_count += len(batch)
                report_progress(setup_fraction + (1 - setup_fraction) * fitted_count / model_count)
        self._fitted_count += model_count

    def _solve_batch(
        self, batch: EliminationBatch, residual_df: Indices, sandwich: BatchSandwichEstimator | None
    ) -> tuple[Floats, Floats]:
        """Return the estimates and standard errors of the models in `batch`."""
        focus, outcome = batch.vectors
        focus_sum_of_squares = dot_columns(focus, focus)
        estimates = dot_columns(focus, outcome) / focus_sum_of_squares
        residuals = outcome - estimates * focus
        sse = dot_columns(residuals, residuals)
        with np.errstate(divide="ignore", invalid="ignore"):  # perfect fits are handled below
            variances = sse / residual_df
            if sandwich:
                unit_focus = focus / np.sqrt(focus_sum_of_squares)
                meat = sandwich.compute_meats(unit_focus, residuals, batch.projectors)
                compute_correction = self._covariance_estimator.compute_correction
                robust = meat * map_df(compute_correction, np.maximum(residual_df, 1))
                variances = np.where(robust > ZERO_VARIANCE_TOLERANCE * variances, robust, 0)
            std_errors = np.sqrt(variances / focus_sum_of_squares)
        full_model = self._candidate_set.full_model
        if full_model.is_perfect:  # otherwise no subset fits perfectly
            is_perfect = np.sqrt(sse) <= _PERFECT_FIT_TOLERANCE * np.sqrt(full_model.sst)
            std_errors[is_perfect | (residual_df == 0) | ~np.isfinite(std_errors)] = 0
        return estimates, std_errors


def fit_single_subset(
    candidate_set: CandidateSet, focus: CoefficientReference, controls: TermIndices
) -> FocusEstimate:
    """Return the engine's estimate of `focus` in the model of the kept terms and `controls`."""
    spec = candidate_set.build_subset_spec({*candidate_set.kept_indices, *controls})
    model = candidate_set.engine.get_ols_model(spec)
    (index,) = find_coefficient_indices(focus, model.design)
    std_error = 0.0 if model.is_perfect else float(np.linalg.norm(model.covariance.factor[index]))
    return FocusEstimate(float(model.coefficients[index]), std_error, model.test_df)


def map_df(function: Callable[[int], float], df: Indices) -> Floats:
    """Return `function` of every element of `df`, with one call per integer in their range."""
    min_df = int(df.min())
    return np.take([function(value) for value in range(min_df, int(df.max()) + 1)], df - min_df)
