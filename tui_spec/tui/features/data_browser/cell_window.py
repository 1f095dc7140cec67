"""Fetches the cells near the visible part of the data, in blocks that the scheduler caches."""

from collections.abc import Hashable
from itertools import product

from tui_spec.controller.column_queries import CellBlock, find_sample_rows, read_cell_blocks
from tui_spec.controller.controller import Controller

# Blocks are aligned, so that scrolling by a row reuses them.
_BLOCK_ROW_COUNT, _BLOCK_COLUMN_COUNT = 64, 4
_SAMPLE_BLOCK_ROW_COUNT = 1_024


def _get_block_indices(indices: range, block_size: int) -> range:
    return range(indices.start // block_size, (indices.stop - 1) // block_size + 1)


def _build_arguments(
    controller: Controller, row_block: int, column_block: int
) -> tuple[Hashable, ...]:
    first_row, first_column = row_block * _BLOCK_ROW_COUNT, column_block * _BLOCK_COLUMN_COUNT
    names = controller.column_names[first_column : first_column + _BLOCK_COLUMN_COUNT]
    return names, first_row, first_row + _BLOCK_ROW_COUNT


def request_cells(controller: Controller, column_index: int, rows: range) -> CellBlock:
    """Return the cells of one column in `rows`, which is not empty. Raise Pending until then."""
    name, column_block = controller.column_names[column_index], column_index // _BLOCK_COLUMN_COUNT
    short_texts, exact_texts = tuple[str, ...](), tuple[str, ...]()
    for row_block in _get_block_indices(rows, _BLOCK_ROW_COUNT):
        arguments = _build_arguments(controller, row_block, column_block)
        block = controller.request_result(read_cell_blocks, *arguments)[name]
        short_texts += block.short_texts
        exact_texts += block.exact_texts
    offset = rows.start % _BLOCK_ROW_COUNT
    window = slice(offset, offset + len(rows))
    return CellBlock(block.is_categorical, short_texts[window], exact_texts[window])


def prefetch_cells(controller: Controller, columns: range, rows: range) -> None:
    """Prefetch the cells of `columns` in `rows`, and then in the blocks above and below."""
    columns = range(len(controller.column_names))[columns.start : columns.stop]
    column_blocks = _get_block_indices(columns, _BLOCK_COLUMN_COUNT)
    row_blocks = _get_block_indices(rows, _BLOCK_ROW_COUNT)
    for row_block, column_block in product(
        [*row_blocks, row_blocks.stop, row_blocks.start - 1], column_blocks
    ):
        if 0 <= row_block * _BLOCK_ROW_COUNT < controller.dataset.row_count:
            arguments = _build_arguments(controller, row_block, column_block)
            controller.prefetch_result(read_cell_blocks, *arguments)


def prefetch_unused_rows(controller: Controller, rows: range) -> set[int]:
    """Return the indices in `rows` that the current model does not use, as far as are known."""
    if not controller.latest_estimates.lost:
        return set()
    unused_indices: set[int] = set()
    for block_index in _get_block_indices(rows, _SAMPLE_BLOCK_ROW_COUNT):
        start = block_index * _SAMPLE_BLOCK_ROW_COUNT
        block = range(start, start + _SAMPLE_BLOCK_ROW_COUNT)
        used = controller.prefetch_result(find_sample_rows, controller.spec, start, block.stop)
        if used is not None:
            unused_indices |= {index for index in rows if index in block} - set(used.tolist())
    return unused_indices
