"""Seeded random keys through every screen. TUI_SPEC_FUZZ sets the number of seeds."""

import os
import random
import threading

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.tui.app_driver import run_explorer
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.readers.raw_table import LazyColumns

SEED_COUNT = int(os.environ.get("TUI_SPEC_FUZZ", "1"))
KEYS = [
    *"ytcfwiluU/sd!R,z?eaWT12345[]g*rmJ=LpXHCbhnSOxvPK<>.:0o",
    *["space", "down", "enter", "escape"] * 9,
    *["up", "left", "right", "tab", "home", "end", "pagedown", "delete", "ctrl+p"] * 2,
]
INPUT_TEXTS = ["x", "g", "year", "unit", "x > 0", "x = z", " + log(z)", "1e300", "-1", "`", "2"]
SIZES = [(80, 24), (80, 24), (200, 60), (120, 40), (50, 14), (12, 5)]


def make_edge_case_data(rng):
    row_count = 48
    data = pd.DataFrame(rng.standard_normal((row_count, 3)), columns=["y", "x", "z"])
    data["unit"], data["year"] = np.divmod(np.arange(row_count), 6)
    data["g"] = rng.choice(["a", "[b]", "\x1b[2J", None], row_count)
    data["incomplete"] = data.x.where(rng.random(row_count) < 0.5) + data.z
    data["one"], data["none"], data["twice"] = 1.0, np.nan, 2 * data.x
    data["huge"], data["tiny"], data["w"] = data.z * 1e300, data.z * 1e-40, rng.random(row_count)
    data["infinite"] = np.where(data.x > 1, np.inf, data.y**2)
    data["date"] = pd.date_range("2001-01-01", periods=row_count, freq="MS")
    return data


DATA_FACTORIES = {
    "edge cases": make_edge_case_data,
    "two rows": lambda rng: make_edge_case_data(rng).head(2),
    "repeated names": lambda rng: make_edge_case_data(rng).rename(columns={"z": "x", "w": ""}),
    "wagepan": lambda rng: "wagepan",
    "phillips": lambda rng: "phillips",
    "bwght": lambda rng: "bwght",
}


def record_ui_thread_column_access(monkeypatch):
    """Return a list that receives the name of each column that the UI thread accesses."""
    names, get_column = [], LazyColumns.__getitem__

    def record_access(columns, name):
        if threading.current_thread() is threading.main_thread():
            names.append(name)
        return get_column(columns, name)

    monkeypatch.setattr(LazyColumns, "__getitem__", record_access)
    return names


@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("name", DATA_FACTORIES)
def test_random_keys_cause_no_fault_and_no_wrong_estimate(name, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ui_thread_columns = record_ui_thread_column_access(monkeypatch)
    random_source = random.Random(f"{name} {seed}")
    with run_explorer(DATA_FACTORIES[name](np.random.default_rng(seed))) as screen:
        for _ in range(70):
            if random_source.random() < 0.05:
                screen.resize_terminal(*random_source.choice(SIZES))
            view = screen.context.focused_view
            if view.initial_text is not None and random_source.random() < 0.6:
                screen.type_ahead([random_source.choice(INPUT_TEXTS)], "enter")
            else:
                screen.type_ahead(
                    *random_source.choices(KEYS, k=random_source.choice([1, 1, 2, 5]))
                )
            assert screen.app.is_running
        assert not ui_thread_columns
        controller = screen.controller
        uncached = Engine(controller.dataset).get_estimates(controller.latest_estimates.spec)
        for actual, expected in zip(
            controller.latest_estimates.coefficients, uncached.coefficients, strict=True
        ):
            assert actual.estimate == pytest.approx(expected.estimate, rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("formula", ["y ~ huge", "one ~ x", "none ~ x", "y ~ x + none"])
def test_error_for_unfittable_model_names_the_column(formula):
    column_name = next(word for word in formula.split() if len(word) > 1)
    with pytest.raises(InputError, match=column_name):
        tui_spec.fit(make_edge_case_data(np.random.default_rng(0)), formula)
