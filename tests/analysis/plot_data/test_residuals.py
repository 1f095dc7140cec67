import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.stats import norm

from tests.analysis.panel_data import (
    MODEL_CASES,
    make_panel_data,
    solve_weighted_least_squares,
)
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.plot_data import residuals
from tui_spec.analysis.plot_data.binning import bin_points
from tui_spec.analysis.plot_data.smoothing import compute_smoothed_mean
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_term

pytestmark = pytest.mark.usefixtures("partition_count")


def get_extent(plot):
    return (*plot.points.x_range, *plot.points.y_range)


def approximate_extent(x, y):
    return pytest.approx((min(x), max(x), min(y), max(y)))


@pytest.mark.parametrize("case", MODEL_CASES, ids=str)
def test_residuals_are_weighted_and_fitted_values_include_fixed_effects(case):
    data = make_panel_data()
    x, y, weights = case.build_matrices(data)
    expected_residuals = y - x @ solve_weighted_least_squares(x, y, weights)
    plot = residuals.compute_residuals_vs_fitted(
        *build_engine_and_spec(data, case.formula, **case.options)
    )
    assert get_extent(plot) == approximate_extent(
        data.y - expected_residuals, expected_residuals * np.sqrt(weights)
    )
    assert plot.points.counts.sum() == len(data)


def test_smoothed_mean_recovers_quadratic_from_noisy_points():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 200_000)
    grid, smoothed = compute_smoothed_mean(bin_points(x, x**2 + rng.normal(size=len(x))))
    np.testing.assert_allclose(smoothed, grid**2, atol=0.06)


def test_categorical_plot_has_level_means_and_missing_count():
    data = make_panel_data()
    data.loc[:4, "region"] = None
    engine, spec = build_engine_and_spec(data, "y ~ x")
    plot = residuals.compute_residuals_vs_term(engine, spec, parse_term("region", engine.dataset))
    means = smf.ols("y ~ x", data).fit().resid.groupby(data.region).mean()
    assert (plot.level_names, plot.missing_count) == (tuple(means.index), 5)
    np.testing.assert_allclose(plot.line[1], means, atol=0.02)


def test_time_plot_line_is_mean_residual_by_period():
    data = make_panel_data().sample(frac=1, random_state=0)
    plot = residuals.compute_residuals_vs_time(
        *build_engine_and_spec(data, "y ~ x", time="year", panel="unit")
    )
    means = smf.ols("y ~ x", data).fit().resid.groupby(data.year).mean()
    np.testing.assert_allclose(plot.line, [means.index, means])
    with pytest.raises(InputError, match="time column"):
        residuals.compute_residuals_vs_time(*build_engine_and_spec(data, "y ~ x"))


@pytest.mark.parametrize("unit_count", [10, 1000])
def test_qq_plot_includes_extreme_residuals(unit_count):
    data = make_panel_data(unit_count)
    expected = smf.ols("y ~ x", data).fit()
    plot = residuals.compute_qq_plot(*build_engine_and_spec(data, "y ~ x"))
    quantiles = norm.ppf((np.arange(len(data)) + 0.5) / len(data))
    assert get_extent(plot) == approximate_extent(
        quantiles, expected.resid / np.sqrt(expected.scale)
    )


@pytest.mark.parametrize("formula", ["y ~ z | unit", "y ~ x + z | unit"])
def test_added_variable_plot_matches_auxiliary_regression_residuals(formula):
    data = make_panel_data()
    engine, spec = build_engine_and_spec(data, formula, weights="w")
    result = residuals.compute_added_variable_plot(engine, spec, parse_term("x", engine.dataset))
    x, y = (
        smf.wls(f"{variable} ~ z + C(unit)", data, weights=data.w).fit().wresid for variable in "xy"
    )
    assert get_extent(result.plot) == approximate_extent(x, y)
    assert result.slope.estimate == pytest.approx(x @ y / (x @ x))
    assert result.is_in_model == ("x" in formula)


def test_added_variable_plot_of_categorical_term_uses_its_fitted_component():
    data = make_panel_data()
    engine, spec = build_engine_and_spec(data, "y ~ x + region")
    result = residuals.compute_added_variable_plot(engine, spec, spec.terms[1])
    short, long = smf.ols("y ~ x", data).fit(), smf.ols("y ~ x + region", data).fit()
    assert get_extent(result.plot) == approximate_extent(
        long.fittedvalues - short.fittedvalues, short.resid
    )
    assert result.test.statistic == pytest.approx(long.compare_f_test(short)[0])


def test_added_variable_plot_keeps_restrictions_unless_they_fix_the_term():
    data = make_panel_data()
    engine, spec = build_engine_and_spec(data, "y ~ x + z", restrict=["z = 1"])
    x, z = (residuals.compute_added_variable_plot(engine, spec, term) for term in spec.terms)
    assert x.slope.estimate == pytest.approx(smf.ols("I(y - z) ~ x", data).fit().params["x"])
    assert z.slope.estimate == pytest.approx(smf.ols("y ~ x + z", data).fit().params["z"])
    assert (x.are_restrictions_removed, z.are_restrictions_removed) == (False, True)


@pytest.mark.parametrize("restriction", ["region[E] = region[N]", "region[E] = 0.3*region[N]"])
def test_added_variable_test_is_not_applicable_to_partly_restricted_term(restriction):
    engine, spec = build_engine_and_spec(
        make_panel_data(), "y ~ x + region", restrict=[restriction]
    )
    result = residuals.compute_added_variable_plot(engine, spec, spec.terms[1])
    assert "too low a rank" in result.test.reason
