"""The quantities needed to interpret one term of a model in the units of the data."""

from dataclasses import dataclass, replace
from typing import Literal

from tui_spec.analysis.dummy_variables import is_dummy
from tui_spec.analysis.marginal_effects import MarginalEffect, compute_marginal_effects
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.results import Coefficient, NotApplicable, OmittedColumn
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


@dataclass(frozen=True)
class VariableScale:
    """The scale on which a variable enters a model."""

    kind: Literal["linear", "log", "growth", "dummy"]
    variable: Expr  # x for log(x) and for diff(log(x))
    unit: str = ""  # the unit of measurement on a linear scale, if it is known


@dataclass(frozen=True)
class FactorEffects:
    """The marginal effects of one factor: one for a number, and one per level for a category."""

    factor: Expr
    effects: tuple[MarginalEffect, ...] | NotApplicable
    scale: VariableScale | None = None  # None unless the effect is a slope
    is_power: bool = False


@dataclass(frozen=True)
class SlopeInteraction:
    """A two-way interaction, expressed as a change in the slope of its numeric `factor`."""

    factor: Expr
    is_factor_dummy: bool
    moderator: Expr
    moderator_kind: Literal["numeric", "dummy", "category", "category_without_base"]
    level: str = ""  # the level of a categorical moderator, as in the coefficient's name


@dataclass(frozen=True)
class TermInterpretation:
    """An estimated term, with its marginal effects and the scale of the outcome."""

    spec: ModelSpec
    settings: AnalysisSettings
    term: Term
    coefficient: Coefficient  # the first, if the term has several columns
    outcome_scale: VariableScale
    factor_effects: FactorEffects | None  # None for an interaction of categories only
    slope_interaction: SlopeInteraction | None


def interpret_term(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, term: Term
) -> TermInterpretation | OmittedColumn | None:
    """Return the interpretation of `term` in `spec`.

    Return its first omitted column if none is estimated, or None if `spec` does not contain it.
    """
    term = next((candidate for candidate in spec.terms if candidate.key == term.key), term)
    fit = engine.get_estimates(spec, settings)
    coefficients = [coefficient for coefficient in fit.coefficients if coefficient.source == term]
    if not coefficients:
        return next((column for column in fit.omitted if column.source == term), None)
    analyzer = _TermAnalyzer(engine, spec, settings)
    factor: Expr | None = term.factors[0]
    interaction = None
    if len(term.factors) > 1:
        factor = analyzer.select_slope_factor(term)
        interaction = analyzer.analyze_interaction(term, coefficients[0].term)
    return TermInterpretation(
        spec,
        settings,
        term,
        coefficients[0],
        analyzer.get_outcome_scale(),
        None if factor is None else analyzer.compute_factor_effects(factor),
        interaction,
    )


def _remove_log(expr: Expr) -> Expr | None:
    """Return x for log(x) and lag(x) for lag(log(x)); otherwise None."""
    if expr.op == "lag" and (argument := _remove_log(expr.args[0])):
        return replace(expr, args=(argument, *expr.args[1:]))
    return expr.args[0] if expr.op == "log" else None


@dataclass(frozen=True)
class _TermAnalyzer:
    engine: Engine
    spec: ModelSpec
    settings: AnalysisSettings

    def get_outcome_scale(self) -> VariableScale:
        outcome = self.engine.derived_columns.resolve_expression(self.spec.outcome)
        if outcome.op == "log":
            return VariableScale("log", outcome.args[0])
        return self._get_unlogged_scale(outcome, can_be_dummy=True)

    def select_slope_factor(self, term: Term) -> Expr | None:
        """Return the first numeric factor of `term`, preferring one that is not a dummy."""
        factors = [factor for factor in term.factors if not factor.is_categorical]
        return min(factors, key=self._is_dummy, default=None)

    def compute_factor_effects(self, factor: Expr) -> FactorEffects:
        effects = compute_marginal_effects(self.engine, self.spec, self.settings, factor)
        if isinstance(effects, NotApplicable):
            return FactorEffects(factor, effects)
        if not effects or effects[0].levels:
            return FactorEffects(factor, tuple(effects))
        (effect,) = effects
        if variable := _remove_log(effect.variable):
            scale = VariableScale("log", variable)
        else:
            scale = self._get_unlogged_scale(effect.variable, can_be_dummy=effect.mean is None)
        is_power = self.engine.derived_columns.resolve_expression(factor).op == "^"
        return FactorEffects(factor, (effect,), scale, is_power)

    def analyze_interaction(self, term: Term, coefficient_name: str) -> SlopeInteraction | None:
        """Return None if `term` has more than two factors, or none that is coded as a number."""
        codings = self.engine.get_model(self.spec).design.info.codings
        coding = next(coding for coding in codings if coding.term == term)
        if len(term.factors) > 2 or not coding.numeric_factors:
            return None
        factor = min(coding.numeric_factors, key=self._is_dummy)
        is_factor_dummy = self._is_dummy(factor)
        moderator = next(candidate for candidate in term.factors if candidate != factor)
        if moderator not in coding.categorical_factors:
            return SlopeInteraction(
                factor,
                is_factor_dummy,
                moderator,
                "dummy" if self._is_dummy(moderator) else "numeric",
            )
        affix_length = len(factor.factor_text) + 1  # the factor and the colon
        is_first = term.factors[0] == factor
        level = coefficient_name[affix_length:] if is_first else coefficient_name[:-affix_length]
        has_base_level = len(coding.coded_levels[0]) != len(coding.sample_levels[0])
        return SlopeInteraction(
            factor,
            is_factor_dummy,
            moderator,
            "category" if has_base_level else "category_without_base",
            level,
        )

    def _get_unlogged_scale(self, expr: Expr, can_be_dummy: bool) -> VariableScale:
        if expr.op == "diff" and (variable := _remove_log(expr.args[0])):
            return VariableScale("growth", variable)
        if can_be_dummy and self._is_dummy(expr):
            return VariableScale("dummy", expr)
        return VariableScale("linear", expr, self._get_unit(expr))

    def _is_dummy(self, expr: Expr) -> bool:
        return expr.op != "log" and is_dummy(self.engine, self.spec, expr)

    def _get_unit(self, expr: Expr) -> str:
        while expr.op in ("lag", "diff"):
            expr = expr.args[0]
        return self.engine.dataset.columns[str(expr.value)].unit if expr.op == "name" else ""
