"""The interface through which partition tasks read a dataset's values."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import override

from tui_spec.data.arrays import Floats
from tui_spec.data.column import Column, ColumnSchema


class DataSource(ABC):
    """A picklable table, divided into partitions of consecutive rows."""

    row_count: int

    @property
    @abstractmethod
    def schema(self) -> Mapping[str, ColumnSchema]:
        """The columns in file order. Looking one up may parse it."""

    @abstractmethod
    def list_partitions(self) -> list[slice]:
        """Return the row range of each partition, in row order."""

    @abstractmethod
    def read_column(self, name: str, rows: slice) -> Floats:
        """Return the values of column `name` in `rows`. The caller must not modify them."""


@dataclass(frozen=True, eq=False)
class InMemorySource(DataSource):
    """A table whose columns are arrays in this process."""

    row_count: int
    columns: Mapping[str, Column]
    partition_count: int = 1

    @property
    @override
    def schema(self) -> Mapping[str, ColumnSchema]:
        """`columns`, typed without their values."""
        return self.columns

    @override
    def list_partitions(self) -> list[slice]:
        """Return `partition_count` row ranges of equal size, or one for each row if fewer."""
        count = max(1, min(self.partition_count, self.row_count))
        bounds = (self.row_count * index // count for index in range(count + 1))
        return [slice(start, stop) for start, stop in pairwise(bounds)]

    @override
    def read_column(self, name: str, rows: slice) -> Floats:
        """Return a view of `rows` of column `name`."""
        return self.columns[name].values[rows]
