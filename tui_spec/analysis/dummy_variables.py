"""Detection of expressions that take only the values 0 and 1."""

from operator import and_

import numpy as np

from tui_spec.compute.tasks import reduce_rows
from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec

_PREFIX_ROW_COUNT = 1_024  # checked first, which rejects most continuous variables


def is_dummy(engine: Engine, spec: ModelSpec, expr: Expr) -> bool:
    """Return whether `expr` is 0, 1 or missing in every row of the data. `spec` defines lags."""
    return engine.context.run_cached_task(
        ("is dummy", expr, spec.time_spec),
        lambda: reduce_rows(_is_binary, describe_expression(expr, spec.time_spec), merge=and_),
    )


def _is_binary(values: Floats) -> bool:
    return all(
        ((part == 0) | (part == 1) | np.isnan(part)).all()
        for part in (values[:_PREFIX_ROW_COUNT], values)
    )
