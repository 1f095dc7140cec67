"""The result type of every reader: a table whose columns are parsed on first access."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import override

from tui_spec.data.column import Column
from tui_spec.data.column_names import make_unique_names
from tui_spec.readers.memory import release_memory

ColumnBuilder = Callable[[str], Column]  # receives the column's final, unique name

_RELEASE_THRESHOLD_BYTES = 1 << 20


@dataclass(frozen=True)
class RawTable:
    """The header names of a table, and one builder for each column."""

    row_count: int
    names: Sequence[str]  # as in the file: possibly empty or repeated
    builders: Sequence[ColumnBuilder]


class LazyColumns(Mapping[str, Column]):
    """A thread-safe mapping of unique names to columns that calls each builder at most once."""

    def __init__(self, table: RawTable) -> None:
        names = make_unique_names(table.names)
        self._items: dict[str, Column | ColumnBuilder] = dict(
            zip(names, table.builders, strict=True)
        )
        self._build_lock = threading.Lock()

    @override
    def __getitem__(self, name: str) -> Column:
        item = self._items[name]
        if not isinstance(item, Column):
            with self._build_lock:
                item = self._items[name]
                if not isinstance(item, Column):
                    item = self._items[name] = item(name)  # replacing the builder frees its cells
                    if item.kind != "number" and item.values.nbytes > _RELEASE_THRESHOLD_BYTES:
                        release_memory()
        return item

    @override
    def __reduce__(self) -> tuple[type, tuple[list[tuple[str, Column]]]]:
        """Pickle as a dict of parsed columns, since builders are closures."""
        return dict, (list(self.items()),)

    @override
    def __contains__(self, name: object) -> bool:
        return name in self._items

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    @override
    def __len__(self) -> int:
        return len(self._items)
