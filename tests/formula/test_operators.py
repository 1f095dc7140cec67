"""Formula operators have R's semantics, and error hints suggest an equivalent model."""

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.model.support import run_r
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_formula
from tui_spec.readers.loading import load_dataset

RIGHT_SIDES = [
    "(a + b + c)^2",
    "(a + b + c + d)^3",
    "(a + b)**5",
    "((a + b + c)^2)^2",
    "(a*b + c)^2",
    "(a + b + c)^2 - a:b",
    "(a + b)*(a + c)",
    "(a + b):(a + c)",
    "a*(a + b)",
    "a*b*a",
    "(a*b*c - a:b:c):d",
    "(a + I(a^2) + b)^2",
    "(a + log(abs(b) + 1))^2*c",
    "(a + g)^2",
    "(g + h + a)^2",
    "I((a + b)^2)",
    "t",
    "0 + t",
    "0 + g + t",
    "0 + t + g + u",
    "t + a:t",
    "a:t",
    "a*t",
    "a + a:t",
    "t:u",
    "t + t:u",
    "g:t",
    "g + g:t",
    "I(c > 0) + I(c > 0):a",
    "I(c > 0 & d > 0):a:b",
    "a + I(a - 0.5):I(a > 0.5)",
    "t + I(a*t)",
    "t + a:as.numeric(t)",
]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(120, 5)), columns=list("yabcd"))
    return frame.assign(
        g=rng.choice(list("pqr"), 120),
        h=rng.choice(list("mn"), 120),
        t=rng.random(120) < 0.5,
        u=rng.random(120) < 0.5,
        unit=np.arange(120) // 6,
        quarter=2001 + np.arange(120) % 6 / 4,
        month=np.round(2001 + np.arange(120) % 6 / 12, 3),
        wave=np.tile([0.5, 1, 3.25], 40),
    )


def test_fitted_values_equal_those_of_r(frame, tmp_path):
    script = "d$t <- d$t == 'True'; d$u <- d$u == 'True'\n" + "".join(
        f"m <- lm(y ~ {right_side}, d); say('{index}', c(df.residual(m), fitted(m)))\n"
        for index, right_side in enumerate(RIGHT_SIDES)
    )
    expected = run_r(script, frame, tmp_path)
    for index, right_side in enumerate(RIGHT_SIDES):
        df_resid, *fitted = expected[str(index)]
        assert tui_spec.fit(frame, f"y ~ {right_side}").df_resid == df_resid, right_side
        actual = tui_spec.residuals(frame, f"y ~ {right_side}").fitted
        np.testing.assert_allclose(actual, fitted, atol=1e-10, err_msg=right_side)


@pytest.mark.parametrize(
    ("right_side", "expected"),
    [
        ("(a + b + c)^2", "a + b + c + a:b + a:c + b:c"),
        ("(a + b)*(a + c)", "a + b + c + a:c + b:a + b:c"),
        ("a^2 + b:b + c*c", "a^2 + b^2 + c + c^2"),
        ("a*a*a", "a + a^2 + a^3"),
        ("I((a + b)^2)", "I((a + b)^2)"),
        ("(a - 10)^2 + (b + 1)^2 + (a - b)^2", "(a - 10)^2 + (b + 1)^2 + (a - b)^2"),
        ("(a/b)^2 + (2*a + b)^2 + (a + b)^0.5", "(a/b)^2 + (2*a + b)^2 + (a + b)^0.5"),
        ("Q('a')*Q('b')", "a + b + a:b"),
        ("A + log(B)", "a + log(b)"),
    ],
)
def test_formula_expands_and_round_trips(frame, right_side, expected):
    dataset = load_dataset(frame)
    formula = parse_formula(f"y ~ {right_side}", dataset)
    assert formula.formula == f"y ~ {expected}"
    assert parse_formula(formula.formula, dataset) == formula


def test_oversized_crossing_is_rejected():
    frame = pd.DataFrame(np.eye(41), columns=[f"x{index}" for index in range(41)])
    with pytest.raises(InputError, match="more than 2,000 terms"):
        parse_formula(f"x0 ~ ({' + '.join(frame.columns[1:])})^1000000", load_dataset(frame))


@pytest.mark.parametrize(
    ("right_side", "expected"),
    [
        ("t", ["(intercept)", "t"]),
        ("0 + t", ["t[False]", "t[True]"]),
        ("t + a:t", ["(intercept)", "t", "a:t[False]", "a:t[True]"]),
        ("a + a:I(c > 0)", ["(intercept)", "a", "a:I(c > 0)"]),
        ("I(unit > 9):I(quarter > 2001.5) | unit + quarter", ["I(unit > 9):I(quarter > 2001.5)"]),
    ],
)
def test_logical_factor_has_one_column_unless_both_levels_are_estimable(
    frame, right_side, expected
):
    fit = tui_spec.fit(frame, f"y ~ {right_side}")
    assert ([row.term for row in fit.coefficients], fit.omitted) == (expected, ())


def test_expanded_logical_factor_works_in_every_analysis(frame):
    formula = "y ~ t + a:t + b"
    columns = frame.assign(t=frame.t * 1.0, a0=frame.a * ~frame.t, a1=frame.a * frame.t)
    explicit = "y ~ t + a0 + a1 + b"
    actual = tui_spec.test(frame, formula, "a:t[True] = a:t[False]")
    assert actual.statistic == pytest.approx(tui_spec.test(columns, explicit, "a1 = a0").statistic)
    (prediction,) = tui_spec.predict(frame, formula, {"a": 2, "b": 1, "t": False}).predictions
    (expected,) = tui_spec.predict(columns, explicit, "t=0,a0=2,a1=0,b=1").predictions
    assert prediction.ci_low == pytest.approx(expected.ci_low)
    for subset in tui_spec.search(frame, "y ~ a + t + a:t + b", top=16).best:
        refit = tui_spec.fit(frame, f"y ~ {' + '.join(map(str, subset.terms)) or 1}")
        assert subset.score == pytest.approx(refit.bic)
    curve = tui_spec.curve(frame, "y ~ a + a:t + b", focus="a:t", keep="a")
    estimates = [tui_spec.fit(frame, f"y ~ a*t - t{b}")["a:t"].estimate for b in ("", " + b")]
    assert [curve.min, curve.max] == pytest.approx(sorted(estimates))


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ a + unit | h + unit",
        "y ~ a + g | h + g",
        "y ~ a + factor(unit) | h + factor(unit)",
        "y ~ a + t*u | h + t*u",
        "y ~ a | b",
        "y ~ a | unit + log(abs(b))",
        "y ~ a | wave",
        "y ~ a + (b = c)",
        "y ~ a + (b = c d)",
        "y ~ a + (b = c + d)",
        "y ~ a | b ~ c",
        "y ~ a | unit | b ~ c",
        "y ~ 1 + a + [b ~ c]",
    ],
)
def test_instrument_syntax_is_rejected(frame, formula):
    with pytest.raises(InputError, match=r"instrument z for d is written y ~ x \| d ~ z"):
        tui_spec.fit(frame, formula)


@pytest.mark.parametrize(
    ("formula", "options", "level_count"),
    [
        ("y ~ t + u + t:u | unit + u", {}, 20),
        ("y ~ a | quarter", {}, 6),
        ("y ~ a | month", {}, 6),
        ("y ~ a | C(wave)", {}, 3),
        ("y ~ a | wave", {"time": "wave", "panel": "pair", "step": "observed"}, 3),
    ],
)
def test_valid_fixed_effects_are_accepted(frame, formula, options, level_count):
    fit = tui_spec.fit(frame.assign(pair=frame.index // 3), formula, **options)
    assert fit.absorbed[0].levels == level_count


@pytest.mark.parametrize(
    ("formula", "expected_hint"),
    [
        ("y ~ a + b > 0", r"its own I\(...\)"),
        ("y ~ a + (b == c)", r"I\(b == c\)"),
        ("y ~ (a - 10):b", r"I\(a - 10\)"),
        ("y ~ g/a", r"g \+ g:a"),
        ("y ~ C(unit)/a", r"C\(unit\) \+ C\(unit\):a"),
        ("y ~ a/b", r"I\(a/b\)"),
        ("y ~ a + (1 | unit)", "Random effects"),
        ("y ~ (a | unit)", "Random effects"),
        ("y ~ a || unit", "not expected"),
        ("y ~ L2.a", r"lag\(a, 2\)"),
        ("y ~ D.a", r"diff\(a\)"),
        ("y ~ i.unit", r"C\(unit\)"),
        ("y ~ ib3.unit", r"C\(unit, base=3\)"),
        ("y ~ F.a", "not supported"),
        ("y ~ a b", r"joined with \+"),
    ],
)
def test_error_hint_suggests_equivalent_syntax(frame, formula, expected_hint):
    with pytest.raises(InputError, match=expected_hint):
        tui_spec.fit(frame, formula)


def test_names_match_case_insensitively_unless_ambiguous(frame):
    expected = tui_spec.fit(frame, "y ~ a", where="b > 0", se="cluster:unit", weights="wave")
    renamed = frame.rename(columns=str.upper)
    actual = tui_spec.fit(renamed, "y ~ a", where="b > 0", se="cluster:unit", weights="wave")
    assert actual["A"].std_error == expected["a"].std_error
    with pytest.raises(InputError, match="Did you mean Ab or AB"):
        tui_spec.fit(frame.assign(Ab=1, AB=2), "y ~ ab")
    with pytest.raises(InputError, match="no column named T"):  # R's TRUE, not the column t
        tui_spec.fit(frame, "y ~ a", where="u == T")


@pytest.mark.parametrize("clusters", ["g^h", "g:h", "C(g):C(h)"])
def test_cluster_interaction_groups_by_both_columns(frame, clusters):
    codes = frame.assign(g=frame.g.map(ord) % 3, h=frame.h.map(ord) % 2)
    expected = tui_spec.fit(frame.assign(cell=frame.g + frame.h), "y ~ a", se="cluster:cell")
    actual = tui_spec.fit(codes, "y ~ a", se=f"cluster:{clusters}")
    assert actual["a"].std_error == pytest.approx(expected["a"].std_error, 1e-12)


def test_deeply_nested_call_binds_each_level_once(frame):
    formula = parse_formula(f"y ~ {'num(' * 45}a{')' * 45}", load_dataset(frame))
    assert formula.formula == "y ~ a"
