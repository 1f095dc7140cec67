"""Formula expressions as per-row values, over every row of the data."""

from functools import partial

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.data.arrays import Bitmap, Floats
from tui_spec.formula.evaluation import evaluate_expression
from tui_spec.formula.expression import Expr
from tui_spec.model.design.time_index import read_lag_indices
from tui_spec.model.spec.model_spec import TimeSpec


def describe_expression(expr: Expr, time_spec: TimeSpec) -> RowValues[Floats]:
    """Return the description of `expr` in every row, with NaN where it is missing or undefined."""
    return map_rows(read_expression, PARTITION, expr, time_spec)


def read_expression(partition: Partition, expr: Expr, time_spec: TimeSpec) -> Floats:
    """Return the values of `expr` in `partition`. The caller must not modify them.

    Raise InputError if `expr` has a lag and `time_spec` gives no valid time index.
    """
    expr = expr.inner
    if expr.op == "name":
        name = str(expr.value)
        if _is_finite(partition, name) or not _has_infinity(partition, name):
            return partition.read_column(name)
    read_lag = partial(_read_lag, partition, time_spec)
    return partition.cache_array(
        ("values", expr, time_spec),
        lambda: evaluate_expression(
            expr, partition.dataset, partition.row_count, partition.read_column, read_lag
        ),
    )


def read_presence_bitmap(partition: Partition, expr: Expr, time_spec: TimeSpec) -> Bitmap | None:
    """Return the bitmap of the rows of `partition` where `expr` has a value; None if all do."""

    def compute_bitmap() -> Bitmap | None:
        if expr.op == "name" and _is_finite(partition, str(expr.value)):
            return None
        is_missing = np.isnan(read_expression(partition, expr, time_spec))
        return np.packbits(~is_missing) if is_missing.any() else None

    return partition.cache_summary(("presence", expr, time_spec), compute_bitmap)


def _is_finite(partition: Partition, name: str) -> bool:
    """Return whether the sum of squares is finite, which rules out NaN and infinity at once."""

    def check_sum() -> bool:
        values = partition.read_column(name)
        with np.errstate(all="ignore"):
            return bool(np.isfinite(values @ values))

    return partition.cache_summary(("is finite", name), check_sum)


def _has_infinity(partition: Partition, name: str) -> bool:
    return partition.cache_summary(
        ("has infinity", name), lambda: bool(np.isinf(partition.read_column(name)).any())
    )


def _read_lag(partition: Partition, time_spec: TimeSpec, expr: Expr, period_count: int) -> Floats:
    indices = read_lag_indices(partition, time_spec, period_count)[partition.rows]
    values = read_expression(partition.all_rows, expr, time_spec)
    return np.where(indices < 0, np.nan, values.take(indices))
