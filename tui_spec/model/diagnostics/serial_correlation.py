"""The Breusch–Godfrey and Durbin–Watson statistics for a series, and Wooldridge's for a panel."""

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.least_squares import AuxiliaryRegression
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.diagnostics.first_differences import (
    PeriodPairs,
    describe_period_pairs,
    describe_previous_positions,
    fit_first_differences,
)
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import build_chi_squared_test, build_f_test
from tui_spec.model.inference.score_sums import sum_scores_by_group
from tui_spec.model.linalg.blocks import DenseBlock
from tui_spec.model.results import HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec

_ZERO_VARIANCE_TOLERANCE = 1e-24
_TOO_FEW_PAIRS = NotApplicable("too few observations are in consecutive periods")


def run_serial_correlation_tests(
    model: OlsModel,
) -> tuple[HypothesisTest | NotApplicable, float | NotApplicable, HypothesisTest | NotApplicable]:
    """Return Breusch–Godfrey, Durbin–Watson and Wooldridge's test for `model`."""
    time_spec = model.spec.time_spec
    if not time_spec.time:
        return (NotApplicable("no time column is set"),) * 3
    if time_spec.panel:
        reason = NotApplicable("the data is a panel, where Wooldridge's test takes its place")
        return reason, reason, _run_wooldridge_test(model)
    previous, residuals = describe_previous_positions(model.frame), model.solution.residuals
    task = reduce_all_rows(_sum_squared_differences, residuals, previous)
    pair_count, squared_differences = model.frame.executor.run_task(task)
    no_panel = NotApplicable("no panel column is set")
    if pair_count < 2:
        return _TOO_FEW_PAIRS, _TOO_FEW_PAIRS, no_panel
    durbin_watson = (
        NotApplicable("the lagged outcome is a regressor")
        if has_lagged_outcome(model.spec)
        else squared_differences / model.sse
    )
    return _run_breusch_godfrey_test(model, previous), durbin_watson, no_panel


def has_lagged_outcome(spec: ModelSpec) -> bool:
    """Return whether a term of `spec` has a lag of a column of the outcome."""
    outcome_columns = set(spec.outcome.columns)
    return any(
        node.op == "lag" and outcome_columns.intersection(node.columns)
        for term in spec.terms
        for factor in term.factors
        for node in factor.walk()
    )


def _sum_squared_differences(residuals: Floats, previous: Indices) -> tuple[int, float]:
    differences = (residuals - residuals[previous])[previous >= 0]
    return len(differences), float(differences @ differences)


def _run_breusch_godfrey_test(
    model: OlsModel, previous: RowValues[Indices]
) -> HypothesisTest | NotApplicable:
    """Return the test of order 1. A lag with no previous period is 0, as in R and Stata."""
    lagged = map_rows(_lag_residuals, model.solution.residuals, previous, model.sigma).retain()
    values = model.sample.slice_all_rows(lagged)
    if model.frame.sqrt_weights is not None:  # the auxiliary regression applies them again
        values = map_rows(np.divide, values, model.frame.sqrt_weights)
    added = TermBlock(None, 1, map_rows(DenseBlock, values))
    auxiliary = AuxiliaryRegression(model.solution, added)
    weights = auxiliary.append_independent(auxiliary.regressor_weights, [0])
    if weights.shape == auxiliary.regressor_weights.shape or model.solution.df_resid < 2:
        return _TOO_FEW_PAIRS
    explained = auxiliary.solve(weights, auxiliary.target_weights).qty[-1] ** 2
    return build_chi_squared_test(model.sample.row_count * explained / model.sse, 1)


def _lag_residuals(residuals: Floats, previous: Indices, sigma: float) -> Floats:
    return np.where(previous < 0, 0, residuals[previous]) / sigma


def _run_wooldridge_test(model: OlsModel) -> HypothesisTest | NotApplicable:
    """Without serial correlation, differenced residuals regress on their lag with slope −½."""
    pairs, executor = describe_period_pairs(model.frame), model.frame.executor
    unit_count = executor.run_task(reduce_all_rows(getattr, pairs, "unit_count"))
    if unit_count < 2:
        return NotApplicable("it needs two units with three consecutive periods")
    try:
        differences = fit_first_differences(model, pairs)
    except InputError as error:  # beyond a limit, which must not fail the model's own fit
        return NotApplicable(str(error))
    if differences.is_perfect or differences.sse <= _ZERO_VARIANCE_TOLERANCE * model.sse:
        return NotApplicable("the model fits the first differences exactly")
    task = reduce_all_rows(_regress_on_lag, differences.residuals, differences.sse, pairs)
    slope, variance = executor.run_task(task)
    if variance <= _ZERO_VARIANCE_TOLERANCE:
        return _TOO_FEW_PAIRS
    return build_f_test((slope + 0.5) ** 2 / variance, 1, unit_count - 1)


def _regress_on_lag(residuals: Floats, sse: float, pairs: PeriodPairs) -> tuple[float, float]:
    """Return the slope of `residuals` on their lag, and its variance clustered by unit."""
    residuals = residuals / np.sqrt(sse)
    current, lagged = residuals.take(pairs.second_pairs), residuals.take(pairs.first_pairs)
    if (squares := float(lagged @ lagged)) <= _ZERO_VARIANCE_TOLERANCE:
        return 0.0, 0.0
    slope, count = float(current @ lagged) / squares, pairs.unit_count
    (sums,) = sum_scores_by_group(
        [DenseBlock(lagged)], current - slope * lagged, pairs.units, count
    )
    return slope, float(sums @ sums) / squares**2 * count / (count - 1)
