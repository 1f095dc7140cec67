"""Detection and splitting of space-aligned columns, whose cells can be blank or contain spaces."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tui_spec.readers.layout.rows import VALUE_KINDS, CellKind, classify_cell

type _CharacterSpan = tuple[int, int]  # start and end offsets
type _Anchor = tuple[str, int]  # an alignment type and its offset

_TOKEN = re.compile(r"\S+")
_MAX_SAMPLE_LINES = 1_000
_MAX_SAMPLE_CHARACTERS = 400_000
_MAX_HEADER_LINES = 4


@dataclass(frozen=True)
class FixedWidthLayout:
    """The character span of each column."""

    spans: tuple[_CharacterSpan, ...]
    has_text_column: bool  # some cell contains a space

    def split_line(self, line: str) -> list[str]:
        """Return the cells of `line`. An unaligned line, such as a title, is a single cell."""
        tokens = line.split()
        if tokens[:1] == ["#"] and len(tokens) != len(self.spans):  # a comment or commented header
            is_header = len(tokens) == len(self.spans) + 1
            return [f"# {tokens[1]}", *tokens[2:]] if is_header else [line.strip()]
        if not tokens or (len(tokens) == len(self.spans) and not self.has_text_column):
            return tokens
        if cells := self._split_by_position(line):
            return cells
        return tokens if len(tokens) == len(self.spans) else [line.strip()]

    def _split_by_position(self, line: str) -> list[str] | None:
        """Return None if a token overlaps two columns, or if prose continues across a boundary."""
        cells, spans = [""] * len(self.spans), self.spans
        index, previous_end, is_joined = 0, -2, False
        for token in _TOKEN.finditer(line):
            (start, end), previous_index = token.span(), index
            while index + 1 < len(spans) and spans[index + 1][0] < end:
                index += 1
            if index and start < spans[index - 1][1]:
                return None
            is_adjacent = start == previous_end + 1
            if start >= spans[index][1] and not is_adjacent:  # between columns, or after the last
                if index + 1 == len(spans):
                    return [*cells, line[start:].strip()]
                if cells[index] or spans[index + 1][0] - end < start - spans[index][1]:
                    index += 1
            is_joined |= is_adjacent and index != previous_index
            cells[index] = f"{cells[index]} {token[0]}".lstrip()
            previous_end = end
        is_prose = "  " not in line.strip() and not any(
            classify_cell(cell) in VALUE_KINDS for cell in cells
        )
        return None if is_joined and is_prose else cells


def find_fixed_width_layout(text: str) -> FixedWidthLayout | None:
    """Return the columns in which the first lines of `text` are aligned, or None."""
    lines = text[:_MAX_SAMPLE_CHARACTERS].splitlines()[:_MAX_SAMPLE_LINES]
    lines = lines[:-1] if len(text) > _MAX_SAMPLE_CHARACTERS else lines
    data_indices = _find_data_lines(lines)
    data_lines = [lines[index] for index in data_indices]
    is_padded = any("  " in line.rstrip() for line in data_lines)
    if not is_padded or any("\t" in line or '"' in line for line in data_lines):
        return None
    spans = _find_spans(data_lines)
    cells = {line[start:end].strip() for start, end in spans for line in data_lines}
    if len(spans) < 2 or any(map(_has_multiple_values, cells)):
        return None
    layout = FixedWidthLayout(spans, any(" " in cell for cell in cells))
    header_lines = lines[max(0, data_indices[0] - _MAX_HEADER_LINES) : data_indices[0]]
    token_counts = {len(line.split()) for line in data_lines}
    if len(token_counts) == 1 and token_counts != {len(spans)}:  # single spaces may separate too
        return None if token_counts & {len(line.split()) for line in header_lines} else layout
    return layout


def _find_data_lines(lines: Sequence[str]) -> list[int]:
    """Return the indices of the lines whose values are mostly aligned with those of other lines."""
    anchors_by_line = [
        [
            _get_anchors(token)
            for token in _TOKEN.finditer(line)
            if classify_cell(token[0]) in VALUE_KINDS
        ]
        for line in lines
    ]
    anchor_counts = Counter(
        anchor for values in anchors_by_line for anchors in values for anchor in anchors
    )
    min_count = max(2, sum(map(bool, anchors_by_line)) / 4)

    def is_data(line: str, values: list[set[_Anchor]]) -> bool:
        aligned_count = sum(
            max(anchor_counts[anchor] for anchor in anchors) >= min_count for anchors in values
        )
        is_sentence = "  " not in line and len(line.split()) > 3 * len(values) + 1
        return 2 * aligned_count >= len(values) > 0 and not (is_sentence or line.startswith("#"))

    return [index for index, line in enumerate(lines) if is_data(line, anchors_by_line[index])]


def _get_anchors(token: re.Match[str]) -> set[_Anchor]:
    integer_part = token[0].partition(".")[0]
    return {
        ("left", token.start()),
        ("right", token.end()),
        ("decimal", token.start() + len(integer_part)),
    }


def _find_spans(lines: Sequence[str]) -> tuple[_CharacterSpan, ...]:
    """Return the ranges of offsets at which some line is not blank."""
    width = max(map(len, lines))
    characters = zip(*(line.ljust(width) for line in lines), strict=True)
    occupancy = "".join("x" if set(column) != {" "} else " " for column in characters)
    first_span, *other_spans = (match.span() for match in _TOKEN.finditer(occupancy))
    spans = [first_span]
    for start, end in other_spans:
        previous_start, previous_end = spans[-1]
        if start == previous_end + 1 and _is_one_text_column(
            [(line[previous_start:start], line[start:end]) for line in lines]
        ):
            spans[-1] = previous_start, end
        else:
            spans.append((start, end))
    return tuple(spans)


def _is_one_text_column(pairs: list[tuple[str, str]]) -> bool:
    """Return whether the (left, right) `pairs` are halves of names, as New York and San Jose."""
    left_indices = {index for index, (left, _) in enumerate(pairs) if left.strip()}
    right_indices = {index for index, (_, right) in enumerate(pairs) if right.strip()}
    return (left_indices <= right_indices or right_indices <= left_indices) and all(
        left[-2] != " " != right[0]
        and classify_cell(left.strip()) is classify_cell(right.strip()) is CellKind.TEXT
        for left, right in (pairs[index] for index in left_indices & right_indices)
    )


def _has_multiple_values(cell: str) -> bool:
    has_adjacent_numbers = any(
        classify_cell(left) is classify_cell(right) is CellKind.NUMBER
        for left, right in pairwise(cell.split())
    )
    return "  " in cell or (has_adjacent_numbers and classify_cell(cell) is CellKind.TEXT)
