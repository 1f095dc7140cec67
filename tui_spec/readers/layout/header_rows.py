"""Detection of a table's first data row, and of the header rows above it."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from tui_spec.readers.layout.column_kinds import (
    ColumnKinds,
    count_kind_matches,
    get_lookahead_rows,
    has_numeric_names,
    infer_column_kinds,
    is_prose,
)
from tui_spec.readers.layout.rows import PRESENT_KINDS, CellKind, RawRow

_MAX_HEADER_ROWS = 12
_CONJUNCTION = re.compile(r"(and|or|but|which) ")
_UNIT = re.compile(
    r"[(\[].*|.*[%/°$€£²³].*|k?m[23]?|[cm]m|k?g|ha|(?i:usd|eur|gbp|bn|mn|index|percent|rate|count"
    r"|number|persons|(year|month|day|hour|dollar|unit|thousand|million|billion)s)"
)


def find_first_data_row(
    rows: Sequence[RawRow], search_start: int, has_known_header: bool = False
) -> tuple[int | None, ColumnKinds]:
    """Return the index of the first data row from `search_start`, or None, and the column kinds."""
    for index in range(search_start, len(rows)):
        row = rows[index]
        if not row.has_value:
            continue
        lookahead_rows = get_lookahead_rows(rows, index)
        # The order breaks ties between kinds.
        sample = [*lookahead_rows, row] if len(lookahead_rows) > 1 else [row, *lookahead_rows]
        column_kinds = infer_column_kinds(sample)
        match_count, conflict_count = count_kind_matches(row, column_kinds)
        # Text in a leading date column labels a metadata row, such as a multiplier.
        is_metadata = column_kinds.get(0) is CellKind.DATE and row.get_kind(0) is CellKind.TEXT
        if match_count == 0 or conflict_count > match_count or is_metadata:
            continue
        if (
            has_known_header
            or not lookahead_rows
            or not _is_header_with_values(rows, index, search_start, lookahead_rows)
        ):
            return index, column_kinds
    return None, {}


def find_header_rows(
    rows: Sequence[RawRow],
    search_start: int,
    data_index: int,
    column_kinds: ColumnKinds,
    has_known_header: bool = False,
) -> tuple[list[RawRow], int]:
    """Return the header rows between `search_start` and `data_index`, and the body's start index.

    The body can start before `data_index`, with rows that have no values. If `has_known_header`,
    the result is only the rows that continue that header.
    """
    data_row = rows[data_index]

    def has_names(row: RawRow) -> bool:
        is_present = any(row.get_kind(index) in PRESENT_KINDS for index in column_kinds)
        return is_present and not _is_title_or_comment(row, data_row)

    name_indices = [index for index in range(search_start, data_index) if has_names(rows[index])]
    if name_indices:
        last_index = name_indices[-1]
    elif has_known_header:
        return [], search_start
    elif data_index > search_start and not _is_title_or_comment(rows[data_index - 1], data_row):
        last_index = data_index - 1  # names that look like markers must directly precede the data
    else:
        return [], data_index
    first_index = last_index
    while first_index > search_start and not (
        rows[first_index].is_after_blank
        or rows[first_index].is_comment
        or rows[first_index - 1].is_comment
    ):
        first_index -= 1
    candidates = rows[first_index : last_index + 1]
    header = [row for row in candidates if not _is_title_or_comment(row, data_row)]
    header = _remove_split_titles(header, data_row) or header
    if len(header) > _MAX_HEADER_ROWS and 0 not in column_kinds:  # these are data rows of text
        return ([], search_start) if has_known_header else ([header[0]], rows.index(header[0]) + 1)
    # A single-cell row continues a multi-row header. Below a one-row header, only prose is skipped.
    while last_index + 1 < data_index and rows[last_index + 1].filled_count == 1:
        if len(header) == 1 and not is_prose(rows[last_index + 1], column_kinds):
            break
        last_index += 1
        if len(header) > 1:
            header.append(rows[last_index])
    return header, last_index + 1


def is_unit_row(row: RawRow) -> bool:
    """Return whether most cells of `row` after the first are units, as %, kg or (thousands)."""
    texts = list(filter(None, row.texts[1:]))
    return 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) > len(texts)


def _is_header_with_values(
    rows: Sequence[RawRow], row_index: int, search_start: int, lookahead_rows: Sequence[RawRow]
) -> bool:
    """Return whether a row with values is a header row, given that no row above names them."""
    row, column_kinds = rows[row_index], infer_column_kinds(lookahead_rows)
    has_row_above = row_index > search_start and not _is_title_or_comment(rows[row_index - 1], row)
    if has_row_above:
        names_above = {rows[row_index - 1].get_text(index) for index in column_kinds} - {""}
        if 2 * len(names_above) > len(column_kinds):
            return False
    _, conflict_count = count_kind_matches(row, column_kinds)
    if conflict_count or has_numeric_names(
        row, lookahead_rows, column_kinds, allow_sequence=not has_row_above
    ):
        return True
    next_row = rows[row_index + 1]
    match_count, conflict_count = count_kind_matches(next_row, column_kinds)
    return not has_row_above and conflict_count > match_count and not next_row.is_comment


def _is_title_or_comment(row: RawRow, data_row: RawRow) -> bool:
    """A comment with the same shape as `data_row` is a header, so the result for it is false."""
    if row.is_comment:
        has_other_width = len(row.strip_comment_prefix().cells) != len(data_row.cells)
        return has_other_width or row.filled_count < data_row.filled_count
    return (
        row.filled_count == 1
        and data_row.filled_count > 1
        and row.get_kind(0) is not CellKind.EMPTY
    )


def _remove_split_titles(header: list[RawRow], data_row: RawRow) -> list[RawRow]:
    """Return `header` without the sentences that the separator has split into cells."""

    def is_title(row: RawRow, next_row: RawRow | None) -> bool:
        if row.filled_count > len(data_row.cells) + (0 if row.is_space_separated else 1):
            return True
        if next_row is None or is_unit_row(next_row) or next_row.filled_count < row.filled_count:
            return False
        texts = list(filter(None, row.texts))
        if row.is_space_separated:
            is_capitalized = texts[0].istitle() and any(text.islower() for text in texts[1:])
            return not row.is_padded and (next_row.is_padded or is_capitalized)
        is_sentence = texts[-1].endswith(".") and sum(text.count(" ") for text in texts) > 3
        return is_sentence or any(map(_CONJUNCTION.match, texts[1:]))

    return [row for row, next_row in zip_longest(header, header[1:]) if not is_title(row, next_row)]
