"""Leverage, Cook's distance and DFBETAs of the most influential rows, without refitting."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_spec.analysis.leverage import LEVERAGE_NOT_APPLICABLE, describe_loo_errors, has_leverage
from tui_spec.compute.reductions import concatenate_partials
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import PartitionTask
from tui_spec.data.arrays import Floats, Indices
from tui_spec.formula.terms import Term
from tui_spec.model.design.least_squares import MAX_LEVERAGE
from tui_spec.model.design.term_blocks import list_block_columns
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import ColumnBlock, gather_rows, iterate_dense_chunks
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec

MAX_LISTED_ROWS = 50
_PERFECT_FIT_TOLERANCE = 1e-12  # of the SSE without a row to the SSE with it


@dataclass(frozen=True)
class Dfbeta:
    """The change in one coefficient when one row is left out."""

    term: str
    source: Term | None  # None for the intercept
    row_index: int  # in the dataset
    change: float
    standardized_change: float | None  # in the model's standard errors; None if there is none


@dataclass(frozen=True)
class InfluentialRow:
    """One row's influence measures, which are absent if the model has no leverage."""

    row_index: int  # in the dataset
    outcome: float
    residual: float  # times the square root of the weight
    leverage: float | None = None
    studentized_residual: float | None = None  # external; None if the other rows fit exactly
    cooks_distance: float | None = None
    dfbetas: tuple[Dfbeta, ...] = ()  # one for each coefficient


@dataclass(frozen=True)
class InfluenceReport:
    """A model's most influential rows, up to MAX_LISTED_ROWS of each kind."""

    rows: tuple[InfluentialRow, ...]  # by descending Cook's distance, or else absolute residual
    largest_dfbetas: tuple[Dfbeta, ...] | NotApplicable  # for each coefficient, over all rows
    mean_leverage: float
    full_leverage_row_indices: tuple[int, ...] = ()  # the first rows with leverage 1


class _LargestChanges(NamedTuple):
    """For each coefficient, the row with its largest absolute DFBETA, and that DFBETA."""

    row_indices: Indices
    changes: Floats


def compute_influence(engine: Engine, spec: ModelSpec) -> InfluenceReport | NotApplicable:
    """Return the influence report of `spec`, from one pass over the rows."""

    def build_report() -> InfluenceReport | NotApplicable:
        model = engine.get_ols_model(spec)
        if model.is_perfect:
            return PERFECT_FIT
        return _rank_by_cooks_distance(model) if has_leverage(spec) else _rank_by_residual(model)

    return engine.get_or_compute(("influence", spec), build_report)


def _rank_by_residual(model: OlsModel) -> InfluenceReport:
    task = _build_top_rows_task(model, map_rows(np.abs, model.solution.residuals))
    _, *fields = model.context.executor.run_task(task)
    rows = map(InfluentialRow, *(values.tolist() for values in fields), strict=True)
    return InfluenceReport(tuple(rows), LEVERAGE_NOT_APPLICABLE, _compute_mean_leverage(model))


def _rank_by_cooks_distance(model: OlsModel) -> InfluenceReport:
    solution, sample = model.solution, model.sample
    columns, leverage = list_block_columns(solution.blocks), solution.leverage
    row_indices = sample.row_indices.retain()
    loo_errors = describe_loo_errors(model, fill_value=0.0).retain()
    divisor = max(1, solution.parameter_count) * model.sigma**2
    distances = map_rows(_compute_cooks_distances, loo_errors, leverage, divisor)
    # A row's DFBETAs are this matrix times its columns, times its leave-one-out error.
    dfbeta_weights = -model.bread_factor @ solution.orthonormal_basis.T
    top_rows, largest, full_leverage_indices = model.context.executor.run_tasks(
        [
            _build_top_rows_task(model, distances, leverage, loo_errors, columns),
            sample.reduce_rows(
                _find_largest_changes,
                columns,
                dfbeta_weights,
                loo_errors,
                row_indices,
                merge=_merge_largest_changes,
            ),
            sample.reduce_rows(
                _find_full_leverage_rows, leverage, row_indices, merge=concatenate_partials
            ),
        ]
    )
    std_errors = np.linalg.norm(model.covariance.factor, axis=1).tolist()

    def build_dfbetas(indices: list[int], changes: Floats) -> tuple[Dfbeta, ...]:
        return tuple(
            Dfbeta(regressor.name, regressor.term, index, change, change / error if error else None)
            for regressor, index, change, error in zip(
                model.regressors, indices, changes.tolist(), std_errors, strict=True
            )
        )

    rows = [
        InfluentialRow(
            row_index=row_index,
            outcome=outcome,
            residual=residual,
            leverage=row_leverage,
            studentized_residual=_studentize_residual(model, residual, row_leverage),
            cooks_distance=distance,
            dfbetas=build_dfbetas(
                [row_index] * len(std_errors), dfbeta_weights @ row_columns * loo_error
            ),
        )
        for distance, row_index, outcome, residual, row_leverage, loo_error, row_columns in zip(
            *(values.T.tolist() for values in top_rows), strict=True
        )
        if row_leverage <= MAX_LEVERAGE
    ]
    return InfluenceReport(
        rows=tuple(rows),
        largest_dfbetas=build_dfbetas(largest.row_indices.tolist(), largest.changes),
        mean_leverage=_compute_mean_leverage(model),
        full_leverage_row_indices=tuple(full_leverage_indices[:MAX_LISTED_ROWS].tolist()),
    )


def _compute_mean_leverage(model: OlsModel) -> float:
    return model.solution.parameter_count / model.sample.row_count


def _studentize_residual(model: OlsModel, residual: float, leverage: float) -> float | None:
    loo_sse = model.sse - residual * (residual / (1 - leverage))
    loo_df = model.solution.df_resid - 1
    if loo_df <= 0 or loo_sse <= _PERFECT_FIT_TOLERANCE * model.sse:
        return None
    return float(residual / np.sqrt(loo_sse / loo_df * (1 - leverage)))


def _compute_cooks_distances(loo_errors: Floats, leverage: Floats, divisor: float) -> Floats:
    return loo_errors**2 * leverage / divisor


def _build_top_rows_task(
    model: OlsModel, scores: RowValues[Floats], *fields: object
) -> PartitionTask[list[Floats]]:
    """Return the task for the scores, row indices, outcomes, residuals and `fields` of top rows."""
    return model.sample.reduce_rows(
        _select_top_rows,
        scores,
        model.sample.row_indices,
        model.frame.describe_values(model.spec.outcome),
        model.solution.residuals,
        *fields,
        merge=_merge_top_rows,
    )


def _select_top_rows(scores: Floats, *fields: Floats | list[ColumnBlock]) -> list[Floats]:
    """Return `scores` and `fields`, on their last axis, at the rows with the highest `scores`."""
    count = min(MAX_LISTED_ROWS, len(scores))
    indices = np.sort(np.argpartition(scores, -count)[-count:])
    indices = indices[np.argsort(-scores[indices], kind="stable")]
    return [
        gather_rows(field, indices) if isinstance(field, list) else field[..., indices]
        for field in (scores, *fields)
    ]


def _merge_top_rows(left: list[Floats], right: list[Floats]) -> list[Floats]:
    return _select_top_rows(*concatenate_partials(left, right))


def _find_largest_changes(
    blocks: list[ColumnBlock], dfbeta_weights: Floats, loo_errors: Floats, row_indices: Indices
) -> _LargestChanges:
    coefficient_count = len(dfbeta_weights)
    max_magnitudes = np.zeros(coefficient_count)
    positions = np.zeros(coefficient_count, dtype=np.intp)
    for rows, chunk in iterate_dense_chunks(blocks):
        magnitudes = dfbeta_weights @ chunk
        magnitudes *= loo_errors[rows]
        chunk_positions = np.abs(magnitudes, out=magnitudes).argmax(axis=1)
        chunk_maxima = magnitudes[np.arange(coefficient_count), chunk_positions]
        positions = np.where(chunk_maxima > max_magnitudes, chunk_positions + rows.start, positions)
        max_magnitudes = np.maximum(chunk_maxima, max_magnitudes)
    changes = (dfbeta_weights * gather_rows(blocks, positions).T).sum(axis=1)
    return _LargestChanges(row_indices[positions], changes * loo_errors[positions])


def _merge_largest_changes(left: _LargestChanges, right: _LargestChanges) -> _LargestChanges:
    is_right_larger = np.abs(right.changes) > np.abs(left.changes)
    return _LargestChanges(
        np.where(is_right_larger, right.row_indices, left.row_indices),
        np.where(is_right_larger, right.changes, left.changes),
    )


def _find_full_leverage_rows(leverage: Floats, row_indices: Indices) -> Indices:
    return row_indices[leverage > MAX_LEVERAGE][:MAX_LISTED_ROWS]
