"""The entries of a study's model history."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from tui_spec.formula.terms import Term
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.study import schema

MAX_NOTE_LENGTH = 2_000


@dataclass(frozen=True)
class HistoryEntry:
    """A model that the user fitted, with its note and a summary of its estimates."""

    spec: ModelSpec
    note: str = ""
    summary: schema.SavedSummary | None = None
    # The checksum of the data that `summary` was computed from, if the data has since changed.
    stale_checksum: schema.SavedChecksum | None = None

    @cached_property
    def comparison_key(self) -> Hashable | None:
        """A key that is equal for models whose information criteria are comparable.

        They need the same estimator, outcome, weights and rows. None without a current summary.
        """
        if self.summary is None or self.stale_checksum:
            return None
        spec = self.spec
        has_lag = any(expr.has_lag for expr in (spec.outcome, spec.weights) if expr)
        return (
            spec.estimator,
            str(spec.outcome),
            str(spec.weights or ""),
            spec.time_spec if has_lag else None,
            self.summary.sample,
        )

    def get_coefficient(self, term: Term) -> tuple[float | None, float | None, float | None] | None:
        """Return the estimate, standard error and p-value of `term`, if it has one coefficient."""
        names = (model_term.name for model_term in self.spec.terms if model_term.key == term.key)
        return self.summary.coefficients.get(next(names, "")) if self.summary else None

    def merge_with(self, other: HistoryEntry) -> HistoryEntry:
        """Return one entry with both notes and the more current summary of this and `other`."""
        shorter_note, longer_note = sorted((self.note, other.note), key=len)
        note = longer_note if shorter_note in longer_note else f"{self.note} / {other.note}"
        is_other_newer = other.summary and (self.stale_checksum or not self.summary)
        return replace(other if is_other_newer else self, note=note)


@dataclass(frozen=True)
class UnresolvedEntry:
    """A saved history entry that cannot be bound to the current data, for `reason`."""

    saved_entry: schema.SavedEntry
    reason: str
    history_index: int  # among the resolved and unresolved entries together


type History = dict[Hashable, HistoryEntry]  # by `ModelSpec.key`, oldest first


def add_entry(history: History, entry: HistoryEntry) -> None:
    """Append `entry` to `history`, or merge it into an existing entry of the same model."""
    key = entry.spec.key
    history[key] = history[key].merge_with(entry) if key in history else entry
