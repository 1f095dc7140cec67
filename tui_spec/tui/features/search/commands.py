"""The commands that open the two searches, whose modules are imported on first use."""

from collections.abc import Callable

from tui_spec.errors import InputError
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import View, ViewContext
lazy from tui_spec.tui.features.search.forms import CurveForm, SubsetsForm


def _open_form(context: ViewContext, create_form: Callable[[ViewContext], View]) -> None:
    if len(context.controller.variables.items) < 2:
        name = context.controller.dataset.name
        raise InputError(f"{name} has no variable other than the dependent variable.")
    context.open_dialog(create_form(context))


COMMANDS = (
    Command(
        "search.open_curve", "C", "specification curve",
        "Plot one coefficient under every combination of control variables.",
        lambda context: _open_form(context, CurveForm),
        synonyms=("robustness", "sensitivity", "multiverse", "extreme bounds", "speccurve"),
    ),
    Command(
        "search.open_best_subsets", "b", "best subsets",
        "Find the best combinations of regressors by BIC, AIC, HQ or adjusted R².",
        lambda context: _open_form(context, SubsetsForm),
        synonyms=("model selection", "variable selection", "stepwise", "regsubsets", "vselect"),
    ),
)  # fmt: skip
