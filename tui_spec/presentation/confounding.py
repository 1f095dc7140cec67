"""Sentences on the sensitivity of an estimate to an unobserved confounder."""

from tui_spec.analysis.robustness.confounding import ConfounderSensitivity
from tui_spec.presentation.bias import format_bias_direction
from tui_spec.text.numbers import FULL_DIGITS, format_number, format_percent
from tui_spec.text.sentences import build_sentence


def describe_robustness(
    sensitivity: ConfounderSensitivity, outcome: str, level: float
) -> list[str]:
    """Return sentences on the robustness values in `sensitivity`, at the confidence `level`."""
    focus = sensitivity.focus
    sentences: list[str] = [
        build_sentence(
            t"To reduce the coefficient to zero, a confounder would have to explain "
            t"{format_percent(sensitivity.robustness_value)} of the residual variance of both "
            t"{focus:name} and {outcome:name}."
        )
    ]
    interval = f"conventional {format_percent(level, FULL_DIGITS)} confidence interval"
    if threshold := sensitivity.significance_robustness_value:
        sentences.append(f"At {format_percent(threshold)}, the {interval} could include zero.")
    elif threshold is not None:
        sentences.append(f"The {interval} includes zero with little or no confounding.")
    if benchmark := sensitivity.benchmark:
        sentences.append(
            build_sentence(
                t"For comparison, the partial R² of {benchmark.term:name} is "
                t"{format_percent(benchmark.focus_partial_r2, 2)} with {focus:name} and "
                t"{format_percent(benchmark.outcome_partial_r2, 2)} with {outcome:name}."
            )
        )
    return sentences


def describe_bias_direction(
    sensitivity: ConfounderSensitivity, effect_sign: int, correlation_sign: int
) -> str:
    """Return a sentence on the bias from a confounder.

    `effect_sign` is that of its effect on the outcome, and `correlation_sign` that of its
    correlation with the focus.
    """
    bias_sign, estimate = effect_sign * correlation_sign, sensitivity.estimate
    is_overstated = bias_sign * estimate > 0
    magnitude = "closer to zero or of the opposite sign" if is_overstated else "further from zero"
    return (
        f"The bias is {format_bias_direction(bias_sign)}: the true effect would be "
        f"{'below' if bias_sign > 0 else 'above'} {format_number(estimate)}, {magnitude}."
    )
