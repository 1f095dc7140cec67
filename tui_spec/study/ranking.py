"""Groups the history's models by comparability, and ranks them by an information criterion."""

from collections.abc import Hashable
from math import inf
from typing import NamedTuple

from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.study.history import HistoryEntry, UnresolvedEntry
from tui_spec.study.study import Study
from tui_spec.study.summary import compute_summary_criterion


class HistoryRow(NamedTuple):
    """One row of the history table."""

    number: int  # chronological, from 1
    entry: HistoryEntry | UnresolvedEntry
    group_index: int | None  # equal for equal comparison keys; None without a current summary


def build_history_rows(
    study: Study, criterion: str = "", convention: CriteriaConvention = "textbook"
) -> list[HistoryRow]:
    """Return the rows of `study`, oldest first, or with a `criterion` by group and best first."""
    group_indices: dict[Hashable, int] = {}
    rows = []
    for number, entry in enumerate(study.list_entries(), 1):
        key = entry.comparison_key if isinstance(entry, HistoryEntry) else None
        group_index = None if key is None else group_indices.setdefault(key, len(group_indices))
        rows.append(HistoryRow(number, entry, group_index))

    def compute_sort_key(row: HistoryRow) -> tuple[float, float]:
        summary = row.entry.summary if isinstance(row.entry, HistoryEntry) else None
        if summary is None or row.group_index is None:
            return inf, inf
        value = compute_summary_criterion(summary, criterion, convention)
        return row.group_index, -inf if value is None else value  # a perfect fit ranks first

    return sorted(rows, key=compute_sort_key) if criterion else rows
