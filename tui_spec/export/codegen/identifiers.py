"""Identifiers that are valid in Python, R and Stata, so that user text never becomes code."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

_MAX_STEM_LENGTH = 26  # Stata allows 32 characters, and a suffix may follow.
_RESERVED_WORDS = {
    *keyword.kwlist,
    *"C I Q Intercept data function next repeat TRUE FALSE NULL NA".split(),  # noqa: SIM905
    *"NA_integer_ NA_real_ NA_character_ NA_complex_".split(),  # noqa: SIM905
    *"byte double float int long strL using".split(),  # noqa: SIM905
}


class IdentifierAllocator:
    """Allocates unique identifiers that differ from `allocated` and from every reserved word."""

    def __init__(self, allocated: Iterable[str] = ()) -> None:
        self._unavailable = {*_RESERVED_WORDS, *allocated}

    def allocate_identifier(self, name_hint: str) -> str:
        """Return a new identifier made of the ASCII letters and digits of `name_hint`."""
        ascii_text = unicodedata.normalize("NFKD", name_hint).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", ascii_text))
        if not stem[:1].isalpha() or re.fullmatch(r"str\d+", stem):  # str12 is a Stata type
            stem = f"x{stem}"
        if stem.lower() in ("inf", "infinity", "nan"):  # formulas parse these as numbers
            stem += "_var"
        identifier = stem = stem[:_MAX_STEM_LENGTH].rstrip("_")
        suffix = 1
        while identifier in self._unavailable:
            suffix += 1
            identifier = f"{stem}_{suffix}"
        self._unavailable.add(identifier)
        return identifier
