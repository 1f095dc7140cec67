"""Storage for the cells of a sheet or a text file: single rows, and runs parsed in bulk."""

import mmap
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from tui_spec.data.arrays import Floats, Indices
from tui_spec.readers.layout.rows import RawRow
from tui_spec.readers.type_inference.cells import ColumnCells


class CellGrid:
    """All rows of the input. Runs are copied to one array per column, to free parser buffers.

    A run is keyed by the `grid_index` of its first row.
    """

    def __init__(self, expected_row_count: int = 0) -> None:
        self.rows: list[RawRow] = []  # a run has one entry
        self._row_count = 0
        self._capacity = expected_row_count
        self._numbers: dict[int, Floats] = {}  # by column index
        self._texts: dict[int, dict[int, pa.Array]] = defaultdict(dict)  # by column index and run
        self._line_numbers: dict[int, Indices] = {}  # by run

    def add_rows(self, rows: Iterable[RawRow]) -> None:
        """Append `rows`, and set the `grid_index` of each."""
        for row in rows:
            row.grid_index = self._row_count
            self._row_count += row.row_count
            self.rows.append(row)

    def add_run(
        self, first_row: RawRow, line_numbers: Indices, columns: Sequence[Floats | pa.Array]
    ) -> None:
        """Append the parsed `columns` as a run, which `first_row` represents in `rows`."""
        start = self._row_count
        first_row.row_count = len(line_numbers)
        first_row.sum_column = partial(self._sum_run, start, first_row.row_count)
        self.add_rows([first_row])
        self._line_numbers[start] = line_numbers
        for column_index, values in enumerate(columns):
            if isinstance(values, np.ndarray):
                self._reserve_column(column_index)[start : self._row_count] = values
            else:
                self._texts[column_index][start] = values

    def get_last_line_number(self, row: RawRow) -> int:
        """Return the line number of `row`, or of the last row of its run."""
        if row.grid_index not in self._line_numbers:
            return row.line_number
        return int(self._line_numbers[row.grid_index][row.row_count - 1])

    def truncate_rows(self, last_line: int) -> None:
        """Remove the rows that start after `last_line`."""
        self.rows = [row for row in self.rows if row.line_number <= last_line]
        if self.rows and (last_row := self.rows[-1]).grid_index in self._line_numbers:
            line_numbers = self._line_numbers[last_row.grid_index]
            last_row.row_count = int(np.searchsorted(line_numbers, last_line, side="right"))

    def is_column_empty(self, column_index: int, body: Sequence[RawRow]) -> bool:
        """Return whether every row of `body` is empty at `column_index`."""
        for row in body:
            start = row.grid_index
            if start in self._texts.get(column_index, ()):
                return False
            if start in self._line_numbers and column_index in self._numbers:
                if not np.isnan(self._numbers[column_index][start : start + row.row_count]).all():
                    return False
            elif row.get_text(column_index):
                return False
        return True

    def detach_columns(
        self, body: Sequence[RawRow], column_indices: Iterable[int]
    ) -> list[Callable[[], ColumnCells]]:
        """Return a function for each of `column_indices` that gathers its cells in `body`.

        Each function becomes the only owner of its column's arrays.
        """
        for row in self.rows:
            row.sum_column = None  # it references the whole grid
        selection = _RowSelection(body, self._line_numbers)
        return [
            _DetachedColumn(
                selection, index, self._numbers.pop(index, None), self._texts.pop(index, None)
            )
            for index in column_indices
        ]

    def _sum_run(self, start: int, row_count: int, column_index: int) -> float:
        if column_index not in self._numbers or start in self._texts.get(column_index, ()):
            return np.nan
        with np.errstate(all="ignore"):
            return float(np.nansum(self._numbers[column_index][start : start + row_count]))

    def _reserve_column(self, column_index: int) -> Floats:
        """Return the numeric array of `column_index`, reallocated if it is too short."""
        if self._row_count > self._capacity:
            self._capacity = self._row_count + self._row_count // 2
        previous = self._numbers.get(column_index, np.empty(0))
        if len(previous) < self._row_count:
            # Unwritten pages use no memory. NumPy would request huge pages, which waste a megabyte
            # per column and are slow to allocate in a virtual machine.
            pages = mmap.mmap(-1, 8 * self._capacity, access=mmap.ACCESS_COPY)
            self._numbers[column_index] = np.frombuffer(pages, np.float64)
            self._numbers[column_index][: len(previous)] = previous
        return self._numbers[column_index]


# This has a fifth of the size of a `partial`, and there may be 100,000 instances.
@dataclass(frozen=True, slots=True)
class _DetachedColumn:
    selection: _RowSelection
    column_index: int
    numbers: Floats | None
    texts: dict[int, pa.Array] | None

    def __call__(self) -> ColumnCells:
        return self.selection.gather_cells(self.column_index, self.numbers, self.texts or {})


class _RowSelection:
    """The mapping from the grid's rows to those of the table, which all columns share."""

    def __init__(self, body: Sequence[RawRow], run_line_numbers: dict[int, Indices]) -> None:
        starts = np.cumsum([0, *(row.row_count for row in body)])
        self.first_grid_index = body[0].grid_index
        self.row_count = int(starts[-1])
        is_run = np.array([row.grid_index in run_line_numbers for row in body])
        self.runs = [(body[index], int(starts[index])) for index in np.flatnonzero(is_run).tolist()]
        self.single_rows = [row.cells for row in body if row.grid_index not in run_line_numbers]
        self.single_row_indices = starts[:-1][~is_run]
        self.line_numbers = np.repeat([row.line_number for row in body], np.diff(starts))
        for run, start in self.runs:
            line_numbers = run_line_numbers[run.grid_index][: run.row_count]
            self.line_numbers[start : start + run.row_count] = line_numbers

    def gather_cells(
        self, column_index: int, run_numbers: Floats | None, run_texts: dict[int, pa.Array]
    ) -> ColumnCells:
        """Return the selected cells at `column_index`. `run_numbers` is reused in place."""
        cells = [row[column_index] if column_index < len(row) else "" for row in self.single_rows]
        is_text = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
        text_chunks = [
            pa.array([cell for cell in cells if isinstance(cell, str)], pa.large_string())
        ]
        index_chunks = [self.single_row_indices[is_text]]
        numbers = None if run_numbers is None else run_numbers[self.first_grid_index :]
        if numbers is None or len(numbers) < self.row_count:
            numbers = np.empty(self.row_count)
        for run, start in self.runs:
            source_start, length = run.grid_index, run.row_count
            if source_start in run_texts:
                text_chunks.append(run_texts[source_start][:length])
                index_chunks.append(np.arange(start, start + length))
            elif run_numbers is not None:
                # This copies nothing unless earlier rows were skipped.
                numbers[start : start + length] = run_numbers[source_start : source_start + length]
            else:  # the header has more columns than the rows of this run
                numbers[start : start + length] = np.nan
        text_row_indices = np.concatenate(index_chunks)
        numbers = numbers[: self.row_count]
        numbers[text_row_indices] = np.nan
        numeric_cells = [cell for cell in cells if not isinstance(cell, str)]
        numbers[self.single_row_indices[~is_text]] = numeric_cells
        texts = pa.chunked_array(text_chunks)
        return ColumnCells(numbers, texts, text_row_indices, self.line_numbers)
