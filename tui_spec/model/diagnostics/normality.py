"""The Jarque–Bera test and the histogram of the residuals."""

from typing import NamedTuple

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.executor import DeferredResult
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import build_chi_squared_test
from tui_spec.model.linalg.rank import RANK_TOLERANCE
from tui_spec.model.results import JarqueBeraTest, NotApplicable, ResidualHistogram

_BIN_COUNT = 720
_MAX_STANDARDIZED_RESIDUAL = 6


class _Binning(NamedTuple):
    mean: float
    std: float
    lower_edge: float  # in standard deviations
    bin_width: float


class NormalityAnalysis:
    """Two deferred tasks, which join the passes of the other diagnostics of `model`."""

    def __init__(self, model: OlsModel) -> None:
        self._frame, self._residuals = model.frame, model.solution.residuals
        task = model.sample.reduce_rows(_summarize_chunks, self._residuals, merge=_stack_rows)
        self._summaries = model.frame.executor.defer_task(task)
        self._histogram: tuple[_Binning, DeferredResult[tuple[float, float, Indices]]] | None = None

    def schedule_histogram(self) -> None:
        """Defer the second task, which needs the residuals' mean and variance from the first."""
        frame, row_count = self._frame, self._frame.row_count
        sums, squares, minima, maxima = frame.executor.get_result(self._summaries).T
        mean, mean_square = float(sums.sum() / row_count), squares.sum() / row_count
        variance = mean_square - mean**2
        if mean**2 > 0.01 * mean_square:  # possible only without an intercept
            variance = (
                frame.run_reduction(_sum_squared_deviations, self._residuals, mean) / row_count
            )
        if (std := float(np.sqrt(variance))) <= RANK_TOLERANCE * abs(mean):
            return
        low = max((minima.min() - mean) / std, -_MAX_STANDARDIZED_RESIDUAL)
        high = min((maxima.max() - mean) / std, _MAX_STANDARDIZED_RESIDUAL)
        binning = _Binning(mean, std, low, (high - low) * (1 + 1e-9) / _BIN_COUNT)
        task = frame.sample.reduce_rows(_sum_powers_and_bin, self._residuals, binning)
        self._histogram = binning, frame.executor.defer_task(task)

    def build_results(self) -> tuple[JarqueBeraTest | NotApplicable, ResidualHistogram | None]:
        """Return the test and the histogram. `schedule_histogram` must have been called."""
        if self._histogram is None:
            return NotApplicable("every residual is the same"), None
        (mean, std, lower_edge, bin_width), deferred = self._histogram
        cubes, fourth_powers, counts = self._frame.executor.get_result(deferred)
        row_count = self._frame.row_count
        skewness, kurtosis = cubes / row_count, fourth_powers / row_count
        test = build_chi_squared_test(row_count / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4), 2)
        histogram = ResidualHistogram(
            lower_edge=float(mean + lower_edge * std),
            bin_width=float(bin_width * std),
            counts=tuple(counts[1:-1].tolist()),
            outlier_count=int(counts[0] + counts[-1]),
            mean=mean,
            standard_deviation=std,
        )
        return JarqueBeraTest(**vars(test), skewness=skewness, kurtosis=kurtosis), histogram


def _summarize_chunks(values: Floats) -> Floats:
    """Return the sum, sum of squares, minimum and maximum of each chunk of `values`."""
    chunks = (values[rows] for rows in iterate_row_blocks(len(values)))
    return np.array([(chunk.sum(), chunk @ chunk, chunk.min(), chunk.max()) for chunk in chunks])


def _stack_rows(left: Floats, right: Floats) -> Floats:
    return np.vstack([left, right])


def _sum_squared_deviations(values: Floats, mean: float) -> float:
    return float(np.square(values - mean).sum())


def _sum_powers_and_bin(values: Floats, binning: _Binning) -> tuple[float, float, Indices]:
    """Return the sums of standardized third and fourth powers, and counts with overflow bins."""
    cubes = fourth_powers = 0.0
    counts = np.zeros(_BIN_COUNT + 2, dtype=np.intp)
    for rows in iterate_row_blocks(len(values)):
        chunk = values[rows] - binning.mean
        chunk *= 1 / binning.std
        squares = chunk * chunk
        cubes += float(squares @ chunk)
        fourth_powers += float(squares @ squares)
        chunk -= binning.lower_edge - binning.bin_width * (1 + 1e-8)
        chunk *= 1 / binning.bin_width
        bin_indices = chunk.clip(0, _BIN_COUNT + 1, out=chunk).astype(np.intp)
        counts += np.bincount(bin_indices, minlength=_BIN_COUNT + 2)
    return cubes, fourth_powers, counts
