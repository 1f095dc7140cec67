"""Factorizations of matrices whose size does not depend on the number of rows."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrcon, dtrtri

from tui_spec.data.arrays import Floats

# The relative error of a Cholesky factor is about 1e-16 times the largest VIF.
MAX_CHOLESKY_VIF = 2e4
_MIN_RECIPROCAL_CONDITION = 1e-8


def compute_r_factor(matrix: Floats) -> Floats:
    """Return the square R factor of the QR decomposition of `matrix`."""
    width = matrix.shape[1]
    if len(matrix) < width:
        matrix = np.vstack([matrix, np.zeros((width - len(matrix), width))])
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def invert_triangular(upper: Floats) -> Floats:
    """Return the inverse of the upper triangular matrix `upper`."""
    return np.triu(dtrtri(upper)[0]) if len(upper) else upper


def compute_cholesky_factor(gram: Floats) -> Floats | None:
    """Return the upper Cholesky factor of `gram`, or None if it is too ill-conditioned."""
    scaled, norms = scale_to_unit_diagonal(gram)
    factor, error_code = dpotrf(scaled)
    if (
        error_code
        or dtrcon(factor)[0] < _MIN_RECIPROCAL_CONDITION
        or (invert_triangular(factor) ** 2).sum(axis=1).max() > MAX_CHOLESKY_VIF
    ):
        return None
    return factor * norms


def scale_to_unit_diagonal(gram: Floats) -> tuple[Floats, Floats]:
    """Return `gram` scaled to a unit diagonal, and the norms of its columns."""
    norms = np.sqrt(np.diag(gram))
    divisors = np.where(norms > 0, norms, 1)
    scaled = gram / divisors / divisors[:, np.newaxis]
    np.fill_diagonal(scaled, 1)
    return scaled, norms


def factor_symmetric(matrix: Floats) -> Floats:
    """Return L such that LL' is the symmetric `matrix` with negative eigenvalues set to zero."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    return eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))


def factor_difference(positive: Floats, negative: Floats) -> Floats:
    """Return `factor_symmetric` of PP' − NN', for the factors P `positive` and N `negative`."""
    # Ordering the rows by decreasing norm preserves the precision of the small ones.
    order = np.argsort(-(positive**2).sum(axis=1) - (negative**2).sum(axis=1))
    positive, negative = positive[order], negative[order]
    return factor_symmetric(positive @ positive.T - negative @ negative.T)[np.argsort(order)]
