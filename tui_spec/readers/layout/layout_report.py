"""Recording of the detected layout, its skipped lines and its warnings, for the read report."""

from tui_spec.readers.context import ReadContext
from tui_spec.readers.layout.grid import CellGrid
from tui_spec.readers.layout.header_names import find_name_row
from tui_spec.readers.layout.regions import TableRegion
from tui_spec.readers.layout.rows import CellKind, RawRow
from tui_spec.readers.layout.summary_rows import SUMMARY_LABEL
from tui_spec.text.sanitizing import normalize_text


def record_layout(region: TableRegion, grid: CellGrid, context: ReadContext) -> None:
    """Record in `context` which lines of `grid` are in `region`, and warn of uncertain ones."""
    _record_header(region, context)
    context.resolved_values["last_line"] = grid.get_last_line_number(region.body[-1])
    _record_skipped_lines(region, grid, context)
    _warn_of_skipped_data(region, grid, context)
    if summary_row := next(
        (row for row in region.body if SUMMARY_LABEL.fullmatch(row.label)), None
    ):
        context.warnings.append(
            f'Rows called "{summary_row.label}", as on line {summary_row.line_number}, '
            "count as data."
        )
    _warn_of_data_in_header(region, context)


def _record_header(region: TableRegion, context: ReadContext) -> None:
    header, options = region.header, context.options
    if not header:
        context.resolved_values["header_line"] = 0
        if options.header_line is None:
            context.warnings.append(
                "No header was found, so the columns are column1, column2 and so on; "
                f"--header-line {region.body[0].line_number} takes that line as names."
            )
    elif options.header_rows:
        context.resolved_values["header_line"] = header[0].line_number
    else:
        context.resolved_values["header_line"] = find_name_row(region).line_number
        if len(header) > 1:
            line_range = f"{header[0].line_number}–{header[-1].line_number}"
            context.notes.append(f"Lines {line_range} name and label the columns.")


def _record_skipped_lines(region: TableRegion, grid: CellGrid, context: ReadContext) -> None:
    """Record each range of consecutive rows that are skipped for the same reason."""
    reasons = dict(region.skipped_rows)
    table_rows = {*region.header, *region.body}
    previous_reason = None
    for row in grid.rows:
        if row in table_rows:
            previous_reason = None
            continue
        side = "above" if row.line_number < region.body[0].line_number else "below"
        reason = reasons.get(row, f"{side} the table")
        first_line = (
            context.skipped_lines.pop()[0] if reason == previous_reason else row.line_number
        )
        context.skipped_lines.append((first_line, grid.get_last_line_number(row), reason))
        previous_reason = reason


def _warn_of_skipped_data(region: TableRegion, grid: CellGrid, context: ReadContext) -> None:
    """Warn of skipped rows that may be data. Titles and comments are skipped without a warning."""
    last_row = region.body[-1]
    candidates = [(row, reason) for row, reason in region.skipped_rows if not row.is_comment]
    if len(context.table_descriptions) == 1:
        reasons = dict(region.skipped_rows)
        candidates += [
            (row, "below the table")
            for row in grid.rows
            if row.line_number > last_row.line_number
            and not row.is_comment
            and row not in reasons
            and (CellKind.NUMBER in row.kinds or _is_truncated_row(row, last_row))
        ]
        first_line = (region.header or region.body)[0].line_number
        candidates += [
            (row, "above the table")
            for row in grid.rows
            if row.line_number < first_line
            and row.filled_count >= region.body[0].filled_count
            and row.has_value
        ]
    if candidates:
        row, reason = min(candidates, key=lambda candidate: candidate[0].line_number)
        remainder = f", and {len(candidates) - 1:,} more" if len(candidates) > 1 else ""
        label = normalize_text(row.label)[:30]
        context.warnings.append(
            f'Left out line {row.line_number} ("{label}"), {reason}{remainder}.'
        )


def _is_truncated_row(row: RawRow, last_row: RawRow) -> bool:
    """A single word directly after `last_row` is more likely a truncated row than a note."""
    is_next_row = row.grid_index == last_row.grid_index + last_row.row_count
    return is_next_row and not row.is_after_blank and row.label.isalnum()


def _warn_of_data_in_header(region: TableRegion, context: ReadContext) -> None:
    if 0 in region.column_kinds or context.options.header_rows is not None or not region.header:
        return
    name_line = find_name_row(region).line_number
    for row in region.header:
        if row.line_number > name_line and row.get_text(0):
            context.warnings.append(
                f"Line {row.line_number} was taken as labels; --header-rows 1 reads it as data."
            )
            return
