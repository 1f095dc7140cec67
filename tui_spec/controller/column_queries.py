"""Every query that parses a column or reads per-row values for the explorer's views."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tui_spec.analysis.prediction.input_fields import FieldValues
from tui_spec.analysis.prediction.predict import PredictionResult, predict_rows
from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.compute.reductions import concatenate_partials, merge_ranges
from tui_spec.compute.row_values import RowValues, describe_column
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.data.column import ColumnSchema
from tui_spec.data.column_summary import (
    ColumnSummary,
    ValueRange,
    compute_column_summary,
    compute_value_range,
)
from tui_spec.data.dates import Period
from tui_spec.formula.expression import Expr, build_name
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.sample_selection import select_filtered_rows, select_sample
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.text.numbers import MINUS, format_compact

MISSING_CELL = "·"
_MAX_PROBED_ROWS = 2_000_000


@dataclass(frozen=True)
class ColumnMetadata:
    """The schema of a parsed column, without its values."""

    name: str
    kind: Literal["number", "text", "date"]
    label: str
    unit: str
    period: Period
    read_error: str
    is_categorical: bool
    has_category_codes: bool
    category_count: int


class ColumnMetadataCache:
    """The metadata of the columns parsed so far. Queries write it, and the UI thread reads it."""

    def __init__(self) -> None:
        self.by_name: dict[str, ColumnMetadata] = {}


def load_column_metadata(
    engine: Engine, cache: ColumnMetadataCache, names: tuple[str, ...]
) -> None:
    """Parse the columns `names` into `cache`, which keeps those done before a cancellation."""
    for name in names:
        raise_if_cancelled()
        column = engine.dataset.columns[name]
        cache.by_name[name] = ColumnMetadata(
            name=name,
            kind=column.kind,
            label=column.label,
            unit=column.unit,
            period=column.period,
            read_error=column.read_error,
            is_categorical=column.is_categorical,
            has_category_codes=column.has_category_codes,
            category_count=len(column.categories),
        )


@dataclass(frozen=True)
class CellBlock:
    """Consecutive cells of one column."""

    is_categorical: bool
    short_texts: tuple[str, ...]
    exact_texts: tuple[str, ...]  # empty for a missing value


def read_cell_blocks(
    engine: Engine, names: tuple[str, ...], start: int, stop: int
) -> dict[str, CellBlock]:
    """Return the cells of rows `start` to `stop`, exclusive, for each column in `names`."""
    row_indices = np.arange(start, min(stop, engine.dataset.row_count))
    blocks = {}
    for name, values in zip(names, _read_values(engine, names, row_indices), strict=True):
        column = engine.dataset.columns[name]
        blocks[name] = CellBlock(
            column.is_categorical,
            tuple(_format_short_cell(column, value) for value in values.tolist()),
            tuple(map(column.format_value, values.tolist())),
        )
    return blocks


def _read_values(engine: Engine, names: Sequence[str], row_indices: Indices) -> list[Floats]:
    """Return each of the columns `names` at the ascending `row_indices`."""
    all_rows = Sample.from_row_count(engine.dataset.row_count)
    tasks = [all_rows.collect_rows(describe_column(name), row_indices) for name in names]
    return engine.executor.run_tasks(tasks)


def _format_short_cell(column: ColumnSchema, value: float) -> str:
    if np.isnan(value):
        return MISSING_CELL
    if column.kind != "number" or value in column.value_labels:
        return column.format_value(value)
    is_integer = abs(value) < 1e15 and value == int(value)
    return str(int(value)).replace("-", MINUS) if is_integer else format_compact(value, 6)


def read_cell_texts(engine: Engine, name: str, row_indices: tuple[int, ...]) -> tuple[str, ...]:
    """Return the formatted values of column `name` at `row_indices`, which may be in any order."""
    ascending, inverse = np.unique(np.array(row_indices, dtype=np.intp), return_inverse=True)
    (values,) = _read_values(engine, [name], ascending)
    return tuple(map(engine.dataset.columns[name].format_value, values[inverse].tolist()))


def find_sample_rows(engine: Engine, spec: ModelSpec, start: int, stop: int) -> Indices:
    """Return the indices from `start` to `stop`, exclusive, of the rows that `spec` uses."""
    sample = select_sample(engine.context, spec)
    return engine.executor.run_task(
        sample.reduce_rows(
            _slice_range, sample.row_indices, start, stop, merge=concatenate_partials
        )
    )


def _slice_range(ascending: Indices, start: int, stop: int) -> Indices:
    first, last = np.searchsorted(ascending, [start, stop])
    return ascending[first:last].copy()  # a cached view would keep every row's index in memory


def count_sample_rows(engine: Engine, spec: ModelSpec) -> int:
    """Return the number of rows that `spec` can use, without fitting it."""
    return select_sample(engine.context, spec).row_count


def has_repeated_values(engine: Engine, name: str) -> bool:
    """Return whether a value occurs twice in the first `_MAX_PROBED_ROWS` rows of `name`."""
    return engine.executor.run_task(reduce_all_rows(_contains_duplicate, describe_column(name)))


def _contains_duplicate(values: Floats) -> bool:
    probed = values[:_MAX_PROBED_ROWS]
    present = probed[~np.isnan(probed)]
    return len(np.unique(present)) < len(present)


@dataclass(frozen=True)
class RowFilter:
    """The rows that the user selected in `spec`. Equality ignores the terms, for caching."""

    key: Hashable
    spec: ModelSpec = field(compare=False)

    @classmethod
    def from_spec(cls, spec: ModelSpec) -> RowFilter:
        """Return the filter and the exclusions of `spec`."""
        return cls((spec.where, spec.excluded_rows, spec.time_spec), spec)


def _select_values(
    engine: Engine, expression: Expr, row_filter: RowFilter
) -> tuple[Sample, RowValues[Floats]]:
    sample = select_filtered_rows(engine.context, row_filter.spec)
    return sample, sample.select_rows(describe_expression(expression, row_filter.spec.time_spec))


def find_value_range(engine: Engine, expression: Expr, row_filter: RowFilter) -> ValueRange:
    """Return the range of `expression` over the rows that pass `row_filter`."""
    sample, values = _select_values(engine, expression, row_filter)
    if not sample.row_count:
        return compute_value_range(np.empty(0))
    task = sample.reduce_rows(compute_value_range, values, merge=_merge_value_ranges)
    return engine.executor.run_task(task)


def _merge_value_ranges(left: ValueRange, right: ValueRange) -> ValueRange:
    extremes = merge_ranges((left.minimum, left.maximum), (right.minimum, right.maximum))
    return ValueRange(left.missing_count + right.missing_count, *extremes)


@dataclass(frozen=True)
class FilteredColumnSummary:
    """A column's statistics over the rows that pass a filter."""

    statistics: ColumnSummary
    row_count: int
    most_frequent_labels: tuple[tuple[str, int], ...]


def summarize_column(engine: Engine, name: str, row_filter: RowFilter) -> FilteredColumnSummary:
    """Return the summary of column `name` over the rows that pass `row_filter`."""
    sample, values = _select_values(engine, build_name(name), row_filter)
    statistics = engine.executor.run_task(reduce_all_rows(compute_column_summary, values))
    column = engine.dataset.columns[name]
    labels = tuple((column.format_value(value), count) for value, count in statistics.most_frequent)
    return FilteredColumnSummary(statistics, sample.row_count, labels)


def predict_with_outcome_range(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, values: FieldValues
) -> tuple[PredictionResult, tuple[float, float]]:
    """Return the prediction at `values`, and the range of the outcome in the sample."""
    result = predict_rows(engine, spec, settings, [dict(values)])
    return result, engine.get_model(spec).frame.get_range(spec.outcome)
