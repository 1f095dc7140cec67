"""Ill-conditioned problems against exact rational arithmetic, for each factorization."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.model.support import (
    assert_allclose,
    build_model,
    fit_formula,
    get_coefficient_field,
    make_panel_data,
)
from tui_spec.model.linalg.rank import find_independent_columns


def solve_exactly(columns, y):
    """Coefficients, the diagonal of the inverse, the squared residuals, and HC0's variances."""
    rational = np.vectorize(Fraction, otypes=[object])
    x, y, width = rational(np.column_stack(columns)), rational(y), len(columns)
    table = np.column_stack([x.T @ x, rational(np.eye(width))])
    for index in range(width):
        table[index] /= table[index, index]
        for other in set(range(width)) - {index}:
            table[other] -= table[other, index] * table[index]
    inverse = table[:, width:]
    influence = inverse @ x.T
    coefficients = influence @ y
    squares = ((y - x @ coefficients) ** 2).astype(float)
    robust = influence.astype(float) ** 2 @ squares
    return coefficients.astype(float), np.diag(inverse).astype(float), squares, robust


def make_polynomial_problem(x, degree):
    noise = np.random.default_rng(1).integers(-99, 99, len(x)) / 1024
    data = pd.DataFrame({"x": x, "y": np.round(np.sin(x / np.ptp(x) * 3) * 64) / 64 + noise})
    terms = " + ".join(f"x^{power}" for power in range(1, degree + 1))
    return data, f"y ~ {terms}", [x**power for power in range(degree + 1)]


def make_collinear_problem(gap, noise=1.0, mean=0.0):
    rng = np.random.default_rng(2)
    shared = rng.normal(size=40)
    data = pd.DataFrame({name: mean + shared + gap * rng.normal(size=40) for name in "abcde"})
    data["y"] = data.sum(axis=1) + noise * rng.normal(size=40)
    return data, "y ~ a + b + c + d + e", [np.ones(40), *(data[name] for name in "abcde")]


PROBLEMS = {
    "tenth degree": (lambda: make_polynomial_problem(-np.arange(48, 142, 2) / 16, 10), 1e-6),
    "cubic in the year": (lambda: make_polynomial_problem(np.arange(1990.0, 2021), 3), 1e-7),
    "well conditioned": (lambda: make_collinear_problem(1), 1e-12),
    "just within Cholesky": (lambda: make_collinear_problem(0.01), 1e-9),
    "nearly dependent": (lambda: make_collinear_problem(1e-6), 1e-7),
    "nearly perfect": (lambda: make_collinear_problem(1, noise=1e-7), 1e-7),
    "far from zero": (lambda: make_collinear_problem(1, mean=1e8), 1e-7),
}


@pytest.mark.parametrize("problem", PROBLEMS)
def test_against_exact_arithmetic(problem):
    build, rtol = PROBLEMS[problem]
    data, formula, columns = build()
    coefficients, inverse, squares, robust = solve_exactly(columns, data.y.to_numpy())
    for copies in (1, 100):  # repeating the rows leaves the coefficients as they are
        repeated = pd.concat([data] * copies, ignore_index=True)
        actual = fit_formula(repeated, formula)
        assert_allclose(get_coefficient_field(actual, "estimate"), coefficients, rtol)
        assert_allclose(actual.sse, copies * squares.sum(), rtol)
        assert_allclose(
            get_coefficient_field(actual, "std_error") ** 2,
            inverse * squares.sum() / actual.df_resid,
            rtol,
        )
        actual = fit_formula(repeated, formula, se="hc0")
        assert_allclose(get_coefficient_field(actual, "std_error") ** 2, robust / copies, 10 * rtol)


@pytest.mark.parametrize("name", ["Filip", "Longley", "Wampler4"])
def test_nist_estimates_are_unchanged_by_repeating_rows(shared, name):
    data = pd.read_csv(shared / "data" / "nist" / f"{name}.csv")
    powers = range(1, 11 if name == "Filip" else 6)
    terms = data.columns.drop("y") if name == "Longley" else [f"x^{power}" for power in powers]
    formula = f"y ~ {' + '.join(terms)}"
    repeated = pd.concat([data] * 200, ignore_index=True)
    assert_allclose(
        get_coefficient_field(fit_formula(repeated, formula), "estimate"),
        get_coefficient_field(fit_formula(data, formula), "estimate"),
        1e-6,
    )


def test_cholesky_is_used_only_for_well_conditioned_designs():
    data = make_panel_data(3_000)
    assert build_model(data, "y ~ x + z").design.block_factor.is_well_conditioned
    assert not build_model(
        data, "y ~ year + year^2 + year^3"
    ).design.block_factor.is_well_conditioned


@pytest.mark.parametrize("row_count", [240, 3_000])
def test_dependent_terms_are_omitted_with_their_causes(row_count):
    data = make_panel_data(row_count).assign(
        total=lambda d: d.x + 2 * d.z,
        single=lambda d: np.log(d.x).astype(np.float32),
        three=0.3,
        zero=0,
        side=lambda d: np.where(d.g < "c", "left", "right"),
        one="only",
    )
    actual = fit_formula(
        data, "y ~ x + z + total + log(x) + single + three + zero + g + side + one + v"
    )
    assert {omitted.term: omitted.reason for omitted in actual.omitted} == {
        "total": "it is a linear function of x, z",
        "single": "it is a linear function of log(x)",
        "three": "it is constant in the sample",
        "zero": "it is zero for every observation",
        "side[right]": "it is a linear function of g[c], g[d], g[e], g[f], g[g]",
        "one": "one has one level in the sample, only",
    }
    expected = fit_formula(data, "y ~ x + z + log(x) + g + v")
    assert_allclose(
        get_coefficient_field(actual, "std_error"), get_coefficient_field(expected, "std_error")
    )
    assert_allclose(actual.reset.statistic, expected.reset.statistic, 1e-6)


@pytest.mark.parametrize("row_count", [240, 3_000])
def test_perfect_fit_has_estimates_but_no_inference(row_count):
    actual = fit_formula(
        make_panel_data(row_count).assign(y=lambda d: 0.1 + d.x / 3 - d.z * 7),
        "y ~ x + z",
        se="hc1",
    )
    assert_allclose(get_coefficient_field(actual, "estimate"), [0.1, 1 / 3, -7], 1e-11)
    assert actual.is_perfect and actual["x"].std_error is None and not actual.reset


@pytest.mark.parametrize("seed", range(10))
def test_independent_columns_are_those_that_raise_the_rank(seed):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(12, 9)) @ (rng.random((9, 20)) < 0.15)
    ranks = [0, *(np.linalg.matrix_rank(columns[:, : j + 1]) for j in range(20))]
    assert (
        find_independent_columns(columns, np.full(20, 1e-9))
        == np.flatnonzero(np.diff(ranks)).tolist()
    )
