"""The fast path for delimited text: parsing a block of regular rows in one call to Arrow."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tui_spec.data.arrays import Floats, Indices
from tui_spec.readers.delimited.row_parser import TextDialect, has_embedded_rows
from tui_spec.readers.delimited.text_stream import count_lines
from tui_spec.readers.layout.rows import RawRow
from tui_spec.readers.type_inference.identifiers import may_be_codes
from tui_spec.readers.type_inference.missing_values import DEFAULT_MISSING_MARKERS
from tui_spec.readers.type_inference.number_patterns import build_plain_number_pattern
from tui_spec.readers.type_inference.value_format import ValueFormat

_MAX_SAMPLE_ROWS = 200
_MAX_SAMPLE_CELLS = 200_000


@dataclass(frozen=True)
class BlockSchema:
    """The format and column types that every block is expected to have."""

    dialect: TextDialect
    decimal_mark: str | None  # if None, only integers are parsed as numbers
    width: int
    # A column that is entirely missing in the sample is in neither set.
    numeric_indices: frozenset[int]
    text_indices: frozenset[int]
    missing_markers: frozenset[str]

    @classmethod
    def from_sample(
        cls,
        body: Sequence[RawRow],
        dialect: TextDialect,
        value_format: ValueFormat,
        forced_text_indices: Set[int],
    ) -> BlockSchema:
        """Return the schema of the first rows of `body`. Only plain numbers are numeric."""
        decimal_mark = value_format.implied_decimal_mark
        markers = DEFAULT_MISSING_MARKERS | set(value_format.missing_markers)
        plain_number = re.compile(build_plain_number_pattern(decimal_mark))
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
        sample_size = min(_MAX_SAMPLE_ROWS, 1 + _MAX_SAMPLE_CELLS // width)
        sample = [row.texts for row in body[:sample_size] if len(row.cells) == width]
        numeric_indices: set[int] = set()
        text_indices = set(forced_text_indices)
        for index, cells in enumerate(zip(*sample, strict=True)):
            if texts := set(cells) - markers:
                is_numeric = all(map(plain_number.fullmatch, texts)) and not may_be_codes(texts)
                (numeric_indices if is_numeric else text_indices).add(index)
        return cls(
            dialect,
            decimal_mark,
            width,
            frozenset(numeric_indices - text_indices),
            frozenset(text_indices),
            markers,
        )


@dataclass(frozen=True)
class ParsedBlock:
    """The columns of one block, as floats or as strings."""

    columns: list[Floats | pa.Array]
    line_offsets: Indices  # the line on which each row starts, from 0
    line_count: int


def parse_block(block: bytes, schema: BlockSchema) -> ParsedBlock | None:
    """Return the columns of `block`, or None if some line is irregular and needs the row parser."""
    block = _remove_padding(block, schema.dialect)
    number_type = pa.float64() if schema.decimal_mark else pa.int64()
    table = _read_csv(block, schema, schema.text_indices, number_type)
    if table is None:
        table = _read_with_inferred_types(block, schema, number_type)
    if table is None or table.num_rows == 0:
        return None
    if table[0].null_count or table[0].type != number_type:
        separator = schema.dialect.separator.encode()
        if schema.width > 1 and separator * (schema.width - 1) in block:
            # A line of only separators is a blank line.
            cleaned_block = re.sub(rb"(?m)^(?:%b)+\r?$" % re.escape(separator), b"", block)
            if cleaned_block != block:
                return parse_block(cleaned_block, schema)
    line_count = count_lines(block)
    if line_count == table.num_rows:
        line_offsets = np.arange(line_count)
    else:
        line_offsets = _find_row_line_offsets(block)
        if len(line_offsets) != table.num_rows or _has_cell_with_rows(table, schema):
            return None
    columns = [
        column.to_numpy() if column.type == number_type else column.combine_chunks()
        for column in table
    ]
    return ParsedBlock(columns, line_offsets, line_count)


def _read_with_inferred_types(
    block: bytes, schema: BlockSchema, number_type: pa.DataType
) -> pa.Table | None:
    """Return `block` with each column that is not numeric in it as text, or None."""
    table = _read_csv(block, schema, schema.text_indices, None)
    if table is None:
        return None
    text_indices = {
        index
        for index, column_type in enumerate(table.schema.types)
        if column_type not in (number_type, pa.int64(), pa.null())
    }
    # Text in a numeric first column, or in most numeric columns, is a note or another header.
    changed_indices = text_indices & schema.numeric_indices
    if 0 in changed_indices or 2 * len(changed_indices) > len(schema.numeric_indices):
        return None
    return _read_csv(block, schema, text_indices, number_type)


def _read_csv(
    block: bytes, schema: BlockSchema, text_indices: Set[int], default_type: pa.DataType | None
) -> pa.Table | None:
    """Return `block` as a table, or None on a parse error. A `default_type` of None is inferred."""
    names = [str(index) for index in range(schema.width)]
    column_types = {} if default_type is None else dict.fromkeys(names, default_type)
    column_types |= {
        names[index]: pa.large_string() for index in text_indices if index < len(names)
    }
    null_values = [padding + marker for marker in schema.missing_markers for padding in ("", " ")]
    try:
        return csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=schema.dialect.delimiter),
            csv.ConvertOptions(
                column_types=column_types,
                null_values=null_values,
                decimal_point=schema.decimal_mark or ".",
            ),
        )
    except pa.ArrowInvalid:  # a ragged row, text in a numeric column, or invalid UTF-8
        return None


def _has_cell_with_rows(table: pa.Table, schema: BlockSchema) -> bool:
    return any(
        has_embedded_rows(cell, schema.dialect.separator, schema.width)
        for column in table
        if column.type == pa.large_string()
        for cell in column.filter(pc.match_substring(column, "\n")).to_pylist()
    )


def _remove_padding(block: bytes, dialect: TextDialect) -> bytes:
    if dialect.is_space_separated:
        lines = block.decode(errors="surrogateescape").split("\n")
        return "\n".join(map(dialect.remove_padding, lines)).encode(errors="surrogateescape")
    if b'"' in block:  # Arrow recognizes a quote only directly after the separator
        separator = dialect.separator.encode()
        return block.replace(separator + b' "', separator + b'"')
    return block


def _find_row_line_offsets(block: bytes) -> Indices:
    """Return the line on which each row starts, if some lines are blank or inside quotes."""
    characters = np.frombuffer(block, np.uint8)
    newline_offsets = np.flatnonzero(characters == ord("\n"))
    quote_counts = np.searchsorted(np.flatnonzero(characters == ord('"')), newline_offsets)
    row_end_lines = np.flatnonzero(quote_counts % 2 == 0)
    is_blank = np.diff(newline_offsets[row_end_lines], prepend=-1) <= len("\r\n")
    return np.concatenate(([0], row_end_lines + 1))[:-1][~is_blank]
