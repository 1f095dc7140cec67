"""The base of the forms that choose which terms a search varies and which it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import partial
from typing import ClassVar, override

from tui_spec.analysis.search.eligibility import get_protected_terms, select_eligible_terms
from tui_spec.controller.column_queries import count_sample_rows
from tui_spec.controller.controller import Controller
from tui_spec.controller.variable_list import VariableItem, get_item_label, to_item
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.search import format_subset_count
from tui_spec.text.numbers import format_count
from tui_spec.text.phrases import format_name_list
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, measure_text, pad_line, wrap_text
from tui_spec.text.styles import Span
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext


class TermUse(StrEnum):
    """The part of a term in a search. The value is its label."""

    VARIED = auto()
    KEPT = auto()
    EXCLUDED = ""


_MARKERS: dict[TermUse, Span] = {
    TermUse.VARIED: ("● ", "accent"),
    TermUse.KEPT: ("■ ", "secondary"),
    TermUse.EXCLUDED: ("○ ", "muted"),
}
_FOCUS_MARKER: Span = ("★ ", "secondary")


@dataclass
class _SavedTermUses:
    """The choices with which each form was last closed."""

    by_form: dict[type, dict[VariableItem, TermUse]] = field(default_factory=dict)


class TermForm(View):
    """The terms of the current model start as varied, and the other variables as excluded."""

    dialog_width = 72
    varied_noun: ClassVar[str]

    def __init__(self, context: ViewContext) -> None:
        controller = context.controller
        protected_terms = get_protected_terms(controller.settings)
        initial_terms = deduplicate_terms((*controller.spec.terms, *protected_terms))
        self._terms = {to_item(term): term for term in initial_terms}
        self.items = list(dict.fromkeys([*self._terms, *controller.variables.items[1:]]))
        self.protected_items = set(map(to_item, protected_terms))
        self.focus_item: VariableItem | None = None
        self._default_uses = dict.fromkeys(self._terms, TermUse.VARIED)
        self._default_uses |= dict.fromkeys(self.protected_items, TermUse.KEPT)
        saved = context.workspace.get_feature_state(_SavedTermUses).by_form.get(type(self), {})
        self._uses = {item: use for item, use in saved.items() if item not in self.protected_items}

    def get_locked_reason(self, item: VariableItem) -> str:
        """Return why `item` is always kept, or "" if the user may change its use."""
        raise NotImplementedError

    def describe_search(self) -> str:
        """Return the introduction of the form."""
        raise NotImplementedError

    def request_term(self, controller: Controller, item: VariableItem) -> Term:
        """Return the term of `item`. Raise Pending, or InputError if its column is unusable."""
        if item not in self._terms:
            self._terms[item] = controller.variables.request_term(item)
        return self._terms[item]

    def request_terms(self, controller: Controller, *uses: TermUse) -> tuple[Term, ...]:
        """Return the terms that have one of `uses`. Raise Pending until all are parsed."""
        items = [item for item in self.items if self._get_use(item) in uses]
        controller.request_columns(
            [i for i in items if isinstance(i, str) and i not in self._terms]
        )
        return tuple(self.request_term(controller, item) for item in items)

    def request_full_spec(self, controller: Controller) -> ModelSpec:
        """Return the current model with the varied and the kept terms. May raise Pending."""
        terms = self.request_terms(controller, TermUse.VARIED, TermUse.KEPT)
        return replace(controller.spec, terms=terms)

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self.items)

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if 0 <= row < len(self.items):
            self.cursor_index = row
            self._toggle_varied(context)

    @override
    def handle_close(self, context: ViewContext) -> None:
        context.workspace.get_feature_state(_SavedTermUses).by_form[type(self)] = {
            item: use
            for item in self.items
            if (use := self._get_use(item)) and not self.get_locked_reason(item)
        }

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        varied_count = len(self.request_terms(controller, TermUse.VARIED))
        summary = f"{format_count(varied_count, self.varied_noun)}: "
        summary += f"{format_subset_count(varied_count)} {'models' if varied_count else 'model'}"
        row_count = controller.prefetch_result(
            count_sample_rows, self.request_full_spec(controller)
        )
        if row_count is not None:
            summary += f", on {row_count:,} of {controller.dataset.row_count:,} observations"
        is_smaller = row_count is not None and row_count < controller.latest_estimates.nobs
        header = wrap_text(self.describe_search(), size.width, "muted")
        header += [[(summary, "warn" if is_smaller else "strong")], []]
        rows = LazyRows(len(self.items), partial(self._render_rows, controller, size.width))
        return Page(rows, header)

    def _render_rows(self, controller: Controller, width: int, start: int, stop: int) -> list[Line]:
        items = self.items[start:stop]
        columns = controller.request_available_columns([i for i in items if isinstance(i, str)])
        longest_label = max(measure_text(get_item_label(item)) for item in self.items)
        label_width, lines = min(width // 2, longest_label + 2), list[Line]()
        for item in items:
            use, is_focus = self._get_use(item), item == self.focus_item
            column = columns.get(item) if isinstance(item, str) else None
            lines.append(
                [
                    _FOCUS_MARKER if is_focus else _MARKERS[use],
                    *pad_line((get_item_label(item), "" if use else "muted"), label_width),
                    *pad_line("of interest" if is_focus else use.value, 13),
                    (column.label if column else "", "muted"),
                ]
            )
        return lines

    def _get_use(self, item: VariableItem) -> TermUse:
        if self.get_locked_reason(item):
            return TermUse.KEPT
        return self._uses.get(item, self._default_uses.get(item, TermUse.EXCLUDED))

    def _toggle_use(self, context: ViewContext, use: TermUse, alternative: TermUse) -> None:
        if not self.has_cursor(context):
            return
        item = self.items[self.cursor_index]
        if reason := self.get_locked_reason(item):
            label = get_item_label(item)
            raise InputError(build_sentence(t"{label:name} is always kept, because {reason}."))
        self.request_term(context.controller, item)  # raises for an unusable column
        self._uses[item] = alternative if self._get_use(item) is use else use

    def _toggle_varied(self, context: ViewContext) -> None:
        self._toggle_use(context, TermUse.VARIED, TermUse.EXCLUDED)

    def _toggle_kept(self, context: ViewContext) -> None:
        self._toggle_use(context, TermUse.KEPT, TermUse.VARIED)

    def _vary_eligible_terms(self, context: ViewContext) -> None:
        controller = context.controller
        excluded = tuple(item for item in self.items if self._get_use(item) is TermUse.EXCLUDED)

        def vary_terms(terms: list[Term]) -> None:
            eligible = {to_item(term): term for term in terms}
            self._terms |= eligible
            self._uses |= dict.fromkeys(eligible, TermUse.VARIED)
            if labels := [get_item_label(item) for item in excluded if item not in eligible]:
                names = format_name_list(labels, len(labels))
                context.show_message(build_sentence(t"Left out as unlikely regressors: {names}."))

        arguments = controller.spec, controller.settings, excluded
        controller.await_result(select_eligible_terms, *arguments, on_result=vary_terms)

    def _open_find_menu(self, context: ViewContext) -> None:
        items = [
            MenuItem(get_item_label(item), partial(setattr, self, "cursor_index", index))
            for index, item in enumerate(self.items)
        ]
        context.open_dialog(
            Menu("Find a variable", items, is_searchable=True, cursor_index=self.cursor_index)
        )

    selection_commands: ClassVar[Sequence[Command]] = (
        Command(
            "term_form.toggle_varied", "space", "vary", "Vary this regressor, or leave it out.",
            _toggle_varied, in_footer=True,
        ),
        Command(
            "term_form.toggle_kept", "K", "keep", "Keep this regressor in every model, or vary it.",
            _toggle_kept, in_footer=True,
        ),
        Command(
            "term_form.vary_all", "a", "all", "Vary every variable that could be a regressor.",
            _vary_eligible_terms, in_footer=True,
        ),
    )  # fmt: skip
    secondary_commands: ClassVar[Sequence[Command]] = (
        Command(
            "term_form.reset", "r", "reset", "Return to the current model's regressors.",
            lambda view, _: view._uses.clear(),
        ),
        Command("term_form.find", "/", "find", "Go to a variable by name.", _open_find_menu),
    )  # fmt: skip
