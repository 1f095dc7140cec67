"""Robust, clustered and Newey–West variances of one coefficient in many models.

A model's score in a row is its residualized focus times its residual. Both are linear combinations
of a few orthonormal columns that all the models share, so the score is a linear combination of the
pairwise products of those columns. The meat of the products then gives every model's meat without
another pass over the rows. Where that costs more, or leverage is needed, the rows are scanned for
every batch of models.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tui_spec.analysis.search.candidates import ProgressCallback
from tui_spec.analysis.search.elimination import dot_columns
from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.reductions import add_partials, concatenate_partials
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.term_blocks import select_used_blocks
from tui_spec.model.inference.covariance import CovarianceEstimator
from tui_spec.model.inference.score_windows import ScoreWindows
from tui_spec.model.linalg.blocks import ColumnBlock, RowSelector, gather_rows

_MAX_PRECOMPUTED_DIMENSION = 64  # the meat of the pairwise products then takes 35 MB
_CHUNK_ELEMENT_COUNT = 100_000
_MIN_CHUNK_SIZE = 256
_MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 32, 256
_BATCH_ELEMENT_COUNT = 2**25  # models × rows between two progress reports
_ELEMENTWISE_COST = 20  # of an elementwise NumPy operation, in operations of a matrix product

# Receives the number of score sums in a finished chunk. A task cannot hold it: tasks are pickled.
_chunk_listener: ContextVar[Callable[[int], None]] = ContextVar(
    "chunk_listener", default=lambda _: None
)


def is_scan_required(estimator: CovarianceEstimator, dimension: int) -> bool:
    """Return whether `estimator` needs a pass for every batch, given the basis's `dimension`."""
    is_too_wide = dimension > _MAX_PRECOMPUTED_DIMENSION
    return estimator.uses_scores and (bool(estimator.leverage_exponent) or is_too_wide)


class BatchSandwichEstimator:
    """Computes the meats of `model_count` submodels of `largest` under `estimator`.

    The shared basis has `dimension` columns: the trailing orthonormal columns of `largest`, and
    its normalized residual. The constructor reports `setup_fraction` of the work to `progress`.
    """

    def __init__(
        self,
        estimator: CovarianceEstimator,
        largest: LeastSquaresSolution,
        dimension: int,
        model_count: int,
        progress: ProgressCallback,
    ) -> None:
        self._estimator, self._largest, self._frame = estimator, largest, largest.frame
        residual = largest.residual_weights / (np.sqrt(largest.sse) or 1)
        basis = np.column_stack([largest.orthonormal_basis[:, 1 - dimension :], residual])
        self._blocks, self._basis = select_used_blocks(largest.blocks, basis.T)
        self._product_meat: Floats | None = None  # (pairs, pairs), or its (sums, pairs) factor
        self._is_meat_factored = False
        batch_size = _BATCH_ELEMENT_COUNT // self._frame.row_count
        self.batch_size = min(_MAX_BATCH_SIZE, max(_MIN_BATCH_SIZE, batch_size))
        self.setup_fraction = 0.0
        if is_scan_required(estimator, dimension):
            return
        row_count, pair_count = self._frame.row_count, dimension * (dimension + 1) // 2
        sum_count = self._count_score_sums()
        setup_cost = pair_count * (row_count * 4 * _ELEMENTWISE_COST + sum_count * pair_count)
        model_cost = pair_count * (2 * min(pair_count, sum_count) + 4 * _ELEMENTWISE_COST)
        total_cost = setup_cost + model_count * model_cost
        if total_cost < _estimate_scan_cost(model_count, row_count, dimension):
            self.setup_fraction = setup_cost / total_cost
            self._precompute_product_meat(pair_count, sum_count, progress)

    def compute_meats(self, focus: Floats, residuals: Floats, projectors: Floats) -> Floats:
        """Return the models' sums of squared scores, without the small-sample correction.

        `focus` and `residuals` are (dimension, models) coordinates on the basis. `projectors`
        project onto the models' other columns, and are read only if leverage is needed.
        """
        if self._product_meat is not None:
            weights = _expand_product(focus, residuals)
            transformed = self._product_meat @ weights
            left = transformed if self._is_meat_factored else weights
            return np.maximum(dot_columns(left, transformed), 0)
        adjustment = None
        if exponent := self._estimator.leverage_exponent:
            adjustment = _LeverageAdjustment(_compute_leverage_weights(focus, projectors), exponent)
        leverage = self._largest.leverage if adjustment else None
        return self._run_reduction(_sum_squared_scores, focus, residuals, leverage, adjustment)

    def _count_score_sums(self) -> int:
        if (windows := self._estimator.score_windows) is None:
            return self._frame.row_count
        return self._frame.executor.run_task(reduce_all_rows(_count_windows, windows))

    def _precompute_product_meat(
        self, pair_count: int, sum_count: int, progress: ProgressCallback
    ) -> None:
        completed_count = 0

        def report_chunk(count: int) -> None:
            nonlocal completed_count
            completed_count += count
            progress(self.setup_fraction * completed_count / sum_count)

        self._is_meat_factored = sum_count <= pair_count
        with _chunk_listener.set(report_chunk):
            if self._is_meat_factored:
                sums = self._run_reduction(_collect_product_sums, merge=concatenate_partials)
                self._product_meat = np.ascontiguousarray(sums.T)
            else:
                self._product_meat = self._run_reduction(_compute_product_meat)

    def _run_reduction(
        self,
        function: Callable[..., Floats],
        *arguments: object,
        merge: Callable[[Any, Any], Any] = add_partials,
    ) -> Floats:
        """Return `function(blocks, basis, windows, *arguments)`, merged over the partitions."""
        windows = self._estimator.score_windows
        arguments = (self._blocks, self._basis, windows, *arguments)
        if windows is None:
            return self._frame.run_reduction(function, *arguments, merge=merge)
        return self._frame.executor.run_task(reduce_all_rows(function, *arguments))


class _LeverageAdjustment(NamedTuple):
    """Scores are divided by (1 − leverage) to the power `exponent`."""

    weights: Floats  # the result of `_compute_leverage_weights`
    exponent: float


def _estimate_scan_cost(model_count: int, row_count: int, dimension: int) -> float:
    return model_count * row_count * (4 * dimension + 3 * _ELEMENTWISE_COST)


def _expand_product(left: Floats, right: Floats) -> Floats:
    """Return the (pairs, models) weights on the basis's pairwise products in `left` × `right`."""
    dimension, model_count = left.shape
    weights, start = np.empty((dimension * (dimension + 1) // 2, model_count)), 0
    for index in range(dimension):
        block = weights[start : start + dimension - index]
        np.multiply(left[index], right[index:], out=block)
        block[1:] += right[index] * left[index + 1 :]
        start += len(block)
    return weights


def _compute_leverage_weights(focus: Floats, projectors: Floats) -> Floats:
    """Return the (pairs, models) weights that give the largest model's leverage less a model's."""
    first, second = _get_pair_indices(len(focus))
    hat = projectors[first, second] + focus[first] * focus[second] / dot_columns(focus, focus)
    weights = np.where((first == second)[:, np.newaxis], 1 - hat, -2 * hat)
    weights[-1] -= 1  # the residual is not a column of the largest model
    return weights


_get_pair_indices = lru_cache(maxsize=8)(np.triu_indices)


def _multiply_pairs(columns: Floats) -> Floats:
    """Return the (pairs, rows) products of the (dimension, rows) `columns`."""
    first, second = _get_pair_indices(len(columns))
    products = columns[first]
    products *= columns[second]
    return products


def _iterate_score_sums(
    compute_scores: Callable[[RowSelector], Floats],
    series_count: int,
    row_count: int,
    windows: ScoreWindows | None,
) -> Iterator[Floats]:
    """Yield (series, sums) chunks of the scores, by row or else summed over `windows`."""
    chunk_size = max(_MIN_CHUNK_SIZE, _CHUNK_ELEMENT_COUNT // series_count)
    if windows is None:
        return map(compute_scores, iterate_row_blocks(row_count, chunk_size))
    return windows.iterate_sums(compute_scores, chunk_size)


def _iterate_product_sums(
    blocks: list[ColumnBlock], basis: Floats, windows: ScoreWindows | None
) -> Iterator[Floats]:
    def compute_products(rows: RowSelector) -> Floats:
        return _multiply_pairs(basis @ gather_rows(blocks, rows))

    pair_count = len(basis) * (len(basis) + 1) // 2
    for sums in _iterate_score_sums(compute_products, pair_count, blocks[0].row_count, windows):
        yield sums
        _chunk_listener.get()(sums.shape[1])


def _collect_product_sums(
    blocks: list[ColumnBlock], basis: Floats, windows: ScoreWindows | None
) -> Floats:
    return np.hstack(list(_iterate_product_sums(blocks, basis, windows)))


def _compute_product_meat(
    blocks: list[ColumnBlock], basis: Floats, windows: ScoreWindows | None
) -> Floats:
    pair_count = len(basis) * (len(basis) + 1) // 2
    meat = np.zeros((pair_count, pair_count))
    for sums in _iterate_product_sums(blocks, basis, windows):
        meat += sums @ sums.T
    return meat


def _sum_squared_scores(
    blocks: list[ColumnBlock],
    basis: Floats,
    windows: ScoreWindows | None,
    focus: Floats,
    residuals: Floats,
    largest_leverage: Floats | None,
    adjustment: _LeverageAdjustment | None,
) -> Floats:
    def compute_scores(rows: RowSelector) -> Floats:
        columns = basis @ gather_rows(blocks, rows)
        scores = columns.T @ focus  # (rows, models), so that sums over rows are vectorized
        scores *= columns.T @ residuals
        if adjustment and largest_leverage is not None:
            divisors = _multiply_pairs(columns).T @ adjustment.weights
            divisors += 1 - largest_leverage[rows, np.newaxis]
            if adjustment.exponent != 1:
                divisors **= adjustment.exponent
            scores /= divisors
        return scores.T

    model_count = focus.shape[1]
    chunks = _iterate_score_sums(compute_scores, model_count, blocks[0].row_count, windows)
    return sum((dot_columns(sums.T, sums.T) for sums in chunks), np.zeros(model_count))


def _count_windows(windows: ScoreWindows) -> int:
    return len(windows.starts)
