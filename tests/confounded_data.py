"""Seeded data with confounders, a nonlinearity, heteroskedasticity and missing values."""

import numpy as np
import pandas as pd


def make_confounded_data(row_count=400, seed=3):
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(row_count), 8)
    region = rng.choice(["East", "North", "West"], row_count)
    firm_effect = rng.normal(size=row_count)[firm]
    z = rng.normal(size=row_count) + 0.5 * firm_effect
    v = rng.normal(size=row_count) - 0.4 * z
    x = 3 + 0.7 * z + 0.3 * v + (region == "West") + firm_effect + 0.1 * year
    x += rng.normal(size=row_count)
    d = (rng.random(row_count) < 0.4).astype(float)
    size = np.exp(rng.normal(1, 0.4, row_count))
    y = 1 + 0.9 * x - 0.08 * x**2 + 0.6 * z - 0.3 * v + 0.2 * d * x + firm_effect + np.log(size)
    y += 0.5 * (region == "North") + 0.1 * year + rng.normal(size=row_count) * (1 + d)
    is_missing = rng.random(row_count) < 0.15 + 0.2 * d
    incomplete = np.where(is_missing, np.nan, v + rng.normal(size=row_count))
    weights = rng.uniform(0.3, 3, row_count)
    variables = {"y": y, "x": x, "z": z, "v": v, "d": d, "size": size, "incomplete": incomplete}
    return pd.DataFrame(variables | {"region": region, "firm": firm, "year": year, "w": weights})
