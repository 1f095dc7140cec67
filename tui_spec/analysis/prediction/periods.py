"""The panel unit and period of new rows, and their lagged values in the data."""

from collections.abc import Sequence

import numpy as np

from tui_spec.analysis.prediction.requirements import InputVariable
from tui_spec.analysis.prediction.time_grid import get_time_grid
from tui_spec.compute.row_values import describe_column, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.time_index import TimeIndex, describe_time_index
from tui_spec.model.linalg.group_codes import find_level_indices
from tui_spec.model.spec.model_spec import ModelSpec


class PredictionPeriods:
    """Locates new rows by their `times` and, in a panel, their `units`.

    A time of NaN stands for the period after the last outcome that the filter of `spec` keeps.
    """

    def __init__(
        self, context: ModelContext, spec: ModelSpec, times: Floats, units: Floats | None
    ) -> None:
        self._context, self._spec, time_spec = context, spec, spec.time_spec
        self._grid = grid = get_time_grid(context, time_spec)
        self.unit_codes = np.zeros(len(times), dtype=np.intp)  # -1 if the unit is not in the data
        last_ticks = self._get_last_ticks()
        if units is None:
            last_ticks = last_ticks.max(keepdims=True)
        else:
            self.unit_codes = find_level_indices(self._get_unit_identifiers(), units)
            last_ticks = last_ticks[self.unit_codes]
        next_ticks = np.where(last_ticks < 0, -1, last_ticks + grid.frequency.tick_count)
        self._ticks = np.where(np.isnan(times), next_ticks, grid.convert_to_ticks(times))
        self.times = np.where(np.isnan(times), grid.convert_to_times(self._ticks), times)

    def read_lags(self, variables: Sequence[InputVariable]) -> dict[InputVariable, Floats]:
        """Return the lagged `variables` at the new rows, in one pass; NaN if not in the data."""
        time_spec, grid = self._spec.time_spec, self._grid
        time_index = describe_time_index(time_spec)
        sort_keys = map_rows(_compute_sort_keys, time_index).cache_as(("time keys", time_spec))
        tick_limit, tasks = int(grid.ticks[-1]) + 1, []
        for variable in variables:
            ticks = self._ticks - variable.lag * grid.frequency.tick_count
            is_valid = (self.unit_codes >= 0) & (ticks >= 0) & (ticks < tick_limit)
            keys = np.where(is_valid, self.unit_codes * tick_limit + ticks, -1)
            column = describe_column(variable.column)
            tasks.append(reduce_all_rows(_look_up_values, column, time_index, sort_keys, keys))
        return dict(zip(variables, self._context.executor.run_tasks(tasks), strict=True))

    def format_period(self, row_index: int) -> str:
        """Return the period of the new row at `row_index`, such as "year 2010"."""
        column = self._context.dataset.columns[self._spec.time_spec.time]
        if np.isnan(self.times[row_index]):
            return f"the next {column.name}"
        return f"{column.name} {column.format_value(self.times[row_index])}"

    def _get_unit_identifiers(self) -> Floats:
        context, time_spec = self._context, self._spec.time_spec
        arguments = describe_time_index(time_spec), describe_column(time_spec.panel)
        return context.group_results.get_or_compute(
            ("unit identifiers", time_spec),
            lambda: context.executor.run_task(reduce_all_rows(_list_unit_identifiers, *arguments)),
        )

    def _get_last_ticks(self) -> Indices:
        context, spec, time_spec = self._context, self._spec, self._spec.time_spec
        task = reduce_all_rows(
            _find_last_ticks,
            describe_time_index(time_spec),
            describe_expression(spec.outcome, time_spec),
            describe_expression(spec.where, time_spec) if spec.where else None,
        )
        return context.group_results.get_or_compute(
            ("last ticks", spec.outcome, spec.where, time_spec),
            lambda: context.executor.run_task(task),
        )


def _list_unit_identifiers(time_index: TimeIndex, identifiers: Floats) -> Floats:
    """Return the ascending `identifiers` by unit code, which is faster than factorizing again."""
    is_present = ~np.isnan(identifiers)
    levels = np.empty(time_index.units.max() + 1)
    levels[time_index.units[is_present]] = identifiers[is_present]
    return levels


def _find_last_ticks(time_index: TimeIndex, outcome: Floats, condition: Floats | None) -> Indices:
    """Return, by unit code, the last tick that has an `outcome` and meets `condition`, or -1."""
    is_observed = ~np.isnan(outcome)
    if condition is not None:
        is_observed &= np.abs(condition) > 0
    last_ticks = np.full(time_index.units.max() + 2, -1)  # the extra element is for the code -1
    np.maximum.at(last_ticks, time_index.units[is_observed], time_index.ticks[is_observed])
    return last_ticks


def _compute_sort_keys(time_index: TimeIndex) -> Indices:
    return time_index.compute_sort_keys(time_index.order, 0)


def _look_up_values(
    values: Floats, time_index: TimeIndex, sort_keys: Indices, keys: Indices
) -> Floats:
    indices = find_level_indices(sort_keys, keys)
    return np.where(indices >= 0, values[time_index.order[indices]], np.nan)
