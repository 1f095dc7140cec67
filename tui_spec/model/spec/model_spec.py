"""The specification of a model: everything that changes an estimate or its standard error."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import quote_if_column
from tui_spec.formula.expression import Expr, build_call, build_name
from tui_spec.formula.restrictions import Restriction, parse_restrictions
from tui_spec.formula.terms import (
    Formula,
    Term,
    deduplicate_terms,
    parse_filter,
    parse_formula,
    parse_term,
    parse_weights,
)
from tui_spec.model.spec.covariance_spec import CovarianceSpec
from tui_spec.model.spec.options import (
    SpecOptions,
    flatten_texts,
    resolve_options,
    validate_option_names,
)


@dataclass(frozen=True)
class TimeSpec:
    """The names of the columns that order the rows in time, and the length of a period."""

    time: str = ""
    panel: str = ""
    step: str = ""  # empty to infer it


@dataclass(frozen=True)
class SampleConstraint:
    """Limits the sample to rows that other models can also use. It is false if empty."""

    required_expressions: tuple[Expr, ...] = ()
    fixed_effects: tuple[Term, ...] = ()  # their singletons are dropped

    def __bool__(self) -> bool:
        return bool(self.required_expressions or self.fixed_effects)


@dataclass(frozen=True)
class ModelSpec(Formula):
    """It is frozen and hashable, so undo, the history, caches and studies all use it."""

    where: Expr | None = None
    excluded_rows: tuple[int, ...] = ()  # ascending indices, from 0
    sample_constraint: SampleConstraint = SampleConstraint()
    weights: Expr | None = None
    time_spec: TimeSpec = TimeSpec()
    restrictions: tuple[Restriction, ...] = ()
    covariance: CovarianceSpec = CovarianceSpec()
    estimator: str = "ols"  # a key of the estimator registry

    @property
    def key(self) -> Hashable:
        """Equal for specs of the same model, whatever the order of their terms."""
        constraint, covariance = self.sample_constraint, self.covariance
        term_lists = (self.terms, self.absorbed, covariance.clusters, constraint.fixed_effects)
        ordered_fields = replace(
            self,
            terms=(),
            absorbed=(),
            restrictions=(),
            sample_constraint=SampleConstraint(),
            covariance=CovarianceSpec(),
        )
        return (
            ordered_fields,
            *(frozenset(term.key for term in terms) for terms in term_lists),
            frozenset(self.restrictions),
            frozenset(constraint.required_expressions) - frozenset(self.required_expressions),
            (covariance.kind, covariance.lags),
        )

    @property
    def required_expressions(self) -> tuple[Expr, ...]:
        """The expressions that must have a value in a row for the model to use it."""
        terms = (*self.terms, *self.absorbed, *self.covariance.clusters)
        expressions = [self.outcome, *(factor.inner for term in terms for factor in term.factors)]
        if self.weights:
            expressions.append(self.weights)
        if self.covariance.needs_time:
            names = (self.time_spec.time, self.time_spec.panel)
            expressions += [build_name(name) for name in names if name]
        return tuple(dict.fromkeys(expressions))

    def with_formula(self, formula: Formula) -> ModelSpec:
        """Return this spec with the outcome, terms and fixed effects of `formula`."""
        return replace(
            self,
            outcome=formula.outcome,
            terms=formula.terms,
            intercept=formula.intercept,
            absorbed=formula.absorbed,
        )

    def toggle_term(self, term: Term) -> ModelSpec:
        """Return this spec without `term` if it has it, and otherwise with `term` appended."""
        if self.has_term(term):
            return replace(self, terms=tuple(t for t in self.terms if t.key != term.key))
        return replace(self, terms=(*self.terms, term))

    def with_classical_covariance(self) -> ModelSpec:
        """Return a spec with the same sample and estimates, and the cheapest standard errors."""
        constraint = build_sample_constraint([self])
        return replace(self, covariance=CovarianceSpec(), sample_constraint=constraint)


def to_grouping_term(term: Term) -> Term:
    """Return `term` as a fixed effect or cluster variable, whose factors need no `C(...)`."""
    return Term(tuple(factor.inner for factor in term.factors))


def build_sample_constraint(specs: Iterable[ModelSpec]) -> SampleConstraint:
    """Return the constraint that leaves the rows which all of `specs` can use."""
    expressions: list[Expr] = []
    effects: list[Term] = []
    for spec in specs:
        expressions += (*spec.required_expressions, *spec.sample_constraint.required_expressions)
        effects += (*spec.absorbed, *spec.sample_constraint.fixed_effects)
    return SampleConstraint(tuple(dict.fromkeys(expressions)), deduplicate_terms(effects))


def restrict_to_common_sample(specs: Sequence[ModelSpec]) -> list[ModelSpec]:
    """Return each of `specs`, restricted to the rows that all of them use."""
    conditions = [spec.where for spec in specs if spec.where]
    if len({spec.weights for spec in specs}) > 1:  # a zero weight drops its row
        conditions += [spec.weights for spec in specs if spec.weights]
    where, constraint = _combine_conditions(conditions), build_sample_constraint(specs)
    excluded_rows = tuple(sorted({row for spec in specs for row in spec.excluded_rows}))
    # A spec without a time column needs another's, to drop the rows where their lags are missing.
    default_time_spec = next((spec.time_spec for spec in specs if spec.time_spec.time), TimeSpec())
    return [
        replace(
            spec,
            where=where,
            excluded_rows=excluded_rows,
            sample_constraint=constraint,
            time_spec=spec.time_spec if spec.time_spec.time else default_time_spec,
        )
        for spec in specs
    ]


def build_spec(dataset: Dataset, formula: str, **options: Unpack[SpecOptions]) -> ModelSpec:
    """Return the spec of `formula` and `options`, bound to `dataset`.

    Raise InputError for an invalid value, or TypeError for an unknown option.
    """
    validate_option_names(options, SpecOptions)
    options = resolve_options(options, SpecOptions)
    time, panel = (_parse_column_name(t, dataset) for t in (options["time"], options["panel"]))
    parsed = parse_formula(formula, dataset, [build_name(time)])
    filters, weights = flatten_texts(options["where"]), options["weights"]
    equations = flatten_texts(options["restrict"])
    return ModelSpec(
        parsed.outcome,
        where=_combine_conditions(parse_filter(text, dataset) for text in filters if text),
        weights=parse_weights(quote_if_column(weights, dataset), dataset) if weights else None,
        time_spec=TimeSpec(time, panel, options["step"] or ""),
        restrictions=tuple(r for text in equations for r in parse_restrictions(text, dataset)),
        covariance=CovarianceSpec.parse(options["se"], dataset),
    ).with_formula(parsed)


def _combine_conditions(conditions: Iterable[Expr]) -> Expr | None:
    operands = list(dict.fromkeys(conditions))
    return build_call("and", *operands) if len(operands) > 1 else next(iter(operands), None)


def _parse_column_name(text: str | None, dataset: Dataset) -> str:
    if not text:
        return ""
    first, *others = to_grouping_term(parse_term(text, dataset)).factors
    if others or first.op != "name":
        raise InputError(f"Time and panel are each one column, and {text} is not.")
    return str(first.value)
