"""Storage formats for some columns of a matrix, within one partition.

Arrays have the shape (columns, rows), so that each column is contiguous.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol, override

import numpy as np
from scipy.linalg.blas import daxpy

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.data.arrays import Floats, Indices

RowSelector = slice | Indices  # a slice has an explicit start and stop

_CHUNK_CELL_COUNT = 100_000
_MIN_CHUNK_ROW_COUNT = 2_048


def count_rows(rows: RowSelector) -> int:
    """Return the number of rows that `rows` selects."""
    return rows.stop - rows.start if isinstance(rows, slice) else len(rows)


class ColumnBlock:
    """`width` columns of `row_count` rows. It is no ABC, whose `isinstance` slows the kernels."""

    width: int
    row_count: int

    def copy_rows(self, out: Floats, rows: RowSelector) -> None:
        """Write the values of `rows` to `out`."""
        raise NotImplementedError

    def read_rows(self, rows: RowSelector) -> Floats:
        """Return the values of `rows`. The caller must not modify them."""
        out = np.empty((self.width, count_rows(rows)))
        self.copy_rows(out, rows)
        return out

    def add_product(self, out: Floats, weights: Floats, rows: RowSelector) -> None:
        """Add `weights @ read_rows(rows)` to `out`."""
        _add_product(out, weights, self.read_rows(rows))


def _add_product(out: Floats, weights: Floats, columns: Floats) -> None:
    for column_index, column in enumerate(columns):
        for out_index, weight in enumerate(weights[:, column_index].tolist()):
            daxpy(column, out[out_index], a=weight)


class DenseBlock(ColumnBlock):
    """Columns that are stored in an array. A vector is one column."""

    def __init__(self, values: Floats) -> None:
        self.matrix = np.atleast_2d(values)
        self.width, self.row_count = self.matrix.shape
        self.nbytes = values.nbytes

    @override
    def copy_rows(self, out: Floats, rows: RowSelector) -> None:
        """Write the values of `rows` to `out`."""
        out[:] = self.read_rows(rows)

    @override
    def read_rows(self, rows: RowSelector) -> Floats:
        """Return the values of `rows`, as a view if `rows` is a slice."""
        return self.matrix[:, rows] if isinstance(rows, slice) else self.matrix.take(rows, axis=1)


@dataclass(eq=False)
class ComputedBlock(ColumnBlock):
    """Columns that `write_rows(out, rows)` computes on demand, so they take no memory."""

    width: int
    row_count: int
    write_rows: Callable[[Floats, RowSelector], object]

    @override
    def copy_rows(self, out: Floats, rows: RowSelector) -> None:
        """Write the values of `rows` to `out`."""
        self.write_rows(out, rows)


class SubsetBlock(ColumnBlock):
    """One column: `parent[selection] - offset`, where `selection` is most of a finite `parent`.

    Kernels operate on contiguous ranges of `parent`, which is faster than gathering each column.
    """

    def __init__(self, parent: DenseBlock, selection: Indices, offset: float) -> None:
        self._parent_block = parent  # keeps it available in the partition's cache
        self.parent, self.selection, self.offset = parent.matrix[0], selection, offset
        self.width, self.row_count = 1, len(selection)

    @override
    def copy_rows(self, out: Floats, rows: RowSelector) -> None:
        """Write the values of `rows` to `out`."""
        self.parent.take(self.selection[rows], out=out[0], mode="clip")
        out -= self.offset

    def locate_rows(self, rows: slice) -> tuple[slice, Indices]:
        """Return the range of `parent` that contains `rows`, and their indices in that range."""
        selection = self.selection[rows]
        return slice(selection[0], selection[-1] + 1), selection - selection[0]


@dataclass(eq=False)
class IndicatorBlock(ColumnBlock):
    """Dummy variables stored as one code for each row, so their cost is independent of `width`."""

    codes: Indices  # the index of each row's nonzero column, or `width` if it has none
    width: int
    scale: Floats | None = None  # each row's nonzero value; None if it is 1

    def __post_init__(self) -> None:
        self.row_count = len(self.codes)
        self.nbytes = self.codes.nbytes * (1 if self.scale is None else 2)

    def apply_scale(self, values: Floats, rows: RowSelector = slice(None)) -> Floats:
        """Return `values` times the `scale` of `rows`."""
        return values if self.scale is None else values * self.scale[rows]

    @override
    def copy_rows(self, out: Floats, rows: RowSelector) -> None:
        """Write the values of `rows` to `out`."""
        codes = self.codes[rows]
        nonzero = np.flatnonzero(codes < self.width)
        out[:] = 0
        out[codes[nonzero], nonzero] = 1 if self.scale is None else self.scale[rows][nonzero]

    @override
    def add_product(self, out: Floats, weights: Floats, rows: RowSelector) -> None:
        """Add `weights @ read_rows(rows)` to `out`."""
        padded = np.column_stack([weights, np.zeros(len(weights))])
        out += self.apply_scale(padded.take(self.codes[rows], axis=1), rows)

    def sum_squares(self) -> Floats:
        """Return each column's sum of squares."""
        with np.errstate(over="ignore"):
            squares = None if self.scale is None else self.scale**2
        return np.bincount(self.codes, squares, self.width + 1)[:-1].astype(np.float64, copy=False)

    def sum_by_group(
        self,
        group_codes: Indices,
        group_count: int,
        values: Floats | None,
        rows: RowSelector = slice(None),
    ) -> Floats:
        """Return the sums of each column times `values` over `rows`, as (group_count, width)."""
        if values is not None:
            values = self.apply_scale(values, rows)
        elif self.scale is not None:
            values = self.scale[rows]
        cells = group_codes * (self.width + 1) + self.codes[rows]
        sums = np.bincount(cells, values, group_count * (self.width + 1))
        return sums.reshape(group_count, -1)[:, :-1].astype(np.float64, copy=False)


class _HasWidth(Protocol):
    @property
    def width(self) -> int: ...


def list_column_spans(blocks: Sequence[_HasWidth]) -> list[slice]:
    """Return the column range of each of `blocks` in their concatenation."""
    stops = accumulate(block.width for block in blocks)
    return [slice(stop - block.width, stop) for block, stop in zip(blocks, stops, strict=True)]


def count_columns(blocks: Sequence[_HasWidth]) -> int:
    """Return the total width of `blocks`."""
    return sum(block.width for block in blocks)


def gather_rows(blocks: Sequence[ColumnBlock], rows: RowSelector) -> Floats:
    """Return a new array of `rows` of the concatenated `blocks`."""
    out = np.empty((count_columns(blocks), count_rows(rows)))
    for block, span in zip(blocks, list_column_spans(blocks), strict=True):
        block.copy_rows(out[span], rows)
    return out


def concatenate_blocks(blocks: Sequence[ColumnBlock]) -> ComputedBlock:
    """Return the columns of `blocks` as one block."""
    spans = list_column_spans(blocks)

    def write_rows(out: Floats, rows: RowSelector) -> None:
        for block, span in zip(blocks, spans, strict=True):
            block.copy_rows(out[span], rows)

    return ComputedBlock(count_columns(blocks), blocks[0].row_count, write_rows)


def compute_chunk_size(width: int) -> int:
    """Return the number of rows of `width` columns that fit in one core's cache."""
    return max(_MIN_CHUNK_ROW_COUNT, _CHUNK_CELL_COUNT // width)


def iterate_dense_chunks(blocks: Sequence[ColumnBlock]) -> Iterator[tuple[slice, Floats]]:
    """Yield row ranges of `blocks` with their values, in one buffer that the caller may modify."""
    width, row_count = count_columns(blocks), blocks[0].row_count
    buffer = np.empty((width, min(compute_chunk_size(width), row_count)))
    outputs = [buffer[span] for span in list_column_spans(blocks)]
    for rows in iterate_row_blocks(row_count, buffer.shape[1]):
        length = rows.stop - rows.start
        for block, out in zip(blocks, outputs, strict=True):
            block.copy_rows(out[:, :length], rows)
        yield rows, buffer[:, :length]


def combine_columns(blocks: Sequence[ColumnBlock], weights: Floats) -> ComputedBlock:
    """Return one linear combination of the columns of `blocks` for each row of `weights`."""
    operands = [
        (block, weights[:, span])
        for block, span in zip(blocks, list_column_spans(blocks), strict=True)
        if weights[:, span].any()
    ]
    subsets = [(block, factors) for block, factors in operands if isinstance(block, SubsetBlock)]
    non_subsets = [operand for operand in operands if not isinstance(operand[0], SubsetBlock)]
    offsets = sum(block.offset * factors for block, factors in subsets)

    def write_rows(out: Floats, rows: RowSelector) -> None:
        if subsets and isinstance(rows, slice):
            parent_rows, indices = subsets[0][0].locate_rows(rows)
            sums = np.zeros((len(out), count_rows(parent_rows)))
            for subset, factors in subsets:
                _add_product(sums, factors, subset.parent[np.newaxis, parent_rows])
            np.subtract(sums.take(indices, axis=1, mode="clip"), offsets, out=out)
            remaining = non_subsets
        else:
            out[:] = 0
            remaining = operands
        for block, factors in remaining:
            block.add_product(out, factors, rows)

    return ComputedBlock(len(weights), blocks[0].row_count, write_rows)


def scale_rows(block: ColumnBlock, factors: Floats) -> ColumnBlock:
    """Return `block` with each row multiplied by its element of `factors`."""
    if isinstance(block, IndicatorBlock):
        with np.errstate(over="ignore"):
            return IndicatorBlock(block.codes, block.width, block.apply_scale(factors))
    return ComputedBlock(
        block.width,
        block.row_count,
        lambda out, rows: np.multiply(block.read_rows(rows), factors[rows], out),
    )


def materialize_block(block: ColumnBlock) -> Floats:
    """Return a new array of every row of `block`."""
    out = np.empty((block.width, block.row_count))
    for rows in iterate_row_blocks(block.row_count):
        block.copy_rows(out[:, rows], rows)
    return out


def multiply_vector(blocks: Sequence[ColumnBlock], weights: Floats) -> Floats:
    """Return the linear combination of the columns of `blocks` with the vector `weights`."""
    return materialize_block(combine_columns(blocks, weights[np.newaxis]))[0]
