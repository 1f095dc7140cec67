"""Normalization of the distinct strings of a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tui_spec.data.arrays import Indices
from tui_spec.text.sanitizing import UNPRINTABLE_PATTERN, WHITESPACE_PATTERN, normalize_text

_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def normalize_texts(texts: pa.Array) -> pa.Array:
    """Return `texts` after a vectorized `normalize_text`, with full-width forms as ASCII."""
    if not pc.any(pc.match_substring_regex(texts, "[^ -~]|^ | $|  ")).as_py():
        return texts
    texts = pc.replace_substring_regex(texts, UNPRINTABLE_PATTERN, "")
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, WHITESPACE_PATTERN, " "))
    # Only the rare strings with combining marks or full-width forms are processed in Python.
    needs_python = pc.match_substring_regex(texts, r"[\pM！-～]")
    replacements = [
        normalize_text(text).translate(_FULL_WIDTH_TO_ASCII)
        for text in texts.filter(needs_python).to_pylist()
    ]
    return pc.replace_with_mask(texts, needs_python, pa.array(replacements, texts.type))


def merge_case_variants(texts: pa.Array, counts: Indices) -> tuple[pa.Array, str]:
    """Return `texts` with each word in its most frequent case, by `counts`, and a note of changes.

    Male, male and MALE are merged. Short or mixed-case codes, such as Aa and AA, are not.
    """
    spellings: list[str] = texts.to_pylist()
    canonical_spellings: dict[str, str] = {}
    changes = []
    for index in np.argsort(-counts, kind="stable"):
        text = spellings[index].removesuffix(".")
        is_word = len(text) > 2 and text.replace(" ", "").isalpha()
        if is_word and text in (text.lower(), text.upper(), text.title(), text.capitalize()):
            canonical = canonical_spellings.setdefault(text.lower(), spellings[index])
            if canonical != spellings[index]:
                changes.append(f"{spellings[index]} read as {canonical}")
                spellings[index] = canonical
    return pa.array(spellings, texts.type), ", ".join(changes)
