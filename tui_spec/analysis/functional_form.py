"""Squares, logs and interactions that could correct a model's functional form, ranked by BIC."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import inf

import numpy as np

from tui_spec.analysis.term_screening import rank_terms_on_subsample
from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.expression import Expr, build_call, build_power
from tui_spec.formula.terms import Term
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

_MAX_LISTED_TERMS = 12
_MAX_INTERACTED_FACTORS = 30
_MAX_INTERACTED_LEVELS = 12
# The number of candidates that are fitted is this budget over the row count, within the bounds.
_FITTED_ROW_BUDGET = 2_000_000
_MIN_FITTED_TERMS = 4
_MAX_FITTED_TERMS = 100
_PREFIX_ROW_COUNT = 1_000  # checked first, because a few rows usually have a third value


@dataclass(frozen=True)
class FunctionalFormCandidate:
    """A model with one added term, or with the log of the outcome if `added_term` is None."""

    spec: ModelSpec
    added_term: Term | None = None
    test: HypothesisTest | NotApplicable | None = None  # the Wald test of `added_term`
    bic_change: float | None = None  # -inf if the fit becomes perfect


@dataclass(frozen=True)
class FunctionalFormRanking:
    """The best candidates by ascending change in BIC, followed by the log of the outcome."""

    candidates: tuple[FunctionalFormCandidate, ...]
    candidate_count: int
    fitted_count: int  # below `candidate_count` if candidates were screened on a subsample


def rank_functional_forms(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings = AnalysisSettings()
) -> FunctionalFormRanking:
    """Return the alternative functional forms of `spec`; none if its fit is perfect."""
    return engine.get_or_compute(
        ("functional forms", spec, settings.criteria),
        lambda: _build_ranking(engine, engine.get_ols_model(spec), settings),
    )


def _build_ranking(
    engine: Engine, model: OlsModel, settings: AnalysisSettings
) -> FunctionalFormRanking:
    if model.is_perfect:
        return FunctionalFormRanking((), 0, 0)
    spec = model.spec
    factors = _list_linear_factors(engine, model)
    numeric_factors = [factor for factor in factors if not factor.is_categorical]
    minima = _find_nonbinary_minima(model.frame, [*numeric_factors, spec.outcome])
    terms = _list_candidate_terms(engine, spec, factors, minima)
    max_fitted_count = _FITTED_ROW_BUDGET // model.sample.row_count
    max_fitted_count = min(_MAX_FITTED_TERMS, max(_MIN_FITTED_TERMS, max_fitted_count))
    fitted_terms = terms
    if len(terms) > max_fitted_count:
        fitted_terms = rank_terms_on_subsample(model, factors, terms)[:max_fitted_count]
    candidates = [
        candidate
        for term in fitted_terms
        if (candidate := _fit_candidate(engine, model, term, settings))
    ]
    candidates.sort(key=lambda candidate: candidate.bic_change or 0.0)
    outcome_candidates = []
    if (
        _is_log_applicable(engine, spec.outcome, minima)
        and not spec.restrictions  # they are stated in the outcome's units
        and not any(
            engine.derived_columns.is_derived_from_outcome(term, spec.outcome)
            for term in spec.terms
        )
    ):
        log_spec = replace(spec, outcome=build_call("log", spec.outcome))
        outcome_candidates = [FunctionalFormCandidate(log_spec)]
    return FunctionalFormRanking(
        candidates=(*candidates[:_MAX_LISTED_TERMS], *outcome_candidates),
        candidate_count=len(terms) + len(outcome_candidates),
        fitted_count=len(fitted_terms) + len(outcome_candidates),
    )


def _fit_candidate(
    engine: Engine, base_model: OlsModel, term: Term, settings: AnalysisSettings
) -> FunctionalFormCandidate | None:
    """Return `base_model` with `term` added, or None if `term` cannot be estimated."""
    raise_if_cancelled()
    spec = base_model.spec.toggle_term(term)
    base_bic = base_model.compute_fit_statistics(settings.criteria).bic
    try:
        model = engine.get_ols_model(spec)
        if not model.get_coefficient_indices(term) or base_bic is None:
            return None
        if (bic := model.compute_fit_statistics(settings.criteria).bic) is None:
            test = NotApplicable("the fit becomes perfect")
            return FunctionalFormCandidate(spec, term, test, -inf)
        return FunctionalFormCandidate(spec, term, model.test_terms([term]), bic - base_bic)
    except InputError:  # there are too few rows, or the term's values are too large
        return None


def _list_linear_factors(engine: Engine, model: OlsModel) -> list[Expr]:
    """Return the main effects of `model` that are not powers, by descending classical |t|."""
    solution = model.unrestricted
    scaled_t = np.abs(solution.coefficients) / np.linalg.norm(solution.r_inverse, axis=1)
    t_by_factor = {
        term.factors[0]: scaled_t[indices].max()
        for term in model.spec.terms
        if len(term.factors) == 1
        if 0 < len(indices := model.get_coefficient_indices(term)) < _MAX_INTERACTED_LEVELS
        if engine.derived_columns.resolve_expression(term.factors[0]).base_and_exponent[1] == 1
    }
    return sorted(t_by_factor, key=lambda factor: -t_by_factor[factor])


def _list_candidate_terms(
    engine: Engine, spec: ModelSpec, factors: list[Expr], minima: dict[Expr, float]
) -> list[Term]:
    """Return the squares, logs and interactions of `factors` that `spec` does not have."""
    resolver = engine.derived_columns
    nonbinary_factors = [factor for factor in factors if factor in minima]
    terms = [Term((build_power(factor, 2),)) for factor in nonbinary_factors]
    terms += [
        Term((build_call("log", factor),))
        for factor in nonbinary_factors
        if _is_log_applicable(engine, factor, minima)
    ]
    formula_order = [term.factors[0] for term in spec.terms]
    interacted_factors = sorted(factors[:_MAX_INTERACTED_FACTORS], key=formula_order.index)
    source_columns = {
        factor: resolver.get_source_columns(Term((factor,))) for factor in interacted_factors
    }
    terms += [
        Term((first, second))
        for first, second in combinations(interacted_factors, 2)
        if source_columns[first] != source_columns[second]
    ]

    def resolve_term(term: Term) -> frozenset[Expr]:
        return frozenset(map(resolver.resolve_expression, term.factors))

    existing_terms = set(map(resolve_term, spec.terms))
    return [term for term in terms if resolve_term(term) not in existing_terms]


def _is_log_applicable(engine: Engine, expression: Expr, minima: dict[Expr, float]) -> bool:
    """Return whether `expression` is positive, non-binary, and not a log or a difference."""
    nodes = engine.derived_columns.resolve_expression(expression).walk()
    is_transformed = any(node.op in ("log", "log1p", "diff") for node in nodes)
    return not is_transformed and minima.get(expression, 0) > 0


def _find_nonbinary_minima(frame: SampleFrame, expressions: Sequence[Expr]) -> dict[Expr, float]:
    """Return the minimum of each of `expressions` that takes three or more values in `frame`."""
    keys = [("extreme values", item, frame.time_spec, frame.sample.key) for item in expressions]
    value_sets = frame.context.run_cached_tasks(
        keys,
        lambda key: frame.sample.reduce_rows(
            _find_extreme_and_interior_values, frame.describe_values(key[1]), merge=np.union1d
        ),
    )
    return {
        expression: float(values[0])
        for expression, values in zip(expressions, value_sets, strict=True)
        if len(values) >= 3
    }


def _find_extreme_and_interior_values(values: Floats) -> Floats:
    """Return the minimum and maximum of `values`, with one value between them if there is one."""
    minimum, maximum = values.min(), values.max()
    for subset in (values[:_PREFIX_ROW_COUNT], values):
        is_interior = (subset > minimum) & (subset < maximum)
        if is_interior.any():
            return np.array([minimum, subset[is_interior.argmax()], maximum])
    return np.unique([minimum, maximum])
