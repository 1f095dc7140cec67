import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset
from tui_spec.study.study import Study, StudyState


class StudySession:
    """Updates a Study as the explorer does, without a user interface."""

    def __init__(self, source, formula="y ~ x", **load_arguments):
        self.dataset = load_dataset(source, **load_arguments)
        self.engine = Engine(self.dataset)
        self.study = Study(StudyState(self.build_spec(formula)))
        self.fit_model(self.study.state.spec)

    def build_spec(self, formula, **options):
        return build_spec(self.dataset, formula, **options)

    def update_state(self, **changes):
        self.study.push_state(StudyState(**vars(self.study.state) | changes))

    def fit_model(self, model, **options):
        spec = self.build_spec(model, **options) if isinstance(model, str) else model
        self.update_state(spec=spec)
        self.study.record_fit(self.engine.get_estimates(spec))
        return spec


@pytest.fixture(scope="session")
def create_session():
    return StudySession


@pytest.fixture
def csv_path(tmp_path):
    """A CSV file of 40 rows, with the columns y, x, z, w and region."""
    rng = np.random.default_rng(6)
    frame = pd.DataFrame(rng.normal(size=(40, 4)).round(4) + 5, columns=list("yxzw")).round(4)
    frame["region"] = rng.choice(["north", "south", "west"], 40)
    frame.loc[[3, 17], "z"] = np.nan
    (tmp_path / "project").mkdir()
    frame.to_csv(path := tmp_path / "project" / "data.csv", index=False)
    return path


@pytest.fixture
def session(csv_path):
    return StudySession(csv_path)


@pytest.fixture
def fixture_directory(tmp_path):
    """A copy of the committed studies and their data."""
    return shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "fixtures")
