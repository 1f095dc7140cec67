"""Filters and outcomes on labeled and single-precision columns of Stata files."""

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.export.codegen.script_runner import check_python_scripts, check_r_scripts
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset

LABELS = {
    "year": {1: "1980", 2: "1981", 3: "1990"},
    "children": {1: "0", 2: "1", 3: "2"},
    "answer": {1: "no", 2: "yes"},
    "vote": {1: "no", 2: "yes", 8: "Don't know"},
    "mood": {1: "low", 2: "fair", 3: "high", 9: "Refused"},
    "age": {1: "18-29", 2: "30-49", 3: "50+"},
}
RATES = [0.1, 0.2, 0.3, 0.4]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(2)
    columns = {name: rng.choice(list(labels), 90) for name, labels in LABELS.items()}
    return pd.DataFrame(columns).assign(
        y=rng.normal(size=90), x=rng.normal(size=90), rate=rng.choice(RATES, 90)
    )


@pytest.fixture(scope="module")
def path(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("labeled") / "survey.dta"
    frame.astype({"rate": "float32"}).to_stata(path, write_index=False, value_labels=LABELS)
    return path


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("year != 1981", "year != 2"),
        ("1981 == year", "year == 2"),
        ("year == 2", "year == 2"),
        ("year in [1980, 1990]", "year != 2"),
        ("year > 1980", "year > 1"),
        ("1985 > year", "year < 3"),
        ("year >= 1975", "year > 0"),
        ('children == "1"', "children == 2"),
        ("num(children) == 1", "children == 1"),
        ("answer == 2", "answer == 2"),
        ("mood >= 2", "2 <= mood <= 3"),
        ('mood > "low"', "2 <= mood <= 3"),
        ("mood == 9", "mood == 9"),
        ("rate <= 0.3", "rate <= 0.3"),
        ("0.3 >= rate", "rate <= 0.3"),
        ("rate in [0.1, (3/10)]", "rate in [0.1, 0.3]"),
        ("-rate > -0.3", "rate < 0.3"),
    ],
)
def test_filter_selects_expected_rows(frame, path, condition, query):
    rows = tui_spec.residuals(path, "y ~ x", where=condition).row - 1
    assert rows.tolist() == frame.query(query).index.tolist()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x", {"where": "answer"}, 'answer == "yes"'),
        ("y ~ x", {"where": "x > 0 and not answer"}, "never 0"),
        ("y ~ x", {"where": "children == 1"}, "code or a label"),
        ("y ~ x", {"where": "children > 1"}, "code or a label"),
        ("y ~ x", {"where": "year != 1982"}, "no category 1982"),
        ("y ~ x", {"where": "age < 30"}, "no category 30"),
        ("y ~ I(year - 1980)", {}, r"num\(year\)"),
        ("children ~ x", {}, r"num\(children\)"),
    ],
)
def test_ambiguous_use_of_codes_is_rejected(path, formula, options, message):
    with pytest.raises(InputError, match=message):
        tui_spec.fit(path, formula, **options)


def test_unevenly_labeled_time_codes_are_rejected(tmp_path):
    frame = pd.DataFrame({"year": [1, 2, 3], "y": [1.0, 4, 2]})
    frame.to_stata(path := tmp_path / "a.dta", value_labels={"year": LABELS["year"]})
    with pytest.raises(InputError, match="not spaced as their labels"):
        tui_spec.fit(path, "diff(y) ~ 1", time="year")


@pytest.mark.parametrize(
    ("outcome", "expression"),
    [
        ("answer", "answer - 1"),
        ("vote", "vote.where(vote < 8) - 1"),
        ("mood", "mood.where(mood < 9)"),
    ],
)
def test_labeled_outcome_excludes_nonresponse(frame, path, outcome, expression):
    responses = frame.assign(y=frame.eval(expression, engine="python")).dropna()
    fit = tui_spec.fit(path, f"{outcome} ~ x")
    actual = [row.estimate for row in fit.coefficients]
    assert actual == pytest.approx(np.polyfit(responses.x, responses.y, 1)[::-1])


def test_single_precision_levels_match_their_literals(frame, path):
    formula = "y ~ C(rate, base=0.3) + I(x*(rate >= 0.3))"
    actual, expected = (tui_spec.predict(data, formula, "rate=0.3,x=1") for data in (path, frame))
    assert actual.predictions[0].fit == pytest.approx(expected.predictions[0].fit)
    assert actual.model["rate[0.1]"].estimate == pytest.approx(expected.model["rate[0.1]"].estimate)


@pytest.mark.parametrize("run_scripts", [check_python_scripts, check_r_scripts])
def test_generated_code_uses_the_same_rows(path, tmp_path, run_scripts):
    engine = Engine(dataset := load_dataset(path))
    specs = [
        build_spec(dataset, "mood ~ x + answer", where="rate <= 0.3 and year > 1980"),
        build_spec(dataset, "vote ~ I(x > 0) + x:I(x > 0) + C(year, base=1981)"),
        build_spec(dataset, "answer ~ num(mood)", where="rate in [0.1, 0.3]"),
    ]
    run_scripts([(engine, spec) for spec in specs], tmp_path)
