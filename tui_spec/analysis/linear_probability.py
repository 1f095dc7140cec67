"""Checks for the linear probability model: least squares with a 0/1 outcome."""

import numpy as np

from tui_spec.analysis.dummy_variables import is_dummy
from tui_spec.compute.row_values import map_rows
from tui_spec.data.arrays import Bools, Floats
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec

_ROUNDING_TOLERANCE = 1e-9


def is_outside_unit_interval(values: Floats) -> Bools:
    """Return whether each of `values` is outside [0, 1] by more than rounding error."""
    return np.abs(values - 0.5) > 0.5 + _ROUNDING_TOLERANCE


def count_fitted_outside_unit_interval(engine: Engine, spec: ModelSpec) -> int | None:
    """Return the count of fitted values outside [0, 1], or None if `spec.outcome` is not 0/1."""
    if not is_dummy(engine, spec, spec.outcome):
        return None

    def count_rows() -> int:
        model = engine.get_ols_model(spec)
        is_outside = map_rows(is_outside_unit_interval, model.fitted_values)
        return int(model.frame.run_reduction(np.count_nonzero, is_outside))

    return engine.get_or_compute(("fitted values outside unit interval", spec), count_rows)
