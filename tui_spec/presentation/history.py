"""Layout of the history table: one row per model, with its description and statistics."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from tui_spec.formula.terms import Term
from tui_spec.model.inference.criteria import CRITERIA
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.model.statistics import ADJUSTED_R2, AIC, BIC, HQ
from tui_spec.presentation.model_spec import describe_spec, describe_spec_change
from tui_spec.study.history import HistoryEntry, UnresolvedEntry
from tui_spec.study.ranking import HistoryRow
from tui_spec.study.summary import compute_summary_criterion
from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.numbers import (
    MISSING_VALUE,
    format_fit_statistic,
    format_integer,
    format_number,
    format_p_value,
)
from tui_spec.text.spans import Cell, Line, measure_line, measure_text, pad_line
from tui_spec.text.styles import Style

CURRENT_MARKER, PINNED_MARKER, NOTE_MARKER, STALE_MARKER = "▸", "◆", "✎", "†"

_MIN_DESCRIPTION_WIDTH = 15  # optional statistics are dropped to keep this width
_MIN_LONG_HEADING_WIDTH = 37
_MIN_FULL_DESCRIPTION_WIDTH = 40  # in a narrower column, rows show only what changed
_MIN_NOTE_WIDTH = 13
_MAX_FOCUS_HEADING_WIDTH = 12
# The heading and drop priority of each column, by key.
_FOCUS_COLUMNS = {"std_error": ("SE", 3), "p_value": ("p", 6)}
_FIT_COLUMNS = {
    "nobs": ("N", 2),
    **{
        statistic.key: (statistic.short_label, drop_priority)
        for statistic, drop_priority in ((ADJUSTED_R2, 4), (AIC, 5), (BIC, 5), (HQ, 7))
    },
}
_COLUMN_STYLES: dict[str, Style] = {"estimate": "strong", "group": "accent"}


def format_group_name(group_index: int) -> str:
    """Return the name of the comparison group at `group_index`: A to Z, then A2 to Z2."""
    cycle, letter_index = divmod(group_index, len(ascii_uppercase))
    return ascii_uppercase[letter_index] + (str(cycle + 1) if cycle else "")


@dataclass(frozen=True)
class HistoryTable:
    """The rows of a study's history, with the state that determines their display."""

    rows: Sequence[HistoryRow]
    focus: Term | None
    convention: CriteriaConvention
    ranked_by: str  # the key of a criterion; empty for chronological order
    current_key: Hashable
    pinned_keys: Collection[Hashable]

    def render_lines(self, start: int, stop: int, width: int) -> list[Line]:
        """Return a heading line and the rows from `start` to `stop`, laid out for `width`."""
        indices = range(start, min(stop, len(self.rows)))
        digit_count = len(str(len(self.rows)))
        content_width = width - digit_count - 4  # after the row number and its markers
        columns = self._build_statistic_columns([self.rows[index] for index in indices])
        # A grid truncates its first column, so that one is empty.
        statistic_lines = render_grid(
            [GridColumn("", [""] * len(indices)), *columns],
            max(1, content_width - max(_MIN_DESCRIPTION_WIDTH, width // 4)),
        )
        description_width = max(1, content_width - measure_line(statistic_lines[0]))
        heading = "model or change"
        if description_width >= _MIN_LONG_HEADING_WIDTH:
            heading = f"model, or change from {'the row above' if self.ranked_by else 'the last'}"
        lines = [
            [
                *pad_line(("#", "muted"), digit_count + 1, "right"),
                ("   ", ""),
                *pad_line((heading, "muted"), description_width),
            ]
        ]
        for index in indices:
            markers = self._render_markers(self.rows[index], digit_count)
            description = self._render_description(index, description_width)
            lines.append(markers + pad_line(description, description_width))
        return [left + right for left, right in zip(lines, statistic_lines, strict=True)]

    def _render_markers(self, row: HistoryRow, digit_count: int) -> Line:
        entry = row.entry
        key = entry.spec.key if isinstance(entry, HistoryEntry) else None
        note = entry.note if isinstance(entry, HistoryEntry) else entry.saved_entry.note
        is_current = key == self.current_key
        return [
            (CURRENT_MARKER if is_current else " ", "key"),
            (f"{row.number:>{digit_count}}", "key" if is_current else "muted"),
            (PINNED_MARKER if key in self.pinned_keys else " ", "accent"),
            (NOTE_MARKER if note else " ", "secondary"),
            (" ", ""),
        ]

    def _render_description(self, index: int, width: int) -> Line:
        row, previous_row = self.rows[index], self.rows[index - 1]
        entry, previous_entry = row.entry, previous_row.entry
        if isinstance(entry, UnresolvedEntry):
            return [(f"{STALE_MARKER} {entry.saved_entry.model.formula}", "muted")]
        text = describe_spec(entry.spec)
        is_first = index == 0 or (self.ranked_by and previous_row.group_index != row.group_index)
        is_too_wide = width < _MIN_FULL_DESCRIPTION_WIDTH or measure_text(text) > width
        if is_too_wide and not is_first and isinstance(previous_entry, HistoryEntry):
            text = describe_spec_change(previous_entry.spec, entry.spec)
        line: Line = [(f"{STALE_MARKER} {text}", "muted") if entry.stale_checksum else (text, "")]
        if entry.note and width - measure_text(text) >= _MIN_NOTE_WIDTH:
            line.append((f"  {entry.note}", "secondary"))
        return line

    def _build_statistic_columns(self, rows: Sequence[HistoryRow]) -> list[GridColumn]:
        layouts: dict[str, tuple[str, int]] = {}
        if self.focus is not None:
            label = self.focus.label
            if measure_text(label) > _MAX_FOCUS_HEADING_WIDTH:
                label = f"{label[: _MAX_FOCUS_HEADING_WIDTH - 1]}…"
            layouts |= {"estimate": (label, 0), **_FOCUS_COLUMNS}
        layouts |= _FIT_COLUMNS
        if any(row.group_index for row in self.rows):
            layouts["group"] = ("set", 0)
        required_key = self.ranked_by or BIC.key
        row_cells = [self._build_cells(row) for row in rows]
        return [
            GridColumn(
                heading,
                [cells.get(key, "") for cells in row_cells],
                drop_priority=0 if key == required_key else drop_priority,
            )
            for key, (heading, drop_priority) in layouts.items()
        ]

    def _build_cells(self, row: HistoryRow) -> dict[str, Cell]:
        entry = row.entry
        if isinstance(entry, UnresolvedEntry) or (summary := entry.summary) is None:
            return {}
        texts: dict[str, str] = {
            "nobs": format_integer(summary.nobs),
            ADJUSTED_R2.key: format_fit_statistic(summary.adj_r2),
            "group": MISSING_VALUE
            if row.group_index is None
            else format_group_name(row.group_index),
        }
        for key in CRITERIA:
            value = compute_summary_criterion(summary, key, self.convention)
            texts[key] = format_fit_statistic(value)
        if coefficient := self.focus and entry.get_coefficient(self.focus):
            estimate, std_error, p_value = coefficient
            texts["estimate"] = format_number(estimate)
            texts["std_error"] = format_number(std_error)
            texts["p_value"] = format_p_value(p_value)
        return {
            key: (text, "muted" if entry.stale_checksum else _COLUMN_STYLES.get(key, ""))
            for key, text in texts.items()
        }
