"""Construction of an engine and a model specification for tests."""

from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


def build_engine_and_spec(data, formula, **options):
    engine = Engine(load_dataset(data))
    return engine, build_spec(engine.dataset, formula, **options)
