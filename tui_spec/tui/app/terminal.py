"""Adapts to the terminal: ASCII output, no color, and a clean exit on a signal."""

import asyncio
import locale
import os
import signal
import threading
import unicodedata
from collections.abc import Callable
from typing import override

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_BRAILLE_CODES = range(0x2800, 0x2900)
# Each replacement is one cell wide, so that columns stay aligned.
_ASCII_REPLACEMENTS = {
    "╭╮╰╯┼┤├┬┴✓±": "+",
    "─−–┈━▂▃": "-",
    "│▏▎▍": "|",
    "█▇▆▓▉▊▋▌▣▀▐▙▛▜▟": "#",
    "▄▅▒": "=",
    "▁": "_",
    "●◆■": "@",
    "○☆□": "o",
    "★•▖▗▘▝▚▞": "*",
    "▲↑": "^",
    "▼↓": "v",
    "←≤‹◀": "<",
    "→≥›▶": ">",
    "·…░": ".",
    "×": "x",
    "′’‘": "'",
    "“”": '"',
    "≈": "~",
    "⌊": "[",
    "⌋": "]",
    "σ": "s",
    "χ": "X",
    "β": "b",
    "δΔ": "d",
    "ρ": "r",
    "Σ": "S",
    "√": "V",
}


class _AsciiTranslationTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if code in _BRAILLE_CODES:
            replacement = ":" if (code - _BRAILLE_CODES.start).bit_count() > 2 else "."
        else:
            matches = (text for group, text in _ASCII_REPLACEMENTS.items() if character in group)
            letters = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
            replacement = next(matches, letters)
        self[code] = replacement.ljust(2, "?")[: cell_len(character)]
        return self[code]


class _AsciiFilter(LineFilter):
    _table = _AsciiTranslationTable()

    @override
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=segment.text.translate(self._table)) for segment in segments]


class _NoColorFilter(LineFilter):
    @override
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return list(Segment.remove_color(segments))


def create_line_filters() -> list[LineFilter]:
    """Return the output filters that the locale and NO_COLOR call for."""
    # Python coerces an unset locale to UTF-8, but not an explicit LC_ALL=C.
    is_unicode = os.name != "posix" or locale.getencoding().lower().replace("-", "") == "utf8"
    filters: list[LineFilter] = [] if is_unicode else [_AsciiFilter()]
    return [*filters, _NoColorFilter()] if os.environ.get("NO_COLOR") else filters


def install_exit_signal_handlers(exit_app: Callable[[], object]) -> None:
    """Call `exit_app` on a hang-up or termination signal, so that the study is saved."""
    if os.name == "posix" and threading.current_thread() is threading.main_thread():
        for signal_number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            asyncio.get_running_loop().add_signal_handler(signal_number, exit_app)
