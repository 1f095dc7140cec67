"""A model's fitted values along a grid of some variables, with the others at their means."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_spec.compute.reductions import sum_by_group
from tui_spec.compute.row_values import RowValues, describe_column, map_rows
from tui_spec.compute.tasks import reduce_all_rows, reduce_rows
from tui_spec.data.arrays import Floats
from tui_spec.formula.evaluation import evaluate_expression
from tui_spec.formula.expression import Expr, build_name
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.frame import SampleFrame, sum_weighted
from tui_spec.model.design.groups import check_nesting
from tui_spec.model.design.term_blocks import TermBlock, combine_blocks
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import list_column_spans

type Grid = Mapping[Expr, Floats]  # the values of each variable, all of one length


def is_function_of(engine: Engine, factor: Expr, variable: Expr) -> bool:
    """Return whether `factor` can be evaluated at given values of `variable`."""
    if factor.inner == variable:
        return True
    expression = engine.derived_columns.resolve_expression(factor.inner)
    is_column = variable.op == "name"
    return is_column and variable.columns[0] in expression.columns and not expression.has_lag


def compute_fitted_curve(engine: Engine, model: OlsModel, grid: Grid) -> Floats | None:
    """Return the fitted values at `grid`, or None if no term depends on its variables.

    They are the mean fitted value, plus each dependent term's deviation from its sample mean.
    """
    frame = model.frame
    curve = np.zeros(_count_grid_points(grid))
    dependent_slopes = {}
    for coding, slopes in _get_slopes(model).items():
        grid_values = {
            factor: _evaluate_on_grid(engine, factor.inner, grid)
            for factor in coding.term.factors
            if any(is_function_of(engine, factor, variable) for variable in grid)
        }
        if grid_values and slopes.any():
            curve += slopes @ _build_grid_columns(frame, coding, grid_values)
            dependent_slopes[coding] = slopes
    if not dependent_slopes:
        return None
    offsets = [_describe_contribution(frame, dependent_slopes)]
    if not model.spec.intercept:  # otherwise the residuals have mean zero
        offsets.append(model.residuals)
    tasks = [frame.sample.reduce_rows(sum_weighted, values, frame.weights) for values in offsets]
    mean_offset = sum(engine.executor.run_tasks(tasks)) / frame.total_weight
    return curve + (frame.get_mean(model.spec.outcome) - mean_offset)


def compute_absorbed_shifts(model: OlsModel, factor: Expr) -> Floats:
    """Return, for each level of `factor`, its mean fixed effect less that of the sample.

    All are zero unless a fixed effect of `model` absorbs the dummy variables of `factor`.
    """
    frame, term = model.frame, Term((factor,))
    grouping = frame.get_grouping(term)
    tasks = [check_nesting(frame.sample, effect, grouping) for effect in frame.effect_groupings]
    if not tasks or not any(map(len, frame.executor.run_tasks(tasks))):
        return np.zeros(grouping.level_count)
    # The residuals sum to zero within each level, which leaves the fixed effects.
    contribution = _describe_contribution(frame, _get_slopes(model))
    effects = map_rows(np.subtract, frame.describe_values(model.spec.outcome), contribution)
    if frame.weights is not None:
        effects = map_rows(np.multiply, effects, frame.weights)
    sums = frame.run_reduction(sum_by_group, grouping.codes, grouping.level_count, effects)
    return sums / frame.get_group_weights(term) - sums.sum() / frame.total_weight


def _get_slopes(model: OlsModel) -> dict[TermCoding, Floats]:
    """Return the coefficients of each term, with zero for a column dropped for collinearity."""
    info = model.design.info
    coefficients = np.zeros(len(info.regressors))
    coefficients[model.design.estimated_columns] = model.coefficients
    slopes, spans = coefficients[int(info.has_intercept) :], list_column_spans(info.codings)
    return {coding: slopes[span] for coding, span in zip(info.codings, spans, strict=True)}


def _describe_contribution(
    frame: SampleFrame, slopes: Mapping[TermCoding, Floats]
) -> RowValues[Floats]:
    """Return the description of the sum of the terms' raw columns times their `slopes`."""
    blocks = [TermBlock(None, c.width, frame.describe_raw_columns(c)) for c in slopes]
    return combine_blocks(blocks, np.concatenate(list(slopes.values())))


def _count_grid_points(grid: Grid) -> int:
    return len(next(iter(grid.values())))


def _build_grid_columns(
    frame: SampleFrame, coding: TermCoding, grid_values: dict[Expr, Floats]
) -> Floats:
    """Return the columns of `coding` at `grid_values`, with its other factors at their means."""
    factor_values: dict[Expr, NDArray[Any]] = {
        factor: grid_values[factor] if factor in grid_values else np.array([frame.get_mean(factor)])
        for factor in coding.numeric_factors
    }
    for factor, levels in zip(coding.categorical_factors, coding.sample_levels, strict=True):
        if factor in grid_values:
            factor_values[factor] = np.equal.outer(levels, grid_values[factor])
        else:
            fractions = frame.get_group_weights(Term((factor,))) / frame.total_weight
            factor_values[factor] = fractions[:, np.newaxis]
    return coding.build_mean_columns(factor_values)


def _evaluate_on_grid(engine: Engine, factor: Expr, grid: Grid) -> Floats:
    """Return `factor`, which has no lag unless it is a variable of `grid`, at `grid`."""
    if factor in grid:
        return grid[factor]
    point_count = _count_grid_points(grid)

    def read_column(name: str) -> Floats:
        if (values := grid.get(build_name(name))) is not None:
            return values
        return np.full(point_count, _get_central_value(engine, name))

    expression = engine.derived_columns.resolve_expression(factor)
    return evaluate_expression(
        expression, engine.dataset, point_count, read_column, lambda *_: np.zeros(point_count)
    )


def _get_central_value(engine: Engine, name: str) -> float:
    """Return the mean of column `name` over all rows, or its median if it is categorical."""

    def compute_central_value() -> float:
        values = describe_column(name)
        if engine.dataset.columns[name].is_categorical:
            return float(engine.executor.run_task(reduce_all_rows(np.nanmedian, values)))
        total, value_count = engine.executor.run_task(reduce_rows(_sum_present_values, values))
        return total / value_count if value_count else np.nan

    return engine.get_or_compute(("central value", name), compute_central_value)


def _sum_present_values(values: Floats) -> tuple[float, int]:
    return float(np.nansum(values)), int(np.count_nonzero(~np.isnan(values)))
