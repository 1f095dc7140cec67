"""Why a coefficient changed: in the last edit, or between two pinned models."""

from collections.abc import Sequence
from typing import ClassVar, override

from tui_spec.analysis.bias.coefficient_changes import CoefficientChange
from tui_spec.analysis.bias.explanation import Explanation, explain_model_pair
from tui_spec.controller.controller import Controller
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.bias import (
    describe_auxiliary_regression,
    describe_sample_differences,
    describe_standard_error_change,
    interpret_contributions,
)
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, truncate_line
from tui_spec.tui.components.prose import render_paragraphs, render_sentences
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.bias import topics
from tui_spec.tui.features.bias.decomposition_tables import (
    format_headline,
    render_change_table,
    render_decomposition_table,
)

type _SpecPair = tuple[ModelSpec, ModelSpec]

_LAST_CHANGE_HINTS = (
    build_sentence(
        t"Press {'space':key} to add or remove a variable, and this view explains the change in "
        t"the other coefficients."
    ),
    "Omitting a variable changes a coefficient by exactly the coefficient on the omitted variable "
    "× its auxiliary-regression slope on the included one.",
    build_sentence(
        t"The view follows the variable of interest, which {'*':key} sets, or else the coefficient "
        t"that changed most."
    ),
)
_PINNED_PAIR_HINT = build_sentence(
    t"Press {'p':key} to pin a model, then change it or pin another. This view attributes the "
    t"difference in a coefficient to the regressors that only one of the two models has."
)


class _DecompositionView(View):
    """Explains one coefficient in a pair of models."""

    topics = (topics.DECOMPOSITION, topics.STANDARD_ERROR_COST)

    def __init__(self) -> None:
        self._coefficient_name = ""
        self._selection_key: object = None  # the pair and the focus that the name applies to
        self._queued_step = 0  # keys pressed before the coefficients are known

    def _queue_step(self, step: int) -> None:
        self._queued_step += step

    def _request_explanation(
        self, controller: Controller, pair: _SpecPair
    ) -> tuple[Explanation | None, tuple[CoefficientChange, ...]]:
        key = pair, controller.settings.focus
        name = self._coefficient_name if self._selection_key == key else ""
        explanation, changes = controller.request_result(
            explain_model_pair, *pair, controller.settings, name
        )
        step, self._queued_step = self._queued_step, 0
        if not (explanation and step):
            return explanation, changes
        names = [change.after.term for change in changes]
        self._coefficient_name = names[(names.index(explanation.focus) + step) % len(names)]
        self._selection_key = key
        return self._request_explanation(controller, pair)

    def _render_hints(self, hints: Sequence[str], width: int) -> Page:
        self._queued_step = 0
        return Page(render_paragraphs(hints, width, "muted"))

    def _render_pair(
        self,
        controller: Controller,
        size: PageSize,
        pair: _SpecPair,
        labels: Sequence[str],
        header: Sequence[Line] = (),
    ) -> Page:
        width, height, settings = size.width, size.height - len(header), controller.settings
        explanation, changes = self._request_explanation(controller, pair)
        if explanation is None:
            sentence = "The two models have no coefficient in common."
            return Page(render_sentences([sentence], width), header)
        is_reversed = explanation.specs[0] != pair[0]
        is_prediction = settings.purpose == "prediction"
        rows = [
            *render_sentences([format_headline(explanation, *pair, is_reversed)], width, "strong"),
            [],
            *render_decomposition_table(explanation, labels, is_prediction, is_reversed, width),
        ]
        if isinstance(explanation.contributions, NotApplicable):
            sentences = [f"There is no decomposition: {explanation.contributions.reason}."]
        else:
            sentences = [
                *interpret_contributions(explanation, settings),
                describe_auxiliary_regression(explanation),
                *describe_sample_differences(explanation),
            ]
        sentences.append(describe_standard_error_change(explanation))
        paragraphs = render_paragraphs(sentences, width)
        has_space = len(rows + paragraphs) <= height
        rows += paragraphs if has_space else [[], *render_sentences(sentences, width)]
        focus = explanation.focus
        if len(changes) > 1 and len(rows) + 4 <= height:
            rows += [[], *render_change_table(changes, labels, focus, is_reversed, width)]
        number = [change.after.term for change in changes].index(focus) + 1
        return Page(rows, header, caption=f"← {number} of {len(changes)} →")

    commands: ClassVar[Sequence[Command]] = (
        Command(
            "decomposition.next", "right", "coefficient", "Explain the next coefficient.",
            lambda view, _: view._queue_step(1), in_footer=True,
        ),
        Command(
            "decomposition.previous", "left", "previous coefficient",
            "Explain the previous coefficient.",
            lambda view, _: view._queue_step(-1),
        ),
    )  # fmt: skip


class LastChangeView(_DecompositionView):
    """Compares the current model with the one displayed before it."""

    title = "Last change"

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        if (previous := controller.previous_spec) is None:
            return self._render_hints(_LAST_CHANGE_HINTS, size.width)
        return self._render_pair(controller, size, (previous, controller.spec), ("before", "after"))


class PinnedPairView(_DecompositionView):
    """Compares two pinned models, or the only pinned model with the current one."""

    title = "Pinned"

    def __init__(self) -> None:
        super().__init__()
        self._model_indices = [-2, -1]

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        labels = _label_models(context.controller)
        if len(specs := list(labels)) < 2:
            return self._render_hints([_PINNED_PAIR_HINT], size.width)
        first, second = (index % len(specs) for index in self._model_indices)
        pair = specs[first], specs[(second + (first == second)) % len(specs)]
        header = [
            truncate_line([(f"{labels[spec]} ", "key"), (spec.formula, "")], size.width)
            for spec in pair
        ]
        pair_labels = [labels[spec] for spec in pair]
        return self._render_pair(context.controller, size, pair, pair_labels, header)

    def _advance_model(self, context: ViewContext, side: int) -> None:
        """Move `side` of the pair, 0 or 1, to the next model that the other side does not have."""
        model_count = len(_label_models(context.controller))
        if model_count <= 2:
            self._model_indices.reverse()
            return
        indices = self._model_indices = [index % model_count for index in self._model_indices]
        indices[side] += 2 if (indices[side] + 1) % model_count == indices[1 - side] else 1

    commands = (
        *_DecompositionView.commands,
        Command(
            "pinned_pair.advance_first", "<", "first", "Start from the next pinned model.",
            lambda view, context: view._advance_model(context, 0), in_footer=True,
        ),
        Command(
            "pinned_pair.advance_second", ">", "second", "End at the next pinned model.",
            lambda view, context: view._advance_model(context, 1), in_footer=True,
        ),
    )  # fmt: skip


def _label_models(controller: Controller) -> dict[ModelSpec, str]:
    labels = {pin: f"({number})" for number, pin in enumerate(controller.state.pins, 1)}
    if len(labels) < 2:
        labels.setdefault(controller.spec, "now")
    return labels
