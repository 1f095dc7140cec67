"""The interfaces that every estimator implements, and the inference that they all share."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from enum import Enum
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.linalg import solve_triangular

from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.restrictions import build_restriction_matrices
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.sample_selection import select_sample
from tui_spec.model.inference.covariance import (
    ZERO_VARIANCE_TOLERANCE,
    Covariance,
    CovarianceEstimator,
    CovarianceInputs,
)
from tui_spec.model.inference.distributions import build_interval
from tui_spec.model.inference.wald import run_wald_test
from tui_spec.model.linalg.factorization import factor_difference
from tui_spec.model.results import Estimates, Fit, HypothesisTest, IntervalEstimate, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

PERFECT_FIT = NotApplicable("the fit is perfect")
_CANCELLATION_TOLERANCE = 1e-13


class Capability(Enum):
    """A feature that an estimator supports only if it declares it. The value is its description."""

    WEIGHTS = "weights"
    FIXED_EFFECTS = "fixed effects"
    RESTRICTIONS = "imposed restrictions"
    LEVERAGE = "standard errors that use leverage"


class Estimator(ABC):
    """A method of estimation. `ModelSpec.estimator` selects one from the registry."""

    label: ClassVar[str]
    fit_type: ClassVar[type[Fit]] = Fit  # its estimates, together with the diagnostics
    capabilities: ClassVar[frozenset[Capability]] = frozenset()

    def require_capability(self, capability: Capability) -> None:
        """Raise InputError unless this estimator declares `capability`."""
        if capability not in self.capabilities:
            raise InputError(f"{self.label} does not support {capability.value}.")

    def select_sample(self, context: ModelContext, spec: ModelSpec) -> Sample:
        """Return the rows on which to fit `spec`. Raise EmptySampleError if there are none."""
        return select_sample(context, spec)

    @abstractmethod
    def fit_model(self, context: ModelContext, spec: ModelSpec, sample: Sample) -> FittedModel:
        """Return `spec` fitted on `sample`. Raise InputError if it cannot be estimated."""


class FittedModel(ABC):
    """A fitted spec. It retains per-row values in the partitions, so a history never holds one."""

    coefficients: Floats  # one for each of `regressors`
    is_perfect = False  # if true, there is no covariance

    def __init__(
        self, spec: ModelSpec, design: DesignMatrix, covariance_estimator: CovarianceEstimator
    ) -> None:
        self.spec, self.design, self.covariance_estimator = spec, design, covariance_estimator
        self.frame, self.sample = design.frame, design.frame.sample
        self.context = design.frame.context
        self.regressors = [design.info.regressors[index] for index in design.estimated_columns]

    @property
    @abstractmethod
    def covariance_inputs(self) -> CovarianceInputs:
        """The score design, score residuals and dispersion."""

    @abstractmethod
    def build_estimates(self, settings: AnalysisSettings) -> Estimates:
        """Return the coefficients and fit statistics, at the level and criteria of `settings`."""

    def apply_inverse_link(self, linear_predictor: Floats) -> Floats:
        """Return the outcome's mean at `linear_predictor`. The default link is the identity."""
        return linear_predictor

    @cached_property
    def bread_factor(self) -> Floats:
        """The matrix that maps coefficients on the score design's basis to `coefficients`."""
        return self.covariance_inputs.score_design.r_inverse

    @cached_property
    def basis_covariance(self) -> Covariance:
        """The covariance of the coefficients on the score design's orthonormal basis."""
        return self.covariance_estimator.estimate(self.covariance_inputs)

    @cached_property
    def covariance(self) -> Covariance:
        """The covariance of `coefficients`; `factor` has any negative eigenvalues removed."""
        basis = self.basis_covariance
        factor, negative_factor = self.bread_factor @ basis.factor, None
        if basis.negative_factor is not None:
            negative_factor = self.bread_factor @ basis.negative_factor
            factor = factor_difference(factor, negative_factor)
        classical = self.covariance_inputs.dispersion * (self.bread_factor**2).sum(axis=1)
        is_zero = (factor**2).sum(axis=1) <= ZERO_VARIANCE_TOLERANCE * classical
        factor[is_zero | (classical == 0)] = 0
        return Covariance(factor, basis.df, negative_factor)

    def get_coefficient_indices(self, term: Term) -> list[int]:
        """Return the indices in `coefficients` of the estimated columns of `term`."""
        return self._indices_by_term.get(term.key, [])

    def compute_intervals(
        self, weights: Floats, level: float, constant: float = 0.0
    ) -> list[IntervalEstimate]:
        """Return `weights @ coefficients - constant`, each with its interval at `level`."""
        estimates = (weights @ self.coefficients - constant).tolist()
        if self.is_perfect:
            return [IntervalEstimate(estimate) for estimate in estimates]
        factor, df = self.covariance.factor, self.covariance.df
        std_errors = np.linalg.norm(weights @ factor, axis=1)
        # A combination that a restriction fixes has no variance, though its coefficients do.
        magnitudes = np.abs(weights) @ np.linalg.norm(factor, axis=1)
        std_errors[std_errors <= _CANCELLATION_TOLERANCE * magnitudes] = 0
        pairs = zip(estimates, std_errors.tolist(), strict=True)
        return [build_interval(estimate, std_error, df, level) for estimate, std_error in pairs]

    def test_restrictions(self, left: Floats, right: Floats) -> HypothesisTest | NotApplicable:
        """Return the Wald test that `left @ coefficients == right`, or why it does not apply."""
        if self.is_perfect:
            return PERFECT_FIT
        deviations, covariance = left @ self.coefficients - right, self.covariance
        if covariance.negative_factor is not None:
            return run_wald_test(deviations, left @ covariance.factor, covariance.df)
        # Restated as orthonormal restrictions, since collinear terms make Rβ's covariance singular.
        basis, upper = np.linalg.qr((left @ self.bread_factor).T)
        if not np.diag(upper).all() or self._is_partly_imposed(left):
            return run_wald_test(deviations, left @ covariance.factor, covariance.df)
        factor = basis.T @ self.basis_covariance.factor
        return run_wald_test(solve_triangular(upper, deviations, trans="T"), factor, covariance.df)

    def test_terms(self, terms: Sequence[Term]) -> HypothesisTest | NotApplicable:
        """Return the Wald test that all the coefficients of `terms` are zero."""
        indices = [index for term in terms for index in self.get_coefficient_indices(term)]
        return self.test_restrictions(np.eye(len(self.regressors))[indices], np.zeros(len(indices)))

    def _is_partly_imposed(self, left: Floats) -> bool:
        """Return whether the imposed restrictions fix a combination of the rows of `left`."""
        if not self.spec.restrictions:
            return False
        rows = np.vstack([build_restriction_matrices(self.spec.restrictions, self.design)[0], left])
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return bool(np.linalg.matrix_rank(rows) < len(rows))

    @cached_property
    def _indices_by_term(self) -> dict[Hashable, list[int]]:
        indices: dict[Hashable, list[int]] = {}
        for index, regressor in enumerate(self.regressors):
            indices.setdefault(regressor.term and regressor.term.key, []).append(index)
        return indices
