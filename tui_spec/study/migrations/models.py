"""Rewrites a version 1 model as the specification that gives the same estimates."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from math import isclose

import numpy as np
from msgspec import structs

from tui_spec.compute.reductions import list_distinct_values
from tui_spec.compute.row_values import describe_column
from tui_spec.compute.tasks import reduce_all_rows, reduce_rows
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import is_logical
from tui_spec.formula.evaluation import find_rounding_column, get_nonresponse_codes
from tui_spec.formula.expression import Expr, build_call
from tui_spec.formula.restrictions import Restriction
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import find_unreduced_factors
from tui_spec.model.design.frequency import OBSERVED, TimeUnit, count_year_weeks
from tui_spec.model.design.time_index import TimeIndex, describe_time_index, get_frequency
from tui_spec.model.engine import Engine
from tui_spec.model.inference.covariance import HacCovariance, compute_default_lags
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.study import schema
from tui_spec.study.migrations.expressions import ExpressionMigrator

_SUMMARY_TOLERANCE = 1e-9  # relative


class ModelMigrator:
    """Migrates a model in two steps: its texts before binding, and its spec afterwards."""

    def __init__(self, dataset: Dataset, column_renames: Mapping[str, str]) -> None:
        self._dataset, self._column_renames = dataset, column_renames
        self._expressions = ExpressionMigrator(dataset, column_renames)
        self.migrate_term = cache(self._expressions.migrate_term)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._dataset)

    def migrate_texts(self, model: schema.SavedModel) -> schema.SavedModel:
        """Return `model` with its texts in the current grammar, or raise InputError."""
        expressions = self._expressions
        term_fields = ("terms", "absorbed", "clusters", "locked_to", "locked_effects")
        return structs.replace(
            model,
            **{
                field: tuple(map(self.migrate_term, getattr(model, field))) for field in term_fields
            },
            outcome=expressions.migrate_outcome(model.outcome),
            where=expressions.migrate_condition(model.where),
            weights=expressions.migrate_number(model.weights),
            restrictions=tuple(map(expressions.migrate_restriction, model.restrictions)),
            time=self._column_renames.get(model.time, model.time),
            panel=self._column_renames.get(model.panel, model.panel),
        )

    def migrate_spec(self, spec: ModelSpec) -> ModelSpec:
        """Return `spec` with version 1's defaults made explicit, keeping the order of its terms."""
        spec = self._keep_logical_factors_numeric(spec)
        for migrate_step in (self._keep_time_step, self._keep_hac_lags, self._keep_dropped_levels):
            with suppress(InputError):  # a model that cannot be fitted has no estimates to keep
                spec = migrate_step(spec)
        return spec

    def _keep_logical_factors_numeric(self, spec: ModelSpec) -> ModelSpec:
        """Version 1 coded every logical factor as a single 0/1 column."""
        factors = (factor for term in spec.terms for factor in term.factors)
        logical_factors = {factor for factor in factors if is_logical(factor, self._dataset)}
        if not logical_factors:
            return spec
        affected_factors = set().union(
            *find_unreduced_factors(spec, self._dataset), *(term.key for term in spec.absorbed)
        )
        if logical_factors.isdisjoint(affected_factors):
            return spec
        replacements = {factor: build_call("num", factor) for factor in logical_factors}
        return _replace_factors(spec, [replacements] * len(spec.terms))

    def _keep_dropped_levels(self, spec: ModelSpec) -> ModelSpec:
        """Version 1 dropped the last collinear level, as a factor without a declared base does."""
        if not any(factor.has_declared_base for term in spec.terms for factor in term.factors):
            return spec
        factors_with_base = [
            [factor for factor in unreduced if factor.has_declared_base]
            for unreduced in find_unreduced_factors(spec, self._dataset)
        ]
        if not any(factors_with_base):
            return spec
        omitted_columns = self._engine.get_model(spec).design.omitted_columns
        reduced_terms = {omitted.source for omitted in omitted_columns}
        replacements = [
            {factor: self._remove_base(factor) for factor in factors if term in reduced_terms}
            for term, factors in zip(spec.terms, factors_with_base, strict=True)
        ]
        return _replace_factors(spec, replacements)

    def _remove_base(self, factor: Expr) -> Expr:
        variable = factor.inner
        is_column = variable.op == "name"
        is_category = is_column and self._dataset.columns[variable.columns[0]].is_categorical
        return build_call("levels" if is_category else "C", variable)

    def _keep_time_step(self, spec: ModelSpec) -> ModelSpec:
        """Version 1 treated all trading days as consecutive, and ignored labels of time codes."""
        time_spec, context = spec.time_spec, self._engine.context
        if not time_spec.time or time_spec.step:
            return spec
        try:
            frequency = get_frequency(context, time_spec)
        except InputError:
            has_numeric_labels = self._dataset.columns[time_spec.time].numeric_labels
            return (
                replace(spec, time_spec=replace(time_spec, step="1"))
                if has_numeric_labels
                else spec
            )
        if frequency.unit != TimeUnit.TRADING_DAY:
            return spec
        observed = replace(time_spec, step=OBSERVED)
        time_indices = describe_time_index(time_spec), describe_time_index(observed)
        has_gap = context.executor.run_task(reduce_all_rows(_has_more_ticks, *time_indices))
        return replace(spec, time_spec=observed) if has_gap else spec

    def _keep_hac_lags(self, spec: ModelSpec) -> ModelSpec:
        """Version 1 derived a panel's default HAC lag length from its rows, not its periods."""
        covariance = spec.covariance
        if not (spec.time_spec.panel and covariance.needs_time and covariance.lags is None):
            return spec
        model = self._engine.get_model(spec)
        lags = compute_default_lags(model.sample.row_count)
        if lags == HacCovariance(model.frame, covariance).lags:
            return spec
        return replace(spec, covariance=replace(spec.covariance, lags=lags))

    def is_summary_stale(self, spec: ModelSpec, summary: schema.SavedSummary) -> bool:
        """Return whether refitting `spec` on unchanged data gives other results than `summary`."""
        if not self._may_fit_differently(spec, summary):
            return False
        try:
            fit = self._engine.get_estimates(spec)
        except InputError:
            return True
        if (fit.nobs, fit.nobs - fit.df_resid) != (summary.nobs, summary.parameters):
            return True
        value_pairs = [(fit.sse, summary.sse or 0)] + [
            (row.std_error or 0, summary.coefficients[row.source.name][1] or 0)
            for row in fit.coefficients
            if row.source and row.source.name in summary.coefficients
        ]
        return not all(
            isclose(actual, saved, rel_tol=_SUMMARY_TOLERANCE) for actual, saved in value_pairs
        )

    def _may_fit_differently(self, spec: ModelSpec, summary: schema.SavedSummary) -> bool:
        """Return whether `spec` uses a feature whose computation differs from version 1's."""
        dataset = self._dataset
        expressions = filter(None, (*spec.required_expressions, spec.where))
        numeric_term_names = {term.name for term in spec.terms if not term.is_categorical}
        return (
            any(
                find_rounding_column(node, dataset) or get_nonresponse_codes(node, dataset)
                for expr in expressions
                for node in expr.walk()
            )
            # A term that version 1 dropped as absorbed may be a timestamp, which is estimable.
            or (bool(spec.absorbed) and not summary.coefficients.keys() >= numeric_term_names)
            or (bool(spec.time_spec.time) and self._is_year_week_column(spec.time_spec.time))
        )

    def _is_year_week_column(self, column_name: str) -> bool:
        """Return whether the column holds weekly dates whose weeks restart in each year."""
        if self._dataset.columns[column_name].kind != "date":
            return False
        days = self._engine.context.run_cached_task(
            ("distinct values", column_name),
            lambda: reduce_rows(
                list_distinct_values, describe_column(column_name), merge=np.union1d
            ),
        )
        return len(days) > 0 and count_year_weeks(days.astype(np.intp)) is not None


def _has_more_ticks(first: TimeIndex, second: TimeIndex) -> bool:
    return bool(first.ticks.max() > second.ticks.max())


def _replace_factors(spec: ModelSpec, replacements: list[dict[Expr, Expr]]) -> ModelSpec:
    """Return `spec` with `replacements[i]` applied to term i, and all of them to restrictions."""
    terms = tuple(
        Term(tuple(mapping.get(factor, factor) for factor in term.factors))
        for term, mapping in zip(spec.terms, replacements, strict=True)
    )
    renames = {
        old.factor_text: new.factor_text for mapping in replacements for old, new in mapping.items()
    }
    restrictions = tuple(_rename_factors(restriction, renames) for restriction in spec.restrictions)
    return replace(spec, terms=terms, restrictions=restrictions)


def _rename_factors(restriction: Restriction, renames: Mapping[str, str]) -> Restriction:
    weights = tuple(
        (tuple(renames.get(name, name) for name in reference), weight)
        for reference, weight in restriction.weights
    )
    return replace(restriction, weights=weights)
