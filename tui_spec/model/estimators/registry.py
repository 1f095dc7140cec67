"""The table of estimators, and the one path from a spec to a fitted model."""

from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.time_index import get_frequency
from tui_spec.model.estimators.base import Capability, Estimator, FittedModel
from tui_spec.model.estimators.ols import OlsEstimator
from tui_spec.model.spec.model_spec import ModelSpec

ESTIMATORS: dict[str, Estimator] = {"ols": OlsEstimator()}


def fit_spec(context: ModelContext, spec: ModelSpec) -> FittedModel:
    """Return `spec` fitted by its estimator. Raise InputError if it cannot be estimated."""
    estimator = ESTIMATORS[spec.estimator]
    _validate_spec(spec)
    for capability, is_used in (
        (Capability.WEIGHTS, spec.weights),
        (Capability.FIXED_EFFECTS, spec.absorbed),
        (Capability.RESTRICTIONS, spec.restrictions),
    ):
        if is_used:
            estimator.require_capability(capability)
    if spec.time_spec.time:
        get_frequency(context, spec.time_spec)  # rejects duplicate keys even if there is no lag
    model = estimator.fit_model(context, spec, estimator.select_sample(context, spec))
    if model.covariance_estimator.leverage_exponent:
        estimator.require_capability(Capability.LEVERAGE)
    return model


def _validate_spec(spec: ModelSpec) -> None:
    time, panel = spec.time_spec.time, spec.time_spec.panel
    if spec.has_term(Term((spec.outcome,))):
        raise InputError(f"{spec.outcome} is the outcome, so it cannot also be a regressor.")
    if not (spec.terms or spec.intercept):
        raise InputError(
            "The model has no regressors and no intercept, so there is nothing to fit."
        )
    if panel and not time:
        raise InputError(f"The panel column {panel} needs a time column too (--time).")
    if time and panel == time:
        raise InputError(f"{time} cannot be both the time and the panel column.")
