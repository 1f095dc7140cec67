"""A study in memory: the current state, the undo and redo stacks, and the model history."""

import secrets
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_spec.formula.terms import Term
from tui_spec.model.results import Estimates
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings, Role
from tui_spec.study import schema
from tui_spec.study.history import History, HistoryEntry, UnresolvedEntry
from tui_spec.study.summary import build_summary


@dataclass(frozen=True)
class StudyState:
    """The part of a study that undo and redo restore."""

    spec: ModelSpec
    settings: AnalysisSettings = AnalysisSettings()
    candidates: tuple[Term, ...] = ()  # terms that are listed with the dataset's columns
    pins: tuple[ModelSpec, ...] = ()


@dataclass(frozen=True)
class UnresolvedItems:
    """Saved items that cannot be bound to the current data.

    They are saved again unchanged, so that they resolve if the data is restored.
    """

    history: tuple[UnresolvedEntry, ...] = ()
    pins: tuple[schema.SavedModel, ...] = ()
    candidates: tuple[str, ...] = ()
    focus: str = ""
    roles: tuple[tuple[str, Role], ...] = ()


@dataclass
class Study:
    """A user's analysis of one dataset."""

    state: StudyState
    is_initial_guess: bool = False  # the initial model was guessed, and is the only one so far
    redo_stack: list[StudyState] = field(default_factory=list)
    undo_stack: list[StudyState] = field(default_factory=list)
    history: History = field(default_factory=dict)
    preview_count: int = 0
    searches: list[str] = field(default_factory=list)  # descriptions, for the disclosure
    unresolved: UnresolvedItems = field(default_factory=UnresolvedItems)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    # The path and timestamp of the last explicit save.
    path: Path | None = field(default=None, compare=False)
    saved_at: str = field(default="", compare=False)
    # Whether the study was opened from an autosave file or rebound to a reloaded dataset.
    is_resumed: bool = field(default=False, compare=False)

    def push_state(self, state: StudyState) -> None:
        """Make `state` current as one undoable change, unless it equals the current state."""
        if state != self.state:
            self.undo_stack.append(self.state)
            self.redo_stack.clear()
            self.state = state

    def undo(self) -> bool:
        """Restore the previous state. Return whether there was one."""
        return self._pop_state(self.undo_stack, self.redo_stack)

    def redo(self) -> bool:
        """Restore the state that was last undone. Return whether there was one."""
        return self._pop_state(self.redo_stack, self.undo_stack)

    def _pop_state(self, source: list[StudyState], target: list[StudyState]) -> bool:
        if not source:
            return False
        target.append(self.state)
        self.state = source.pop()
        return True

    def roll_back_to(self, spec: ModelSpec) -> None:
        """Discard states, without redo, until the model is `spec` or the undo stack is empty."""
        while self.state.spec != spec and self.undo_stack:
            self.state = self.undo_stack.pop()

    def record_fit(self, estimates: Estimates) -> None:
        """Add the displayed `estimates` to the history, unless it has a current summary of them."""
        spec, key = estimates.spec, estimates.spec.key
        if self.history and key not in self.history:
            self.resolve_initial_guess(spec)
        entry = self.history.get(key, HistoryEntry(spec))
        if entry.stale_checksum or not entry.summary:
            self.history[key] = HistoryEntry(entry.spec, entry.note, build_summary(estimates))

    def resolve_initial_guess(self, successor: ModelSpec | None) -> None:
        """Remove a guessed initial model unless `successor` extends it, or it has a pin or note."""
        if self.is_initial_guess and self.history:
            key, entry = next(iter(self.history.items()))
            is_extended = successor is not None and is_extension(successor, entry.spec)
            if not (is_extended or entry.note or self.is_pinned(entry.spec)):
                del self.history[key]
        self.is_initial_guess = False

    def record_search(self, description: str) -> None:
        """Add the `description` of a model search to the disclosure."""
        self.searches.append(description)

    def set_note(self, spec: ModelSpec, note: str) -> None:
        """Set the `note` of the history entry of `spec`, creating the entry if necessary."""
        self.history[spec.key] = replace(self.history.get(spec.key, HistoryEntry(spec)), note=note)

    def is_pinned(self, spec: ModelSpec) -> bool:
        """Return whether a pinned model has the same key as `spec`."""
        return spec.key in {pin.key for pin in self.state.pins}

    @property
    def model_count(self) -> int:
        """The number of history entries, including unresolved ones."""
        return len(self.history) + len(self.unresolved.history)

    def list_entries(self) -> list[HistoryEntry | UnresolvedEntry]:
        """Return the resolved and unresolved history entries, oldest first."""
        entries: list[HistoryEntry | UnresolvedEntry] = list(self.history.values())
        for entry in self.unresolved.history:
            entries.insert(entry.history_index, entry)
        return entries

    def format_disclosure(self) -> str:
        """Return the sentence that reports the number of models, previews and searches."""
        model_count = max(1, self.model_count)
        clauses = [f"{model_count:,} {'model was' if model_count == 1 else 'models were'} tried"]
        if self.preview_count:
            verb = "was" if self.preview_count == 1 else "were"
            clauses.append(f"{self.preview_count:,} more {verb} previewed")
        if search_count := len(self.searches):
            descriptions = "; ".join(
                description.rstrip(".") + (f", {run_count:,} times" if run_count > 1 else "")
                for description, run_count in Counter(self.searches).items()
            )
            subject = "search was" if search_count == 1 else "searches were"
            clauses.append(f"{search_count:,} {subject} run ({descriptions})")
        *leading_clauses, last_clause = clauses
        if leading_clauses:
            return f"{', '.join(leading_clauses)} and {last_clause}."
        return f"{last_clause}."

    def create_snapshot(self) -> Study:
        """Return a shallow copy without the undo and redo stacks, safe for another thread."""
        return replace(
            self,
            undo_stack=[],
            redo_stack=[],
            history=self.history.copy(),
            searches=self.searches.copy(),
        )


def is_extension(spec: ModelSpec, base_spec: ModelSpec) -> bool:
    """Return whether `spec` has the outcome and all the terms of `base_spec`."""
    return spec.outcome == base_spec.outcome and all(map(spec.has_term, base_spec.terms))
