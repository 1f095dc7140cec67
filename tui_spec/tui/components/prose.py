"""Sentences wrapped to a readable width."""

from collections.abc import Iterable

from tui_spec.text.spans import Line, wrap_text
from tui_spec.text.styles import Style

MAX_PROSE_WIDTH = 100


def wrap_texts(texts: Iterable[str], width: int, style: Style = "", indent: str = "") -> list[Line]:
    """Return `texts` wrapped to `width`, each from a new line. Empty texts add no line."""
    return [line for text in texts for line in wrap_text(text, width, style, indent)]


def render_sentences(sentences: Iterable[str], width: int, style: Style = "") -> list[Line]:
    """Return `sentences` as `wrap_texts` does, no wider than `MAX_PROSE_WIDTH`."""
    return wrap_texts(sentences, min(width, MAX_PROSE_WIDTH), style)


def render_paragraphs(sentences: Iterable[str], width: int, style: Style = "") -> list[Line]:
    """Return `sentences` as `render_sentences` does, with a blank line before each."""
    return [
        line for text in sentences if text for line in [[], *render_sentences([text], width, style)]
    ]
