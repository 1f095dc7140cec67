"""The steps of the tour: the model and the tab that each shows, and its text."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tui_spec.analysis.bias.explanation import Explanation, explain_model_pair
from tui_spec.controller.controller import Controller
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Term
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.numbers import format_fixed, format_number
from tui_spec.text.sentences import build_sentence, style_name

_FULL, _SHORT, _OVERFITTED = ("he", "we"), ("he",), ("he", "we", "xtra_x5", "xtra_x6")
_HE, _WE = style_name("he"), style_name("we")


@dataclass(frozen=True)
class TourStep:
    """One screen of the tour. `describe` may raise Pending."""

    title: str
    regressor_names: tuple[str, ...]
    cursor_name: str
    tab_name: str
    next_key: str  # the key that the text asks for
    describe: Callable[[Controller], str]


def build_term(name: str) -> Term:
    """Return the term of the numeric column `name`."""
    return Term((build_name(name),))


def build_step_spec(controller: Controller, regressor_names: tuple[str, ...]) -> ModelSpec:
    """Return the current model with `regressor_names` as its regressors."""
    return replace(controller.spec, terms=tuple(map(build_term, regressor_names)))


def _request_explanation(
    controller: Controller, short_names: tuple[str, ...], long_names: tuple[str, ...]
) -> Explanation:
    specs = (build_step_spec(controller, names) for names in (short_names, long_names))
    explanation, _ = controller.request_result(
        explain_model_pair, *specs, controller.settings, "he"
    )
    assert explanation is not None
    return explanation


def _describe_full_model(controller: Controller) -> str:
    estimate = format_number(_request_explanation(controller, _SHORT, _FULL).long)
    return build_sentence(
        t"This model explains log family income by the years of education of the husband, {_HE}, "
        t"and of the wife, {_WE}. Holding {_WE} constant, the coefficient on {_HE} is {estimate}. "
        t"What happens if {_WE} is omitted? Press {'space':key} to remove it."
    )


def _describe_short_model(controller: Controller) -> str:
    explanation = _request_explanation(controller, _SHORT, _FULL)
    before, after = format_number(explanation.long), format_number(explanation.short)
    return build_sentence(
        t"The coefficient on {_HE} rose from {before} to {after}. The data are the same, but "
        t"{_HE} now also picks up part of the effect of {_WE}. This is omitted-variable bias. "
        t"Press {'2':key} to open the Why tab, which explains its size."
    )


def _describe_decomposition(controller: Controller) -> str:
    contributions = _request_explanation(controller, _SHORT, _FULL).contributions
    assert not isinstance(contributions, NotApplicable)
    (omitted,) = contributions
    bias, effect, slope = map(format_number, (omitted.bias, omitted.effect, omitted.slope))
    return build_sentence(
        t"The change, {bias}, is the coefficient on {_WE}, {effect}, times the slope from "
        t"regressing {_WE} on {_HE}, {slope}. Both are positive, so the bias is upward. "
        t"Press {'u':key} to undo the change and put {_WE} back."
    )


def _describe_restored_model(controller: Controller) -> str:
    std_error = format_number(_request_explanation(controller, _SHORT, _FULL).long_std_error)
    return build_sentence(
        t"Why not include every variable? {'xtra_x5':name} and {'xtra_x6':name} are correlated "
        t"with education but have no effect on income. The standard error of {_HE} is now "
        t"{std_error}. Press {'enter':key} to add them both."
    )


def _describe_overfitted_model(controller: Controller) -> str:
    explanation = _request_explanation(controller, _FULL, _OVERFITTED)
    before, after = map(format_number, (explanation.short_std_error, explanation.long_std_error))
    return build_sentence(
        t"The standard error of {_HE} rose from {before} to {after}. Irrelevant variables do not "
        t"cause bias, but they make the estimate less precise. "
        t"Press {'3':key} to open the Diagnostics tab and see why."
    )


def _describe_collinearity(controller: Controller) -> str:
    coefficients = controller.request_update().estimates.coefficients
    vif = format_fixed(next(row.vif for row in coefficients if row.term == "he"), 2)
    return build_sentence(
        t"Collinearity multiplies the variance of the coefficient on {_HE} by {vif}, its VIF. So "
        t"omitting a confounder causes bias, and adding an irrelevant variable costs precision. "
        t"Press {'enter':key} to finish. To try it yourself, open {controller.dataset.name:name}."
    )


STEPS = (
    TourStep("the full model", _FULL, "we", "Model", "space", _describe_full_model),
    TourStep("an omitted variable", _SHORT, "he", "Model", "2", _describe_short_model),
    TourStep("the size of the bias", _SHORT, "he", "Why", "u", _describe_decomposition),
    TourStep("the full model again", _FULL, "he", "Model", "enter", _describe_restored_model),
    TourStep("irrelevant variables", _OVERFITTED, "he", "Model", "3", _describe_overfitted_model),
    TourStep("collinearity", _OVERFITTED, "he", "Diagnostics", "enter", _describe_collinearity),
)
