"""The statistics that the history stores for each fit."""

from collections import Counter
from math import isfinite

from tui_spec.model.inference.criteria import compute_criterion
from tui_spec.model.results import Estimates
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.study.schema import SavedSummary


def build_summary(estimates: Estimates) -> SavedSummary:
    """Return the summary of `estimates`.

    It has every single-column term, since any of them can later be the variable of interest.
    """
    column_counts = Counter(row.source.name for row in estimates.coefficients if row.source)
    return SavedSummary(
        nobs=int(estimates.nobs),
        parameters=int(estimates.nobs - estimates.df_resid),
        sse=_to_finite(estimates.sse),
        r2=_to_finite(estimates.r2),
        adj_r2=_to_finite(estimates.adj_r2),
        coefficients={
            row.source.name: (
                _to_finite(row.estimate),
                _to_finite(row.std_error),
                _to_finite(row.p_value),
            )
            for row in estimates.coefficients
            if row.source and column_counts[row.source.name] == 1
        },
        sample=estimates.sample_key.hex()[:16],
        log_weights=float(estimates.log_weight_sum),
    )


def _to_finite(value: float | None) -> float | None:
    """Return `value`, or None for NaN and infinity, which JSON cannot represent."""
    return float(value) if value is not None and isfinite(value) else None


def compute_summary_criterion(
    summary: SavedSummary, criterion: str, convention: CriteriaConvention
) -> float | None:
    """Return the information `criterion` of `summary` in `convention`; None for a perfect fit."""
    if not (summary.sse and summary.sse / summary.nobs and summary.nobs > 1):
        return None
    return compute_criterion(
        criterion, summary.sse, summary.nobs, summary.parameters, convention, summary.log_weights
    )
