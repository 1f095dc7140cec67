"""Ramsey's RESET."""

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats
from tui_spec.model.design.least_squares import AuxiliaryRegression
from tui_spec.model.design.term_blocks import TermBlock, combine_blocks
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.covariance import CovarianceInputs, UnitLeverageError
from tui_spec.model.inference.wald import run_wald_test
from tui_spec.model.linalg.blocks import ColumnBlock, ComputedBlock, DenseBlock, RowSelector
from tui_spec.model.linalg.rank import RANK_TOLERANCE
from tui_spec.model.results import HypothesisTest, NotApplicable

NO_RESIDUAL_DF = NotApplicable("there are too few residual degrees of freedom")
_CONSTANT_FIT_TOLERANCE = 1e-10


def run_quadratic_reset_test(model: OlsModel) -> HypothesisTest | NotApplicable:
    """Return RESET of `model` with ŷ² alone, or why it does not apply."""
    if model.is_perfect:
        return PERFECT_FIT
    square = build_fitted_powers(model, max_power=2)
    auxiliary = AuxiliaryRegression(model.solution, square) if square else None
    return run_reset_test(model, auxiliary, power_count=1)


def run_reset_test(
    model: OlsModel, auxiliary: AuxiliaryRegression | None, power_count: int
) -> HypothesisTest | NotApplicable:
    """Return the test that the first `power_count` added columns of `auxiliary` have no effect.

    `auxiliary` is None if the fitted values of `model` are constant.
    """
    if auxiliary is None:
        return NotApplicable("the fitted values are constant")
    subject = "ŷ² and ŷ³ are" if power_count == 2 else "ŷ² is"
    if model.solution.df_resid <= power_count:
        return NO_RESIDUAL_DF
    weights = auxiliary.append_independent(auxiliary.regressor_weights, range(power_count))
    if weights.shape[1] < auxiliary.regressor_weights.shape[1] + power_count:
        return NotApplicable(f"{subject} collinear with the regressors")
    solution = auxiliary.solve(weights, auxiliary.target_weights)
    if solution.is_perfect:
        return NotApplicable(f"{subject} enough to fit the residuals exactly")
    added, inputs = slice(-power_count, None), CovarianceInputs.from_least_squares(solution)
    try:
        covariance = model.covariance_estimator.estimate(inputs, added)
    except UnitLeverageError:
        return NotApplicable("the powers of ŷ give an observation leverage 1")
    return run_wald_test(solution.qty[added], covariance.factor, covariance.df)


def build_fitted_powers(model: OlsModel, max_power: int) -> TermBlock | None:
    """Return the powers 2 to `max_power` (at most 3) of standardized ŷ; None if ŷ is constant."""
    if len(model.regressors) == model.design.info.has_intercept:
        return None
    fitted, row_count = _describe_fitted_values(model), model.sample.row_count
    total, squares = model.frame.run_reduction(_sum_values_and_squares, fitted)
    mean = total / row_count if model.spec.intercept else 0.0
    std = max(squares / row_count - mean**2, 0) ** 0.5
    tolerance = _CONSTANT_FIT_TOLERANCE * np.sqrt(model.sst / model.frame.total_weight)
    if std <= max(tolerance, RANK_TOLERANCE * abs(mean)):
        return None
    width = max_power - 1
    return TermBlock(None, width, map_rows(_compute_powers, fitted, mean, std, width))


def _describe_fitted_values(model: OlsModel) -> RowValues[ColumnBlock]:
    """Return ŷ without fixed effects. With an intercept it is centered, to preserve precision."""
    if model.spec.absorbed:
        weights = model.linear_predictor_weights
        weights[0] = 0
        values = combine_blocks(model.plain_design.blocks, weights)
    elif model.spec.intercept:
        outcome, residuals = model.design.blocks[-1].columns, model.solution.residuals
        return map_rows(_subtract_residuals, outcome, residuals, model.frame.sqrt_weights)
    else:
        values = model.fitted_values
    return map_rows(DenseBlock, values.retain())


def _subtract_residuals(
    outcome: ColumnBlock, residuals: Floats, sqrt_weights: Floats | None
) -> ColumnBlock:
    def write_rows(out: Floats, rows: RowSelector) -> None:
        np.subtract(outcome.read_rows(rows), residuals[rows], out=out)
        if sqrt_weights is not None:
            out /= sqrt_weights[rows]

    return ComputedBlock(1, outcome.row_count, write_rows)


def _sum_values_and_squares(column: ColumnBlock) -> tuple[float, float]:
    total = squares = 0.0
    for rows in iterate_row_blocks(column.row_count):
        (chunk,) = column.read_rows(rows)
        total, squares = total + float(chunk.sum()), squares + float(chunk @ chunk)
    return total, squares


def _compute_powers(column: ColumnBlock, mean: float, std: float, width: int) -> ColumnBlock:
    def write_rows(out: Floats, rows: RowSelector) -> None:
        standardized = column.read_rows(rows)[0] - mean
        standardized *= 1 / std
        np.multiply(standardized, standardized, out=out[0])
        np.multiply(out[0], standardized, out=out[1:])

    return ComputedBlock(width, column.row_count, write_rows)
