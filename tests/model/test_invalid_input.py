"""Bad and extreme input gets a message that names the cause, or a result with no NaN in it."""

import math
import subprocess
import sys
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.model.support import (
    assert_allclose,
    build_model,
    fit_formula,
    get_coefficient_field,
    make_panel_data,
)
from tui_spec.errors import InputError
from tui_spec.model.design import limits
from tui_spec.model.design.contrasts import TooManyLevelsError
from tui_spec.model.diagnostics.functional_form import run_quadratic_reset_test
from tui_spec.model.diagnostics.heteroskedasticity import run_white_test

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("formula", "options", "pattern"),
    [
        ("y ~ x", {"se": "cluster:year", "where": "year == 2001"}, "year has only one value"),
        ("y ~ x", {"weights": "v - 3"}, "cannot be negative, but v - 3 is -.* in row"),
        ("y ~ x", {"weights": "g"}, "g holds text"),
        ("y ~ x", {"weights": "2"}, "The weight mentions no column"),
        ("y ~ x", {"weights": "w * 1e40"}, "weights .* too large"),
        ("y ~ x", {"time": "year"}, "Duplicate time key: .* share year 2000"),
        ("y ~ x", {"time": "year", "panel": "g"}, "share g a and year 2000"),
        ("y ~ x", {"panel": "unit"}, "unit needs a time column"),
        ("y ~ x", {"time": "year", "panel": "year"}, "both the time and the panel"),
        ("y ~ lag(x)", {}, "lag or a difference needs a time column"),
        ("y ~ x", {"se": "hac"}, "hac.* needs a time column"),
        ("y ~ x", {"se": "hac:10001"}, "0 to 10,000 lags"),
        ("y ~ x", {"se": "cluster:g,h,k"}, "one or two ways"),
        ("y ~ x", {"se": "sandwich"}, "not a kind of standard error"),
        ("y ~ x | g + h", {"se": "hc3"}, "HC3 needs each observation's leverage"),
        ("y ~ x + I(unit + year == 2000)", {"se": "hc2"}, "row .* has leverage 1"),
        ("y ~ x", {"where": "x > 99"}, "no rows.*240 filtered out"),
        ("y ~ log(-z)", {}, r"no rows.*undefined log\(-z\)"),
        ("y ~ x | C(z)", {}, "no rows.*singletons"),
        (
            "y ~ x + z + v",
            {"where": "unit == 0 and year < 2002"},
            "more coefficients than observations",
        ),
        ("g ~ x", {}, "outcome: g holds text"),
        ("I(0*y + 0.1) ~ x", {"weights": "z"}, "is constant"),
        ("y ~ y", {}, "is the outcome"),
        ("y ~ 0", {}, "nothing to fit"),
        ("y ~ I(x*1e300)", {}, "too large"),
        ("y ~ I(x*1e200):I(z*1e200)", {}, "too large"),
        ("y ~ g:I(x*1e60) | h", {}, "too large"),
        ("I(y/1e300) ~ x", {}, "too small"),
        ("y ~ C(k, base=9)", {}, "base level 9 of k is not in the sample"),
        ("y ~ x", {"restrict": ["z = 0"]}, "z is not a term"),
        ("y ~ x + I(2*x)", {"restrict": ["I(2*x) = 0"]}, "dropped for collinearity"),
        ("y ~ x + z", {"restrict": ["x = 1e12", "z = 0", "z = 1"]}, "z = 1 contradicts z = 0"),
        ("y ~ x + g", {"restrict": ["x + g = 0"]}, "several columns"),
        ("y ~ x*z", {"restrict": ["x:z = z:x"]}, "restricts no coefficient"),
        ("y ~ x", {"restrict": ["x = 1e300"]}, "outside the limits"),
        ("y ~ x", {"restrict": ["1e-29*x = 1e29"]}, "too large"),
    ],
)
def test_error_message_names_the_cause(formula, options, pattern):
    with pytest.raises(InputError, match=pattern):
        fit_formula(make_panel_data(), formula, **options)


def test_redundant_and_exhaustive_restrictions():
    actual = fit_formula(
        make_panel_data(), "y ~ x + z", restrict=["x = z = 1", "x + z = 2", "const = 0"], se="hc1"
    )
    assert (
        get_coefficient_field(actual, "estimate").tolist() == [0, 1, 1] and actual.df_resid == 240
    )
    actual = fit_formula(make_panel_data(), "y ~ x + g", restrict=["g"])
    assert_allclose(actual.sse, fit_formula(make_panel_data(), "y ~ x").sse)


def test_restriction_distinguishes_numeric_term_from_its_dummies():
    actual = fit_formula(make_panel_data(), "y ~ k + C(k)", restrict=["k = 0"])
    assert actual.df_resid == 240 - 5


def test_imposed_combination_has_no_standard_error():
    model = build_model(make_panel_data(), "y ~ x + z + v", restrict=["3*x + 7*z - v/9 = 1"])
    assert model.compute_intervals(np.array([[0, 3, 7, -1 / 9]]), 0.95)[0].std_error is None


@pytest.mark.parametrize("row_count", [240, 3_000])
def test_zero_clustered_variance_gives_no_standard_error(row_count):
    actual = fit_formula(make_panel_data(row_count), "y ~ h", se="cluster:h")
    assert [coefficient.std_error for coefficient in actual.coefficients] == [None] * 3
    assert not actual.overall_f and "is not defined for" in actual.notes[-1]


def test_text_and_expressions_can_name_clusters():
    data = make_panel_data().assign(name=lambda d: "firm, no. " + d.unit.astype(str))
    expected = get_coefficient_field(
        fit_formula(data, "y ~ x", se="cluster:unit,I(k < 2)"), "std_error"
    )
    assert_allclose(
        get_coefficient_field(
            fit_formula(data, "y ~ x", se="cluster:name,I(k in [0, 1])"), "std_error"
        ),
        expected,
    )


def test_too_many_levels_error_suggests_fixed_effects():
    with pytest.raises(TooManyLevelsError, match=r"2,500 levels.*put unit after"):
        fit_formula(make_panel_data(15_000), "y ~ x + C(unit)")


def test_cell_limit_raises_input_error(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DENSE_CELLS", 0)
    with pytest.raises(InputError, match="columns of 240 observations in memory"):
        fit_formula(make_panel_data(), "y ~ x + C(unit) | year")


def list_floats(value):
    if is_dataclass(value):
        value = tuple(getattr(value, field.name) for field in fields(value))
    if isinstance(value, tuple):
        return [number for part in value for number in list_floats(part)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("seed", range(4))
def test_tiny_and_degenerate_data_never_gives_nan_or_a_warning(seed):
    rng = np.random.default_rng(seed)
    value_sets = [
        [0, 1],
        [1, 2, 3],
        [0.1],
        [-1, 0, 1, np.nan],
        [1, 2, np.inf, 1e300],
        [0, 1e-40, 1e40],
    ]
    formulas = [
        "a",
        "1",
        "0 + a",
        "a + b",
        "a*b",
        "C(a) + b",
        "0 + C(a):b",
        "lag(y)",
        "a | b",
        "1 | a + b",
    ]
    errors = ["classical", "hc1", "hc3", "cluster:a", "cluster:a,b", "hac"]
    fit_count = 0
    for _ in range(150):
        row_count = rng.choice([1, 2, 3, 4, 6, 12])
        data = pd.DataFrame(
            {name: rng.choice(value_sets[rng.integers(6)], row_count) for name in "yabw"}
        )
        if rng.random() < 0.5:
            data["y"] = rng.normal(size=row_count)
        data["unit"], data["t"] = np.divmod(np.arange(row_count), 3 if rng.random() < 0.5 else 99)
        options = {"time": "t", "panel": "unit" if data.unit.any() else None}
        options |= {"se": rng.choice(errors), "weights": rng.choice([None, None, "w"])}
        options["restrict"] = ["a = 1"] if rng.random() < 0.15 else []
        formula = f"y ~ {rng.choice(formulas)}"
        try:
            results = fit_formula(data, formula, **options)
        except InputError:
            continue
        model = build_model(data, formula, **options)
        results = results, run_white_test(model), run_quadratic_reset_test(model)
        assert all(map(math.isfinite, list_floats(results))), (data, formula, options)
        fit_count += 1
    assert fit_count > 30


LIMITS_SCRIPT = """
import resource
import numpy as np, pandas as pd
from tests.model.support import fit_formula
from tui_spec.errors import InputError

rng = np.random.default_rng(0)
data = pd.DataFrame({name: rng.normal(size=400_000) for name in "yabcdefghijkl"})
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for formula, options in [
    ("y ~ " + "a + " * 10**6, {}),
    ("y ~ " + "log(" * 10_000 + "a" + ")" * 10_000, {}),
    ("y ~ " + "*".join("abcdefghijkl"), {}),
    ("y ~ " + " + ".join(["*".join("abcdefghij")] * 4_000), {}),
    ("y ~ " + "*".join("abcdefghij"), {}),
    ("y ~ C(a):C(b)", {}),
    ("y ~ a", {"restrict": ["=".join(["a", "0"] * 1_500)]}),
]:
    try:
        fit_formula(data, formula, **options)
    except InputError as error:
        print("limit" in str(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the resource limits are specific to Linux")
def test_oversized_input_is_rejected_within_resource_limits(pytestconfig):
    command = [sys.executable, "-c", LIMITS_SCRIPT]
    process = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert process.stdout.split() == ["True"] * 7, process.stderr


def test_long_identifiers_among_short_ones_never_merge(tmp_path):
    firms = [*range(40), *(10**17 + index for index in range(10))]
    row_count = [(firm, year) for firm in firms for year in range(4)]
    noise = np.random.default_rng(0).standard_normal((2, len(row_count)))
    data = pd.DataFrame(row_count, columns=["firm", "year"]).assign(y=noise[0], x=noise[1])
    data.to_csv(path := tmp_path / "firms.csv", index=False)
    uses = [("y ~ x | firm", {}), ("y ~ C(firm)", {}), ("y ~ x", {"se": "cluster:firm"})]
    for source in (data, path):
        for formula, options in [*uses, ("y ~ lag(x)", {"time": "year", "panel": "firm"})]:
            with pytest.raises(InputError, match="firm has numbers too long"):
                tui_spec.fit(source, formula, **options)
        as_text = tui_spec.ReadOptions(text_columns=("firm",))
        assert tui_spec.fit(source, "y ~ x | firm", read=as_text).absorbed[0].levels == 50
