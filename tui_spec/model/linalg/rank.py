"""Selection of linearly independent columns."""

from collections.abc import Callable

import numpy as np

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.data.arrays import Floats
from tui_spec.model.linalg.factorization import compute_r_factor

# A column is dependent if its residual on the preceding ones is below this fraction of its norm.
RANK_TOLERANCE = 1e-7


def find_independent_columns(
    matrix: Floats,
    tolerances: Floats,
    is_exempt: Callable[[int, list[int], float], bool] = lambda *_: False,
) -> list[int]:
    """Return the columns of `matrix` whose residual on the preceding ones exceeds `tolerances`.

    `is_exempt(column, selected_columns, residual_norm)` may select one within its tolerance.
    """
    candidates = np.flatnonzero(np.linalg.norm(matrix, axis=0) > 0).tolist()
    factor = compute_r_factor(matrix[:, candidates])
    selected: list[int] = []
    for index, column in enumerate(candidates):
        # Each rejected column adds one row to the residuals of the later columns.
        residuals = factor[len(selected) : index + 1, index:]
        residual_norm = float(np.linalg.norm(residuals[:, 0]))
        if residual_norm > tolerances[column] or is_exempt(column, selected, residual_norm):
            selected.append(column)
            if len(residuals) > 1:
                _apply_householder_reflection(residuals, residual_norm)
    return selected


def _apply_householder_reflection(matrix: Floats, first_column_norm: float) -> None:
    """Reflect `matrix` in place, so that its first column is zero below the first row."""
    raise_if_cancelled()
    normal = matrix[:, 0] / first_column_norm
    normal[0] += np.copysign(1, normal[0])
    matrix -= np.outer(normal / abs(normal[0]), normal @ matrix)
