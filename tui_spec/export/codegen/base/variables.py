"""The script variables that hold a model's outcome, regressors, fixed effects and clusters."""

from collections.abc import Hashable
from functools import cached_property

from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.facts import RegressorFacts, ScriptFacts
from tui_spec.formula.terms import Term


class ModelVariables:
    """The identifiers of a model's variables. Each is defined in the script on first access."""

    def __init__(self, translator: ExpressionTranslator, facts: ScriptFacts) -> None:
        self._translator, self._facts = translator, facts
        self._group_variables: dict[Hashable, str] = {}
        self.series = self.period = ""  # set by the writer if the script computes periods

    @cached_property
    def outcome(self) -> str:
        """The outcome variable."""
        return self._translator.resolve_variable(self._facts.spec.outcome)

    @cached_property
    def weights(self) -> str:
        """The weight variable, or "" for an unweighted model."""
        weights = self._facts.spec.weights
        return self._translator.resolve_variable(weights) if weights else ""

    @cached_property
    def fixed_effects(self) -> list[str]:
        """The group variable of each fixed effect."""
        return list(map(self.resolve_group_variable, self._facts.spec.absorbed))

    @cached_property
    def clusters(self) -> list[str]:
        """The group variable of each cluster dimension."""
        return list(map(self.resolve_group_variable, self._facts.covariance.clusters))

    @cached_property
    def signed_clusters(self) -> list[tuple[str, str]]:
        """The sign and group variable of each summand of a cluster-robust covariance."""
        summands = [("+", cluster) for cluster in self.clusters]
        if len(summands) > 1:
            summands.append(("-", self._translator.define_groups("both", self.clusters)))
        return summands

    @cached_property
    def formula_terms(self) -> list[str]:
        """The terms of a model formula, with categorical terms as factors where possible."""
        terms = []
        for term in self._facts.terms:
            if term.factor:
                variable = self._translator.resolve_variable(term.factor.expr)
                terms.append(self._translator.define_factor(variable, term.factor))
            else:
                terms += map(self._resolve_regressor, term.regressors)
        return terms

    @cached_property
    def design_columns(self) -> list[str]:
        """One variable for each estimated column of the design matrix, the constant included."""
        columns = []
        if self._facts.has_intercept_column:
            columns.append(self._translator.define_variable("constant", "1"))
        for term in self._facts.terms:
            columns += map(self._resolve_regressor, term.regressors)
        return columns

    def format_formula(self, *, include_fixed_effects: bool = False) -> str:
        """Return the model formula in the syntax that R and Python share."""
        effects = self.fixed_effects if include_fixed_effects else []
        terms = self.formula_terms if self._facts.spec.intercept else ["0", *self.formula_terms]
        formula = f"{self.outcome} ~ {' + '.join(terms) or '1'}"
        return f"{formula} | {' + '.join(effects)}" if effects else formula

    def resolve_group_variable(self, term: Term) -> str:
        """Return an integer variable that identifies the groups of `term`."""
        if term.key not in self._group_variables:
            variables = list(map(self._translator.resolve_variable, term.factors))
            self._group_variables[term.key] = (
                variables[0]
                if term.key in self._facts.integer_groupings
                else self._translator.define_groups("_".join([*variables, "id"]), variables)
            )
        return self._group_variables[term.key]

    def _resolve_regressor(self, regressor: RegressorFacts) -> str:
        translator = self._translator
        if len(regressor.numeric_factors) == 1 and not regressor.levels:
            return translator.resolve_variable(regressor.numeric_factors[0])
        conditions = [
            f"{translator.translate_column(factor)} == {translator.format_value(level)}"
            for factor, level in regressor.levels.items()
        ]
        factors = [
            *map(translator.translate_column, regressor.numeric_factors),
            *(translator.apply_template("to_number", condition) for condition in conditions),
        ]
        return translator.define_variable(regressor.name.replace(":", " x "), " * ".join(factors))
