"""A menu that ranks its entries by their labels, keywords and descriptions."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import override

from tui_spec.controller.work import Callback
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.help.keywords import COMMAND_KEYWORDS, split_keywords

_STOP_WORDS = frozenset(("a", "an", "the", "for", "of", "to", "how", "do", "my"))
_MIN_SPELLING_SIMILARITY = 0.8
_KEY_WIDTH = 6

type _Words = tuple[str, ...]


@dataclass(frozen=True)
class SearchEntry:
    """An item, and the phrases that find it. A keyword outranks later ones and `item.synonyms`."""

    item: MenuItem
    keywords: Sequence[str] = ()


class SearchMenu(Menu):
    """Lists `entries`, best match first."""

    def __init__(self, title: str, entries: Sequence[SearchEntry]) -> None:
        super().__init__(title, [entry.item for entry in entries], is_searchable=True, width=120)
        self._entries = entries

    @override
    def handle_text_change(self, context: ViewContext) -> None:
        self.cursor_index = 0
        self._matching_items = search_entries(context.editor.text, self._entries)


def format_detail(key_label: str, description: str) -> str:
    """Return the text beside a label: a column for `key_label`, and then `description`."""
    return f"{key_label:<{_KEY_WIDTH - 1}} " + description


def build_command_entry(command: Command, title: str, action: Callback) -> SearchEntry:
    """Return the entry of `command`, which is labeled `title` and runs `action`."""
    detail = format_detail(command.key_label, command.description)
    item = MenuItem(title, action, detail=detail, synonyms=command.synonyms)
    return SearchEntry(item, split_keywords(COMMAND_KEYWORDS.get(command.id, "")))


def search_entries(query: str, entries: Sequence[SearchEntry]) -> list[MenuItem]:
    """Return the items that match `query`, best first. A misspelled word is corrected."""
    if not (words := _split_words(query)):
        # Punctuation can only be a key, which starts the detail.
        return [entry.item for entry in entries if entry.item.detail.startswith(query.strip())]
    return (
        _list_matches(words, entries)
        or _list_matches(_correct_spelling(words, entries), entries)
        # A whole Stata or R command is found by its name, without its arguments.
        or _list_matches(words[:1], entries)
    )


def _list_matches(words: _Words, entries: Sequence[SearchEntry]) -> list[MenuItem]:
    ranks = [(rank, index) for index, entry in enumerate(entries) if (rank := _rank(words, entry))]
    return [entries[index].item for _, index in sorted(ranks)]


def _rank(query: _Words, entry: SearchEntry) -> tuple[int, int] | None:
    """Return the index of the first condition that `entry` meets and a tie-breaker, or None."""
    item = entry.item
    label, detail = _split_words(item.label), _split_words(item.detail)
    keywords, synonyms = ([*map(_split_words, texts)] for texts in (entry.keywords, item.synonyms))
    names = [word for phrase in (label, *keywords, *synonyms) for word in phrase]
    # Each condition lists whether it holds for each phrase, so that an earlier phrase wins a tie.
    conditions = (
        [query == label],
        [query == phrase for phrase in keywords],
        [query == phrase for phrase in synonyms],
        [_is_prefix(query, label)],
        [_is_prefix(query, phrase) for phrase in (*keywords, *synonyms)],
        [_has_word_prefixes(query, label)],
        [_has_word_prefixes(query, names)],
        [_has_word_prefixes(query, [*names, *detail])],
    )
    ranks = ((index, holds.index(True)) for index, holds in enumerate(conditions) if any(holds))
    return next(ranks, None)


def _is_prefix(query: _Words, phrase: _Words) -> bool:
    return "".join(phrase).startswith("".join(query))


def _has_word_prefixes(query: _Words, words: Sequence[str]) -> bool:
    return all(any(word.startswith(prefix) for word in words) for prefix in query)


def _correct_spelling(query: _Words, entries: Iterable[SearchEntry]) -> _Words:
    vocabulary = {
        word
        for entry in entries
        for text in (entry.item.label, *entry.keywords, *entry.item.synonyms)
        for word in _split_words(text)
    }
    return tuple(
        next(iter(get_close_matches(word, vocabulary, 1, _MIN_SPELLING_SIMILARITY)), word)
        for word in query
    )


@lru_cache(maxsize=4096)
def _split_words(text: str) -> _Words:
    """Return the lowercase words of `text`, with R² as r2 and without stop words."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return tuple(word for word in words if word not in _STOP_WORDS) or tuple(words)
