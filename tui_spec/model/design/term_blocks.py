"""Descriptions of a design matrix's columns, and of their linear combinations."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats
from tui_spec.model.linalg.blocks import ColumnBlock, list_column_spans, multiply_vector


@dataclass(frozen=True, eq=False)
class TermBlock:
    """The columns of one term. They are evaluated only if a cross-product is not cached."""

    key: Hashable  # unique within a frame; None for columns whose cross-products are not cached
    width: int
    columns: RowValues[ColumnBlock]


def list_block_columns(blocks: Sequence[TermBlock]) -> list[RowValues[ColumnBlock]]:
    """Return the `columns` of each of `blocks`, as an argument of a task."""
    return [block.columns for block in blocks]


def select_used_blocks(
    blocks: Sequence[TermBlock], weights: Floats
) -> tuple[list[RowValues[ColumnBlock]], Floats]:
    """Return the columns of the `blocks` that have nonzero `weights`, and those weights.

    The last axis of `weights` runs over the columns. The first block is always included.
    """
    spans = list_column_spans(blocks)
    is_used = [bool(not span.start or weights[..., span].any()) for span in spans]
    columns = [block.columns for block, used in zip(blocks, is_used, strict=True) if used]
    return columns, weights[..., np.repeat(is_used, [block.width for block in blocks])]


def combine_blocks(blocks: Sequence[TermBlock], weights: Floats) -> RowValues[Floats]:
    """Return the linear combination of the columns of `blocks` with the vector `weights`."""
    return map_rows(multiply_vector, *select_used_blocks(blocks, weights))
