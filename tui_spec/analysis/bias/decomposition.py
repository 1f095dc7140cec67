"""Gelbach's exact decomposition of a coefficient's difference between two nested models."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from tui_spec.analysis.bias.coefficient_changes import (
    CoefficientChange,
)
from tui_spec.analysis.bias.nesting import find_decomposition_obstacle
from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.expression import INTERCEPT
from tui_spec.formula.terms import Term
from tui_spec.model.design.design_info import Regressor
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.r_factor import factor_blocks
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.factorization import compute_r_factor
from tui_spec.model.results import Estimates, NotApplicable, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec, restrict_to_common_sample

# A smaller contribution, relative to the scale of the focus coefficient, is reported as zero.
_ROUNDING_TOLERANCE = 1e-11


@dataclass(frozen=True)
class Contribution:
    """One added term's contribution to short − long: `effect` × `slope` for a single column."""

    term: str
    bias: float
    effect: float | None = None  # the term's coefficient in the long model
    slope: float | None = None  # the focus coefficient in the term's auxiliary regression
    source: Term | None = declare_internal_field(default=None)
    is_absorbed: bool = declare_internal_field(default=False)
    # The term is a function of the focus variable, so it changes the coefficient's interpretation.
    redefines_focus: bool = declare_internal_field(default=False)


@dataclass(frozen=True)
class Decomposition:
    """The focus coefficient of both models on the common sample, and its decomposed difference."""

    short_on_common_rows: float
    long_on_common_rows: float
    nobs_common: int
    contributions: tuple[Contribution, ...]


@dataclass(frozen=True)
class StandardErrorRatio:
    """The focus's standard errors on the common sample; `ratio` is `overlap` × `residuals`."""

    short: float
    long: float
    ratio: float  # long / short
    overlap: float  # the factor due to collinearity of the focus with the added terms
    residuals: float  # the factor due to the change in the residuals


def decompose_bias(
    engine: Engine, short: ModelSpec, long: ModelSpec, focus: str
) -> Decomposition | NotApplicable:
    """Return the decomposition of short − long for the coefficient of `short` named `focus`.

    It is computed from cross-products, without fitting an auxiliary regression to the rows.
    """
    if (obstacle := find_decomposition_obstacle(short, long)) is not None:
        return obstacle

    def compute_decomposition() -> Decomposition | NotApplicable:
        try:
            models = _fit_on_common_sample(engine, short, long)
        except InputError:
            return NotApplicable("the models have too few observations in common")
        return _decompose_difference(engine, *models, focus)

    return engine.get_or_compute(("decomposition", short, long, focus), compute_decomposition)


def compute_sample_contribution(
    decomposition: Decomposition, change: CoefficientChange, short: Estimates, long: Estimates
) -> float:
    """Return the part of short − long that is due to the samples of `short` and `long`."""
    contribution = 0.0
    if short.nobs != decomposition.nobs_common:
        contribution += change.before.estimate - decomposition.short_on_common_rows
    if long.nobs != decomposition.nobs_common:
        contribution += decomposition.long_on_common_rows - change.after.estimate
    return contribution


def compute_std_error_ratio(
    engine: Engine, short: ModelSpec, long: ModelSpec, focus: str
) -> StandardErrorRatio | None:
    """Return the standard errors of `focus` on the common sample, or None if either has none."""

    def compute_ratio() -> StandardErrorRatio | None:
        models = _fit_on_common_sample(engine, short, long)
        indices = _find_focus_indices(*models, focus)
        if indices is None or any(model.is_perfect for model in models):
            return None
        (short_error, short_bread), (long_error, long_bread) = (
            (
                float(np.linalg.norm(model.covariance.factor[index])),
                float(np.linalg.norm(model.bread_factor[index])),
            )
            for model, index in zip(models, indices, strict=True)
        )
        if not (short_error and long_error):
            return None
        ratio = long_error / short_error
        return StandardErrorRatio(
            short=short_error,
            long=long_error,
            ratio=ratio,
            overlap=long_bread / short_bread,
            residuals=ratio * short_bread / long_bread,
        )

    return engine.get_or_compute(("standard error ratio", short, long, focus), compute_ratio)


def _fit_on_common_sample(
    engine: Engine, short: ModelSpec, long: ModelSpec
) -> tuple[OlsModel, OlsModel]:
    """Return both models with the covariance type of `long`, so that only their terms differ."""
    short = replace(
        short,
        covariance=long.covariance,
        time_spec=long.time_spec,
        sample_constraint=short.with_classical_covariance().sample_constraint,
    )
    common_short, common_long = restrict_to_common_sample([short, long])
    short_model, long_model = engine.get_ols_model(common_short), engine.get_ols_model(long)
    if long_model.sample.key != short_model.sample.key:
        long_model = engine.get_ols_model(common_long)
    return short_model, long_model


def _get_key(regressor: Regressor) -> tuple[str, ...]:
    return tuple(sorted(regressor.reference))


def _find_focus_indices(short: OlsModel, long: OlsModel, focus: str) -> tuple[int, int] | None:
    """Return the index of the coefficient `focus` in each model, or None if one lacks it."""
    long_keys = [_get_key(regressor) for regressor in long.regressors]
    for index, regressor in enumerate(short.regressors):
        if regressor.name == focus and _get_key(regressor) in long_keys:
            return index, long_keys.index(_get_key(regressor))
    return None


def _decompose_difference(
    engine: Engine, short: OlsModel, long: OlsModel, focus: str
) -> Decomposition | NotApplicable:
    if (focus_indices := _find_focus_indices(short, long, focus)) is None:
        return NotApplicable(f"{focus} cannot be estimated on the common sample")
    short_index, long_index = focus_indices
    short_estimate = float(short.coefficients[short_index])
    long_estimate = float(long.coefficients[long_index])
    # The tolerance has the units of the focus coefficient, whatever those of the added columns.
    bread_norm = float(np.linalg.norm(short.bread_factor[short_index]))
    tolerance = _ROUNDING_TOLERANCE * np.sqrt(short.sst) * bread_norm

    short_keys = set(map(_get_key, short.regressors))
    indices_by_term: dict[Term | None, list[int]] = {}
    for index, regressor in enumerate(long.regressors):
        if _get_key(regressor) not in short_keys:
            indices_by_term.setdefault(regressor.term, []).append(index)
    slopes = np.zeros(len(long.regressors))
    if added_indices := [index for indices in indices_by_term.values() for index in indices]:
        slopes[added_indices] = _compute_auxiliary_slopes(short, long, short_index, added_indices)

    contributions = []
    for term, indices in indices_by_term.items():
        bias = float(long.coefficients[indices] @ slopes[indices])
        is_nonzero = abs(bias) > tolerance
        effect = slope = None
        if len(indices) == 1:
            effect = float(long.coefficients[indices[0]])
            slope = float(slopes[indices[0]]) if is_nonzero else 0.0
        contributions.append(
            Contribution(
                term=term.name if term else INTERCEPT,
                bias=bias if is_nonzero else 0.0,
                effect=effect,
                slope=slope,
                source=term,
                redefines_focus=_has_focus_variable(
                    engine, term, short.regressors[short_index].term
                ),
            )
        )

    short_effect_keys = {effect.key for effect in short.spec.absorbed}
    if added_effects := [term for term in long.spec.absorbed if term.key not in short_effect_keys]:
        # The long model's residuals contribute zero, so the remainder is due to the fixed effects.
        term_total = sum(contribution.bias for contribution in contributions)
        remainder = short_estimate - long_estimate - term_total
        contributions.append(
            Contribution(
                term=f"{' and '.join(map(str, added_effects))} effects",
                bias=remainder if abs(remainder) > tolerance else 0.0,
                is_absorbed=True,
            )
        )
    return Decomposition(short_estimate, long_estimate, long.sample.row_count, tuple(contributions))


def _has_focus_variable(engine: Engine, term: Term | None, focus: Term | None) -> bool:
    """Return whether `term` reads every source column of `focus`, in the same period."""
    if term is None or focus is None or any(factor.has_lag for factor in term.factors):
        return False
    focus_columns = engine.derived_columns.get_source_columns(focus)
    return bool(focus_columns) and focus_columns <= engine.derived_columns.get_source_columns(term)


def _compute_auxiliary_slopes(
    short: OlsModel, long: OlsModel, focus_index: int, added_indices: list[int]
) -> Floats:
    """Return the focus coefficient with each added column of `long` as the outcome of `short`."""
    # The columns of `long`, with only the fixed effects of `short` removed.
    design = (
        long.design if short.frame.key == long.frame.key else DesignMatrix(short.frame, long.spec)
    )
    column_by_key = {key: index for index, key in enumerate(map(_get_key, design.info.regressors))}
    short_keys = [_get_key(regressor) for regressor in short.regressors]
    if not short.spec.restrictions and all(key in column_by_key for key in short_keys):
        targets = design.compressed_regressors
        regressors = targets[:, [column_by_key[key] for key in short_keys]]
    else:
        joint_factor = factor_blocks(short.frame, [*short.design.blocks, *design.blocks]).matrix
        short_width = len(short.solution.regressor_weights)
        regressors = joint_factor[:, :short_width] @ short.solution.regressor_weights
        targets = joint_factor[:, short_width:] @ design.regressor_weights
    width = regressors.shape[1]
    targets = targets[:, [column_by_key[_get_key(long.regressors[i])] for i in added_indices]]
    r_factor = compute_r_factor(np.column_stack([regressors, targets]))
    slopes = solve_triangular(r_factor[:width, :width], r_factor[:width, width:])
    if short.spec.restrictions:  # `slopes` are in the reduced parameterization
        return short.bread_factor[focus_index] @ short.solution.r_factor @ slopes
    return slopes[focus_index]
