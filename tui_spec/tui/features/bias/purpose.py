"""Commands that set the purpose of the model, the variable of interest and the roles of others."""

from functools import partial

from tui_spec.controller.controller import Controller
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.spec.settings import Purpose, Role
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext, request_selected_regressor

# The label, menu key and description of each role.
_ROLE_ITEMS: dict[Role, tuple[str, str, str]] = {
    "control": ("control", "c", "held constant, with no causal interpretation"),
    "proxy": ("proxy", "p", "substitutes for an unobserved variable"),
    "downstream": ("mediator", "d", "a bad control: caused by the variable of interest"),
}


def _remove_role(controller: Controller, term: Term | None) -> tuple[tuple[Term, Role], ...]:
    roles = controller.settings.roles
    return tuple((other, role) for other, role in roles if not term or other.key != term.key)


def _set_purpose(controller: Controller, purpose: Purpose, focus: Term | None = None) -> None:
    """Set `purpose` and `focus`. Roles describe the other terms, so `focus` loses its role."""
    controller.update_settings(purpose=purpose, focus=focus, roles=_remove_role(controller, focus))


def _open_focus_menu(context: ViewContext) -> None:
    controller, terms = context.controller, context.controller.spec.terms
    if not terms:
        _set_purpose(controller, "causal")
        return
    items = [
        MenuItem(term.label, partial(_set_purpose, controller, "causal", term)) for term in terms
    ]
    suggested = [controller.settings.focus, controller.variables.request_usable_cursor_term()]
    cursor_index = next((terms.index(term) for term in suggested if term in terms), 0)
    context.open_dialog(
        Menu("Variable of interest", items, is_searchable=True, cursor_index=cursor_index, width=50)
    )


def _open_purpose_menu(context: ViewContext) -> None:
    settings, set_purpose = context.controller.settings, partial(_set_purpose, context.controller)
    select_focus = partial(_open_focus_menu, context)
    items = [
        MenuItem("a causal effect", select_focus, "c", "of one variable: bias matters most"),
        MenuItem(
            "prediction",
            partial(set_purpose, "prediction"),
            "p",
            "out-of-sample error matters most",
        ),
        MenuItem("neither", partial(set_purpose, ""), "n", "the advice assumes no purpose"),
    ]
    descriptions = {
        "causal": f"the effect of {settings.focus or 'one variable'}",
        "prediction": "prediction",
        "": "no purpose",
    }
    menu = Menu(
        "This model is for",
        items,
        introduction=f"Now: {descriptions[settings.purpose]}.",
        cursor_index=1 if settings.purpose == "prediction" else 0,
        width=60,
    )
    context.open_dialog(menu)


def _toggle_focus(context: ViewContext) -> None:
    controller, term = context.controller, request_selected_regressor(context)
    if controller.settings.is_focus(term):
        _set_purpose(controller, "")
        context.show_message("The model now has no variable of interest and no purpose.")
    else:
        _set_purpose(controller, "causal", term)
        context.show_message(build_sentence(t"The variable of interest is now {term:name}."))


def _open_role_menu(context: ViewContext) -> None:
    controller, term = context.controller, request_selected_regressor(context)
    if controller.settings.is_focus(term):
        raise InputError(f"{term} is the variable of interest. Roles apply to other regressors.")

    def set_role(role: Role | None) -> None:
        other_roles = _remove_role(controller, term)
        controller.update_settings(roles=(*other_roles, (term, role)) if role else other_roles)

    items = [
        MenuItem(label, partial(set_role, role), key, description)
        for role, (label, key, description) in _ROLE_ITEMS.items()
    ]
    items.append(MenuItem("none", partial(set_role, None), "n"))
    current_role = controller.settings.get_role(term)
    cursor_index = list(_ROLE_ITEMS).index(current_role) if current_role else 0
    context.open_dialog(Menu(f"The role of {term}", items, cursor_index=cursor_index))


COMMANDS = (
    Command(
        "bias.set_purpose", "g", "purpose",
        "Choose whether the model is for a causal effect or for prediction.", _open_purpose_menu,
        synonyms=("goal", "causality", "causal inference", "forecasting"),
    ),
    Command(
        "bias.toggle_focus", "*", "variable of interest",
        "Make the selected regressor the variable of interest, or unset it.", _toggle_focus,
        synonyms=("focus", "treatment", "key regressor"),
    ),
    Command(
        "bias.set_role", "r", "role",
        "Mark the selected regressor as a control, a proxy or a mediator.", _open_role_menu,
        synonyms=("bad control", "control variable", "proxy variable", "downstream"),
    ),
)  # fmt: skip
