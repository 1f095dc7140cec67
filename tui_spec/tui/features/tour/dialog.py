"""The dialog that leads the tour from under the panels."""

from typing import override

from tui_spec.controller.open_request import OpenRequest
from tui_spec.tui.components.prose import render_sentences
from tui_spec.tui.core.command import BoundCommand, Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
lazy from tui_spec.tui.features.tour import steps  # loads NumPy, which the picker must not


class TourDialog(View):
    """Applies each step to a temporary dataset. Closing it restores the user's work."""

    docked_height = 5

    def __init__(self) -> None:
        self._step_index = 0

    @override
    def get_title(self, context: ViewContext) -> str:
        step = steps.STEPS[self._step_index]
        return f"Guided tour · {self._step_index + 1} of {len(steps.STEPS)} · {step.title}"

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        text = steps.STEPS[self._step_index].describe(context.controller)
        return Page(render_sentences([text], size.width))

    @override
    def bind_commands(self, context: ViewContext) -> list[BoundCommand]:
        keys = f"{steps.STEPS[self._step_index].next_key} enter space right"
        title = "finish" if self._step_index == len(steps.STEPS) - 1 else "next"
        advance = Command(
            "tour.advance", keys, title, "Go to the next step.", self._advance, in_footer=True
        )
        return [BoundCommand(advance, (context,)), *super().bind_commands(context)]

    @override
    def handle_close(self, context: ViewContext) -> None:
        context.close_temporary_dataset()

    def show_step(self, context: ViewContext, step_index: int) -> None:
        """Set the model, the cursor and the tab to those of step `step_index`."""
        controller, workspace, step = context.controller, context.workspace, steps.STEPS[step_index]
        self._step_index, self.top_index = step_index, 0
        if (spec := steps.build_step_spec(controller, step.regressor_names)) != controller.spec:
            controller.update_state(spec=spec)
        controller.variables.move_cursor_to(steps.build_term(step.cursor_name))
        workspace.open_tab([tab.name for tab in workspace.tabs].index(step.tab_name), 0)

    def _advance(self, context: ViewContext) -> None:
        if self._step_index == len(steps.STEPS) - 1:
            self.dismiss(context)
        else:
            self.show_step(context, self._step_index + 1)

    commands = (
        Command(
            "tour.go_back", "left backspace", "previous", "Go back to the previous step.",
            lambda view, context: view.show_step(context, view._step_index - 1),
            is_enabled=lambda view, _: view._step_index > 0, in_footer=True,
        ),
        Command(
            "tour.leave", "escape", "leave the tour", "Return to where you were.",
            View.dismiss, in_footer=True,
        ),
    )  # fmt: skip


def start_tour(context: ViewContext) -> None:
    """Suspend the open dataset, if there is one, and show the first step."""

    def open_dialog() -> None:
        context.open_dialog(dialog := TourDialog())
        dialog.show_step(context, 0)

    context.open_temporary_dataset(OpenRequest("edu_inc", is_bundled=True), open_dialog)


TOUR_COMMAND = Command(
    "tour.start", "", "guided tour", "Learn omitted-variable bias in six steps.", start_tour,
    synonyms=("tour", "tutorial", "example", "getting started", "introduction", "demo"),
)  # fmt: skip
