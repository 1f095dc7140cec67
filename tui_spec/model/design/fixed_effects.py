"""Solves for fixed effects from group sums and cross-tabulations.

The effect with the most levels is eliminated exactly, by its group means. The Schur complement
for the others is solved directly if it is small, and otherwise by conjugate gradients.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
lazy from scipy.sparse.linalg import LinearOperator, cg

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.compute.executor import Executor
from tui_spec.compute.reductions import sum_by_group
from tui_spec.compute.row_values import RowValues
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.model.design.groups import Grouping
from tui_spec.model.design.sample import Sample

MAX_ITERATIONS = 50_000
_RESIDUAL_TOLERANCE = 1e-13  # relative to the column's norm
_EIGENVALUE_TOLERANCE = 1e-12  # of the scaled system
_MAX_DIRECT_LEVEL_COUNT = 400
_MAX_SCHUR_OPERATIONS_PER_ROW = 30  # beyond this, the complement is applied without being formed


class FixedEffectsSolver:
    """Holds the normal equations of `groupings` on `sample`, weighted by `weights`."""

    def __init__(
        self,
        executor: Executor,
        sample: Sample,
        groupings: Sequence[Grouping],
        weights: RowValues[Floats] | None,
    ) -> None:
        self._level_counts = counts = [grouping.level_count for grouping in groupings]
        self._largest = int(np.argmax(counts))
        self._others = [index for index in range(len(counts)) if index != self._largest]
        order = [self._largest, *self._others]
        pairs = [(a, b) for index, a in enumerate(order) for b in order[index + 1 :]]
        codes = [grouping.codes for grouping in groupings]
        task = sample.reduce_rows(_tabulate_groups, codes, counts, weights, pairs)
        self.group_weights, tables = executor.run_task(task)
        self.nbytes = sum(totals.nbytes for totals in self.group_weights)
        if self._others:
            self._build_system(dict(zip(pairs, tables, strict=True)), sample.row_count)

    def solve(self, group_sums: Sequence[Floats], norm: float) -> list[Floats]:
        """Return one solution for each effect's values, given a column's weighted `group_sums`.

        `norm` is the column's weighted norm. Raise InputError if the iteration does not converge.
        """
        totals = self.group_weights[self._largest]
        largest = group_sums[self._largest] / totals
        if not self._others:
            return [largest]
        target = np.concatenate([group_sums[index] for index in self._others])
        target -= self._cross_table.T @ largest
        solution = self._scale * self._solve_reduced_system(self._scale * target, norm)
        largest -= self._cross_table @ solution / totals
        effects = np.split(solution, np.cumsum([self._level_counts[i] for i in self._others[:-1]]))
        effects.insert(self._largest, largest)
        return effects

    def _build_system(
        self, tables: dict[tuple[int, int], sparse.csr_array], row_count: int
    ) -> None:
        def get_table(a: int, b: int) -> sparse.sparray:
            if a == b:
                return sparse.diags_array(self.group_weights[a])
            return tables[a, b] if (a, b) in tables else tables[b, a].T

        others = self._others
        self._cross_table = sparse.hstack([tables[self._largest, b] for b in others], "csr")
        gram = sparse.block_array([[get_table(a, b) for b in others] for a in others])
        self._scale = 1 / np.sqrt(gram.diagonal())
        scale = sparse.diags_array(self._scale)
        gram = (scale @ gram @ scale).tocsr()
        row_scale = sparse.diags_array(1 / np.sqrt(self.group_weights[self._largest]))
        coupling = (row_scale @ self._cross_table @ scale).tocsr()
        self.nbytes += 24 * (coupling.nnz + gram.nnz)

        diagonal = 1 - (coupling * coupling).sum(axis=0)
        self._preconditioner = np.where(
            diagonal > _EIGENVALUE_TOLERANCE, 1 / np.maximum(diagonal, _EIGENVALUE_TOLERANCE), 0
        )
        self._pseudoinverse: Floats | None = None
        self._apply_system: Callable[[Floats], Floats]
        operation_count = (np.diff(coupling.indptr).astype(np.float64) ** 2).sum()
        if operation_count > _MAX_SCHUR_OPERATIONS_PER_ROW * row_count:
            self._apply_system = lambda vector: gram @ vector - coupling.T @ (coupling @ vector)
            return
        system = (gram - coupling.T @ coupling).tocsr()
        self._apply_system = system.dot
        if len(diagonal) <= _MAX_DIRECT_LEVEL_COUNT:
            eigenvalues, eigenvectors = np.linalg.eigh(system.toarray())
            is_nonzero = eigenvalues > _EIGENVALUE_TOLERANCE
            basis = eigenvectors[:, is_nonzero]
            self._pseudoinverse = (basis / eigenvalues[is_nonzero]) @ basis.T

    def _solve_reduced_system(self, target: Floats, norm: float) -> Floats:
        if self._pseudoinverse is not None:
            return self._pseudoinverse @ target
        system = LinearOperator((len(target),) * 2, self._apply_system, dtype=np.float64)
        with np.errstate(all="ignore"):
            solution, _ = cg(
                system,
                target,
                rtol=0,
                atol=_RESIDUAL_TOLERANCE * norm or 1,
                maxiter=MAX_ITERATIONS,
                M=sparse.diags_array(self._preconditioner),
                callback=lambda _: raise_if_cancelled(),
            )
        # The solver updates its residual by a recurrence, which can drift from the true residual.
        residual_norm = np.linalg.norm(target - self._apply_system(solution))
        if not residual_norm <= 100 * _RESIDUAL_TOLERANCE * norm:
            raise InputError(
                f"Demeaning by the fixed effects did not converge in {MAX_ITERATIONS:,} "
                "iterations: too few observations connect their levels."
            )
        return solution


def _tabulate_groups(
    codes: list[Indices],
    level_counts: list[int],
    weights: Floats | None,
    pairs: list[tuple[int, int]],
) -> tuple[list[Floats], list[sparse.csr_array]]:
    """Return each effect's group weights, and the cross-tabulation of each of `pairs`."""
    totals = [sum_by_group(*effect, weights) for effect in zip(codes, level_counts, strict=True)]
    tables = [
        sparse.coo_array(
            (
                np.ones(len(codes[a])) if weights is None else weights,
                (codes[a].astype(np.int32), codes[b].astype(np.int32)),
            ),
            shape=(level_counts[a], level_counts[b]),
        ).tocsr()
        for a, b in pairs
    ]
    return totals, tables
