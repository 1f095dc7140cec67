"""Sentences on the collinearity of one coefficient."""

from math import sqrt

from tui_spec.analysis.collinearity import CollinearityReport
from tui_spec.model.results import HypothesisTest
from tui_spec.presentation.statistics import format_test
from tui_spec.text.numbers import FULL_DIGITS, format_fixed, format_number, format_percent
from tui_spec.text.phrases import format_list
from tui_spec.text.sentences import build_sentence


def describe_collinearity(report: CollinearityReport, level: float) -> list[str]:
    """Return sentences on the VIF, correlations and joint test (at `level`) in `report`."""
    sentences: list[str] = [
        build_sentence(
            t"The auxiliary R² of {report.coefficient.term:name} is "
            t"{format_fixed(report.auxiliary_r2, 3)}, so collinearity multiplies its standard "
            t"error by {format_fixed(sqrt(report.vif), 2)}."
        )
    ]
    if report.is_structural:
        sentences.append("A high VIF due to powers, dummies or interactions is harmless.")
    if report.correlated_regressors:
        regressors = (
            build_sentence(t"{regressor.term:name} (r = {format_fixed(regressor.correlation, 2)})")
            for regressor in report.correlated_regressors
        )
        sentences.append(build_sentence(t"It is correlated with {format_list(regressors, 5)}."))
        sentences.append(_describe_joint_test(report, level))
    else:
        sentences.append("No other regressor explains more than 10% of its variance.")
    group = report.term_group
    if len(group.column_indices) > 1:
        sentences.append(
            build_sentence(
                t"The {len(group.column_indices)} regressors for {group.name:name} have a "
                t"generalized VIF of {format_fixed(group.gvif, 2)}."
            )
        )
    return sentences


def describe_hypothetical_correlation(report: CollinearityReport, correlation: float) -> str:
    """Return a sentence on the VIF and standard error of `report` at a multiple `correlation`."""
    vif = report.vif if correlation == report.multiple_correlation else 1 / (1 - correlation**2)
    return build_sentence(
        t"{report.coefficient.term:name}: VIF {format_fixed(vif, 2)}, "
        t"SE {format_number(report.compute_std_error(correlation))} "
        t"({format_number(report.compute_std_error(0))} at r = 0)."
    )


def _describe_joint_test(report: CollinearityReport, level: float) -> str:
    test = report.joint_test
    if not isinstance(test, HypothesisTest):
        return f"The joint test {format_test(test)}."
    verdict = "jointly significant" if test.is_rejected(level) else "not jointly significant"
    is_only_joint = _is_only_jointly_significant(report, level)
    qualifier = ", although no individual t test rejects" if is_only_joint else ""
    significance_level = format_percent(1 - level, FULL_DIGITS)
    return f"They are {verdict} at {significance_level} ({format_test(test)}){qualifier}."


def _is_only_jointly_significant(report: CollinearityReport, level: float) -> bool:
    return (
        isinstance(report.joint_test, HypothesisTest)
        and report.joint_test.is_rejected(level)
        and all(
            coefficient.is_insignificant(level)
            for coefficient in report.coefficients
            if coefficient.source in report.tested_terms
        )
    )
