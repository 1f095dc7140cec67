"""Commands that derive terms from a variable: logs, powers, interactions, dummies and lags."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from tui_spec.controller.controller import Controller
from tui_spec.controller.queries import bind_to_dataset
from tui_spec.controller.variable_list import VariableItem, get_item_label
from tui_spec.controller.work import Callback
from tui_spec.errors import InputError
from tui_spec.formula.binding import MAX_LAG, is_logical
from tui_spec.formula.expression import Expr, build_call, build_name, build_number, build_power
from tui_spec.formula.grammar import MAX_DEPTH
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.design.contrasts import TooManyLevelsError
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext, request_selected_term
from tui_spec.tui.features.model.column_menu import open_search_menu
from tui_spec.tui.features.model.editing import set_outcome
from tui_spec.tui.features.model.time_settings import require_time_column


@dataclass(frozen=True)
class _Transform:
    label: str
    key: str
    expression: Expr
    needs_time: bool = False

    def to_menu_item(self, context: ViewContext, action: Callback, suffix: str = "") -> MenuItem:
        if self.needs_time:
            action = partial(require_time_column, context, action)
        return MenuItem(self.label, action, self.key, self.expression.factor_text + suffix)


def _list_rescalings(variable: Expr) -> list[_Transform]:
    return [
        _Transform("log", "l", build_call("log", variable)),
        _Transform("square root", "r", build_call("sqrt", variable)),
        _Transform("reciprocal", "/", build_call("/", build_number(1), variable)),
    ]


def _list_powers(variable: Expr) -> list[_Transform]:
    return [
        _Transform("square", "s", build_power(variable, 2)),
        _Transform("cube", "3", build_power(variable, 3)),
    ]


def _list_differences(variable: Expr) -> list[_Transform]:
    log_difference = build_call("diff", build_call("log", variable))
    return [
        _Transform("difference", "d", build_call("diff", variable), needs_time=True),
        _Transform("log difference", "g", log_difference, needs_time=True),
    ]


def _add_term(controller: Controller, term: Term, replaced: Term | None = None) -> None:
    """Add `term` to the model, in place of `replaced` if that is in it, and select it."""
    if max(factor.depth for factor in term.factors) > MAX_DEPTH // 2:
        raise InputError("This term has too many nested transformations.")
    spec, settings = controller.spec, controller.settings
    terms = [term if replaced and other.key == replaced.key else other for other in spec.terms]
    if replaced and settings.is_focus(replaced) and spec.has_term(replaced):
        settings = replace(settings, focus=term)
    spec = replace(spec, terms=deduplicate_terms([*terms, term]))
    controller.update_state(spec=spec, settings=settings)
    controller.variables.move_cursor_to(term)


def _validate_and_add_term(controller: Controller, term: Term) -> None:
    """Call `_add_term`, or raise as `Controller.validate_spec` does, for an editor to show."""
    spec = controller.spec
    with suppress(TooManyLevelsError):  # its rollback offers fixed effects
        controller.validate_spec(replace(spec, terms=deduplicate_terms([*spec.terms, term])))
    _add_term(controller, term)


def _open_transform_menu(context: ViewContext) -> None:
    term = request_selected_term(context)
    items = _list_outcome_items(context) if term is None else _list_term_items(context, term)
    context.open_dialog(Menu(f"Transform {term.label if term else 'the outcome'}", items, width=60))


def _list_outcome_items(context: ViewContext) -> list[MenuItem]:
    controller = context.controller
    variable = outcome = controller.spec.outcome
    # The codes of a categorical column are not quantities, so it is not transformed directly.
    if len(outcome.columns) == 1 and not controller.request_column(*outcome.columns).is_categorical:
        variable = build_name(outcome.columns[0])
    transforms = [
        _Transform("untransformed", "n", variable),
        *_list_rescalings(variable),
        *_list_powers(variable),
        *_list_differences(variable),
    ]
    items = [
        transform.to_menu_item(context, partial(set_outcome, controller, transform.expression))
        for transform in transforms
        if transform.needs_time or transform.expression != outcome
    ]
    return items + _list_lag_items(context, outcome)


def _list_term_items(context: ViewContext, term: Term) -> list[MenuItem]:
    controller = context.controller
    select_factor = partial(_open_interaction_menu, context, term)
    interaction = MenuItem("interaction", select_factor, "x", "with another variable")
    if len(term.factors) > 1:
        return [interaction]
    toggle_categorical = partial(_toggle_categorical, controller, term)
    if term.is_categorical:
        as_number = MenuItem("as a number", toggle_categorical, "c", "instead of dummy variables")
        return [interaction, as_number]
    variable = term.factors[0]
    suffix = f" in place of {term.label}" if controller.spec.has_term(term) else ""

    def build_addition(transform: _Transform) -> MenuItem:
        action = partial(_add_term, controller, Term((transform.expression,)))
        return transform.to_menu_item(context, action)

    def build_replacement(transform: _Transform) -> MenuItem:
        action = partial(_add_term, controller, Term((transform.expression,)), term)
        return transform.to_menu_item(context, action, suffix)

    logarithm, *other_rescalings = map(build_replacement, _list_rescalings(variable))
    return [
        logarithm,
        *map(build_addition, _list_powers(variable)),
        *other_rescalings,
        interaction,
        MenuItem("dummy variables", toggle_categorical, "c", f"C({variable}){suffix}"),
        *map(build_replacement, _list_differences(variable)),
        *_list_lag_items(context, variable),
    ]


def _list_lag_items(context: ViewContext, variable: Expr) -> list[MenuItem]:
    """Return the items for the next lag and for any lag. A lag of a lag is one longer lag."""
    base, current_lag = variable, 0
    if variable.op == "lag":
        base, *arguments = variable.args
        current_lag = int(arguments[0].value) if arguments else 1

    def build_lag(period_count: int) -> Expr:
        arguments = [] if period_count == 1 else [build_number(period_count)]
        return build_call("lag", base, *arguments)

    def submit(text: str) -> None:
        if not (text.isdecimal() and len(text) < 9 and 0 < int(text) <= MAX_LAG):
            raise InputError(f"A lag is a whole number from 1 to {MAX_LAG:,}.")
        _validate_and_add_term(context.controller, Term((build_lag(int(text)),)))

    def prompt_for_lag() -> None:
        context.open_dialog(Prompt(f"Lag {base} by how many periods?", "", submit))

    next_lag = build_lag(min(current_lag + 1, MAX_LAG))
    add_next_lag = partial(_add_term, context.controller, Term((next_lag,)))
    with_time = partial(require_time_column, context)
    return [
        MenuItem("lag", partial(with_time, add_next_lag), "b", f"{next_lag}, as a regressor"),
        MenuItem("longer lag", partial(with_time, prompt_for_lag), "B", "any number of periods"),
    ]


def _open_interaction_menu(context: ViewContext, term: Term) -> None:
    controller = context.controller

    def add_interaction(item: VariableItem) -> None:
        other = controller.variables.request_term(item)
        _validate_and_add_term(controller, Term.from_factors(*term.factors, *other.factors))

    items = [
        MenuItem(get_item_label(item), partial(add_interaction, item))
        for item in controller.variables.items[1:]
    ]
    open_search_menu(context, f"Interact {term.label} with", items)


def _toggle_categorical(controller: Controller, term: Term | None) -> None:
    if term is None or len(term.factors) > 1:
        raise InputError("Dummy variables need a single variable other than the outcome.")
    factor, column = term.factors[0], controller.request_column(term.columns[0])
    is_raw_column = factor.inner.op == "name"
    if is_raw_column and column.kind == "text":
        raise InputError(build_sentence(t"{term:name} holds text, so it is always categorical."))
    if factor.op == "num":
        toggled = factor.args[0]
        if not controller.request_result(bind_to_dataset, is_logical, toggled):
            toggled = build_call("levels", toggled)
    elif not factor.is_categorical:
        toggled = build_call("C", factor)
    elif is_raw_column and column.has_category_codes:
        toggled = build_call("num", factor.inner)
    else:
        toggled = factor.inner
    _add_term(controller, Term((toggled,)), term)


COMMANDS = (
    Command(
        "model.transform", "t", "transform",
        "Make a log, power, interaction, lag or difference of the variable or the outcome.",
        _open_transform_menu, in_footer=True,
        synonyms=(
            "logarithm", "ln", "square", "quadratic", "polynomial", "sqrt", "reciprocal",
            "elasticity", "generate",
        ),
    ),
    Command(
        "model.toggle_categorical", "c", "dummy variables",
        "Replace the variable with dummy variables, or make it numeric again.",
        lambda context: _toggle_categorical(context.controller, request_selected_term(context)),
        synonyms=("dummies", "indicator", "factor", "categorical", "dummify", "i."),
    ),
)  # fmt: skip
