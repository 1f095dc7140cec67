"""Formatting and ordering of a result's statistics and hypothesis tests."""

from typing import NamedTuple

from tui_spec.model.results import Estimates, HypothesisTest, NotApplicable, StatisticValue
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.model.statistics import Statistic
from tui_spec.text.numbers import (
    FormattedNumber,
    format_fit_statistic,
    format_integer,
    format_number,
    format_p_clause,
)

STAR_THRESHOLDS = (0.1, 0.05, 0.01)  # a p-value gets one star for each threshold above it
SIGNIFICANCE_LEGEND = ", ".join(
    f"{'*' * star_count} p<{threshold:g}" for star_count, threshold in enumerate(STAR_THRESHOLDS, 1)
)
# The short name, the formula for AIC, and the source that reports the same value.
_CRITERIA_CONVENTIONS: dict[CriteriaConvention, tuple[str, str, str]] = {
    "textbook": ("per observation", "ln(SSE/N) + 2K/N", "Hill, Griffiths and Lim"),
    "total": ("as in R's step()", "N ln(SSE/N) + 2K", "R's step() and extractAIC()"),
    "stata": ("as in Stata, gretl", "−2 ln L + 2K", "Stata, gretl and statsmodels"),
    "r": ("as in R's AIC()", "−2 ln L + 2(K + 1)", "R's AIC() and BIC()"),
}


def describe_criteria_convention(convention: CriteriaConvention, is_short: bool = False) -> str:
    """Return the formula for AIC under `convention` and its source, without a period.

    If `is_short`, return a phrase of at most 18 cells that can follow "AIC" or "criteria".
    """
    short_name, formula, source = _CRITERIA_CONVENTIONS[convention]
    return short_name if is_short else f"AIC = {formula}, as in {source}"


def build_criteria_note(convention: CriteriaConvention) -> str:
    """Return a sentence that names `convention` and defines it."""
    definition = describe_criteria_convention(convention)
    return f"Information criteria follow the {convention} convention: {definition}."


def format_significance_marks(p_value: float | None) -> str:
    """Return one star for each of `STAR_THRESHOLDS` above `p_value`; empty if it is None."""
    if p_value is None:
        return ""
    return "*" * sum(p_value < threshold for threshold in STAR_THRESHOLDS)


def to_number(value: StatisticValue) -> float | None:
    """Return `value` itself, its statistic if it is a test, or None if it is not applicable."""
    if isinstance(value, HypothesisTest):
        return value.statistic
    return None if isinstance(value, NotApplicable) else value


def format_statistic(
    statistic: Statistic, value: StatisticValue, digits: int = 4
) -> FormattedNumber:
    """Return `value` in the format of `statistic.kind`. `digits` applies to the unscaled kinds."""
    number = to_number(value)
    if statistic.kind in ("r_squared", "criterion"):
        return format_fit_statistic(number)
    if statistic.kind == "count" and number is not None:
        return format_integer(int(number))
    return format_number(number, digits)


def format_distribution(test: HypothesisTest) -> str:
    """Return the null distribution of `test`, as in `F(2, 520)` or `χ²(2)`."""
    return f"χ²({test.df_num})" if test.df_den is None else f"F({test.df_num}, {test.df_den})"


def format_test(test: HypothesisTest | NotApplicable) -> str:
    """Return `test` as in `F(2, 520) = 3.100, p=0.046`, or the reason that it does not apply."""
    if isinstance(test, NotApplicable):
        return f"does not apply: {test.reason}"
    return f"{_format_test_statistic(test)}, {format_p_clause(test.p_value)}"


def _format_test_statistic(test: HypothesisTest) -> str:
    return f"{format_distribution(test)} = {format_number(test.statistic)}"


class StatisticGroups(NamedTuple):
    """A result's statistics with their values, grouped for a panel of limited height."""

    primary_measures: list[tuple[Statistic, StatisticValue]]
    secondary_measures: list[tuple[Statistic, StatisticValue]]  # information criteria first
    tests: list[tuple[Statistic, StatisticValue]]  # primary first, and diagnostics before others


def group_statistics(fit: Estimates) -> StatisticGroups:
    """Return the statistics of `fit` in the groups and the order of the fit panel."""
    groups = StatisticGroups([], [], [])
    for statistic, value in fit.get_statistics().items():
        if statistic.is_test:
            groups.tests.append((statistic, value))
        elif statistic.is_primary:
            groups.primary_measures.append((statistic, value))
        else:
            groups.secondary_measures.append((statistic, value))
    groups.secondary_measures.sort(key=lambda pair: pair[0].kind != "criterion")
    groups.tests.sort(key=lambda pair: (not pair[0].is_primary, pair[0].kind == "test"))
    return groups
