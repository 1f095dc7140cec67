import pytest

from tui_spec.errors import InputError
from tui_spec.formula.restrictions import (
    is_reference_within_term,
    is_term_reference,
    parse_reference,
    parse_restrictions,
)
from tui_spec.formula.terms import (
    find_matching_terms,
    parse_filter,
    parse_formula,
    parse_term,
    parse_terms,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("np.log(y)~I(a**2)+ln(b)", "log(y) ~ a^2 + log(b)"),
        ("y ~ a*b*c - a:b:c", "y ~ a + b + c + a:b + a:c + b:c"),
        ("y ~ (a + b):c + c:a", "y ~ a:c + b:c"),
        ("y ~ a:a + b:b^2:b", "y ~ a^2 + b^4"),
        ("y ~ a - 1", "y ~ 0 + a"),
        ("y ~ 1", "y ~ 1"),
        ("y ~ I(a/1000) + I(-a^2) + I(3 <= a)", "y ~ I(a/1000) + I(-a^2) + I(3 <= a)"),
        ("y ~ factor(b) + C(g) + num(coded)", "y ~ C(b) + g + num(coded)"),
        ("y ~ C(g, Treatment('West')) + C(a, base=-2)", 'y ~ C(g, base="West") + C(a, base=-2)'),
        ("y ~ Q('GDP per head') + `Solar.R` + `in`", "y ~ `GDP per head` + Solar.R + `in`"),
        ("y ~ origin + notes + `gro\u0308ße`", "y ~ origin + notes + größe"),
        ("y ~ lag(a, 1) + lag(log(a), 2)", "y ~ lag(a) + lag(log(a), 2)"),
        ("y ~ 0 + a | g^b + C(c) + I(a^b)", "y ~ a | g:b + c + I(a^b)"),
    ],
)
def test_formula_has_canonical_text(dataset, text, expected):
    assert parse_formula(text, dataset).formula == expected


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        ("y ~ orign", "no column named orign. Did you mean origin"),
        ("y ~ a origin", "'origin' was not expected.*backticks"),
        ("y ~ 2014", "write `2014`"),
        ("y + a", "needs a ~"),
        ("y ~ log(a", "closing bracket"),
        ("y ~ `a", "never closed"),
        ("y ~ a/b", r"inside I\(...\): I\(a/b\)"),
        ("y ~ a - b", "cannot remove"),
        ("y ~ log(g)", "g holds text"),
        ("y ~ log()", "log needs an argument"),
        ("y ~ C()", "C needs an argument"),
        ("y ~ lag(a, 0.5)", "whole number"),
        ("y ~ C(a, base=-(-1))", "a column and a base"),
        ("y ~ C(g, base='Wset')", "no category 'Wset'. Did you mean West"),
        ("y ~ a | b | c", r"one \|"),
        ("y ~ I(a*1e999)", "too large"),
        ("y ~ " + "-" * 60 + "a", "nested more than 50"),
    ],
)
def test_invalid_formula_is_rejected(dataset, text, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        parse_formula(text, dataset)


@pytest.mark.parametrize(
    "template",
    [
        "{}(a)",
        "{}()",
        "{}(a, k=2)",
        "log({}(nothing))",
        "{}(a)[1]",
        "I({}('x').y)",
        "I(g == {}(a))",
        "lag(a, {}(1))",
        "C(g, {}(1))",
    ],
)
def test_error_names_unknown_function(dataset, template):
    with pytest.raises(InputError) as error_info:
        parse_formula(f"y ~ {template.format('poly')}", dataset)
    assert "poly" in str(error_info.value).splitlines()[0]


def test_error_caret_points_at_invalid_token(dataset):
    with pytest.raises(InputError) as error_info:
        parse_formula("y ~ " + "a + " * 30 + "log(wrong)", dataset)
    excerpt, caret = str(error_info.value).splitlines()[1:]
    assert excerpt[caret.index("^") :] == "wrong)"


def test_error_does_not_contain_escape_sequence(dataset):
    with pytest.raises(InputError) as error_info:
        parse_formula("y ~ `\x1b[2J`", dataset)
    assert "\x1b" not in str(error_info.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a", ["a = 0"]),
        ("a = b = 1", ["a - b = 0", "b = 1"]),
        ("2*(a - 1) + b/4 == a and _cons = 3", ["a + 0.25*b = 2", "(intercept) = 3"]),
        ("np.log(a) + I(b**2) = 1", ["log(a) + b^2 = 1"]),
        ("C(g)[T.West]:a = g['East']", ["g[West]:a - g[East] = 0"]),
        ("C(a^2)[4]", ["I(a^2)[4] = 0"]),
    ],
)
def test_restrictions_have_canonical_text(dataset, text, expected):
    assert list(map(str, parse_restrictions(text, dataset))) == expected


@pytest.mark.parametrize(
    ("text", "message_pattern"),
    [
        ("a*b = 1", "not linear"),
        ("a > 1", "an equation"),
        ("a = a", "no coefficient"),
        ("a/0", "zero"),
    ],
)
def test_invalid_restriction_is_rejected(dataset, text, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        parse_restrictions(text, dataset)


@pytest.mark.parametrize(
    "text", ["coded", "I(coded)", "coded^1", "Q('coded')", "num(y)", "a > 0 and not I(coded)"]
)
def test_column_coded_from_one_is_rejected_as_condition(dataset, text):
    with pytest.raises(InputError, match="never 0"):
        parse_filter(text, dataset)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("b", ["b"]), ("C(b)", ["C(b)"]), ("c:a", ["a:C(c, base=2)"]), ("a", [])],
)
def test_find_matching_terms_prefers_exact_match(dataset, text, expected):
    candidates = parse_terms("C(b) + b + a:C(c, base=2)", dataset)
    assert list(map(str, find_matching_terms(parse_term(text, dataset), candidates))) == expected


@pytest.mark.parametrize(
    ("text", "is_whole_term", "is_within_term"),
    [("a:C(b)", True, True), ("b:a", True, True), ("b[1]:a", False, True), ("b", False, False)],
)
def test_reference_matches_categorical_term_by_variable(
    dataset, text, is_whole_term, is_within_term
):
    reference, term = parse_reference(text, dataset), parse_term("a:C(b)", dataset)
    assert is_term_reference(reference, term) == is_whole_term
    assert is_reference_within_term(reference, term) == is_within_term
