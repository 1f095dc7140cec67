"""Generated scripts reproduce the estimates, standard errors and p-values of each model type."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tui_spec.errors import InputError
from tui_spec.export.codegen.generator import generate_script
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_sample_constraint, build_spec
from tui_spec.readers.loading import load_dataset

PANEL_OPTIONS = {"time": "year", "panel": "firm"}
SERIES_OPTIONS = {"time": "t"}
COVARIANCE_TYPES = ["classical", "hc0", "hc1", "hc2", "hc3", "cluster:firm", "cluster:region"]
COVARIANCE_TYPES += ["cluster:firm,year", "cluster:region:year", "hac:2"]

FILTER_MODELS = [
    ("y ~ x", {"where": where})
    for where in [
        "a > 0 or b > 0",
        "not (a > 0 and b > 0)",
        "not (a > 0 or region == 'West') or missing(b)",
        "region != 'West' and not k in [1, 3]",
        "not region in ['West', 'North']",
        "not k in [m, 2, log(0)]",
        "a",
        "1 < 2 and 0 < a < 1.5 or 2 in [k, m]",
        "not log(k) > 0.5",
    ]
]
TERM_MODELS = [
    ("log(y + 4) ~ log(k) + sqrt(a + 1) + I(1/m) + abs(x) + log1p(b)", {}),
    ("y ~ exp(log(k)) + I(1/(1/m)) + I(-x^2) + I((-x)^3) + I(x - (z - a))", {}),
    ("y ~ I(k^m) + I(2^a) + I(b^0 * x) + I(z^(1/3)) + I(w^-1)", {}),
    ("y ~ I(a > 0) + I((b > 0) + (k > 1)) + missing(m) + I(-(z > 0)) + I(a > 0 or x > 1)", {}),
    ("y ~ x*region + C(k, base=2) + a:b", {}),
    ("y ~ C(region, base='West') + k + C(m):x + C(half)", {}),
    ("y ~ 0 + region + C(k)", {}),
    ("y ~ region*C(m)", {"where": "region != 'West' or m != 1"}),
    ("y ~ x + I(2*x) + region + C(k) + I(k == 3)", {"where": "region == 'West'"}),
    ("y ~ 1", {"se": "hc1"}),
    ("y ~ 0 + x", {"se": "cluster:firm,year"}),
    ("y ~ year + year^2 + x", {"se": "hc3"}),
    ("y ~ I(x/1e9) + z | firm", {}),
    ("y ~ x + size + region | firm", {"se": "cluster:firm"}),
    ("y ~ x + C(k) | firm + region:year + m", {"se": "cluster:firm", "weights": "1/w"}),
    ("y ~ x", {"weights": "k"}),
]
TIME_MODELS = [
    ("diff(y) ~ lag(x) + lag(log(k), 2) + diff(lag(a))", {**PANEL_OPTIONS, "where": "year > 2003"}),
    ("y ~ lag(x) | firm", {**PANEL_OPTIONS, "step": "2", "se": "hac:1", "where": "lag(z) > -1"}),
    ("y ~ lag(x)", {"time": "t", "panel": "region", "step": "observed"}),
    ("y ~ lag(y)", {**SERIES_OPTIONS, "se": "hac"}),
    ("y ~ x", {**SERIES_OPTIONS, "step": "observed", "se": "hac:3", "weights": "w"}),
    ("y ~ x", {**SERIES_OPTIONS, "step": "observed", "se": "hac:0"}),
    ("y ~ a", {**SERIES_OPTIONS, "step": "observed", "se": "hac:500"}),
    ("y ~ lag(x) + month", {"time": "month", "panel": "firm", "where": "month >= '2001-03'"}),
    ("y ~ lag(x) + C(month)", {"time": "month", "panel": "firm", "step": "quarter"}),
    ("y ~ lag(x)", {"time": "day"}),
    ("y ~ lag(x)", {"time": "day", "step": "week", "se": "hac:2"}),
    *(
        ("y ~ lag(x)", {"time": time, "panel": "firm"})
        for time in ("fraction", "yyyymm", "yyyy.q", "yyyymmdd", "friday", "staggered")
    ),
    ("y ~ lag(x)", {"time": "yyyymmdd", "panel": "unit"}),
]
RESTRICTED_MODELS = [
    ("y ~ x + z + a", {"restrict": ["x + 2*z = 1"]}),
    ("y ~ x + z + region", {"restrict": ["intercept = x", "region = 0.5"], "se": "hc3"}),
    ("y ~ x + z + a | firm", {"restrict": ["x = 1"], "se": "cluster:firm", "weights": "w"}),
    ("y ~ x + z + C(year)", {"restrict": ["x = z + 1"], "se": "cluster:region,year"}),
]
COVARIANCE_MODELS = [
    (f"y ~ x + a{effects}", {"se": se, "weights": weights, **PANEL_OPTIONS})
    for effects, weights in [("", None), ("", "w"), (" | firm", "w"), (" | firm + year", None)]
    for se in COVARIANCE_TYPES
    if not ("year" in effects and se in ("hc2", "hc3"))
] + [("y ~ x + C(year)", {"se": "cluster:region,year"}), ("y ~ x | firm", {"se": "hc3"})]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """A shuffled panel with time gaps, missing values and singletons."""
    rng = np.random.default_rng(5)
    firm, period = np.divmod(np.sort(rng.choice(400, 300, replace=False)), 10)
    firm[-3:] = [50, 51, 52]
    row_count = len(firm)
    frame = pd.DataFrame(rng.normal(size=(row_count, 4)), columns=["x", "z", "a", "b"]).assign(
        firm=[f"f{index}" for index in firm],
        size=firm % 7,
        year=2001 + period,
        month=[f"2001-{index + 1:02}-28" for index in period],
        fraction=np.round(2001 + period / 12, 3),
        t=np.sort(rng.choice(340, row_count, replace=False)) * 5,
        day=pd.bdate_range("2020-01-01", periods=row_count),
        region=rng.choice(["West", "North", "east", "South"], row_count),
        k=rng.integers(0, 4, row_count),
        m=rng.integers(0, 3, row_count),
        half=rng.integers(0, 3, row_count) / 2,
        w=rng.uniform(0.2, 3, row_count),
    )
    months = pd.to_datetime("2001-08-20") + pd.to_timedelta(30 * period, "D")
    frame["yyyymm"] = months.year * 100 + months.month
    frame["yyyymmdd"] = np.where(rng.random(row_count) < 0.05, np.nan, frame.yyyymm * 100 + 15)
    frame["yyyy.q"] = 2001 + period // 4 + (period % 4 + 1) / 10
    frame["friday"] = pd.to_datetime("2021-01-01") + pd.to_timedelta(
        7 * period - (period == 4), "D"
    )
    frame["staggered"] = 2 * period + firm % 2
    frame["unit"] = frame.firm.mask(rng.random(row_count) < 0.05)
    frame["y"] = frame.x + 0.1 * frame["size"] + rng.normal(size=row_count) * (1 + frame.z.abs())
    for column in ["a", "b", "k", "m", "region"]:
        frame[column] = frame[column].mask(rng.random(row_count) < 0.08)
    path = tmp_path_factory.mktemp("data") / "panel.csv"
    frame.sample(frac=1, random_state=1).to_csv(path, index=False)
    return Engine(load_dataset(path))


def build_cases(engine, models):
    return [(engine, build_spec(engine.dataset, formula, **options)) for formula, options in models]


@pytest.mark.parametrize(
    "models",
    [FILTER_MODELS, TERM_MODELS, TIME_MODELS, RESTRICTED_MODELS, COVARIANCE_MODELS],
    ids=["filters", "terms", "time", "restrictions", "covariances"],
)
def test_script_reproduces_estimates_standard_errors_and_p_values(engine, check_scripts, models):
    check_scripts(build_cases(engine, models))


def test_script_applies_excluded_rows_and_sample_constraint(engine, check_scripts):
    lag_spec = build_spec(engine.dataset, "y ~ lag(x)", where="z < 1.5", **PANEL_OPTIONS)
    effects_spec = build_spec(engine.dataset, "y ~ log(k) + a | firm + region:year")
    spec = replace(
        lag_spec,
        excluded_rows=tuple(range(0, 300, 11)),
        sample_constraint=build_sample_constraint([effects_spec]),
    )
    causes = {dropped.cause for dropped in engine.get_estimates(spec).lost}
    assert {"excluded", "outside the locked sample", "singletons"} <= causes
    check_scripts([(engine, spec)])


def test_covariance_models_include_an_indefinite_covariance(engine):
    ((_, spec),) = build_cases(engine, COVARIANCE_MODELS[-2:-1])
    assert "eigh" in generate_script(engine, spec, "python").text


def test_model_without_coefficients_raises_input_error(engine):
    with pytest.raises(InputError, match="no coefficient"):
        generate_script(engine, build_spec(engine.dataset, "y ~ 1 | firm"), "r")


@pytest.mark.parametrize(
    ("formula", "options", "expected_line"),
    [
        ("y ~ x", {"se": "hc1", "weights": "w"}, "regress y x [aweight = w], vce(robust)"),
        ("y ~ 0 + x", {"se": "cluster:size"}, "regress y x, noconstant vce(cluster size)"),
        ("y ~ C(region, base='West')", {}, "regress y ib3.region_level"),
        ("y ~ x | year", {}, "reghdfe y x, absorb(year) tolerance(1e-12)"),
        ("y ~ x", {**SERIES_OPTIONS, "step": "observed", "se": "hac:3"}, "newey y x, lag(3)"),
        ("y ~ lag(x, 2)", PANEL_OPTIONS, "generate double lag_x_2 = L2.x"),
        ("y ~ x", {"where": "a > 0"}, "keep if (cond(missing(a), ., a > 0)) == 1"),
        ("y ~ x", {"se": "hc0"}, "meat = cross(scores, scores)"),
    ],
)
def test_stata_script_contains_expected_line(engine, formula, options, expected_line):
    spec = build_spec(engine.dataset, formula, **options)
    assert expected_line in generate_script(engine, spec, "stata").text.splitlines()


def test_stata_scripts_have_balanced_blocks_and_parentheses(engine):
    for _, spec in build_cases(
        engine, FILTER_MODELS + TERM_MODELS + TIME_MODELS + RESTRICTED_MODELS + COVARIANCE_MODELS
    ):
        lines = generate_script(engine, spec, "stata").text.splitlines()
        assert f"assert _N == {engine.get_estimates(spec).nobs}" in lines
        assert lines.count("mata:") == lines.count("end")
        assert all(line.count("(") == line.count(")") for line in lines if line[:2] != "//")


def test_script_counts_all_fixed_effects_nested_in_a_cluster(check_scripts):
    engine = Engine(dataset := load_dataset("wagepan"))
    models = [
        ("nr + educ + year", "educ"),
        ("nr + year", "educ"),
        ("educ + nr + year", "educ,year"),
        ("nr + educ:year", "educ"),
        ("nr + educ + year", "nr"),
    ]
    check_scripts(
        [
            (
                engine,
                build_spec(
                    dataset, f"lwage ~ union + married | {effects}", se=f"cluster:{clusters}"
                ),
            )
            for effects, clusters in models
        ]
    )
