"""Which column is dropped for collinearity, and which only looks absorbed."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tui_spec


@pytest.fixture(params=[30, 600], ids=["qr", "cross-products"])
def panel(request):
    unit, period = np.divmod(np.arange(request.param * 6), 6)
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"unit": unit, "period": period + 1, "treat": unit % 2, "y": rng.normal(size=len(unit))}
    ).assign(x=rng.normal(size=len(unit)), offset=rng.integers(0, 200, len(unit)))


@pytest.mark.parametrize("treat", ["treat", "I(treat == 1)", "C(treat)"])
@pytest.mark.parametrize("effects", ["| unit + period", "+ C(period) | unit"])
def test_event_study_drops_the_declared_base(panel, treat, effects):
    dummies = {f"d{p}": (panel.period == p) * panel.treat for p in (1, 2, 4, 5, 6)}
    formula = f"y ~ {' + '.join(dummies)} + C(unit) + C(period)"
    expected = smf.ols(formula, panel.assign(**dummies)).fit().params[list(dummies)]
    fit = tui_spec.fit(panel, f"y ~ C(period, base=3):{treat} {effects}")
    actual = [row.estimate for row in fit.coefficients if "treat" in row.term]
    assert actual == pytest.approx(expected.tolist())


def test_dropped_base_names_what_it_depends_on(panel):
    (omitted,) = tui_spec.fit(panel, "y ~ C(period, base=3):treat | unit + period").omitted
    assert omitted.term == "period[3]:treat"
    assert omitted.reason.startswith(
        "it is a linear function of period[1]:treat, period[2]:treat, period[4]:treat"
    )


@pytest.mark.parametrize("effects", ["unit", "unit + period"])
def test_timestamp_that_varies_within_groups_is_estimated(panel, effects):
    panel["seconds"] = 1_700_000_000 + 86_400 * panel.unit + panel.offset
    dummies = " + ".join(f"C({effect})" for effect in effects.split(" + "))
    expected = smf.ols(f"y ~ x + offset + {dummies}", panel).fit()
    actual = tui_spec.fit(panel, f"y ~ x + seconds | {effects}")["seconds"]
    assert actual.estimate == pytest.approx(expected.params["offset"], 1e-6)
    assert actual.std_error == pytest.approx(expected.bse["offset"], 1e-6)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_sum_of_effects_is_absorbed_in_any_precision(panel, dtype):
    panel["log_size"] = np.log((panel.unit + 3.7) * (panel.period + 0.3)).astype(dtype)
    fit = tui_spec.fit(panel, "y ~ x + log_size | unit + period")
    assert [(row.term, row.reason) for row in fit.omitted] == [
        ("log_size", "it is explained by the unit and period fixed effects")
    ]
