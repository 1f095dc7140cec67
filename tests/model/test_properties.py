import gc
import os
import weakref
from dataclasses import replace

import numpy as np
import pytest

from tests.model.support import (
    ROW_COUNTS,
    assert_allclose,
    assert_same_fit,
    assert_same_tests,
    collect_values,
    fit_formula,
    get_coefficient_field,
    list_sample_rows,
    make_panel_data,
)
from tui_spec.compute.cache import MemoryCache
from tui_spec.compute.cancellation import CancelledError, cancel_when
from tui_spec.compute.tasks import AllRowsTask
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_terms
from tui_spec.model.design import downdating, r_factor
from tui_spec.model.diagnostics.heteroskedasticity import run_white_test
from tui_spec.model.engine import Engine
from tui_spec.model.linalg.blocks import SubsetBlock
from tui_spec.model.spec.model_spec import build_spec, restrict_to_common_sample
from tui_spec.readers.loading import load_dataset

PANEL = {"time": "year", "panel": "unit"}
SETUPS = [
    ("", {}),
    ("", {"se": "hc3", "weights": "w"}),
    ("", {"se": "hac:2", "where": "z < 2.5", **PANEL}),
    (" | unit + year", {"se": "cluster:unit", "weights": "w", **PANEL}),
]
parametrize_setups = pytest.mark.parametrize(("effects", "options"), SETUPS)
parametrize_row_counts = pytest.mark.parametrize("row_count", ROW_COUNTS)


@pytest.fixture(autouse=True)
def enable_downdating_for_small_data(monkeypatch):
    monkeypatch.setattr(downdating, "_MIN_ROW_COUNT", 2_100)


def add_missing_values(data):
    rng = np.random.default_rng(3)
    return data.assign(**{c: data[c].mask(rng.random(len(data)) < 0.03) for c in "xzvg"})


@parametrize_row_counts
@parametrize_setups
def test_fit_is_invariant_to_row_and_term_order(row_count, effects, options):
    data = add_missing_values(make_panel_data(row_count))
    expected = fit_formula(data, f"y ~ x + log(z) + g + d{effects}", **options)
    shuffled = data.sample(frac=1, random_state=1)
    actual = fit_formula(shuffled, f"y ~ d + g + log(z) + x{effects}", **options)
    assert_same_fit(actual, expected)
    assert actual.spec.key == expected.spec.key


@parametrize_row_counts
@parametrize_setups
@pytest.mark.parametrize("scale", [1e-40, 1e40])
def test_inference_is_invariant_to_rescaling(row_count, effects, options, scale):
    data = make_panel_data(row_count)
    expected = fit_formula(data, f"y ~ x + v + g{effects}", **options)
    rescaled = data.assign(y=(data.y + 1e4) * scale, x=data.x / scale, v=data.v * scale)
    rescaled["w"] = data.w * scale**0.7
    actual = fit_formula(rescaled, f"y ~ x + v + g{effects}", **options)
    assert_allclose(actual["x"].estimate, expected["x"].estimate * scale**2)
    for field in ("t", "vif"):
        assert_allclose(
            get_coefficient_field(actual, field, "xv"), get_coefficient_field(expected, field, "xv")
        )
    assert_same_tests(actual, expected)


@parametrize_row_counts
@pytest.mark.parametrize("formula", ["y ~ x + z + g", "y ~ x + z | unit + year"])
def test_integer_weights_equal_repeated_rows(row_count, formula):
    data = make_panel_data(row_count)
    actual, expected = (
        fit_formula(data, formula, weights="w"),
        fit_formula(data.loc[data.index.repeat(data.w)], formula),
    )
    assert_allclose(
        get_coefficient_field(actual, "estimate"), get_coefficient_field(expected, "estimate")
    )
    assert_allclose(
        [actual.sse, actual.r2, actual["x"].vif], [expected.sse, expected.r2, expected["x"].vif]
    )


@parametrize_setups
@pytest.mark.parametrize("has_small_caches", [False, True])
def test_cached_fit_equals_uncached_fit_after_random_toggles(effects, options, has_small_caches):
    dataset = load_dataset(add_missing_values(make_panel_data(3_000)))
    engine, rng = Engine(dataset), np.random.default_rng(4)
    if has_small_caches:  # nearly every entry is evicted before its next use
        caches, context = engine.executor.caches, engine.context
        caches.arrays, caches.summaries = MemoryCache(60_000), MemoryCache(60_000)
        context.results, context.group_results = MemoryCache(60_000), MemoryCache(60_000)
    spec = build_spec(dataset, f"y ~ d{effects}", **options)
    terms = parse_terms("x + z + v + g + h + x^2 + g:x + I(x + v)", dataset)
    for _ in range(12):
        spec = spec.toggle_term(terms[rng.integers(len(terms))])
        # A cancelled fit must leave the caches consistent.
        checks = iter(range(rng.integers(30), -1000, -1))
        with pytest.raises(CancelledError), cancel_when(lambda checks=checks: next(checks) <= 0):
            engine.get_fit(spec)
            raise CancelledError
        assert_same_fit(engine.get_fit(spec), Engine(dataset).get_fit(spec), 1e-9)


@pytest.mark.parametrize("se", ["classical", "hc3", "cluster:unit,k", "hac:1"])
@pytest.mark.parametrize(
    "terms", ["x + z + g + x:v", "0 + x + h", "x + x^2 + x^3 + x^4", "outlier + z"]
)
def test_downdated_fit_equals_fit_on_complete_rows(terms, se):
    data = add_missing_values(make_panel_data(3_000))
    data["outlier"] = data.v.where(data.z.notna(), 1e12)  # only in dropped rows
    actual = fit_formula(data, f"y ~ {terms}", se=se, **PANEL)
    used = data.dropna(
        subset=actual.spec.outcome.columns + sum((t.columns for t in actual.spec.terms), ())
    )
    assert_same_fit(actual, fit_formula(used, f"y ~ {terms}", se=se, **PANEL), 1e-7)


def test_downdated_model_gives_the_same_per_row_values():
    data = add_missing_values(make_panel_data(3_000))
    data["huge"] = data.v.where(data.z.notna(), 1e300)
    models = [
        Engine(dataset).get_model(build_spec(dataset, "y ~ x + z + huge"))
        for dataset in map(load_dataset, (data, data.dropna(subset=["x", "z", "huge"])))
    ]
    task = models[0].sample.reduce_rows(
        isinstance, models[0].design.blocks[1].columns, SubsetBlock, merge=min
    )
    assert models[0].frame.executor.run_task(task)
    assert_allclose(*(collect_values(model, model.solution.leverage) for model in models))
    assert_allclose(*(collect_values(model, model.fitted_values) for model in models))
    assert_allclose(*(run_white_test(model).statistic for model in models))


def test_common_sample_is_the_intersection():
    data = add_missing_values(make_panel_data())
    dataset = load_dataset(data)
    specs = [
        build_spec(dataset, "y ~ x", where="d == 1"),
        replace(build_spec(dataset, "y ~ lag(z)", **PANEL), excluded_rows=(0, 1, 2)),
    ]
    engine = Engine(dataset)
    row_count = [set(list_sample_rows(engine.get_model(spec))) for spec in specs]
    for spec in restrict_to_common_sample(specs):
        assert set(list_sample_rows(engine.get_model(spec))) == row_count[0] & row_count[1]


def test_dropped_rows_are_counted_by_cause():
    data = make_panel_data().assign(t=np.arange(240.0))
    data.loc[:4, "x"], data.loc[3:7, "z"], data.loc[8, "v"], data.loc[9, "w"] = np.nan, 0, np.inf, 0
    actual = fit_formula(data, "y ~ x + log(z) + v", where="t < 230", weights="w")
    assert list(map(str, actual.lost)) == [
        "10 filtered out",
        "5 missing x",
        "3 undefined log(z)",
        "1 missing v",
        "1 zero weight",
    ]
    assert actual.nobs == 220


@parametrize_setups
def test_arrays_are_freed_without_the_garbage_collector(effects, options):
    dataset = load_dataset(add_missing_values(make_panel_data(3_000)))
    engine, spec = Engine(dataset), build_spec(dataset, f"y ~ x + z + g{effects}", **options)
    gc.disable()
    try:
        engine.get_fit(spec)
        model = engine.get_model(spec)
        descriptions = [model.solution.residuals, *(block.columns for block in model.design.blocks)]
        arrays = engine.executor.run_tasks(list(map(AllRowsTask, descriptions)))
        references = list(
            map(weakref.ref, [model, model.frame, engine.context, engine.executor, *arrays])
        )
        del descriptions, arrays
        del model, engine
        assert [reference() for reference in references] == [None] * len(references)
    finally:
        gc.enable()


def test_input_dataframe_is_not_modified():
    data = add_missing_values(make_panel_data(3_000))
    before = data.copy(deep=True)
    for effects, options in SETUPS:
        fit_formula(data, f"y ~ x*z + g{effects}", **options)
    assert data.equals(before)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 2))))
def test_gram_algorithms_agree_with_qr_on_edge_cases(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    terms = [
        "x",
        "z",
        "d",
        "d^2",
        "g",
        "g:x",
        "g:h",
        "C(k)",
        "k",
        "I(x + z)",
        "year",
        "lag(x)",
        "g:d",
    ]
    errors = ["classical", "hc1", "hc3", "cluster:unit", "cluster:unit,k", "hac:1"]
    fit_count = 0
    for _ in range(25):
        data = add_missing_values(make_panel_data(rng.choice([36, 120]), rng.integers(1_000)))
        selected_terms = [rng.choice(["0", "1", "1"]), *rng.choice(terms, rng.integers(1, 5))]
        formula = (
            f"y ~ {' + '.join(selected_terms)}{rng.choice(['', '', ' | unit', ' | unit + year'])}"
        )
        options = {"se": rng.choice(errors), "weights": rng.choice([None, None, "w"]), **PANEL}
        try:
            expected = fit_formula(data, formula, **options)
        except InputError:
            continue
        with monkeypatch.context() as patch:
            patch.setattr(r_factor, "MAX_QR_ROW_COUNT", 0)
            patch.setattr(downdating, "_MIN_ROW_COUNT", 0)
            actual = fit_formula(data, formula, **options)
        assert (actual.omitted, actual.notes) == (expected.omitted, expected.notes), (
            formula,
            options,
        )
        if expected.coefficients and not expected.is_perfect:
            assert_same_fit(actual, expected, 1e-6)
        fit_count += 1
    assert fit_count > 12
