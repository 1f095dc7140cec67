"""Groupings of rows: the levels of a category, of a fixed effect or of a cluster variable."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.compute.tasks import PartitionTask, reduce_rows
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.limits import check_identifiers
from tui_spec.model.design.sample import Sample, take_rows
from tui_spec.model.linalg.group_codes import factorize_values, find_max_magnitude
from tui_spec.model.spec.model_spec import TimeSpec

_ABSENT = -1


@dataclass(frozen=True, eq=False)
class Grouping:
    """`codes` index `levels`, which are ascending and the same in every partition."""

    codes: RowValues[Indices]
    levels: Floats  # for an interaction, the combined codes of its factors
    key: Hashable

    @property
    def level_count(self) -> int:
        """The number of groups."""
        return len(self.levels)

    @property
    def nbytes(self) -> int:
        """The size of `levels`, for the cache."""
        return self.levels.nbytes


@dataclass(frozen=True, eq=False)
class _PartitionGrouping:
    codes: Indices
    levels: Floats

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.levels.nbytes


def get_grouping(
    context: ModelContext, term: Term, time_spec: TimeSpec, sample: Sample | None = None
) -> Grouping:
    """Return the grouping by the factors of `term`, of the rows of `sample` or else of every row.

    Raise InputError if a factor's identifiers may have been merged by rounding.
    """
    factors = (_get_factor_grouping(context, factor.inner, time_spec) for factor in term.factors)
    grouping = reduce(partial(intersect_groupings, context), factors)
    if sample is None or sample.selection is None:
        return grouping
    key = ("sample groups", grouping.key, sample.key)
    return context.group_results.get_or_compute(
        key, lambda: _restrict_grouping(context, grouping, sample, key)
    )


def intersect_groupings(context: ModelContext, first: Grouping, second: Grouping) -> Grouping:
    """Return the grouping by the pairs of levels of `first` and `second` that occur."""
    key = ("intersection", first.key, second.key)
    pairs = map_rows(_combine_codes, first.codes, second.codes, second.level_count)
    return context.group_results.get_or_compute(key, lambda: _factorize(context, pairs, key))


def check_nesting(sample: Sample, inner: Grouping, outer: Grouping) -> PartitionTask[Indices]:
    """Return the task that maps each `inner` group to its `outer` one; empty if not nested."""
    return sample.reduce_rows(
        map_nested_codes, inner.codes, inner.level_count, outer.codes, merge=_merge_nested_codes
    )


def map_nested_codes(inner_codes: Indices, inner_count: int, outer_codes: Indices) -> Indices:
    """Return the outer code for each inner code, or an empty array if one has several."""
    mapping = np.full(inner_count, _ABSENT)
    mapping[inner_codes] = outer_codes
    return mapping if np.array_equal(mapping.take(inner_codes), outer_codes) else mapping[:0]


def _merge_nested_codes(left: Indices, right: Indices) -> Indices:
    if not (len(left) and len(right)) or ((left != right) & (left >= 0) & (right >= 0)).any():
        return left[:0]
    return np.maximum(left, right)


def _get_factor_grouping(context: ModelContext, expr: Expr, time_spec: TimeSpec) -> Grouping:
    key = ("groups", expr, time_spec)

    def build_grouping() -> Grouping:
        grouping = _factorize(context, describe_expression(expr, time_spec), key)
        if expr.op == "name":
            column = context.dataset.columns[expr.columns[0]]
            check_identifiers(column, find_max_magnitude(grouping.levels))
        return grouping

    return context.group_results.get_or_compute(key, build_grouping)


def _factorize(
    context: ModelContext, values: RowValues[Floats] | RowValues[Indices], key: Hashable
) -> Grouping:
    local = map_rows(_factorize_partition, values).cache_as(("partition codes", key))
    levels = context.executor.run_task(reduce_rows(getattr, local, "levels", merge=np.union1d))
    return Grouping(map_rows(_convert_to_global_codes, PARTITION, local, levels, key), levels, key)


def _factorize_partition(values: Floats | Indices) -> _PartitionGrouping:
    return _PartitionGrouping(*factorize_values(values))


def _convert_to_global_codes(
    partition: Partition, local: _PartitionGrouping, levels: Floats, key: Hashable
) -> Indices:
    if len(local.levels) == len(levels):
        return local.codes
    # The appended code serves a partition in which every value is missing.
    return partition.cache_array(
        key, lambda: np.append(np.searchsorted(levels, local.levels), 0).take(local.codes)
    )


def _combine_codes(first: Indices, second: Indices, second_count: int) -> Indices:
    return first * second_count + second


def _restrict_grouping(
    context: ModelContext, grouping: Grouping, sample: Sample, key: Hashable
) -> Grouping:
    """Return `grouping` on the rows of `sample`, without the groups that have none."""
    codes = sample.select_rows(grouping.codes).cache_as(("selected codes", key))
    task = sample.reduce_rows(_mark_present, codes, grouping.level_count, merge=np.logical_or)
    is_present = context.executor.run_task(task)
    if not is_present.all():
        codes = map_rows(take_rows, np.cumsum(is_present) - 1, codes).cache_as(key)
    return Grouping(codes, grouping.levels[is_present], key)


def _mark_present(codes: Indices, level_count: int) -> Bools:
    return np.bincount(codes, minlength=level_count) > 0
