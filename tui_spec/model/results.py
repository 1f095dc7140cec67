"""Immutable result types of a fit. None holds an array with one entry per row."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, override

from tui_spec.formula.terms import Term
from tui_spec.model import statistics
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.model.statistics import Statistic
lazy from tui_spec.presentation.dispatch import format_result

_BYTES_PER_COEFFICIENT = 600
_BYTES_PER_HISTOGRAM_BIN = 40


def declare_internal_field(**options: Any) -> Any:
    """Return a dataclass field, built with `options`, that exports and `repr` exclude."""
    return field(metadata={"internal": True}, repr=False, **options)


class Result:
    """Base class of results whose `repr` is the text that their command prints."""

    @override
    def __repr__(self) -> str:
        return format_result(self)


@dataclass(frozen=True)
class NotApplicable:
    """The falsy value of a statistic that is undefined for a model, with the reason."""

    reason: str

    def __bool__(self) -> bool:
        return False


def is_significant(p_value: float | None, level: float) -> bool:
    """Return whether `p_value` rejects at the confidence `level`; False if `p_value` is None."""
    return p_value is not None and p_value < 1 - level


@dataclass(frozen=True)
class HypothesisTest:
    """A test statistic that is F-distributed if `df_den` is set, and otherwise χ²."""

    statistic: float
    p_value: float
    df_num: int
    df_den: int | None = None

    def is_rejected(self, level: float) -> bool:
        """Return whether the null hypothesis is rejected at the confidence `level`."""
        return is_significant(self.p_value, level)


type StatisticValue = float | HypothesisTest | NotApplicable | None


@dataclass(frozen=True, kw_only=True)
class JarqueBeraTest(HypothesisTest):
    """The Jarque–Bera normality test, with the residual moments that it uses."""

    skewness: float
    kurtosis: float


@dataclass(frozen=True)
class DroppedRows:
    """The number of rows dropped from the sample for one cause."""

    cause: str
    rows: int

    @override
    def __str__(self) -> str:
        return f"{self.rows:,} {self.cause}"


@dataclass(frozen=True)
class LevelCount:
    """The number of levels of a fixed effect or of a cluster variable."""

    term: str
    levels: int


@dataclass(frozen=True)
class OmittedColumn:
    """A design-matrix column that was dropped for collinearity."""

    term: str
    reason: str
    source: Term = declare_internal_field()
    is_absorbed: bool = declare_internal_field(default=False)  # collinear with the fixed effects


@dataclass(frozen=True)
class Gvif:
    """The generalized variance inflation factor of a term with several columns."""

    term: str
    value: float | None  # None if it overflows
    columns: int


@dataclass(frozen=True)
class IntervalEstimate:
    """An estimate. Its inference fields are None in a perfect fit or if a restriction fixes it."""

    estimate: float
    std_error: float | None = None
    t: float | None = None
    p_value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None

    def is_insignificant(self, level: float) -> bool:
        """Return whether there is a p-value and it does not reject at the confidence `level`."""
        return self.p_value is not None and not is_significant(self.p_value, level)


@dataclass(frozen=True, kw_only=True)
class Coefficient(IntervalEstimate):
    """One row of the coefficient table."""

    term: str
    vif: float | None
    source: Term | None = declare_internal_field()  # None for the intercept
    label: str = declare_internal_field()  # the variable label in the data file, or empty


@dataclass(frozen=True)
class ResidualHistogram:
    """Residual counts in narrow bins of equal width, which a plot merges to fit its size."""

    lower_edge: float
    bin_width: float
    counts: tuple[int, ...]
    outlier_count: int  # residuals outside the range of the bins
    mean: float
    standard_deviation: float


@dataclass(frozen=True)
class FitStatistics:
    """Goodness-of-fit statistics. The information criteria are None in a perfect fit."""

    nobs: int
    r2: float
    adj_r2: float | None
    aic: float | None
    bic: float | None
    hq: float | None


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimates(Result, FitStatistics):
    """A fit without the diagnostics, which need another pass over the rows."""

    coefficient_test_label: ClassVar[str] = "t"  # the column heading of `Coefficient.t`

    data: str
    spec: ModelSpec = declare_internal_field()
    formula: str
    rows: int  # the row count of the data, including dropped rows
    lost: tuple[DroppedRows, ...]
    df_resid: int
    df_tests: int  # less than `df_resid` with clustered standard errors
    errors: str  # a fixed value of the JSON output
    short_errors: str = declare_internal_field()  # the display label of `errors`
    level: float
    criteria: CriteriaConvention
    coefficients: tuple[Coefficient, ...]
    gvif: tuple[Gvif, ...]
    omitted: tuple[OmittedColumn, ...]
    absorbed: tuple[LevelCount, ...]
    clusters: tuple[LevelCount, ...]
    within_r2: float | None
    sigma: float | None
    sse: float
    is_perfect: bool
    overall_f: HypothesisTest | NotApplicable
    time_step: str | None
    notes: tuple[str, ...]
    sample_key: bytes = declare_internal_field()  # equal for fits on the same rows
    log_weight_sum: float = declare_internal_field()  # Σ ln w, a term of the log-likelihood

    def __getitem__(self, term: str) -> Coefficient:
        """Return the coefficient named `term`. Raise KeyError if there is none."""
        return {coefficient.term: coefficient for coefficient in self.coefficients}[term]

    @property
    def nbytes(self) -> int:
        """The approximate size in memory, which the result cache counts."""
        return _BYTES_PER_COEFFICIENT * len(self.coefficients)

    @property
    def cluster_count(self) -> int | None:
        """The number of clusters, the smaller one under two-way clustering; None if unclustered."""
        return min((cluster.levels for cluster in self.clusters), default=None)

    def get_statistics(self) -> dict[Statistic, StatisticValue]:
        """Return the value of each statistic that this result reports, in display order.

        Renderers iterate over these, so an estimator's result class overrides only this method.
        """
        r2, adjusted_r2 = (
            (statistics.R2, statistics.ADJUSTED_R2)
            if self.spec.intercept
            else (statistics.UNCENTERED_R2, statistics.ADJUSTED_UNCENTERED_R2)
        )
        values: dict[Statistic, StatisticValue] = {r2: self.r2}
        if self.absorbed:
            values[replace(adjusted_r2, is_primary=False)] = self.adj_r2
            values[statistics.WITHIN_R2] = self.within_r2
        else:
            values[adjusted_r2] = self.adj_r2
        if len(self.clusters) == 1:
            values[statistics.CLUSTER_COUNT] = self.cluster_count
        elif self.clusters:
            values[statistics.MIN_CLUSTER_COUNT] = self.cluster_count
        return values | {
            statistics.SSE: self.sse,
            statistics.ROOT_MSE: self.sigma,
            statistics.RESIDUAL_DF: self.df_resid,
            statistics.AIC: self.aic,
            statistics.BIC: self.bic,
            statistics.HQ: self.hq,
            statistics.OVERALL_F: self.overall_f,
        }

    __repr__ = Result.__repr__


@dataclass(frozen=True, kw_only=True)
class Diagnostics:
    """The specification tests of a fit, and the histogram of its residuals."""

    reset: HypothesisTest | NotApplicable
    breusch_pagan: HypothesisTest | NotApplicable
    jarque_bera: JarqueBeraTest | NotApplicable
    histogram: ResidualHistogram | None = declare_internal_field()
    breusch_godfrey: HypothesisTest | NotApplicable
    durbin_watson: float | NotApplicable
    wooldridge: HypothesisTest | NotApplicable

    @property
    def nbytes(self) -> int:
        """The approximate size in memory, which the result cache counts."""
        return _BYTES_PER_HISTOGRAM_BIN * len(self.histogram.counts) if self.histogram else 0


@dataclass(frozen=True, repr=False, kw_only=True)
class Fit(Estimates, Diagnostics):
    """The estimates and diagnostics that `tui-spec fit` prints."""

    def get_serial_correlation_tests(self) -> dict[Statistic, HypothesisTest | NotApplicable]:
        """Return the test for a panel or for a time series; empty if the data is neither."""
        time_spec = self.spec.time_spec
        if time_spec.panel:
            return {statistics.WOOLDRIDGE: self.wooldridge}
        return {statistics.BREUSCH_GODFREY: self.breusch_godfrey} if time_spec.time else {}

    @override
    def get_statistics(self) -> dict[Statistic, StatisticValue]:
        """Return the statistics of the estimates, then the diagnostics by importance."""
        values = super().get_statistics()
        values[statistics.RESET] = self.reset
        values.update(self.get_serial_correlation_tests())
        jarque_bera = statistics.JARQUE_BERA
        if self.absorbed or self.clusters:
            jarque_bera = replace(jarque_bera, is_primary=False)
        values[jarque_bera] = self.jarque_bera
        values[statistics.BREUSCH_PAGAN] = self.breusch_pagan
        if isinstance(self.durbin_watson, float):
            values[statistics.DURBIN_WATSON] = self.durbin_watson
        return values
