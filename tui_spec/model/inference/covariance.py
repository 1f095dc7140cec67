"""Covariance estimators: one class for each type of standard error.

Each estimates the covariance of the coefficients on an orthonormal basis of the score design,
where no precision is lost, and returns it as a factor L with covariance LL'.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, override

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.groups import check_nesting, intersect_groupings
from tui_spec.model.design.least_squares import MAX_LEVERAGE, LeastSquaresSolution
from tui_spec.model.design.time_index import TimeIndex, check_time_column, describe_time_index
from tui_spec.model.inference.score_sums import ScoreMatrix
from tui_spec.model.inference.score_windows import (
    ScoreWindows,
    build_bartlett_windows,
    build_cluster_windows,
)
from tui_spec.model.linalg.factorization import factor_symmetric
from tui_spec.model.linalg.group_codes import factorize_values
from tui_spec.model.results import LevelCount
from tui_spec.model.spec.covariance_spec import CovarianceSpec

# A robust variance below this fraction of the classical one is rounding error.
ZERO_VARIANCE_TOLERANCE = 1e-14


class UnitLeverageError(InputError):
    """The covariance estimator divides by 1 − leverage, and a row has leverage 1."""


@dataclass(frozen=True)
class CovarianceInputs:
    """All that an estimator gives to a covariance estimator."""

    score_design: LeastSquaresSolution  # its regressors are √w·X for OLS, √w·X̂ for 2SLS
    score_residuals: RowValues[Floats]  # not necessarily those of `score_design`
    dispersion: float
    is_asymptotic: bool = False  # tests are normal and χ², not t and F

    @classmethod
    def from_least_squares(cls, solution: LeastSquaresSolution) -> CovarianceInputs:
        """Return the inputs for the least-squares `solution`, which must have residual df."""
        return cls(solution, solution.residuals, solution.sse / solution.df_resid)


@dataclass(frozen=True)
class Covariance:
    """The covariance is `factor @ factor.T`, less the same product of any `negative_factor`."""

    factor: Floats
    df: int | None  # for t and F; None for normal and χ²
    negative_factor: Floats | None = None  # two-way clustering can be indefinite


class CovarianceEstimator(ABC):
    """One type of standard error on one frame."""

    uses_scores: ClassVar[bool] = True
    leverage_exponent: ClassVar[float] = 0  # residuals are divided by (1 − leverage) to this power
    is_multiway: ClassVar[bool] = False  # the meat is not one sum of outer products
    clusters: tuple[LevelCount, ...] = ()
    nested_parameter_count = 0

    def __init__(self, frame: SampleFrame, spec: CovarianceSpec) -> None:
        self.frame, self.spec = frame, spec

    @property
    @abstractmethod
    def label(self) -> str:
        """The value of `errors` in the JSON output, which is fixed."""

    @property
    @abstractmethod
    def display_label(self) -> str:
        """The description that the screen and printed results show."""

    @property
    def score_windows(self) -> RowValues[ScoreWindows] | None:
        """The windows over which scores are summed, for a task on all rows; None for each row."""
        return None

    def get_test_df(self, df_resid: int) -> int:
        """Return the degrees of freedom of t and F tests, given `df_resid`."""
        return df_resid

    def compute_correction(self, df_resid: int) -> float:
        """Return the small-sample factor on the meat, given `df_resid`."""
        return 1.0

    def estimate(self, inputs: CovarianceInputs, directions: slice = slice(None)) -> Covariance:
        """Return the covariance of the coefficients on `directions` of the basis of `inputs`.

        Raise UnitLeverageError if the estimator is undefined for a row.
        """
        df = None if inputs.is_asymptotic else self.get_test_df(inputs.score_design.df_resid)
        factor, negative_factor = self._estimate_factors(inputs, directions)
        return Covariance(factor, df, negative_factor)

    @abstractmethod
    def _estimate_factors(
        self, inputs: CovarianceInputs, directions: slice
    ) -> tuple[Floats, Floats | None]: ...


class ClassicalCovariance(CovarianceEstimator):
    """Assumes homoskedastic, uncorrelated errors."""

    uses_scores = False
    label = "classical errors"
    display_label = "conventional SE"

    @override
    def _estimate_factors(self, inputs: CovarianceInputs, directions: slice) -> tuple[Floats, None]:
        return np.eye(len(inputs.score_design.qty[directions])) * np.sqrt(inputs.dispersion), None


class SandwichCovariance(CovarianceEstimator):
    """An estimator whose meat is computed from the scores."""

    @abstractmethod
    def _compute_meat(self, scores: ScoreMatrix) -> Floats: ...

    def _adjust_residuals(self, inputs: CovarianceInputs) -> RowValues[Floats]:
        return inputs.score_residuals

    @override
    def _estimate_factors(
        self, inputs: CovarianceInputs, directions: slice
    ) -> tuple[Floats, Floats | None]:
        scores = ScoreMatrix(inputs.score_design, directions, self._adjust_residuals(inputs))
        meat = self._compute_meat(scores) * self.compute_correction(inputs.score_design.df_resid)
        factor = factor_symmetric(meat)
        # A variance can be exactly zero, as for the dummy of one cluster.
        variances = (factor**2).sum(axis=0)
        factor *= variances > ZERO_VARIANCE_TOLERANCE * variances.max(initial=inputs.dispersion)
        if self.is_multiway:
            tolerance = 100 * ZERO_VARIANCE_TOLERANCE * np.diag(meat).max(initial=inputs.dispersion)
            if np.linalg.eigvalsh(meat).min(initial=0) < -tolerance:
                return factor, factor_symmetric(-meat)
        return factor, None


class Hc0Covariance(SandwichCovariance):
    """White's heteroskedasticity-consistent estimator."""

    @property
    @override
    def label(self) -> str:
        return f"{self.spec.kind.upper()} robust errors"

    @property
    @override
    def display_label(self) -> str:
        return f"robust SE ({self.spec.kind.upper()})"

    @override
    def _compute_meat(self, scores: ScoreMatrix) -> Floats:
        return scores.compute_meat()


class Hc1Covariance(Hc0Covariance):
    """HC0 times N / (N − K)."""

    @override
    def compute_correction(self, df_resid: int) -> float:
        return self.frame.row_count / df_resid


class Hc2Covariance(Hc0Covariance):
    """HC0 with each squared residual divided by 1 − leverage."""

    leverage_exponent = 0.5

    def __init__(self, frame: SampleFrame, spec: CovarianceSpec) -> None:
        """Raise InputError if `frame` has two or more fixed effects."""
        super().__init__(frame, spec)
        if len(frame.absorbed) > 1:
            raise InputError(
                f"{spec.kind.upper()} needs each observation's leverage, and does not apply under "
                "two or more sets of fixed effects. Use hc1 or clustered standard errors."
            )

    @override
    def _adjust_residuals(self, inputs: CovarianceInputs) -> RowValues[Floats]:
        leverage = inputs.score_design.leverage
        max_leverage, row_index = self.frame.run_reduction(
            _find_maximum, leverage, self.frame.sample.row_indices, merge=_merge_maxima
        )
        if max_leverage > MAX_LEVERAGE:
            raise UnitLeverageError(
                f"{self.spec.kind.upper()} divides by 1 − leverage, and row {row_index + 1} has "
                "leverage 1: a regressor fits that observation alone. Use hc1, or exclude it."
            )
        return map_rows(
            _inflate_residuals, inputs.score_residuals, leverage, self.leverage_exponent
        )


class Hc3Covariance(Hc2Covariance):
    """HC0 with each residual divided by 1 − leverage."""

    leverage_exponent = 1


class ClusterCovariance(SandwichCovariance):
    """The one-way cluster-robust estimator, with the small-sample factor of Stata and fixest."""

    def __init__(self, frame: SampleFrame, spec: CovarianceSpec) -> None:
        """Raise InputError if a cluster variable of `spec` has one value in `frame`."""
        super().__init__(frame, spec)
        self._groupings = [frame.get_grouping(term) for term in spec.clusters]
        self.clusters = tuple(
            LevelCount(term.name, grouping.level_count)
            for term, grouping in zip(spec.clusters, self._groupings, strict=True)
        )
        for cluster in self.clusters:
            if cluster.levels < 2:
                raise InputError(
                    f"Clustered standard errors need two or more clusters, but {cluster.term} has "
                    "only one value in the sample."
                )
        self._min_cluster_count = min(cluster.levels for cluster in self.clusters)

    @property
    @override
    def label(self) -> str:
        return f"errors clustered by {self._format_cluster_names()}"

    @property
    @override
    def display_label(self) -> str:
        return f"SE clustered by {self._format_cluster_names()}"

    def _format_cluster_names(self) -> str:
        return " and ".join(cluster.term for cluster in self.clusters)

    @cached_property
    @override
    def score_windows(self) -> RowValues[ScoreWindows]:
        return map_rows(build_cluster_windows, self._groupings[0].codes).retain()

    @cached_property
    @override
    def nested_parameter_count(self) -> int:  # type: ignore[override]
        """The number of fixed effects nested in clusters, which the correction leaves out of K."""
        effects = self.frame.effect_groupings
        pairs = {
            ("is nested", effect.key, cluster.key): (effect, cluster)
            for effect in effects
            for cluster in self._groupings
        }
        flags = self.frame.context.run_cached_tasks(
            list(pairs), lambda key: check_nesting(self.frame.sample, *pairs[key])
        )
        nested = {effect for (effect, _), m in zip(pairs.values(), flags, strict=True) if len(m)}
        return sum(effect.level_count - 1 for effect in nested)

    @override
    def get_test_df(self, df_resid: int) -> int:
        return self._min_cluster_count - 1

    @override
    def compute_correction(self, df_resid: int) -> float:
        count, row_count = self._min_cluster_count, self.frame.row_count
        return count / (count - 1) * (row_count - 1) / (df_resid + self.nested_parameter_count)

    @override
    def _compute_meat(self, scores: ScoreMatrix) -> Floats:
        return scores.compute_cluster_meats(self._groupings)[0]


class TwoWayClusterCovariance(ClusterCovariance):
    """Cameron, Gelbach and Miller's estimator: both one-way meats, less their intersection's."""

    is_multiway = True

    @override
    def _compute_meat(self, scores: ScoreMatrix) -> Floats:
        intersection = intersect_groupings(self.frame.context, *self._groupings)
        first, second, both = scores.compute_cluster_meats([*self._groupings, intersection])
        return first + second - both


class HacCovariance(SandwichCovariance):
    """Newey and West's estimator, within panel units."""

    def __init__(self, frame: SampleFrame, spec: CovarianceSpec) -> None:
        """Raise InputError if `frame` has no time column."""
        super().__init__(frame, spec)
        check_time_column(frame.time_spec, "Newey–West (hac)")
        self._index_arguments = describe_time_index(frame.time_spec), frame.sample.row_indices

    @cached_property
    def lags(self) -> int:
        """The specified lag length, or else the default for the sample's number of periods."""
        frame = self.frame
        if self.spec.lags is not None:
            return self.spec.lags
        if not frame.time_spec.panel:
            return compute_default_lags(frame.row_count)
        period_count = frame.context.run_cached_task(
            ("period count", frame.sample.key, frame.time_spec),
            lambda: reduce_all_rows(_count_periods, *self._index_arguments),
        )
        return compute_default_lags(period_count)

    @property
    @override
    def label(self) -> str:
        return f"Newey–West errors, {self._format_lag_count()}"

    @property
    @override
    def display_label(self) -> str:
        return f"Newey–West SE ({self._format_lag_count()})"

    def _format_lag_count(self) -> str:
        return f"{self.lags} {'lag' if self.lags == 1 else 'lags'}"

    @cached_property
    @override
    def score_windows(self) -> RowValues[ScoreWindows]:
        key = ("bartlett windows", self.frame.sample.key, self.frame.time_spec, self.lags)
        windows = map_rows(build_bartlett_windows, *self._index_arguments, self.lags)
        return windows.cache_as(key).retain()

    @override
    def compute_correction(self, df_resid: int) -> float:
        return self.frame.row_count / df_resid

    @override
    def _compute_meat(self, scores: ScoreMatrix) -> Floats:
        return scores.compute_window_meat(self.score_windows)


_ESTIMATOR_CLASSES: dict[str, type[CovarianceEstimator]] = {
    "classical": ClassicalCovariance,
    "hc0": Hc0Covariance,
    "hc1": Hc1Covariance,
    "hc2": Hc2Covariance,
    "hc3": Hc3Covariance,
    "cluster": ClusterCovariance,
    "hac": HacCovariance,
}


def build_covariance_estimator(frame: SampleFrame, spec: CovarianceSpec) -> CovarianceEstimator:
    """Return the estimator for `spec`. Raise InputError if it does not apply to `frame`."""
    is_two_way = len(spec.clusters) == 2
    return (TwoWayClusterCovariance if is_two_way else _ESTIMATOR_CLASSES[spec.kind])(frame, spec)


def compute_default_lags(period_count: int) -> int:
    """Return Newey and West's lag length for a sample of `period_count` time periods."""
    return int(4 * (period_count / 100) ** (2 / 9))


def _count_periods(time_index: TimeIndex, row_indices: Indices) -> int:
    periods = time_index.ticks[row_indices] // time_index.frequency.tick_count
    return len(factorize_values(periods)[1])


def _find_maximum(values: Floats, row_indices: Indices) -> tuple[float, int]:
    position = values.argmax()
    return float(values[position]), int(row_indices[position])


def _merge_maxima(left: tuple[float, int], right: tuple[float, int]) -> tuple[float, int]:
    return right if right[0] > left[0] else left


def _inflate_residuals(residuals: Floats, leverage: Floats, exponent: float) -> Floats:
    return residuals / (1 - leverage) ** exponent
