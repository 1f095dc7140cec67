"""The residual table agrees with statsmodels, however the rows are partitioned."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tui_spec.export.residuals import build_residual_table
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


@pytest.mark.usefixtures("partition_count")
def test_weighted_panel_table_matches_statsmodels():
    rng = np.random.default_rng(6)
    frame = pd.DataFrame(rng.normal(size=(60, 2)), columns=["y", "x"]).assign(
        firm=np.repeat(["a", "b", "c"], 20), t=np.tile(range(20), 3), w=rng.uniform(1, 2, 60)
    )
    frame.loc[5:20, "x"] = np.nan  # includes a whole partition
    engine = Engine(load_dataset(frame))
    spec = build_spec(engine.dataset, "y ~ x", weights="w", time="t", panel="firm")
    actual = build_residual_table(engine.get_ols_model(spec)).to_pydict()
    sample = frame.dropna()
    expected = smf.wls("y ~ x", sample, weights=sample.w).fit()
    assert actual["row"] == (sample.index + 1).tolist()
    assert (actual["firm"], actual["t"]) == (sample.firm.tolist(), sample.t.tolist())
    np.testing.assert_allclose(actual["weight"], sample.w)
    np.testing.assert_allclose(actual["fitted"], expected.fittedvalues)
    np.testing.assert_allclose(actual["residual"], expected.resid)
    np.testing.assert_allclose(actual["weighted_residual"], expected.wresid)
