"""Locates the part of an editor's text that an error refers to, and renders it underlined."""

import re
from itertools import takewhile
from operator import eq

from tui_spec.errors import InputError
from tui_spec.text.sentences import Sentence
from tui_spec.text.spans import ELLIPSIS, Line, measure_text, truncate_line
lazy from tui_spec.formula.expression import KEYWORDS
lazy from tui_spec.formula.grammar import FormulaError

_NAME_PATTERN = re.compile(r"`[^`]+`|(?<![\w.])[^\W\d][\w.]*")
_TOKEN_PATTERN = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|[\w.]+|[=!<>]=|.?""")


def get_error_message(error: InputError) -> str:
    """Return the message of `error`, with its styles but without an excerpt of the text."""
    if error.args and isinstance(error.args[0], Sentence) and "\n" not in error.args[0]:
        return error.args[0]
    return str(error).partition("\n")[0]


def locate_error(error: InputError, text: str, initial_text: str) -> range:
    """Return the offsets in `text` of the cause of `error`.

    An error from fitting has no position. Its cause is the edited name that it mentions first, or
    else all of `text` that differs from `initial_text`.
    """
    if isinstance(error, FormulaError) and (token := _TOKEN_PATTERN.match(text, error.position)):
        return range(*token.span())
    message, edited = get_error_message(error), _find_edited_range(text, initial_text)
    if text.replace(" ", "") in message.replace(" ", ""):
        return range(len(text))
    mentions = [
        (mention.start(), name.span())
        for name in _NAME_PATTERN.finditer(text, edited.start, edited.stop)
        if name[0] not in KEYWORDS
        and (mention := re.search(rf"(?<!\w){re.escape(name[0].strip('`'))}(?!\w)", message))
    ]
    return range(*min(mentions)[1]) if mentions else edited


def _find_edited_range(text: str, initial_text: str) -> range:
    """Return the offsets of the words of `text` that differ from `initial_text`, or all offsets."""
    words, initial_words = text.split(" "), initial_text.split(" ")
    prefix_count = _count_common_words(words, initial_words)
    suffix_count = _count_common_words(
        words[prefix_count:][::-1], initial_words[prefix_count:][::-1]
    )
    edited_text = " ".join(words[prefix_count : len(words) - suffix_count])
    start = sum(len(word) + 1 for word in words[:prefix_count])
    return range(start, start + len(edited_text)) if edited_text else range(len(text))


def _count_common_words(left: list[str], right: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, left, right, strict=False)))


def render_marked_text(text: str, offsets: range, width: int) -> list[Line]:
    """Return an excerpt of `text` that fits `width`, and a line of carets under `offsets`."""
    before, marked = text[: offsets.start], text[offsets.start : offsets.stop]
    if measure_text(before + marked) >= width and measure_text(before) > width // 2:
        before = ELLIPSIS + before[-(width // 4) :]
    excerpt: Line = [(before, "muted"), (marked, "bad"), (text[offsets.stop :], "muted")]
    indent = measure_text(before)
    carets = "^" * max(1, min(measure_text(marked), width - indent))
    return [truncate_line(excerpt, width), [(" " * indent + carets, "bad")]]
