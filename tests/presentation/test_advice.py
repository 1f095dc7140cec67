import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import tui_spec
from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.advice.rules import collect_findings
from tui_spec.data.catalog import load_catalog
from tui_spec.formula.terms import parse_term
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.advice import describe_findings
from tui_spec.text.phrases import MAX_SENTENCE_WIDTH

WAGE_FORMULA = "log(wage) ~ educ + exper + tenure"
SALARY_FORMULA = "log(salary) ~ years + gamesyr + bavg + hrunsyr + rbisyr"
PANEL_OPTIONS = {"time": "year", "panel": "nr"}


def get_advice(data, formula, before=None, purpose="", focus=None, roles=None, **options):
    engine, spec = build_engine_and_spec(data, formula, **options)
    dataset = engine.dataset
    settings = AnalysisSettings(
        purpose=purpose,
        focus=focus and parse_term(focus, dataset),
        roles=tuple((parse_term(term, dataset), role) for term, role in (roles or {}).items()),
    )
    options.pop("restrict", None)
    previous_spec = before and build_spec(dataset, before, **options)
    findings = collect_findings(engine, engine.get_fit(spec, settings), settings, previous_spec)
    sentences = describe_findings(findings)
    assert all(len(sentence) <= MAX_SENTENCE_WIDTH for sentence in sentences), sentences
    return sentences


def test_coefficient_change_is_the_first_sentence():
    assert get_advice("wage1", f"{WAGE_FORMULA} + female", WAGE_FORMULA, "causal", "educ")[0] == (
        "Adding female lowered the coefficient on educ by 0.0046 (5%). 2 explains why."
    )
    sentences = get_advice("edu_inc", "log(faminc) ~ he", "log(faminc) ~ he + we")
    assert sentences[0].startswith("Removing we raised the coefficient on he by 0.017 (40%).")
    assert [text for text, style in sentences[0].spans if style] == ["we", "he", "2"]
    assert "bias if the variable we is a confounder" in sentences[1]


def test_sample_change_is_reported_separately_from_the_added_term():
    sentences = get_advice("bwght", "bwght ~ cigs + fatheduc", "bwght ~ cigs")
    assert "partly because the sample changed" in sentences[0]
    assert "N fell by 196" in sentences[1]


@pytest.mark.parametrize(
    ("data", "formula", "options", "expected"),
    [
        ("wage1", "log(wage) ~ educ + wage", {}, "wage is computed from the outcome"),
        (
            "wage1",
            "wage ~ educ + profocc",
            {"roles": {"profocc": "downstream"}},
            "mediator profocc is a bad control",
        ),
        ("wage1", "wage ~ exper", {"purpose": "causal", "focus": "educ"}, "is not in the model"),
        ("wage1", "wage ~ educ", {}, "Breusch–Pagan rejects H0 of no heteroskedasticity at 5%"),
        ("wage1", "wage ~ educ", {"se": "cluster:numdep"}, "only 7 clusters"),
        ("wagepan", "lwage ~ educ + union | nr", {}, "educ is dropped for collinearity"),
        ("wagepan", "lwage ~ lag(lwage) | nr", PANEL_OPTIONS, "Nickell"),
        (
            "phillips",
            "inf ~ unem",
            {"time": "year"},
            "Breusch–Godfrey rejects H0 of no serial correlation",
        ),
        ("mlb1", SALARY_FORMULA, {"se": "hc1"}, "hrunsyr and rbisyr are jointly significant at 5%"),
        (
            "wage1",
            WAGE_FORMULA,
            {"restrict": ["educ = 0"], "before": WAGE_FORMULA},
            "rejects the restrictions at 5%",
        ),
    ],
)
def test_first_sentence_reports_the_most_important_finding(data, formula, options, expected):
    assert expected in get_advice(data, formula, **options)[0]


def test_robust_errors_are_not_suggested_when_already_selected():
    assert "press e for robust standard errors" in get_advice("wage1", "wage ~ educ")[1]
    assert "robust" not in " ".join(get_advice("wage1", "wage ~ educ", se="hc1"))


def test_noninteractive_advice_names_no_keys():
    engine, spec = build_engine_and_spec("wage1", "wage ~ educ")
    findings = collect_findings(engine, engine.get_fit(spec), AnalysisSettings())
    sentences = describe_findings(findings, is_interactive=False)
    assert sentences[1].endswith("consider robust standard errors.")
    assert "purpose" not in " ".join(sentences)


def test_high_vif_between_powers_of_one_variable_is_reported_as_harmless():
    text = " ".join(get_advice("wage1", "wage ~ educ + exper + exper^2"))
    assert "own powers" in text
    assert "imprecision, not bias" not in text


def test_high_vif_is_harmless_only_if_an_interaction_causes_it():
    x, z, noise, error = np.random.default_rng(2).normal(size=(4, 300))
    data = pd.DataFrame({"x": x + 10, "z": z + 10, "duplicate": x + noise / 10, "y": x + error})
    assert tui_spec.fit(data, "y ~ x*z")["x"].vif > 10
    structural, collinear = (
        " ".join(get_advice(data, formula)) for formula in ("y ~ x*z", "y ~ x*z + duplicate")
    )
    assert "interactions are harmless" in structural and "imprecision" not in structural
    assert "imprecision, not bias" in collinear


@pytest.mark.parametrize("purpose", ["", "prediction"])
@pytest.mark.parametrize("dependent_term", ["educ:female", "educ^2"])
def test_removing_a_lower_order_term_is_reported_and_never_rewarded(dependent_term, purpose):
    formula = f"wage ~ female + {dependent_term}"
    sentences = get_advice("wage1", formula, f"{formula} + educ", purpose)
    assert sentences[0].startswith(f"The term {dependent_term} needs its lower-order term, educ,")
    assert "better" not in " ".join(sentences)


def test_focus_that_an_earlier_change_removed_does_not_hide_the_last_change():
    def get_sentences(formula, before):
        return get_advice("wage1", formula, before, "causal", "educ")

    expected = "The variable of interest, educ, is not in the model."
    assert get_sentences("wage ~ exper", "wage ~ exper + educ")[0] == expected
    assert get_sentences("tenure ~ exper", "wage ~ educ")[0].startswith("The outcome changed")
    sentences = get_sentences("wage ~ exper + tenure", "wage ~ exper")
    assert sentences[0].startswith("Adding tenure lowered the coefficient on exper")
    assert expected in sentences


def test_rejection_names_the_level_of_the_settings():
    engine, spec = build_engine_and_spec("wage1", "wage ~ educ")
    settings = AnalysisSettings(level=0.99)
    findings = collect_findings(engine, engine.get_fit(spec, settings), settings)
    assert "rejects H0 of no heteroskedasticity at 1% (p" in describe_findings(findings)[0]


def test_prediction_advice_starts_with_loocv_rmse_and_does_not_mention_bias():
    sentences = get_advice(
        "mlb1",
        SALARY_FORMULA,
        SALARY_FORMULA.replace(" + years", "").replace("years + ", ""),
        "prediction",
    )
    assert sentences[0].startswith("Leave-one-out RMSE fell")
    assert "bias" not in " ".join(sentences)


def test_advice_on_every_model_change_fits_one_line_and_never_suggests_dropping():
    data = (
        make_confounded_data()
        .rename(columns={"z": "a_rather_long_name_for_a_column"})
        .assign(c=1.0)
    )
    formulas = [
        "y ~ 1",
        "y ~ 0 + region",
        "y ~ x + c + incomplete",
        "y ~ x*region + a_rather_long_name_for_a_column",
        "y ~ a_rather_long_name_for_a_column + x | firm + year",
        "x ~ I(2*x)",
    ]
    for before, after, purpose in product(formulas, formulas, ["", "prediction"]):
        sentences = get_advice(data, after, before, purpose, weights="w", se="cluster:firm")
        assert sentences
        assert not re.search(r"(?i)\b(drop|remove)\b", " ".join(sentences))


def test_time_column_is_suggested_when_the_first_column_has_dates():
    data = make_confounded_data()[:60]
    data.insert(0, "day", pd.date_range("2001-01-01", periods=60))
    expected = "The data have dates. Press T to set the time and test for serial correlation."
    assert expected in get_advice(data, "y ~ x")
    assert expected not in get_advice(data, "y ~ x", time="day")


def test_only_an_insignificant_nonproxy_term_is_reported_as_irrelevant():
    rng = np.random.default_rng(1)
    x, noise, error = np.linalg.qr(rng.normal(size=(200, 3)))[0].T  # uncorrelated in the sample
    data = pd.DataFrame({"x": x, "irrelevant": x + noise, "y": x + error})
    data["relevant"] = x + (noise + error / 3) / 3

    def is_reported_irrelevant(term, roles=None, before="y ~ x"):
        sentences = get_advice(data, f"{before} + {term}", before, "causal", "x", roles)
        assert any("standard error of x rose" in sentence for sentence in sentences)
        return any("term is irrelevant" in sentence for sentence in sentences)

    assert is_reported_irrelevant("irrelevant")
    assert not is_reported_irrelevant("irrelevant", {"irrelevant": "proxy"})
    assert not is_reported_irrelevant("relevant")
    assert not is_reported_irrelevant("irrelevant", before="y ~ x + x:irrelevant")


@pytest.mark.parametrize("se", ["classical", "hac"])
def test_serial_correlation_with_lagged_outcome_suggests_more_lags(se):
    shocks = np.random.default_rng(0).normal(size=300)
    data = pd.DataFrame({"t": range(300), "y": lfilter([1], [1, -1.2, 0.6], shocks)})
    text = " ".join(get_advice(data, "y ~ lag(y)", time="t", se=se))
    assert "add more lags" in text and "Newey" not in text


def test_binary_outcome_is_reported_as_a_linear_probability_model():
    formula = "married ~ educ + exper + tenure"
    fitted = smf.ols(formula, pd.read_csv(load_catalog()["wage1"].path)).fit().fittedvalues
    outside_count = (~fitted.between(0, 1)).sum()
    expected = f"linear probability model, with {outside_count} fitted values outside 0 to 1."
    assert any(sentence.endswith(expected) for sentence in get_advice("wage1", formula))
    result = tui_spec.predict(
        "wage1", formula, [f"educ=18,exper={years},tenure=9" for years in (10, 45)]
    )
    assert [
        (row.fit > 1, "not a probability" in "".join(row.notes)) for row in result.predictions
    ] == [
        (False, False),
        (True, True),
    ]
