"""A seeded panel, and model cases with equivalent explicit design matrices."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import patsy


def make_panel_data(unit_count=20, seed=1):
    rng = np.random.default_rng(seed)
    row_count = unit_count * 6
    data = pd.DataFrame(
        {
            "unit": np.repeat(np.arange(unit_count), 6),
            "year": np.tile(np.arange(2000, 2006), unit_count),
            "x": rng.uniform(1, 9, row_count),
            "z": rng.normal(size=row_count),
            "w": rng.uniform(0.5, 3, row_count),
            "region": rng.permutation(np.resize(["C", "E", "N", "S", "W"], row_count)),
        }
    )
    effects = rng.normal(size=unit_count)[data.unit] + 0.1 * (data.year - 2000)
    data["y"] = 12 + 0.5 * data.x - data.z + effects + rng.normal(size=row_count) * data.x / 5
    return data


def solve_weighted_least_squares(x, y, weights):
    sqrt_weights = np.sqrt(weights)
    return np.linalg.lstsq(x * sqrt_weights[:, None], y * sqrt_weights, rcond=1e-11)[0]


@dataclass
class ModelCase:
    formula: str
    patsy_formula: str  # with dummy variables for fixed effects, and restrictions substituted
    options: dict = field(default_factory=dict)

    def __str__(self):
        return f"{self.formula} {self.options}"

    def build_matrices(self, data):
        y, x = patsy.dmatrices(self.patsy_formula, data)
        weights = data.w.to_numpy() if "weights" in self.options else np.ones(len(data))
        return np.asarray(x), np.asarray(y)[:, 0], weights


WEIGHT_OPTIONS = {"weights": "w"}
MODEL_CASES = [
    ModelCase("y ~ x + z", "y ~ x + z"),
    ModelCase("y ~ 0 + x + z", "y ~ 0 + x + z"),
    ModelCase("y ~ x + z + region", "y ~ x + z + region", WEIGHT_OPTIONS),
    ModelCase("y ~ x + z", "I(y - z) ~ I(x - z)", {"restrict": ["x + z = 1"], **WEIGHT_OPTIONS}),
    ModelCase("y ~ x + z | unit", "y ~ x + z + C(unit)"),
    ModelCase("y ~ x + z + region | unit", "y ~ x + z + region + C(unit)", WEIGHT_OPTIONS),
    ModelCase("y ~ x + z | unit + year", "y ~ x + z + C(unit) + C(year)", WEIGHT_OPTIONS),
    ModelCase("y ~ x | unit + year + region", "y ~ x + C(unit) + C(year) + region"),
]
