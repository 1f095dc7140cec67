"""The list of variables and its cursor: the outcome, then each column with its transforms."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from tui_spec.controller.column_queries import ColumnMetadata
from tui_spec.errors import InputError
from tui_spec.formula.expression import build_call, build_name
from tui_spec.formula.terms import Formula, Term
from tui_spec.study.study import Study

# A column is listed by name, because its Term depends on its type, which requires parsing it.
type VariableItem = str | Term


def is_plain_column(term: Term) -> bool:
    """Return whether `term` is one untransformed column."""
    return len(term.factors) == 1 and term.factors[0].op in ("name", "levels")


def to_item(term: Term) -> VariableItem:
    """Return the list item that stands for `term`."""
    return term.columns[0] if is_plain_column(term) else term


def get_item_label(item: VariableItem) -> str:
    """Return the text that lists show for `item`."""
    return item if isinstance(item, str) else item.label


def get_item_column(item: VariableItem) -> str:
    """Return the name of the first column that `item` uses."""
    return item if isinstance(item, str) else item.columns[0]


class VariableList:
    """Follows the state of a study. Index 0 is the outcome."""

    def __init__(
        self,
        study: Study,
        column_names: Sequence[str],
        request_column: Callable[[str], ColumnMetadata],
    ) -> None:
        self._study, self._column_names, self._request_column = study, column_names, request_column
        self._items: list[VariableItem] = []
        self._items_key: object = None
        self._cursor_index = 0

    @property
    def items(self) -> Sequence[VariableItem]:
        """The items for the current state."""
        self._refresh_items()
        return self._items

    @property
    def cursor_index(self) -> int:
        """The index of the cursor, which stays on its item when the list changes."""
        self._refresh_items()
        return self._cursor_index

    @cursor_index.setter
    def cursor_index(self, index: int) -> None:
        self._refresh_items()
        self._cursor_index = index

    @property
    def cursor_item(self) -> VariableItem:
        """The item at the cursor."""
        return self.items[self._cursor_index]

    def request_term(self, item: VariableItem) -> Term:
        """Return the term of `item`. Raise Pending, or InputError if its column is unusable."""
        if isinstance(item, Term):
            return item
        column = self._request_column(item)
        if column.read_error:
            raise InputError(column.read_error)
        name = build_name(item)
        return Term((build_call("levels", name) if column.is_categorical else name,))

    def request_cursor_term(self) -> Term | None:
        """Return the term at the cursor, or None on the outcome. Raise as `request_term` does."""
        return self.request_term(self.cursor_item) if self.cursor_index else None

    def request_usable_cursor_term(self) -> Term | None:
        """Return as `request_cursor_term` does, but None for an unusable column."""
        try:
            return self.request_cursor_term()
        except InputError:
            return None

    def move_cursor_to(self, term: Term) -> None:
        """Move the cursor to the item of `term`, or to the outcome if no other item matches."""
        keys = list(map(_get_item_key, self.items))
        key = _get_item_key(to_item(term))
        self._cursor_index = keys.index(key, 1) if key in keys[1:] else 0

    def move_cursor_into_model(self, previous: Formula) -> None:
        """Move the cursor to the first term that `previous` lacks.

        Without one, keep the cursor if it is on a term, and otherwise move it to the first term.
        """
        terms, cursor_item = self._study.state.spec.terms, self.cursor_item
        added_terms = [term for term in terms if not previous.has_term(term)]
        cursor_terms = [term for term in terms if to_item(term) == cursor_item]
        if candidates := added_terms or cursor_terms or terms:
            self.move_cursor_to(candidates[0])
        else:
            self._cursor_index = 0

    def _refresh_items(self) -> None:
        state = self._study.state
        spec = state.spec
        model_columns = [term.columns[0] for term in spec.terms if is_plain_column(term)]
        key = spec.outcome, state.candidates, model_columns
        if key == self._items_key:
            return
        outcome = Term((spec.outcome,))
        transforms: dict[str, list[VariableItem]] = defaultdict(list)
        for term in state.candidates:
            if term != outcome:
                transforms[term.columns[0]].append(term)
        items: list[VariableItem] = [outcome]
        for name in self._column_names:
            if spec.outcome.columns != (name,) or name in model_columns:
                items.append(name)
            items += transforms.get(name, ())
        previous_items, self._items, self._items_key = self._items, items, key
        if not previous_items:
            model_items = set(map(to_item, spec.terms))
            indices = (index for index, item in enumerate(items) if item in model_items)
            self._cursor_index = next(indices, 0)
        elif self._cursor_index:
            with suppress(ValueError, IndexError):
                self._cursor_index = items.index(previous_items[self._cursor_index], 1)
        self._cursor_index = min(self._cursor_index, len(items) - 1)


def _get_item_key(item: VariableItem) -> Hashable:
    return item.key if isinstance(item, Term) else item
