"""The reader for delimited text.

The head, the tail and any irregular block are parsed row by row. The other blocks are parsed by
Arrow, on several threads.
"""

import os
import re
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from tui_spec.data.column_names import make_unique_names
from tui_spec.data.read_options import get_character_name
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.delimited.block_parser import BlockSchema, ParsedBlock, parse_block
from tui_spec.readers.delimited.dialect import detect_dialect
from tui_spec.readers.delimited.row_parser import (
    TextDialect,
    has_embedded_rows,
    parse_rows,
    resplit_row,
)
from tui_spec.readers.delimited.text_stream import (
    TextStream,
    count_lines,
    find_row_boundary,
    open_text_stream,
)
from tui_spec.readers.layout.grid import CellGrid
from tui_spec.readers.layout.header_names import extract_names_and_labels
from tui_spec.readers.layout.regions import find_candidate_regions
from tui_spec.readers.layout.rows import VALUE_KINDS, RawRow, classify_cell
from tui_spec.readers.layout.table_builder import build_table, detect_value_format
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable

MIN_HEAD_BYTES = 128 << 10
MIN_HEAD_LINES = 40
MAX_HEAD_BYTES = 2 << 20  # above this, the head may have fewer than MIN_HEAD_LINES
BLOCK_BYTES = 2 << 20
SMALL_BLOCK_BYTES = 16 << 10  # up to this size, a call to Arrow costs more than it saves
MAX_COLUMNS = 100_000
MAX_BLOCK_PARSER_COLUMNS = 10_000  # Arrow allocates tens of kilobytes per column
MAX_THREADS = 4
_BYTES_PER_PYTHON_CELL = 80
_MEMORY_CHECK_INTERVAL_CELLS = 1_000_000


def read_delimited_text(path: Path, context: ReadContext) -> RawTable:
    """Return the selected table in `path`. Raise InputError if it is malformed or too large."""
    options = context.options
    with open_text_stream(path, options.encoding, options.quotes == "literal") as stream:
        head = _read_head(stream, options.header_line or 0)
        head_text = stream.decode_block(head, 1)
        dialect = detect_dialect(head_text, options.separator_character)
        context.resolved_values["separator"] = get_character_name(dialect.separator)
        context.resolved_values["encoding"] = stream.source_encoding
        expected_row_count = int(count_lines(head) * stream.byte_count / max(1, len(head)))
        grid = CellGrid(expected_row_count + expected_row_count // 4)
        loader = _GridLoader(stream, dialect, grid, context)
        loader.add_rows(head)
        if not grid.rows:
            raise InputError("The file is empty.")
        if not stream.is_at_end:
            loader.read_remaining_blocks(expected_row_count)
    has_quoted_codes = re.search(r'"[A-Z]{2}"', head_text) is not None
    is_na_unquoted = has_quoted_codes and not loader.has_quoted_na
    return build_table(grid, context, dialect.separator, is_na_unquoted)


def _read_head(stream: TextStream, header_line: int) -> bytes:
    """Return the start of `stream`, with enough lines after `header_line` to detect the layout."""
    head = stream.read_block(MIN_HEAD_BYTES)
    while count_lines(head) - header_line < (MIN_HEAD_LINES if len(head) < MAX_HEAD_BYTES else 2):
        if not (block := stream.read_block(len(head) // 2)):
            break
        head += block
    return head


class _GridLoader:
    """Parses the blocks of `stream` in order, and appends them to `grid`."""

    def __init__(
        self, stream: TextStream, dialect: TextDialect, grid: CellGrid, context: ReadContext
    ) -> None:
        self.stream, self.dialect, self.grid, self.context = stream, dialect, grid, context
        self.has_quoted_na = False
        self._next_line_number = 1
        self._template: RawRow | None = None  # a data row of the modal width
        self._unchecked_cell_count = 0  # since the last memory check

    def add_rows(self, block: bytes) -> None:
        """Append `block` with the row parser. Raise InputError for a malformed row."""
        rows = self._parse_rows(block)
        self._resplit_short_rows(rows)
        should_check_quotes = self.context.options.quotes is None and b'"' in block
        for row in rows:
            if len(row.cells) > MAX_COLUMNS:
                raise InputError(f"Line {row.line_number} has more than {MAX_COLUMNS:,} cells.")
            if should_check_quotes:
                self._reject_embedded_rows(row)
        self.grid.add_rows(rows)
        self._next_line_number += count_lines(block)
        self.has_quoted_na |= b'"NA"' in block
        self._unchecked_cell_count += sum(len(row.cells) for row in rows)
        if self._unchecked_cell_count > _MEMORY_CHECK_INTERVAL_CELLS:
            require_memory(self._unchecked_cell_count * _BYTES_PER_PYTHON_CELL)
            self._unchecked_cell_count = 0

    def read_remaining_blocks(self, expected_row_count: int) -> None:
        """Append the rest of the stream. Raise InputError if it is malformed or too large."""
        stream, schema = self.stream, self._infer_block_schema()
        if schema is None:
            require_memory(stream.byte_count)
            while block := stream.read_block(BLOCK_BYTES // 4):
                self.add_rows(block)
                self.context.report_progress("Reading", stream.fraction_read)
            return
        text_fraction = len(schema.text_indices) / schema.width
        require_memory(8 * expected_row_count * schema.width + text_fraction * stream.byte_count)
        thread_count = min(MAX_THREADS, os.process_cpu_count() or 1)
        # Arrow has a fixed cost per column and block, so a wide table uses larger blocks.
        block_bytes = BLOCK_BYTES * min(8, 1 + schema.width // 200)
        pending_blocks: deque[tuple[bytes, Future[ParsedBlock | None]]] = deque()
        tail = b""
        with ThreadPoolExecutor(thread_count) as pool:
            while (block := stream.read_block(block_bytes)) or pending_blocks:
                if block and stream.is_at_end:  # the tail may contain notes and totals
                    tail_start = find_row_boundary(block, len(block) - SMALL_BLOCK_BYTES)
                    block, tail = block[:tail_start], block[tail_start:]
                if block:
                    pending_blocks.append((block, pool.submit(_parse_unless_small, block, schema)))
                if pending_blocks and (len(pending_blocks) > thread_count or not block):
                    block, future = pending_blocks.popleft()
                    self._add_block(block, future.result(), schema)
                    self.context.report_progress("Reading", stream.fraction_read)
        self.add_rows(tail)

    def _parse_rows(self, block: bytes) -> list[RawRow]:
        text = self.stream.decode_block(block, self._next_line_number)
        rows = list(parse_rows(text, self.dialect, self._next_line_number))
        if rows and self.grid.rows:
            previous_line_number = self.grid.get_last_line_number(self.grid.rows[-1])
            rows[0].is_after_blank = rows[0].line_number > previous_line_number + 1
        return rows

    def _resplit_short_rows(self, rows: list[RawRow]) -> None:
        if self._template is None and rows:
            row_counts = Counter(len(row.cells) for row in rows)
            modal_width = max(row_counts, key=lambda width: (row_counts[width], width))
            candidates = [row for row in rows if len(row.cells) == modal_width][1:MIN_HEAD_LINES]
            self._template = max(candidates, key=_count_values, default=None)
        if (template := self._template) is None:
            return
        for row in rows:
            is_short = len(row.cells) < len(template.cells)
            if is_short and row.line_number > template.line_number and not row.is_comment:
                resplit_row(row, template)

    def _reject_embedded_rows(self, row: RawRow) -> None:
        for cell in row.texts:
            if has_embedded_rows(cell, self.dialect.separator, len(row.cells)):
                raise InputError(
                    f"A quote on line {row.line_number} encloses what appear to be complete rows. "
                    "Specify --quotes literal if it is a literal character, or --quotes enclose."
                )

    def _infer_block_schema(self) -> BlockSchema | None:
        """Return the schema of the last table in the head, or None if Arrow cannot be used."""
        options = self.context.options
        if len(self.grid.rows[-1].cells) > MAX_BLOCK_PARSER_COLUMNS:
            return None
        regions = find_candidate_regions(self.grid.rows, options)
        if not regions or not (region := regions[-1]).body:
            return None
        width = len(region.body[-1].cells)
        raw_names, _ = extract_names_and_labels(region, width, (options.header_rows or 1) > 1)
        names = make_unique_names(raw_names)
        text_names = options.resolve_column_names(names).text_columns
        # With row names, each column is one position to the right of its name.
        offset = 1 if region.header and len(region.header[-1].cells) < width else 0
        text_indices = {index + offset for index, name in enumerate(names) if name in text_names}
        value_format = detect_value_format(region.body, options, self.dialect.separator)
        return BlockSchema.from_sample(region.body, self.dialect, value_format, text_indices)

    def _add_block(self, block: bytes, parsed: ParsedBlock | None, schema: BlockSchema) -> None:
        """Append `parsed`, or else bisect `block` until its irregular lines are in a small one."""
        if parsed and (first_rows := self._parse_rows(block[: find_row_boundary(block, 1)])):
            line_numbers = parsed.line_offsets + self._next_line_number
            self.grid.add_run(first_rows[0], line_numbers, parsed.columns)
            self._next_line_number += parsed.line_count
            self.has_quoted_na = self.has_quoted_na or (b'"' in block and b'"NA"' in block)
            return
        middle = find_row_boundary(block, len(block) // 2) if len(block) > SMALL_BLOCK_BYTES else 0
        if middle in (0, len(block)):
            self.add_rows(block)
            return
        for half in (block[:middle], block[middle:]):
            self._add_block(half, _parse_unless_small(half, schema), schema)


def _count_values(row: RawRow) -> int:
    return sum(classify_cell(cell) in VALUE_KINDS for cell in islice(row.cells, 50))


def _parse_unless_small(block: bytes, schema: BlockSchema) -> ParsedBlock | None:
    return parse_block(block, schema) if len(block) > SMALL_BLOCK_BYTES else None
