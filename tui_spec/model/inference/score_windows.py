"""Clusters and Newey–West's kernel as weighted sums of scores over windows of sorted rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks, raise_if_cancelled
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.time_index import TimeIndex


@dataclass(frozen=True, eq=False)
class ScoreWindows:
    """The meat is Σ weight × (the sum of the scores at `order[start:stop]`)².

    `order` holds the positions of a whole sample, and `starts` and `stops` are non-decreasing.
    """

    order: Indices
    starts: Indices
    stops: Indices
    weights: Floats
    max_overlap: int  # the most rows that two windows share

    @property
    def nbytes(self) -> int:
        """The size of the arrays, for the cache."""
        return self.order.nbytes + 3 * self.starts.nbytes

    def iterate_sums(
        self, compute_scores: Callable[[Indices], Floats], chunk_size: int
    ) -> Iterator[Floats]:
        """Yield the windows' score sums times √weight, as (series, windows), in order.

        `compute_scores(positions)` returns (series, positions), for about `chunk_size` at a time.
        """
        order, starts, stops = self.order, self.starts, self.stops
        chunk_size, first = max(chunk_size, 2 * self.max_overlap + 2), 0
        while first < len(starts):
            raise_if_cancelled()
            offset = starts[first]
            last = int(np.searchsorted(stops, offset + chunk_size, side="right"))
            if last <= first:  # one window that is longer than a chunk
                last, positions = first + 1, order[offset : stops[first]]
                chunks = iterate_row_blocks(len(positions), chunk_size)
                totals = [compute_scores(positions[chunk]).sum(axis=1) for chunk in chunks]
                sums = np.sum(totals, axis=0)[:, np.newaxis]
            else:
                scores = compute_scores(order[offset : stops[last - 1]])
                sums = self._sum_chunk(
                    scores, starts[first:last] - offset, stops[first:last] - offset
                )
            yield sums * np.sqrt(self.weights[first:last])
            first = last

    def _sum_chunk(self, scores: Floats, starts: Indices, stops: Indices) -> Floats:
        if not self.max_overlap:
            return np.add.reduceat(scores, starts, axis=1)
        cumulative = np.zeros_like(scores, shape=(len(scores), scores.shape[1] + 1))
        np.cumsum(scores, axis=1, out=cumulative[:, 1:])
        # `take` is fast only on a C-ordered array, and `cumulative` has the order of `scores`.
        source, axis = (cumulative, 1) if cumulative.flags.c_contiguous else (cumulative.T, 0)
        sums = source.take(stops, axis)
        sums -= source.take(starts, axis)
        return sums if axis else sums.T


def build_cluster_windows(codes: Indices) -> ScoreWindows:
    """Return one window for each cluster of `codes`, none of which may be empty."""
    stops = np.cumsum(np.bincount(codes))
    order = np.argsort(codes, kind="stable")
    return ScoreWindows(order, np.append(0, stops[:-1]), stops, np.ones(len(stops)), 0)


def build_bartlett_windows(time_index: TimeIndex, row_indices: Indices, lags: int) -> ScoreWindows:
    """Return the windows for Bartlett's kernel with `lags`, over the rows at `row_indices`.

    The kernel's weights are the overlaps of a sliding window of `lags` + 1 periods.
    """
    span, tick_count = lags + 1, time_index.frequency.tick_count
    # Rows that are not whole periods apart, such as two months at a yearly step, never pair.
    periods, phases = np.divmod(time_index.ticks[row_indices], tick_count)
    series = time_index.units[row_indices] * tick_count + phases
    keys = series * (int(periods.max()) + span + 1) + periods
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    edges = np.sort(np.concatenate([keys, keys + span]), kind="stable")
    starts = np.searchsorted(keys, edges[:-1] - span, side="right")
    stops = np.searchsorted(keys, edges[:-1], side="right")
    lengths = np.diff(edges)
    is_used = (lengths > 0) & (stops > starts)
    return ScoreWindows(order, starts[is_used], stops[is_used], lengths[is_used] / span, lags)
