"""One-sided hypotheses and numbered coefficients, against statsmodels and scipy."""

import json

import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import tui_spec
from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.restriction_input import build_restricted_spec, run_hypothesis_test
from tui_spec.errors import InputError
from tui_spec.export.formats.writers import WRITERS
from tui_spec.formula.grammar import FormulaError
from tui_spec.formula.restrictions import parse_restrictions
from tui_spec.model.spec.settings import AnalysisSettings

DATA = make_confounded_data()
FORMULA = "y ~ x + z + v"
STATSMODELS_OPTIONS = {
    "classical": {},
    "hc1": {"cov_type": "HC1"},
    "cluster:firm": {"cov_type": "cluster", "cov_kwds": {"groups": DATA.firm}},
}


@pytest.mark.parametrize("se", STATSMODELS_OPTIONS)
@pytest.mark.parametrize(
    ("template", "alternative"),
    [
        ("x - 2*z > {}", "greater"),
        ("x - 2*z <= {}", "greater"),
        ("{} < b2 - 2*b3", "greater"),
        ("x - 2*z < {}", "less"),
        ("x - 2*z >= {}", "less"),
    ],
)
def test_one_sided_test_matches_t_distribution(se, template, alternative):
    reference = smf.ols(FORMULA, DATA).fit(use_t=True, **STATSMODELS_OPTIONS[se])
    contrast = reference.t_test("x - 2*z")
    expected_t, df = 1.8, contrast.df_denom
    value = contrast.effect[0] - expected_t * contrast.sd[0, 0]
    actual = tui_spec.test(DATA, FORMULA, template.format(value), se=se)
    tail = stats.t.sf if alternative == "greater" else stats.t.cdf
    critical_value = stats.t.ppf(0.95 if alternative == "greater" else 0.05, df)
    assert (actual.alternative, actual.df_den) == (alternative, df)
    assert (actual.statistic, actual.t) == approx((expected_t, expected_t))
    assert actual.p_value == approx(tail(expected_t, df))
    assert actual.test.critical_value == approx(critical_value)


@pytest.mark.parametrize(
    ("text", "null_hypothesis", "alternative_hypothesis", "decision"),
    [
        ("educ > 0", "educ ≤ 0", "educ > 0", "rejects H0 at 5%"),
        ("0 < b2", "educ ≤ 0", "educ > 0", "rejects H0 at 5%"),
        ("educ >= 0", "educ ≥ 0", "educ < 0", "does not reject H0 at 5%"),
        ("educ = 0", "educ = 0", "educ ≠ 0", "rejects H0 at 5%"),
        ("b2 = b3 = 0", "educ - exper = 0 and exper = 0", "at least one", "rejects H0 at 5%"),
    ],
)
def test_output_states_both_hypotheses(text, null_hypothesis, alternative_hypothesis, decision):
    output = repr(tui_spec.test("wage1", "wage ~ educ + exper", text))
    assert f"H0: {null_hypothesis}\n" in output
    assert f"H1: {alternative_hypothesis}" in output
    assert decision in output


def test_machine_readable_output_has_the_resolved_hypothesis():
    result = tui_spec.test(DATA, FORMULA, "b2 + b3 > 1")
    output = json.loads(WRITERS["json"](result))
    assert (output["restrictions"], output["alternative"]) == (["x + z <= 1"], "greater")
    assert output["numbered_coefficients"] == {"b2": "x", "b3": "z"}
    assert "greater,x + z <= 1" in WRITERS["csv"](result)
    assert "b2 is x and b3 is z" in repr(result)


def test_one_sided_test_does_not_apply_to_a_perfect_fit():
    result = tui_spec.test(DATA.assign(y=2 * DATA.x), FORMULA, "x > 1")
    assert result.p_value is None
    assert "does not apply" in repr(result)


@pytest.mark.parametrize(
    ("formula", "text", "expected"),
    [
        (FORMULA, "b1 + B2 = β3 + beta4", "(intercept) + x - z - v = 0"),
        ("y ~ 0 + x + z", "b2 = b3", "x - z = 0"),
        ("y ~ x + z | firm", "b2 = b3", "x - z = 0"),
        ("y ~ region + x", "b2 + b3 = b4", "region[North] + region[West] - x = 0"),
        ("y ~ x*region", "b5 = b6", "x:region[North] - x:region[West] = 0"),
        ("y ~ C(d) + I(x > 0):z", "b2 = b4", "d[1] - I(x > 0)[True]:z = 0"),
        ("y ~ x + I(2*x) + z", "b2 = 1", "x = 1"),
    ],
)
def test_numbers_resolve_to_names_that_parse_without_the_model(formula, text, expected):
    engine, _ = build_engine_and_spec(DATA, formula)
    (restriction,) = build_restricted_spec(engine, formula, restrict=text).restrictions
    assert str(restriction) == expected
    assert parse_restrictions(str(restriction), engine.dataset) == (restriction,)


def test_numbered_test_matches_statsmodels():
    actual = tui_spec.test(DATA, FORMULA, "b2 + b3 = 1", "b1 = 0")
    expected = smf.ols(FORMULA, DATA).fit().f_test(([[0, 1, 1, 0], [1, 0, 0, 0]], [1, 0]))
    assert (actual.statistic, actual.p_value) == approx((expected.fvalue, float(expected.pvalue)))


@pytest.mark.parametrize("name", ["b2", "B2"])
def test_column_takes_precedence_over_number(name):
    data = DATA.rename(columns={"v": name})
    result = tui_spec.test(data, f"y ~ x + z + {name}", "b2 = b3")
    assert str(result.restrictions[0]) == f"{name} - z = 0"
    with pytest.raises(InputError, match=f"{name} is not a term"):
        tui_spec.test(data, "y ~ x + z", "b2 = 0")


@pytest.mark.parametrize(
    ("formula", "text", "token", "message_pattern"),
    [
        (FORMULA, "x = b0", "b0", "start at b1"),
        (FORMULA, "x = b5", "b5", "last one is b4, v"),
        ("y ~ 0 + x", "x = b1", "b1", "intercept, which this model does not have"),
        ("y ~ x | firm", "x = b1", "b1", "fixed effects absorb"),
        ("y ~ x + I(2*x) + z", "x = b3", "b3", "dropped for collinearity"),
        ("y ~ x + I(2*x) + z", "x = b4", "b4", "dropped for collinearity"),
        ("y ~ x + C(0*d) + z", "x = b3", "b3", "dropped for collinearity"),
        (FORMULA, "x + d = 0", "d", "d is not a term"),
        ("y ~ x + region", "x = region[South]", "region", "not a term"),
        (FORMULA, "x = 1 and x == 2", "==", "contradicts"),
        (FORMULA, "x = 1 and z > 0", ">", "cannot be tested jointly"),
        (FORMULA, "0 < x <= 1", "<", "cannot be tested jointly"),
        ("y ~ region", "region > 0", ">", r"Name one, such as region\[North\]"),
    ],
)
def test_error_has_the_position_of_its_token(formula, text, token, message_pattern):
    engine, spec = build_engine_and_spec(DATA, formula)
    with pytest.raises(FormulaError, match=message_pattern) as error_info:
        run_hypothesis_test(engine, spec, AnalysisSettings(), text)
    assert error_info.value.position == text.index(token)


def test_fit_imposes_a_numbered_restriction_and_prints_its_names():
    actual = tui_spec.fit(DATA, FORMULA, restrict="b2 + b3 = 1")
    expected = smf.ols("I(y - z) ~ I(x - z) + v", DATA).fit()
    assert actual["x"].estimate == approx(expected.params.iloc[1])
    assert "imposing x + z = 1" in repr(actual)


def test_inequality_cannot_be_imposed():
    with pytest.raises(InputError, match="can be tested but not imposed"):
        tui_spec.fit(DATA, FORMULA, restrict="x > 0")


def test_one_sided_test_is_conditional_on_imposed_restrictions():
    actual = tui_spec.test(DATA, FORMULA, "z < 0", restrict="x = z")
    expected = smf.ols("y ~ I(x + z) + v", DATA).fit()
    assert actual.p_value == approx(stats.t.cdf(expected.tvalues.iloc[1], expected.df_resid))
    assert actual.statistic == approx(expected.tvalues.iloc[1])
    with pytest.raises(InputError, match="imposed restrictions fix x"):
        tui_spec.test(DATA, FORMULA, "x > 0", restrict="x = 1")
