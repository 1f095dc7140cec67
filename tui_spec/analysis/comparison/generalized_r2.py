"""Generalized R²: the squared correlation of the untransformed outcome with its fitted values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_spec.analysis.comparison.outcome_transforms import (
    get_untransformed_outcome,
    invert_outcome_transforms,
)
from tui_spec.compute.row_values import map_rows
from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import NotApplicable

_CONSTANT_FIT_TOLERANCE = 1e-12  # of the fitted values' standard deviation to their magnitude


class _JointMoments(NamedTuple):
    """Weighted moments of the outcome and the fitted values, in that order."""

    total_weight: float
    means: Floats
    cross_products: Floats  # of the deviations from `means`
    max_fitted_magnitude: float


def compute_generalized_r2(
    engine: Engine, models: Sequence[OlsModel]
) -> list[float | NotApplicable]:
    """Return the generalized R² of each of `models`; unweighted if their weights differ."""
    has_common_weights = len({model.spec.weights for model in models}) == 1
    r2_by_model: dict[OlsModel, float | NotApplicable] = {}
    variables, tasks = {}, {}
    for model in models:
        spec = model.spec
        outcome = engine.derived_columns.resolve_expression(spec.outcome)
        variable = variables[model] = get_untransformed_outcome(outcome)
        is_weighted_as_fitted = has_common_weights or not spec.weights
        if (
            variable == outcome
            and spec.intercept
            and not spec.restrictions
            and is_weighted_as_fitted
        ):
            r2_by_model[model] = model.compute_fit_statistics("textbook").r2
            continue
        tasks[model] = model.sample.reduce_rows(
            _compute_moments,
            model.frame.describe_values(variable),
            map_rows(invert_outcome_transforms, outcome, model.fitted_values),
            model.frame.weights if has_common_weights else None,
            merge=_merge_moments,
        )
    for model, moments in zip(tasks, engine.executor.run_tasks([*tasks.values()]), strict=True):
        r2_by_model[model] = _compute_squared_correlation(moments, variables[model])
    return [r2_by_model[model] for model in models]


def _compute_squared_correlation(moments: _JointMoments, variable: Expr) -> float | NotApplicable:
    covariance_matrix = moments.cross_products / moments.total_weight
    (outcome_variance, covariance), (_, fitted_variance) = covariance_matrix
    if not np.isfinite(fitted_variance):
        return NotApplicable(f"some fitted values correspond to no value of {variable}")
    tolerance = _CONSTANT_FIT_TOLERANCE * moments.max_fitted_magnitude
    if not outcome_variance or np.sqrt(fitted_variance) <= tolerance:
        return 0.0
    return float(covariance / outcome_variance * covariance / fitted_variance)


def _compute_moments(outcome: Floats, fitted: Floats, weights: Floats | None) -> _JointMoments:
    deviations = np.array([outcome, fitted])
    with np.errstate(all="ignore"):
        means = np.average(deviations, axis=1, weights=weights)
        deviations -= means[:, np.newaxis]
        cross_products = deviations @ (deviations if weights is None else deviations * weights).T
    total_weight = len(outcome) if weights is None else float(weights.sum())
    return _JointMoments(total_weight, means, cross_products, float(np.abs(fitted).max()))


def _merge_moments(left: _JointMoments, right: _JointMoments) -> _JointMoments:
    """Return the moments of the rows of `left` and `right`, by Chan's pairwise update."""
    total_weight = left.total_weight + right.total_weight
    right_fraction = right.total_weight / total_weight
    with np.errstate(all="ignore"):
        difference = right.means - left.means
        between = np.outer(difference, difference) * left.total_weight * right_fraction
        return _JointMoments(
            total_weight,
            left.means + difference * right_fraction,
            left.cross_products + right.cross_products + between,
            max(left.max_fitted_magnitude, right.max_fitted_magnitude),
        )
