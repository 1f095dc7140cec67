"""The table of a model's fitted values and residuals, with one row for each observation."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from tui_spec.compute.row_values import RowValues, describe_column
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema
from tui_spec.data.column_names import make_unique_names
from tui_spec.export.formats.csv import encode_csv, escape_spreadsheet_text
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.group_codes import factorize_values


def build_residual_table(
    model: OlsModel, models_tried: int | None = None, escape_text: Callable[[str], str] = str
) -> pa.Table:
    """Return the residual table of `model`, whose `row` column is one-based.

    `escape_text` is applied to the names and values that come from the data.
    """
    spec, sample, frame = model.spec, model.sample, model.frame
    key_names = [name for name in (spec.time_spec.panel, spec.time_spec.time) if name]
    descriptions = {"residual": model.residuals}
    if frame.weights is not None:
        descriptions |= {"weight": frame.weights, "weighted_residual": model.solution.residuals}
    row_values: list[RowValues[Any]] = [
        sample.row_indices,
        frame.describe_values(spec.outcome),
        *(sample.select_rows(describe_column(name)) for name in key_names),
        *descriptions.values(),
    ]
    tasks = [sample.collect_rows(values) for values in row_values]
    row_indices, outcome, *columns = model.context.executor.run_tasks(tasks)
    keys = [
        _format_key_values(model.context.dataset.columns[name], values, escape_text)
        for name, values in zip(key_names, columns, strict=False)
    ]
    results = dict(zip(descriptions, columns[len(keys) :], strict=True))
    results = {"fitted": outcome - results["residual"], **results}
    if models_tried is not None:  # A column, because most CSV readers reject a comment.
        results["models_tried"] = np.full(sample.row_count, models_tried)
    # The fixed names come first, so that a duplicate renames the data's column and not these.
    names = make_unique_names([*results, "row", *map(escape_text, [*key_names, str(spec.outcome)])])
    arrays = [row_indices + 1, *keys, outcome, *results.values()]
    return pa.table(arrays, [*names[len(results) :], *results])


def build_residual_csv(model: OlsModel, models_tried: int | None = None) -> bytes:
    """Return the residual table of `model` as CSV that is safe to open in a spreadsheet."""
    return encode_csv(build_residual_table(model, models_tried, escape_spreadsheet_text))


def _format_key_values(
    column: ColumnSchema, values: Floats, escape_text: Callable[[str], str]
) -> pa.Array:
    """Return `values` of `column` as numbers, or as text for a text or date column."""
    is_missing = np.isnan(values)
    if column.kind == "number":
        return pa.array(values, mask=is_missing)
    codes, levels = factorize_values(values)
    texts = [escape_text(column.format_value(value)) for value in levels]
    return pa.array(texts, pa.string()).take(pa.array(codes, mask=is_missing))
