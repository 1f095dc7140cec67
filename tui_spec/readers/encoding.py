"""Detection of the text encoding of a file that declares none."""

import re

lazy import chardet

from tui_spec.errors import InputError

# A table contains little text, so more candidates would increase the misdetection rate.
CANDIDATE_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_FALLBACK_ENCODING = "cp1252"
_MIN_CONFIDENCE_MARGIN = 0.02  # over the fallback encoding
_WORD = re.compile(rb"[@-\xff]+")


def detect_encoding(sample: bytes) -> str:
    """Return the codec name for `sample`. Raise InputError if it is not text."""
    if b"\0" not in sample:  # UTF-16 contains NUL bytes, and cannot be split into words bytewise
        if sample.isascii():
            return "utf-8"
        # Only non-ASCII words distinguish the encodings, and digits would dominate the score.
        words = dict.fromkeys(_WORD.findall(sample))
        sample = b" ".join(word for word in words if not word.isascii())
    results = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=CANDIDATE_ENCODINGS, compat_names=False
    )
    confidences = {result["encoding"]: result["confidence"] for result in reversed(results)}
    if (encoding := results[0]["encoding"]) is None:
        raise InputError(
            "The file is binary data in no supported format. If it is text, specify --encoding."
        )
    margin = confidences[encoding] - confidences.get(_FALLBACK_ENCODING, 0)
    return encoding if margin >= _MIN_CONFIDENCE_MARGIN else _FALLBACK_ENCODING
