"""User-facing exception and warning types, and helpers for their messages."""

import errno
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import get_close_matches

_MAX_SUGGESTIONS = 3
_MIN_SUGGESTION_SIMILARITY = 0.6


class InputError(ValueError):
    """Invalid input. The message names the cause, and is displayed without a traceback."""


class ReadingWarning(UserWarning):
    """A file was read, but with an assumption or a change that the user should check."""


class ExportWarning(UserWarning):
    """An export wrote a file that the user did not name."""


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether `error` is a failed allocation: of an array, a thread's stack or a library."""
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or bool(
            re.search("start new thread|launch worker thread|failed to map segment", str(error))
        )
    )


def suggest_close_matches(text: str, candidates: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the `candidates` closest to `text`, or "" if none is."""
    names_by_casefold = defaultdict(list)
    for name in dict.fromkeys(candidates):
        names_by_casefold[name.casefold()].append(name)
    matches = get_close_matches(
        text.casefold(), names_by_casefold, n=_MAX_SUGGESTIONS, cutoff=_MIN_SUGGESTION_SIMILARITY
    )
    names = [name for match in matches for name in names_by_casefold[match]][:_MAX_SUGGESTIONS]
    return f" Did you mean {' or '.join(names)}?" if names else ""


def find_name(text: str, names: Collection[str]) -> str | None:
    """Return `text` if it is in `names`, else its unique case-insensitive match, else None."""
    if text in names:
        return text
    matches = [name for name in names if name.casefold() == text.casefold()]
    return matches[0] if len(matches) == 1 else None


def quote_argument(argument: str) -> str:
    """Return `argument`, quoted if necessary so that it can be pasted into a shell."""
    if re.fullmatch(r"[\w.]+", argument):
        return argument
    return shlex.quote(argument) if re.search(r'["$`!\\]', argument) else f'"{argument}"'
