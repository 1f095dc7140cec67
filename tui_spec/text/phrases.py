"""Helpers that assemble English sentences."""

from collections.abc import Iterable

from tui_spec.text.sentences import join_sentences, style_name
from tui_spec.text.spans import measure_text

MAX_SENTENCE_WIDTH = 78  # the width of the advice line in an 80-column terminal


def format_list(items: Iterable[object], max_count: int = 4) -> str:
    """Return `items` as `a, b and c`, or as `a, b, c and 5 more` if they exceed `max_count`."""
    texts = [item if isinstance(item, str) else str(item) for item in items]
    if len(texts) > max_count:
        texts[max_count - 1 :] = [f"{len(texts) - max_count + 1} more"]
    return join_sentences([join_sentences(texts[:-1], ", "), *texts[-1:]], " and ")


def format_name_list(names: Iterable[object], max_count: int = 4) -> str:
    """Return `format_list` of `names`, with each styled as a variable."""
    return format_list(map(style_name, names), max_count)


def select_fitting_text(*alternatives: str) -> str:
    """Return the first of `alternatives` within MAX_SENTENCE_WIDTH cells, or else the last."""
    fitting = (text for text in alternatives if measure_text(text) <= MAX_SENTENCE_WIDTH)
    return next(fitting, alternatives[-1])


def format_change_verb(change: float) -> str:
    """Return `rose` if `change` is positive, and otherwise `fell`."""
    return "rose" if change > 0 else "fell"
