import pytest

from tui_spec.presentation.labels import apply_labels, get_column_labels
from tui_spec.readers.loading import load_dataset


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("log(x)", "log(Pay)"),
        ("x^2:g[x]", "Pay² × Region [x]"),
        ("`a b`:x^2.5", "a b × Pay^2.5"),
        ('I(g == "x")', 'I(Region == "x")'),
        ("(intercept)", "(intercept)"),
        ("x^3", "Cube"),
    ],
)
def test_apply_labels_replaces_only_column_names(name, expected):
    assert apply_labels(name, {"x": "Pay", "g": "Region", "log": "Wood", "x^3": "Cube"}) == expected


def test_duplicate_labels_are_made_distinct():
    assert (
        len(set(get_column_labels(load_dataset("edu_inc"), ["xtra_x5", "xtra_x6"]).values())) == 2
    )
