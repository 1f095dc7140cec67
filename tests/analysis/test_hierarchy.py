import pytest

from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.hierarchy import list_higher_order_terms
from tui_spec.formula.terms import parse_term


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("educ", ["educ^2", "educ:female", "educ:female:married"]),
        ("female:educ", ["educ:female:married"]),
        ("educ^2", []),
        ("exper", []),
    ],
)
def test_higher_order_terms_contain_every_factor(term, expected):
    engine, spec = build_engine_and_spec(
        "wage1", "wage ~ educ + educ^2 + educ:female + educ:female:married + log(exper)"
    )
    actual = list_higher_order_terms(parse_term(term, engine.dataset), spec.terms)
    assert list(map(str, actual)) == expected
