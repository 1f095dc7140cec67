"""Segmentation of the rows of a sheet or a text file into tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.readers.layout.column_kinds import (
    LOOKAHEAD_ROW_COUNT,
    YEAR_CELL,
    ColumnKinds,
    count_kind_matches,
    get_lookahead_rows,
    has_numeric_names,
    infer_column_kinds,
    is_misaligned_data,
    is_prose,
)
from tui_spec.readers.layout.header_rows import find_first_data_row, find_header_rows
from tui_spec.readers.layout.rows import VALUE_KINDS, CellKind, RawRow, classify_cell
from tui_spec.readers.layout.summary_rows import pop_summary_rows
from tui_spec.readers.type_inference.dates import detect_period

_MIN_TABLE_VALUE_COUNT = 50  # a smaller region may be metadata


@dataclass
class TableRegion:
    """The rows of one table."""

    header: list[RawRow]
    body: list[RawRow]
    column_kinds: ColumnKinds
    title: str = ""
    name_row: RawRow | None = None  # the header row that the `header_line` option specifies
    skipped_rows: list[tuple[RawRow, str]] = field(default_factory=list)  # with the reason

    @property
    def row_count(self) -> int:
        """The number of data rows, including those in runs."""
        return sum(row.row_count for row in self.body)

    @property
    def value_count(self) -> int:
        """The number of cells in the typed columns, or `row_count` if there are none."""
        return self.row_count * max(1, len(self.column_kinds))


def find_candidate_regions(rows: Sequence[RawRow], options: ReadOptions) -> list[TableRegion]:
    """Return the tables that `options.table` can select, without blocks of metadata.

    Raise InputError if `options.header_line` is a blank line.
    """
    header_line, extend_to_end = options.header_line, options.last_line is not None
    if header_line is None and options.header_rows is None:
        return _remove_metadata_regions(find_regions(rows, extend_to_end))
    if header_line is None:
        regions = find_candidate_regions(rows, replace(options, header_rows=None))
        header_line = regions[0].header[0].line_number if regions and regions[0].header else 1
    rows = [row for row in rows if row.line_number >= header_line]
    if header_line and (not rows or rows[0].line_number != header_line):
        raise InputError(f"Line {header_line} is empty, so it cannot be the header.")
    header_count = (options.header_rows or 1) if header_line else 0
    header, rows = rows[:header_count], rows[header_count:]
    is_header_complete = options.header_rows is not None
    return [_build_region_with_header(header, rows, extend_to_end, is_header_complete)]


def find_regions(rows: Sequence[RawRow], extend_to_end: bool = False) -> list[TableRegion]:
    """Return every table in `rows`. If `extend_to_end`, the last includes all remaining rows."""
    regions = []
    search_start = 0
    while search_start < len(rows):
        data_index, column_kinds = find_first_data_row(rows, search_start)
        if data_index is None:
            break
        header, body_start = find_header_rows(rows, search_start, data_index, column_kinds)
        preamble = rows[search_start:body_start]
        titles = [row for row in preamble if row not in header and row.filled_count == 1]
        region = TableRegion(header, [], column_kinds, titles[-1].label if titles else "")
        search_start = _collect_body(region, rows, body_start)
        regions.append(region)
    regions = regions or _find_text_only_regions(rows)
    if extend_to_end and regions:
        _append_remaining_rows(regions[-1], rows)
    return [subregion for region in regions for subregion in _split_by_frequency(region)]


def _remove_metadata_regions(regions: list[TableRegion]) -> list[TableRegion]:
    max_value_count = max((region.value_count for region in regions), default=0)
    max_width = max((len(region.column_kinds) for region in regions), default=0)
    return [
        region
        for region in regions
        if region.value_count >= min(max_value_count, _MIN_TABLE_VALUE_COUNT)
        or (len(region.body) > 2 and region.header and 2 * len(region.column_kinds) > max_width)
    ]


def _split_by_frequency(region: TableRegion) -> list[TableRegion]:
    """Return one region per frequency if the first column mixes years, quarters and months."""
    if 0 not in region.column_kinds or region.column_kinds.keys() == {0}:
        return [region]
    bodies: dict[str | None, list[RawRow]] = {}
    for row in region.body:
        text = row.get_text(0)
        frequency = detect_period(text) or ("year" if YEAR_CELL.fullmatch(text) else None)
        if frequency in (None, "day") or row.row_count > 1:
            return [region]
        bodies.setdefault(frequency, []).append(row)
    if len(bodies) == 1:
        return [region]
    return [replace(region, body=body, title=f"by {name}") for name, body in bodies.items()]


def _build_region_with_header(
    header: list[RawRow],
    rows: Sequence[RawRow],
    extend_to_end: bool = False,
    is_header_complete: bool = True,
) -> TableRegion:
    """Return the table of `rows`. Unless `is_header_complete`, unit rows may extend `header`."""
    data_index, column_kinds = find_first_data_row(rows, 0, has_known_header=True)
    region = TableRegion(header, [], column_kinds)
    if header and not is_header_complete and data_index is not None:
        extra_rows, body_start = find_header_rows(
            rows, 0, data_index, column_kinds, has_known_header=True
        )
        region.header, region.name_row, rows = header + extra_rows, header[0], rows[body_start:]
    if rows:
        _collect_body(region, rows, 0)
    if extend_to_end:
        _append_remaining_rows(region, rows)
    return region


def _find_text_only_regions(rows: Sequence[RawRow]) -> list[TableRegion]:
    """Without typed columns, the header is the first row with the modal number of filled cells."""
    rows = [row for row in rows if not row.is_comment]
    if not rows:
        return []
    filled_counts = Counter(row.filled_count for row in rows[:LOOKAHEAD_ROW_COUNT])
    modal_count = filled_counts.most_common(1)[0][0]
    header_index = next(index for index, row in enumerate(rows) if row.filled_count >= modal_count)
    return [_build_region_with_header([rows[header_index]], rows[header_index + 1 :])]


def _append_remaining_rows(region: TableRegion, rows: Sequence[RawRow]) -> None:
    last_line = max((row.line_number for row in (*region.header, *region.body[-1:])), default=0)
    region.body += [row for row in rows if row.line_number > last_line]
    region.skipped_rows = [
        (row, reason) for row, reason in region.skipped_rows if row.line_number < last_line
    ]


def _collect_body(region: TableRegion, rows: Sequence[RawRow], start: int) -> int:
    """Fill `region.body` with `rows` from `start`, and return the index after its last row."""
    column_kinds, body = region.column_kinds, region.body
    numeric_indices = [index for index, kind in column_kinds.items() if kind is CellKind.NUMBER]
    numeric_indices = numeric_indices or list(column_kinds)
    header_texts = {tuple(row.texts) for row in region.header}
    sample = rows[start : start + LOOKAHEAD_ROW_COUNT]
    filled_counts = sorted(row.filled_count for row in sample if row.has_value or not column_kinds)
    median_filled_count = filled_counts[len(filled_counts) // 2] if filled_counts else 1
    width = len(rows[start].cells)
    pending_rows: list[RawRow] = []  # data if more data follows, and otherwise possibly notes
    is_detached = False  # a blank line is between the body and the current row
    end = start
    for index in range(start, len(rows)):
        row = rows[index]
        is_detached = is_detached or (row.is_after_blank and bool(body))
        if row.row_count == 1 and (
            row.is_comment or is_detached or not _has_outer_values(row, numeric_indices)
        ):
            has_title = is_detached and any(pending.filled_count == 1 for pending in pending_rows)
            if tuple(row.texts) in header_texts and not has_title:
                region.skipped_rows.append((row, "the header again"))
                continue
            if body and _is_next_header(region, rows, index, is_detached):
                break
            if not _is_data_row(row, column_kinds, width, median_filled_count, is_detached):
                pending_rows.append(row)
                continue
        for pending in pending_rows:
            if _is_inline_note(pending, column_kinds, median_filled_count):
                region.skipped_rows.append((pending, "a note"))
            else:
                body.append(pending)
        body.append(row)
        pending_rows, is_detached, end = [], False, index + 1
    for row in pending_rows:
        is_note = row.is_after_blank or len(row.cells) < width or is_prose(row, column_kinds)
        if is_note and not is_misaligned_data(row, column_kinds):
            break
        body.append(row)
    if pending_rows and body:
        end = next(index for index in reversed(range(len(rows))) if rows[index] is body[-1]) + 1
    summary_rows = pop_summary_rows(body, numeric_indices)
    region.skipped_rows += [(row, "a summary row") for row in summary_rows]
    return max(end, start + 1)


def _has_outer_values(row: RawRow, numeric_indices: Sequence[int]) -> bool:
    """The fast path for data rows: the first and last of `numeric_indices` both have values."""
    return (
        bool(numeric_indices)
        and numeric_indices[-1] < len(row.cells)
        and classify_cell(row.cells[numeric_indices[-1]]) in VALUE_KINDS
        and classify_cell(row.cells[numeric_indices[0]]) in VALUE_KINDS
    )


def _is_data_row(
    row: RawRow, column_kinds: ColumnKinds, width: int, median_filled_count: int, is_detached: bool
) -> bool:
    """Return whether `row` is data whatever follows it. A detached row must also be regular."""
    match_count, conflict_count = count_kind_matches(row, column_kinds)
    filled_count = row.filled_count
    has_data = match_count > 0 if column_kinds else filled_count > 1 or median_filled_count == 1
    if row.is_comment or not has_data:
        return False
    is_irregular = (
        (2 * filled_count <= median_filled_count and classify_cell(row.label) is CellKind.TEXT)
        or len(row.cells) < width
        or conflict_count > (match_count if filled_count >= median_filled_count else 0)
    )
    return not (is_detached and is_irregular)


def _is_inline_note(row: RawRow, column_kinds: ColumnKinds, median_filled_count: int) -> bool:
    return row.is_comment or (
        row.filled_count == 1
        and median_filled_count > 1
        and is_prose(row, column_kinds)
        and not is_misaligned_data(row, column_kinds)
    )


def _is_next_header(
    region: TableRegion, rows: Sequence[RawRow], row_index: int, is_detached: bool
) -> bool:
    """Return whether the row at `row_index` ends `region` and starts another table."""
    row = rows[row_index]
    # Without a blank line, a header can only end a short, narrower block of metadata.
    is_wider = len(region.body) < LOOKAHEAD_ROW_COUNT and all(
        row.filled_count > previous.filled_count for previous in (*region.header, *region.body)
    )
    if row.is_comment or row.filled_count < 2 or not (is_detached or is_wider):
        return False
    lookahead_rows = get_lookahead_rows(rows, row_index)
    column_kinds = infer_column_kinds(lookahead_rows)
    match_count, conflict_count = count_kind_matches(row, column_kinds)
    names = {row.get_text(index) for index in column_kinds}
    if conflict_count > match_count and len(names) > conflict_count / 2:
        return True
    return has_numeric_names(row, lookahead_rows, column_kinds, allow_sequence=False)
