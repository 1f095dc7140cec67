"""Loading a request and fitting its first model."""

import threading

import pandas as pd
import pytest

from tests.controller.support import open_session
from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.opening import load_session
from tui_spec.data.catalog import load_catalog
from tui_spec.errors import InputError


def test_bundled_dataset_supplies_formula_time_and_panel():
    with open_session("wagepan", None) as session:
        spec, entry = session.controller.spec, load_catalog()["wagepan"]
        assert (spec.time_spec.time, spec.time_spec.panel) == (entry.time, entry.panel)
        assert not session.controller.study.is_initial_guess


def test_dataframe_without_formula_opens_on_a_guess():
    with open_session(pd.read_csv(load_catalog()["food"].path), None) as session:
        assert session.controller.study.is_initial_guess


def test_options_apply_to_first_model():
    with open_session(se="hc1", where="female == 1", level=0.9) as session:
        estimates = session.display_fit()
        assert (estimates.nobs, estimates.level, estimates.spec.covariance.kind) == (
            252,
            0.9,
            "hc1",
        )


def test_unfittable_formula_raises_and_stops_engine_thread():
    threads_before = set(threading.enumerate())
    with pytest.raises(InputError, match="edcu"):
        load_session(OpenRequest("wage1", "wage ~ edcu"), lambda stage, fraction: None)
    assert "engine" not in {thread.name for thread in set(threading.enumerate()) - threads_before}


@pytest.mark.parametrize(
    ("data", "expected"),
    [("-", "standard input"), ("a/b.csv", "b.csv"), (pd.DataFrame(), "the DataFrame")],
)
def test_display_name(data, expected):
    assert OpenRequest(data).display_name == expected
