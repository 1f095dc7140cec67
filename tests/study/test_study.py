from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tui_spec.study.summary import compute_summary_criterion


def list_formulas(study):
    return [entry.spec.formula for entry in study.history.values()]


def test_model_count_ignores_term_order(session):
    session.fit_model("y ~ x + z")
    session.fit_model("y ~ z + x")
    session.fit_model("y ~ z + x", se="hc1")
    assert session.study.model_count == 3


@pytest.mark.parametrize(
    ("next_formula", "is_kept"), [("y ~ x + z", True), ("w ~ x", False), ("y ~ z", False)]
)
def test_initial_guess_is_kept_only_if_extended(session, next_formula, is_kept):
    session.study.is_initial_guess = True
    session.fit_model(next_formula)
    assert list_formulas(session.study) == (["y ~ x", next_formula] if is_kept else [next_formula])


@pytest.mark.parametrize("marker", ["note", "pin"])
def test_initial_guess_with_note_or_pin_is_kept(session, marker):
    session.study.is_initial_guess = True
    if marker == "note":
        session.study.set_note(session.study.state.spec, "mine")
    else:
        session.update_state(pins=(session.study.state.spec,))
    session.fit_model("w ~ z")
    assert list_formulas(session.study) == ["y ~ x", "w ~ z"]


def test_undo_restores_model_and_keeps_history(session):
    session.fit_model("y ~ z")
    assert session.study.undo()
    assert (session.study.state.spec.formula, session.study.model_count) == ("y ~ x", 2)
    assert session.study.redo()
    assert not session.study.redo()


def test_disclosure_counts_models_previews_and_searches(session):
    assert session.study.format_disclosure() == "1 model was tried."
    session.fit_model("y ~ z")
    session.study.preview_count = 1200
    assert session.study.format_disclosure() == "2 models were tried and 1,200 more were previewed."
    for search in ("a curve of 8 models", "best subsets by AIC.", "a curve of 8 models"):
        session.study.record_search(search)
    assert session.study.format_disclosure().endswith(
        "and 3 searches were run (a curve of 8 models, 2 times; best subsets by AIC)."
    )


def test_summary_criteria_match_reference_in_each_convention(session, csv_path):
    summary = session.study.history[
        session.fit_model("y ~ x + z + region", weights="w").key
    ].summary
    frame = pd.read_csv(csv_path).dropna()
    reference_fit = smf.wls("y ~ x + z + region", frame, weights=frame.w).fit()
    assert compute_summary_criterion(summary, "bic", "stata") == pytest.approx(reference_fit.bic)
    assert compute_summary_criterion(summary, "aic", "r") == pytest.approx(reference_fit.aic + 2)
    assert compute_summary_criterion(summary, "aic", "textbook") == pytest.approx(
        np.log(reference_fit.ssr / 38) + 10 / 38
    )
    assert summary.coefficients.keys() == {"x", "z"}


def test_perfect_fit_has_no_criteria(session):
    summary = session.study.history[session.fit_model("I(2*x) ~ x").key].summary
    assert compute_summary_criterion(summary, "aic", "textbook") is None
    assert summary.coefficients["x"] == (pytest.approx(2), None, None)


def test_comparison_key_differs_between_estimators(session):
    (ols_entry,) = session.study.history.values()
    logit_entry = replace(ols_entry, spec=replace(ols_entry.spec, estimator="logit"))
    assert logit_entry.comparison_key != ols_entry.comparison_key
