import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tui_spec
from tests.analysis.search.problems import (
    TERM_SETS,
    build_problem,
    fit_all_subsets,
    make_edge_case_data,
)
from tui_spec.analysis.search import batch_sandwich, elimination
from tui_spec.analysis.search.specification_curve import compute_specification_curve
from tui_spec.compute.cancellation import CancelledError, cancel_when
from tui_spec.errors import InputError

pytestmark = pytest.mark.usefixtures("partition_count")

COVARIANCE_TYPES = [
    "hc0",
    "hc1",
    "hc2",
    "hc3",
    "cluster:firm",
    "cluster:year",
    "cluster:firm,year",
    "hac:2",
]


def assert_equals_brute_force(engine, spec, keep, focus="x", rtol=1e-7, **options):
    curve = compute_specification_curve(engine, spec, (focus,), keep, **options)
    fits = fit_all_subsets(engine, spec, curve.kept)
    assert len({point.terms for point in curve.points}) == options.get("sample_size", len(fits))
    for point in curve.points:
        expected = fits[point.terms][focus]
        assert fits[point.terms].nobs == curve.nobs
        for key in ("estimate", "std_error", "ci_low", "ci_high"):
            approximation = pytest.approx(getattr(expected, key), abs=rtol * expected.std_error)
            assert getattr(point, key) == approximation, (key, point.terms)
    expected = [fits[point.terms][focus] for point in curve.points]
    estimates = np.array([row.estimate for row in expected])
    summary = [estimates.min(), np.median(estimates), estimates.max()]
    assert [curve.min, curve.median, curve.max] == pytest.approx(summary, abs=rtol)
    assert curve.share_positive == np.mean(estimates > 0)
    assert curve.share_significant == np.mean([row.p_value < 0.05 for row in expected])
    for control in curve.controls:
        is_included = np.array([control.term in point.terms for point in curve.points])
        shift = estimates[is_included].mean() - estimates[~is_included].mean()
        assert control.shift == pytest.approx(shift, abs=rtol)
        assert control.presence == tuple(is_included)
    return curve


@pytest.mark.parametrize("term_set", TERM_SETS)
@pytest.mark.parametrize("seed", range(6))
def test_curve_equals_brute_force(seed, term_set):
    assert_equals_brute_force(
        *build_problem(seed, term_set), rtol=1e-5 if term_set == "powers" else 1e-7
    )


@pytest.mark.parametrize("se", COVARIANCE_TYPES)
@pytest.mark.parametrize("seed, term_set", enumerate(["continuous", "collinear", "categorical"]))
@pytest.mark.parametrize("max_dimension", [0, 10**6], ids=["scanned", "precomputed"])
def test_robust_standard_errors_equal_brute_force(monkeypatch, max_dimension, seed, term_set, se):
    monkeypatch.setattr(batch_sandwich, "_MAX_PRECOMPUTED_DIMENSION", max_dimension)
    monkeypatch.setattr(batch_sandwich, "_estimate_scan_cost", lambda *_: np.inf)
    monkeypatch.setattr(batch_sandwich, "_CHUNK_ELEMENT_COUNT", 0)
    monkeypatch.setattr(batch_sandwich, "_MIN_CHUNK_SIZE", 15)  # smaller than a year cluster
    monkeypatch.setattr(elimination, "_MAX_BATCH_ELEMENTS", 100)
    assert_equals_brute_force(*build_problem(seed, term_set, se=se, time="year", panel="firm"))


@pytest.mark.parametrize("term_set", ["interactions", "collinear", "nearly collinear"])
def test_precomputed_moments_on_large_sample_equal_brute_force(term_set):
    assert_equals_brute_force(*build_problem(3, term_set, row_count=2_400, se="hc1"))


@pytest.mark.parametrize("se", ["classical", "hc3", "cluster:firm"])
@pytest.mark.parametrize("restrict", ["a + b = 1", "x + 2*a = 1", "b = 0.5"])
def test_restrictions_are_imposed_and_their_terms_kept(restrict, se):
    engine, spec, _ = build_problem(0, "continuous", restrict=[restrict], se=se)
    curve = assert_equals_brute_force(engine, spec, [])
    assert {str(term) for term in curve.kept} == {"x", *(n for n in "ab" if n in restrict)}


@pytest.mark.parametrize("seed", range(3))
def test_categorical_level_as_focus_equals_brute_force(seed):
    assert_equals_brute_force(*build_problem(seed, "interactions"), focus="g[q]")


@pytest.mark.parametrize("term_set", ["interactions", "collinear"])
def test_sampled_models_are_distinct_and_determined_by_seed(term_set):
    engine, spec, _ = build_problem(0, term_set)
    curve = assert_equals_brute_force(engine, spec, [], sample_size=20, seed=4)
    assert (curve.models, curve.seed) == (20, 4)
    assert compute_specification_curve(engine, spec, ("x",), sample_size=20, seed=4) == curve
    assert (
        compute_specification_curve(engine, spec, ("x",), sample_size=20, seed=5).points
        != curve.points
    )
    assert compute_specification_curve(engine, spec, ("x",), sample_size=32).seed is None


def make_many_controls_problem(control_count):
    values = np.random.default_rng(0).normal(size=(200, control_count + 2))
    data = pd.DataFrame(
        values + values[:, :1] / 2, columns=["y", *(f"x{j}" for j in range(control_count + 1))]
    )
    return data, "y ~ " + " + ".join(data.columns[1:])


@pytest.mark.parametrize("control_count, sample", [(14, None), (70, 300)])
def test_points_of_large_curve_match_statsmodels(control_count, sample):
    data, formula = make_many_controls_problem(control_count)
    curve = tui_spec.curve(data, formula, focus="x0", se="hc1", sample=sample)
    assert (curve.points[0].estimate, curve.points[-1].estimate) == (curve.min, curve.max)
    assert curve.points[-1].rank == curve.models == (sample or 2**control_count)
    for point in curve.points[:: len(curve.points) // 3]:
        reference = smf.ols("y ~ " + " + ".join(map(str, point.terms)), data).fit(cov_type="HC1")
        assert (point.estimate, point.std_error) == pytest.approx(
            (reference.params.x0, reference.bse.x0)
        )


def test_curve_above_model_limit_is_sampled_and_labeled():
    curve = tui_spec.curve(*make_many_controls_problem(23), focus="x0")
    assert curve.models == 10_000
    assert "A random sample (seed 0) of 10,000 of the 8,388,608 subsets" in repr(curve)


def test_current_point_has_current_terms_and_rank():
    engine, spec, _ = build_problem(0, "continuous")
    curve = compute_specification_curve(engine, spec, ("x",), current_terms=spec.terms[:3])
    assert curve.current.terms == spec.terms[:3] == curve.points[curve.current.rank - 1].terms


@pytest.mark.parametrize("se", ["classical", "hc1", "hc3"])
def test_perfect_fits_have_estimates_without_standard_errors(se):
    curve = tui_spec.curve(make_edge_case_data(0), "total ~ a + b + x", focus="a", se=se)
    perfect = [point for point in curve.points if point.std_error is None]
    assert [point.estimate for point in perfect] == pytest.approx([1, 1])
    assert curve.share_significant == 0.5
    assert "2 of the models" in curve.notes[0]


def test_progress_is_monotonic_and_curve_is_cancellable():
    engine, spec, _ = build_problem(0, "interactions", se="hc1")
    fractions = []
    compute_specification_curve(engine, spec, ("x",), progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)
    fractions.clear()
    with cancel_when(lambda: bool(fractions)), pytest.raises(CancelledError):
        compute_specification_curve(engine, spec, ("x",), progress=fractions.append)


@pytest.mark.parametrize(
    "formula, options, message",
    [
        ("y ~ a + b", {}, "x is not a term"),
        ("y ~ x + a", {"keep": "b"}, "b is not a term of the formula"),
        ("y ~ a + rest + x", {}, "linear function of a, rest"),
        ("y ~ x + g", {"focus": "g"}, r"g has 2 coefficients.*g\[q\]"),
        ("y ~ x + a", {"focus": "(intercept)"}, "not the intercept"),
        ("y ~ x + a", {"restrict": "x = 1"}, "restrictions fix x"),
        ("y ~ x + a", {"sample": 0}, "sample must be between 1 and"),
        ("y ~ x + a", {"seed": -1}, "seed must be 0 or greater"),
        ("y ~ x + I(firm == 1 and year == 2000)", {"se": "hc3"}, "leverage 1"),
    ],
)
def test_invalid_curve_raises_input_error(formula, options, message):
    with pytest.raises(InputError, match=message):
        tui_spec.curve(make_edge_case_data(0), formula, **{"focus": "x", **options})
