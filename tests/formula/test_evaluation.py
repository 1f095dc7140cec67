import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from tests.formula.support import evaluate_all_rows
from tui_spec.formula.terms import parse_filter
from tui_spec.readers.loading import load_dataset


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b^2", [0, 144, 0, 1, 1, 0]),
        ("-a^2 + 2^b^0", [1, -2, -7, -14, nan, -2]),
        ("a/c/2", [0.25, 0.5, nan, 2, nan, -0.2]),
        ("a^0", [1, 1, 1, 1, nan, 1]),
        ("log(b)*0", [nan, 0, nan, 0, 0, nan]),
        ("exp(1000*b)", [1, nan, 1, nan, nan, 1]),
        ("1 < a <= 3", [0, 1, 1, 0, nan, 0]),
        ("a > 3 or b == 1", [0, 0, 0, 1, 1, 0]),
        ("a > 3 & b == 0", [0, 0, 0, 0, 0, 0]),
        ("not a in [1, -2, c]", [0, 0, 1, 1, nan, 0]),
        ("missing(g) | missing(c)", [0, 0, 1, 1, 0, 0]),
        ("g not in ('West', 'a \"b\"]')", [0, 1, 0, nan, 0, 1]),
        ("coded == 'high' and coded == 2", [0, 1, 0, 1, 0, 1]),
        ("date == 2001", [0, 1, 1, 1, 1, 0]),
        ("2001 <= date <= 2001", [0, 1, 1, 1, 1, 0]),
        ("date > '2001Q1'", [0, 0, 0, 1, 1, 1]),
        ("date != '2001-12'", [1, 1, 1, 1, 0, 1]),
        ("date in [2000, '2001-03-31']", [1, 0, 1, 0, 0, 0]),
    ],
)
def test_expression_evaluates_to_expected_values(dataset, text, expected):
    np.testing.assert_array_equal(evaluate_all_rows(parse_filter(text, dataset), dataset), expected)


def test_long_sum_keeps_peak_memory_below_ten_columns():
    dataset = load_dataset(pd.DataFrame({"x": np.ones(50_000)}))
    expression = parse_filter(" + ".join(["2*x"] * 300), dataset)
    tracemalloc.start()
    total = evaluate_all_rows(expression, dataset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total[0] == 600 and peak < 10 * total.nbytes
