"""What all the models of one dataset share: its executor and the caches of merged results."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any
from weakref import WeakValueDictionary

from tui_spec.compute.cache import MemoryCache
from tui_spec.compute.executor import Executor
from tui_spec.compute.tasks import PartitionTask

_MEGABYTE = 2**20
_GROUP_CACHE_COLUMN_COUNT = 8  # the capacity of `group_results`, in columns of the data


class ModelContext:
    """Holds no array with one entry for each row: those stay in the executor's partitions."""

    def __init__(self, executor: Executor) -> None:
        self.executor, self.dataset = executor, executor.dataset
        self.results = MemoryCache(16 * _MEGABYTE)
        # Arrays with one entry for each group, which would evict the small results.
        group_bytes = _GROUP_CACHE_COLUMN_COUNT * 8 * self.dataset.row_count
        self.group_results = MemoryCache(max(group_bytes, 8 * _MEGABYTE))
        # Models share the description of a term's columns, and so the columns that it retains.
        self.live_blocks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def run_cached_task[Value](
        self, key: Hashable, build_task: Callable[[], PartitionTask[Value]]
    ) -> Value:
        """Return the result of `build_task()`, which runs only if `key` is not in `results`."""
        return self.results.get_or_compute(key, lambda: self.executor.run_task(build_task()))

    def run_cached_tasks[Key: Hashable, Value](
        self, keys: Sequence[Key], build_task: Callable[[Key], PartitionTask[Value]]
    ) -> list[Value]:
        """Return the result of `build_task(key)` for each of `keys`, in at most one pass."""
        values = {key: self.results.get(key) for key in keys}
        missing = [key for key, value in values.items() if value is None]
        computed = self.executor.run_tasks([build_task(key) for key in missing])
        for key, value in zip(missing, computed, strict=True):
            values[key] = self.results[key] = value
        return [values[key] for key in keys]  # type: ignore[misc]
