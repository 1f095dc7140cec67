"""The fields of a result that do not depend on the estimator."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import numpy as np

from tui_spec.data.dataset import Dataset
from tui_spec.model.design.design_info import Regressor
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.time_index import get_frequency
from tui_spec.model.estimators.base import FittedModel
from tui_spec.model.linalg.factorization import compute_r_factor
from tui_spec.model.results import Coefficient, Gvif, LevelCount
from tui_spec.model.spec.settings import AnalysisSettings

FEW_CLUSTERS_THRESHOLD = 30
_MAX_NAMED_COUNT = 3


def collect_common_fields(
    model: FittedModel,
    settings: AnalysisSettings,
    unrestricted: LeastSquaresSolution,
    df_resid: int,
) -> dict[str, Any]:
    """Return the keyword arguments of `Estimates` that any `model` has, under `settings`.

    The VIFs are those of the regressors of `unrestricted`.
    """
    spec, dataset, frame = model.spec, model.context.dataset, model.frame
    estimator, has_intercept = model.covariance_estimator, model.design.info.has_intercept
    intervals = model.compute_intervals(np.eye(len(model.regressors)), settings.level)
    coefficients = tuple(
        Coefficient(
            **vars(interval),
            term=regressor.name,
            vif=compute_vif(unrestricted, has_intercept, [index]) if regressor.term else None,
            source=regressor.term,
            label=_get_column_label(regressor, dataset),
        )
        for index, (regressor, interval) in enumerate(zip(model.regressors, intervals, strict=True))
    )
    gvifs = []
    for term in spec.terms:
        if len(indices := model.get_coefficient_indices(term)) > 1:
            value = compute_vif(unrestricted, has_intercept, indices)
            gvifs.append(Gvif(term.name, value if isfinite(value) else None, len(indices)))
    effects = zip(spec.absorbed, frame.effect_groupings, strict=True)
    time_spec = spec.time_spec
    return {
        "data": dataset.name,
        "spec": spec,
        "formula": spec.formula,
        "rows": dataset.row_count,
        "lost": model.sample.dropped_rows,
        "df_resid": df_resid,
        "df_tests": estimator.get_test_df(df_resid),
        "errors": estimator.label,
        "short_errors": estimator.display_label,
        "level": settings.level,
        "criteria": settings.criteria,
        "coefficients": coefficients,
        "gvif": tuple(gvifs),
        "omitted": model.design.omitted_columns,
        "absorbed": tuple(LevelCount(term.name, groups.level_count) for term, groups in effects),
        "clusters": estimator.clusters,
        "is_perfect": model.is_perfect,
        "time_step": get_frequency(model.context, time_spec).name if time_spec.time else None,
        "notes": _list_inference_notes(model),
        "sample_key": model.sample.key,
    }


def compute_vif(
    solution: LeastSquaresSolution, has_intercept: bool, indices: Sequence[int]
) -> float:
    """Return the VIF of one regressor of `solution`, or Fox and Monette's GVIF of `indices`."""
    first_slope = int(has_intercept)
    if len(indices) == len(solution.r_factor) - first_slope:
        return 1.0
    columns = solution.r_factor[first_slope:, indices]
    inverse = solution.r_inverse[indices, first_slope:].T
    if len(indices) == 1:
        return max(1.0, float(np.vdot(columns, columns) * np.vdot(inverse, inverse)))
    factors = np.abs(np.diag(compute_r_factor(columns)) * np.diag(compute_r_factor(inverse)))
    with np.errstate(over="ignore"):
        return float(np.exp(2 * np.log(factors).sum()))


def _get_column_label(regressor: Regressor, dataset: Dataset) -> str:
    if regressor.term is None or len(regressor.term.factors) > 1:
        return ""
    factor = regressor.term.factors[0]
    variable = factor.args[0] if factor.op == "num" else factor
    is_whole_column = variable.op == "name" and regressor.name == regressor.term.name
    return dataset.columns[variable.columns[0]].label if is_whole_column else ""


def _list_inference_notes(model: FittedModel) -> tuple[str, ...]:
    notes = [
        f"{cluster.term} has only {cluster.levels} clusters, "
        "so the standard errors may be too small."
        for cluster in model.covariance_estimator.clusters
        if cluster.levels < FEW_CLUSTERS_THRESHOLD
    ]
    if model.is_perfect:
        return (*notes, "The fit is perfect, so standard errors and tests do not apply.")
    if model.covariance.negative_factor is not None:
        notes.append("The two-way covariance had negative eigenvalues, which were set to zero.")
    has_zero_variance = model.bread_factor.any(axis=1) & ~model.covariance.factor.any(axis=1)
    if names := [model.regressors[index].name for index in np.flatnonzero(has_zero_variance)]:
        listed, unlisted_count = ", ".join(names[:_MAX_NAMED_COUNT]), len(names) - _MAX_NAMED_COUNT
        suffix = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
        notes.append(
            f"This type of standard error is not defined for {listed}{suffix}: "
            "the residuals that determine it sum to zero."
        )
    return tuple(notes)
