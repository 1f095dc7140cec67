"""Critical values, p-values and intervals. A `df` of None selects the normal distribution."""

from functools import lru_cache

from scipy.special import chdtrc, fdtrc, ndtr, ndtri, stdtr, stdtrit

from tui_spec.model.results import HypothesisTest, IntervalEstimate


@lru_cache(maxsize=64)  # all the coefficients of a model use the same value
def compute_critical_value(level: float, df: int | None) -> float:
    """Return the two-sided critical value of t with `df`, at the confidence `level`."""
    tail = (1 - level) / 2
    return float(-(ndtri(tail) if df is None else stdtrit(df, tail)))


def compute_p_value(t: float, df: int | None) -> float:
    """Return the two-sided p-value of `t` with `df`."""
    return float(2 * (ndtr(-abs(t)) if df is None else stdtr(df, -abs(t))))


def build_interval(
    estimate: float, std_error: float, df: int | None, level: float
) -> IntervalEstimate:
    """Return `estimate` with its test and its interval at `level`; without if `std_error` is 0."""
    if not std_error:
        return IntervalEstimate(estimate)
    t, margin = estimate / std_error, compute_critical_value(level, df) * std_error
    p_value = compute_p_value(t, df)
    return IntervalEstimate(estimate, std_error, t, p_value, estimate - margin, estimate + margin)


def build_f_test(statistic: float, df_num: int, df_den: int) -> HypothesisTest:
    """Return the test whose `statistic` is F with `df_num` and `df_den`."""
    return HypothesisTest(float(statistic), float(fdtrc(df_num, df_den, statistic)), df_num, df_den)


def build_chi_squared_test(statistic: float, df: int) -> HypothesisTest:
    """Return the test whose `statistic` is χ² with `df`."""
    return HypothesisTest(float(statistic), float(chdtrc(df, statistic)), df)
