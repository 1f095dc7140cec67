"""A subset of the data's rows, and the tasks that run on it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import getitem, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_spec.compute.executor import Executor
from tui_spec.compute.partition import Partition
from tui_spec.compute.reductions import add_partials, concatenate_partials
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.compute.tasks import PartitionTask, ReductionTask
from tui_spec.data.arrays import Bools, Indices
from tui_spec.model.results import DroppedRows


@dataclass(frozen=True, eq=False)
class Sample:
    """A row's *position* counts the sample's rows from 0, and its *row index* the data's."""

    selection: RowValues[Indices] | None  # ascending, within a partition; None for every row
    row_count: int
    key: bytes  # equal for equal rows, however they were selected
    partition_sizes: Mapping[int, int]  # by the partition's first row; empty for every row
    dropped_rows: tuple[DroppedRows, ...] = ()
    nbytes: int = 0  # of any list of rows that `selection` holds, for the cache

    @classmethod
    def from_row_count(cls, row_count: int) -> Sample:
        """Return the sample of every row of data with `row_count` rows."""
        return cls(None, row_count, b"", {})

    @cached_property
    def positions(self) -> RowValues[slice]:
        """The range of positions that a partition holds."""
        return map_rows(_locate_partition, PARTITION, self.partition_sizes)

    @cached_property
    def partition_size(self) -> RowValues[int]:
        """The number of the sample's rows in a partition."""
        return map_rows(_measure_slice, self.positions)

    @property
    def row_indices(self) -> RowValues[Indices]:
        """Each row's index in the data."""
        return map_rows(_list_row_indices, PARTITION, self.selection)

    def select_rows[Array: NDArray[Any]](self, values: RowValues[Array]) -> RowValues[Array]:
        """Return the sample's rows of `values`, which describes every row of the data."""
        return values if self.selection is None else map_rows(take_rows, values, self.selection)

    def slice_all_rows[Array: NDArray[Any]](self, values: RowValues[Array]) -> RowValues[Array]:
        """Return each partition's part of `values`, a vector that needs the whole sample at once.

        `values` should be cached or retained, so that it is computed once.
        """
        return map_rows(getitem, values.on_all_rows(), self.positions)

    def reduce_rows[Partial](
        self,
        function: Callable[..., Partial],
        *arguments: object,
        merge: Callable[[Any, Any], Any] = add_partials,
    ) -> PartitionTask[Partial]:
        """Return the task that merges `function(*arguments)` over the non-empty partitions."""
        row_count = None if self.selection is None else self.partition_size
        return ReductionTask(map_rows(function, *arguments), merge, row_count)

    def collect_rows[Array: NDArray[Any]](
        self, values: RowValues[Array], positions: Indices | None = None
    ) -> PartitionTask[Array]:
        """Return the task that fetches `values` at the ascending `positions`, or else every row.

        Fetching every row is only for an export that has one line for each observation.
        """
        return self.reduce_rows(
            _take_positions, values, self.positions, positions, merge=concatenate_partials
        )

    def filter_rows(self, executor: Executor, is_selected: RowValues[Bools], label: str) -> Sample:
        """Return the sample of the rows where `is_selected`; `label` is its key in caches."""
        key = self.key + label.encode()
        selection = map_rows(_filter_selection, self.selection, is_selected)
        selection = selection.cache_as(build_selection_key(key))
        sizes = executor.run_task(
            self.reduce_rows(_count_selected, PARTITION, selection, merge=or_)
        )
        return Sample(selection, sum(sizes.values()), key, sizes)


def build_selection_key(sample_key: bytes) -> Hashable:
    """Return the cache key of the `selection` of the sample with `sample_key`."""
    return ("selection", sample_key)


def take_rows[Array: NDArray[Any]](values: Array, indices: Indices) -> Array:
    """Return the elements of the vector `values` at `indices`, without a bounds check."""
    return values.take(indices, mode="clip")


def _locate_partition(partition: Partition, sizes: Mapping[int, int]) -> slice:
    rows = partition.rows
    if not sizes:
        return rows
    start = sum(size for first_row, size in sizes.items() if first_row < rows.start)
    return slice(start, sum(size for first_row, size in sizes.items() if first_row < rows.stop))


def _measure_slice(positions: slice) -> int:
    return positions.stop - positions.start


def _list_row_indices(partition: Partition, selection: Indices | None) -> Indices:
    start = partition.rows.start
    if selection is None:
        return np.arange(start, partition.rows.stop)
    return selection + start if start else selection


def _take_positions(values: NDArray[Any], span: slice, positions: Indices | None) -> Any:
    if positions is None:
        return values
    first, last = np.searchsorted(positions, [span.start, span.stop])
    return values[..., positions[first:last] - span.start]


def _filter_selection(selection: Indices | None, is_selected: Bools) -> Indices:
    return np.flatnonzero(is_selected) if selection is None else selection[is_selected]


def _count_selected(partition: Partition, selection: Indices) -> dict[int, int]:
    return {partition.rows.start: len(selection)}
