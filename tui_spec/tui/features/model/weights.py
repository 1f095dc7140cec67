"""The editor of the weights."""

from dataclasses import replace

from tui_spec.controller.queries import bind_to_dataset
from tui_spec.data.dataset import Dataset
from tui_spec.formula.binding import quote_if_column
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import parse_weights
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.model.editors import open_spec_editor

_HINT = (
    "A weight is an inverse variance. Type a variable or an expression.",
    build_sentence(t"If the error variance is proportional to {'x':name}, type {'1/x':name}."),
    build_sentence(t"{'tab':key} completes a name. An empty line removes the weights."),
)


def _parse_column_or_expression(text: str, dataset: Dataset) -> Expr | None:
    return parse_weights(quote_if_column(text, dataset), dataset) if text else None


def _open_weights_editor(context: ViewContext) -> None:
    controller = context.controller

    def parse_spec(text: str) -> ModelSpec:
        weights = controller.request_result(bind_to_dataset, _parse_column_or_expression, text)
        return replace(controller.spec, weights=weights)

    title, text = "Weights (weighted least squares)", str(controller.spec.weights or "")
    open_spec_editor(context, title, text, _HINT, parse_spec, controller.apply_spec)


WEIGHTS_COMMAND = Command(
    "model.set_weights", "W", "weights",
    "Use weighted least squares. A weight is an inverse variance, such as 1/x.",
    _open_weights_editor,
    synonyms=("wls", "gls", "aweight", "analytic weights", "heteroskedasticity"),
)  # fmt: skip
