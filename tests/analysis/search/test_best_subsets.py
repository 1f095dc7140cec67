from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import tui_spec
from tests.analysis.search.problems import (
    TERM_SETS,
    build_problem,
    fit_all_subsets,
    make_edge_case_data,
)
from tui_spec.analysis.search import branch_and_bound
from tui_spec.analysis.search.best_subsets import SubsetSearch
from tui_spec.errors import InputError
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset

pytestmark = pytest.mark.usefixtures("partition_count")

CRITERIA = ["bic", "aic", "hq", "adj_r2"]


def assert_equals_brute_force(engine, spec, keep, by, top):
    search = SubsetSearch(engine, spec, keep, by=by, top=top)
    search.run()
    result = search.build_result()
    scores = {
        terms: getattr(fit, by)
        for terms, fit in fit_all_subsets(engine, spec, result.kept).items()
        if set(terms) <= {*result.kept, *(row.source for row in fit.coefficients)}
    }
    expected = sorted(scores.values(), reverse=by == "adj_r2")[:top]
    assert result.is_exact
    assert len({subset.terms for subset in result.best}) == len(expected)
    assert [subset.score for subset in result.best] == pytest.approx(expected, abs=1e-8)
    assert [scores[subset.terms] for subset in result.best] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("term_set", TERM_SETS)
@pytest.mark.parametrize("seed", range(6))
def test_best_subsets_equal_brute_force(seed, term_set):
    engine, spec, keep = build_problem(seed, term_set)
    for by, top in zip(np.roll(CRITERIA, seed), [1, 3, 7, 100], strict=True):
        assert_equals_brute_force(engine, spec, keep, str(by), top)


@pytest.mark.parametrize("restrict", ["a + b = 1", "x = 0.2"])
def test_restricted_best_subsets_equal_brute_force(restrict):
    assert_equals_brute_force(*build_problem(0, "continuous", restrict=[restrict]), "aic", 5)


def make_correlated_data(seed, row_count=80, term_count=11):
    """Return data with suppressor variables and near ties, on which stepwise selection fails."""
    rng = np.random.default_rng(seed)
    mixing_matrix = np.eye(term_count) + seed % 4 * rng.normal(size=(term_count, term_count)) * (
        rng.random((term_count, term_count)) < 0.3
    )
    values = rng.normal(size=(row_count, term_count)) @ mixing_matrix
    data = pd.DataFrame(values, columns=[f"x{j}" for j in range(term_count)])
    data["y"] = values @ rng.normal(scale=0.2, size=term_count) + rng.normal(size=row_count)
    return data


@pytest.mark.parametrize("seed", range(12))
def test_pruned_search_equals_exhaustive_least_squares(monkeypatch, seed):
    monkeypatch.setattr(branch_and_bound, "_MAX_BATCH_ELEMENTS", 200)
    monkeypatch.setattr(branch_and_bound, "_MIN_BEAM_WIDTH", 1)
    data = make_correlated_data(seed)
    columns = {name: data[[name]].to_numpy() for name in data.columns[:-1]}
    for name in list(columns)[: seed % 3 * 2]:
        data[name] = pd.qcut(data[name], 4, labels=False)
        columns[f"C({name})"] = np.eye(4)[data[name], 1:]
        del columns[name]

    def compute_aic(terms):
        design = np.hstack([np.ones((len(data), 1)), *(columns[term] for term in terms)])
        sse = np.linalg.lstsq(design, data.y.to_numpy())[1][0]
        return np.log(sse / len(data)) + 2 * design.shape[1] / len(data)

    scores = {
        terms: compute_aic(terms) for size in range(12) for terms in combinations(columns, size)
    }
    for top in (1, 5):
        actual = tui_spec.search(data, "y ~ " + " + ".join(columns), by="aic", top=top).best
        expected = sorted(scores, key=scores.get)[:top]
        assert [tuple(map(str, subset.terms)) for subset in actual] == expected
        assert [subset.score for subset in actual] == pytest.approx([scores[t] for t in expected])


def test_search_with_wide_categorical_term_equals_brute_force():
    dataset = load_dataset(make_edge_case_data(0, row_count=240))
    spec = build_spec(dataset, "y ~ x + C(firm) + a + g")
    assert_equals_brute_force(Engine(dataset), spec, [], "adj_r2", 9)


def test_too_many_candidates_raise_input_error():
    with pytest.raises(InputError, match="at most 200 terms; got 201"):
        tui_spec.search(
            make_correlated_data(0, 300, 201), "y ~ " + " + ".join(f"x{j}" for j in range(201))
        )


def test_scores_use_criteria_convention():
    data = make_edge_case_data(0)
    (best,) = tui_spec.search(data, "y ~ x + a + b", criteria="stata", top=1, keep="a + b").best
    formula = "y ~ " + " + ".join(map(str, best.terms))
    assert best.score == pytest.approx(tui_spec.fit(data, formula, criteria="stata").bic)


def test_redundant_terms_are_reported_and_excluded_from_subsets():
    result = tui_spec.search(make_edge_case_data(0), "y ~ a + copy + one + x", keep="a")
    assert list(map(str, result.redundant)) == ["copy", "one"]
    assert {tuple(map(str, subset.terms)) for subset in result.best} == {("a",), ("a", "x")}


def test_interrupted_search_returns_inexact_result():
    def raise_interrupt(_):
        raise KeyboardInterrupt

    result = tui_spec.search(
        make_correlated_data(1), "y ~ x0 + x1 + x2 + x3", progress=raise_interrupt
    )
    assert result.best and not result.is_exact
    assert "Stopped early: the best so far" in repr(result)


@pytest.mark.parametrize(
    "formula, options, message",
    [
        ("total ~ x + a + b", {}, "total is fitted perfectly by a, b"),
        ("y ~ x + a + b", {"where": "firm == 0 and year < 2004"}, "as many coefficients as"),
        ("y ~ x + a", {"keep": "b"}, "b is not a term of the formula"),
        ("y ~ x + a", {"top": 0}, "top must be between 1 and 1,000; got 0"),
        ("y ~ x + a", {"by": "r2"}, "criterion .* must be one of .*; got 'r2'"),
    ],
)
def test_invalid_search_raises_input_error(formula, options, message):
    with pytest.raises(InputError, match=message):
        tui_spec.search(make_edge_case_data(0), formula, **options)
