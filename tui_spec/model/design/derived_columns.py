"""Detects columns that are the log or the square of another, such as `lwage` and `expersq`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.reductions import compute_range, concatenate_partials, merge_ranges
from tui_spec.compute.row_values import PARTITION, describe_column
from tui_spec.compute.tasks import reduce_rows
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.formula.expression import Expr, build_call, build_name, build_power
from tui_spec.formula.terms import Term
from tui_spec.model.design.context import ModelContext

_PROBE_ROW_COUNT = 48  # in each partition
_WIDE_COLUMN_COUNT = 300
_RELATIVE_TOLERANCE = 2e-6  # derived columns are often stored as float32

_TRANSFORMS: dict[np.ufunc, Callable[[Expr], Expr]] = {
    np.log: lambda source: build_call("log", source),
    np.square: lambda source: build_power(source, 2),
}


class DerivedColumnResolver:
    """Caches what each column of the dataset of `context` is derived from."""

    def __init__(self, context: ModelContext) -> None:
        self._executor, self._dataset = context.executor, context.dataset
        self._definitions: dict[str, Expr] = {}

    def resolve_expression(self, expr: Expr) -> Expr:
        """Return `expr` with each derived column expanded: `lwage` becomes `log(wage)`."""
        if expr.op == "name":
            name = str(expr.value)
            if name not in self._definitions:
                self._definitions[name] = self._find_definition(name) or build_name(name)
            return self._definitions[name]
        if expr.is_categorical or not expr.args:
            return expr
        return Expr(expr.op, tuple(map(self.resolve_expression, expr.args)), expr.value)

    def get_source_columns(self, term: Term) -> set[str]:
        """Return the names of the columns from which `term` is ultimately computed."""
        return {name for factor in term.factors for name in self.resolve_expression(factor).columns}

    def is_derived_from_outcome(self, term: Term, outcome: Expr) -> bool:
        """Return whether `term` is computed from the current period's value of `outcome`."""
        sources = _list_unlagged_columns(self.resolve_expression(outcome))
        return any(
            sources & _list_unlagged_columns(self.resolve_expression(factor))
            for factor in term.factors
        )

    def _list_candidates(self, name: str) -> list[str]:
        """Parsing a wide file's every column is slow, so there `name` must contain the source."""
        columns, folded_name = self._dataset.columns, name.casefold()
        is_wide = len(columns) > _WIDE_COLUMN_COUNT
        names = (other for other in columns if not is_wide or other.casefold() in folded_name)
        return [other for other in names if other != name and columns[other].kind == "number"]

    def _find_definition(self, name: str) -> Expr | None:
        is_numeric = self._dataset.columns[name].kind == "number"
        if not is_numeric or not (candidates := self._list_candidates(name)):
            return None
        # A few rows eliminate nearly every candidate.
        task = reduce_rows(_probe_columns, PARTITION, name, candidates, merge=concatenate_partials)
        probes = self._executor.run_task(task)
        if probes.shape[1] < 3:
            return None
        for transform, build_definition in _TRANSFORMS.items():
            with np.errstate(all="ignore"):
                matches = np.flatnonzero(_is_close(probes[0], transform(probes[1:])))
            for source in (candidates[index] for index in matches):
                if self._is_transform(name, source, transform):
                    return build_definition(build_name(source))
        return None

    def _is_transform(self, name: str, source: str, transform: np.ufunc) -> bool:
        """A dummy equals its square, and a constant is another's log only by coincidence."""
        columns = describe_column(name), describe_column(source)
        task = reduce_rows(_compare_columns, *columns, transform, merge=_merge_comparisons)
        (low, high), copy_error, transform_error = self._executor.run_tasks([task])[0]
        tolerance = _RELATIVE_TOLERANCE * min(1, max(abs(low), abs(high)))
        return bool(low < high and not copy_error <= tolerance and transform_error <= tolerance)


class _Comparison(NamedTuple):
    """Errors are the largest excess over the relative tolerance, or NaN for a missing source."""

    value_range: tuple[float, float]
    copy_error: float
    transform_error: float


def _list_unlagged_columns(expr: Expr) -> set[str]:
    if expr.op == "name":
        return {str(expr.value)}
    return set() if expr.op == "lag" else set().union(*map(_list_unlagged_columns, expr.args))


def _probe_columns(partition: Partition, name: str, candidates: list[str]) -> Floats:
    rows = _select_probe_rows(partition.read_column(name))
    return np.array([partition.read_column(column)[rows] for column in (name, *candidates)])


def _select_probe_rows(values: Floats) -> Indices:
    """Return evenly spaced rows where `values` is finite."""
    stride = 1 + len(values) // (100 * _PROBE_ROW_COUNT)
    rows = np.flatnonzero(np.isfinite(values[::stride])) * stride
    if len(rows) < _PROBE_ROW_COUNT:
        rows = np.flatnonzero(np.isfinite(values))
    return rows[:: 1 + len(rows) // _PROBE_ROW_COUNT]


def _compute_excess_error(expected: Floats, actual: Floats) -> Floats:
    return (np.abs(actual - expected) - _RELATIVE_TOLERANCE * np.abs(expected)).max(axis=-1)


def _is_close(expected: Floats, actual: Floats) -> Bools:
    tolerance = _RELATIVE_TOLERANCE * min(1, np.abs(expected).max())
    return _compute_excess_error(expected, actual) <= tolerance


def _compare_columns(values: Floats, source: Floats, transform: np.ufunc) -> _Comparison | None:
    if not (is_finite := np.isfinite(values)).any():
        return None
    values, source = values[is_finite], source[is_finite]
    with np.errstate(all="ignore"):
        errors = (float(_compute_excess_error(values, v)) for v in (source, transform(source)))
        return _Comparison(compute_range(values), *errors)


def _merge_comparisons(left: _Comparison, right: _Comparison) -> _Comparison:
    errors = np.maximum(left[1:], right[1:]).tolist()
    return _Comparison(merge_ranges(left.value_range, right.value_range), *errors)
