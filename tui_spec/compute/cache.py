"""A least-recently-used cache with a capacity in bytes."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, override
from weakref import WeakValueDictionary

from cachetools import LRUCache

_ENTRY_OVERHEAD_BYTES = 4_096


class MemoryCache(LRUCache[Hashable, Any]):
    """Measures a value by its `nbytes`. An evicted value stays available while it is referenced."""

    def __init__(self, max_bytes: int) -> None:
        super().__init__(max_bytes, partial(_measure_entry, max_bytes))
        self._evicted: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value of `key`, calling `compute` and storing its result on a miss."""
        with suppress(KeyError):
            return self[key]
        if (value := self._evicted.pop(key, None)) is None:
            value = compute()
        self[key] = value
        return value

    @override
    def popitem(self) -> tuple[Hashable, Any]:
        """Evict and return the least recently used entry."""
        key, value = super().popitem()
        with suppress(TypeError):  # built-in scalars and tuples support no weak reference
            self._evicted[key] = value
        return key, value


def _measure_entry(max_bytes: int, value: object) -> int:
    """Return the size of `value`, capped so that an oversized value can be the only entry."""
    return min(getattr(value, "nbytes", 0) + _ENTRY_OVERHEAD_BYTES, max_bytes)
