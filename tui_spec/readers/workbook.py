"""The reader for Excel and OpenDocument workbooks."""

from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.layout.grid import CellGrid
from tui_spec.readers.layout.regions import find_regions
from tui_spec.readers.layout.rows import CellKind, RawCell, RawRow
from tui_spec.readers.layout.table_builder import build_table
from tui_spec.readers.memory import require_memory
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.type_inference.dates import convert_time_to_days

_BYTES_PER_CELL = 64
_MIN_DATA_SHEET_SCORE = 20  # more numeric cells than a cover sheet or a legend has
_SCORED_ROW_COUNT = 200
_SERIAL_DAY_ZERO, _MIN_DATE = datetime(1899, 12, 31), datetime(1900, 2, 1)


def read_workbook(path: Path, context: ReadContext) -> RawTable:
    """Return the table on the requested sheet of `path`, or else on the first sheet with data.

    Raise InputError if the sheet is unknown or has no table.
    """
    # With a file object, calamine detects the format by content and not by extension.
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        hidden_names = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}
        candidate_names = context.select_sheets([sheet.name for sheet in sheets])
        best_sheet: tuple[int, str, list[RawRow]] | None = None
        for name in sorted(candidate_names, key=hidden_names.__contains__):
            context.report_progress(f"Reading the sheet {name}")
            rows = _read_sheet_rows(workbook, name)
            score = _score_sheet(rows)
            if best_sheet is None or score > best_sheet[0]:
                best_sheet = score, name, rows
            if score >= _MIN_DATA_SHEET_SCORE:
                break
    if best_sheet is None:
        raise InputError("The workbook has no worksheet.")
    _, name, rows = best_sheet
    context.record_sheet(name)
    grid = CellGrid()
    grid.add_rows(rows)
    return build_table(grid, context, separator="\t")


def _score_sheet(rows: list[RawRow]) -> int:
    """Return about the number of numeric cells in the tables among `rows`, or -1 without rows.

    The first typed column is not counted, because a table of contents has one too.
    """
    if not rows:
        return -1
    return sum(
        len(region.body) * list(region.column_kinds.values())[1:].count(CellKind.NUMBER)
        + bool(region.column_kinds)
        for region in find_regions(rows[:_SCORED_ROW_COUNT])
    )


def _read_sheet_rows(workbook: CalamineWorkbook, name: str) -> list[RawRow]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged_ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # calamine raises this for OpenDocument
        sheet, merged_ranges = workbook.get_sheet_by_name(name, load_merged_cells=False), None
    if sheet.start is None:
        return []
    require_memory(sheet.height * sheet.width * _BYTES_PER_CELL)
    row_offset, column_offset = sheet.start
    values = sheet.to_python(skip_empty_area=True)
    # A vertically merged cell, such as a country beside its years, applies to each of its rows.
    for (top, left), (bottom, right) in merged_ranges or ():
        row_index, column_index = top - row_offset, left - column_offset
        if left == right and row_index >= 0 and 0 <= column_index < sheet.width:
            for row_values in values[row_index + 1 : bottom - row_offset + 1]:
                row_values[column_index] = values[row_index][column_index]
    rows, is_after_blank = [], False
    for line_number, row_values in enumerate(values, row_offset + 1):
        cells = [value if type(value) is float else _convert_cell(value) for value in row_values]
        row = RawRow(line_number, cells, is_after_blank)
        is_after_blank = row.is_blank
        if not is_after_blank:
            rows.append(row)
    return rows


def _convert_cell(value: Any) -> RawCell:
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, time):
        return convert_time_to_days(value)
    if isinstance(value, datetime) and value < _MIN_DATE and value.time() != time():
        return (value - _SERIAL_DAY_ZERO) / timedelta(days=1)  # a duration: 25:00 formatted as 1:00
    if isinstance(value, date):
        return value.isoformat()
    return float(value) if type(value) is int else str(value).strip()
