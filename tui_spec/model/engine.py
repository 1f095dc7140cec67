"""The one entry point to results, shared by the explorer, the commands and the Python API."""

import threading
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

from tui_spec.compute.executor import Executor, LocalExecutor
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.derived_columns import DerivedColumnResolver
from tui_spec.model.diagnostics.suite import compute_diagnostics
from tui_spec.model.estimators.base import FittedModel
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.estimators.registry import ESTIMATORS, fit_spec
from tui_spec.model.results import Diagnostics, Estimates, Fit
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


class Engine:
    """Owns the caches of `dataset`. They are not thread-safe, so one thread owns the engine.

    The owner is the first thread that uses it, until that thread ends. A call from another thread
    raises RuntimeError.
    """

    def __init__(self, dataset: Dataset, executor: Executor | None = None) -> None:
        self.dataset = dataset
        self.executor = executor or LocalExecutor(dataset)
        self.context = ModelContext(self.executor)
        self.derived_columns = DerivedColumnResolver(self.context)
        self._owner: threading.Thread | None = None
        self._models: WeakValueDictionary[ModelSpec, FittedModel] = WeakValueDictionary()
        # These retain columns, beyond the cache's capacity, for the next model on the same frame.
        self._current_model: FittedModel | None = None
        self._diagnostic_columns: dict[Hashable, list[object]] = {}

    def get_model(self, spec: ModelSpec) -> FittedModel:
        """Return `spec` fitted. Raise InputError if it cannot be estimated."""
        self._assert_owner()
        model = self._models[spec] = self._models.get(spec) or fit_spec(self.context, spec)
        return model

    def get_ols_model(self, spec: ModelSpec) -> OlsModel:
        """Return `spec` fitted, for an analysis of least squares. Raise InputError for others."""
        if isinstance(model := self.get_model(spec), OlsModel):
            return model
        raise InputError(f"This applies to OLS only, not to {ESTIMATORS[spec.estimator].label}.")

    def get_current_model(self, spec: ModelSpec) -> FittedModel:
        """Return `get_model(spec)`, and keep its columns in memory until the next call."""
        model = self._current_model = self.get_model(spec)
        if model.frame.key not in self._diagnostic_columns:
            self._diagnostic_columns.clear()
        return model

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the small result cached under `key`, calling `compute` on a miss."""
        self._assert_owner()
        return self.context.results.get_or_compute(key, compute)

    def get_estimates(
        self, spec: ModelSpec, settings: AnalysisSettings = AnalysisSettings()
    ) -> Estimates:
        """Return the estimates of `spec` under `settings`. Raise InputError as `get_model` does."""
        return self.get_or_compute(
            ("estimates", spec, settings.level, settings.criteria),
            lambda: self.get_current_model(spec).build_estimates(settings),
        )

    def get_fit(self, spec: ModelSpec, settings: AnalysisSettings = AnalysisSettings()) -> Fit:
        """Return `get_estimates(spec, settings)` with the diagnostics."""
        estimates = self.get_estimates(spec, settings)
        diagnostics = self.get_or_compute(("diagnostics", spec), lambda: self._diagnose(spec))
        return ESTIMATORS[spec.estimator].fit_type(**vars(estimates), **vars(diagnostics))

    def _diagnose(self, spec: ModelSpec) -> Diagnostics:
        model = self.get_current_model(spec)
        diagnostics = compute_diagnostics(model)
        self._diagnostic_columns = {model.frame.key: model.frame.retained_descriptions}
        return diagnostics

    def _assert_owner(self) -> None:
        thread = threading.current_thread()
        if self._owner is not thread:
            if self._owner is not None and self._owner.is_alive():
                raise RuntimeError(
                    f"The engine is owned by thread {self._owner.name!r}, not {thread.name!r}."
                )
            self._owner = thread
