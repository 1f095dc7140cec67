"""Suffixes that change a number's scale: 65.59K, $2.4B, 75p among pounds, 9.2% among fractions."""

from collections.abc import Collection

import numpy as np

from tui_spec.data.arrays import Floats

# The power of ten of each suffix. Without a currency, a letter can also be a unit or a flag.
_WORD_EXPONENTS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_WORD_EXPONENTS |= {"mn": 6, "mln": 6, "bn": 9, "bln": 9, "tn": 12, "tsd": 3, "mio": 6, "mrd": 9}
_LETTER_EXPONENTS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
_CURRENCY_EXPONENTS = {"m": 6, "mm": 6, "MM": 6, "b": 9}
MINOR_UNIT_PATTERN = " ?(?:p|c|¢|ct)"  # a hundredth of a currency unit
SCALE_SUFFIX_PATTERN = f" ?(?:(?i:{'|'.join(_WORD_EXPONENTS)})|mm|MM|ct|[kKMBTmbc¢])"


def find_scale_exponents(
    suffixes: Collection[str], has_currency: bool, is_continuous: bool
) -> dict[str, int]:
    """Return the power of ten for each of one column's `suffixes` that denotes a scale.

    A suffix includes its leading space. `is_continuous` means that the numbers cannot be codes.
    """
    names = {suffix.strip() for suffix in suffixes}
    letters = names & _LETTER_EXPONENTS.keys()
    has_unspaced_letter = not letters.isdisjoint(suffixes)
    has_other_letters = any(len(name) == 1 and name.isupper() for name in names - letters)
    # 1B and 2B are codes, 300 K is a temperature, and 5.4 B flags a break in a series.
    are_letters_scales = not has_other_letters and (
        len({letter.upper() for letter in letters}) > 1
        or (has_unspaced_letter and (is_continuous or letters <= {"k", "K"}))
    )
    exponents = {
        name: _WORD_EXPONENTS[name.lower()] for name in names if name.lower() in _WORD_EXPONENTS
    }
    if has_currency or are_letters_scales or (letters and exponents):
        exponents |= _LETTER_EXPONENTS
    if has_currency or (exponents and "m" in names):
        exponents |= _CURRENCY_EXPONENTS
    return {suffix: exponents[suffix.strip()] for suffix in suffixes if suffix.strip() in exponents}


def are_hundredths(suffixed: Floats, unsuffixed: Floats, is_percent: bool) -> bool:
    """Return whether the `suffixed` numbers may be in hundredths of the unit of `unsuffixed`."""
    suffixed, unsuffixed = (
        np.abs(values[np.isfinite(values) & (values != 0)]) for values in (suffixed, unsuffixed)
    )
    if not (len(suffixed) and len(unsuffixed)):
        return False
    if np.median(suffixed) > 10 * np.median(unsuffixed):
        return True
    return is_percent and bool(np.median(unsuffixed) <= 1)
