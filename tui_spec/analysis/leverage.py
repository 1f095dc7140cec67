"""Leave-one-out prediction errors, computed from each row's leverage."""

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats
from tui_spec.model.design.least_squares import MAX_LEVERAGE
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec

LEVERAGE_NOT_APPLICABLE = NotApplicable(
    "leverage does not apply under two or more absorbed effects"
)


def has_leverage(spec: ModelSpec) -> bool:
    """Return whether leverage is available for `spec`: it has at most one fixed effect."""
    return len(spec.absorbed) <= 1


def describe_loo_errors(model: OlsModel, fill_value: float = np.nan) -> RowValues[Floats]:
    """Return the weighted leave-one-out errors of `model`, with `fill_value` at leverage 1."""
    solution = model.solution
    return map_rows(_compute_loo_errors, solution.residuals, solution.leverage, fill_value)


def _compute_loo_errors(residuals: Floats, leverage: Floats, fill_value: float) -> Floats:
    errors = 1 - leverage
    with np.errstate(all="ignore"):
        np.divide(residuals, errors, out=errors)
    errors[leverage > MAX_LEVERAGE] = fill_value
    return errors
