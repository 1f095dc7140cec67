"""The values of a model's inputs at new rows: provided, derived, or lagged from the data."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from tui_spec.analysis.prediction.new_rows import NewRows
from tui_spec.analysis.prediction.periods import PredictionPeriods
from tui_spec.analysis.prediction.requirements import (
    InputRequirements,
    InputVariable,
    list_input_variables,
)
from tui_spec.data.arrays import Bools, Floats
from tui_spec.formula.evaluation import evaluate_expression
from tui_spec.formula.expression import Expr
from tui_spec.model.estimators.base import FittedModel

_DERIVATION_TOLERANCE = 1e-4  # between a provided value and the one computed from its source


class InputResolver:
    """Evaluates expressions at `rows`, and records the rows that cannot be predicted."""

    def __init__(self, model: FittedModel, requirements: InputRequirements, rows: NewRows) -> None:
        self.requirements, self.rows, self.dataset = requirements, rows, model.context.dataset
        self.row_errors: dict[int, str] = {}  # by row index
        self._model = model
        self._resolved_values: dict[InputVariable, Floats] = {}
        self._all_missing = np.full(rows.row_count, np.nan)

    def get_provided_values(self, variable: InputVariable) -> Floats:
        """Return the values of `variable` in `rows`, with NaN where none is provided."""
        return self.rows.values.get(variable, self._all_missing)

    def resolve_values(self, variable: InputVariable) -> Floats:
        """Return `variable` as provided, else derived, else lagged from the data, else NaN.

        A value that contradicts its source column is handled as in `mark_invalid_rows`.
        """
        if variable in self._resolved_values:
            return self._resolved_values[variable]
        is_categorical = variable in self.requirements.categorical
        # Stored first, so that columns derived from one another do not recurse forever.
        self._resolved_values[variable] = values = self.get_provided_values(variable)
        if derivation := self.requirements.get_derivation(variable):
            values = self._fill_derived_values(variable, derivation)
        if variable.lag:
            values = np.where(np.isnan(values), self._lags_from_data[variable], values)
        elif variable == self.requirements.time and not is_categorical:
            values = self._periods.times
        if is_categorical:
            values = self.dataset.columns[variable.column].round_to_precision(values)
        self._resolved_values[variable] = values
        return values

    def evaluate_expression(self, expr: Expr, lag: int = 0) -> Floats:
        """Return `expr` at `lag` periods before the new rows, with NaN where it has no value."""
        return evaluate_expression(
            expr,
            self.dataset,
            self.rows.row_count,
            lambda name: self.resolve_values(InputVariable(name, lag)),
            lambda operand, period_count: self.evaluate_expression(operand, lag + period_count),
        )

    def format_assignments(self, variables: Iterable[InputVariable], row_index: int) -> str:
        """Return `variables` with their values at `row_index`, as in "x = 1, g = North"."""
        return ", ".join(f"{v} = {self.format_value(v, row_index)}" for v in variables)

    def format_value(self, variable: InputVariable, row_index: int) -> str:
        """Return the value of `variable` at `row_index` as text, or "" if it is missing."""
        value = self.resolve_values(variable)[row_index]
        return self.dataset.columns[variable.column].format_value(value)

    def mark_invalid_rows(self, is_invalid: Bools, describe_error: Callable[[int], str]) -> None:
        """Record `describe_error(row_index)` in `row_errors` for the rows where `is_invalid`.

        Raise InputError instead, unless `rows` is a table in which some row remains valid.
        """
        for row_index in np.flatnonzero(is_invalid).tolist():
            if row_index not in self.row_errors:
                self.row_errors[row_index] = describe_error(row_index)
            if not self.rows.table_name or len(self.row_errors) == self.rows.row_count:
                first_index = min(self.row_errors)
                raise self.rows.build_error(first_index, self.row_errors[first_index])

    def reject_rows(self, is_invalid: Bools, describe_error: Callable[[int], str]) -> None:
        """Raise InputError for the first row where `is_invalid` that is not in `row_errors`."""
        for row_index in np.flatnonzero(is_invalid).tolist():
            if row_index not in self.row_errors:
                raise self.rows.build_error(row_index, describe_error(row_index))

    def check_missing_values(self) -> None:
        """Apply `mark_invalid_rows` to the rows in which a required expression has no value."""
        expressions = self.requirements.expressions
        masks = {expr: np.isnan(self.evaluate_expression(expr)) for expr in expressions}
        self.mark_invalid_rows(
            np.any([np.zeros(self.rows.row_count), *masks.values()], axis=0),
            lambda index: self._describe_missing([e for e in masks if masks[e][index]], index),
        )

    @cached_property
    def _periods(self) -> PredictionPeriods:
        time, unit = self.requirements.time, self.requirements.unit
        return PredictionPeriods(
            self._model.context,
            self._model.spec,
            self.get_provided_values(time) if time else self._all_missing,
            self.get_provided_values(unit) if unit else None,
        )

    @cached_property
    def _lags_from_data(self) -> dict[InputVariable, Floats]:
        provided = list(self.rows.values)
        sources = self.requirements.list_sources(provided)
        variables = dict.fromkeys([*self.requirements.accepted, *provided, *sources])
        return self._periods.read_lags([variable for variable in variables if variable.lag])

    def _fill_derived_values(self, variable: InputVariable, derivation: Expr) -> Floats:
        provided = self.get_provided_values(variable)
        derived = self.evaluate_expression(derivation, variable.lag)
        sources = list_input_variables(derivation, lag=variable.lag)
        if variable.lag:  # the lag in the data takes precedence, unless the source is provided
            derived = np.where(np.isnan(self.get_provided_values(sources[0])), np.nan, derived)
        else:
            self.mark_invalid_rows(
                np.abs(provided - derived) > _DERIVATION_TOLERANCE * (1 + np.abs(derived)),
                lambda index: (
                    f"{variable} is {derivation} in the data, so it cannot be {provided[index]:g} "
                    f"at {self.format_assignments(sources, index)}."
                ),
            )
        return np.where(np.isnan(provided), derived, provided)

    def _describe_missing(self, expressions: list[Expr], row_index: int) -> str:
        """Return why `expressions` have no value at `row_index`."""
        requirements, unit = self.requirements, self.requirements.unit
        sources = requirements.list_sources(list_input_variables(*expressions))
        missing = [v for v in sources if np.isnan(self.resolve_values(v)[row_index])]
        if not missing:
            operands = requirements.list_sources(list_input_variables(expressions[0]))
            return (
                f"{expressions[0]} is undefined at {self.format_assignments(operands, row_index)}."
            )
        lagged = [variable for variable in missing if variable.lag]
        unlagged = [variable for variable in missing if not variable.lag]
        if lagged and unit:
            if np.isnan(self.get_provided_values(unit)[row_index]):
                unlagged = list(dict.fromkeys([unit, *unlagged]))
            elif self._periods.unit_codes[row_index] < 0:
                assignment = self.format_assignments([unit], row_index)
                return f"{assignment} is not in the data, so it has no lags."
        if unlagged:
            has_weight = any(v not in (*requirements.regressors, unit) for v in unlagged)
            hint = " The prediction interval depends on the weight." if has_weight else ""
            return f"No value is given for {', '.join(map(str, unlagged))}.{hint}"
        return (
            f"The data holds no {lagged[0]} for {self._periods.format_period(row_index)}. "
            f"Give it, as in {lagged[0]}=VALUE."
        )
