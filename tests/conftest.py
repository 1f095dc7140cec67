import os
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture
def shared():
    """The reference data beside the checkout, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is not on this machine")
    return SHARED


@pytest.fixture(autouse=True)
def isolate_state_directory(tmp_path_factory, monkeypatch):
    """Keep autosaves and the list of recent files out of the user's state directory."""
    monkeypatch.setenv("TUI_SPEC_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(params=[1, 7], ids=["1 partition", "7 partitions"])
def partition_count(request, monkeypatch):
    """Run a test on one partition, and again on seven with each task and result pickled."""
    from tui_spec.compute.executor import LocalExecutor

    class PicklingExecutor(LocalExecutor):
        def __init__(self, dataset):
            source = replace(dataset.source, partition_count=request.param)
            super().__init__(replace(dataset, source=source))

        def run_pass(self, tasks):
            results = super().run_pass(pickle.loads(pickle.dumps(tasks)))
            return pickle.loads(pickle.dumps(results))

    if request.param > 1:
        monkeypatch.setattr("tui_spec.model.engine.LocalExecutor", PicklingExecutor)
    return request.param
