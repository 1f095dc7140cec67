"""The null hypotheses of the diagnostic tests, and the sentence that reports a decision."""

from enum import StrEnum

from tui_spec.model.results import HypothesisTest
from tui_spec.text.numbers import FULL_DIGITS, format_p_clause, format_percent


class NullHypothesis(StrEnum):
    """Each value completes the phrase "H0 of"."""

    FUNCTIONAL_FORM = "correct functional form"
    HOMOSKEDASTICITY = "no heteroskedasticity"
    NORMALITY = "normality"
    NO_SERIAL_CORRELATION = "no serial correlation"


def format_significance_level(level: float) -> str:
    """Return the significance level for the confidence `level`, as in `5%`."""
    return format_percent(1 - level, FULL_DIGITS)


def describe_decision(name: str, null: NullHypothesis, test: HypothesisTest, level: float) -> str:
    """Return a sentence on whether `test`, called `name`, rejects `null` at confidence `level`."""
    verb = "rejects" if test.is_rejected(level) else "does not reject"
    p_clause = format_p_clause(test.p_value)
    return f"{name} {verb} H0 of {null} at {format_significance_level(level)} ({p_clause})."
