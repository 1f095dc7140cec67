"""Ordinary and weighted least squares, with fixed effects and linear restrictions."""

from collections.abc import Sequence
from functools import cached_property
from typing import override

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.downdating import build_frame
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.limits import MAX_MAGNITUDE
from tui_spec.model.design.restrictions import build_restriction_matrices
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.term_blocks import combine_blocks
from tui_spec.model.estimators.base import PERFECT_FIT, Capability, Estimator, FittedModel
from tui_spec.model.estimators.summary import collect_common_fields, compute_vif
from tui_spec.model.inference.covariance import (
    CovarianceEstimator,
    CovarianceInputs,
    build_covariance_estimator,
)
from tui_spec.model.inference.criteria import CRITERIA, compute_adjusted_r2, compute_criterion
from tui_spec.model.inference.wald import run_wald_test
from tui_spec.model.linalg.constraints import parameterize_constraints
from tui_spec.model.results import Estimates, FitStatistics, HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.model.spec.settings import AnalysisSettings

_CONSTANT_OUTCOME_TOLERANCE = 1e-14
_ABSORBED_OUTCOME_TOLERANCE = 1e-11


class OlsEstimator(Estimator):
    """Least squares."""

    label = "OLS"
    capabilities = frozenset(Capability)

    @override
    def fit_model(self, context: ModelContext, spec: ModelSpec, sample: Sample) -> OlsModel:
        frame = build_frame(context, sample, spec)
        covariance_estimator = build_covariance_estimator(frame, spec.covariance)
        design = DesignMatrix(frame, spec).collapse_redundant_factors()
        is_constant = (
            design.outcome_centered_norm <= _CONSTANT_OUTCOME_TOLERANCE * design.outcome_norm
        )
        if is_constant and (spec.intercept or not design.outcome_norm):
            raise InputError(
                f"The outcome {spec.outcome} is constant in the sample (N = {sample.row_count:,})."
            )
        weights = design.regressor_weights[:, design.estimated_columns]
        solution = unrestricted = design.solve(weights, design.target_weights)
        origin, basis = np.zeros(weights.shape[1]), np.eye(weights.shape[1])
        if spec.restrictions:
            origin, basis = _parameterize_restrictions(spec, design)
            solution = design.solve(weights @ basis, design.target_weights - weights @ origin)
        if solution.df_resid < 0:
            raise InputError(
                "The model has more coefficients and fixed effects than observations: "
                f"K = {solution.parameter_count:,} and N = {sample.row_count:,}."
            )
        return OlsModel(spec, design, covariance_estimator, unrestricted, solution, origin, basis)


def _parameterize_restrictions(spec: ModelSpec, design: DesignMatrix) -> tuple[Floats, Floats]:
    norms = design.norms[design.estimated_columns]
    matrices = build_restriction_matrices(spec.restrictions, design)
    origin, basis = parameterize_constraints(*matrices, norms)
    if (np.abs(origin) * norms).max() > MAX_MAGNITUDE * np.sqrt(design.frame.total_weight):
        raise InputError("The restrictions make a term's effect too large to compute with.")
    return origin, basis


class OlsModel(FittedModel):
    """The coefficients are `origin + basis @ solution.coefficients`, to satisfy restrictions."""

    def __init__(
        self,
        spec: ModelSpec,
        design: DesignMatrix,
        covariance_estimator: CovarianceEstimator,
        unrestricted: LeastSquaresSolution,
        solution: LeastSquaresSolution,
        origin: Floats,
        basis: Floats,
    ) -> None:
        super().__init__(spec, design, covariance_estimator)
        self.unrestricted, self.solution, self._basis = unrestricted, solution, basis
        self.coefficients = origin + basis @ solution.coefficients
        self.sse = solution.sse

    @cached_property
    @override
    def is_perfect(self) -> bool:  # type: ignore[override]
        """Whether the residuals are only rounding error."""
        tolerance = _ABSORBED_OUTCOME_TOLERANCE * self.design.outcome_centered_norm
        tolerance += _CONSTANT_OUTCOME_TOLERANCE * self.design.outcome_norm
        return self.solution.is_perfect or bool(self.spec.absorbed and self.sse < tolerance**2)

    @property
    def sst(self) -> float:
        """The total sum of squares: about the mean, or about zero without an intercept."""
        design = self.design
        return (design.outcome_centered_norm if self.spec.intercept else design.outcome_norm) ** 2

    @property
    def sigma(self) -> float:
        """The root mean squared error."""
        return float(np.sqrt(self.sse / self.solution.df_resid))

    @property
    def test_df(self) -> int:
        """The degrees of freedom of t and F tests."""
        return self.covariance_estimator.get_test_df(self.solution.df_resid)

    @cached_property
    def log_weight_sum(self) -> float:
        """Σ ln w, a term of the likelihood."""
        frame = self.frame
        if frame.weights is None:
            return 0.0
        return self.context.run_cached_task(
            ("log weight sum", frame.key),
            lambda: frame.sample.reduce_rows(_sum_logs, frame.weights),
        )

    @cached_property
    @override
    def covariance_inputs(self) -> CovarianceInputs:
        return CovarianceInputs.from_least_squares(self.solution)

    @cached_property
    @override
    def bread_factor(self) -> Floats:
        return self._basis @ self.solution.r_inverse

    @property
    def residuals(self) -> RowValues[Floats]:
        """The residuals in the outcome's units; those of `solution` are weighted."""
        residuals, sqrt_weights = self.solution.residuals, self.frame.sqrt_weights
        return residuals if sqrt_weights is None else map_rows(np.divide, residuals, sqrt_weights)

    @property
    def fitted_values(self) -> RowValues[Floats]:
        """The fitted values, including any fixed effects."""
        return map_rows(np.subtract, self.frame.describe_values(self.spec.outcome), self.residuals)

    @property
    def linear_predictor(self) -> RowValues[Floats]:
        """The fitted values without the fixed effects."""
        if not self.spec.absorbed:
            return self.fitted_values
        return combine_blocks(self.plain_design.blocks, self.linear_predictor_weights)

    @property
    def linear_predictor_weights(self) -> Floats:
        """The combination of the blocks of `plain_design` that gives Xb."""
        plain = self.plain_design
        weights = plain.regressor_weights[:, bool(self.spec.absorbed) :]
        return weights[:, self.design.estimated_columns] @ self.coefficients

    @cached_property
    def plain_design(self) -> DesignMatrix:
        """The same columns without weights, and with an intercept instead of fixed effects."""
        frame = self.frame.get_plain_frame()
        if frame is self.frame:
            return self.design
        return DesignMatrix(frame, self.spec, self.design.info.codings)

    def compute_vif(self, indices: Sequence[int]) -> float:
        """Return the VIF of one coefficient, or the GVIF of several `indices`."""
        return compute_vif(self.unrestricted, self.design.info.has_intercept, indices)

    def compute_fit_statistics(self, convention: CriteriaConvention) -> FitStatistics:
        """Return R² and the information criteria under `convention`."""
        spec, sse, row_count = self.spec, self.sse, self.sample.row_count
        parameter_count = self.solution.parameter_count
        if self.is_perfect:
            adjusted_r2 = 1.0 if self.solution.df_resid else None
            return FitStatistics(row_count, 1.0, adjusted_r2, None, None, None)
        is_null_model = not spec.absorbed and len(self.regressors) == spec.intercept
        sst = sse if is_null_model and not spec.restrictions else self.sst
        criteria = (
            compute_criterion(
                name, sse, row_count, parameter_count, convention, self.log_weight_sum
            )
            if row_count > 1
            else None
            for name in CRITERIA
        )
        adjusted_r2 = compute_adjusted_r2(sse, sst, row_count, parameter_count, spec.intercept)
        return FitStatistics(row_count, 1 - sse / sst, adjusted_r2, *criteria)

    @override
    def build_estimates(self, settings: AnalysisSettings) -> Estimates:
        sse, df_resid = 0.0 if self.is_perfect else self.sse, self.solution.df_resid
        within_r2 = None
        if self.spec.absorbed:
            outcome = self.design.block_factor.matrix @ self.design.target_weights
            within_r2 = 1 - sse / float(np.linalg.norm(outcome) ** 2) if sse else 1.0
        return Estimates(
            **collect_common_fields(self, settings, self.unrestricted, df_resid),
            **vars(self.compute_fit_statistics(settings.criteria)),
            within_r2=within_r2,
            sigma=float(np.sqrt(sse / df_resid)) if df_resid else None,
            sse=sse,
            overall_f=self._test_all_slopes(),
            log_weight_sum=self.log_weight_sum,
        )

    def _test_all_slopes(self) -> HypothesisTest | NotApplicable:
        slopes = slice(int(self.design.info.has_intercept), None)
        if self.is_perfect:
            return PERFECT_FIT
        if self.spec.restrictions:
            return NotApplicable("restrictions are imposed")
        if not self.regressors[slopes]:
            return NotApplicable("the model has no regressors")
        if self.covariance.negative_factor is not None:
            return self.test_terms(self.spec.terms)
        # The slopes are zero exactly if the trailing coefficients on the basis are.
        covariance = self.basis_covariance
        return run_wald_test(self.solution.qty[slopes], covariance.factor[slopes], covariance.df)


def _sum_logs(values: Floats) -> float:
    return float(np.log(values).sum())
