"""Least squares on an R factor, for a model and for its auxiliary regressions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design import r_factor
from tui_spec.model.design.centering import ColumnScales
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.r_factor import RFactor, factor_blocks
from tui_spec.model.design.term_blocks import TermBlock, combine_blocks, list_block_columns
from tui_spec.model.linalg.blocks import ColumnBlock, iterate_dense_chunks, scale_rows
from tui_spec.model.linalg.factorization import (
    MAX_CHOLESKY_VIF,
    compute_r_factor,
    invert_triangular,
)
from tui_spec.model.linalg.products import compute_quadratic_form
from tui_spec.model.linalg.rank import RANK_TOLERANCE, find_independent_columns

MAX_LEVERAGE = 1 - 1e-10  # above this, the model fits a row exactly
_PERFECT_FIT_TOLERANCE = 2e-14


class LeastSquaresSolution:
    """The regressors and the target are linear combinations of the columns of `blocks`.

    `regressor_weights` is (columns, regressors) and gives full rank; `target_weights` is
    (columns,). `block_factor` is the R factor of `blocks`.
    """

    def __init__(
        self,
        frame: SampleFrame,
        blocks: Sequence[TermBlock],
        block_factor: RFactor,
        regressor_weights: Floats,
        target_weights: Floats,
    ) -> None:
        self.frame, self.blocks, self.block_factor = frame, blocks, block_factor
        self.regressor_weights, self.target_weights = regressor_weights, target_weights
        weights = np.column_stack([regressor_weights, target_weights])
        factor = compute_r_factor(block_factor.matrix @ weights)
        self.r_factor, self.qty = factor[:-1, :-1], factor[:-1, -1]
        self.sse = float(factor[-1, -1] ** 2)
        self.coefficients = solve_triangular(self.r_factor, self.qty, check_finite=False)
        self.parameter_count = len(self.r_factor) + frame.effect_parameter_count
        self.df_resid = frame.row_count - self.parameter_count

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are within the rounding error of their computation."""
        magnitude = np.linalg.norm(self.r_factor, axis=0) @ np.abs(self.coefficients)
        magnitude += np.linalg.norm(self.block_factor.matrix @ self.target_weights)
        return self.df_resid <= 0 or bool(np.sqrt(self.sse) <= _PERFECT_FIT_TOLERANCE * magnitude)

    @cached_property
    def r_inverse(self) -> Floats:
        """The inverse of `r_factor`."""
        return invert_triangular(self.r_factor)

    @cached_property
    def orthonormal_basis(self) -> Floats:
        """The (columns, regressors) weights that give Q of the regressors' QR decomposition."""
        return self.regressor_weights @ self.r_inverse

    @cached_property
    def is_well_conditioned(self) -> bool:
        """Whether sums of the columns' products stay accurate when rotated to the basis."""
        norms = np.linalg.norm(self.block_factor.matrix, axis=0)
        vifs = (np.linalg.norm(self.orthonormal_basis, axis=1) * norms) ** 2
        is_large = self.frame.row_count > r_factor.MAX_QR_ROW_COUNT
        return is_large and bool(vifs.max() <= MAX_CHOLESKY_VIF)

    @property
    def residual_weights(self) -> Floats:
        """The combination of the columns that gives `residuals`."""
        return self.target_weights - self.regressor_weights @ self.coefficients

    @cached_property
    def residuals(self) -> RowValues[Floats]:
        """The residuals, times the square root of the weight."""
        return combine_blocks(self.blocks, self.residual_weights).retain()

    @cached_property
    def leverage(self) -> RowValues[Floats]:
        """The diagonal of the hat matrix. Raises InputError under two or more fixed effects."""
        frame = self.frame
        if len(frame.absorbed) > 1:
            raise InputError("Leverage does not apply under two or more sets of fixed effects.")
        columns = list_block_columns(self.blocks)
        values = map_rows(
            _compute_leverage, columns, self.orthonormal_basis, self.is_well_conditioned
        )
        if frame.absorbed:
            totals = frame.effects_solver.group_weights[0]
            values = map_rows(
                _add_effect_leverage, values, frame.effect_codes[0], totals, frame.weights
            )
        return values.retain()


def _compute_leverage(
    blocks: list[ColumnBlock], basis: Floats, is_well_conditioned: bool
) -> Floats:
    if is_well_conditioned:
        return compute_quadratic_form(blocks, basis @ basis.T)
    leverage = np.empty(blocks[0].row_count)
    for rows, chunk in iterate_dense_chunks(blocks):
        rotated = basis.T @ chunk
        leverage[rows] = np.einsum("ij,ij->j", rotated, rotated)
    return leverage


def _add_effect_leverage(
    leverage: Floats, codes: Indices, group_weights: Floats, weights: Floats | None
) -> Floats:
    fractions = (1 / group_weights).take(codes)
    return leverage + (fractions if weights is None else fractions * weights)


class AuxiliaryRegression:
    """The columns of `base`, with the raw columns of `added_block` appended.

    Without fixed effects the added columns are not centered, so their means must be small
    relative to their standard deviations.
    """

    def __init__(self, base: LeastSquaresSolution, added_block: TermBlock) -> None:
        self._frame = frame = base.frame
        width, scales = added_block.width, None
        if frame.absorbed:
            (added_block,) = transformed = frame.transform_blocks([added_block])
            scales = transformed[0].scales
        elif frame.sqrt_weights is not None:
            columns = map_rows(scale_rows, added_block.columns, frame.sqrt_weights)
            added_block = TermBlock(None, width, columns)
        self.blocks = [*base.blocks, added_block]
        self.block_factor = factor_blocks(frame, self.blocks)
        added = self.block_factor.matrix[:, -width:]  # the first row is the constant's direction
        self.scales = scales or ColumnScales(
            np.zeros(width), np.linalg.norm(added, axis=0), np.linalg.norm(added[1:], axis=0)
        )
        self.regressor_weights = np.pad(base.regressor_weights, ((0, width), (0, 0)))
        self.target_weights = np.pad(base.target_weights, (0, width))
        self.added_weights = np.eye(len(self.target_weights))[:, -width:]

    def solve(self, regressor_weights: Floats, target_weights: Floats) -> LeastSquaresSolution:
        """Return the regression of the combination `target_weights` on `regressor_weights`."""
        return LeastSquaresSolution(
            self._frame, self.blocks, self.block_factor, regressor_weights, target_weights
        )

    def append_independent(self, regressor_weights: Floats, indices: Sequence[int]) -> Floats:
        """Return `regressor_weights`, then the added columns at `indices` that raise the rank."""
        weights = np.column_stack([regressor_weights, self.added_weights[:, indices]])
        tolerances = np.zeros(weights.shape[1])
        tolerances[-len(indices) :] = RANK_TOLERANCE * self.scales.norms[list(indices)]
        return weights[:, find_independent_columns(self.block_factor.matrix @ weights, tolerances)]
