"""Normalization of text from data files, so that it is safe to print on one line."""

import re
import unicodedata

# Both patterns are valid in Python's `re` and in Arrow's RE2.
# ANSI escape sequences, control characters, and zero-width or bidirectional formatting characters.
UNPRINTABLE_PATTERN = (
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f"
    "\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
WHITESPACE_PATTERN = r"[\t-\r " + "\u00a0\u2009\u2028\u2029\u202f]+"


def normalize_text(text: str) -> str:
    """Return `text` in NFC, stripped, with single spaces and without unprintable characters."""
    text = re.sub(WHITESPACE_PATTERN, " ", re.sub(UNPRINTABLE_PATTERN, "", text))
    return unicodedata.normalize("NFC", text.strip())
