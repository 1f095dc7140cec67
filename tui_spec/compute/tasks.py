"""Partition tasks: the only code that evaluates per-row values."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, override

from tui_spec.compute.partition import Partition
from tui_spec.compute.reductions import add_partials
from tui_spec.compute.row_values import RowValues, map_rows


class PartitionTask[Partial](ABC):
    """A frozen, picklable computation whose partial results are merged in partition order."""

    # If true, the task runs once, on the partition that spans the source.
    needs_all_rows: ClassVar[bool] = False

    @abstractmethod
    def compute_partial(self, partition: Partition) -> Partial | None:
        """Return the result for `partition`, or None if it contributes nothing."""

    @abstractmethod
    def merge_partials(self, left: Partial, right: Partial) -> Partial:
        """Return the result for the rows of `left` followed by those of `right`."""


@dataclass(frozen=True, eq=False)
class ReductionTask[Partial](PartitionTask[Partial]):
    """Evaluates `partial` in each partition where `row_count` is not zero, and merges them."""

    partial: RowValues[Partial]
    merge: Callable[[Partial, Partial], Partial]
    row_count: RowValues[int] | None = None

    @override
    def compute_partial(self, partition: Partition) -> Partial | None:
        """Return the value of `partial` in `partition`, or None if it has no rows there."""
        if self.row_count is not None and not self.row_count.evaluate(partition):
            return None
        return self.partial.evaluate(partition)

    @override
    def merge_partials(self, left: Partial, right: Partial) -> Partial:
        """Return `merge(left, right)`."""
        return self.merge(left, right)


@dataclass(frozen=True, eq=False)
class AllRowsTask[Value](PartitionTask[Value]):
    """Evaluates `value` on all rows at once, for sorts, lags and exact quantiles."""

    needs_all_rows = True

    value: RowValues[Value]

    @override
    def compute_partial(self, partition: Partition) -> Value:
        """Return `value` in `partition`, which spans the source."""
        return self.value.evaluate(partition)

    @override
    def merge_partials(self, left: Value, right: Value) -> Value:
        """Raise TypeError: the task has only one partial result."""
        raise TypeError("An AllRowsTask has no partial results to merge.")


def reduce_rows[Partial](
    function: Callable[..., Partial],
    *arguments: object,
    merge: Callable[[Any, Any], Any] = add_partials,
) -> PartitionTask[Partial]:
    """Return the task that calls `function(*arguments)` in each partition and applies `merge`."""
    return ReductionTask(map_rows(function, *arguments), merge)


def reduce_all_rows[Value](
    function: Callable[..., Value], *arguments: object
) -> PartitionTask[Value]:
    """Return the task that calls `function(*arguments)` once, on all rows."""
    return AllRowsTask(map_rows(function, *arguments))
