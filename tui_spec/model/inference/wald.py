"""The Wald test."""

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.model.inference.distributions import build_chi_squared_test, build_f_test
from tui_spec.model.linalg.factorization import compute_r_factor, invert_triangular
from tui_spec.model.results import HypothesisTest, NotApplicable

_SINGULARITY_TOLERANCE = 1e-7


def run_wald_test(values: Floats, factor: Floats, df: int | None) -> HypothesisTest | NotApplicable:
    """Return the test that `values`, with covariance `factor @ factor.T`, are all zero.

    It is F with denominator `df`, χ² if `df` is None, or NotApplicable for a singular covariance.
    """
    std_errors = np.linalg.norm(factor, axis=1)
    if std_errors.all():
        upper = compute_r_factor((factor / std_errors[:, np.newaxis]).T)
        if np.abs(np.diag(upper)).min() > _SINGULARITY_TOLERANCE:
            inverse = invert_triangular(upper)
            if np.abs(inverse).max() < 1 / _SINGULARITY_TOLERANCE:
                whitened = (values / std_errors) @ inverse
                statistic, count = whitened @ whitened, len(values)
                if df is None:
                    return build_chi_squared_test(statistic, count)
                return build_f_test(statistic / count, count, df)
    return NotApplicable(
        "the estimated covariance matrix has too low a rank for this many restrictions"
    )
