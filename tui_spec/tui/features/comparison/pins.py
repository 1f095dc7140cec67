"""The pinned models, and the command that pins one."""

from tui_spec.analysis.comparison.model_comparison import MAX_MODELS
from tui_spec.controller.controller import Controller
from tui_spec.errors import InputError
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext


def list_compared_specs(controller: Controller) -> tuple[ModelSpec, ...]:
    """Return the pinned models, followed by the current model if it is not pinned."""
    pins = controller.state.pins
    return pins if controller.study.is_pinned(controller.spec) else (*pins, controller.spec)


def list_model_headings(controller: Controller) -> list[str]:
    """Return a heading for each model of `list_compared_specs`."""
    return [
        f"({number}) current" if spec.key == controller.spec.key else f"({number})"
        for number, spec in enumerate(list_compared_specs(controller), 1)
    ]


def render_pin_hint(controller: Controller, width: int) -> list[Line]:
    """Return how to pin a model, or nothing once one is pinned."""
    key = PIN_COMMAND.key_label
    hint = build_sentence(t"Press {key:key} to pin this model, then change it to compare the two.")
    return [] if controller.state.pins else wrap_text(hint, width, "secondary")


def is_current_model_unpinned(context: ViewContext) -> bool:
    """Return whether pinning would add the current model."""
    return not context.controller.study.is_pinned(context.controller.spec)


def toggle_pin(context: ViewContext, spec: ModelSpec | None = None) -> None:
    """Pin or unpin `spec`, by default the current model. Raise InputError at the limit."""
    controller = context.controller
    spec, pins = spec or controller.spec, controller.state.pins
    if controller.study.is_pinned(spec):
        controller.update_state(pins=tuple(pin for pin in pins if pin.key != spec.key))
        context.show_message(build_sentence(t"The model is unpinned. Press {'u':key} to undo."))
    elif len(pins) >= MAX_MODELS - 1:
        raise InputError(f"{len(pins)} models are pinned, which is the limit. Unpin one first.")
    else:
        controller.update_state(pins=(*pins, spec))
        number = len(pins) + 1
        context.show_message(
            build_sentence(t"Pinned as model ({number}). Press {'4':key} to compare the models.")
        )


PIN_COMMAND = Command(
    "comparison.toggle_pin", "p", "pin", "Pin this model for the Compare tab, or unpin it.",
    toggle_pin, synonyms=("estimates store", "eststo", "keep model", "compare models"),
)  # fmt: skip
