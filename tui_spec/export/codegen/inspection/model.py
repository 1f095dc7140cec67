"""Collection of the `ScriptFacts` of a fitted model."""

from tui_spec.export.codegen.facts import CovarianceFacts, InputFile, ScriptFacts
from tui_spec.export.codegen.inspection.design import (
    has_small_pivot,
    inspect_restrictions,
    inspect_terms,
    is_ill_conditioned,
)
from tui_spec.export.codegen.inspection.expressions import inspect_expressions
from tui_spec.export.codegen.inspection.groupings import (
    find_integer_groupings,
    has_disconnected_effects,
    has_undetected_nesting,
)
from tui_spec.export.codegen.inspection.periods import inspect_periods, is_gapless_series
from tui_spec.formula.expression import Expr, build_name
from tui_spec.formula.terms import deduplicate_terms
from tui_spec.model.design.sample_selection import SINGLETONS
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.covariance import HacCovariance
from tui_spec.model.results import Estimates
from tui_spec.model.spec.model_spec import ModelSpec


def list_input_columns(model: OlsModel) -> list[str]:
    """Return the names of the dataset columns that the script for `model` reads."""
    return list(dict.fromkeys(name for expr in _list_expressions(model) for name in expr.columns))


def collect_facts(
    model: OlsModel, estimates: Estimates, input_file: InputFile, *, check_connectivity: bool
) -> ScriptFacts:
    """Return the facts for a script that reads `input_file` and reproduces `estimates`.

    Raise InputError if no formula reproduces the periods of `model`.
    """
    spec, dataset, r_factor = model.spec, model.context.dataset, model.unrestricted.r_factor
    covariance = _inspect_covariance(model)
    singleton_effects = (
        deduplicate_terms((*spec.absorbed, *spec.sample_constraint.fixed_effects))
        if any(dropped.cause == SINGLETONS for dropped in estimates.lost)
        else ()
    )
    groupings = (*spec.absorbed, *covariance.clusters, *singleton_effects)
    return ScriptFacts(
        spec=spec,
        estimates=estimates,
        dataset_name=dataset.name,
        input_file=input_file,
        expressions=inspect_expressions(model, _list_expressions(model), input_file),
        periods=inspect_periods(model) if _requires_periods(model) else None,
        required_expressions=_list_required_expressions(spec),
        excluded_rows=[index for index in spec.excluded_rows if index < dataset.row_count],
        singleton_effects=singleton_effects,
        integer_groupings=find_integer_groupings(model, groupings, input_file),
        has_intercept_column=model.design.info.has_intercept,
        terms=inspect_terms(model, input_file),
        restrictions=inspect_restrictions(model),
        covariance=covariance,
        is_ill_conditioned=is_ill_conditioned(r_factor),
        has_small_pivot=has_small_pivot(r_factor),
        has_undetected_nesting=has_undetected_nesting(model),
        has_disconnected_effects=check_connectivity and has_disconnected_effects(model),
    )


def _list_required_expressions(spec: ModelSpec) -> list[Expr]:
    expressions = (*spec.required_expressions, *spec.sample_constraint.required_expressions)
    return list(dict.fromkeys(expressions))


def _list_sample_expressions(spec: ModelSpec) -> list[Expr]:
    return [*_list_required_expressions(spec), *([spec.where] if spec.where else [])]


def _list_expressions(model: OlsModel) -> list[Expr]:
    time_spec = model.spec.time_spec
    key_names = (time_spec.time, time_spec.panel) if _requires_periods(model) else ()
    return [*_list_sample_expressions(model.spec), *map(build_name, filter(None, key_names))]


def _requires_periods(model: OlsModel) -> bool:
    has_lag = any(expr.has_lag for expr in _list_sample_expressions(model.spec))
    return has_lag or (model.spec.covariance.needs_time and not model.is_perfect)


def _inspect_covariance(model: OlsModel) -> CovarianceFacts:
    if model.is_perfect:
        return CovarianceFacts("classical")
    covariance, estimator = model.spec.covariance, model.covariance_estimator
    if isinstance(estimator, HacCovariance):
        has_all_lags = estimator.lags < model.sample.row_count - 1
        return CovarianceFacts(
            covariance.kind,
            lag_count=estimator.lags,
            is_gapless_series=has_all_lags and is_gapless_series(model),
        )
    if not covariance.clusters:
        return CovarianceFacts(covariance.kind)
    has_negative_eigenvalues = (
        estimator.is_multiway and model.covariance.negative_factor is not None
    )
    return CovarianceFacts(
        covariance.kind,
        covariance.clusters,
        cluster_parameter_count=model.solution.parameter_count - estimator.nested_parameter_count,
        has_negative_eigenvalues=has_negative_eigenvalues,
    )
