"""Information criteria in each convention, and adjusted R²."""

from math import log, pi

from tui_spec.model.spec.options import CriteriaConvention

CRITERIA = ("aic", "bic", "hq")


def compute_penalty(criterion: str, row_count: int) -> float:
    """Return the penalty of `criterion` for one parameter, at `row_count` observations."""
    return {"aic": 2.0, "bic": log(row_count), "hq": 2 * log(log(row_count))}[criterion]


def compute_criterion(
    criterion: str,
    sse: float,
    row_count: int,
    parameter_count: int,
    convention: CriteriaConvention,
    log_weight_sum: float = 0.0,
) -> float:
    """Return `criterion` of a linear model under `convention`. `log_weight_sum` is Σ ln w."""
    penalty = compute_penalty(criterion, row_count)
    total = row_count * log(sse / row_count) + penalty * parameter_count
    if convention in ("textbook", "total"):
        return total / row_count if convention == "textbook" else total
    total += row_count * (1 + log(2 * pi)) - log_weight_sum
    return total + penalty if convention == "r" else total


def compute_adjusted_r2(
    sse: float, sst: float, row_count: int, parameter_count: int, is_centered: bool
) -> float:
    """Return adjusted R². `is_centered` says whether `sst` is about the mean."""
    return 1 - (sse / (row_count - parameter_count)) / (sst / (row_count - is_centered))
