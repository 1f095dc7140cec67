import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.interpretation import interpret_term
from tui_spec.formula.terms import parse_term
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.interpretation import describe_interpretation

# Each outcome is an exact function of x and d, so the expected numbers have closed forms.
X = np.arange(1.0, 21)
D = X % 2
DATA = pd.DataFrame(
    {
        "x": X,
        "d": D,
        "g": np.where(D, "odd", "even"),
        "linear": 3 - 2 * X,
        "exponential": np.exp(0.2 * X - 0.5 * D),
        "lexponential": 0.2 * X - 0.5 * D,
        "logarithmic": 50 * np.log(X),
        "power": X**1.5,
        "quadratic": 12 * X - X**2,
        "interacted": X + 2 * X * D,
        "scaled": 1000 * X,
    }
)


def interpret_coefficient(engine, spec, settings, term):
    return describe_interpretation(interpret_term(engine, spec, settings, term))


def get_interpretation_text(formula, term, data=DATA, settings=AnalysisSettings(), **options):
    engine, spec = build_engine_and_spec(data, formula, **options)
    return " ".join(interpret_coefficient(engine, spec, settings, parse_term(term, engine.dataset)))


@pytest.mark.parametrize(
    ("formula", "term", "expected"),
    [
        (
            "linear ~ x",
            "x",
            "A one-unit increase in x is associated with a decrease of 2 in linear.",
        ),
        (
            "scaled ~ x + d",
            "x",
            "increase of 1,000 in scaled, holding the other regressors constant.",
        ),
        ("scaled ~ x | g", "x", "in scaled, holding the fixed effects constant."),
        ("log(exponential) ~ x + d", "x", "increase of 22.1% (approximation: 20%) in exponential,"),
        (
            "lexponential ~ x + d",
            "d",
            "d from 0 to 1 is associated with a decrease of 39.3% (approximation: 50%)",
        ),
        (
            "log(exponential) ~ x + g",
            "g",
            "from g[even] to g[odd] is associated with a decrease of 39.3%",
        ),
        (
            "logarithmic ~ log(x)",
            "log(x)",
            "A 1% increase in x is associated with an increase of 0.4975 (approximation: 0.5)",
        ),
        (
            "log(power) ~ log(x)",
            "log(x)",
            "an increase of 1.5% in power. The estimated elasticity is 1.500.",
        ),
        ("quadratic ~ x + x^2", "x", "At the sample means (x = 10.5), a one-unit increase in x"),
        ("quadratic ~ x + x^2", "x", "a decrease of about 9 in quadratic."),
        ("quadratic ~ x + x^2", "x^2", "maximum at the turning point x = 6, and 7"),
        ("quadratic ~ x + x^2", "x", "must be interpreted together with x^2"),
        (
            "interacted ~ x*d",
            "x",
            "At the sample means, a one-unit increase in x is associated with an increase of 2 in",
        ),
        (
            "interacted ~ x*d",
            "d:x",
            "effect of x on interacted is 2 higher when d = 1 than when d = 0.",
        ),
        ("interacted ~ g*x", "g:x", "is 2 higher for g[odd] than for the base category."),
        ("interacted ~ x:g", "x:g", "The marginal effect of x on interacted is 1 for g[even]."),
        ("linear ~ x + scaled", "scaled", "scaled is dropped for collinearity"),
        ("log(exponential) ~ I(x/10000) + d", "I(x/10000)", "an increase of ∞%"),
    ],
)
def test_interpretation_matches_the_functional_form(formula, term, expected):
    assert expected in get_interpretation_text(formula, term)


def test_lagged_logs_and_log_differences_are_described_in_percent():
    text = get_interpretation_text("linear ~ lag(log(x))", "lag(log(x))", time="x")
    assert "A 1% increase in lag(x) is associated with" in text
    text = get_interpretation_text("diff(log(power)) ~ diff(log(x))", "diff(log(x))", time="x")
    assert text.startswith(
        "A one-percentage-point increase in the growth rate of x is associated with an increase "
        "of about 1.5 percentage points in the growth rate of power."
    )


def test_first_differences_are_described_as_changes():
    text = get_interpretation_text("diff(I(3*power)) ~ diff(power)", "diff(power)", time="x")
    assert "in the change in power is associated with an increase of 3 in the change in" in text


def test_interpretation_uses_column_units_and_percentage_points_for_a_binary_outcome():
    assert get_interpretation_text("wage~educ", "educ", "wage1").startswith(
        "A one-year increase in educ is associated with an increase of 0.5414 dollars in wage."
    )
    text = get_interpretation_text("d ~ I(lexponential - 0.2*x)", "I(lexponential - 0.2*x)")
    assert "a decrease of 200 percentage points in the probability that d = 1" in text


def test_confidence_interval_of_a_percentage_is_exact():
    formula = "log(wage) ~ educ + female"
    coefficient = tui_spec.fit("wage1", formula)["female"]
    low, high = 100 * np.expm1([coefficient.ci_low, coefficient.ci_high])
    expected = f"95% confidence interval for the change is −{-low:.3g}% to −{-high:.3g}%."
    assert expected in get_interpretation_text(formula, "female", "wage1")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("linear ~ x", ["x", "linear"]), ("quadratic ~ x + x^2", ["x", "x", "quadratic"])],
)
def test_variable_names_are_styled(formula, expected):
    engine, spec = build_engine_and_spec(DATA, formula)
    sentence, *_ = interpret_coefficient(engine, spec, AnalysisSettings(), spec.terms[0])
    assert [text for text, style in sentence.spans if style == "name"] == expected


def test_only_the_focus_is_described_as_a_possible_effect():
    engine, spec = build_engine_and_spec("wage1", "wage ~ educ + exper")
    educ, exper = spec.terms
    settings = AnalysisSettings(purpose="causal", focus=educ, roles=((exper, "control"),))
    assert "no causal interpretation" in interpret_coefficient(engine, spec, settings, exper)[-1]
    assert "causal effect only if educ" in interpret_coefficient(engine, spec, settings, educ)[-1]
