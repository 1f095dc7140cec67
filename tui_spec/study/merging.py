"""Merges a saved study into the open one."""

from collections import Counter
from dataclasses import replace

from tui_spec.formula.terms import deduplicate_terms
from tui_spec.study.history import add_entry
from tui_spec.study.study import Study, UnresolvedItems


def merge_study(study: Study, saved: Study, *, keep_current: bool = True) -> None:
    """Merge `saved` into `study`, and make its state current as one undoable change.

    Without `keep_current`, as for a later save of the same study, `saved` replaces the contents.
    """
    current = study if keep_current else Study(saved.state, id=saved.id)
    current.resolve_initial_guess(None)
    history = saved.history.copy()
    for entry in current.history.values():
        add_entry(history, entry)
    pins = tuple({pin.key: pin for pin in (*saved.state.pins, *current.state.pins)}.values())
    candidates = deduplicate_terms((*saved.state.candidates, *current.state.candidates))
    if current.id == saved.id:  # count once the previews and searches before the two diverged
        preview_count = max(current.preview_count, saved.preview_count)
        new_searches = list((Counter(current.searches) - Counter(saved.searches)).elements())
    else:
        preview_count = current.preview_count + saved.preview_count
        new_searches = current.searches

    study.is_initial_guess = saved.is_initial_guess and len(history) <= 1
    study.history, study.preview_count = history, preview_count
    study.searches = [*saved.searches, *new_searches]
    study.unresolved = _merge_unresolved_items(saved.unresolved, current.unresolved)
    study.id = saved.id
    if saved.path or not study.path:
        study.path, study.saved_at = saved.path, saved.saved_at
    # Undo restores the previous model, but must keep the merged pins and candidates.
    study.state = replace(study.state, pins=pins, candidates=candidates)
    study.push_state(replace(saved.state, pins=pins, candidates=candidates))


def _merge_unresolved_items(first: UnresolvedItems, second: UnresolvedItems) -> UnresolvedItems:
    """Return the union of `first` and `second`. For the focus and roles, `first` has priority."""
    first_entries = [entry.saved_entry for entry in first.history]
    new_entries = (entry for entry in second.history if entry.saved_entry not in first_entries)
    return UnresolvedItems(
        tuple(sorted((*first.history, *new_entries), key=lambda entry: entry.history_index)),
        tuple(dict.fromkeys((*first.pins, *second.pins))),
        tuple(dict.fromkeys((*first.candidates, *second.candidates))),
        first.focus or second.focus,
        tuple(dict((*second.roles, *first.roles)).items()),
    )
