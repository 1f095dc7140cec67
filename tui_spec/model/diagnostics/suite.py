"""Runs the diagnostics that every fit reports."""

from dataclasses import fields

from tui_spec.compute.row_values import map_rows
from tui_spec.model.design.least_squares import AuxiliaryRegression
from tui_spec.model.design.term_blocks import TermBlock, list_block_columns
from tui_spec.model.diagnostics.functional_form import build_fitted_powers, run_reset_test
from tui_spec.model.diagnostics.heteroskedasticity import (
    build_squared_residuals,
    run_breusch_pagan_test,
)
from tui_spec.model.diagnostics.normality import NormalityAnalysis
from tui_spec.model.diagnostics.serial_correlation import run_serial_correlation_tests
from tui_spec.model.estimators.base import PERFECT_FIT, FittedModel
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import concatenate_blocks, count_columns
from tui_spec.model.results import Diagnostics, NotApplicable


def compute_diagnostics(model: FittedModel) -> Diagnostics:
    """Return the diagnostics of `model`, each of which may be NotApplicable.

    Without weights, fixed effects, a time column or robust errors they take two passes.
    """
    if not isinstance(model, OlsModel):
        return _build_inapplicable(NotApplicable("it is defined for least squares only"))
    if model.is_perfect:
        return _build_inapplicable(PERFECT_FIT)
    normality = NormalityAnalysis(model)
    powers = build_fitted_powers(model, max_power=3)
    normality.schedule_histogram()
    # Without weights, RESET and Breusch–Pagan share one auxiliary regression.
    squares = None if model.spec.weights else build_squared_residuals(model)
    auxiliary = None
    if added := [block for block in (powers, squares) if block]:
        columns = map_rows(concatenate_blocks, list_block_columns(added))
        added_block = TermBlock(None, count_columns(added), columns)
        auxiliary = AuxiliaryRegression(model.solution, added_block)
    reset = run_reset_test(model, auxiliary if powers else None, power_count=2)
    breusch_pagan = run_breusch_pagan_test(model, auxiliary if squares else None)
    jarque_bera, histogram = normality.build_results()
    breusch_godfrey, durbin_watson, wooldridge = run_serial_correlation_tests(model)
    return Diagnostics(
        reset=reset,
        breusch_pagan=breusch_pagan,
        jarque_bera=jarque_bera,
        histogram=histogram,
        breusch_godfrey=breusch_godfrey,
        durbin_watson=durbin_watson,
        wooldridge=wooldridge,
    )


def _build_inapplicable(reason: NotApplicable) -> Diagnostics:
    names = (field.name for field in fields(Diagnostics) if field.name != "histogram")
    return Diagnostics(histogram=None, **dict.fromkeys(names, reason))
