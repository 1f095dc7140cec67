import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.analysis.panel_data import make_panel_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.functional_form import rank_functional_forms
from tui_spec.model.spec.settings import AnalysisSettings

pytestmark = pytest.mark.usefixtures("partition_count")


def test_omitted_square_ranks_first_with_its_test_and_bic_change():
    data = make_panel_data().assign(y=lambda table: table.y + 0.3 * table.x**2)
    engine, spec = build_engine_and_spec(data, "y ~ x + z", se="hc1")
    ranking = rank_functional_forms(engine, spec, AnalysisSettings(criteria="stata"))
    best = ranking.candidates[0]
    before = smf.ols("y ~ x + z", data).fit()
    after = smf.ols("y ~ x + z + I(x**2)", data).fit(cov_type="HC1", use_t=True)
    assert best.added_term.name == "x^2"
    assert best.bic_change == pytest.approx(after.bic - before.bic)
    assert best.test.statistic == pytest.approx(after.tvalues.iloc[-1] ** 2)
    assert engine.get_fit(best.spec).reset.p_value > 0.05 > engine.get_fit(spec).reset.p_value
    # z is negative in some rows, so log(z) would drop them.
    assert {str(candidate.added_term) for candidate in ranking.candidates} == {
        "x^2",
        "z^2",
        "log(x)",
        "x:z",
        "None",
    }
    assert (str(ranking.candidates[-1].spec.outcome), ranking.candidate_count) == ("log(y)", 5)


def test_stored_squares_and_dummy_variables_are_not_squared():
    data = make_panel_data().assign(
        xsq=lambda table: table.x**2,
        ly=lambda table: np.log(table.y),
        old=lambda table: table.z > 0,
    )
    ranking = rank_functional_forms(*build_engine_and_spec(data, "ly ~ x + xsq + old"))
    assert {candidate.added_term.name for candidate in ranking.candidates} == {"log(x)", "x:old"}


def test_screening_retains_the_true_interaction():
    data = make_panel_data(unit_count=300)
    extra_columns = np.random.default_rng(2).normal(5, 1, size=(len(data), 14))
    data[names := [f"v{index}" for index in range(14)]] = extra_columns
    data["y"] += data.v3 * data.v9
    formula = f"y ~ x + region + {' + '.join(names)} | unit"
    ranking = rank_functional_forms(*build_engine_and_spec(data, formula, weights="w"))
    assert ranking.fitted_count < ranking.candidate_count
    assert ranking.candidates[0].added_term.name == "v3:v9"
