import pytest

from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.stale_restrictions import remove_stale_restrictions
from tui_spec.formula.terms import parse_term


@pytest.mark.parametrize(
    ("term", "expected_indices"), [("x", [1, 2]), ("region", [0, 2]), ("v:d", [0, 1])]
)
def test_restriction_is_removed_with_its_term(term, expected_indices):
    engine, spec = build_engine_and_spec(
        make_confounded_data(),
        "y ~ x + z + region + d:v",
        restrict=["x + z = 1", "region[West] = z", "v:d = intercept"],
    )
    actual = remove_stale_restrictions(spec.toggle_term(parse_term(term, engine.dataset)))
    assert actual.restrictions == tuple(spec.restrictions[index] for index in expected_indices)
