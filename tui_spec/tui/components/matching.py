"""Ranks names against the text of a search."""

from enum import IntEnum, auto


class MatchQuality(IntEnum):
    """How a name matches, best first."""

    EXACT = auto()
    EXACT_IGNORING_CASE = auto()
    PREFIX = auto()
    SUBSTRING = auto()
    ALL_WORDS = auto()
    SUBSEQUENCE = auto()


def rank_match(query: str, name: str, detail: str = "") -> tuple[MatchQuality, int] | None:
    """Return a sort key for `name`, lower for a better match, or None if it does not match.

    The words of `query` are also searched for in `detail`.
    """
    folded_query, folded_name = query.casefold(), name.casefold()
    letters, searched_text = iter(folded_name), f"{folded_name} {detail.casefold()}"
    matches = (
        name == query,
        folded_name == folded_query,
        folded_name.startswith(folded_query),
        folded_query in folded_name,
        all(word in searched_text for word in folded_query.split()),
        all(letter in letters for letter in folded_query),
    )
    return (MatchQuality(matches.index(True) + 1), len(name)) if any(matches) else None
