"""Descriptions of per-row values, which only a partition task evaluates."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from tui_spec.compute.partition import Partition
from tui_spec.data.arrays import Floats


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class RowValues[T]:
    """A deferred call of `function` on one partition. It is picklable and holds no row's data.

    An argument that is a RowValues, or a list of them, is evaluated first, and `PARTITION` stands
    for the partition. The result may be shared, so its consumer must not modify it.
    """

    function: Callable[..., T]
    arguments: tuple[Any, ...]
    cache_key: Hashable = None
    is_retained: bool = False

    def evaluate(self, partition: Partition) -> T:
        """Return the value in `partition`."""
        # A retained value goes through the cache too, so that it counts toward the capacity.
        if self.cache_key is None:
            value = self._compute_value(partition)
        else:
            value = partition.cache_array(self.cache_key, lambda: self._compute_value(partition))
        if self.is_retained:
            partition.retained_values[self] = value
        return value

    def cache_as(self, key: Hashable) -> RowValues[T]:
        """Return a description whose value is stored in the partition's LRU cache under `key`."""
        return RowValues(self.function, self.arguments, key, self.is_retained)

    def retain(self) -> RowValues[T]:
        """Return a description whose value stays in memory until the description is deleted."""
        return RowValues(self.function, self.arguments, self.cache_key, True)

    def consume(self) -> RowValues[T]:
        """Return a description that ends this value's retention, so its consumer may modify it."""
        return map_rows(self._release_value, PARTITION)

    def on_all_rows(self) -> RowValues[T]:
        """Return a description of this value in the partition that spans the source."""
        return map_rows(self._evaluate_on_all_rows, PARTITION)

    def _compute_value(self, partition: Partition) -> T:
        if self.is_retained and (value := partition.retained_values.get(self)) is not None:
            return value
        return self.function(*[_evaluate_argument(value, partition) for value in self.arguments])

    def _release_value(self, partition: Partition) -> T:
        value = self.evaluate(partition)
        partition.retained_values.pop(self, None)
        return value

    def _evaluate_on_all_rows(self, partition: Partition) -> T:
        return self.evaluate(partition.all_rows)


PARTITION = Partition  # the class is the placeholder because pickling preserves its identity


def _evaluate_argument(argument: object, partition: Partition) -> object:
    if isinstance(argument, RowValues):
        return argument.evaluate(partition)
    if isinstance(argument, list) and argument and isinstance(argument[0], RowValues):
        return [element.evaluate(partition) for element in argument]
    return partition if argument is PARTITION else argument


def map_rows[T](function: Callable[..., T], *arguments: object) -> RowValues[T]:
    """Return the description of `function(*arguments)`. `function` must be picklable."""
    return RowValues(function, arguments)


def describe_column(name: str) -> RowValues[Floats]:
    """Return the description of the stored values of column `name`, in every row of the data."""
    return map_rows(Partition.read_column, PARTITION, name)
