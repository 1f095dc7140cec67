"""Out-of-sample errors, checked by refitting with explicit dummy variables."""

import numpy as np
import pytest

from tests.analysis.panel_data import MODEL_CASES, make_panel_data, solve_weighted_least_squares
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.comparison.cross_validation import compute_holdout_rmse, compute_loocv_rmse
from tui_spec.analysis.comparison.holdout_errors import describe_holdout_errors
from tui_spec.analysis.comparison.holdout_splits import iterate_splits
from tui_spec.model.results import NotApplicable

pytestmark = pytest.mark.usefixtures("partition_count")


def compute_errors_by_refitting(case, data, is_held_out):
    """Return NaN for a hold-out row that is outside the span of the training rows."""
    x, y, weights = case.build_matrices(data)
    x_train, x_test = x[~is_held_out], x[is_held_out]
    coefficients = solve_weighted_least_squares(x_train, y[~is_held_out], weights[~is_held_out])
    is_in_span = np.abs(x_test - x_test @ np.linalg.pinv(x_train) @ x_train).max(axis=1) < 1e-7
    return np.where(is_in_span, y[is_held_out] - x_test @ coefficients, np.nan)


def compute_loo_errors_by_refitting(case, data):
    masks = np.eye(len(data), dtype=bool)
    return np.concatenate([compute_errors_by_refitting(case, data, mask) for mask in masks])


def compute_rmse(errors, weights):
    is_predicted = ~np.isnan(errors)
    return np.sqrt(np.average(errors[is_predicted] ** 2, weights=weights[is_predicted]))


def collect_rows(model, values):
    return model.context.executor.run_task(model.sample.collect_rows(values))


@pytest.mark.parametrize("case", MODEL_CASES, ids=str)
def test_loocv_rmse_matches_refitting(case):
    data = make_panel_data(unit_count=10)
    engine, spec = build_engine_and_spec(data, case.formula, **case.options)
    (actual,) = compute_loocv_rmse(engine, [spec]).rmse
    if len(spec.absorbed) > 1:
        assert isinstance(actual, NotApplicable)
        return
    errors = compute_loo_errors_by_refitting(case, data)
    assert actual == pytest.approx(compute_rmse(errors, case.build_matrices(data)[2]), rel=1e-9)


@pytest.mark.parametrize("case", MODEL_CASES, ids=str)
@pytest.mark.parametrize("unit_count", [12, 400])
def test_holdout_rmse_matches_refitting(case, unit_count):
    data = make_panel_data(unit_count)
    data["unit"] %= 25
    engine, spec = build_engine_and_spec(data, case.formula, **case.options)
    model = engine.get_ols_model(spec)
    *_, split = iterate_splits(model.frame, [spec], ())
    is_held_out = collect_rows(model, split.is_held_out)
    assert is_held_out.sum() == round(len(data) / 5)
    errors = compute_errors_by_refitting(case, data, is_held_out)
    expected = compute_rmse(errors, case.build_matrices(data)[2][is_held_out])
    assert compute_holdout_rmse(engine, [spec], ()).rmse[0] == pytest.approx(expected, rel=1e-9)


def test_holdout_error_is_nan_for_unseen_or_disconnected_levels():
    data = make_panel_data(unit_count=30)
    data["year"] = np.random.default_rng(5).permutation(np.arange(len(data)) // 2)
    case = next(case for case in MODEL_CASES if case.formula.endswith("| unit + year"))
    engine, spec = build_engine_and_spec(data, case.formula, **case.options)
    model = engine.get_ols_model(spec)
    *_, split = iterate_splits(model.frame, [spec], ())
    is_held_out = collect_rows(model, split.is_held_out)
    expected = compute_errors_by_refitting(case, data, is_held_out)
    assert 0 < np.isnan(expected).sum() < len(expected)
    actual = collect_rows(model, *describe_holdout_errors([model], split))
    np.testing.assert_allclose(actual / np.sqrt(data.w[is_held_out]), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("formula", "options", "description"),
    [
        ("y ~ x", {"se": "cluster:unit"}, "4 whole groups of unit"),
        ("y ~ x | unit", {"time": "year", "panel": "unit"}, "the last periods, from year 2005"),
        ("y ~ x | year", {"time": "year", "panel": "unit"}, "4 whole groups of unit"),
        ("y ~ x + C(year)", {"time": "year", "panel": "unit"}, "4 whole groups of unit"),
        ("y ~ x | unit", {"se": "cluster:unit"}, "a random fifth of the sample"),
    ],
)
def test_holdout_uses_first_split_that_the_model_can_predict(formula, options, description):
    data = make_panel_data(unit_count=20)
    engine, spec = build_engine_and_spec(data, formula, **options)
    result = compute_holdout_rmse(engine, [spec], spec.covariance.clusters)
    assert (result.split_description, result.skipped_row_count) == (description, 0)
    if "whole" in description:
        model = engine.get_ols_model(spec)
        splits = iterate_splits(model.frame, [spec], spec.covariance.clusters)
        split = next(split for split in splits if split.description == description)
        data["is_held_out"] = collect_rows(model, split.is_held_out)
        assert data.groupby("unit").is_held_out.nunique().max() == 1


@pytest.mark.parametrize("dummies", [["first"], ["first", "last"]])
def test_row_that_one_model_cannot_predict_is_skipped_for_all_models(dummies):
    data = make_panel_data(unit_count=8)
    data = data.assign(first=(data.index == 0) * 1.0, last=(data.index == 47) * 1.0)
    engine, short = build_engine_and_spec(data, "y ~ x + z")
    long_specs = [build_engine_and_spec(data, f"y ~ x + z + {name}")[1] for name in dummies]
    result = compute_loocv_rmse(engine, [short, *long_specs])
    errors = compute_loo_errors_by_refitting(MODEL_CASES[0], data)[data[dummies].sum(axis=1) == 0]
    assert (result.predicted_row_count, result.skipped_row_count) == (len(errors), len(dummies))
    assert result.rmse[0] == pytest.approx(compute_rmse(errors, np.ones(len(errors))))
