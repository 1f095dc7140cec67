"""Any text either raises InputError, or parses to a value whose canonical text round-trips."""

import os

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.formula.support import evaluate_all_rows
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import parse_restrictions
from tui_spec.formula.terms import parse_filter, parse_formula

pytestmark = pytest.mark.filterwarnings("error")
DETERMINISTIC_SETTINGS = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 250)),
    derandomize=True,
    deadline=None,
    database=None,
)

NAMES = ["a", "b", "c", "g", "date", "coded", "`GDP per head`", "`in`", "`2014`", "notes"]
LITERALS = ["0", "1", "2", "2.5", "2001", "1e300", "1e-320", "'West'", '"2001Q1"', "'low'", "true"]
OPERATORS = ["+", "-", "*", "/", ":", "^", "==", "!=", "<", ">=", " and ", "|"]
TEMPLATES = [
    f"{function}({{}})" for function in ("log", "I", "C", "num", "lag", "diff", "missing", "Q")
]
TEMPLATES += ["({})", "-{}", "not {}", "{}[West]", "{}['a]']", "{} in [1, 2001]", "C({}, base=2)"]

leaves = st.sampled_from(NAMES * 3 + LITERALS + ["(intercept)"])
expressions = st.recursive(
    leaves,
    lambda children: (
        st.builds(str.format, st.sampled_from(TEMPLATES), children)
        | st.tuples(children, st.sampled_from(OPERATORS), children).map("".join)
    ),
    max_leaves=6,
)
tokens = st.sampled_from(
    [*NAMES, *LITERALS, *OPERATORS, *"()[],.~`'\"\\ ", "log(", "C(", "Treatment("]
)
token_sequences = st.lists(tokens | st.text(max_size=2), max_size=8).map("".join)
texts = st.one_of(expressions, expressions.map("{}".format), token_sequences)


@DETERMINISTIC_SETTINGS
@given(outcome=st.sampled_from(["y", "log(y)", "-y"]), terms=texts, effects=st.none() | texts)
def test_formula_round_trips_or_raises_input_error(dataset, outcome, terms, effects):
    try:
        parsed = parse_formula(
            f"{outcome} ~ {terms}" + (f" | {effects}" if effects else ""), dataset
        )
    except InputError as error:
        assert "\x1b" not in str(error)
    else:
        assert parse_formula(parsed.formula, dataset) == parsed


@DETERMINISTIC_SETTINGS
@given(text=texts)
@example(text="I(coded)")
def test_filter_round_trips_or_raises_input_error(dataset, text):
    try:
        parsed = parse_filter(text, dataset)
    except InputError as error:
        assert "\x1b" not in str(error)
    else:
        assert parse_filter(str(parsed), dataset) == parsed
        values = evaluate_all_rows(
            parsed, dataset, lambda expr, periods: np.ones(dataset.row_count)
        )
        assert values.shape == (6,) and values.dtype == float and not np.isinf(values).any()


@DETERMINISTIC_SETTINGS
@given(text=texts)
def test_restriction_round_trips_or_raises_input_error(dataset, text):
    try:
        parsed = parse_restrictions(text, dataset)
    except InputError as error:
        assert "\x1b" not in str(error)
    else:
        assert parse_restrictions(" and ".join(map(str, parsed)), dataset) == parsed
