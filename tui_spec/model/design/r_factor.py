"""The triangular factor R, with R'R = Z'Z, that replaces the rows of a matrix Z."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.term_blocks import TermBlock, list_block_columns
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    combine_columns,
    gather_rows,
    iterate_dense_chunks,
)
from tui_spec.model.linalg.factorization import (
    MAX_CHOLESKY_VIF,
    compute_cholesky_factor,
    compute_r_factor,
    factor_symmetric,
    scale_to_unit_diagonal,
)
from tui_spec.model.linalg.products import compute_cross_products

MAX_QR_ROW_COUNT = 2_048
_MIN_RELATIVE_EIGENVALUE = 1e-14


@dataclass(frozen=True)
class RFactor:
    """The R factor of some transformed columns."""

    matrix: Floats
    is_well_conditioned: bool  # whether it is the Cholesky factor of their Gram matrix


def factor_blocks(frame: SampleFrame, blocks: Sequence[TermBlock]) -> RFactor:
    """Return the R factor of `blocks`: by QR for few rows, else from their Gram matrix."""
    if frame.row_count <= MAX_QR_ROW_COUNT:
        columns = list_block_columns(blocks)
        return RFactor(frame.run_reduction(_factor_rows, columns, merge=_merge_factors), False)
    gram = frame.compute_gram(blocks)
    if (factor := compute_cholesky_factor(gram)) is not None:
        return RFactor(factor, True)
    return RFactor(_refine_factor(frame, blocks, gram), False)


def _factor_rows(blocks: list[ColumnBlock]) -> Floats:
    return compute_r_factor(gather_rows(blocks, slice(0, blocks[0].row_count)).T)


def _merge_factors(left: Floats, right: Floats) -> Floats:
    return compute_r_factor(np.vstack([left, right]))


def _refine_factor(frame: SampleFrame, blocks: Sequence[TermBlock], gram: Floats) -> Floats:
    """Return a factor as accurate as Householder QR's, at a fraction of its cost.

    The inexact `gram` gives a basis in which the columns are nearly orthonormal. Only the
    directions of small eigenvalues have lost precision, and a second pass recomputes those.
    """
    scaled, norms = scale_to_unit_diagonal(gram)
    eigenvalues, eigenvectors = np.linalg.eigh(scaled)
    lengths = np.sqrt(np.maximum(eigenvalues, _MIN_RELATIVE_EIGENVALUE * eigenvalues[-1]))
    basis = (eigenvectors / lengths).T / np.where(norms > 0, norms, 1)
    threshold = 10 / MAX_CHOLESKY_VIF * eigenvalues[-1] ** 0.5
    count = max(1, int(np.count_nonzero(eigenvalues < threshold)))
    cross_products, small_gram = frame.run_reduction(
        _compute_combination_products, list_block_columns(blocks), basis[:count]
    )
    basis_gram = basis @ gram @ basis.T
    basis_gram[:, :count] = basis @ cross_products
    basis_gram[:count] = basis_gram[:, :count].T.copy()
    basis_gram[:count, :count] = small_gram
    return compute_r_factor(factor_symmetric(basis_gram).T @ (eigenvectors * lengths).T * norms)


def _compute_combination_products(
    blocks: list[ColumnBlock], weights: Floats
) -> tuple[Floats, Floats]:
    """Return Z'C and C'C, where Z is `blocks` and C is its combinations by `weights`."""
    count, width = weights.shape
    if count * len(blocks) <= 3 * width:
        combined = combine_columns(blocks, weights)
        *products, gram = compute_cross_products([(b, combined) for b in (*blocks, combined)])
        return np.vstack(products), gram
    cross_products, gram = np.zeros((width, count)), np.zeros((count, count))
    for _, chunk in iterate_dense_chunks(blocks):
        combined_chunk = weights @ chunk
        cross_products += chunk @ combined_chunk.T
        gram += combined_chunk @ combined_chunk.T
    return cross_products, gram
