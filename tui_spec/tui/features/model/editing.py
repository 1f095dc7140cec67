"""Commands for the terms, the outcome, the formula, the filter, the sample lock, undo and redo."""

from dataclasses import replace

from tui_spec.analysis.level_count import LEVEL_COUNT_THRESHOLD
from tui_spec.controller.controller import Controller
from tui_spec.controller.events import ControllerEvent, ModelRejected, RestrictionsRemoved
from tui_spec.controller.queries import bind_to_dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import bind_outcome
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TooManyLevelsError
from tui_spec.model.spec.model_spec import SampleConstraint, build_sample_constraint
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.error_marker import get_error_message
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext, request_selected_term
from tui_spec.tui.features.model.editors import open_filter_editor, open_formula_editor
from tui_spec.tui.features.model.fixed_effects import offer_fixed_effects


def handle_event(context: ViewContext, event: ControllerEvent) -> None:
    """Tell the user when the controller has altered or rejected a change."""
    match event:
        case RestrictionsRemoved():
            context.show_message("The restrictions on the removed term were removed with it.")
        case ModelRejected(TooManyLevelsError() as error):
            _offer_fixed_effects(context, error.term, error.level_count)
        case ModelRejected(error):
            message = get_error_message(error) + " The model is unchanged."
            context.show_message(message, is_error=True)


def _offer_fixed_effects(context: ViewContext, term: Term, level_count: int) -> None:
    controller = context.controller
    offer_fixed_effects(
        context, controller.spec, term, level_count, lambda spec: controller.update_state(spec=spec)
    )


def set_outcome(controller: Controller, outcome: Expr) -> None:
    """Make `outcome` the outcome, and remove the regressors that are functions of its columns."""

    def is_derived_from_outcome(term: Term) -> bool:
        has_lag = any(node.op == "lag" for factor in term.factors for node in factor.walk())
        return term.factors == (outcome,) or (term.columns == outcome.columns and not has_lag)

    terms = tuple(term for term in controller.spec.terms if not is_derived_from_outcome(term))
    controller.update_state(spec=replace(controller.spec, outcome=outcome, terms=terms))
    controller.variables.move_cursor_to(Term((outcome,)))


def _toggle_term(context: ViewContext) -> None:
    controller = context.controller
    if (term := request_selected_term(context)) is None:
        raise InputError(
            build_sentence(
                t"This is the outcome. Press {'t':key} to transform it, "
                t"or {'y':key} on another variable."
            )
        )
    level_count = max(column.category_count for column in controller.request_columns(term.columns))
    if level_count > LEVEL_COUNT_THRESHOLD and not controller.spec.has_term(term):
        _offer_fixed_effects(context, term, level_count)
    else:
        controller.update_state(spec=controller.spec.toggle_term(term))


def _use_term_as_outcome(context: ViewContext) -> None:
    if (term := request_selected_term(context)) is None:
        raise InputError(
            build_sentence(t"This is already the outcome. Press {'y':key} on another variable.")
        )
    if len(term.factors) > 1:
        raise InputError(
            build_sentence(
                t"An interaction cannot be the outcome. Press {'f':key} and type I(a*b)."
            )
        )
    outcome = term.factors[0].inner
    if outcome.op == "name":
        outcome = context.controller.request_result(bind_to_dataset, bind_outcome, outcome)
    set_outcome(context.controller, outcome)


def _toggle_intercept(context: ViewContext) -> None:
    spec = context.controller.spec
    if spec.absorbed:
        raise InputError("The fixed effects absorb the intercept, so it cannot be excluded.")
    context.controller.update_spec(intercept=not spec.intercept)


def _toggle_sample_lock(context: ViewContext) -> None:
    controller = context.controller
    if controller.spec.sample_constraint:
        controller.update_spec(sample_constraint=SampleConstraint())
        context.show_message("The sample is unlocked.")
    else:
        controller.update_spec(sample_constraint=build_sample_constraint([controller.spec]))
        context.show_message("The sample is locked: removing a regressor restores no observations.")


def _undo_change(context: ViewContext) -> None:
    if not context.controller.undo_change():
        context.show_message("Nothing to undo.")


def _redo_change(context: ViewContext) -> None:
    if not context.controller.redo_change():
        context.show_message("Nothing to redo.")


COMMANDS = (
    Command(
        "model.toggle_term", "space", "toggle", "Add the variable to the model, or remove it.",
        _toggle_term, in_footer=True, synonyms=("regressor", "control", "drop", "include", "omit"),
    ),
    Command(
        "model.set_outcome", "y", "outcome", "Make the variable the outcome.",
        _use_term_as_outcome, in_footer=True,
        synonyms=("dependent variable", "response", "regressand", "depvar"),
    ),
    Command(
        "model.edit_formula", "f", "formula", "Edit the formula as text.", open_formula_editor,
        synonyms=("equation", "specification", "regress", "lm"),
    ),
    Command(
        "model.edit_filter", "w", "filter", "Use only the observations where a condition holds.",
        open_filter_editor, synonyms=("subset", "subsample", "keep if", "drop if", "smpl"),
    ),
    Command(
        "model.toggle_intercept", "i", "intercept", "Include or exclude the intercept.",
        _toggle_intercept, synonyms=("constant", "noconstant", "through the origin"),
    ),
    Command(
        "model.lock_sample", "l", "lock sample",
        "Restrict later models to this model's observations, or unlock the sample.",
        _toggle_sample_lock, synonyms=("common sample", "e(sample)", "missing values"),
    ),
    Command(
        "model.undo", "u ctrl+z", "undo", "Undo the last change.", _undo_change, in_footer=True,
        synonyms=("revert",),
    ),
    Command("model.redo", "U ctrl+r", "redo", "Redo what was undone.", _redo_change),
)  # fmt: skip
