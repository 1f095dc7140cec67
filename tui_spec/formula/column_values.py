"""The properties of a column's values that binding depends on. Each takes one pass."""

import numpy as np

from tui_spec.compute.executor import LocalExecutor
from tui_spec.compute.partition import Partition
from tui_spec.compute.reductions import list_distinct_values
from tui_spec.compute.row_values import PARTITION, describe_column
from tui_spec.compute.tasks import reduce_rows
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.formula.evaluation import evaluate_expression
from tui_spec.formula.expression import Expr


def find_response_codes(column: ColumnSchema, dataset: Dataset) -> list[float]:
    """Return the sorted distinct values of `column`, without missing values and non-response."""
    task = reduce_rows(list_distinct_values, describe_column(column.name), merge=np.union1d)
    codes = LocalExecutor(dataset).run_task(task)
    return sorted(set(codes.tolist()).difference(column.nonresponse_codes))


def has_zero_value(column: ColumnSchema, dataset: Dataset) -> bool:
    """Return whether any value of `column` in `dataset` is 0."""
    return bool(
        LocalExecutor(dataset).run_task(reduce_rows(_count_zeros, describe_column(column.name)))
    )


def has_fractional_value(expr: Expr, dataset: Dataset) -> bool:
    """Return whether any finite value of `expr` in `dataset` is not an integer."""
    return bool(LocalExecutor(dataset).run_task(reduce_rows(_count_fractions, PARTITION, expr)))


def list_expression_values(expr: Expr, dataset: Dataset) -> Floats:
    """Return the ascending distinct values of `expr` in `dataset`."""
    task = reduce_rows(_list_partition_values, PARTITION, expr, merge=np.union1d)
    return LocalExecutor(dataset).run_task(task)


def _evaluate_in_row_order(partition: Partition, expr: Expr) -> Floats:
    """Lags follow the row order, since binding has no time index and tests only a set of values."""

    def read_lag(operand: Expr, period_count: int) -> Floats:
        return np.roll(_evaluate_in_row_order(partition, operand), period_count)

    return evaluate_expression(
        expr, partition.dataset, partition.row_count, partition.read_column, read_lag
    )


def _count_zeros(values: Floats) -> int:
    return int(np.count_nonzero(values == 0))


def _count_fractions(partition: Partition, expr: Expr) -> int:
    values = _evaluate_in_row_order(partition, expr)
    return int(np.count_nonzero(np.floor(values) < values))


def _list_partition_values(partition: Partition, expr: Expr) -> Floats:
    return list_distinct_values(_evaluate_in_row_order(partition, expr))
