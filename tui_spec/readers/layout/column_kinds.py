"""Comparison of a row with the column types of the rows below it.

A column is *typed* if most of its cells are numbers or dates. A data row matches the typed columns,
a header row has text or years in them, and a note does neither.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from tui_spec.readers.layout.rows import PRESENT_KINDS, VALUE_KINDS, CellKind, RawRow, classify_cell

ColumnKinds = dict[int, CellKind]  # by column index, for the typed columns only

LOOKAHEAD_ROW_COUNT = 30
YEAR_CELL = re.compile(r"(1[5-9]|2[01])[0-9]{2}([ *(\[][^0-9]*)?")  # with an optional flag
_MAX_LOOKAHEAD_CELLS = 20_000


def infer_column_kinds(rows: Sequence[RawRow]) -> ColumnKinds:
    """Return the most frequent kind in each typed column of `rows`."""
    column_kinds = {}
    for index, cell_kinds in enumerate(zip_longest(*(row.kinds for row in rows))):
        kinds = [kind for kind in cell_kinds if kind in PRESENT_KINDS]
        if kinds and (most_frequent := max(dict.fromkeys(kinds), key=kinds.count)) in VALUE_KINDS:
            column_kinds[index] = most_frequent
    return column_kinds


def get_lookahead_rows(rows: Sequence[RawRow], row_index: int) -> list[RawRow]:
    """Return the next rows with values after `row_index`, up to the apparent end of the table."""
    lookahead_rows = []
    cell_count = len(rows[row_index].cells)
    max_row_count = max(5, min(LOOKAHEAD_ROW_COUNT, _MAX_LOOKAHEAD_CELLS // cell_count))
    for row in rows[row_index + 1 : row_index + 1 + max_row_count]:
        if row.has_value:
            lookahead_rows.append(row)
        elif row.is_after_blank and not row.is_comment:
            break
    return lookahead_rows


def count_kind_matches(row: RawRow, column_kinds: ColumnKinds) -> tuple[int, int]:
    """Return how many present cells of `row` match `column_kinds`, and how many conflict."""
    match_count = conflict_count = 0
    for index, kind in enumerate(row.kinds):
        if index in column_kinds and kind in PRESENT_KINDS:
            # A year is valid in a date column, but a date in a number column is metadata.
            if kind is CellKind.NUMBER or kind is column_kinds[index]:
                match_count += 1
            else:
                conflict_count += 1
    return match_count, conflict_count


def has_numeric_names(
    row: RawRow, lookahead_rows: Sequence[RawRow], column_kinds: ColumnKinds, allow_sequence: bool
) -> bool:
    """Return whether the numbers in `row` are years, unlike those in most `lookahead_rows`.

    If `allow_sequence`, an arithmetic sequence such as 1, 2, 3 also qualifies.
    """
    indices = [index for index in column_kinds if row.get_kind(index) is CellKind.NUMBER]

    def has_years(candidate: RawRow) -> bool:
        return all(YEAR_CELL.fullmatch(candidate.get_text(index)) for index in indices)

    def has_sequence(candidate: RawRow) -> bool:
        texts = [candidate.get_text(index) for index in indices]
        if len(texts) < 3 or not all(text.isdecimal() and len(text) < 9 for text in texts):
            return False
        steps = {int(right) - int(left) for left, right in pairwise(texts)}
        return len(steps) == 1 and min(steps) > 0

    return bool(indices and lookahead_rows) and any(
        predicate(row) and 2 * sum(map(predicate, lookahead_rows)) < len(lookahead_rows)
        for predicate in ((has_years, has_sequence) if allow_sequence else (has_years,))
    )


def is_misaligned_data(row: RawRow, column_kinds: ColumnKinds) -> bool:
    """Return whether `row` has about one value per typed column, however it is split into cells."""
    tokens = re.findall(r"[^\s;|]+", " ".join(row.texts))
    value_count = sum(classify_cell(token) in VALUE_KINDS for token in tokens)
    return (
        not (row.is_comment or any(token.endswith(":") for token in tokens))
        and 2 * value_count >= max(4, len(tokens), len(column_kinds) + 1)
        and classify_cell(tokens[-1]) in VALUE_KINDS
    )


def is_prose(row: RawRow, column_kinds: ColumnKinds) -> bool:
    """Return whether `row` is a comment or a sentence, or starts with text in a typed column."""
    label_index = row.texts.index(row.label)
    is_sentence = row.filled_count == 1 and (":" in row.label or row.label.count(" ") > 2)
    return row.is_comment or (
        row.get_kind(label_index) is CellKind.TEXT
        and (label_index in column_kinds or len(row.cells) == 1 or is_sentence)
    )
