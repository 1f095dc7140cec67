"""The forms that start a best-subsets search and a specification curve."""

from functools import partial
from typing import get_args, override

from tui_spec.analysis.search.best_subsets import SearchCriterion
from tui_spec.analysis.search.specification_curve import DEFAULT_SAMPLE_SIZE
from tui_spec.controller.queries import list_coefficient_references
from tui_spec.controller.variable_list import VariableItem, get_item_label, to_item
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import CoefficientReference, build_reference
from tui_spec.presentation.search import CRITERION_LABELS
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.search import topics
from tui_spec.tui.features.search.best_subsets import BestSubsetsDialog
from tui_spec.tui.features.search.curve import CurveDialog
from tui_spec.tui.features.search.term_form import TermForm, TermUse

_MISSING_FOCUS_MESSAGE = build_sentence(t"Move to the variable of interest and press {'*':key}.")


class SubsetsForm(TermForm):
    """Chooses the candidates and the criterion."""

    title = "Best subsets: choose the candidates"
    topics = (topics.BEST_SUBSETS,)
    varied_noun = "candidate"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        is_prediction = context.controller.settings.purpose == "prediction"
        self._criterion: SearchCriterion = "aic" if is_prediction else "bic"

    @override
    def get_locked_reason(self, item: VariableItem) -> str:
        return "the purpose is causal" if item in self.protected_items else ""

    @override
    def describe_search(self) -> str:
        criterion = CRITERION_LABELS[self._criterion]
        text = f"Find the best combinations of the varied regressors, by {criterion}."
        if self.protected_items:
            text += " The purpose is causal, so the variable of interest and controls are kept."
        return text

    def _cycle_criterion(self, context: ViewContext) -> None:
        criteria = get_args(SearchCriterion)
        self._criterion = criteria[(criteria.index(self._criterion) + 1) % len(criteria)]

    def _start_search(self, context: ViewContext) -> None:
        controller = context.controller
        spec, kept = (
            self.request_full_spec(controller),
            self.request_terms(controller, TermUse.KEPT),
        )
        BestSubsetsDialog(controller, self, spec, kept, self._criterion).start_search(context)

    commands = (
        Command(
            "subsets_form.start", "enter", "search", "Run the search.",
            _start_search, in_footer=True,
        ),
        *TermForm.selection_commands,
        Command(
            "subsets_form.cycle_criterion", "c", "criterion",
            "Rank by BIC, AIC, HQ or adjusted R².",
            _cycle_criterion, in_footer=True,
        ),
        *TermForm.secondary_commands,
    )  # fmt: skip


class CurveForm(TermForm):
    """Chooses the controls and the coefficient that the curve follows."""

    title = "Specification curve: choose the controls"
    topics = (topics.SPECIFICATION_CURVE,)
    varied_noun = "control"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        controller, spec = context.controller, context.controller.spec
        cursor_term = controller.variables.request_usable_cursor_term()
        cursor_term = cursor_term if cursor_term and spec.has_term(cursor_term) else None
        focus = controller.settings.focus or cursor_term or next(iter(spec.terms), None)
        self.focus_item = to_item(focus) if focus and to_item(focus) in self.items else None

    @override
    def get_locked_reason(self, item: VariableItem) -> str:
        return "it is the variable of interest" if item == self.focus_item else ""

    @override
    def describe_search(self) -> str:
        if self.focus_item is None:
            return _MISSING_FOCUS_MESSAGE
        label = get_item_label(self.focus_item)
        return build_sentence(
            t"Estimate the coefficient on {label:name} with every combination of the varied "
            t"control variables."
        )

    def _set_focus(self, context: ViewContext) -> None:
        if self.has_cursor(context):
            item = self.items[self.cursor_index]
            self.request_term(context.controller, item)  # raises for an unusable column
            self.focus_item = item

    def _start_search(self, context: ViewContext, sample_size: int | None = None) -> None:
        if self.focus_item is None:
            raise InputError(_MISSING_FOCUS_MESSAGE)
        controller = context.controller
        spec, kept = (
            self.request_full_spec(controller),
            self.request_terms(controller, TermUse.KEPT),
        )

        def start(focus: CoefficientReference) -> None:
            CurveDialog(controller, self, spec, kept, focus, sample_size).start_search(context)

        def select_coefficient(references: list[CoefficientReference]) -> None:
            if self not in context.dialogs[-1:]:
                return
            if len(references) == 1:
                start(references[0])
            else:
                items = [MenuItem(":".join(parts), partial(start, parts)) for parts in references]
                context.open_dialog(Menu("Which coefficient?", items))

        term = self.request_term(controller, self.focus_item)
        if term.is_categorical:
            controller.await_result(
                list_coefficient_references, spec, term, on_result=select_coefficient
            )
        else:
            start(build_reference(term))

    commands = (
        Command(
            "curve_form.start", "enter", "draw", "Estimate the models and draw the curve.",
            _start_search, in_footer=True,
        ),
        *TermForm.selection_commands,
        Command(
            "curve_form.set_focus", "*", "of interest", "Make this the variable of interest.",
            _set_focus, in_footer=True,
        ),
        Command(
            "curve_form.start_sample", "s", "sample",
            f"Draw the curve from at most {DEFAULT_SAMPLE_SIZE:,} random subsets.",
            lambda view, context: view._start_search(context, DEFAULT_SAMPLE_SIZE),
        ),
        *TermForm.secondary_commands,
    )  # fmt: skip
