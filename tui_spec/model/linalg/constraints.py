"""Linear equality constraints."""

import numpy as np

from tui_spec.data.arrays import Floats

_CANCELLATION_TOLERANCE = 1e-14


def parameterize_constraints(left: Floats, right: Floats, norms: Floats) -> tuple[Floats, Floats]:
    """Return β₀ and N such that β = β₀ + Nθ satisfies `left @ β == right` for every θ.

    Each constraint is solved for one coefficient, so a fixed coefficient gets its value exactly.
    The pivot is the largest entry relative to `norms`, those of the regressors.
    """
    augmented = np.column_stack([left, right])
    pivots: list[int] = []
    for row in augmented:
        pivots.append(int(np.argmax(np.abs(row[:-1]) / norms)))
        pivot_row = row / row[pivots[-1]]
        update = np.outer(augmented[:, pivots[-1]], pivot_row)
        augmented -= update
        augmented[np.abs(augmented) <= _CANCELLATION_TOLERANCE * np.abs(update)] = 0
        row[:] = pivot_row
    free = [column for column in range(len(norms)) if column not in pivots]
    origin, basis = np.zeros(len(norms)), np.eye(len(norms))[:, free]
    origin[pivots], basis[pivots] = augmented[:, -1], -augmented[:, free]
    return origin, basis
