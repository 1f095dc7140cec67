"""The record of how a file was read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from tui_spec.data.read_options import ReadOptions

if TYPE_CHECKING:  # at run time this would import NumPy during start-up
    from tui_spec.data.column import Column

_MAX_DISPLAYED_MARKERS = 12


@dataclass(frozen=True)
class ReadReport:
    """The options, detected settings, skipped lines and warnings of one read."""

    options: ReadOptions = ReadOptions()  # as provided
    resolved_options: ReadOptions = ReadOptions()  # provided or detected; None if not applicable
    format: str = ""
    is_compressed: bool = False
    sheets: tuple[str, ...] = ()  # the choices for `options.sheet`
    tables: tuple[str, ...] = ()  # a description of each choice for `options.table`
    skipped_lines: tuple[tuple[int, int, str], ...] = ()  # (first line, last line, reason)
    notes: tuple[str, ...] = ()  # displayed on request
    warnings: tuple[str, ...] = ()  # always displayed
    columns: Mapping[str, Column] = field(default_factory=dict, compare=False, repr=False)

    def count_missing_markers(self) -> list[tuple[str, int]]:
        """Return (marker, cell count) pairs by descending count. Parses every column."""
        counts: Counter[str] = Counter()
        for column in self.columns.values():
            counts.update(column.missing_marker_counts)
        return counts.most_common()

    def build_display_rows(self) -> list[tuple[str, str]]:
        """Return the report as (heading, text) pairs. Parses every column."""
        rows = [("Format", self.format), *self._build_option_rows()]
        if len(self.sheets) > 1:
            rows.append(("Sheets", ", ".join(self.sheets)))
        if len(self.tables) > 1:
            rows += [(f"Table {number}", text) for number, text in enumerate(self.tables, 1)]
        if marker_counts := self.count_missing_markers()[:_MAX_DISPLAYED_MARKERS]:
            texts = (f"{marker or '(empty)'} × {count:,}" for marker, count in marker_counts)
            rows.append(("Taken as missing", ", ".join(texts)))
        for first, last, reason in self.skipped_lines:
            line_range = f"line {first:,}" if first == last else f"lines {first:,}–{last:,}"
            rows.append(("Skipped", f"{line_range}: {reason}"))
        rows += [("Note", note) for note in self.notes]
        columns = self.columns.values()
        rows += [("Note", f"{column.name}: {column.note}") for column in columns if column.note]
        rows += [("Problem", column.read_error) for column in columns if column.read_error]
        return rows + [("Warning", warning) for warning in self.warnings]

    def _build_option_rows(self) -> list[tuple[str, str]]:
        rows = []
        for option in fields(self.resolved_options):
            value = getattr(self.resolved_options, option.name)
            if value in (None, ()) or option.name == "missing":
                continue
            text = ", ".join(value) if isinstance(value, tuple) else str(value or "none")
            if getattr(self.options, option.name) not in (None, ()):
                text += " (as given)"
            rows.append((option.name.replace("_", " ").capitalize(), text))
        return rows
