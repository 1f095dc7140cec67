import csv
import io

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tui_spec.analysis.comparison.model_comparison import compare_models
from tui_spec.data.catalog import load_catalog
from tui_spec.export.formats.csv import format_csv
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.presentation.regression_table import (
    build_regression_records,
    build_regression_table,
)
from tui_spec.presentation.table_notes import build_table_notes
from tui_spec.presentation.table_style import TableStyle
from tui_spec.readers.loading import load_dataset


def build_comparison(data, *models):
    engine = Engine(load_dataset(data))
    specs = [build_spec(engine.dataset, formula, **options) for formula, options in models]
    return compare_models(engine, specs, out_of_sample=False)


def get_rows_by_label(table):
    return {row[0]: list(row[1:]) for row in table.rows}


@pytest.fixture(scope="module")
def comparison():
    formulas = ["bwght ~ cigs + faminc", "bwght ~ cigs + faminc + motheduc + fatheduc"]
    return build_comparison("bwght", *((formula, {}) for formula in formulas))


def test_estimates_use_each_models_sample_and_criteria_use_the_common_sample(comparison):
    frame = pd.read_csv(load_catalog()["bwght"].path)
    full_fit = smf.ols("bwght ~ cigs + faminc", frame).fit()
    common_fit = smf.ols(
        "bwght ~ cigs + faminc", frame.dropna(subset=["motheduc", "fatheduc"])
    ).fit()
    lines = csv.reader(io.StringIO(format_csv(build_regression_records(comparison))))
    values = {(name, statistic): value for name, statistic, value, _ in lines}
    assert float(values["cigs", "estimate"]) == pytest.approx(full_fit.params.cigs, 1e-12)
    assert float(values["cigs", "std_error"]) == pytest.approx(full_fit.bse.cigs, 1e-12)
    assert float(values["adjusted R²", ""]) == pytest.approx(full_fit.rsquared_adj, 1e-12)
    assert float(values["adjusted R², common sample", ""]) == pytest.approx(
        common_fit.rsquared_adj, 1e-12
    )
    rows = get_rows_by_label(build_regression_table(comparison))
    assert (rows["N"], rows["N, common sample"]) == (["1,388", "1,191"], ["1,191", "1,191"])
    assert [cell.endswith("†") for cell in rows["BIC, common sample"]] == [True, False]


def test_stars_appear_only_with_show_stars(comparison):
    assert get_rows_by_label(build_regression_table(comparison))["cigs"][0] == "−0.4634"
    starred_rows = get_rows_by_label(
        build_regression_table(comparison, TableStyle(show_stars=True))
    )
    assert (starred_rows["cigs"][0], starred_rows["motheduc"][0]) == ("−0.4634***", "")
    assert not starred_rows["motheduc"][1].endswith("*")
    assert "*** p<0.01" in build_table_notes(comparison, TableStyle(show_stars=True))[0]


def test_folded_controls_share_one_row_and_are_listed_in_the_notes(comparison):
    style = TableStyle(folded_terms=comparison.models[1].spec.terms[1:])
    rows = get_rows_by_label(build_regression_table(comparison, style))
    assert rows["controls"] == ["some", "yes"]
    assert "faminc" not in rows
    notes = build_table_notes(comparison, style, "9 models were tried.")
    assert "(2): the controls are faminc, motheduc, fatheduc." in notes
    assert notes[-1] == "9 models were tried."


def test_table_reports_fixed_effects_clusters_filters_and_omitted_columns():
    comparison = build_comparison(
        "wagepan",
        ("lwage ~ union:married + educ", {"where": "black == 1", "se": "hc1"}),
        ("lwage ~ married:union + educ | nr", {"where": "black == 0", "se": "cluster:nr"}),
    )
    rows = get_rows_by_label(build_regression_table(comparison))
    assert (rows["nr fixed effects"], rows["nr clusters"]) == (["no", "yes"], ["", "482"])
    assert rows["educ"][1] == "dropped"
    assert all(rows["union:married"])
    assert "AIC" not in rows
    notes = " ".join(build_table_notes(comparison))
    assert "(1): robust SE (HC1); where black == 1." in notes
    assert "(2): SE clustered by nr; where black == 0" in notes
