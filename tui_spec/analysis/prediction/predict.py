"""Predictions at raw values, with confidence intervals and prediction intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.analysis.dummy_variables import is_dummy
from tui_spec.analysis.linear_probability import is_outside_unit_interval
from tui_spec.analysis.prediction.design import PredictionDesign
from tui_spec.analysis.prediction.inputs import InputResolver
from tui_spec.analysis.prediction.new_rows import PredictionPoint, parse_points, read_new_rows
from tui_spec.analysis.prediction.notes import (
    FIXED_EFFECTS_INTERVALS,
    build_interval_notes,
    iterate_extrapolation_notes,
)
from tui_spec.analysis.prediction.requirements import InputRequirements
from tui_spec.analysis.prediction.smearing import compute_log_smearing_factors
from tui_spec.data.arrays import Floats
from tui_spec.data.dataset import Dataset
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import compute_critical_value
from tui_spec.model.results import Fit, NotApplicable, Result, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

OptionalNumber = float | NotApplicable


@dataclass(frozen=True, slots=True)
class RetransformedPrediction:
    """A prediction of log y, converted to the units of y."""

    naive: float
    normal: float
    smearing: float
    pi_low: OptionalNumber
    pi_high: OptionalNumber


@dataclass(frozen=True, slots=True)
class Prediction:
    """The prediction at one row."""

    at: Mapping[str, str]  # the input values, including lags from the data; empty for a table row
    row: int | None  # the row number in the table, from 1
    fit: OptionalNumber
    std_error: OptionalNumber  # of the conditional mean
    ci_low: OptionalNumber
    ci_high: OptionalNumber
    pi_low: OptionalNumber
    pi_high: OptionalNumber
    level: RetransformedPrediction | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class PredictionResult(Result):
    """The predictions of one model."""

    formula: str
    outcome: str
    in_levels: str | None  # the argument of a logged outcome
    predictions: tuple[Prediction, ...]
    notes: tuple[str, ...]
    model: Fit = declare_internal_field()


def predict_rows(
    engine: Engine,
    spec: ModelSpec,
    settings: AnalysisSettings = AnalysisSettings(),
    at: Sequence[PredictionPoint] = (),
    new: Dataset | None = None,
) -> PredictionResult:
    """Return the predictions of `spec` at the points `at`, then at the rows of `new`.

    With neither, forecast one period ahead. Raise InputError if a point cannot be predicted, or if
    `new` has an unknown level or no valid row; its other invalid rows are NotApplicable.
    """
    fit, model = engine.get_fit(spec, settings), engine.get_ols_model(spec)
    requirements = InputRequirements(engine, model)
    points = parse_points(at or ([] if new else [{}]), engine.dataset)
    tables = [read_new_rows(new, engine.dataset, requirements.accepted)] if new else []
    is_probability = is_dummy(engine, spec, spec.outcome)
    predictions = []
    for rows in (points, *tables):
        if rows.row_count:
            inputs = InputResolver(model, requirements, rows)
            predictions += _build_predictions(model, inputs, settings.level, is_probability)
    unused = [str(variable) for variable in points.values if variable not in requirements.accepted]
    notes = [f"The model does not use {', '.join(unused)}."] if unused else []
    notes += [
        f"{column.term} is dropped for collinearity: {column.reason}." for column in fit.omitted
    ]
    if is_probability:
        notes.append(f"{spec.outcome} is 0 or 1, so this is a linear probability model.")
    log_outcome = requirements.log_outcome
    return PredictionResult(
        formula=spec.formula,
        outcome=str(spec.outcome),
        in_levels=str(log_outcome.args[0]) if log_outcome else None,
        predictions=tuple(predictions),
        notes=(*notes, *build_interval_notes(fit, log_outcome is not None)),
        model=fit,
    )


def _build_predictions(
    model: OlsModel, inputs: InputResolver, level: float, is_probability: bool
) -> list[Prediction]:
    inputs.check_missing_values()
    with np.errstate(all="ignore"):
        statistics = _compute_statistics(model, inputs, level)
    notes: dict[int, tuple[str, ...]] = {}
    for row_index, note in iterate_extrapolation_notes(model.frame, inputs):
        notes[row_index] = (*notes.get(row_index, ()), note)
    if is_probability:
        note = "The prediction is outside 0 to 1, so it is not a probability."
        for row_index in np.flatnonzero(is_outside_unit_interval(statistics[0])).tolist():
            notes[row_index] = (*notes.get(row_index, ()), note)
    no_interval = None
    if model.spec.absorbed or model.is_perfect:
        no_interval = FIXED_EFFECTS_INTERVALS if model.spec.absorbed else PERFECT_FIT
    is_table, predictions = bool(inputs.rows.table_name), []
    for row_index, values in enumerate(np.transpose(statistics).tolist()):
        values, retransformed = values[:6], values[6:]
        if error := inputs.row_errors.get(row_index):
            values, retransformed = [NotApplicable(error.rstrip("."))] * 6, []
        elif no_interval is not None:
            values[1:] = [no_interval] * 5
            if retransformed:
                retransformed[3:] = [no_interval] * 2
        fit, std_error, ci_low, ci_high, pi_low, pi_high = values
        predictions.append(
            Prediction(
                at={} if is_table else _format_inputs(inputs, row_index),
                row=row_index + 1 if is_table else None,
                fit=fit,
                std_error=std_error,
                ci_low=ci_low,
                ci_high=ci_high,
                pi_low=pi_low,
                pi_high=pi_high,
                level=RetransformedPrediction(*retransformed) if retransformed else None,
                notes=notes.get(row_index, ()),
            )
        )
    return predictions


def _compute_statistics(model: OlsModel, inputs: InputResolver, level: float) -> list[Floats]:
    """Return the six numeric fields of Prediction, then any of RetransformedPrediction."""
    weights = _evaluate_weights(inputs)
    fitted, std_errors = PredictionDesign(model, inputs).compute_fitted_values()
    inputs.mark_invalid_rows(
        ~np.isfinite(fitted + std_errors), lambda _: "The values are too large to compute with."
    )
    error_sds = (0 if model.is_perfect else model.sigma) / np.sqrt(weights)
    critical_value = 0 if model.is_perfect else compute_critical_value(level, model.test_df)
    ci_margins = critical_value * std_errors
    pi_margins = critical_value * np.hypot(std_errors, error_sds)
    pi_bounds = [fitted - pi_margins, fitted + pi_margins]
    statistics = [fitted, std_errors, fitted - ci_margins, fitted + ci_margins, *pi_bounds]
    if log_outcome := inputs.requirements.log_outcome:
        normal = fitted + error_sds**2 / 2
        smearing = fitted + compute_log_smearing_factors(model, error_sds)
        inverse = np.exp if log_outcome.op == "log" else np.expm1
        statistics += map(inverse, (fitted, normal, smearing, *pi_bounds))
    return statistics


def _evaluate_weights(inputs: InputResolver) -> Floats:
    """Return the weights of the new rows. A row with an invalid weight is marked, and gets 1."""
    expr = inputs.requirements.weights
    if expr is None:
        return np.ones(inputs.rows.row_count)
    weights = inputs.evaluate_expression(expr)
    inputs.mark_invalid_rows(
        weights <= 0,
        lambda index: f"The weight must be positive, but {expr} is {weights[index]:g}.",
    )
    return np.where(weights > 0, weights, 1)


def _format_inputs(inputs: InputResolver, row_index: int) -> dict[str, str]:
    requirements = inputs.requirements
    provided = [variable for variable in inputs.rows.values if variable in requirements.accepted]
    variables = (requirements.time, *requirements.required, *provided, *requirements.lagged)
    return {
        str(variable): inputs.format_value(variable, row_index)
        for variable in variables
        if variable and not np.isnan(inputs.resolve_values(variable)[row_index])
    }
