"""Detection of total and average rows, which are not observations."""

import math
import re
from collections.abc import Sequence

from tui_spec.readers.layout.rows import CellKind, RawRow, classify_cell

SUMMARY_LABEL = re.compile(
    r"((grand )?totals?|sum|mean|average|(ins)?gesamt|summe|totale|totaal|итого|合计|合計):?",
    re.IGNORECASE,
)
_TOTAL_KEYWORD = re.compile(r"\b(totals?|all|sum)\b", re.IGNORECASE)
_SUM_TOLERANCE = 1e-4


def pop_summary_rows(body: list[RawRow], numeric_indices: Sequence[int]) -> list[RawRow]:
    """Remove and return the summary rows at either end of `body`.

    An aggregate with its own name, such as World, is kept as data.
    """
    summary_rows = []
    while len(body) > 2 and (
        _has_summary_label(body[-1], body[:-1])
        or _is_total_row(body[-1], body[:-1], numeric_indices)
    ):
        summary_rows.append(body.pop())
    if len(body) > 2 and _is_total_row(body[0], body[1:], numeric_indices):
        summary_rows.append(body.pop(0))
    return summary_rows


def _has_summary_label(row: RawRow, other_rows: Sequence[RawRow]) -> bool:
    if row.row_count > 1 or not SUMMARY_LABEL.fullmatch(row.label):
        return False
    # A repeated Total is a category, such as both sexes.
    label_index = row.texts.index(row.label)
    return not any(other_row.get_text(label_index) == row.label for other_row in other_rows)


def _is_total_row(
    row: RawRow, other_rows: Sequence[RawRow], numeric_indices: Sequence[int]
) -> bool:
    """Return whether `row` is unlabeled or labeled as a total, and most of its numbers are sums."""
    if row.row_count > 1 or len(other_rows) < 3:
        return False
    is_unlabeled = row.get_text(0) == "" and all(other_row.get_text(0) for other_row in other_rows)
    if not (is_unlabeled or _TOTAL_KEYWORD.search(row.label)):
        return False
    is_sum_by_column = [
        math.isclose(
            total,
            sum(_estimate_sum(other_row, index) for other_row in other_rows),
            rel_tol=_SUM_TOLERANCE,
        )
        for index in numeric_indices
        if (total := _estimate_sum(row, index))
    ]
    return 2 * sum(is_sum_by_column) > len(is_sum_by_column)


def _estimate_sum(row: RawRow, column_index: int) -> float:
    """Return the sum of a run, or the value of a single row, at `column_index`; 0 for text."""
    if row.sum_column:
        return row.sum_column(column_index)
    cell = row.cells[column_index] if column_index < len(row.cells) else ""
    if not isinstance(cell, str):
        return cell
    if classify_cell(cell) is not CellKind.NUMBER:
        return 0
    try:
        return float(cell)
    except ValueError:
        # The approximation: a mark before exactly three digits groups thousands.
        digits = re.sub(r"[^-0-9.,]|[.,](?=[0-9]{3}\b)", "", cell).replace(",", ".")
        return float(digits) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", digits) else 0
