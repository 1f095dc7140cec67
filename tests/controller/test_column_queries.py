"""The queries that read per-row values."""

import numpy as np
import pandas as pd
import pytest

from tui_spec.controller import column_queries
from tui_spec.controller.column_queries import RowFilter
from tui_spec.data.column_summary import ValueRange
from tui_spec.formula.expression import build_name
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


@pytest.fixture
def engine(partition_count):
    frame = pd.DataFrame({"y": [1.0, 4, 2, 8, 5], "x": [-3, np.nan, 1 / 3, np.nan, 5]})
    return Engine(load_dataset(frame.assign(g=[*"abbbc"])))


def test_cell_block_has_short_and_exact_texts(engine):
    blocks = column_queries.read_cell_blocks(engine, ("x", "g"), 0, 3)
    assert blocks["x"].short_texts == ("−3", "·", "0.333333")
    assert blocks["x"].exact_texts == ("-3", "", "0.3333333333333333")
    assert blocks["g"].is_categorical and blocks["g"].short_texts == ("a", "b", "b")
    assert column_queries.read_cell_blocks(engine, ("y",), 4, 64)["y"].short_texts == ("5",)


def test_cell_texts_follow_the_order_of_the_indices(engine):
    assert column_queries.read_cell_texts(engine, "g", (4, 0)) == ("c", "a")


def test_sample_rows_and_count_omit_rows_with_missing_values(engine):
    spec = build_spec(engine.dataset, "y ~ x")
    assert list(column_queries.find_sample_rows(engine, spec, 1, 64)) == [2, 4]
    assert column_queries.count_sample_rows(engine, spec) == 3


def test_missing_values_do_not_count_as_repeated(engine):
    assert not column_queries.has_repeated_values(engine, "x")
    assert column_queries.has_repeated_values(engine, "g")


def test_summary_uses_filtered_rows_and_category_labels(engine):
    row_filter = RowFilter.from_spec(build_spec(engine.dataset, "y ~ 1", where="y > 1"))
    summary = column_queries.summarize_column(engine, "g", row_filter)
    assert (summary.row_count, summary.most_frequent_labels) == (4, (("b", 3), ("c", 1)))


def test_value_range_uses_filtered_rows(engine):
    def find_range(where):
        row_filter = RowFilter.from_spec(build_spec(engine.dataset, "y ~ 1", where=where))
        return column_queries.find_value_range(engine, build_name("x"), row_filter)

    assert find_range(None) == ValueRange(2, -3, 5)
    assert find_range("y > 1") == ValueRange(2, 1 / 3, 5)
    assert np.isnan(find_range("y > 9").minimum)


def test_row_filters_of_models_with_different_terms_are_equal(engine):
    first, second = (build_spec(engine.dataset, text, where="y > 1") for text in ("y ~ x", "x ~ g"))
    assert RowFilter.from_spec(first) == RowFilter.from_spec(second)
