import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.analysis.panel_data import make_panel_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.plot_data.scatter import compute_scatter_plot
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_term

pytestmark = pytest.mark.usefixtures("partition_count")


def compute_plot(data, formula, term, **options):
    engine, spec = build_engine_and_spec(data, formula, **options)
    return compute_scatter_plot(engine, spec, parse_term(term, engine.dataset))


@pytest.mark.parametrize("term", ["x", "region"])
def test_curve_is_weighted_average_prediction_at_each_value(term):
    data = make_panel_data()
    plot = compute_plot(data, "y ~ x*region + log(x) + z", term, weights="w")
    reference = smf.wls("y ~ x*region + np.log(x) + z", data, weights=data.w).fit()
    grid, curve = plot.curve
    expected = [
        np.average(reference.predict(data.assign(**{term: value})), weights=data.w)
        for value in plot.level_names or grid[::20]
    ]
    np.testing.assert_allclose(curve if plot.level_names else curve[::20], expected)


@pytest.mark.parametrize(
    ("formula", "term", "group"),
    [
        ("y ~ x*region + z", "x", "region"),
        ("y ~ x*treated + I(x**2) + z", "x", "treated"),
        ("y ~ treated*x + x*region", "region:x", "region"),
        ("y ~ x + treated + I(x*treated)", "x", "treated"),
        ("y ~ 0 + x:region + z", "x", "region"),
        ("y ~ region*treated + z", "region", "treated"),
    ],
)
def test_group_curves_match_statsmodels_and_groups_hold_their_own_points(formula, term, group):
    data = make_panel_data().assign(treated=lambda d: (d.unit % 3 == 0).astype(int))
    plot = compute_plot(data, formula, term, weights="w")
    reference = smf.wls(formula, data, weights=data.w).fit()
    assert plot.group_variable == group
    for actual, (level, rows) in zip(plot.groups, data.groupby(group), strict=True):
        grid, curve = actual.curve
        step = 1 if plot.level_names else 20
        expected = [
            np.average(reference.predict(data.assign(**at)), weights=data.w)
            for value in plot.level_names or grid[::step]
            for at in [{plot.variable: value, group: level}]
        ]
        np.testing.assert_allclose(curve[::step], expected)
        assert (actual.label, actual.points.counts.sum()) == (str(level), len(rows))
        y = np.interp(actual.points.y, (0, 1), actual.points.y_range)
        assert np.average(y, weights=actual.points.counts) == pytest.approx(rows.y.mean(), abs=0.02)


@pytest.mark.parametrize("formula", ["y ~ x*treated", "y ~ x + x:treated | treated"])
def test_group_lines_equal_separate_regressions(formula):
    data = make_panel_data().assign(treated=lambda d: (d.unit % 3 == 0).astype(int))
    plot = compute_plot(data, formula, "x", weights="w", where="year > 2000")
    for actual, (_, rows) in zip(
        plot.groups, data[data.year > 2000].groupby("treated"), strict=True
    ):
        grid, curve = actual.curve
        line = np.polyfit(rows.x, rows.y, 1, w=np.sqrt(rows.w))
        np.testing.assert_allclose(curve, np.polyval(line, grid))


def test_levels_beyond_the_six_largest_are_pooled_without_a_curve():
    plot = compute_plot(make_panel_data().iloc[3:], "y ~ x*C(unit)", "x")
    assert [group.label for group in plot.groups] == [*"123456", "14 more"]
    assert plot.groups[-1].curve is None
    assert plot.groups[-1].points.counts.sum() == 117 - 36


@pytest.mark.parametrize("formula", ["y ~ x + region", "y ~ x*z", "y ~ x + z*region"])
def test_variable_without_a_discrete_interaction_has_no_groups(formula):
    assert compute_plot(make_panel_data(), formula, "x").groups == ()


def test_variable_outside_the_model_has_no_curve_and_omits_missing_values():
    data = make_panel_data()
    data.loc[:39, "region"] = None
    plot = compute_plot(data, "y ~ x", "region")
    assert plot.curve is None
    assert plot.points.counts.sum() == 80


def test_variable_without_values_in_the_sample_raises_input_error():
    data = make_panel_data()
    data.loc[data.unit > 0, "z"] = np.nan
    with pytest.raises(InputError, match="z has no values"):
        compute_plot(data, "y ~ x", "z", where="unit > 0")
