"""Documents and sentences for the decomposition of a change in a coefficient.

The decomposition is an identity; whether a contribution is bias depends on the causal model.
"""

from collections.abc import Sequence

from tui_spec.analysis.bias.decomposition import Contribution
from tui_spec.analysis.bias.explanation import Explanation
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.document import (
    Document,
    DocumentTable,
    Heading,
    Paragraph,
    Records,
    build_paragraphs,
)
from tui_spec.presentation.model_spec import describe_spec_options
from tui_spec.text.numbers import (
    FULL_DIGITS,
    FormattedNumber,
    format_count,
    format_fixed,
    format_integer,
    format_number,
    format_percent,
)
from tui_spec.text.phrases import format_change_verb, format_list
from tui_spec.text.sentences import build_sentence, style_name

SAMPLE_CHANGE_LABEL = "(different rows)"  # the value of `term` in CSV output
_MAX_INTERPRETED_CONTRIBUTIONS = 3
_MAX_NAMED_CONTROLS = 6


def format_coefficient_change(name: str, change: float, digits: int = 2) -> str:
    """Return a clause such as `The coefficient on educ fell by 0.0046`."""
    verb, amount = format_change_verb(change), format_number(abs(change), digits)
    return build_sentence(t"The coefficient on {name:name} {verb} by {amount}")


def format_contribution_name(contribution: Contribution) -> str:
    """Return the display name of the term, fixed effects or sample change of `contribution`."""
    if contribution.term == SAMPLE_CHANGE_LABEL:
        return "sample change"
    if contribution.is_absorbed:
        return style_name(contribution.term.removesuffix(" effects")) + " fixed effects"
    return style_name(contribution.term)


def format_bias_direction(bias: float) -> str:
    """Return `upward`, `downward` or `none`, by the sign of `bias`."""
    return "upward" if bias > 0 else "downward" if bias < 0 else "none"


def format_signs(contribution: Contribution, separator: str = " × ") -> str:
    """Return the signs of the effect and slope of `contribution`; empty if one is zero or None."""
    effect, slope = contribution.effect, contribution.slope
    if not (effect and slope):
        return ""
    return separator.join("(+)" if value > 0 else "(−)" for value in (effect, slope))


def describe_difference(explanation: Explanation) -> str:
    """Return a sentence on the size of short − long in `explanation`."""
    difference, fraction = explanation.difference, explanation.share_of_long
    subject = t"The coefficient on {explanation.focus:name} is "
    if not difference:
        return build_sentence(subject + t"the same in both models.")
    relative = "" if fraction is None else f" ({format_percent(abs(fraction))})"
    return build_sentence(
        subject + t"{format_number(abs(difference))}{relative} "
        t"{'higher' if difference > 0 else 'lower'} in the short model than in the long model."
    )


def describe_sample_differences(explanation: Explanation) -> list[str]:
    """Return a sentence for each model in `explanation` with rows outside the common sample."""
    common_count = explanation.nobs_common
    if common_count is None:
        return []
    models = [
        ("short", explanation.nobs_short, explanation.short, explanation.short_on_common_rows),
        ("long", explanation.nobs_long, explanation.long, explanation.long_on_common_rows),
    ]
    return [
        f"The {name} model uses {format_count(row_count - common_count, 'observation')} that the "
        f"other does not. On the common sample (N = {common_count:,}) its coefficient is "
        f"{format_number(common_estimate)}, not {format_number(estimate)}."
        for name, row_count, estimate, common_estimate in models
        if row_count != common_count
    ]


def describe_standard_error_change(explanation: Explanation) -> str:
    """Return a sentence on the two standard errors in `explanation`; empty if one is missing."""
    cost, subject = explanation.cost, t"The standard error of {explanation.focus:name} is "
    if cost is None:
        short, long = explanation.short_std_error, explanation.long_std_error
        if short is None or long is None:
            return ""
        return build_sentence(
            subject + t"{format_number(short)} in one model and {format_number(long)} in the other."
        )
    sample = ", on the common sample" if describe_sample_differences(explanation) else ""
    return build_sentence(
        subject + t"{format_percent(abs(cost.ratio - 1), 2)} "
        t"{'larger' if cost.ratio > 1 else 'smaller'} in the long model "
        t"({format_number(cost.short)} to {format_number(cost.long)}){sample}. Collinearity "
        t"multiplies it by {format_fixed(cost.overlap, 2)}, and the change in the residuals by "
        t"{format_fixed(cost.residuals, 2)}."
    )


def describe_auxiliary_regression(explanation: Explanation) -> str:
    """Return a sentence that defines the two factors of each contribution; empty if none has them.

    It names the controls of the auxiliary regression, which are the other terms of the short model.
    """
    factored = [part for part in list_contributions(explanation) if part.effect is not None]
    if not (factored and explanation.source):
        return ""
    short, focus = explanation.specs[0], explanation.focus
    controls = [style_name(term) for term in short.terms if term.key != explanation.source.key]
    if explanation.source.is_categorical:
        controls.insert(0, build_sentence(t"any other {explanation.source:name} dummies"))
    controls += [build_sentence(t"the {effect:name} fixed effects") for effect in short.absorbed]
    ending = t", with no other regressors."
    if controls:
        ending = t", holding {format_list(controls, _MAX_NAMED_CONTROLS)} constant."
    if len(factored) > 1:
        return build_sentence(
            t"Each term's coefficient in the long model is multiplied by the slope in the "
            t"auxiliary regression of that term on {focus:name}" + ending
        )
    (part,) = factored
    return build_sentence(
        t"The coefficient on {part.term:name} ({format_number(part.effect)}) is multiplied by the "
        t"slope ({format_number(part.slope)}) in the auxiliary regression of {part.term:name} on "
        t"{focus:name}" + ending
    )


def interpret_contributions(explanation: Explanation, settings: AnalysisSettings) -> list[str]:
    """Return sentences on the largest contributions, under the purpose and roles in `settings`."""
    if isinstance(explanation.contributions, NotApplicable):
        return []
    if settings.purpose == "prediction":
        return ["For prediction, a change in a coefficient is harmless: judge by prediction error."]
    contributions = sorted(
        (contribution for contribution in explanation.contributions if contribution.bias),
        key=lambda contribution: -abs(contribution.bias),
    )
    focus, templates, possible_confounders = explanation.focus, [], []
    for contribution in contributions[:_MAX_INTERPRETED_CONTRIBUTIONS]:
        term = contribution.term
        role = settings.get_role(contribution.source) if contribution.source else None
        if contribution.redefines_focus:
            templates.append(
                t"The term {term:name} changes what the coefficient on {focus:name} measures, so "
                t"its contribution is not bias. Compare the marginal effects instead."
            )
        elif role == "downstream" and settings.is_focus(explanation.source):
            templates.append(
                t"The variable {term:name} is marked as a mediator, so it is a bad control: "
                t"holding it constant removes part of the effect of {focus:name}."
            )
        elif role == "proxy":
            templates.append(
                t"The variable {term:name} is a proxy. It removes all of the bias only if, holding "
                t"it constant, the unobserved variable is uncorrelated with {focus:name}."
            )
        else:
            possible_confounders.append(contribution)
    sentences: list[str] = list(map(build_sentence, templates))
    if possible_confounders:
        sentences.append(_describe_possible_confounders(focus, possible_confounders))
    return sentences


def _describe_possible_confounders(focus: str, contributions: Sequence[Contribution]) -> str:
    if len(contributions) > 1:
        return build_sentence(
            t"A term's contribution is omitted-variable bias if the term is a confounder. If it is "
            t"a mediator of the effect of {focus:name}, it is a bad control."
        )
    (contribution,) = contributions
    name = format_contribution_name(contribution)
    consequence = (
        t"biases the coefficient on {focus:name} {format_bias_direction(contribution.bias)}"
    )
    if contribution.is_absorbed:
        return build_sentence(
            t"If the {name} control for a confounder, omitting them " + consequence + t"."
        )
    return build_sentence(
        t"If the variable {name} is a confounder, omitting it " + consequence + t". If it is a "
        t"mediator, it is a bad control."
    )


def list_contributions(explanation: Explanation) -> list[Contribution]:
    """Return the terms' contributions in `explanation`, then that of the sample if it changed."""
    if isinstance(explanation.contributions, NotApplicable):
        return []
    contributions = list(explanation.contributions)
    if explanation.due_to_rows:
        contributions.append(Contribution(SAMPLE_CHANGE_LABEL, explanation.due_to_rows))
    return contributions


def build_explanation_document(explanation: Explanation) -> Document:
    """Return the two estimates in `explanation` and the decomposition of their difference."""
    details = [
        explanation.data,
        explanation.short_errors,
        *describe_spec_options(explanation.specs[1]),
    ]
    document: Document = [
        Heading(f"Why the coefficient on {explanation.focus} differs"),
        Paragraph(f"short: {explanation.short_formula}"),
        Paragraph(f"long: {explanation.long_formula}"),
        Paragraph(" · ".join(details)),
        _build_estimate_table(explanation),
    ]
    if isinstance(explanation.contributions, NotApplicable):
        reason = f"There is no decomposition: {explanation.contributions.reason}."
        return [*document, Paragraph(describe_difference(explanation)), Paragraph(reason)]
    sentences = [
        describe_difference(explanation),
        describe_auxiliary_regression(explanation),
        *describe_sample_differences(explanation),
        describe_standard_error_change(explanation),
        *interpret_contributions(explanation, AnalysisSettings()),
    ]
    return [*document, _build_contribution_table(explanation), *build_paragraphs(sentences)]


def build_explanation_records(explanation: Explanation) -> Records:
    """Return one record per contribution in `explanation`, and one for their total."""
    total = Contribution("(short - long)", explanation.difference)
    return [
        {name: getattr(contribution, name) for name in ("term", "effect", "slope", "bias")}
        for contribution in [*list_contributions(explanation), total]
    ]


def _build_estimate_table(explanation: Explanation) -> DocumentTable:
    models = [
        ("short", explanation.short, explanation.short_std_error, explanation.nobs_short),
        ("long", explanation.long, explanation.long_std_error, explanation.nobs_long),
    ]
    rows = [
        [
            name,
            format_number(estimate, FULL_DIGITS),
            format_number(std_error, FULL_DIGITS),
            format_integer(row_count),
        ]
        for name, estimate, std_error, row_count in models
    ]
    return DocumentTable(["model", "coef.", "std. err.", "N"], rows)


def _build_contribution_table(explanation: Explanation) -> DocumentTable:
    rows = []
    for contribution in list_contributions(explanation):
        numbers = map(
            _format_optional, (contribution.effect, contribution.slope, contribution.bias)
        )
        is_sample_change = contribution.term == SAMPLE_CHANGE_LABEL
        direction = "" if is_sample_change else format_bias_direction(contribution.bias)
        name = format_contribution_name(contribution)
        rows.append([name, *numbers, format_signs(contribution), direction])
    total = ["short − long", "", "", _format_optional(explanation.difference), "", ""]
    headings = ["omitted", "coef.", "auxiliary slope", "bias", "signs", "direction"]
    return DocumentTable(headings, [*rows, total], [len(rows)] if rows else [])


def _format_optional(value: float | None) -> FormattedNumber:
    return FormattedNumber("") if value is None else format_number(value, FULL_DIGITS)
