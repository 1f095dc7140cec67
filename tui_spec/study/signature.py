"""Distinguishes study files from data files. Imports no NumPy, so it is usable at start-up."""

import os
import re
from pathlib import Path

STUDY_SUFFIX = ".study"
VERSION_KEY = "tui_spec_study"

_SIGNATURE_PATTERN = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"' + VERSION_KEY.encode() + rb'"')
_MAX_SIGNATURE_BYTES = 256


def is_study(source: object) -> bool:
    """Return whether `source` is the path of a file with a study's signature or suffix.

    The suffix suffices, so that a corrupt study is reported as one and not read as data.
    """
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        path = Path(source).expanduser()
        if not path.is_file():  # reading a pipe would consume its data
            return False
        if path.suffix.lower() == STUDY_SUFFIX:
            return True
        with path.open("rb") as file:
            return bool(_SIGNATURE_PATTERN.match(file.read(_MAX_SIGNATURE_BYTES)))
    except OSError, ValueError, RuntimeError:
        return False
