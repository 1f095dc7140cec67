import json

import numpy as np
import pytest
import statsmodels.formula.api as smf

import tui_spec
from tests.analysis.panel_data import make_panel_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.comparison.model_comparison import compare_models
from tui_spec.errors import InputError
from tui_spec.export.formats.writers import WRITERS
from tui_spec.model.spec.model_spec import build_spec

pytestmark = pytest.mark.usefixtures("partition_count")


def compare_specs(data, *models):
    engine, _ = build_engine_and_spec(data, "y ~ x")
    return compare_models(
        engine, [build_spec(engine.dataset, formula, **options) for formula, options in models]
    )


def test_estimates_use_each_models_sample_and_criteria_use_common_sample():
    data = make_panel_data()
    data.loc[::4, "z"] = np.nan
    comparison = tui_spec.compare(data, "y ~ x", "y ~ x + z", criteria="stata")
    short = comparison.models[0]
    assert [model.nobs for model in comparison.models] == [120, 90]
    assert short["x"].estimate == pytest.approx(smf.ols("y ~ x", data).fit().params["x"])
    expected = smf.ols("y ~ x", data.dropna()).fit()
    assert (short.common.nobs, short.common.aic, short.common.bic, short.common.adj_r2) == (
        pytest.approx((90, expected.aic, expected.bic, expected.rsquared_adj))
    )
    assert comparison.best["aic"] == comparison.best["loocv_rmse"] == (1,)
    assert "the 90 observations that all models share" in repr(comparison)


@pytest.mark.parametrize(
    ("outcome", "patsy_outcome", "invert"),
    [
        ("log(y)", "np.log(y)", np.exp),
        ("ly", "ly", np.exp),
        ("sqrt(y)", "np.sqrt(y)", np.square),
        ("I(1/y)", "I(1/y)", np.reciprocal),
        ("y^2", "I(y**2)", np.sqrt),
        ("log(y/10 + 1)", "np.log(y/10 + 1)", np.exp),
    ],
)
def test_transformed_outcome_is_ranked_only_by_generalized_r2(outcome, patsy_outcome, invert):
    data = make_panel_data().assign(ly=lambda table: np.log(table.y))
    comparison = tui_spec.compare(data, ["y ~ x + z", f"{outcome} ~ x + z"])
    fitted = invert(smf.ols(f"{patsy_outcome} ~ x + z", data).fit().fittedvalues)
    assert comparison.models[1].common.generalized_r2 == pytest.approx(data.y.corr(fitted) ** 2)
    assert list(comparison.best) == ["generalized_r2"]


def test_derived_column_and_its_expression_are_the_same_outcome():
    data = make_panel_data().assign(ly=lambda table: np.log(table.y))
    assert tui_spec.compare(data, "ly ~ x", "log(y) ~ x + z").best["bic"] == (1,)


def test_different_weights_are_compared_by_unweighted_correlation():
    data = make_panel_data()
    comparison = compare_specs(data, ("y ~ x + z", {}), ("y ~ x + z", {"weights": "w"}))
    fitted = smf.wls("y ~ x + z", data, weights=data.w).fit().fittedvalues
    assert comparison.models[1].common.generalized_r2 == pytest.approx(data.y.corr(fitted) ** 2)
    assert list(comparison.best) == ["generalized_r2"]


def test_models_with_different_filters_are_not_ranked():
    data = make_panel_data()
    disjoint = compare_specs(
        data, ("y ~ x", {"where": "unit < 5"}), ("y ~ x", {"where": "unit >= 5"})
    )
    assert [model.nobs for model in disjoint.models] == [30, 90]
    assert not disjoint.best
    assert json.loads(WRITERS["json"](disjoint))["models"][0]["common"] is None
    assert "no observations in common" in repr(disjoint)
    nested = compare_specs(data, ("y ~ x", {"where": "unit < 5"}), ("y ~ x + z", {}))
    assert (nested.models[1].common.nobs, nested.best) == (30, {})


def test_common_sample_of_static_and_lagged_models_excludes_first_period():
    comparison = compare_specs(
        make_panel_data(), ("y ~ x", {}), ("y ~ lag(x)", {"time": "year", "panel": "unit"})
    )
    assert [model.common.nobs for model in comparison.models] == [100, 100]


def test_tie_has_no_best_model_and_perfect_fit_has_zero_rmse():
    data = make_panel_data().assign(twice=lambda table: 2 * table.y)
    assert not any(tui_spec.compare(data, "y ~ x + z", "y ~ z + x").best.values())
    perfect = tui_spec.compare(data, "y ~ x", "y ~ twice").models[1].common
    assert (perfect.aic, perfect.loocv_rmse) == (None, 0)


def test_model_count_above_maximum_raises_input_error():
    with pytest.raises(InputError, match="1 to 50 models"):
        tui_spec.compare("wage1", ["wage ~ educ"] * 51)
