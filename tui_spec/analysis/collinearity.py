"""Collinearity among regressors and its effect on precision, computed from the R factor."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from tui_spec.analysis.hierarchy import list_higher_order_terms
from tui_spec.data.arrays import Floats
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import (
    Coefficient,
    Estimates,
    HypothesisTest,
    NotApplicable,
)
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

MODERATE_VIF_THRESHOLD = 5
HIGH_VIF_THRESHOLD = 10
MAX_CORRELATION_COLUMNS = 24
_MAX_CORRELATED_REGRESSORS = 5
_MIN_PARTIAL_R2 = 0.1  # forward selection of correlated regressors stops below this
_MASKING_VIF_THRESHOLD = 2  # a lower VIF does not account for an insignificant t statistic
_ZERO_VARIANCE_TOLERANCE = 1e-24


@dataclass(frozen=True)
class TermGroup:
    """Terms that share one GVIF: all functions of one variable, or any other single term."""

    name: str
    terms: tuple[Term, ...]
    column_indices: tuple[int, ...]
    gvif: float

    @property
    def gvif_per_column(self) -> float:
        """GVIF^(1/df), which is comparable with the VIF thresholds."""
        return float(self.gvif ** (1 / len(self.column_indices)))


@dataclass(frozen=True)
class CorrelatedRegressor:
    """One step of a forward selection that has another regressor as its outcome."""

    term: str
    source: Term
    correlation: float
    r2: float  # cumulative: of this step's regressor and those of earlier steps


@dataclass(frozen=True)
class CollinearityReport:
    """The collinearity of one selected regressor with the others."""

    coefficients: tuple[Coefficient, ...]  # the unrestricted slopes
    selected_index: int
    term_group: TermGroup
    is_structural: bool  # the VIF is high only because of powers, dummies or interactions
    correlated_regressors: tuple[CorrelatedRegressor, ...]
    tested_terms: tuple[Term, ...]  # those of the selected and the correlated regressors
    joint_test: HypothesisTest | NotApplicable
    # Indices into `coefficients`, by descending absolute correlation with the selected regressor.
    matrix_column_indices: tuple[int, ...]
    correlations: tuple[tuple[float, ...], ...]  # `coefficients` by `matrix_column_indices`

    @property
    def coefficient(self) -> Coefficient:
        """The coefficient of the selected regressor."""
        return self.coefficients[self.selected_index]

    @property
    def vif(self) -> float:
        """The variance inflation factor of the selected regressor."""
        return self.coefficient.vif or 1.0

    @property
    def auxiliary_r2(self) -> float:
        """The R² from regressing the selected regressor on the others."""
        return 1 - 1 / self.vif

    @property
    def multiple_correlation(self) -> float:
        """The square root of `auxiliary_r2`."""
        return sqrt(self.auxiliary_r2)

    def compute_std_error(self, correlation: float) -> float | None:
        """Return the standard error at a multiple correlation of `correlation`, all else equal."""
        std_error = self.coefficient.std_error
        # `multiple_correlation` can round to 1, where the formula divides by zero.
        if std_error is None or correlation == self.multiple_correlation:
            return std_error
        return std_error / sqrt(self.vif * (1 - correlation**2))


def build_term_groups(engine: Engine, model: OlsModel) -> list[TermGroup]:
    """Return the estimated terms of `model`, grouped by variable, with each group's GVIF."""
    terms_by_variable: dict[Hashable, list[Term]] = {}
    for term in model.spec.terms:
        if model.get_coefficient_indices(term):
            terms_by_variable.setdefault(_get_group_key(engine, term), []).append(term)
    groups = []
    for variable, terms in terms_by_variable.items():
        indices = tuple(index for term in terms for index in model.get_coefficient_indices(term))
        name = str(variable) if len(terms) > 1 else terms[0].name
        groups.append(TermGroup(name, tuple(terms), indices, model.compute_vif(indices)))
    return groups


def has_high_nonstructural_vif(model: OlsModel, group: TermGroup) -> bool:
    """Return whether the GVIF per column of `group` is high, not counting interactions.

    An interaction is correlated with its lower-order terms by construction, as a power is.
    """
    if group.gvif_per_column <= HIGH_VIF_THRESHOLD:
        return False
    products = [term for term in model.spec.terms if len(term.factors) > 1]
    interactions = {
        product for term in model.spec.terms for product in list_higher_order_terms(term, products)
    }
    if not interactions:
        return True
    if interactions.issuperset(group.terms):
        return False
    other_indices = [
        index
        for index, regressor in enumerate(model.regressors)
        if regressor.term not in {None, *interactions} and index not in group.column_indices
    ]
    columns, column_count = _normalize_r_factor(model), len(group.column_indices)
    total, partial = (
        np.abs(np.linalg.qr(columns[:, indices], mode="r").diagonal()[-column_count:])
        for indices in ([*group.column_indices], [*other_indices, *group.column_indices])
    )
    return bool(np.exp(2 * np.log(total / partial).mean()) > HIGH_VIF_THRESHOLD)


def analyze_collinearity(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, coefficient_name: str = ""
) -> CollinearityReport | NotApplicable:
    """Return the report for `coefficient_name`, or else for the focus or the highest VIF.

    The restrictions of `spec` are ignored.
    """
    spec = replace(spec, restrictions=())
    model = engine.get_ols_model(spec)
    first_slope_index = int(model.design.info.has_intercept)
    slopes = engine.get_estimates(spec, settings).coefficients[first_slope_index:]
    if not slopes:
        return NotApplicable("the model has no regressors")
    selected_index = max(
        range(len(slopes)),
        key=lambda index: (
            slopes[index].term == coefficient_name,
            settings.is_focus(slopes[index].source),
            slopes[index].vif,
        ),
    )
    coefficient_index = first_slope_index + selected_index
    correlated = _select_correlated_regressors(model, coefficient_index)
    sources = {slopes[selected_index].source, *(regressor.source for regressor in correlated)}
    tested_terms = tuple(term for term in spec.terms if term in sources)
    columns = _normalize_r_factor(model)[:, first_slope_index:]
    order = np.argsort(-np.abs(columns[:, selected_index] @ columns), kind="stable")
    matrix_column_indices = order[:MAX_CORRELATION_COLUMNS].tolist()
    correlations = (columns.T @ columns[:, matrix_column_indices]).clip(-1, 1)
    groups = build_term_groups(engine, model)
    group = next(group for group in groups if coefficient_index in group.column_indices)
    is_high = (slopes[selected_index].vif or 1) > HIGH_VIF_THRESHOLD
    return CollinearityReport(
        coefficients=slopes,
        selected_index=selected_index,
        term_group=group,
        is_structural=is_high and not has_high_nonstructural_vif(model, group),
        correlated_regressors=correlated,
        tested_terms=tested_terms,
        joint_test=model.test_terms(tested_terms),
        matrix_column_indices=tuple(matrix_column_indices),
        correlations=tuple(map(tuple, correlations.tolist())),
    )


def find_jointly_significant_terms(
    engine: Engine, fit: Estimates
) -> tuple[tuple[Term, ...], HypothesisTest] | None:
    """Return collinear terms of `fit` that are significant only jointly, with their test.

    Return None if the insignificant term with the highest VIF belongs to no such set.
    """
    ineligible_terms = {
        coefficient.source
        for coefficient in fit.coefficients
        if not coefficient.is_insignificant(fit.level)
    }
    candidates = [
        (coefficient.vif, index)
        for index, coefficient in enumerate(fit.coefficients)
        if coefficient.source and coefficient.source not in ineligible_terms
        if coefficient.vif and coefficient.vif > _MASKING_VIF_THRESHOLD
    ]
    if len(candidates) < 2:
        return None
    model = engine.get_ols_model(fit.spec)
    _, index = max(candidates)
    correlated = _select_correlated_regressors(model, index)
    sources = {fit.coefficients[index].source, *(regressor.source for regressor in correlated)}
    terms = tuple(term for term in fit.spec.terms if term in sources - ineligible_terms)
    if len(terms) < 2:
        return None
    test = model.test_terms(terms)
    if isinstance(test, HypothesisTest) and test.is_rejected(fit.level):
        return terms, test
    return None


def _get_group_key(engine: Engine, term: Term) -> Hashable:
    """Return the variable that `term` transforms, or `term` if it is categorical or a product."""
    if term.is_categorical or len(term.factors) > 1:
        return term
    expression = engine.derived_columns.resolve_expression(term.factors[0])
    if len(expression.columns) == 1 and not expression.has_lag:
        return expression.columns[0]
    return expression.base_and_exponent[0]


def _normalize_r_factor(model: OlsModel) -> Floats:
    """Return a factor of the regressors' correlation matrix; the intercept's column is zero."""
    columns = model.unrestricted.r_factor[int(model.design.info.has_intercept) :]
    norms = np.linalg.norm(columns, axis=0)
    return columns / np.where(norms > 0, norms, 1)


def _select_correlated_regressors(
    model: OlsModel, target_index: int
) -> tuple[CorrelatedRegressor, ...]:
    """Return the regressors of other terms that forward selection picks for `target_index`."""
    target_term = model.regressors[target_index].term
    assert target_term is not None
    residuals = _normalize_r_factor(model)
    correlations = residuals[:, target_index] @ residuals
    selected: list[CorrelatedRegressor] = []
    while len(selected) < _MAX_CORRELATED_REGRESSORS:
        variances = np.einsum("ij,ij->j", residuals, residuals)
        divisors = np.where(variances > _ZERO_VARIANCE_TOLERANCE, variances, np.inf)
        r2_gains = (residuals[:, target_index] @ residuals) ** 2 / divisors
        r2_gains[model.get_coefficient_indices(target_term)] = 0
        best_index = int(r2_gains.argmax())
        if r2_gains[best_index] <= _MIN_PARTIAL_R2 * variances[target_index]:
            break
        regressor = model.regressors[best_index]
        assert regressor.term is not None
        r2 = float(1 - variances[target_index] + r2_gains[best_index])
        correlation = float(correlations[best_index])
        selected.append(CorrelatedRegressor(regressor.name, regressor.term, correlation, r2))
        pivot = residuals[:, best_index]
        residuals = residuals - np.outer(pivot, pivot @ residuals / variances[best_index])
    return tuple(selected)
