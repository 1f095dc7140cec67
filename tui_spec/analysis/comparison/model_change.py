"""Differences in the estimates and fit statistics between two successive models."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.criteria import CRITERIA
from tui_spec.model.spec.model_spec import ModelSpec, restrict_to_common_sample
from tui_spec.model.spec.settings import AnalysisSettings

_ROUNDING_TOLERANCE = 1e-11  # a smaller relative difference is reported as zero


@dataclass(frozen=True)
class ModelChange:
    """The later model's values minus the earlier model's, by coefficient or statistic name."""

    estimate_differences: Mapping[str, float] = field(default_factory=dict)
    added_names: frozenset[str] = frozenset()  # of the coefficients that the earlier model lacks
    statistic_differences: Mapping[str, float] = field(default_factory=dict)
    common_row_count: int | None = None  # set if both were refitted on their common sample
    incomparable_reason: str = ""  # why `statistic_differences` is empty


def compute_model_change(
    engine: Engine, before: ModelSpec | None, after: ModelSpec, settings: AnalysisSettings
) -> ModelChange:
    """Return the change from `before` to `after`, which is empty if `before` is None.

    A change of terms is measured on the common sample, and a change of sample on each model's
    own. Raise InputError if either model cannot be fitted.
    """
    if before is None:
        return ModelChange()
    if before.outcome != after.outcome:
        return ModelChange(incomparable_reason="the outcome changed")
    old_model, new_model = engine.get_ols_model(before), engine.get_ols_model(after)
    added_names = frozenset(_get_estimates(new_model).keys() - _get_estimates(old_model).keys())
    is_same_sample = old_model.sample.key == new_model.sample.key
    incomparable_reason, common_row_count = "", None
    if before.weights != after.weights:
        incomparable_reason = "the weights changed"
    elif (before.where, before.excluded_rows) != (after.where, after.excluded_rows) or (
        before.sample_constraint != after.sample_constraint and not is_same_sample
    ):
        incomparable_reason = "the sample changed"
    elif not is_same_sample:
        try:
            old_model, new_model = map(
                engine.get_ols_model, restrict_to_common_sample([before, after])
            )
        except InputError:
            return ModelChange(
                added_names=added_names, incomparable_reason="the models share too few observations"
            )
        common_row_count = new_model.sample.row_count

    statistic_differences = {}
    if not incomparable_reason:
        # Centered and uncentered R² are not comparable.
        names = ("r2", "adj_r2", *CRITERIA) if before.intercept == after.intercept else CRITERIA
        statistic_differences = _subtract_values(
            _get_statistics(new_model, names, settings), _get_statistics(old_model, names, settings)
        )
    return ModelChange(
        estimate_differences=_subtract_values(_get_estimates(new_model), _get_estimates(old_model)),
        added_names=added_names,
        statistic_differences=statistic_differences,
        common_row_count=common_row_count,
        incomparable_reason=incomparable_reason,
    )


def _get_estimates(model: OlsModel) -> dict[str, float]:
    names = (regressor.name for regressor in model.regressors)
    return dict(zip(names, model.coefficients.tolist(), strict=True))


def _get_statistics(
    model: OlsModel, names: tuple[str, ...], settings: AnalysisSettings
) -> dict[str, float]:
    statistics = model.compute_fit_statistics(settings.criteria)
    return {name: value for name in names if (value := getattr(statistics, name)) is not None}


def _subtract_values(new: Mapping[str, float], old: Mapping[str, float]) -> dict[str, float]:
    """Return `new` − `old` for their common keys, with rounding error replaced by zero."""
    differences = {name: value - old[name] for name, value in new.items() if name in old}
    return {
        name: 0.0 if abs(difference) <= _ROUNDING_TOLERANCE * abs(old[name]) else difference
        for name, difference in differences.items()
    }
