"""The width of a table, and the handling of rows with another number of cells."""

from collections import Counter

from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.layout.column_kinds import LOOKAHEAD_ROW_COUNT, is_misaligned_data
from tui_spec.readers.layout.header_names import find_name_row
from tui_spec.readers.layout.regions import TableRegion
from tui_spec.readers.layout.rows import PRESENT_KINDS, CellKind, RawRow

_SAMPLE_ROW_COUNT = 1000


def resolve_table_width(region: TableRegion, context: ReadContext) -> tuple[int, bool]:
    """Return the width of `region`, and whether it has unnamed row names, as R writes them.

    Raise InputError for a ragged row, unless `options.ragged` pads it or removes it from the body.
    """
    body = region.body
    row_counts_by_width: Counter[int] = Counter()
    for row in body:
        row_counts_by_width[len(row.cells)] += row.row_count
    width = named_width = row_counts_by_width.most_common(1)[0][0]
    has_row_names = False
    if region.header:
        name_row = find_name_row(region).strip_comment_prefix()
        header_width = len(name_row.cells)
        named_width = max(_get_trimmed_width(row.strip_comment_prefix()) for row in region.header)
        separator_name = context.resolved_values.get("separator")
        has_row_names = (
            header_width == width - 1
            and any(row.get_text(width - 1) for row in body)
            and _are_row_names([row.get_text(0) for row in body], separator_name)
            and name_row.get_text(0) != ""
        )
        if has_row_names:
            named_width += 1
            if body[0].get_text(0) != "1":
                context.warnings.append(
                    "The header is one name short, so each row's first cell names it."
                )
        elif header_width != width:
            # The rows may differ from the header only in their trailing separators.
            width = header_width if header_width in row_counts_by_width else max(named_width, 1)
    if ragged_rows := [row for row in body if len(row.cells) != width]:
        _handle_ragged_rows(ragged_rows, region, width, named_width, context.options.ragged)
    return width, has_row_names


def _are_row_names(texts: list[str], separator_name: str | None) -> bool:
    """Return whether `texts` are unique, and not integer parts before unquoted decimal commas."""
    if len(set(texts)) < len(texts):
        return False
    if separator_name != "comma" or not all(text.isdecimal() and len(text) < 12 for text in texts):
        return True
    numbers = [int(text) for text in texts]
    # By the birthday bound, this many random integers would contain a duplicate.
    is_dense = len(numbers) ** 2 > 10 * max(numbers)
    return is_dense or numbers == list(range(1, len(numbers) + 1))


def _get_trimmed_width(row: RawRow) -> int:
    """Return the number of cells without the trailing empty ones, and at least 1."""
    return max(index for index, cell in enumerate(row.cells) if cell != "" or index == 0) + 1


def _handle_ragged_rows(
    ragged_rows: list[RawRow], region: TableRegion, width: int, named_width: int, policy: str | None
) -> None:
    """Skip or reject the `ragged_rows` whose values may be in the wrong columns."""
    sample = region.body[:_SAMPLE_ROW_COUNT]
    required_width = _find_required_width(region, sample, named_width)
    modal_width = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    full_rows = [row for row in sample[:LOOKAHEAD_ROW_COUNT] if len(row.cells) == width]

    def is_valid(row: RawRow) -> bool:
        cell_count = len(row.cells)
        if cell_count > width:
            has_text = any(row.get_kind(index) is CellKind.TEXT for index in region.column_kinds)
            is_regular = cell_count == modal_width or not has_text
            return is_regular and _get_trimmed_width(row) <= named_width
        if cell_count >= required_width and (row.cells[-1] != "" or cell_count >= named_width):
            return True
        return policy == "pad" and _is_safe_to_pad(row, region, full_rows)

    invalid_rows = [row for row in ragged_rows if not is_valid(row)]
    if not invalid_rows:
        return
    if policy != "skip":
        raise InputError(_describe_ragged_rows(invalid_rows, region, width, full_rows))
    region.skipped_rows += [(row, "the wrong number of cells") for row in invalid_rows]
    skipped_rows = set(invalid_rows)
    region.body = [row for row in region.body if row not in skipped_rows]


def _find_required_width(region: TableRegion, sample: list[RawRow], named_width: int) -> int:
    """Return `named_width` less the trailing text columns that are mostly empty, as remarks are."""
    width = named_width
    while width > 1 and width - 1 not in region.column_kinds:
        if 2 * sum(bool(row.get_text(width - 1)) for row in sample) > len(sample):
            break
        width -= 1
    return width


def _is_safe_to_pad(row: RawRow, region: TableRegion, full_rows: list[RawRow]) -> bool:
    """Return whether the short `row` is consistent with only its last cells being absent."""
    is_shifted = bool(full_rows) and any(
        kind in PRESENT_KINDS
        and all(full_row.get_kind(index) is not kind for full_row in full_rows)
        for index, kind in enumerate(row.kinds)
    )
    is_unsplit = is_misaligned_data(row, region.column_kinds) and any(
        row.get_kind(index) is CellKind.TEXT and not row.get_text(index).split()[-1].isalpha()
        for index in range(len(row.cells))
    )
    return not (is_shifted or is_unsplit or row.is_padded)


def _describe_ragged_rows(
    invalid_rows: list[RawRow], region: TableRegion, width: int, full_rows: list[RawRow]
) -> str:
    row = invalid_rows[0]
    cell_count = len(row.cells)
    other_lines = f", nor do {len(invalid_rows) - 1:,} more lines" if len(invalid_rows) > 1 else ""
    sentences = [
        f"Line {row.line_number} does not fit the table{other_lines}: it has {cell_count} "
        f"{'cell' if cell_count == 1 else 'cells'}, not {width}."
    ]
    if cell_count < width and row is region.body[-1]:
        sentences.append("The file may be truncated.")
    if cell_count > width:
        hint = "A cell may contain an unquoted separator. Specify --ragged skip to omit such lines."
    elif _is_safe_to_pad(row, region, full_rows):
        hint = "Specify --ragged pad if the last cells are missing, or --ragged skip."
    else:
        hint = "Which cells are missing is ambiguous. Correct the line, or specify --ragged skip."
    return " ".join([*sentences, hint])
