"""One open dataset: its study, undo, history, and the results that views request."""

import gc
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, override
from weakref import WeakSet

from tui_spec.analysis.stale_restrictions import remove_stale_restrictions
from tui_spec.controller import events
from tui_spec.controller.column_queries import (
    ColumnMetadata,
    ColumnMetadataCache,
    load_column_metadata,
)
from tui_spec.controller.displayed import (
    DisplayedFit,
    DisplayedPreview,
    DisplayedResult,
    DisplayedSearch,
)
from tui_spec.controller.queries import (
    ModelUpdate,
    compute_advice,
    compute_model_update,
    fit_toggled_model,
)
from tui_spec.controller.requests import PostFunction, RequestBroker
from tui_spec.controller.scheduler import QueryScheduler
from tui_spec.controller.variable_list import VariableList, is_plain_column
from tui_spec.controller.work import Pending, Query
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates, Fit
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.study.history import MAX_NOTE_LENGTH
from tui_spec.study.study import Study, StudyState, is_extension

# From this row count, other queries wait until the fit is painted.
LARGE_DATASET_THRESHOLD = 100_000


class Controller(RequestBroker):
    """The state of the explorer. Use it on the UI thread only."""

    def __init__(
        self,
        scheduler: QueryScheduler,
        post: PostFunction,
        study: Study,
        estimates: Estimates,
        column_cache: ColumnMetadataCache,
    ) -> None:
        """`estimates` are those of the current model of `study`."""
        super().__init__(scheduler, post)
        self.dataset, self.study = scheduler.dataset, study
        self.column_names = tuple(self.dataset.columns)
        self.variables = VariableList(study, self.column_names, self.request_column)
        self.marked_terms: tuple[Term, ...] = ()  # selected for a joint test
        self.has_previews = False  # off by default, because each preview is disclosed
        study.state = _add_candidates(study.state)
        self._column_cache = column_cache
        self._displayed_state, self._displayed_estimates = study.state, estimates
        self._previous_displayed_spec: ModelSpec | None = None
        self._guess_replacement: tuple[ModelSpec, ModelSpec] | None = None  # before and after
        self._has_recorded_fit = False
        self._repeat_step: Callable[[], bool] | None = None  # the undo or redo that led here
        self._preview_hashes: set[int] = set()
        self._recorded_searches = WeakSet[DisplayedSearch]()

    @override
    def stop(self) -> None:
        """Stop the engine thread, and let the collector free the dataset."""
        super().stop()
        gc.unfreeze()

    # State and undo

    @property
    def state(self) -> StudyState:
        """The current state, which one undo replaces."""
        return self.study.state

    @property
    def spec(self) -> ModelSpec:
        """The current model."""
        return self.study.state.spec

    @property
    def settings(self) -> AnalysisSettings:
        """The current settings."""
        return self.study.state.settings

    @property
    def previous_spec(self) -> ModelSpec | None:
        """The model that was displayed before the current one, unless it was a discarded guess."""
        displayed_spec = self._displayed_state.spec
        previous = self._previous_displayed_spec if self.spec == displayed_spec else displayed_spec
        return None if (previous, self.spec) == self._guess_replacement else previous

    @property
    def marked_model_terms(self) -> list[Term]:
        """Those of `marked_terms` that are in the current model."""
        return [term for term in self.marked_terms if self.spec.has_term(term)]

    def update_state(self, **fields: Any) -> None:
        """Replace `fields` of the state as one undo step, which is rolled back if the fit fails."""
        self._repeat_step = None
        state = replace(self.state, **fields)
        spec = self._remove_stale_restrictions(state.spec)
        if spec.restrictions != state.spec.restrictions:
            self.emit_event(events.RestrictionsRemoved())
        self.study.push_state(_add_candidates(replace(state, spec=spec)))
        self._start_fit()

    def _remove_stale_restrictions(self, spec: ModelSpec) -> ModelSpec:
        """Return `spec` without stale restrictions. A spec that edits them is left to fail."""
        is_inherited = spec.restrictions == self.spec.restrictions
        return remove_stale_restrictions(spec) if is_inherited else spec

    def validate_spec(self, spec: ModelSpec) -> None:
        """Fit `spec` without changing the state or counting it as tried.

        Raise Pending until the fit is ready, and InputError if it fails.
        """
        spec = self._remove_stale_restrictions(spec)
        self.request_result(Engine.get_estimates, spec, self._fit_settings)

    def apply_spec(self, spec: ModelSpec) -> None:
        """Make `spec` the current model, after `validate_spec`, whose exceptions it raises."""
        self.validate_spec(spec)
        self.update_state(spec=spec)

    def apply_formula(self, spec: ModelSpec) -> None:
        """Apply `spec`, whose formula the user typed, and raise as `validate_spec` does.

        The cursor moves into the model. A variable of interest that the formula removes is unset,
        and an initial guess that it replaces is not a baseline for comparison.
        """
        self.validate_spec(spec)
        previous, settings = self.spec, self.settings
        if _uses_focus(previous, settings) and not _uses_focus(spec, settings):
            settings = replace(settings, focus=None)
        if self.study.is_initial_guess and not self.study.undo_stack:
            if spec == previous:
                self.study.resolve_initial_guess(spec)
            elif not is_extension(spec, previous):
                self._guess_replacement = previous, spec
        self.update_state(spec=spec, settings=settings)
        self.variables.move_cursor_into_model(previous)

    def update_spec(self, **fields: Any) -> None:
        """Replace `fields` of the current model, as `update_state` does."""
        self.update_state(spec=replace(self.spec, **fields))

    def update_settings(self, **fields: Any) -> None:
        """Replace `fields` of the settings, as `update_state` does."""
        self.update_state(settings=replace(self.settings, **fields))

    def toggle_excluded_row(self, row_index: int) -> None:
        """Exclude row `row_index` from the current model, or restore it."""
        self.update_spec(excluded_rows=tuple(sorted({*self.spec.excluded_rows} ^ {row_index})))

    def undo_change(self) -> bool:
        """Go back one state. Return False if there is none."""
        return self._move_in_stack(self.study.undo)

    def redo_change(self) -> bool:
        """Go forward one state. Return False if there is none."""
        return self._move_in_stack(self.study.redo)

    def _move_in_stack(self, step: Callable[[], bool]) -> bool:
        self._repeat_step = step
        if has_moved := step():
            self._start_fit()
        return has_moved

    def _start_fit(self) -> None:
        self.begin_frame()
        self.submit_queries()
        if self._find_rejection():
            # The failure is cached. Roll back after the caller has finished its own changes.
            self.post_callback(self._roll_back_state)
        self.emit_event(events.StateChanged())

    @override
    def _handle_query_result(self, query: Query) -> None:
        self._roll_back_state()
        super()._handle_query_result(query)

    def _find_rejection(self) -> InputError | None:
        if self.state == self._displayed_state:
            return None
        result = self._scheduler.get_result(self._build_fit_queries()[0])
        return result.error if result and isinstance(result.error, InputError) else None

    def _roll_back_state(self) -> None:
        """If the current model cannot be fitted, return to the state that was last displayed."""
        if not (error := self._find_rejection()):
            return
        # Fast typing can leave a state on the undo stack that was never fitted: skip over it.
        if not (self._repeat_step and self._repeat_step()):
            if not self._repeat_step:
                self.study.roll_back_to(self._displayed_state.spec)
            self.study.state = self._displayed_state
            self.emit_event(events.ModelRejected(error))
        self._start_fit()

    # History

    def set_note(self, spec: ModelSpec, note: str) -> None:
        """Attach `note` to `spec`. Raise InputError if it exceeds `MAX_NOTE_LENGTH`."""
        if len(note) > MAX_NOTE_LENGTH:
            raise InputError(
                f"A note holds {MAX_NOTE_LENGTH:,} characters, and this has {len(note):,}."
            )
        self.study.set_note(spec, note)
        self.emit_event(events.StudyEdited())

    def record_search(self, description: str) -> None:
        """Add a completed search to the study's disclosure."""
        self.study.record_search(description)
        self.emit_event(events.StudyEdited())

    def record_displayed(self, results: Iterable[DisplayedResult]) -> None:
        """Count `results`, which a painted frame shows, in the history and the disclosure."""
        for result in results:
            if isinstance(result, DisplayedFit):
                self._record_fit(result.estimates)
            elif isinstance(result, DisplayedPreview):
                if (spec_hash := hash(result.spec)) not in self._preview_hashes:
                    self._preview_hashes.add(spec_hash)
                    self.study.preview_count += 1
            elif result not in self._recorded_searches:
                self._recorded_searches.add(result)
                self.study.record_search(result.description)
                self.emit_event(events.DisplayRecorded())

    @property
    def projected_study(self) -> Study:
        """The study as it will be once the current fit, if ready, is recorded. Do not modify it."""
        if self._is_current_fit_recorded or not (estimates := self._find_current_estimates()):
            return self.study
        snapshot = self.study.create_snapshot()
        snapshot.record_fit(estimates)
        return snapshot

    @property
    def _is_current_fit_recorded(self) -> bool:
        return self._has_recorded_fit and self.spec == self._displayed_state.spec

    def _record_fit(self, estimates: Estimates) -> None:
        is_new = not self._is_current_fit_recorded
        if not self._has_recorded_fit:
            gc.freeze()  # a full collection of the start-up objects would stall a later toggle
        elif is_new:
            self._previous_displayed_spec = self._displayed_state.spec
        self._displayed_state, self._displayed_estimates = self.state, estimates
        if is_new:
            self._has_recorded_fit = True
            self.study.record_fit(estimates)
            self.emit_event(events.DisplayRecorded())

    # Results for the current model

    def request_update(self) -> ModelUpdate:
        """Return the current estimates and their change. Raise Pending until they are ready."""
        if self._find_rejection():
            raise Pending(self.post_callback)  # the rollback is already queued
        return self.request_result(
            compute_model_update, self.spec, self._fit_settings, self.previous_spec
        )

    def request_fit(self) -> Fit:
        """Return the current fit with its diagnostics. Raise Pending until it is ready."""
        return self.request_result(Engine.get_fit, self.spec, self._fit_settings)

    def request_advice(self) -> list[str]:
        """Return the advice on the current model. Raise Pending until it is ready."""
        return self.request_result(compute_advice, self.spec, self.settings, self.previous_spec)

    @property
    def latest_estimates(self) -> Estimates:
        """The current estimates if they are ready, and otherwise those last displayed."""
        return self._find_current_estimates() or self._displayed_estimates

    def _find_current_estimates(self) -> Estimates | None:
        result = self._scheduler.get_result(self._build_fit_queries()[0])
        return result.value.estimates if result and result.value else None

    @property
    def _fit_settings(self) -> AnalysisSettings:
        """The settings that affect a fit, so that changing the others keeps the cached result."""
        return AnalysisSettings(self.settings.level, self.settings.criteria)

    def _build_fit_queries(self) -> list[Query]:
        spec, settings = self.spec, self._fit_settings
        return [
            Query(compute_model_update, spec, settings, self.previous_spec),
            Query(Engine.get_fit, spec, settings),
        ]

    # Column metadata

    def request_columns(self, names: Sequence[str]) -> list[ColumnMetadata]:
        """Return the metadata of the columns `names`. Raise Pending until all are parsed."""
        cached = self._column_cache.by_name
        if any(name not in cached for name in names):
            self.request_result(load_column_metadata, self._column_cache, tuple(names))
        return [cached[name] for name in names]

    def request_column(self, name: str) -> ColumnMetadata:
        """Return the metadata of the column `name`. Raise Pending until it is parsed."""
        return self._column_cache.by_name.get(name) or self.request_columns([name])[0]

    def request_available_columns(self, names: Sequence[str]) -> dict[str, ColumnMetadata]:
        """Return the metadata of those of `names` that are parsed, and request the others."""
        with suppress(Pending, InputError):
            self.request_columns(names)
        cached = self._column_cache.by_name
        return {name: cached[name] for name in names if name in cached}

    # Frames

    @property
    def is_large_dataset(self) -> bool:
        """Whether queries other than the fit are too slow for a frame to wait for them."""
        return self.dataset.row_count >= LARGE_DATASET_THRESHOLD

    def begin_frame(self) -> None:
        """Discard the requests of the last frame, and require the fit of the current model."""
        self._required, self._prefetched = self._build_fit_queries(), []

    def end_frame(self) -> None:
        """Complete the requests of a frame. `submit_queries` then hands them over."""
        fit_queries = self._build_fit_queries()
        if self._has_results(fit_queries):
            with suppress(Pending):
                if term := self.variables.request_usable_cursor_term():
                    # The likeliest next key toggles the term at the cursor.
                    toggle = Query(fit_toggled_model, self.spec, self._fit_settings, term)
                    self._prefetched.insert(0, toggle)
        elif self.is_large_dataset:
            self._required, self._prefetched = fit_queries, []


def _uses_focus(spec: ModelSpec, settings: AnalysisSettings) -> bool:
    """Return whether a term of `spec` reads a column of the variable of interest."""
    names = set(settings.focus.columns if settings.focus else ())
    return any(names.intersection(term.columns) for term in spec.terms)


def _add_candidates(state: StudyState) -> StudyState:
    """Return `state` with each derived term of its model listed, so that it can be toggled."""
    interacted_effects = (term for term in state.spec.absorbed if len(term.factors) > 1)
    derived = (t for t in (*state.spec.terms, *interacted_effects) if not is_plain_column(t))
    return replace(state, candidates=deduplicate_terms([*state.candidates, *derived]))
