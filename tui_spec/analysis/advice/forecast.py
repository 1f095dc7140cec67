"""Advice rules on out-of-sample error, for a model whose purpose is prediction."""

from collections.abc import Iterator

from tui_spec.analysis.advice.context import AdviceContext
from tui_spec.analysis.advice.findings import AicChanged, Finding, ForecastError, LoocvRmseChanged
from tui_spec.analysis.bias.nesting import find_decomposition_obstacle
from tui_spec.analysis.comparison.cross_validation import compute_loocv_rmse
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec, restrict_to_common_sample


def compute_model_loocv_rmse(engine: Engine, spec: ModelSpec) -> float | NotApplicable:
    """Return the leave-one-out RMSE of `spec`, or the reason that it is undefined."""
    return compute_loocv_rmse(engine, [spec]).rmse[0]


def check_forecast_error(context: AdviceContext) -> Iterator[Finding]:
    """Yield the leave-one-out RMSE if the purpose is prediction and the model is small."""
    if context.is_prediction and context.is_small and not context.fit.is_perfect:
        rmse = compute_model_loocv_rmse(context.engine, context.spec)
        if isinstance(rmse, float):
            yield ForecastError(rmse)


def check_forecast_change(context: AdviceContext, previous: Estimates) -> Iterator[Finding]:
    """Yield the change since `previous` in leave-one-out RMSE, or else in AIC, on common rows."""
    engine, spec, previous_spec = context.engine, context.spec, previous.spec
    if previous_spec.weights != spec.weights or previous_spec.where != spec.where:
        return
    has_same_formula = previous.formula == context.fit.formula
    if has_same_formula and find_decomposition_obstacle(previous_spec, spec) is None:
        return
    try:
        common_specs = restrict_to_common_sample([previous_spec, spec])
        old_rmse, new_rmse = (
            compute_loocv_rmse(engine, common_specs).rmse if context.is_small else (None, None)
        )
        old_aic, new_aic = (
            engine.get_ols_model(common_spec).compute_fit_statistics(context.settings.criteria).aic
            for common_spec in common_specs
        )
    except InputError:
        return
    if isinstance(old_rmse, float) and isinstance(new_rmse, float) and old_rmse != new_rmse:
        yield LoocvRmseChanged(old_rmse, new_rmse)
    elif old_aic is not None and new_aic is not None and old_aic != new_aic:
        yield AicChanged(new_aic - old_aic)
