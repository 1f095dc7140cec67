"""Selects the model that an opened study starts with."""

from dataclasses import replace
from itertools import islice

from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.study.study import Study

_MAX_FALLBACK_MODELS = 200


def fit_initial_model(engine: Engine, study: Study) -> tuple[str, ...]:
    """Fit the model of `study`, or else make current the latest in its history that can be fitted.

    Return a warning if the model was replaced, and raise InputError if none can be fitted. Changed
    data can empty a filter, and a crash can leave an autosave of a model that was not yet rejected.
    """
    state, first_error = study.state, None
    recent_specs = (entry.spec for entry in reversed(study.history.values()))
    for spec in (state.spec, *islice(recent_specs, _MAX_FALLBACK_MODELS)):
        try:
            engine.get_fit(spec, state.settings)
        except InputError as error:
            first_error = first_error or error
            continue
        if first_error is None:
            return ()
        study.state = replace(state, spec=spec)
        return (
            f"The saved model, {state.spec.formula}, cannot be fitted. {first_error} "
            "The latest model that can be fitted is shown instead.",
        )
    raise InputError(f"The study's model cannot be fitted to {engine.dataset.name}. {first_error}")
