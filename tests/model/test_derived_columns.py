import numpy as np
import pandas as pd
import pytest

from tests.model.support import make_panel_data
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.readers.loading import load_dataset


@pytest.fixture(scope="module")
def data():
    data = make_panel_data(3_000)
    return data.assign(
        lz=np.log(data.z).astype(np.float32),
        ksq=data.k**2,
        rare=np.log(data.x).where(data.index.isin([5, 6, 7, 9])),
        almost=np.log(data.v.abs() + 1).where(data.index != 1_234, 7),
        source=data.v.abs() + 1,
        some_d=data.d.where(data.k > 0),
        zero=0,
        one=1,
    )


@pytest.mark.parametrize(
    ("column", "definition"),
    [("lz", "log(z)"), ("ksq", "k^2"), ("rare", "log(x)")]
    + [(name, name) for name in ("almost", "d", "some_d", "zero", "one", "g", "z")],
)
def test_log_and_square_columns_are_resolved(data, column, definition):
    assert (
        str(Engine(load_dataset(data)).derived_columns.resolve_expression(build_name(column)))
        == definition
    )


def test_outcome_transforms_are_detected_but_lags_are_not(data):
    dataset = load_dataset(data)
    is_derived = Engine(dataset).derived_columns.is_derived_from_outcome
    actual = [
        is_derived(parse_term(t, dataset), build_name("lz")) for t in ("z^2", "z:x", "lag(z)", "x")
    ]
    assert actual == [True, True, False, False]


def test_wide_file_candidates_need_a_matching_name():
    data = pd.DataFrame(np.random.default_rng(0).random((9, 400))).add_prefix("v")
    resolver = Engine(
        load_dataset(data.assign(logv7=np.log(data.v7), other=np.log(data.v8)))
    ).derived_columns
    assert [str(resolver.resolve_expression(build_name(name))) for name in ("logv7", "other")] == [
        "log(v7)",
        "other",
    ]
