"""Documents and sentences for a test of linear restrictions, and for a restricted fit."""

from collections.abc import Mapping

from tui_spec.analysis.hypotheses import JointTest, OneSidedTest, RestrictedFit
from tui_spec.data.column import format_exact_number
from tui_spec.formula.restrictions import Restriction
from tui_spec.model.results import HypothesisTest, NotApplicable, is_significant
from tui_spec.presentation.document import Document, DocumentTable, Records, build_paragraphs
from tui_spec.presentation.fit import build_fit_document, build_fit_heading, build_fit_records
from tui_spec.presentation.statistics import format_distribution, to_number
from tui_spec.text.numbers import (
    FULL_DIGITS,
    MIN_DISPLAYED_P_VALUE,
    format_number,
    format_p_value,
    format_percent,
)
from tui_spec.text.phrases import format_list, format_name_list
from tui_spec.text.sentences import build_sentence, join_sentences, style_name

_RECORD_FIELDS = (
    *("p_value", "df_num", "df_den", "estimate", "std_error", "ci_low", "ci_high"),
    *("t", "alternative"),
)
_NULL_SYMBOLS = {"=": "=", "<=": "≤", ">=": "≥"}
_ALTERNATIVE_SYMBOLS = {"=": "≠", "<=": ">", ">=": "<"}


def format_restriction(restriction: Restriction, symbols: Mapping[str, str] = _NULL_SYMBOLS) -> str:
    """Return `restriction` with styled names, and its relation written as in `symbols`."""
    left_side = restriction.format_left_side(style_name)
    return left_side + f" {symbols[restriction.relation]} {format_exact_number(restriction.value)}"


def describe_hypotheses(joint_test: JointTest) -> list[str]:
    """Return H0, H1 and, if the input had numbered coefficients, what each stands for."""
    restrictions = joint_test.restrictions
    if len(restrictions) == 1 == joint_test.df_num:
        alternative = format_restriction(restrictions[0], _ALTERNATIVE_SYMBOLS)
    else:
        alternative = "at least one of the restrictions does not hold"
    sentences = [
        "H0: " + join_sentences(map(format_restriction, restrictions), " and "),
        "H1: " + alternative,
    ]
    if numbered := joint_test.numbered_coefficients:
        clauses = (build_sentence(t"{label} is {name:name}") for label, name in numbered.items())
        sentences.append("In this model, " + format_list(clauses, len(numbered)) + ".")
    return sentences


def format_test_statistic(test: HypothesisTest) -> str:
    """Return the null distribution and the statistic of `test`, as in `t(522) = 2.391`."""
    return f"{_format_null_distribution(test)} = {format_number(test.statistic)}"


def describe_test_decision(
    test: HypothesisTest | NotApplicable, level: float, null_hypothesis: str = "H0"
) -> str:
    """Return a sentence on whether `test` rejects `null_hypothesis` at the confidence `level`."""
    if isinstance(test, NotApplicable):
        return f"The test does not apply: {test.reason}."
    name = "one-sided t test" if isinstance(test, OneSidedTest) else "F test"
    verb = "rejects" if test.is_rejected(level) else "does not reject"
    significance_level = format_percent(1 - level, FULL_DIGITS)
    return f"The {name} {verb} {null_hypothesis} at {significance_level} ({_format_p(test)})."


def describe_test_conclusions(joint_test: JointTest) -> list[str]:
    """Return paragraphs on the decision of `joint_test`, and on a purely joint significance."""
    test, level, coefficients = joint_test.test, joint_test.level, joint_test.tested_coefficients
    decision = describe_test_decision(test, level)
    if isinstance(test, OneSidedTest):
        symbol = _ALTERNATIVE_SYMBOLS[joint_test.restrictions[0].relation]
        decision += f" The rejection region is t {symbol} {format_number(test.critical_value)}."
    if isinstance(test, HypothesisTest) and not test.is_rejected(level):
        decision += " A failure to reject does not show that H0 is true."
    paragraphs = [decision]
    are_exclusions = joint_test.df_num > 1 and all(
        len(restriction.weights) == 1 and not restriction.value
        for restriction in joint_test.restrictions
    )
    if (
        are_exclusions
        and is_significant(joint_test.p_value, level)
        and all(coefficient.is_insignificant(level) for coefficient in coefficients)
    ):
        names = format_name_list(coefficient.term for coefficient in coefficients)
        paragraphs.append(
            build_sentence(
                t"The coefficients on {names} are jointly significant, although none is "
                t"individually significant at this level."
            )
        )
    return paragraphs


def describe_linear_combination(joint_test: JointTest) -> str:
    """Return a sentence on the estimate of the one restriction in `joint_test`; else empty."""
    if joint_test.estimate is None:
        return ""
    restriction = joint_test.restrictions[0]
    combination = restriction.format_left_side(style_name)
    if value := restriction.value:
        combination += f" {'+' if value < 0 else '-'} {format_exact_number(abs(value))}"
    is_coefficient = not value and [weight for _, weight in restriction.weights] == [1]
    subject = "The estimated coefficient on " if is_coefficient else "The estimate of "
    clause = subject + combination + f" is {format_number(joint_test.estimate)}"
    if joint_test.std_error is None:
        return clause + "."
    sides = "two-sided " if restriction.is_inequality else ""
    return clause + (
        f" (SE {format_number(joint_test.std_error)}, t = {format_number(joint_test.t)}), with a "
        f"{sides}{format_percent(joint_test.level, FULL_DIGITS)} confidence interval from "
        f"{format_number(joint_test.ci_low)} to {format_number(joint_test.ci_high)}."
    )


def describe_restricted_fit(fit: RestrictedFit) -> list[str]:
    """Return sentences on the test of the restrictions in `fit` and on their effect on the SSE."""
    test = fit.restriction_test
    subject = "the restriction" if len(fit.spec.restrictions) == 1 else "the restrictions"
    decision = describe_test_decision(test, fit.level, subject)
    if isinstance(test, HypothesisTest):
        decision = f"In the unrestricted model, {format_test_statistic(test)}. {decision}"
    return [
        decision,
        f"The SSE is {format_number(fit.sse, FULL_DIGITS)} in the restricted model and "
        f"{format_number(fit.free_sse, FULL_DIGITS)} in the unrestricted model. "
        "A restriction lowers the variance of the estimates, and biases them if it is false.",
    ]


def build_joint_test_document(joint_test: JointTest) -> Document:
    """Return the hypotheses, test statistic and conclusions of `joint_test`."""
    document = [
        *build_fit_heading(joint_test.fit),
        *build_paragraphs(describe_hypotheses(joint_test)),
    ]
    if isinstance(test := joint_test.test, HypothesisTest):
        statistic = format_number(test.statistic, FULL_DIGITS)
        row = [_format_null_distribution(test), statistic, format_number(test.p_value)]
        p_heading = "one-sided p" if isinstance(test, OneSidedTest) else "p"
        document.append(DocumentTable(["distribution", "statistic", p_heading], [row]))
    sentences = [*describe_test_conclusions(joint_test), describe_linear_combination(joint_test)]
    return [*document, *build_paragraphs(sentences)]


def build_joint_test_records(joint_test: JointTest) -> Records:
    """Return one record with the statistic, the estimate and the hypotheses of `joint_test`."""
    fields = {name: getattr(joint_test, name) for name in _RECORD_FIELDS}
    null_hypothesis = " and ".join(map(str, joint_test.restrictions))
    return [{"statistic": to_number(joint_test.test), **fields, "null_hypothesis": null_hypothesis}]


def build_restricted_fit_document(fit: RestrictedFit) -> Document:
    """Return the document of `fit`, then its restricted and unrestricted estimates in one table."""
    rows = []
    for restricted, unrestricted in zip(fit.coefficients, fit.free, strict=True):
        values = [
            restricted.estimate,
            restricted.std_error,
            unrestricted.estimate,
            unrestricted.std_error,
        ]
        rows.append([restricted.term, *(format_number(value, FULL_DIGITS) for value in values)])
    return [
        *build_fit_document(fit),
        DocumentTable(["term", "restricted", "std. err.", "unrestricted", "std. err."], rows),
        *build_paragraphs(describe_restricted_fit(fit)),
    ]


def build_restricted_fit_records(fit: RestrictedFit) -> Records:
    """Return one record per coefficient of `fit`, including its unrestricted estimate."""
    return [
        record | {"free_estimate": unrestricted.estimate, "free_std_error": unrestricted.std_error}
        for record, unrestricted in zip(build_fit_records(fit), fit.free, strict=True)
    ]


def _format_null_distribution(test: HypothesisTest) -> str:
    return f"t({test.df_den})" if isinstance(test, OneSidedTest) else format_distribution(test)


def _format_p(test: HypothesisTest) -> str:
    """Return `p = 0.046`, with two significant digits for a p-value below 0.001."""
    if test.p_value >= MIN_DISPLAYED_P_VALUE:
        return f"p = {format_p_value(test.p_value)}"
    return f"p = {format_number(test.p_value, 2)}" if test.p_value else "p < 0.001"
