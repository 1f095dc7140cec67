"""A range of a data source's rows, with the caches of the process that reads it."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from tui_spec.compute.cache import MemoryCache
from tui_spec.data.arrays import Floats
from tui_spec.data.dataset import Dataset

_MEGABYTE = 2**20
# The array cache holds this fraction of the data's columns, and at least the minimum count.
_CACHED_COLUMN_FRACTION = 0.7
_MIN_CACHED_COLUMN_COUNT = 28
_MAX_CACHED_BITMAP_COUNT = 200


class PartitionCaches:
    """The caches that a process's partitions share. Large arrays never evict bitmaps or flags."""

    def __init__(self, dataset: Dataset) -> None:
        row_count, column_count = dataset.row_count, len(dataset.columns)
        cached_column_count = max(_CACHED_COLUMN_FRACTION * column_count, _MIN_CACHED_COLUMN_COUNT)
        self.arrays = MemoryCache(max(int(cached_column_count * 8 * row_count), 8 * _MEGABYTE))
        bitmap_bytes = row_count * min(column_count, _MAX_CACHED_BITMAP_COUNT) // 8
        self.summaries = MemoryCache(16 * _MEGABYTE + bitmap_bytes)


class Partition:
    """What a task receives: `rows` of `dataset`."""

    def __init__(
        self,
        dataset: Dataset,
        rows: slice,
        caches: PartitionCaches,
        parent: Partition | None = None,
    ) -> None:
        self.dataset, self.rows = dataset, rows
        self.row_count: int = rows.stop - rows.start
        # Each value lives as long as the description that is its key.
        self.retained_values: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        self._caches, self._parent = caches, parent

    @property
    def all_rows(self) -> Partition:
        """The partition that spans the source, for work that depends on the order of all rows."""
        return self._parent or self

    def read_column(self, name: str) -> Floats:
        """Return the stored values of column `name`. The caller must not modify them."""
        return self.dataset.source.read_column(name, self.rows)

    def cache_array[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the per-row value of `key` in this partition, calling `compute` on a miss."""
        return self._caches.arrays.get_or_compute((self.rows, key), compute)

    def cache_summary[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the flag or bitmap of `key` in this partition, calling `compute` on a miss."""
        return self._caches.summaries.get_or_compute((self.rows, key), compute)
