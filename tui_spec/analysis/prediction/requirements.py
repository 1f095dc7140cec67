"""The input variables that a model needs for a prediction."""

from collections.abc import Iterable
from typing import NamedTuple, override

from tui_spec.formula.expression import Expr, build_call, build_name, build_number
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import FittedModel


class InputVariable(NamedTuple):
    """A raw column, `lag` periods before the row to predict."""

    column: str
    lag: int = 0

    @override
    def __str__(self) -> str:
        return str(self.expr) if self.lag else self.column

    @property
    def expr(self) -> Expr:
        """The equivalent formula expression."""
        name = build_name(self.column)
        if not self.lag:
            return name
        return build_call("lag", name, *([build_number(self.lag)] if self.lag > 1 else []))


def list_input_variables(*expressions: Expr, lag: int = 0) -> list[InputVariable]:
    """Return the distinct variables that `expressions` read, evaluated `lag` periods earlier."""
    variables = []
    for expr in expressions:
        if expr.op == "name":
            variables.append(InputVariable(str(expr.value), lag))
        elif expr.op == "lag":
            period_count = int(expr.args[1].value) if expr.args[1:] else 1
            variables += list_input_variables(expr.args[0], lag=lag + period_count)
        else:
            variables += list_input_variables(*expr.args, lag=lag)
            if expr.op == "diff":
                variables += list_input_variables(expr.args[0], lag=lag + 1)
    return list(dict.fromkeys(variables))


class InputRequirements:
    """Classifies the input variables of `model`. A source variable is one that is not derived."""

    def __init__(self, engine: Engine, model: FittedModel) -> None:
        spec, self._resolve = model.spec, engine.derived_columns.resolve_expression
        all_factors = [factor for term in spec.terms for factor in term.factors]
        estimated_terms = filter(model.get_coefficient_indices, spec.terms)
        estimated_factors = [factor for term in estimated_terms for factor in term.factors]
        effect_factors = [factor for term in spec.absorbed for factor in term.factors]
        categorical_factors = [*effect_factors, *(f for f in all_factors if f.is_categorical)]
        # A level must match exactly, so these are never computed from a source column.
        self.categorical = {
            InputVariable(str(factor.inner.value))
            for factor in categorical_factors
            if factor.inner.op == "name"
        }
        outcome = self._resolve(spec.outcome)
        self.log_outcome = outcome if outcome.op in ("log", "log1p") else None
        # Fixed-effects models have no intervals, so only retransformation needs the weight.
        self.weights = spec.weights if self.log_outcome or not spec.absorbed else None
        factors = [*estimated_factors, *effect_factors]
        # All of these must have a value in a row.
        self.expressions = [*factors, self.weights] if self.weights else factors
        self.regressors = self.list_sources(list_input_variables(*factors))
        sources = self.list_sources(list_input_variables(*self.expressions))
        self.lagged = [variable for variable in sources if variable.lag]
        time, unit = InputVariable(spec.time_spec.time), InputVariable(spec.time_spec.panel)
        self.time = time if self.lagged or time in sources else None
        self.unit = unit if self.lagged and unit.column else None
        # The variables without a default. Lags come from the data, and time is the next period.
        self.required = [
            variable
            for variable in dict.fromkeys(filter(None, (self.unit, *sources)))
            if not variable.lag and (variable != self.time or variable in self.categorical)
        ]
        in_formula = list_input_variables(*all_factors, *self.expressions)
        accepted = (self.time, self.unit, *in_formula, *self.list_sources(in_formula))
        self.accepted = list(dict.fromkeys(filter(None, accepted)))

    def get_derivation(self, variable: InputVariable) -> Expr | None:
        """Return the expression that defines `variable`, such as exper^2 for expersq, or None."""
        expr = self._resolve(build_name(variable.column))
        return None if expr.op == "name" or variable in self.categorical else expr

    def is_regressor(self, variable: InputVariable) -> bool:
        """Return whether `variable`, or its source, enters an estimated term or a fixed effect."""
        return self.list_sources([variable])[0] in self.regressors

    def list_sources(self, variables: Iterable[InputVariable]) -> list[InputVariable]:
        """Return the distinct `variables`, with the derived ones replaced by their sources."""
        sources = []
        for variable in variables:
            expr = self.get_derivation(variable)
            sources += list_input_variables(expr, lag=variable.lag) if expr else [variable]
        return list(dict.fromkeys(sources))
