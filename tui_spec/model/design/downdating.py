"""A frame for a sample that is most of the data, as when a new term has a few missing values.

Its cross-products are those of all rows less those of the dropped rows, so a new sample costs a
pass over the dropped rows and no copy of the others. They are always downdated from all rows,
never from an earlier sample, so rounding error does not accumulate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.centering import ColumnScales
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.frame import SampleFrame, TransformedBlock
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.linalg.blocks import ColumnBlock, DenseBlock, SubsetBlock, list_column_spans
from tui_spec.model.spec.model_spec import ModelSpec

_MIN_ROW_COUNT = 20_000
_MIN_ROW_FRACTION = 0.6
# The subtraction loses precision for a column that keeps less of its sum of squares.
_MIN_SUM_OF_SQUARES_FRACTION = 0.4


def build_frame(context: ModelContext, sample: Sample, spec: ModelSpec) -> SampleFrame:
    """Return the frame of `spec` on `sample`, which downdates its Gram matrix where it can."""
    min_row_count = max(_MIN_ROW_COUNT, _MIN_ROW_FRACTION * context.dataset.row_count)
    is_large_subset = sample.selection is not None and sample.row_count >= min_row_count
    if is_large_subset and not (spec.weights or spec.absorbed):
        return _DowndatedFrame(context, sample, spec.time_spec)
    return SampleFrame(context, sample, spec.time_spec, spec.weights, spec.absorbed)


@dataclass(frozen=True, eq=False)
class _DowndatedBlock(TransformedBlock):
    parent: TermBlock  # the column on all rows
    offset: float  # the mean of `parent` on the sample


class _ImputedFrame(SampleFrame):
    """All rows, with missing values replaced by a finite one."""

    def __init__(self, frame: SampleFrame) -> None:
        sample = Sample.from_row_count(frame.context.dataset.row_count)
        super().__init__(frame.context, sample, frame.time_spec)
        # A complete column equals a plain frame's, and no plain frame has an incomplete one.
        self.key = SampleFrame(frame.context, sample, frame.time_spec).key

    @override
    def describe_raw_columns(self, coding: TermCoding) -> RowValues[ColumnBlock]:
        return map_rows(_impute_missing_values, super().describe_raw_columns(coding))


class _DowndatedFrame(SampleFrame):
    @cached_property
    def _parent_frame(self) -> SampleFrame:
        return _ImputedFrame(self)

    @cached_property
    def _dropped_frame(self) -> SampleFrame:
        """Supplies the Gram cache for the dropped rows; its tasks run on every partition."""
        frame = SampleFrame(self.context, self._parent_frame.sample, self.time_spec)
        frame.key = (*self.key, "dropped rows")
        return frame

    @override
    def build_term_blocks(self, codings: Sequence[TermCoding]) -> list[TransformedBlock]:
        numeric = [coding for coding in codings if not coding.categorical_factors]
        # A value beyond the limits may be in a dropped row, so it is not an error here.
        parents = [
            block
            for block in self._parent_frame.build_term_blocks(numeric)
            if self._parent_frame.is_within_limits(block.scales)
        ]
        gram = self._downdate_gram(parents) if parents else np.zeros((1, 1))
        blocks: dict[object, TransformedBlock] = {}
        for index, parent in enumerate(parents, 1):
            offset = float(gram[0, index]) / self.row_count
            squares = np.array([gram[index, index] - self.row_count * offset**2])
            if squares[0] > _MIN_SUM_OF_SQUARES_FRACTION * parent.scales.centered_norms[0] ** 2:
                means = parent.scales.means + offset
                scales = ColumnScales.from_moments(self.row_count, means, squares)
                columns: RowValues[ColumnBlock] = map_rows(
                    SubsetBlock, parent.columns, self.sample.selection, offset
                )
                blocks[parent.key] = _DowndatedBlock(
                    parent.key, 1, columns.retain(), scales, parent, offset
                )
        remaining = [coding for coding in codings if coding.key not in blocks]
        blocks |= {block.key: block for block in super().build_term_blocks(remaining)}
        return [blocks[coding.key] for coding in codings]

    @override
    def _complete_gram(self, blocks: Sequence[TermBlock], gram: Floats) -> None:
        spans = list(zip(blocks, list_column_spans(blocks), strict=True))
        subsets = {b: span.start for b, span in spans if isinstance(b, _DowndatedBlock)}
        constants = [span.start for block, span in spans if block.key == "constant"]
        entries = np.ix_(*[[*constants, *subsets.values()]] * 2)
        if np.isnan(gram[entries]).any():
            centering = np.eye(1 + len(subsets))
            centering[1:, 0] = [-block.offset for block in subsets]
            centering = centering[[*[0] * len(constants), *range(1, len(centering))]]
            downdated = self._downdate_gram([block.parent for block in subsets])
            gram[entries] = centering @ downdated @ centering.T
        super()._complete_gram(blocks, gram)

    def _downdate_gram(self, parents: Sequence[TermBlock]) -> Floats:
        """Return the Gram matrix, on the sample, of the constant and `parents`."""
        blocks = [self._parent_frame.constant_block, *parents]
        rows = map_rows(_list_dropped_rows, PARTITION, self.sample.selection).retain()
        dropped = [TermBlock(b.key, 1, map_rows(_gather_block, b.columns, rows)) for b in blocks]
        return self._parent_frame.compute_gram(blocks) - self._dropped_frame.compute_gram(dropped)


def _impute_missing_values(block: ColumnBlock) -> ColumnBlock:
    (values,) = block.read_rows(slice(0, block.row_count))
    if len(missing := np.flatnonzero(np.isnan(values))):
        values = values.copy()
        values[missing] = 0
        with np.errstate(all="ignore"):
            values[missing] = values.sum() / max(len(values) - len(missing), 1)
    return DenseBlock(values)


def _list_dropped_rows(partition: Partition, selection: Indices) -> Indices:
    is_dropped = np.ones(partition.row_count, dtype=np.bool_)
    is_dropped[selection] = False
    return np.flatnonzero(is_dropped)


def _gather_block(block: DenseBlock, rows: Indices) -> DenseBlock:
    return DenseBlock(block.matrix[0].take(rows, mode="clip"))
