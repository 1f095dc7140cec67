"""Executors run batches of partition tasks, one pass over the data for each batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, override
from weakref import WeakKeyDictionary

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.compute.partition import Partition, PartitionCaches
from tui_spec.compute.tasks import PartitionTask
from tui_spec.data.dataset import Dataset


class Executor(ABC):
    """Runs tasks on the partitions of `dataset`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        # Weak, so that a cancelled computation leaves no task behind.
        self._deferred: WeakKeyDictionary[DeferredResult[Any], None] = WeakKeyDictionary()

    @abstractmethod
    def run_pass(self, tasks: Sequence[PartitionTask[Any]]) -> list[Any]:
        """Return the result of each of `tasks`, with its partials merged in partition order."""

    def run_tasks(self, tasks: Sequence[PartitionTask[Any]]) -> list[Any]:
        """Return the result of each of `tasks`, from one pass that includes any deferred tasks.

        Raise CancelledError if the computation is cancelled, or the first error of a task.
        """
        if not tasks:
            return []
        deferred = list(self._deferred)
        self._deferred.clear()
        results = self.run_pass([*tasks, *(result.task for result in deferred)])
        for result, value in zip(deferred, results[len(tasks) :], strict=True):
            result.value, result.is_done = value, True
        return results[: len(tasks)]

    def run_task[Value](self, task: PartitionTask[Value]) -> Value:
        """Return the result of `task`, as `run_tasks` does."""
        return self.run_tasks([task])[0]

    def defer_task[Value](self, task: PartitionTask[Value]) -> DeferredResult[Value]:
        """Return a handle to the result of `task`, which joins the next pass."""
        result = DeferredResult(task)
        self._deferred[result] = None
        return result

    def get_result[Value](self, result: DeferredResult[Value]) -> Value:
        """Return the value of the deferred `result`, running a pass if none has included it."""
        if not result.is_done:
            self._deferred.pop(result, None)
            result.value, result.is_done = self.run_task(result.task), True
        return result.value


class DeferredResult[Value]:
    """The handle that `Executor.defer_task` returns."""

    value: Value

    def __init__(self, task: PartitionTask[Value]) -> None:
        self.task, self.is_done = task, False


class LocalExecutor(Executor):
    """Runs tasks on the calling thread, one partition after another."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self.caches = PartitionCaches(dataset)
        self._all_rows = Partition(dataset, slice(0, dataset.row_count), self.caches)
        self._partitions = [
            self._all_rows
            if rows == self._all_rows.rows
            else Partition(dataset, rows, self.caches, self._all_rows)
            for rows in dataset.source.list_partitions()
        ]

    @override
    def run_pass(self, tasks: Sequence[PartitionTask[Any]]) -> list[Any]:
        """Return the result of each of `tasks`. Raise CancelledError between tasks."""
        results: list[Any] = [None] * len(tasks)
        for partition in self._partitions:
            for index, task in enumerate(tasks):
                raise_if_cancelled()
                if task.needs_all_rows:
                    if partition is self._partitions[0]:
                        results[index] = task.compute_partial(self._all_rows)
                elif (partial := task.compute_partial(partition)) is not None:
                    merged = results[index]
                    results[index] = (
                        partial if merged is None else task.merge_partials(merged, partial)
                    )
        return results
