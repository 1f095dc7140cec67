"""Centers columns, removes fixed effects and applies weights, with one pass for the statistics.

The pass centers each partition on its own mean and keeps that copy. Once the partial moments are
merged, the copy is corrected in place, so a column is read once and allocated once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.reductions import sum_by_group
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.linalg.blocks import ColumnBlock, DenseBlock, materialize_block


class CenteredColumns(NamedTuple):
    """One partition's columns, less their means in that partition."""

    matrix: Floats
    total_weight: float
    means: Floats
    sums_of_squares: Floats


class ColumnMoments(NamedTuple):
    """Weighted moments of some columns. The sums are of deviations from `means`."""

    total_weight: float
    means: Floats
    sums_of_squares: Floats
    group_sums: list[Floats]  # for each fixed effect, (columns, levels)
    group_weights: list[Floats]  # for each fixed effect


@dataclass(frozen=True, eq=False)
class ColumnScales:
    """What centering removed from each of some columns, and their weighted norms."""

    means: Floats
    norms: Floats  # of the raw columns
    centered_norms: Floats  # before any fixed effects are removed
    effects: Sequence[Floats] = ()  # for each fixed effect, (columns, levels)

    @classmethod
    def from_moments(
        cls, total_weight: float, means: Floats, sums_of_squares: Floats
    ) -> ColumnScales:
        """Return the scales of columns with these `means` and centered `sums_of_squares`."""
        with np.errstate(all="ignore"):
            centered_norms = np.sqrt(sums_of_squares)
            norms = np.hypot(centered_norms, means * np.sqrt(total_weight))
        return cls(means, norms, centered_norms)

    @property
    def nbytes(self) -> int:
        """The size of `effects`, for the cache."""
        return sum(values.nbytes for values in self.effects)


def center_columns(block: ColumnBlock, weights: Floats | None) -> CenteredColumns:
    """Return a copy of `block`, centered on its means under `weights`, with its moments."""
    with np.errstate(all="ignore"):
        is_dense = isinstance(block, DenseBlock)
        raw = block.read_rows(slice(0, block.row_count)) if is_dense else materialize_block(block)
        matrix = np.empty_like(raw) if is_dense else raw
        total_weight = block.row_count if weights is None else float(weights.sum())
        means, squares = np.empty(block.width), np.zeros(block.width)
        for index, (column, out) in enumerate(zip(raw, matrix, strict=True)):
            # Unlike a dot product, a sum is pairwise, so a constant column is centered to zero.
            means[index] = (column if weights is None else column * weights).sum() / total_weight
            for rows in iterate_row_blocks(block.row_count):
                chunk = np.subtract(column[rows], means[index], out=out[rows])
                squares[index] += chunk @ (chunk if weights is None else chunk * weights[rows])
    return CenteredColumns(matrix, total_weight, means, squares)


def compute_moments(
    columns: CenteredColumns,
    weights: Floats | None,
    codes: list[Indices],
    level_counts: list[int],
    group_weights: list[Floats],
) -> ColumnMoments:
    """Return the moments of `columns`, with their group sums for each effect in `codes`."""
    sums = [np.empty((len(columns.matrix), count)) for count in level_counts]
    with np.errstate(all="ignore"):
        for index, column in enumerate(columns.matrix if codes else ()):
            weighted = column if weights is None else column * weights
            for out, effect_codes in zip(sums, codes, strict=True):
                out[index] = sum_by_group(effect_codes, out.shape[1], weighted)
    return ColumnMoments(*columns[1:], sums, group_weights)


def merge_moments(left: ColumnMoments, right: ColumnMoments) -> ColumnMoments:
    """Return the moments of the rows of `left` and `right`, by Chan's pairwise update."""
    total_weight = left.total_weight + right.total_weight
    with np.errstate(all="ignore"):
        difference = right.means - left.means
        left_shift = -difference * (right.total_weight / total_weight)
        right_shift = difference * (left.total_weight / total_weight)
        squares = left.sums_of_squares + right.sums_of_squares
        squares += left.total_weight * left_shift**2 + right.total_weight * right_shift**2
        group_sums = [
            left_sums + right_sums + np.outer(left_shift, a) + np.outer(right_shift, b)
            for left_sums, right_sums, a, b in zip(
                left.group_sums,
                right.group_sums,
                left.group_weights,
                right.group_weights,
                strict=True,
            )
        ]
        means = left.means - left_shift
    group_weights = list(map(np.add, left.group_weights, right.group_weights, strict=True))
    return ColumnMoments(total_weight, means, squares, group_sums, group_weights)


def finish_columns(
    columns: CenteredColumns,
    scales: ColumnScales,
    codes: list[Indices],
    sqrt_weights: Floats | None,
) -> DenseBlock:
    """Return `columns`, modified in place: less the means and effects of `scales`, weighted."""
    matrix = columns.matrix
    with np.errstate(all="ignore"):
        if (corrections := columns.means - scales.means).any():
            matrix += corrections[:, np.newaxis]
        for index, column in enumerate(matrix if codes or sqrt_weights is not None else ()):
            for rows in iterate_row_blocks(len(column)):
                chunk = column[rows]
                for effects, effect_codes in zip(scales.effects, codes, strict=True):
                    chunk -= effects[index].take(effect_codes[rows], mode="clip")
                if sqrt_weights is not None:
                    chunk *= sqrt_weights[rows]
    return DenseBlock(matrix)
