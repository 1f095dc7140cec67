"""Duan's smearing estimate, which retransforms the prediction of a logged outcome."""

import numpy as np
lazy from scipy.interpolate import make_interp_spline

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.data.arrays import Floats
from tui_spec.model.estimators.ols import OlsModel

_MAX_EXACT_COUNT = 256  # with more distinct standard deviations, the factors are interpolated
_SPLINE_DEGREE = 7


def compute_log_smearing_factors(model: OlsModel, error_sds: Floats) -> Floats:
    """Return ln mean(exp e), with the residuals e of `model` rescaled to each of `error_sds`."""
    if model.is_perfect:
        return np.zeros(len(error_sds))
    distinct_sds, indices = np.unique(error_sds, return_inverse=True)
    if len(distinct_sds) <= _MAX_EXACT_COUNT:
        return _compute_exact_factors(model, distinct_sds)[indices]
    knots = np.geomspace(distinct_sds[0], distinct_sds[-1], _MAX_EXACT_COUNT)
    spline = make_interp_spline(knots, _compute_exact_factors(model, knots), k=_SPLINE_DEGREE)
    return spline(error_sds)


def _compute_exact_factors(model: OlsModel, error_sds: Floats) -> Floats:
    scales = error_sds / model.sigma
    maxima, sums = model.frame.run_reduction(
        _sum_exponentials, model.solution.residuals, scales, merge=_merge_exponential_sums
    )
    return maxima + np.log(sums / model.frame.row_count)


def _sum_exponentials(residuals: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Return, per scale, the maximum m of e = scale × `residuals`, and Σ exp(e − m)."""
    maxima, sums = scales * residuals.max(), np.empty(len(scales))
    for index, scale in enumerate(scales):
        raise_if_cancelled()
        sums[index] = np.exp(residuals * scale - maxima[index]).sum()
    return maxima, sums


def _merge_exponential_sums(
    left: tuple[Floats, Floats], right: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    maxima = np.maximum(left[0], right[0])
    return maxima, left[1] * np.exp(left[0] - maxima) + right[1] * np.exp(right[0] - maxima)
