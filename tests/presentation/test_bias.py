import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tui_spec
from tui_spec.data.catalog import load_catalog
from tui_spec.presentation.bias import describe_auxiliary_regression


@pytest.mark.parametrize(
    ("controls", "reference_controls", "expected_ending"),
    [
        ("", "", "with no other regressors."),
        (" + exper + tenure", " + exper + tenure", "holding exper and tenure constant."),
        (
            " + exper | numdep",
            " + exper + C(numdep)",
            "holding exper and the numdep fixed effects constant.",
        ),
    ],
)
def test_auxiliary_slope_names_its_controls(controls, reference_controls, expected_ending):
    data = pd.read_csv(load_catalog()["wage1"].path)
    slope = smf.ols(f"female ~ educ{reference_controls}", data).fit().params["educ"]
    explanation = tui_spec.explain(
        "wage1", f"wage ~ educ{controls}", f"wage ~ educ + female{controls}", focus="educ"
    )
    assert describe_auxiliary_regression(explanation).endswith(
        f"slope (−{-slope:#.4g}) in the auxiliary regression of female on educ, {expected_ending}"
    )
