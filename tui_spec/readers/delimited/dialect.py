"""Detection of the separator of delimited text."""

import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from tui_spec.data.read_options import ALIGNED_SEPARATOR
from tui_spec.errors import InputError
from tui_spec.readers.delimited.fixed_width import find_fixed_width_layout
from tui_spec.readers.delimited.row_parser import TextDialect, parse_rows
from tui_spec.readers.layout.rows import CellKind, classify_cell

_SEPARATORS = ("\t", ";", "|", ",")  # rarest in prose first, which breaks ties
_SPACED_NUMBERS_IN_TAB_CELL = re.compile(
    r"(?m)(^|\t)(?![0-9]{1,3}( [0-9]{3})+\b)[-0-9.]+( +[-0-9.]+)+(\t|$)"
)
_MAX_SAMPLE_LINES = 200
_MAX_SAMPLE_CHARACTERS = 400_000
_MAX_SCORED_CELLS = 50  # per row


def detect_dialect(text: str, provided_separator: str | None) -> TextDialect:
    """Return the dialect of `text`, the start of a file, with any `provided_separator`."""
    separator = provided_separator or _detect_separator(text)
    is_aligned = separator == ALIGNED_SEPARATOR or (separator == " " and not provided_separator)
    layout = find_fixed_width_layout(text) if is_aligned else None
    return TextDialect(ALIGNED_SEPARATOR if layout else separator, layout)


def _detect_separator(text: str) -> str:
    if excel_hint := re.match(r'"?sep=(.)"?[,;]*\r?\n', text):
        return excel_hint[1]
    lines = islice(io.StringIO(text, newline=None), _MAX_SAMPLE_LINES)
    sample = "".join(lines)[:_MAX_SAMPLE_CHARACTERS]
    scores = {
        separator: _score_separator(sample, separator)
        for separator in _SEPARATORS
        if separator in sample
    }
    if " " in sample:
        # The space dialects split at tabs too. Tabs win a tie, unless a cell has several numbers.
        tie_breaker = 0.5 if _SPACED_NUMBERS_IN_TAB_CELL.search(sample) else -0.5
        for separator in (" ", ALIGNED_SEPARATOR):
            score = _score_separator(sample, separator)
            scores[separator] = score + tie_breaker if score and "\t" in sample else score
    best_separator = max(scores, key=scores.__getitem__, default=",")
    if not scores.get(best_separator):
        return "," if "," not in sample else ";"
    # Numbers that contain commas, below a name that has none, are a single column.
    first_line, *other_lines = sample.strip().splitlines()
    if (
        best_separator == ","
        and "," not in first_line
        and all(classify_cell(line) is CellKind.NUMBER for line in other_lines)
    ):
        return ";"
    return best_separator


def _score_separator(sample: str, separator: str) -> float:
    """Return the weighted number of rows of the best-supported width.

    A row weighs more if it has values, and less if a text cell contains another separator.
    """
    other_separators = re.compile(f"[{''.join(_SEPARATORS).replace(separator, '')}]")
    scores_by_width: Counter[int] = Counter()
    with suppress(InputError):  # the sample can end inside a quoted cell
        for row in parse_rows(sample, TextDialect(separator)):
            if len(row.cells) > 1 and not row.is_comment:
                has_unsplit_cell = any(
                    other_separators.search(cell) and classify_cell(cell) is CellKind.TEXT
                    for cell in row.texts[:_MAX_SCORED_CELLS]
                )
                weight = 4 if row.has_value else 2
                scores_by_width[len(row.cells)] += weight - 1 if has_unsplit_cell else weight
    return max(scores_by_width.values(), default=0)
