"""The menu of everything but the formula that defines the model, with the current values."""

from dataclasses import replace
from functools import partial

from tui_spec.model.estimators.registry import ESTIMATORS
from tui_spec.presentation.model_spec import describe_covariance_spec
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.model.fixed_effects import open_fixed_effects_menu
from tui_spec.tui.features.model.time_settings import describe_time_spec


def _open_estimator_menu(context: ViewContext) -> None:
    controller = context.controller

    def set_estimator(name: str) -> None:
        controller.apply_spec(replace(controller.spec, estimator=name))

    items = [
        MenuItem(estimator.label, partial(set_estimator, name))
        for name, estimator in ESTIMATORS.items()
    ]
    cursor_index = list(ESTIMATORS).index(controller.spec.estimator)
    context.open_dialog(
        Menu("Estimator", items, cursor_index=cursor_index, width=60, shows_errors=True)
    )


def _open_model_menu(context: ViewContext) -> None:
    spec = context.controller.spec

    def build_item(label: str, command_id: str, value: object) -> MenuItem:
        key = context.command_table.get_command(command_id).key_label
        return MenuItem(label, partial(context.run_command, command_id), key, str(value or "none"))

    estimator_label = ESTIMATORS[spec.estimator].label
    effects = ", ".join(term.label for term in spec.absorbed)
    restrictions = " and ".join(map(str, spec.restrictions))
    intercept = "included" if spec.intercept else "excluded"
    items = [
        MenuItem("Estimator", partial(_open_estimator_menu, context), detail=estimator_label),
        build_item(
            "Standard errors",
            "model.set_standard_errors",
            describe_covariance_spec(spec.covariance),
        ),
        replace(
            build_item("Fixed effects", "model.absorb", effects),
            action=partial(open_fixed_effects_menu, context),
        ),
        build_item("Weights", "model.set_weights", spec.weights),
        build_item("Filter", "model.edit_filter", spec.where),
        build_item("Time and panel", "model.set_time", describe_time_spec(spec.time_spec)),
        build_item(
            "Intercept",
            "model.toggle_intercept",
            "absorbed by the fixed effects" if spec.absorbed else intercept,
        ),
        build_item("Restrictions", "hypotheses.edit_restrictions", restrictions),
        build_item("Sample lock", "model.lock_sample", "on" if spec.sample_constraint else "off"),
    ]
    if spec.restrictions:
        remove = build_item("Remove a restriction", "hypotheses.remove_restriction", "")
        items.append(replace(remove, detail=""))
    introduction = "The keys on the left also work outside this menu."
    context.open_dialog(Menu("Model", items, introduction=introduction, shows_errors=True))


MODEL_MENU_COMMAND = Command(
    "model.open_menu", "M", "model",
    "Set the estimator, standard errors, fixed effects, weights, filter, time and panel.",
    _open_model_menu,
    synonyms=("model menu", "options", "specification", "estimator", "ols", "regress", "lm"),
)  # fmt: skip
