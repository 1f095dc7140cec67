"""Cross-products and quadratic forms of column blocks, within one partition."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.data.arrays import Bools, Floats
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    IndicatorBlock,
    SubsetBlock,
    count_columns,
    count_rows,
    iterate_dense_chunks,
    list_column_spans,
)

_DOT_PRODUCT_ROW_COUNT = 16_384  # a few columns of this length fit in one core's cache
_MAX_CHUNK_CELL_COUNT = 4_000_000
_MAX_DOT_PRODUCT_WIDTH = 3
# From this many required entries for each column, one matrix product beats separate dot products.
_MATRIX_PRODUCT_THRESHOLD = 9


def compute_gram(blocks: Sequence[ColumnBlock], is_required: Bools | None = None) -> Floats:
    """Return the Gram matrix of `blocks`. Entries outside the mask `is_required` may be zero."""
    spans = list_column_spans(blocks)
    gram = np.zeros((count_columns(blocks),) * 2)
    is_pending = np.ones(gram.shape, np.bool_) if is_required is None else is_required.copy()
    dense = [index for index, block in enumerate(blocks) if not isinstance(block, IndicatorBlock)]
    columns = [column for i in dense for column in range(spans[i].start, spans[i].stop)]
    dense_entries = np.ix_(columns, columns)
    if is_pending[dense_entries].sum() >= _MATRIX_PRODUCT_THRESHOLD * len(columns) > 0:
        chunks = iterate_dense_chunks([blocks[index] for index in dense])
        gram[dense_entries] = sum(chunk @ chunk.T for _, chunk in chunks)
        is_pending[dense_entries] = False
    first_entries = np.ix_(*[[span.start for span in spans]] * 2)
    pairs = np.argwhere(np.triu(is_pending[first_entries])).tolist()
    products = compute_cross_products([(blocks[i], blocks[j]) for i, j in pairs])
    for (i, j), product in zip(pairs, products, strict=True):
        gram[spans[i], spans[j]] = product
        gram[spans[j], spans[i]] = product.T
    return gram


def compute_cross_products(pairs: Sequence[tuple[ColumnBlock, ColumnBlock]]) -> list[Floats]:
    """Return A'B for each (A, B) in `pairs`, reading each chunk of rows once."""
    products = [np.zeros((left.width, right.width)) for left, right in pairs]
    left_operands: dict[ColumnBlock, list[tuple[ColumnBlock, Floats]]] = defaultdict(list)
    for (left, right), product in zip(pairs, products, strict=True):
        if not (isinstance(left, IndicatorBlock) and isinstance(right, IndicatorBlock)):
            # The right operand is densified, so the one with a specialized kernel goes left.
            if isinstance(right, IndicatorBlock) or (
                isinstance(right, SubsetBlock) and not isinstance(left, IndicatorBlock)
            ):
                left, right, product = right, left, product.T
            left_operands[right].append((left, product))
        elif left is right:
            np.fill_diagonal(product, left.sum_squares())
        else:
            product[:] = right.sum_by_group(left.codes, left.width + 1, left.scale)[:-1]
    if left_operands:
        max_width = max(block.width for block in left_operands)
        chunk_size = min(_DOT_PRODUCT_ROW_COUNT, _MAX_CHUNK_CELL_COUNT // max_width)
        for rows in iterate_row_blocks(pairs[0][0].row_count, chunk_size):
            for right, operands in left_operands.items():
                _accumulate_products(right, operands, rows)
    return products


def _accumulate_products(
    right: ColumnBlock, left_operands: list[tuple[ColumnBlock, Floats]], rows: slice
) -> None:
    chunk, scattered = right.read_rows(rows), None
    for left, product in left_operands:
        if isinstance(left, IndicatorBlock):
            for index, column in enumerate(left.apply_scale(chunk, rows)):
                product[:, index] += np.bincount(left.codes[rows], column, left.width + 1)[:-1]
        elif isinstance(left, SubsetBlock):
            if scattered is None:
                parent_rows, indices = left.locate_rows(rows)
                scattered, sums = np.zeros((len(chunk), count_rows(parent_rows))), chunk.sum(axis=1)
                for out, column in zip(scattered, chunk, strict=True):
                    out[indices] = column
            product += np.vecdot(scattered, left.parent[parent_rows]) - left.offset * sums
        else:
            left_chunk = chunk if left is right else left.read_rows(rows)
            if min(product.shape) <= _MAX_DOT_PRODUCT_WIDTH:
                product += np.vecdot(left_chunk[:, np.newaxis], chunk)
            else:
                product += left_chunk @ chunk.T


def compute_quadratic_form(blocks: Sequence[ColumnBlock], matrix: Floats) -> Floats:
    """Return z'Mz for each row z of `blocks`, at a cost independent of the indicators' widths."""
    block_spans = list(zip(blocks, list_column_spans(blocks), strict=True))
    dense = [pair for pair in block_spans if not isinstance(pair[0], IndicatorBlock)]
    columns = [column for _, span in dense for column in range(span.start, span.stop)]
    # The code of a row with no nonzero indicator maps to the appended row and column of zeros.
    padded, zero_index = np.pad(matrix, (0, 1)), len(matrix)
    indicators = [
        (block, np.append(np.arange(span.start, span.stop), zero_index))
        for block, span in block_spans
        if isinstance(block, IndicatorBlock)
    ]
    dense_entries, cross_entries = matrix[np.ix_(columns, columns)], 2 * padded[columns]
    result = np.zeros(blocks[0].row_count)
    for rows, chunk in iterate_dense_chunks([block for block, _ in dense]):
        product = dense_entries @ chunk
        nonzero = [(block, indices[block.codes[rows]]) for block, indices in indicators]
        for left, left_columns in nonzero:
            product += left.apply_scale(cross_entries.take(left_columns, axis=1), rows)
            for right, right_columns in nonzero:
                entries = padded[left_columns, right_columns]
                result[rows] += left.apply_scale(right.apply_scale(entries, rows), rows)
        result[rows] += np.einsum("ij,ij->j", product, chunk)
    return result
