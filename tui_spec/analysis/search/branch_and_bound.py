"""Vectorized branch and bound over the subsets of a regression's trailing terms.

A node is a model and the terms that may still be dropped from it. All nodes of a batch branch on
the same term, so a step is a few array operations.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.linalg.factorization import compute_r_factor

_MAX_BATCH_ELEMENTS = 200_000
_MAX_BEAM_ELEMENTS = 2_000_000
_MIN_BEAM_WIDTH = 16


@dataclass(frozen=True)
class _NodeBatch:
    """Nodes of the search tree, along the first axis of every array."""

    sse: Floats
    column_counts: Indices  # of the trailing terms that are not dropped
    is_dropped: Bools  # (nodes, terms)
    coefficients: Floats  # (nodes, undecided columns)
    covariance: Floats  # of `coefficients`, for unit error variance

    def __len__(self) -> int:
        return len(self.sse)

    def __getitem__(self, selection: slice | Indices) -> _NodeBatch:
        return _NodeBatch(*(array[selection] for array in vars(self).values()))

    def branch_on_term(self, term_index: int, columns: range) -> _NodeBatch:
        """Return the children that keep the term in `columns`, followed by those that drop it."""
        node_count = len(self)
        remaining = np.delete(np.arange(self.coefficients.shape[1]), columns)
        term_span = slice(columns.start, columns.stop)
        cross_covariance = self.covariance[:, term_span][:, :, remaining]
        term_coefficients = self.coefficients[:, term_span, np.newaxis]
        term_covariance = self.covariance[:, term_span, term_span]
        if len(columns) == 1:
            std_errors = np.sqrt(term_covariance)
            cross_covariance = cross_covariance / std_errors
            term_coefficients = term_coefficients / std_errors
        else:
            whitening = np.linalg.inv(np.linalg.cholesky(term_covariance))
            cross_covariance = whitening @ cross_covariance
            term_coefficients = whitening @ term_coefficients

        covariance = np.empty((2 * node_count, len(remaining), len(remaining)))
        with_term, without_term = covariance[:node_count], covariance[node_count:]
        target_source_pairs = [
            (slice(columns.start), slice(columns.start)),
            (slice(columns.start, None), slice(columns.stop, None)),
        ]
        for target_rows, source_rows in target_source_pairs:
            for target_columns, source_columns in target_source_pairs:
                block = self.covariance[:, source_rows, source_columns]
                with_term[:, target_rows, target_columns] = block
        if len(columns) == 1:
            np.einsum(
                "ni,nj->nij", cross_covariance[:, 0], cross_covariance[:, 0], out=without_term
            )
        else:
            np.matmul(cross_covariance.mT, cross_covariance, out=without_term)
        np.subtract(with_term, without_term, out=without_term)

        is_dropped = np.concatenate([self.is_dropped, self.is_dropped])
        is_dropped[node_count:, term_index] = True
        coefficients = self.coefficients[:, remaining]
        adjustments = (cross_covariance * term_coefficients).sum(axis=1)
        return _NodeBatch(
            np.concatenate([self.sse, self.sse + (term_coefficients**2).sum(axis=(1, 2))]),
            np.concatenate([self.column_counts, self.column_counts - len(columns)]),
            is_dropped,
            np.concatenate([coefficients, coefficients - adjustments]),
            covariance,
        )


class BranchAndBound:
    """Finds the subsets of least loss, which is SSE × `compute_penalty(parameter_count)`.

    The trailing columns of `solution` belong to terms of `term_widths` columns. `record_subsets`
    receives the losses of a batch and its (subsets, terms) mask of dropped terms. A branch is
    pruned when the lower bound on its loss exceeds `get_cutoff()`.
    """

    def __init__(
        self,
        solution: LeastSquaresSolution,
        term_widths: Sequence[int],
        compute_penalty: Callable[[Indices], Floats],
        get_cutoff: Callable[[], float],
        record_subsets: Callable[[Floats, Bools], None],
    ) -> None:
        self._term_widths = np.array(term_widths, dtype=np.intp)
        self._get_cutoff, self._record_subsets = get_cutoff, record_subsets
        column_count = sum(term_widths)
        min_parameter_count = solution.parameter_count - column_count
        self._penalties = compute_penalty(min_parameter_count + np.arange(column_count + 1))
        start = len(solution.r_factor) - column_count
        factor = solution.r_inverse[start:, start:].copy()
        coefficients = solution.coefficients[start:].copy()
        # After whitening, a term's covariance block is the identity; drops can only shrink it.
        for stop, width in zip(np.cumsum(term_widths), term_widths, strict=True):
            span = slice(stop - width, stop)
            whitening = np.linalg.inv(compute_r_factor(factor[span].T).T)
            factor[span] = whitening @ factor[span]
            coefficients[span] = whitening @ coefficients[span]
        self._root = _NodeBatch(
            np.array([solution.sse]),
            np.array([column_count]),
            np.zeros((1, len(term_widths)), dtype=np.bool_),
            coefficients[np.newaxis],
            (factor @ factor.T)[np.newaxis],
        )

    def run(self, subset_count: int) -> Iterator[float]:
        """Search for the best `subset_count` subsets, and yield the fraction completed.

        A beam search runs first, so that the exact search starts with a tight cutoff.
        """
        self._record_nodes(self._root)
        max_beam_width = 1 + _MAX_BEAM_ELEMENTS // max(1, self._root.covariance.size)
        for _ in self._traverse_tree(min(max(_MIN_BEAM_WIDTH, subset_count), max_beam_width)):
            yield 0.0
        yield from self._traverse_tree(beam_width=None)

    def _record_nodes(self, nodes: _NodeBatch) -> None:
        self._record_subsets(nodes.sse * self._penalties[nodes.column_counts], nodes.is_dropped)

    def _traverse_tree(self, beam_width: int | None) -> Iterator[float]:
        """Traverse the tree depth first, exactly if `beam_width` is None."""
        stack = [(self._root, np.arange(len(self._term_widths)), 1.0)]
        completed_fraction = 0.0
        while stack:
            raise_if_cancelled()
            nodes, undecided_terms, fraction = stack.pop()
            active: Indices = np.arange(0)
            if len(undecided_terms):
                widths = self._term_widths[undecided_terms]
                term_bounds, additive_bounds = self._bound_sse_increases(nodes, widths)
                loss_bounds = self._bound_losses(nodes, widths, term_bounds, additive_bounds)
                active = np.flatnonzero(loss_bounds <= self._get_cutoff())
            if not len(active):
                completed_fraction += fraction
                yield completed_fraction
                continue
            if beam_width:
                if len(active) > beam_width:
                    heuristic = self._bound_losses(nodes, widths, term_bounds, term_bounds / widths)
                    active = active[np.argpartition(heuristic[active], beam_width)[:beam_width]]
            elif len(active) > 1 and len(active) * nodes.covariance[0].size > _MAX_BATCH_ELEMENTS:
                active, deferred = np.array_split(active[np.argsort(loss_bounds[active])], 2)
                fraction /= 2
                stack.append((nodes[deferred], undecided_terms, fraction))
            index = self._select_branching_term(nodes.sse[active], term_bounds[active] / widths)
            start = int(widths[:index].sum())
            columns = range(start, start + widths[index])
            children = nodes[active].branch_on_term(int(undecided_terms[index]), columns)
            self._record_nodes(children[len(active) :])
            stack.append((children, np.delete(undecided_terms, index), fraction))

    def _select_branching_term(self, sse: Floats, sse_increases: Floats) -> int:
        """Return the term furthest from the criterion's threshold: one branch is pruned early."""
        threshold = sse[:, np.newaxis] * (self._penalties[-1] / self._penalties[-2] - 1)
        return int(np.abs(np.sqrt(sse_increases) - np.sqrt(threshold)).sum(axis=0).argmax())

    def _bound_sse_increases(self, nodes: _NodeBatch, widths: Indices) -> tuple[Floats, Floats]:
        """Return two (nodes, terms) lower bounds on the increase in SSE from dropping terms.

        The first holds for any set that contains the term. The second is per column, and is
        additive over a set: as in Gershgorin's theorem, a variance is increased by the covariances
        in its row, but only by those whose sign lets two drops offset one another.
        """
        squares, variances = nodes.coefficients**2, nodes.covariance.diagonal(axis1=1, axis2=2)
        std_errors = np.sqrt(variances)
        signs = np.where(nodes.coefficients < 0, -1.0, 1.0)
        row_sums = np.matvec(np.abs(nodes.covariance), 1 / std_errors)
        row_sums += signs * np.matvec(nodes.covariance, signs / std_errors)
        term_bounds, additive_bounds = squares / variances, 2 * squares / (row_sums * std_errors)
        if len(widths) == squares.shape[1]:
            return term_bounds, additive_bounds
        starts = np.cumsum(widths) - widths
        term_bounds = np.maximum(
            np.maximum.reduceat(term_bounds, starts, 1), np.add.reduceat(squares, starts, 1)
        )
        return term_bounds, np.add.reduceat(additive_bounds, starts, 1) / widths

    def _bound_losses(
        self, nodes: _NodeBatch, widths: Indices, term_bounds: Floats, additive_bounds: Floats
    ) -> Floats:
        """Return, per node, a lower bound on the loss of its proper subsets.

        Dropping k columns increases SSE by at least the bound for the k smallest increases.
        """
        if len(widths) < nodes.coefficients.shape[1]:
            term_bounds = term_bounds.repeat(widths, 1)
            additive_bounds = additive_bounds.repeat(widths, 1)
        increases = np.maximum(np.sort(term_bounds), np.sort(additive_bounds).cumsum(axis=1))
        column_counts = nodes.column_counts[:, np.newaxis] - np.arange(1, increases.shape[1] + 1)
        return ((nodes.sse[:, np.newaxis] + increases) * self._penalties[column_counts]).min(axis=1)
