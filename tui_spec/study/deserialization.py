"""Builds a Study from a decoded file and the current data, which may have changed."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import structs

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.grammar import parse_expression
from tui_spec.formula.terms import deduplicate_terms
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.study import schema
from tui_spec.study.binding import StudyBinder, find_term_renames
from tui_spec.study.data_changes import (
    describe_affected_items,
    describe_data_changes,
    format_name_list,
)
from tui_spec.study.history import History, UnresolvedEntry, add_entry
from tui_spec.study.json_codec import build_corruption_error
from tui_spec.study.study import Study, StudyState, UnresolvedItems


def deserialize_study(
    file: schema.StudyFile, dataset: Dataset, file_name: str
) -> tuple[Study, list[str]]:
    """Return the study in `file` bound to `dataset`, and warnings about changes in the data.

    Raise InputError, naming `file_name`, if a text does not parse or no model can be bound.
    """
    _check_syntax(file, file_name)
    binder = StudyBinder(file, dataset)
    if file.tui_spec_study == 1:
        file = _migrate_term_lists(file, binder)
    history, unresolved_entries = _bind_history(file, binder)
    pins, unresolved_pins = _bind_items(file.pins, binder.bind_model)
    candidates, unresolved_candidates = _bind_items(file.candidates, binder.bind_term)
    saved = file.settings
    focus, unresolved_focus = _bind_items([saved.focus] if saved.focus else [], binder.bind_term)
    roles, unresolved_roles = _bind_items(
        saved.roles.items(), lambda pair: (binder.bind_term(pair[0]), pair[1])
    )
    settings = AnalysisSettings(
        saved.level, saved.criteria, saved.purpose, next(iter(focus), None), roles
    )
    warnings = list(describe_data_changes(file.data, binder.checksums))
    try:
        spec = binder.bind_model(file.current)
    except InputError as error:
        reason = _get_first_line(error)
        if (fallback := _find_fallback_model(file.current, binder, history)) is None:
            raise InputError(
                f"None of the models in the study {file_name} fits {dataset.name} in its current "
                f"state. {reason} The file was not modified."
            ) from None
        spec, explanation = fallback
        warnings.append(f"The saved model cannot be fitted. {reason} {explanation}")
        if all(entry.saved_entry.model != file.current for entry in unresolved_entries):
            index = len(history) + len(unresolved_entries)
            unresolved_entries.append(
                UnresolvedEntry(schema.SavedEntry(file.current), reason, index)
            )
    unique_pins = tuple({pin.key: pin for pin in pins}.values())
    study = Study(
        StudyState(spec, settings, deduplicate_terms(candidates), unique_pins),
        is_initial_guess=file.guessed,
        history=history,
        preview_count=file.previews,
        searches=list(file.searches),
        unresolved=UnresolvedItems(
            history=tuple(unresolved_entries),
            pins=unresolved_pins,
            candidates=unresolved_candidates,
            focus="".join(unresolved_focus),
            roles=unresolved_roles,
        ),
        id=file.id,
        saved_at=file.continues,
    )
    return study, [*warnings, *describe_affected_items(study)]


def _migrate_term_lists(file: schema.StudyFile, binder: StudyBinder) -> schema.StudyFile:
    """Return `file` with its focus, roles and candidates migrated as the current model's terms."""
    renames = {}
    with suppress(InputError):
        renames = find_term_renames(file.current, binder.bind_model(file.current))

    def migrate_term(text: str) -> str:
        with suppress(InputError):
            return text and (renames.get(text) or binder.migrator.migrate_term(text))
        return text

    settings = file.settings
    roles = {migrate_term(text): role for text, role in settings.roles.items()}
    return structs.replace(
        file,
        data=structs.replace(file.data, columns=binder.saved_checksums),
        settings=structs.replace(settings, focus=migrate_term(settings.focus), roles=roles),
        candidates=tuple(map(migrate_term, file.candidates)),
    )


def _check_syntax(file: schema.StudyFile, file_name: str) -> None:
    """Raise InputError if a text does not parse, which means corruption and not changed data."""
    texts = {*file.candidates, *file.settings.roles, file.settings.focus or "1"}
    for model in file.list_models():
        texts.update(model.terms, model.absorbed, model.clusters)
        texts.update(model.locked_to, model.locked_effects, model.restrictions)
        texts.update((model.outcome, model.where or "1", model.weights or "1"))
    for text in sorted(texts):
        try:
            parse_expression(text)
        except InputError as error:
            cause = f"in {text[:60]!r}: {_get_first_line(error)}"
            raise build_corruption_error(file_name, cause) from None


def _bind_history(
    file: schema.StudyFile, binder: StudyBinder
) -> tuple[History, list[UnresolvedEntry]]:
    history: History = {}
    unresolved_entries: list[UnresolvedEntry] = []
    for saved_entry in file.history:
        try:
            add_entry(history, binder.bind_entry(saved_entry))
        except InputError as error:
            index = len(history) + len(unresolved_entries)
            unresolved_entries.append(UnresolvedEntry(saved_entry, _get_first_line(error), index))
    return history, unresolved_entries


def _bind_items[Saved, Bound](
    items: Iterable[Saved], bind_item: Callable[[Saved], Bound]
) -> tuple[tuple[Bound, ...], tuple[Saved, ...]]:
    """Return the results of `bind_item`, and the `items` for which it raised InputError."""
    bound, unresolved = [], []
    for item in items:
        try:
            bound.append(bind_item(item))
        except InputError:
            unresolved.append(item)
    return tuple(bound), tuple(unresolved)


def _find_fallback_model(
    model: schema.SavedModel, binder: StudyBinder, history: History
) -> tuple[ModelSpec, str] | None:
    """Return a substitute for the unresolved `model` and a sentence about it, or None.

    Only terms and row exclusions are dropped, never the filter, the weights or the covariance type.
    """
    migrate_term = binder.migrator.migrate_term if model.version == 1 else str
    _, dropped_terms = _bind_items(model.terms, lambda text: binder.bind_term(migrate_term(text)))
    terms = tuple(term for term in model.terms if term not in dropped_terms)
    changes = [f"without {format_name_list(dropped_terms)}"] if dropped_terms else []
    if model.excluded:
        row_numbers = format_name_list([str(row_number) for row_number in model.excluded])
        changes.append(f"with no observations excluded (it had excluded {row_numbers})")
    with suppress(InputError):
        spec = binder.bind_model(structs.replace(model, terms=terms, excluded=()))
        return spec, f"It is shown {' and '.join(changes)}."
    if not history:
        return None
    return next(
        reversed(history.values())
    ).spec, "The latest model that can be fitted is shown instead."


def _get_first_line(error: InputError) -> str:
    return str(error).partition("\n")[0]
