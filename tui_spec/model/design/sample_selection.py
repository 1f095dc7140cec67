"""Selects a model's sample, and counts the dropped rows by cause."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import or_
from typing import NamedTuple, override

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, map_rows
from tui_spec.compute.tasks import PartitionTask, reduce_rows
from tui_spec.data.arrays import Bitmap, Bools, Floats, Indices
from tui_spec.errors import InputError
from tui_spec.formula.expression import Expr, build_name
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.expression_values import read_expression, read_presence_bitmap
from tui_spec.model.design.groups import get_grouping
from tui_spec.model.design.sample import Sample, build_selection_key
from tui_spec.model.design.singletons import find_singleton_rows
from tui_spec.model.results import DroppedRows
from tui_spec.model.spec.model_spec import ModelSpec, TimeSpec

SINGLETONS = "singletons"


class EmptySampleError(InputError):
    """No row satisfies all of a model's conditions."""


class _Condition(NamedTuple):
    """`compute_bitmap(partition, selected, *arguments)` gives the rows to keep, or None for all."""

    cause: str
    compute_bitmap: Callable[..., Bitmap | None]
    arguments: tuple[object, ...]


def select_sample(context: ModelContext, spec: ModelSpec) -> Sample:
    """Return the rows that `spec` can use.

    Raise EmptySampleError if there are none, or InputError if a weight is negative.
    """
    conditions = (*_list_filter_conditions(spec), *_list_value_conditions(context, spec))
    sample = _apply_conditions(context, conditions)
    effects = deduplicate_terms((*spec.absorbed, *spec.sample_constraint.fixed_effects))
    if effects and sample.row_count:
        sample = context.group_results.get_or_compute(
            (SINGLETONS, conditions, effects, spec.time_spec),
            lambda: _drop_singletons(context, sample, conditions, effects, spec.time_spec),
        )
    if not sample.row_count:
        causes = ", ".join(map(str, sample.dropped_rows)) or "the data is empty"
        condition = f" (the filter is {spec.where})" if spec.where else ""
        raise EmptySampleError(f"There are no rows left to fit: {causes}{condition}.")
    return sample


def select_filtered_rows(context: ModelContext, spec: ModelSpec) -> Sample:
    """Return the rows that the filter and exclusions of `spec` leave. The sample may be empty."""
    return _apply_conditions(context, tuple(_list_filter_conditions(spec)))


def find_incomplete_expressions(
    context: ModelContext, expressions: Sequence[Expr], time_spec: TimeSpec
) -> list[Expr]:
    """Return those of `expressions` that are missing or undefined in some row of the data."""
    flags = context.run_cached_tasks(
        [("has missing", expr, time_spec) for expr in expressions],
        lambda key: reduce_rows(_has_missing_values, PARTITION, *key[1:], merge=or_),
    )
    return [expr for expr, has_missing in zip(expressions, flags, strict=True) if has_missing]


def _list_filter_conditions(spec: ModelSpec) -> Iterator[_Condition]:
    if spec.where:
        yield _Condition("filtered out", _require_nonzero, (spec.where, spec.time_spec))
    if spec.excluded_rows:
        yield _Condition("excluded", _exclude_rows, (spec.excluded_rows,))


def _list_value_conditions(context: ModelContext, spec: ModelSpec) -> Iterator[_Condition]:
    time_spec, required = spec.time_spec, spec.required_expressions
    expressions = list(dict.fromkeys((*required, *spec.sample_constraint.required_expressions)))
    incomplete = find_incomplete_expressions(context, expressions, time_spec)
    for expr in (expr for expr in incomplete if expr in required):
        is_transform = expr.op != "name" and not expr.has_lag
        columns = list(map(build_name, expr.columns)) if is_transform else []
        for column in find_incomplete_expressions(context, columns, time_spec):
            yield _Condition(f"missing {column}", _require_either, (expr, column, time_spec))
        cause = f"{'undefined' if is_transform else 'missing'} {expr}"
        yield _Condition(cause, _require_value, (expr, time_spec))
    if spec.weights:
        yield _Condition("zero weight", _require_positive_weight, (spec.weights, time_spec))
    for expr in (expr for expr in incomplete if expr not in required):
        yield _Condition("outside the locked sample", _require_value, (expr, time_spec))


def _apply_conditions(context: ModelContext, conditions: tuple[_Condition, ...]) -> Sample:
    if not conditions:
        return Sample.from_row_count(context.dataset.row_count)
    return context.results.get_or_compute(
        ("sample", conditions), lambda: _build_sample(context, conditions)
    )


def _drop_singletons(
    context: ModelContext,
    sample: Sample,
    conditions: tuple[_Condition, ...],
    effects: tuple[Term, ...],
    time_spec: TimeSpec,
) -> Sample:
    rows = context.group_results.get_or_compute(
        (SINGLETONS, sample.key, effects, time_spec),
        lambda: find_singleton_rows(
            context.executor, sample, [get_grouping(context, term, time_spec) for term in effects]
        ),
    )
    if not len(rows):
        return sample
    condition = _Condition(SINGLETONS, _exclude_rows, (rows,))
    return replace(_build_sample(context, (*conditions, condition)), nbytes=rows.nbytes)


def _build_sample(context: ModelContext, conditions: tuple[_Condition, ...]) -> Sample:
    summaries = context.executor.run_task(_SelectionTask(conditions))
    total_count = context.dataset.row_count
    counts = np.sum([summary.remaining_counts for summary in summaries], axis=0).tolist()
    if counts[-1] == total_count:
        return Sample.from_row_count(total_count)
    dropped: Counter[str] = Counter()
    for condition, before, after in zip(conditions, [total_count, *counts], counts, strict=False):
        dropped[condition.cause] += before - after
    # Saved studies store this hash, so it must not depend on the partitioning.
    bitmap = summaries[0].bitmap
    if len(summaries) > 1:
        masks = [_unpack_bitmap(summary.bitmap, summary.row_count) for summary in summaries]
        bitmap = np.packbits(np.concatenate(masks))
    key = hashlib.sha256(bitmap.data).digest()
    return Sample(
        map_rows(_list_selected_rows, PARTITION, conditions).cache_as(build_selection_key(key)),
        counts[-1],
        key,
        {summary.first_row: summary.remaining_counts[-1] for summary in summaries},
        tuple(DroppedRows(cause, count) for cause, count in dropped.items() if count),
    )


class _SelectionSummary(NamedTuple):
    first_row: int
    row_count: int
    remaining_counts: list[int]  # after each condition
    bitmap: Bitmap


@dataclass(frozen=True, eq=False)
class _SelectionTask(PartitionTask[list[_SelectionSummary]]):
    conditions: tuple[_Condition, ...]

    @override
    def compute_partial(self, partition: Partition) -> list[_SelectionSummary]:
        counts = []
        for selected in _intersect_conditions(partition, self.conditions):
            counts.append(int(np.bitwise_count(selected).sum()))
        return [_SelectionSummary(partition.rows.start, partition.row_count, counts, selected)]

    @override
    def merge_partials(
        self, left: list[_SelectionSummary], right: list[_SelectionSummary]
    ) -> list[_SelectionSummary]:
        return left + right


def _intersect_conditions(
    partition: Partition, conditions: tuple[_Condition, ...]
) -> Iterator[Bitmap]:
    """Yield the bitmap of the selected rows after each of `conditions`, in one buffer."""
    selected = np.packbits(np.ones(partition.row_count, dtype=np.bool_))
    for condition in conditions:
        bitmap = condition.compute_bitmap(partition, selected, *condition.arguments)
        if bitmap is not None:
            selected &= bitmap
        yield selected


def _list_selected_rows(partition: Partition, conditions: tuple[_Condition, ...]) -> Indices:
    *_, selected = _intersect_conditions(partition, conditions)
    return np.flatnonzero(_unpack_bitmap(selected, partition.row_count))


def _unpack_bitmap(bitmap: Bitmap, row_count: int) -> Bools:
    return np.unpackbits(bitmap, count=row_count).view(np.bool_)


def _has_missing_values(partition: Partition, expr: Expr, time_spec: TimeSpec) -> bool:
    return read_presence_bitmap(partition, expr, time_spec) is not None


def _is_nonzero(values: Floats) -> Bools:
    return np.abs(values) > 0


def _is_negative(values: Floats) -> Bools:
    return values < 0


def _read_predicate_bitmap(
    partition: Partition, predicate: Callable[[Floats], Bools], expr: Expr, time_spec: TimeSpec
) -> Bitmap:
    return partition.cache_summary(
        (predicate, expr, time_spec),
        lambda: np.packbits(predicate(read_expression(partition, expr, time_spec))),
    )


def _require_nonzero(partition: Partition, _: Bitmap, expr: Expr, time_spec: TimeSpec) -> Bitmap:
    return _read_predicate_bitmap(partition, _is_nonzero, expr, time_spec)


def _require_value(
    partition: Partition, _: Bitmap, expr: Expr, time_spec: TimeSpec
) -> Bitmap | None:
    return read_presence_bitmap(partition, expr, time_spec)


def _require_either(
    partition: Partition, _: Bitmap, first: Expr, second: Expr, time_spec: TimeSpec
) -> Bitmap | None:
    left, right = (read_presence_bitmap(partition, expr, time_spec) for expr in (first, second))
    return None if left is None or right is None else left | right


def _require_positive_weight(
    partition: Partition, selected: Bitmap, weights: Expr, time_spec: TimeSpec
) -> Bitmap:
    negative = selected & _read_predicate_bitmap(partition, _is_negative, weights, time_spec)
    if negative.any():
        index = int(_unpack_bitmap(negative, partition.row_count).argmax())
        value = read_expression(partition, weights, time_spec)[index]
        row_number = partition.rows.start + index + 1
        raise InputError(
            f"Weights cannot be negative, but {weights} is {value:g} in row {row_number}."
        )
    return _require_nonzero(partition, selected, weights, time_spec)


def _exclude_rows(partition: Partition, _: Bitmap, row_indices: Sequence[int]) -> Bitmap:
    indices = np.asarray(row_indices) - partition.rows.start
    is_kept = np.ones(partition.row_count, dtype=np.bool_)
    is_kept[indices[(indices >= 0) & (indices < partition.row_count)].astype(np.intp)] = False
    return np.packbits(is_kept)
