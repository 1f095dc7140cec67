"""Koenker's version of the Breusch–Pagan test, and White's test."""

import numpy as np

from tui_spec.compute.row_values import map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.least_squares import AuxiliaryRegression
from tui_spec.model.design.limits import check_cell_count
from tui_spec.model.design.term_blocks import TermBlock, list_block_columns
from tui_spec.model.diagnostics.functional_form import NO_RESIDUAL_DF
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import build_chi_squared_test
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    ComputedBlock,
    RowSelector,
    concatenate_blocks,
    gather_rows,
)
from tui_spec.model.linalg.rank import RANK_TOLERANCE, find_independent_columns
from tui_spec.model.results import HypothesisTest, NotApplicable

MAX_WHITE_COLUMNS = 500


def build_squared_residuals(model: OlsModel) -> TermBlock:
    """Return the squares of the weighted residuals of `model`, divided by their variance."""
    return TermBlock(None, 1, map_rows(_square_values, model.solution.residuals, 1 / model.sigma))


def run_breusch_pagan_test(
    model: OlsModel, auxiliary: AuxiliaryRegression | None = None
) -> HypothesisTest | NotApplicable:
    """Return the Breusch–Pagan test of `model`, or why it does not apply.

    For an unweighted model, `auxiliary` may supply the squared residuals as its last column.
    """
    if auxiliary is None:
        return _test_variance_regression(model, 0)
    return _compute_koenker_statistic(model, model.design, auxiliary, 0)


def run_white_test(model: OlsModel) -> HypothesisTest | NotApplicable:
    """Return Breusch–Pagan with the squares and products of the regressors of `model` added."""
    if model.is_perfect:
        return PERFECT_FIT
    slope_count = len(model.regressors) - model.design.info.has_intercept
    if (product_count := slope_count * (slope_count + 1) // 2) > MAX_WHITE_COLUMNS:
        return NotApplicable(
            f"it would take {product_count:,} products; the limit is {MAX_WHITE_COLUMNS}"
        )
    try:
        return _test_variance_regression(model, product_count)
    except InputError as error:
        return NotApplicable(str(error))


def _test_variance_regression(
    model: OlsModel, product_count: int
) -> HypothesisTest | NotApplicable:
    """The squared residuals include the weights, and their regression is unweighted."""
    frame, design = model.frame.get_unweighted_frame(), model.design
    if frame is not model.frame:
        design = DesignMatrix(frame, model.spec)
        model.frame.retain_with_frame(design.blocks)
    if frame.absorbed:
        check_cell_count(product_count, frame.row_count, "White's test", model.context.dataset)
    added = build_squared_residuals(model)
    if product_count:
        parts = [_build_regressor_products(model, product_count).columns, added.columns]
        added = TermBlock(None, product_count + 1, map_rows(concatenate_blocks, parts))
    base = design.solve(design.regressor_weights[:, :0], design.target_weights)
    return _compute_koenker_statistic(
        model, design, AuxiliaryRegression(base, added), product_count
    )


def _compute_koenker_statistic(
    model: OlsModel, design: DesignMatrix, auxiliary: AuxiliaryRegression, product_count: int
) -> HypothesisTest | NotApplicable:
    """Return N·R² of the last added column on a constant, the regressors and their products."""
    column_count = len(auxiliary.target_weights)
    weights = design.regressor_weights[:, model.design.estimated_columns]
    weights = np.pad(weights, ((0, column_count - len(weights)), (0, 0)))
    if not model.spec.intercept:
        weights = np.column_stack([np.eye(column_count)[:, 0], weights])
        compressed = auxiliary.block_factor.matrix @ weights
        tolerances = RANK_TOLERANCE * np.linalg.norm(compressed, axis=0)
        weights = weights[:, find_independent_columns(compressed, tolerances)]
    if product_count:
        weights = auxiliary.append_independent(weights, range(product_count))
    solution = auxiliary.solve(weights, auxiliary.added_weights[:, -1])
    # A level's residuals share its estimated mean, so their squares differ by level even under
    # homoskedasticity. The fixed effects are therefore partialled out, like the constant.
    constant_count = 0 if model.spec.absorbed else 1
    slopes = solution.qty[constant_count:]
    if not len(slopes):
        return NotApplicable("the model has no regressors")
    if solution.df_resid <= 0:
        return NO_RESIDUAL_DF
    explained = float(slopes @ slopes)
    if explained + solution.sse < (RANK_TOLERANCE * auxiliary.scales.norms[-1]) ** 2:
        scope = " within each level" if model.spec.absorbed else ""
        return NotApplicable(f"every residual has the same size{scope}")
    row_count = solution.df_resid + len(slopes) + constant_count  # N, less any fixed effects
    return build_chi_squared_test(row_count * explained / (explained + solution.sse), len(slopes))


def _build_regressor_products(model: OlsModel, product_count: int) -> TermBlock:
    plain, design = model.plain_design, model.design
    slopes = np.array(design.estimated_columns[design.info.has_intercept :])
    slopes += bool(model.spec.absorbed)
    centered_columns = np.abs(plain.regressor_weights[1:, slopes]).argmax(axis=0) + 1
    scales = np.sqrt(model.sample.row_count) / plain.norms[slopes, np.newaxis]
    arguments = list_block_columns(plain.blocks), centered_columns, scales, product_count
    return TermBlock(None, product_count, map_rows(_multiply_column_pairs, *arguments))


def _multiply_column_pairs(
    blocks: list[ColumnBlock], indices: Indices, scales: Floats, product_count: int
) -> ColumnBlock:
    def write_rows(out: Floats, rows: RowSelector) -> None:
        columns = gather_rows(blocks, rows)[indices] * scales
        for index, column in enumerate(columns):
            np.multiply(columns[index:], column, out=out[: len(columns) - index])
            out = out[len(columns) - index :]

    return ComputedBlock(product_count, blocks[0].row_count, write_rows)


def _square_values(values: Floats, scale: float) -> ColumnBlock:
    return ComputedBlock(
        1, len(values), lambda out, rows: np.square(values[rows] * scale, out=out[0])
    )
