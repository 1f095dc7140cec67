"""The mutable state of one read: its options, and what the readers have detected."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tui_spec.data.column import Column
from tui_spec.data.read_options import ReadOptions
from tui_spec.data.read_report import ReadReport
from tui_spec.errors import InputError, suggest_close_matches

# Receives the name of the stage, and the completed fraction if it is known.
ReadProgressCallback = Callable[[str, float | None], None]


@dataclass
class ReadContext:
    """The options of a read, and the fields of its ReadReport as the readers fill them in."""

    options: ReadOptions
    progress_callback: ReadProgressCallback | None = None
    format_name: str = ""
    is_compressed: bool = False
    resolved_values: dict[str, Any] = field(default_factory=dict)  # by ReadOptions field name
    sheet_names: tuple[str, ...] = ()
    is_sheet_option_consumed: bool = False  # `options.sheet` has selected an archive member
    table_descriptions: tuple[str, ...] = ()
    skipped_lines: list[tuple[int, int, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def report_progress(self, stage: str, fraction: float | None = None) -> None:
        """Pass `stage` and the completed `fraction` to the progress callback, if there is one."""
        if self.progress_callback:
            self.progress_callback(stage, fraction)

    def select_sheets(self, names: Sequence[str]) -> list[str]:
        """Record `names`, and return the one that `options.sheet` selects, or all if it is None.

        Raise InputError if it matches neither a name nor a position.
        """
        self.sheet_names = tuple(names)
        requested = None if self.is_sheet_option_consumed else self.options.sheet
        if requested is None:
            return list(names)
        for normalize in (str, str.casefold):
            for name in names:
                if normalize(name.strip()) == normalize(requested):
                    return [name]
        if requested.isdecimal() and 1 <= int(requested) <= len(names):
            return [names[int(requested) - 1]]
        raise InputError(
            f"--sheet {requested!r} matches no sheet.{suggest_close_matches(requested, names)} "
            f"Available sheets: {', '.join(names)}."
        )

    def record_sheet(self, name: str) -> None:
        """Record that sheet `name` was read, and warn if it is neither requested nor the first."""
        self.resolved_values["sheet"] = name
        if self.options.sheet is None and name != (first_name := self.sheet_names[0]):
            self.warnings.append(f"Read {name!r}, not {first_name!r}; --sheet picks another.")

    def build_report(self, columns: Mapping[str, Column]) -> ReadReport:
        """Return the report of the completed read that produced `columns`."""
        return ReadReport(
            options=self.options,
            resolved_options=replace(self.options, **self.resolved_values),
            format=self.format_name,
            is_compressed=self.is_compressed,
            sheets=self.sheet_names,
            tables=self.table_descriptions,
            skipped_lines=tuple(self.skipped_lines),
            notes=tuple(self.notes),
            warnings=tuple(self.warnings),
            columns=columns,
        )
