"""Conversion of a grid of cells to the one table that the options select."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tui_spec.data.column import Column
from tui_spec.data.read_options import ReadOptions, get_character_name
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.layout.grid import CellGrid
from tui_spec.readers.layout.header_names import extract_names_and_labels
from tui_spec.readers.layout.layout_report import record_layout
from tui_spec.readers.layout.ragged_rows import resolve_table_width
from tui_spec.readers.layout.regions import TableRegion, find_candidate_regions
from tui_spec.readers.layout.rows import RawRow
from tui_spec.readers.raw_table import RawTable
from tui_spec.readers.type_inference.cells import ColumnCells
from tui_spec.readers.type_inference.columns import infer_column
from tui_spec.readers.type_inference.number_patterns import DECIMAL_MARKS, count_decimal_marks
from tui_spec.readers.type_inference.value_format import ValueFormat
from tui_spec.text.sanitizing import normalize_text

_SAMPLE_CELL_COUNT = 20_000


def build_table(
    grid: CellGrid, context: ReadContext, separator: str, is_na_unquoted: bool = False
) -> RawTable:
    """Return the selected table of `grid`, and record its layout in `context`.

    `separator` and `is_na_unquoted` are as in ValueFormat. Raise InputError if the table does not
    exist, is empty or has ragged rows.
    """
    options = context.options
    if options.last_line is not None:
        grid.truncate_rows(options.last_line)
    region = _select_region(find_candidate_regions(grid.rows, options), grid, context)
    width, has_row_names = resolve_table_width(region, context)
    if not region.body:
        raise InputError("The table has a header but no rows of data.")
    names, labels = extract_names_and_labels(region, width, (options.header_rows or 1) > 1)
    if has_row_names:
        names, labels = ["", *names[:-1]], ["", *labels[:-1]]
    column_indices = [
        index
        for index in range(width)
        if names[index] or not grid.is_column_empty(index, region.body)
    ]
    names = [names[index] for index in column_indices]
    value_format = detect_value_format(region.body, options, separator)
    value_format = replace(value_format, is_na_unquoted=is_na_unquoted)
    context.resolved_values["decimal"] = get_character_name(value_format.decimal_mark or ".")
    record_layout(region, grid, context)
    options = options.resolve_column_names(names)
    detached_columns = grid.detach_columns(region.body, column_indices)
    builders = [
        _GridColumnBuilder(gather_cells, normalize_text(labels[index]), value_format, options)
        for index, gather_cells in zip(column_indices, detached_columns, strict=True)
    ]
    return RawTable(region.row_count, names, builders)


def detect_value_format(
    body: Sequence[RawRow], options: ReadOptions, separator: str
) -> ValueFormat:
    """Return the format that `options` specify, with the decimal mark of a sample of `body`."""
    sample = body[:: 1 + len(body) * len(body[0].cells) // _SAMPLE_CELL_COUNT] if body else ()
    cells = (cell for row in sample for cell in row.cells if isinstance(cell, str))
    if separator == ",":  # here 1.234.567 is a code, and no evidence of a decimal comma
        cells = (cell for cell in cells if "," in cell or cell.count(".") < 2)
    mark_counts = count_decimal_marks(cells)
    modal_mark = max(DECIMAL_MARKS, key=mark_counts.__getitem__) if mark_counts else None
    return replace(
        ValueFormat.from_options(options),
        decimal_mark=options.decimal_mark or modal_mark,
        has_decimal_points=modal_mark == "." or (separator == "," and mark_counts["."] > 0),
        separator=separator,
    )


@dataclass(frozen=True, slots=True)
class _GridColumnBuilder:
    gather_cells: Callable[[], ColumnCells]
    label: str
    value_format: ValueFormat
    options: ReadOptions

    def __call__(self, name: str) -> Column:
        column = infer_column(name, self.gather_cells(), self.value_format, self.options)
        return replace(column, label=self.label)


def _select_region(regions: list[TableRegion], grid: CellGrid, context: ReadContext) -> TableRegion:
    if not regions or not regions[0].body:
        raise InputError("The file has no rows of data.")
    options = context.options
    descriptions = context.table_descriptions = tuple(
        f"lines {region.body[0].line_number:,}–{grid.get_last_line_number(region.body[-1]):,}"
        + (f", {normalize_text(region.title)[:60]}" if region.title else "")
        for region in regions
    )
    table_number = (options.header_line is None and options.table) or 1
    if table_number > len(regions):
        raise InputError(
            f"--table {table_number} is out of range. Available tables: {'; '.join(descriptions)}."
        )
    if len(regions) > 1:
        context.resolved_values["table"] = table_number
        if options.table is None:
            context.warnings.append(
                f"Read the first of {len(regions)} tables ({descriptions[0]}); "
                f"--table 2 reads the next ({descriptions[1]})."
            )
    return regions[table_number - 1]
