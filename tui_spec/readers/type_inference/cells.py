"""The cells of one column before its type is inferred."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tui_spec.data.arrays import Floats, Indices
from tui_spec.data.column import format_exact_number


@dataclass(frozen=True)
class ColumnCells:
    """A column in which some cells are already parsed as numbers, and the rest are strings."""

    numbers: Floats  # one per row, NaN for a text cell; reused in place as the column's values
    texts: pa.ChunkedArray  # without nulls
    text_row_indices: Indices  # the row of each of `texts`
    line_numbers: Indices | None = None  # the line of each row in the file

    @classmethod
    def from_texts(cls, texts: pa.ChunkedArray, line_numbers: Indices | None = None) -> ColumnCells:
        """Return a column that has one of `texts` in every row."""
        return cls(np.full(len(texts), np.nan), texts, np.arange(len(texts)), line_numbers)

    def convert_to_text(self) -> ColumnCells:
        """Return these cells with every number formatted as a string."""
        is_number = ~np.isnan(self.numbers)
        if not is_number.any():
            return self
        texts = np.full(len(self.numbers), "", dtype=object)
        texts[is_number] = [format_exact_number(number) for number in self.numbers[is_number]]
        texts[self.text_row_indices] = self.texts.to_pylist()
        return self.from_texts(pa.chunked_array([texts], pa.large_string()), self.line_numbers)
