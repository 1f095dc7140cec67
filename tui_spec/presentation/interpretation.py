"""Sentences that interpret a coefficient in the units of the data."""

from math import exp, expm1, inf, log

from tui_spec.analysis.hierarchy import list_higher_order_terms
from tui_spec.analysis.interpretation import (
    FactorEffects,
    TermInterpretation,
    VariableScale,
)
from tui_spec.analysis.marginal_effects import MarginalEffect, TurningPoint
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.results import NotApplicable, OmittedColumn
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.fit import describe_omitted_column
from tui_spec.text.numbers import FULL_DIGITS, MINUS, format_compact, format_number, format_percent
from tui_spec.text.phrases import format_name_list
from tui_spec.text.sentences import build_sentence, style_name

_MAX_DESCRIBED_LEVELS = 3
_MAX_EXPONENT = 700  # `exp` overflows a float slightly above this
_ONE_PERCENT_LOG_CHANGE = log(1.01)
# The singular of each unit that does not end in a plural `s`, or that has several words.
_UNIT_ADJECTIVES = {
    "": "unit",
    "%": "percentage-point",
    "percentage points": "percentage-point",
    "square feet": "square-foot",
    "thousand dollars": "thousand-dollar",
}


def describe_interpretation(interpretation: TermInterpretation | OmittedColumn | None) -> list[str]:
    """Return sentences for `interpretation`, a result of `interpret_term`, the main one first."""
    if interpretation is None:
        return []
    if isinstance(interpretation, OmittedColumn):
        return [describe_omitted_column(interpretation) + "."]
    effects = interpretation.factor_effects
    sentences = [] if effects is None else _describe_factor_effects(interpretation, effects)
    if len(interpretation.term.factors) > 1:
        sentences = [_describe_interaction(interpretation), *sentences[:1]]
    return [*sentences, *_describe_role(interpretation.settings, interpretation.term)]


def _describe_role(settings: AnalysisSettings, term: Term) -> list[str]:
    role = settings.get_role(term)
    if settings.is_focus(term) and settings.purpose == "causal":
        template = (
            t"This is a causal effect only if {term:name} is uncorrelated with the error term."
        )
    elif role == "downstream":
        focus = style_name(settings.focus) if settings.focus else "the variable of interest"
        template = (
            t"The variable {term:name} is marked as a mediator, so controlling for it removes part "
            t"of the effect of {focus}."
        )
    elif role:
        template = t"The coefficient on the {role} {term:name} has no causal interpretation."
    else:
        return []
    return [build_sentence(template)]


def _describe_interaction(interpretation: TermInterpretation) -> str:
    coefficient, interaction = interpretation.coefficient, interpretation.slope_interaction
    spec, estimate = interpretation.spec, coefficient.estimate
    difference = f"{_format_amount(abs(estimate))} {'higher' if estimate >= 0 else 'lower'}"
    outcome = style_name(spec.outcome)
    if interpretation.outcome_scale.kind == "dummy":
        outcome = build_sentence(t"P({spec.outcome.factor_text:name} = 1)")
    ending = t"."
    if higher_order_terms := list_higher_order_terms(interpretation.term, spec.terms):
        ending = t", not counting {format_name_list(higher_order_terms, 3)}."
    if interaction is None:
        subject = "For" if interpretation.term.is_categorical else "For each unit of"
        return build_sentence(
            t"{subject} {coefficient.term:name}, the prediction of {outcome} is {difference} than "
            t"the lower-order terms alone imply" + ending
        )
    factor, level = interaction.factor.factor_text, interaction.level
    moderator = style_name(interaction.moderator.factor_text)
    clause = t"The marginal effect of {factor:name} on {outcome} is "
    if interaction.is_factor_dummy:
        clause = t"The difference in {outcome} associated with {factor:name} = 1 is "
    match interaction.moderator_kind:
        case "category_without_base":
            clause += t"{_format_amount(estimate)} for {level:name}"
        case "category":
            clause += t"{difference} for {level:name} than for the base category"
        case "dummy":
            clause += t"{difference} when {moderator} = 1 than when {moderator} = 0"
        case "numeric":
            clause += t"{difference} for each one-unit increase in {moderator}"
    return build_sentence(clause + ending)


def _describe_factor_effects(
    interpretation: TermInterpretation, factor_effects: FactorEffects
) -> list[str]:
    factor, effects, scale = factor_effects.factor, factor_effects.effects, factor_effects.scale
    if isinstance(effects, NotApplicable):
        return [
            build_sentence(t"The marginal effect of {factor:name} is undefined: {effects.reason}.")
        ]
    if not effects:
        return [
            build_sentence(
                t"Some dummy variables for {factor:name} are dropped for collinearity, so the "
                t"others have no single base category."
            )
        ]
    sentences = [
        _describe_effect(interpretation, effect, scale)
        for effect in effects[:_MAX_DESCRIBED_LEVELS]
    ]
    first_effect = effects[0]
    if len(effects) == 1:
        sentences += _describe_interval(interpretation, first_effect, scale)
        sentences += _describe_slope(interpretation, first_effect, scale)
        if point := first_effect.turning_point:
            # The power term causes the turning point, so that is its main interpretation.
            index = 0 if factor_effects.is_power else len(sentences)
            outcome = interpretation.spec.outcome
            sentences.insert(index, _describe_turning_point(outcome, first_effect.variable, point))
    if related_terms := [term for term in first_effect.terms if term != interpretation.term]:
        sentences.append(
            build_sentence(
                t"The coefficient on {interpretation.term:name} must be interpreted together with "
                t"{format_name_list(related_terms, 3)}."
            )
        )
    return sentences


def _describe_effect(
    interpretation: TermInterpretation, effect: MarginalEffect, scale: VariableScale | None
) -> str:
    step = _format_step(effect, scale)
    response = _format_response(interpretation.outcome_scale, effect, scale)
    controls = _format_controls(interpretation.spec, effect)
    clause = build_sentence(t"{step} is associated with {response}{controls}.")
    if effect.mean is None and all(len(term.factors) == 1 for term in effect.terms):
        return "A " + clause
    location = (
        "" if effect.mean is None else " (" + _format_location(effect.variable, effect.mean) + ")"
    )
    return build_sentence(t"At the sample means{location}, a {clause}")


def _describe_interval(
    interpretation: TermInterpretation, effect: MarginalEffect, scale: VariableScale | None
) -> list[str]:
    interval, outcome = effect.interval, interpretation.outcome_scale
    if interval.ci_low is None or interval.ci_high is None:
        return []
    low, high = (
        _format_outcome_change(outcome, bound, scale, is_exact=effect.mean is None)
        for bound in (interval.ci_low, interval.ci_high)
    )
    level = format_percent(interpretation.settings.level, FULL_DIGITS)
    unit = _format_unit(outcome, high)
    return [f"The {level} confidence interval for the change is {low} to {high}{unit}."]


def _describe_slope(
    interpretation: TermInterpretation, effect: MarginalEffect, scale: VariableScale | None
) -> list[str]:
    """Return a sentence on `effect` if it is an elasticity or combines several coefficients."""
    is_elasticity = scale and scale.kind == interpretation.outcome_scale.kind == "log"
    if effect.is_single_coefficient and not is_elasticity:
        return []
    estimate, std_error = effect.interval.estimate, effect.interval.std_error
    precision = "" if std_error is None else f" (standard error {format_number(std_error)})"
    quantity = "elasticity" if is_elasticity else "marginal effect"
    return [f"The estimated {quantity} is {format_number(estimate)}{precision}."]


def _describe_turning_point(outcome: Expr, variable: Expr, point: TurningPoint) -> str:
    location = _format_location(variable, point.location.estimate)
    if point.location.std_error is not None and variable.op != "log":
        location += f" (standard error {format_number(point.location.std_error, 3)})"
    coverage = "which is outside the range of the data"
    if 0 < point.fraction_above < 1:
        coverage = f"and {format_percent(point.fraction_above, 2)} of the observations lie above it"
    extremum = "maximum" if point.is_maximum else "minimum"
    return build_sentence(
        t"Predicted {outcome:name} has its {extremum} at the turning point {location}, {coverage}."
    )


def _format_step(effect: MarginalEffect, scale: VariableScale | None) -> str:
    """Return the change in the regressor, without an article: `one-year increase in educ`."""
    if scale is None:
        assert effect.levels is not None
        level, base = effect.levels
        return build_sentence(t"change from {base:name} to {level:name}")
    variable = _format_variable(scale.variable)
    match scale.kind:
        case "log":
            return "1% increase in " + variable
        case "growth":
            return "one-percentage-point increase in the growth rate of " + variable
        case "dummy":
            return build_sentence(t"change in {scale.variable.factor_text:name} from 0 to 1")
        case "linear":
            if scale.unit in _UNIT_ADJECTIVES:
                return f"one-{_UNIT_ADJECTIVES[scale.unit]} increase in " + variable
            if scale.unit.isalpha() and scale.unit.endswith("s") and len(scale.unit) > 3:
                return f"one-{scale.unit.removesuffix('s')} increase in " + variable
            return build_sentence(t"one-unit ({scale.unit}) increase in {variable}")


def _format_response(
    outcome: VariableScale, effect: MarginalEffect, scale: VariableScale | None
) -> str:
    """Return the change in the outcome, as in `an increase of 9.64% (approx. 9.2%) in wage`."""
    estimate = effect.interval.estimate
    exact, approximate = (
        _format_outcome_change(outcome, estimate, scale, is_exact).removeprefix(MINUS)
        for is_exact in (True, False)
    )
    if effect.mean is not None or outcome.kind == "growth":
        value = exact if effect.mean is None else approximate
        amount = f"about {value}{_format_unit(outcome, value)}"
    else:
        amount = exact + _format_unit(outcome, exact)
        if approximate != exact:
            amount += f" (approximation: {approximate})"
    match outcome.kind:
        case "growth":
            target = "the growth rate of " + _format_variable(outcome.variable)
        case "dummy":
            target = build_sentence(t"the probability that {outcome.variable.factor_text:name} = 1")
        case "linear" | "log":
            target = _format_variable(outcome.variable)
    direction = "an increase" if estimate >= 0 else "a decrease"
    return build_sentence(t"{direction} of {amount} in {target}")


def _format_outcome_change(
    outcome: VariableScale, slope: float, scale: VariableScale | None, is_exact: bool
) -> str:
    """Return the change in the outcome for the step that `_format_step` names, without its unit.

    Unless `is_exact`, a change in a logarithm is taken as a proportional change.
    """
    change = slope
    if scale and scale.kind in ("log", "growth"):
        change *= _ONE_PERCENT_LOG_CHANGE if is_exact and scale.kind == "log" else 0.01
    if outcome.kind == "linear":
        return _format_amount(change)
    if outcome.kind != "log":
        return format_compact(100 * change, 3)
    if is_exact:
        change = expm1(change) if change < _MAX_EXPONENT else inf
    return format_percent(change)


def _format_amount(value: float) -> str:
    """Return `value` with at most 4 significant digits, and a thousands separator as in prose."""
    if 1000 <= round(abs(value), 1) < 10_000:
        return f"{value:,.0f}".replace("-", MINUS)
    return format_compact(value)


def _format_unit(outcome: VariableScale, amount: str) -> str:
    """Return the unit that follows `amount`, with a leading space; empty if there is none."""
    if outcome.kind in ("growth", "dummy") or outcome.unit == "%":
        return " percentage point" if amount == "1" else " percentage points"
    return f" {outcome.unit}" if outcome.unit else ""


def _format_variable(variable: Expr) -> str:
    if variable.op == "diff":
        return "the change in " + _format_variable(variable.args[0])
    return style_name(variable)


def _format_controls(spec: ModelSpec, effect: MarginalEffect) -> str:
    """Return the ceteris paribus clause; empty if `spec` has no variable but that of `effect`."""
    has_interaction = any(len(term.factors) > 1 for term in effect.terms)
    controls = (
        ["other regressors"] if has_interaction or len(spec.terms) > len(effect.terms) else []
    )
    if spec.absorbed:
        controls.append("fixed effects")
    return f", holding the {' and '.join(controls)} constant" if controls else ""


def _format_location(variable: Expr, value: float) -> str:
    """Return `variable = value`, with both exponentiated if `variable` is a logarithm."""
    if variable.op == "log" and abs(value) < _MAX_EXPONENT:
        variable, value = variable.args[0], exp(value)
    return build_sentence(t"{variable:name} = {_format_amount(value)}")
