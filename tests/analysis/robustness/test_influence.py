import numpy as np
import pytest
import statsmodels.api as sm

from tests.analysis.panel_data import (
    MODEL_CASES,
    make_panel_data,
    solve_weighted_least_squares,
)
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.robustness.influence import compute_influence
from tui_spec.model.results import NotApplicable

pytestmark = pytest.mark.usefixtures("partition_count")


@pytest.mark.parametrize(
    "case", [case for case in MODEL_CASES if "+ year" not in case.formula], ids=str
)
def test_influence_measures_match_statsmodels_and_dfbetas_match_refitting(case):
    data = make_panel_data(unit_count=12)
    report = compute_influence(*build_engine_and_spec(data, case.formula, **case.options))
    x, y, weights = case.build_matrices(data)
    sqrt_weights = np.sqrt(weights)
    expected = sm.OLS(y * sqrt_weights, x * sqrt_weights[:, None]).fit().get_influence()
    row_indices = [row.row_index for row in report.rows]
    assert row_indices == np.argsort(-expected.cooks_distance[0])[:50].tolist()
    np.testing.assert_allclose(
        [(row.leverage, row.studentized_residual, row.cooks_distance) for row in report.rows],
        np.transpose(
            [
                expected.hat_matrix_diag,
                expected.resid_studentized_external,
                expected.cooks_distance[0],
            ]
        )[row_indices],
        rtol=1e-8,
    )
    x_index = -1 if "restrict" in case.options else -2  # in patsy's column order
    training_masks = ~np.eye(len(y), dtype=bool)
    changes = [
        solve_weighted_least_squares(x[mask], y[mask], weights[mask])[x_index]
        for mask in training_masks
    ]
    changes = np.array(changes) - solve_weighted_least_squares(x, y, weights)[x_index]
    actual_changes = [
        dfbeta.change for row in report.rows for dfbeta in row.dfbetas if dfbeta.term == "x"
    ]
    np.testing.assert_allclose(actual_changes, changes[row_indices], atol=1e-10)
    largest = next(dfbeta for dfbeta in report.largest_dfbetas if dfbeta.term == "x")
    assert largest.row_index == np.abs(changes).argmax()
    assert largest.change == pytest.approx(changes[largest.row_index])


def test_dfbeta_has_dataset_row_index_and_is_scaled_by_robust_std_error():
    data = make_panel_data(unit_count=1000)
    data.loc[5900, ["x", "y"]] = 30, -200
    engine, spec = build_engine_and_spec(data, "y ~ x", where="unit >= 7", se="hc1")
    dfbeta = compute_influence(engine, spec).largest_dfbetas[1]
    assert dfbeta.row_index == 5900
    assert dfbeta.standardized_change == pytest.approx(
        dfbeta.change / engine.get_fit(spec)["x"].std_error
    )


def test_full_leverage_row_is_reported_and_not_ranked():
    data = make_panel_data(unit_count=4).assign(third=lambda table: (table.index == 2) * 1.0)
    report = compute_influence(*build_engine_and_spec(data, "y ~ x + third"))
    assert report.full_leverage_row_indices == (2,)
    assert sorted(row.row_index for row in report.rows) == [
        index for index in range(24) if index != 2
    ]


def test_two_way_fixed_effects_rank_rows_by_residual_without_leverage():
    data = make_panel_data()
    data.loc[17, "y"] += 50
    report = compute_influence(*build_engine_and_spec(data, "y ~ x | unit + year"))
    assert isinstance(report.largest_dfbetas, NotApplicable)
    assert (report.rows[0].row_index, report.rows[0].leverage) == (17, None)
