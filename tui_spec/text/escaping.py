"""Replacement of characters that a terminal would interpret instead of displaying."""

import re

# Control characters, line separators, bidirectional overrides and surrogates.
_UNSAFE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL_PICTURES_START = 0x2400


def escape_control_characters(text: str) -> str:
    """Return `text` with each unsafe character replaced by one printable character."""
    return text if text.isprintable() else _UNSAFE_CHARACTER.sub(_get_replacement, text)


def _get_replacement(match: re.Match[str]) -> str:
    character = match.group()
    if character in "\t\n\r":
        return " "
    return chr(_CONTROL_PICTURES_START + ord(character)) if character < " " else "\ufffd"
