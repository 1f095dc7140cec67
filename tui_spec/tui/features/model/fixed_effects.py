"""Adding and removing fixed effects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_spec.errors import InputError
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.design.contrasts import MAX_COLUMNS
from tui_spec.model.spec.model_spec import ModelSpec, to_grouping_term
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext, request_selected_term
from tui_spec.tui.features.model.column_menu import list_column_items, open_search_menu


def offer_fixed_effects(
    context: ViewContext,
    spec: ModelSpec,
    term: Term,
    level_count: int,
    on_select: Callable[[ModelSpec], object],
) -> None:
    """Ask whether `term` enters `spec` as fixed effects or as `level_count` dummy variables.

    `on_select` is called with the resulting spec, unless the user cancels.
    """
    items = []
    if term.is_absorbable:
        absorb = partial(on_select, _add_fixed_effect(spec, term))
        items.append(MenuItem("Use fixed effects", absorb, "a", "the same slopes, and faster"))
    if level_count <= MAX_COLUMNS:
        dummy_spec = replace(spec, terms=deduplicate_terms([*spec.terms, term]))
        add_dummies = partial(on_select, dummy_spec)
        items.append(MenuItem("Add dummy variables", add_dummies, "d", "a coefficient per level"))
    items.append(MenuItem("Cancel", lambda: None, "n"))
    introduction = build_sentence(t"{term.label:name} has {level_count:,} levels.")
    context.open_dialog(Menu("Many levels", items, introduction=introduction))


def _add_fixed_effect(spec: ModelSpec, term: Term) -> ModelSpec:
    """Return `spec` with `term` among its fixed effects, and not among its regressors."""
    effect = to_grouping_term(term)
    terms = tuple(other for other in spec.terms if to_grouping_term(other).key != effect.key)
    effects = deduplicate_terms([*spec.absorbed, effect])
    return replace(spec, absorbed=effects, terms=terms, intercept=True)


def _toggle_fixed_effect(spec: ModelSpec, term: Term) -> ModelSpec:
    key = to_grouping_term(term).key
    other_effects = tuple(other for other in spec.absorbed if other.key != key)
    if other_effects == spec.absorbed:
        return _add_fixed_effect(spec, term)
    return replace(spec, absorbed=other_effects)


def open_fixed_effects_menu(context: ViewContext) -> None:
    """List the fixed effects to remove, and then the columns to add. May raise Pending."""
    controller, spec = context.controller, context.controller.spec

    def toggle_effect(term: Term) -> None:
        controller.apply_spec(_toggle_fixed_effect(spec, term))

    def add_column(name: str) -> None:
        toggle_effect(Term((build_name(name),)))

    items = [
        MenuItem(term.label, partial(toggle_effect, term), detail="in the model: remove")
        for term in spec.absorbed
    ]
    excluded_names = {*spec.outcome.columns, *(item.label for item in items)}
    suggested_names = spec.time_spec.panel, spec.time_spec.time
    items += [
        item
        for item in list_column_items(context, add_column, suggested_names)
        if item.label not in excluded_names
    ]
    open_search_menu(context, "Fixed effects: add or remove a variable", items)


def _absorb_selected_term(context: ViewContext) -> None:
    if (term := request_selected_term(context)) is None:
        raise InputError("The outcome cannot be a fixed effect. Move to a grouping variable.")
    context.controller.update_state(spec=_toggle_fixed_effect(context.controller.spec, term))


ABSORB_COMMAND = Command(
    "model.absorb", "a", "absorb variable",
    "Add or remove fixed effects for the variable at the cursor.", _absorb_selected_term,
)  # fmt: skip
FIXED_EFFECTS_COMMAND = Command(
    "model.set_fixed_effects", "", "fixed effects",
    "Add or remove fixed effects for any variable.", open_fixed_effects_menu,
    synonyms=("fe", "within estimator", "panel", "xtreg", "areg", "reghdfe", "feols", "plm"),
)  # fmt: skip
