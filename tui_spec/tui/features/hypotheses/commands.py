"""Commands that select terms to test, and enter or remove restrictions."""

from collections.abc import Sequence
from functools import partial

from tui_spec.analysis.hypotheses import run_joint_test
from tui_spec.analysis.restriction_input import list_numbered_coefficients, run_hypothesis_test
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import Restriction
from tui_spec.formula.terms import Term
from tui_spec.text.phrases import format_name_list
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext, request_selected_regressor
from tui_spec.tui.features.hypotheses.joint_test import JointTestDialog
from tui_spec.tui.features.hypotheses.term_selection import TermSelectionDialog

_MAX_LISTED_NUMBER_COUNT = 12
_HINTS = (
    "Equations, by name or number:  x = z    b2 + b3 = 1    b2 = b3 = 0",
    "One-sided test:  b2 > 0 states H1, and b2 <= 0 states H0.",
)


def _request_testable_term(context: ViewContext) -> Term:
    term = request_selected_regressor(context)
    if not context.controller.spec.has_term(term):
        raise InputError(f"{term} is not in the model, so it has no coefficient to test.")
    return term


def _toggle_mark(context: ViewContext) -> None:
    controller, term = context.controller, request_selected_regressor(context)
    terms = [other for other in controller.marked_model_terms if other.key != term.key]
    if not any(other.key == term.key for other in controller.marked_terms):
        terms.append(_request_testable_term(context))
    controller.marked_terms = tuple(terms)
    if terms:
        names = format_name_list(terms)
        context.show_message(build_sentence(t"Press {'J':key} to test the exclusion of {names}."))


def _open_exclusion_test(context: ViewContext, terms: Sequence[Term]) -> None:
    controller, restrictions = context.controller, tuple(map(Restriction.build_exclusion, terms))
    result = controller.request_result(
        run_joint_test, controller.spec, controller.settings, restrictions
    )
    context.open_dialog(JointTestDialog(result))


def _test_terms(context: ViewContext, suggested_terms: Sequence[Term] = ()) -> None:
    """Test the marked terms. With none, ask for the terms, starting from `suggested_terms`."""
    controller = context.controller
    if marked_terms := controller.marked_model_terms:
        _open_exclusion_test(context, marked_terms)
    elif terms := controller.spec.terms:
        submit = partial(_open_exclusion_test, context)
        context.open_dialog(TermSelectionDialog(terms, suggested_terms, submit))
    else:
        raise InputError("The model has no regressors to test.")


def _describe_numbering(names: dict[str, str]) -> str:
    """Return the first entries of `names`, as in `b1 (intercept), b2 educ`."""
    entries = [build_sentence(t"{label} {name:name}") for label, name in names.items()]
    if len(entries) > _MAX_LISTED_NUMBER_COUNT:
        return join_sentences([*entries[:_MAX_LISTED_NUMBER_COUNT], "…"], ", ")
    return join_sentences(entries, ", ")


def _edit_restrictions(context: ViewContext, initial_text: str = "") -> None:
    controller = context.controller

    def submit(text: str) -> None:
        if not text:
            raise InputError("Type a hypothesis, such as b2 + b3 = 1 or b2 > 0.")
        result = controller.request_result(
            run_hypothesis_test, controller.spec, controller.settings, text
        )
        context.open_dialog(JointTestDialog(result, text))

    numbered_names = controller.request_result(list_numbered_coefficients, controller.spec)
    hint = [_describe_numbering(numbered_names), *_HINTS]
    names = [term.name for term in controller.spec.terms]
    names += [row.term for row in controller.latest_estimates.coefficients]
    vocabulary = dict.fromkeys(names)
    context.open_dialog(
        Prompt("Test a hypothesis", initial_text, submit, vocabulary=vocabulary, hint=hint)
    )


def _remove_restriction(context: ViewContext) -> None:
    imposed = context.controller.spec.restrictions

    def remove(*removed: Restriction) -> None:
        remaining = tuple(restriction for restriction in imposed if restriction not in removed)
        context.controller.update_spec(restrictions=remaining)

    if not imposed:
        raise InputError("No restriction is imposed. Press = to type one.")
    if len(imposed) == 1:
        remove(*imposed)
        return
    items = [MenuItem("All restrictions", partial(remove, *imposed))]
    items += [MenuItem(str(restriction), partial(remove, restriction)) for restriction in imposed]
    context.open_dialog(Menu("Remove a restriction", items))


COMMANDS = (
    Command(
        "hypotheses.mark_term", "m", "mark for joint test",
        "Mark the term for a joint F test, or unmark it.", _toggle_mark,
        synonyms=("select", "unmark"),
    ),
    Command(
        "hypotheses.test_terms", "J", "joint test",
        "F test that the coefficients of several terms are all zero.",
        _test_terms, in_footer=lambda context: bool(context.controller.marked_model_terms),
        synonyms=(
            "F test", "F-test", "joint significance", "exclusion restrictions", "testparm",
            "anova", "waldtest", "omit", "nested models",
        ),
    ),
    Command(
        "hypotheses.edit_restrictions", "=", "test a hypothesis",
        "Test linear restrictions or a one-sided hypothesis, and impose restrictions.",
        _edit_restrictions,
        synonyms=(
            "t test", "t-test", "Wald test", "one-sided", "one-tailed", "linear combination",
            "lincom", "linearHypothesis", "restricted least squares", "cnsreg", "constraint",
            "null hypothesis", "constant returns to scale",
        ),
    ),
    Command(
        "hypotheses.remove_restriction", "L", "remove restriction",
        "Remove an imposed restriction.", _remove_restriction,
        synonyms=("lift", "unrestricted model", "drop constraint"),
    ),
)  # fmt: skip
