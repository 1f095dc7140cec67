"""Extraction of column names and labels from a header of one or more rows."""

import re
from collections import Counter

from tui_spec.readers.layout.header_rows import is_unit_row
from tui_spec.readers.layout.regions import TableRegion
from tui_spec.readers.layout.rows import CellKind, RawRow, classify_cell, format_cell

_TIME_HEADING = re.compile("date|datetime|time period", re.IGNORECASE)


def extract_names_and_labels(
    region: TableRegion, width: int, join_rows: bool
) -> tuple[list[str], list[str]]:
    """Return `width` names from the name row of `region`, and labels from its other header rows.

    If `join_rows`, or if a name is empty or repeated, the name joins all of the header rows.
    """
    if not region.header:
        return [""] * width, [""] * width
    name_row = find_name_row(region).strip_comment_prefix()
    header_texts = [
        _fill_forward(row, width)
        if row.line_number < name_row.line_number
        else row.pad_texts(width)
        for row in map(RawRow.strip_comment_prefix, region.header)
    ]
    raw_names = name_row.pad_texts(width)
    name_counts = Counter(raw_names)
    names, labels = [], []
    for index, name in enumerate(raw_names):
        headings = [texts[index] for texts in header_texts if texts[index]]
        is_stub_column = index == 0 and not join_rows
        label = ""
        if is_stub_column and (time_heading := next(filter(_TIME_HEADING.fullmatch, headings), "")):
            name = time_heading
        elif join_rows or not name or name_counts[name] > 1:
            # In the first column, three or more headings describe the header rows, not the column.
            name = "" if is_stub_column and len(headings) > 2 else " ".join(headings)
        else:
            headings.remove(name)
            label = ", ".join(text for text in headings if classify_cell(text) is CellKind.TEXT)
        names.append(name)
        labels.append(label)
    return names, labels


def find_name_row(region: TableRegion) -> RawRow:
    """Return the header row of `region` that has the column names: by default, the fullest."""

    def rank_row(row: RawRow) -> tuple[int, int, int]:
        names = [format_cell(cell) for cell in row.cells[1:] if cell != ""]
        return len(names), len(set(names)), row.kinds.count(CellKind.TEXT)

    if len(region.header) == 1:
        return region.header[0]
    if region.name_row:
        return region.name_row
    fullest_row = max(region.header, key=rank_row)
    return region.header[-1] if _has_wrapped_headings(region.header, fullest_row) else fullest_row


def _has_wrapped_headings(header: list[RawRow], fullest_row: RawRow) -> bool:
    """Return whether the headings wrap over several rows, and all end in the last one."""
    *upper_rows, last_row = header
    if (
        last_row.filled_count < len(last_row.cells)
        or is_unit_row(last_row)
        or any(row.get_text(0) for row in upper_rows)
    ):
        return False
    # If `fullest_row` has one of these names in another column, it would misname that column.
    names = set(last_row.texts)
    has_shifted_name = any(
        text != last_row.get_text(index) and text in names
        for index, text in enumerate(fullest_row.texts)
    )
    return (len(upper_rows) > 1 or has_shifted_name) and 2 * len(names) > last_row.filled_count + 1


def _fill_forward(row: RawRow, width: int) -> list[str]:
    """A group heading applies to the empty cells on its right, as a merged cell does."""
    texts = row.pad_texts(width)
    for index in range(1, width):
        texts[index] = texts[index] or texts[index - 1]
    return texts
