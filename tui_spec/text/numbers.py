"""Number formats for display."""

from math import floor, isfinite, log10

MINUS = "−"
MISSING_VALUE = "–"
FULL_DIGITS = 6  # significant digits in the commands' tables, and in a confidence level
MIN_DISPLAYED_P_VALUE = 0.001


class FormattedNumber(str):
    """A formatted number, as opposed to arbitrary text. Tables align it and never truncate it."""


def _apply_minus_sign(text: str) -> FormattedNumber:
    return FormattedNumber(text.replace("-", MINUS))


def format_number(value: float | None, digits: int = 4, signed: bool = False) -> FormattedNumber:
    """Return `value` with `digits` significant digits, or MISSING_VALUE if it is None.

    An integer part of up to 7 digits is not shortened. `signed` adds a plus sign.
    """
    if value is None:
        return FormattedNumber(MISSING_VALUE)
    if not isfinite(value):
        return _apply_minus_sign("-∞" if value < 0 else "∞")
    if value == 0:
        return FormattedNumber("0")
    sign = "+" if signed else ""
    mantissa, exponent_text = f"{value:{sign}.{digits - 1}e}".split("e")
    exponent = int(exponent_text)
    if not -4 <= exponent < 7:
        return _apply_minus_sign(f"{mantissa}e{exponent}")
    grouping = "," if exponent >= 4 else ""
    return _apply_minus_sign(f"{value:{sign}{grouping}.{max(0, digits - 1 - exponent)}f}")


def format_compact(value: float | None, digits: int = 4) -> FormattedNumber:
    """Return `value` with at most `digits` significant digits and no trailing zeros."""
    mantissa, separator, exponent = format_number(value, digits).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return FormattedNumber(mantissa + separator + exponent)


def format_fixed(value: float | None, decimals: int, signed: bool = False) -> FormattedNumber:
    """Return a unitless `value` with `decimals` decimals, or in scientific notation from 1e7."""
    if value is None or not abs(value) < 1e7:
        return format_number(value, signed=signed)
    return _apply_minus_sign(f"{value:{'+' if signed else ''}z.{decimals}f}")


def format_fit_statistic(value: float | None, signed: bool = False) -> FormattedNumber:
    """Return an R² or criterion `value` with 4 decimals: fewer if it is large, more if tiny."""
    if value is None or abs(value) < 5e-4:
        return format_number(value, 2, signed)
    return format_fixed(value, max(1, min(4, 5 - floor(log10(abs(value))))), signed)


def format_integer(value: int) -> FormattedNumber:
    """Return `value` with thousands separators."""
    return FormattedNumber(f"{value:,}")


def format_count(value: int, noun: str, plural: str = "") -> str:
    """Return `value` and `noun`, as in `1 row` or `2,000 rows`. `plural` is an irregular plural."""
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def format_percent(fraction: float, digits: int = 3) -> FormattedNumber:
    """Return `fraction` as a percentage with at most `digits` significant digits."""
    return FormattedNumber(f"{format_compact(100 * fraction, digits)}%")


def format_p_value(p_value: float | None) -> FormattedNumber:
    """Return `p_value` with 3 decimals, or `<0.001`."""
    if p_value is not None and p_value < MIN_DISPLAYED_P_VALUE:
        return FormattedNumber(f"<{MIN_DISPLAYED_P_VALUE}")
    return format_fixed(p_value, 3)


def format_p_clause(p_value: float) -> FormattedNumber:
    """Return `p_value` as `p=0.125` or `p<0.001`."""
    operator = "" if p_value < MIN_DISPLAYED_P_VALUE else "="
    return FormattedNumber(f"p{operator}{format_p_value(p_value)}")
