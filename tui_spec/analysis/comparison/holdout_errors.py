"""Hold-out prediction errors, obtained by downdating the full-sample solution.

Let Q be the hold-out rows of the orthonormal basis, and e their residuals. Removing those rows
changes the coefficients on the basis by -(I - Q'Q)⁻¹Q'e. With fixed effects, Q and e also change
by the fixed effects that the demeaned columns have on the training rows.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_spec.analysis.comparison.holdout_splits import HoldoutSplit
from tui_spec.analysis.fixed_effect_levels import draw_null_vector, is_orthogonal_to_null_vector
from tui_spec.compute.cancellation import iterate_row_blocks, raise_if_cancelled
from tui_spec.compute.reductions import sum_by_group
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.term_blocks import TermBlock, list_block_columns
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import ColumnBlock, compute_chunk_size, gather_rows
from tui_spec.model.linalg.group_codes import find_level_indices

# A direction is identified if the training rows have this fraction of its squared norm.
_MIN_TRAINING_FRACTION = 1e-9


def get_model_key(model: OlsModel) -> Hashable:
    """Return a cache key that is equal for models whose prediction errors are equal."""
    return model.frame.key, model.spec.estimator, model.spec.formula, model.spec.restrictions


def describe_holdout_errors(
    models: Sequence[OlsModel], split: HoldoutSplit
) -> list[RowValues[Floats]]:
    """Return, for each of `models`, its errors on the hold-out rows when fitted on the others.

    Errors are times the square root of the weight, and NaN where the prediction is unidentified.
    """
    positions = map_rows(np.flatnonzero, split.is_held_out).retain()
    keys = [("hold-out products", split.description, get_model_key(model)) for model in models]
    inputs = {
        key: (_describe_holdout_rows(model, split, positions), _get_rotation(model))
        for key, model in zip(keys, models, strict=True)
    }
    cross_products = models[0].context.run_cached_tasks(
        keys, lambda key: models[0].sample.reduce_rows(_compute_cross_products, *inputs[key])
    )
    return [
        _describe_errors(*inputs[key], *products, models[0].sample.row_count)
        for key, products in zip(keys, cross_products, strict=True)
    ]


def _get_rotation(model: OlsModel) -> Floats:
    """Return the matrix that maps the columns of `model` to Q, followed by e."""
    return np.column_stack([model.solution.orthonormal_basis, model.solution.residual_weights]).T


def _describe_errors(
    rows: RowValues[_HoldoutRows],
    rotation: Floats,
    cross_products: Floats,
    holdout_count: int,
    row_count: int,
) -> RowValues[Floats]:
    training_gram = np.eye(len(rotation) - 1) - cross_products[:-1, :-1]
    eigenvalues, eigenvectors = np.linalg.eigh(training_gram)
    is_identified = eigenvalues > _MIN_TRAINING_FRACTION
    identified_basis = eigenvectors[:, is_identified]
    update = identified_basis @ (
        cross_products[:-1, -1] @ identified_basis / eigenvalues[is_identified]
    )
    error_weights = rotation[-1] + update @ rotation[:-1]
    null_weights = eigenvectors[:, ~is_identified].T @ rotation[:-1]
    # Without training rows, no prediction is within the tolerance.
    tolerance = _MIN_TRAINING_FRACTION / holdout_count if holdout_count < row_count else -np.inf
    return map_rows(_compute_errors, rows, np.vstack([error_weights, null_weights]), tolerance)


def _compute_cross_products(rows: _HoldoutRows, rotation: Floats) -> tuple[Floats, int]:
    """Return the cross-products of [Q e] after and before the change of effects, and the count."""
    cross_products = np.zeros((len(rotation), len(rotation)))
    for _, full_sample_values, training_values in rows.iterate_combinations(rotation):
        cross_products += training_values @ full_sample_values.T
    return cross_products, len(rows.positions)


def _compute_errors(rows: _HoldoutRows, weights: Floats, tolerance: float) -> Floats:
    """The first row of `weights` gives the errors, and the others the unidentified directions."""
    errors = np.empty(len(rows.positions))
    for chunk, _, values in rows.iterate_combinations(weights):
        is_unidentified = (values[1:] ** 2).sum(axis=0) > tolerance
        errors[chunk] = np.where(is_unidentified, np.nan, values[0])
    if rows.effect_codes:
        codes = [effect_codes[rows.positions] for effect_codes in rows.effect_codes]
        errors[~is_orthogonal_to_null_vector(rows.null_vector, codes)] = np.nan
    return errors


@dataclass(frozen=True, eq=False)
class _HoldoutRows:
    """A model's columns in one partition, with the `positions` of its hold-out rows."""

    blocks: list[ColumnBlock]
    positions: Indices
    sqrt_weights: Floats | None = None
    effect_codes: Sequence[Indices] = ()
    # For each block, then each fixed effect: its (columns, levels) values on the training rows.
    training_effects: Sequence[Sequence[Floats]] = ()
    null_vector: Sequence[Floats] = ()

    def iterate_combinations(self, weights: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield chunks of `weights @ columns`, demeaned on the full and on the training sample."""
        effects = [weights @ np.vstack(parts) for parts in zip(*self.training_effects, strict=True)]
        for chunk in iterate_row_blocks(len(self.positions), compute_chunk_size(weights.shape[1])):
            positions = self.positions[chunk]
            values = weights @ gather_rows(self.blocks, positions)
            if not effects:
                yield chunk, values, values
                continue
            shifts = np.zeros_like(values)
            for effect, codes in zip(effects, self.effect_codes, strict=True):
                shifts += effect.take(codes[positions], axis=1)
            if self.sqrt_weights is not None:
                shifts *= self.sqrt_weights[positions]
            yield chunk, values, values - shifts


def _describe_holdout_rows(
    model: OlsModel, split: HoldoutSplit, positions: RowValues[Indices]
) -> RowValues[_HoldoutRows]:
    frame, blocks = model.frame, model.solution.blocks
    if not frame.absorbed:
        return map_rows(_HoldoutRows, list_block_columns(blocks), positions)
    effects = _TrainingEffects(frame, split)
    return map_rows(
        _HoldoutRows,
        list_block_columns(blocks),
        positions,
        frame.sqrt_weights,
        frame.effect_codes,
        effects.estimate_effects(blocks),
        effects.get_null_vector(),
    )


class _TrainingEffects:
    """Fixed effects that are estimated on the training rows, indexed by the levels of `frame`."""

    def __init__(self, frame: SampleFrame, split: HoldoutSplit) -> None:
        self._frame, self._split = frame, split
        self._is_training = map_rows(np.logical_not, split.is_held_out)
        self._level_counts = [grouping.level_count for grouping in frame.effect_groupings]
        self._cache = frame.context.group_results
        self._key = ("training effects", frame.key, split.description)

    def get_null_vector(self) -> list[Floats]:
        """Return `draw_null_vector` of the training rows, with NaN for levels that they lack."""
        null_vector = self._cache.get_or_compute(
            (self._key, "null vector"),
            lambda: self._concatenate_effects(draw_null_vector(self._training_frame), np.nan),
        )
        return self._split_effects(null_vector)

    def estimate_effects(self, blocks: Sequence[TermBlock]) -> list[list[Floats]]:
        """Return, for each of the transformed `blocks`, each effect's (columns, levels) values."""
        frame = self._frame
        effects = {
            block.key: values
            for block in blocks
            if (values := self._cache.get((self._key, block.key))) is not None
        }
        uncached = [block for block in blocks if block.key not in effects]
        is_training = self._is_training.retain()
        tasks = [
            frame.sample.reduce_rows(
                _sum_training_rows,
                block.columns,
                is_training,
                frame.sqrt_weights,
                frame.effect_codes,
                self._level_counts,
            )
            for block in uncached
        ]
        for block, sums in zip(uncached, frame.executor.run_tasks(tasks), strict=True):
            values = np.array([self._solve_column(*column_sums) for column_sums in sums])
            effects[block.key] = self._cache[self._key, block.key] = values
        return [self._split_effects(effects[block.key]) for block in blocks]

    @cached_property
    def _training_frame(self) -> SampleFrame:
        frame = self._frame
        label = f"without {self._split.description}"
        sample = frame.sample.filter_rows(frame.executor, self._is_training, label)
        return SampleFrame(
            frame.context, sample, frame.time_spec, frame.weight_source, frame.absorbed
        )

    @cached_property
    def _level_indices(self) -> list[Indices]:
        """For each effect, the index of each training level among the levels of the frame."""
        pairs = zip(
            self._frame.effect_groupings, self._training_frame.effect_groupings, strict=True
        )
        return [find_level_indices(full.levels, training.levels) for full, training in pairs]

    def _solve_column(self, group_sums: list[Floats], sum_of_squares: float) -> Floats:
        raise_if_cancelled()
        training_sums = list(map(np.take, group_sums, self._level_indices, strict=True))
        effects = self._training_frame.effects_solver.solve(training_sums, sum_of_squares**0.5)
        return self._concatenate_effects(effects, 0.0)

    def _concatenate_effects(self, effects: list[Floats], fill_value: float) -> Floats:
        """Return one vector over all levels, with `fill_value` where `effects` have none."""
        concatenated = np.full(sum(self._level_counts), fill_value)
        outputs = self._split_effects(concatenated)
        for out, indices, values in zip(outputs, self._level_indices, effects, strict=True):
            out[indices] = values
        return concatenated

    def _split_effects(self, concatenated: Floats) -> list[Floats]:
        return np.split(concatenated, np.cumsum(self._level_counts[:-1], dtype=np.intp), axis=-1)


def _sum_training_rows(
    block: ColumnBlock,
    is_training: Bools,
    sqrt_weights: Floats | None,
    effect_codes: list[Indices],
    level_counts: list[int],
) -> list[tuple[list[Floats], float]]:
    """Return each column's weighted group sums and sum of squares, on the training rows."""
    sums = []
    for column in block.read_rows(slice(0, block.row_count)):
        values = column * is_training
        sum_of_squares = float(values @ values)
        if sqrt_weights is not None:
            values *= sqrt_weights
        effects = zip(effect_codes, level_counts, strict=True)
        sums.append(([sum_by_group(*effect, values) for effect in effects], sum_of_squares))
    return sums
