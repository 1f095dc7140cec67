"""The meat of a sandwich estimator: outer products of the scores, by row, cluster or window."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse import csc_array

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.compute.threads import run_in_threads
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.groups import Grouping
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.term_blocks import select_used_blocks
from tui_spec.model.inference.score_windows import ScoreWindows
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    DenseBlock,
    IndicatorBlock,
    RowSelector,
    combine_columns,
    compute_chunk_size,
    count_columns,
    gather_rows,
    iterate_dense_chunks,
    list_column_spans,
    materialize_block,
    scale_rows,
)
from tui_spec.model.linalg.products import compute_gram

_MAX_CLUSTER_SUM_CELLS = 8_000_000
_MAX_MATERIALIZED_DIRECTION_COUNT = 2  # forming so few is cheaper than summing every column


class ScoreMatrix:
    """Each row's residual times some `directions` of the orthonormal basis of `design`."""

    def __init__(
        self, design: LeastSquaresSolution, directions: slice, residuals: RowValues[Floats]
    ) -> None:
        self._frame, self._residuals = design.frame, residuals
        basis = design.orthonormal_basis[:, directions].T
        self._columns, self._rotation = select_used_blocks(design.blocks, basis)
        # If that is accurate, the columns' sums are rotated once, instead of each row.
        self._is_rotated_last = design.is_well_conditioned
        if 0 < len(basis) <= _MAX_MATERIALIZED_DIRECTION_COUNT:
            self._columns = [map_rows(_materialize_basis, self._columns, self._rotation).retain()]
            self._rotation, self._is_rotated_last = np.eye(len(basis)), True
        self._row_rotation = None if self._is_rotated_last else self._rotation

    def compute_meat(self) -> Floats:
        """Return the sum of the outer products of the rows' scores."""
        arguments = self._columns, self._residuals, self._row_rotation
        return self._rotate_meat(self._frame.run_reduction(_sum_outer_products, *arguments))

    def compute_cluster_meats(self, groupings: Sequence[Grouping]) -> list[Floats]:
        """Return, for each of `groupings`, the sum of the outer products of its groups' scores.

        The group sums take one pass, or more if they would exceed the memory limit together.
        """
        frame, max_count = self._frame, _MAX_CLUSTER_SUM_CELLS // self._rotation.shape[1]
        meats = [np.zeros(()) for _ in groupings]
        batches: list[list[tuple[int, slice]]] = [[]]
        for index, grouping in enumerate(groupings):
            if grouping.level_count == frame.row_count:
                meats[index] = self.compute_meat()
                continue
            for groups in iterate_row_blocks(grouping.level_count, max_count):
                if sum(g.stop - g.start for _, g in [*batches[-1], (index, groups)]) > max_count:
                    batches.append([])
                batches[-1].append((index, groups))
        for batch in batches:
            tasks = [
                frame.sample.reduce_rows(
                    sum_scores_by_group,
                    self._columns,
                    self._residuals,
                    groupings[index].codes,
                    groupings[index].level_count,
                    groups,
                )
                for index, groups in batch
            ]
            for (index, _), sums in zip(batch, frame.executor.run_tasks(tasks), strict=True):
                meats[index] = meats[index] + self._rotate_meat(_square(sums, self._row_rotation))
        return meats

    def compute_window_meat(self, windows: RowValues[ScoreWindows]) -> Floats:
        """Return the weighted sum of the outer products of the scores' sums over `windows`."""
        task = reduce_all_rows(
            _sum_window_products, self._columns, self._residuals, self._row_rotation, windows
        )
        return self._rotate_meat(self._frame.executor.run_task(task))

    def _rotate_meat(self, meat: Floats) -> Floats:
        return self._rotation @ meat @ self._rotation.T if self._is_rotated_last else meat


def sum_scores_by_group(
    blocks: list[ColumnBlock],
    residuals: Floats,
    codes: Indices,
    group_count: int,
    groups: slice | None = None,
) -> Floats:
    """Return the (columns, groups) sums of `blocks` times `residuals`, by `codes`.

    `groups` restricts the result to a range of the `group_count` codes.
    """
    rows: RowSelector = slice(0, len(codes))
    if groups is not None and groups != slice(0, group_count):
        rows = np.flatnonzero((codes >= groups.start) & (codes < groups.stop))
        codes, residuals = codes[rows] - groups.start, residuals[rows]
        group_count = groups.stop - groups.start
    # One sparse product multiplies by the residuals and sums by group.
    aggregator = csc_array((residuals, codes, np.arange(len(codes) + 1)), (group_count, len(codes)))
    sums, spans = np.empty((count_columns(blocks), group_count)), list_column_spans(blocks)

    def sum_block(index: int) -> None:
        if isinstance(block := blocks[index], IndicatorBlock):
            sums[spans[index]] = block.sum_by_group(codes, group_count, residuals, rows).T
            return
        for out, column in zip(sums[spans[index]], block.read_rows(rows), strict=True):
            out[:] = aggregator @ column

    run_in_threads(sum_block, range(len(blocks)), len(codes))
    return sums


def _materialize_basis(blocks: list[ColumnBlock], basis: Floats) -> ColumnBlock:
    return DenseBlock(materialize_block(combine_columns(blocks, basis)))


def _square(scores: Floats, rotation: Floats | None) -> Floats:
    rotated = scores if rotation is None else rotation @ scores
    return rotated @ rotated.T


def _sum_outer_products(
    blocks: list[ColumnBlock], residuals: Floats, rotation: Floats | None
) -> Floats:
    scores = [scale_rows(block, residuals) for block in blocks]
    if rotation is None:
        return compute_gram(scores)
    return sum(
        (_square(chunk, rotation) for _, chunk in iterate_dense_chunks(scores)), np.zeros(())
    )


def _sum_window_products(
    blocks: list[ColumnBlock], residuals: Floats, rotation: Floats | None, windows: ScoreWindows
) -> Floats:
    sums = windows.iterate_sums(
        lambda rows: gather_rows(blocks, rows) * residuals[rows],
        compute_chunk_size(count_columns(blocks)),
    )
    return sum((_square(chunk, rotation) for chunk in sums), np.zeros(()))
