"""Loads the data of an OpenRequest and fits its first model, off the UI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tui_spec.analysis.default_formula import infer_default_formula
from tui_spec.analysis.restriction_input import build_restricted_spec
from tui_spec.controller.column_queries import ColumnMetadataCache, load_column_metadata
from tui_spec.controller.controller import Controller
from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.persistence import PersistenceController
from tui_spec.controller.requests import PostFunction
from tui_spec.controller.scheduler import QueryScheduler
from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates
from tui_spec.model.spec.options import SettingsOptions, SpecOptions, resolve_options
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.readers.context import ReadProgressCallback
from tui_spec.readers.loading import load_bundled_dataset
from tui_spec.study.initial_model import fit_initial_model
from tui_spec.study.opening import open_data_or_study
from tui_spec.study.recent_files import add_recent_file
from tui_spec.study.storage import OpenedStudy, rebind_study
from tui_spec.study.study import Study, StudyState


@dataclass(frozen=True)
class LoadedSession:
    """A study whose model is fitted, and the running scheduler that fitted it."""

    scheduler: QueryScheduler
    study: Study
    estimates: Estimates
    column_cache: ColumnMetadataCache
    warnings: Sequence[str]  # how the data differs from the data that the study was saved with

    def create_controllers(self, post: PostFunction) -> tuple[Controller, PersistenceController]:
        """Return the controllers of the session. Call this on the UI thread."""
        controller = Controller(self.scheduler, post, self.study, self.estimates, self.column_cache)
        return controller, PersistenceController(controller, self.warnings)


def load_session(request: OpenRequest, progress: ReadProgressCallback) -> LoadedSession:
    """Return the session of `request`. Raise InputError if it cannot be read or fitted."""
    dataset, opened = _load_data(request, progress)
    progress("Fitting the first model", None)
    scheduler = QueryScheduler(dataset)
    try:
        session = scheduler.run_blocking(partial(_fit_first_model, scheduler, request, opened))
    except BaseException:
        scheduler.stop()
        raise
    if session.study.path or (dataset.location and not dataset.catalog_entry):
        add_recent_file(session.study.path or Path(dataset.location))
    return session


def _load_data(
    request: OpenRequest, progress: ReadProgressCallback
) -> tuple[Dataset, OpenedStudy | None]:
    if request.is_bundled:
        return load_bundled_dataset(str(request.data), ReadOptions(), progress), None
    dataset, opened = open_data_or_study(
        request.data, request.options, has_formula=bool(request.formula), progress=progress
    )
    if request.previous_work and not opened:
        opened = rebind_study(*request.previous_work, dataset)
    return dataset, opened


def _fit_first_model(
    scheduler: QueryScheduler, request: OpenRequest, opened: OpenedStudy | None, engine: Engine
) -> LoadedSession:
    if opened:
        study, warnings = opened.study, opened.warnings + fit_initial_model(engine, opened.study)
    else:
        study, warnings = _create_study(engine, request), ()
    spec, column_cache = study.state.spec, ColumnMetadataCache()
    engine.get_fit(spec, study.state.settings)
    names = (*spec.outcome.columns, *(name for term in spec.terms for name in term.columns))
    load_column_metadata(engine, column_cache, names)
    estimates = engine.get_estimates(spec, study.state.settings)
    return LoadedSession(scheduler, study, estimates, column_cache, warnings)


def _create_study(engine: Engine, request: OpenRequest) -> Study:
    dataset, formula, entry = engine.dataset, request.formula, engine.dataset.catalog_entry
    settings = AnalysisSettings(**resolve_options(request.options, SettingsOptions))
    options = resolve_options(request.options, SpecOptions)
    if entry is None:
        spec = build_restricted_spec(
            engine, formula or infer_default_formula(engine).formula, **options
        )
        return Study(StudyState(spec, settings), is_initial_guess=not formula)
    if entry.time and not options["time"]:
        options["time"], options["panel"] = entry.time, options["panel"] or entry.panel
    if not formula:
        focus = parse_term(entry.focus, dataset) if entry.focus else None
        settings = replace(settings, purpose=entry.purpose, focus=focus)
    spec = build_restricted_spec(engine, formula or entry.formula, **options)
    candidates = tuple(parse_term(text, dataset) for text in entry.candidates)
    return Study(StudyState(spec, settings, candidates))
