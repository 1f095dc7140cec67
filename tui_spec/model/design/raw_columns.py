"""A term's columns on a sample, before centering and weighting."""

from functools import reduce

import numpy as np

from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.sample import Sample, take_rows
from tui_spec.model.linalg.blocks import ColumnBlock, ComputedBlock, DenseBlock, RowSelector
from tui_spec.model.spec.model_spec import TimeSpec


def describe_raw_columns(
    coding: TermCoding, sample: Sample, time_spec: TimeSpec, level_codes: list[RowValues[Indices]]
) -> RowValues[ColumnBlock]:
    """Return the description of the columns of `coding` on `sample`, given its `level_codes`."""
    factors = [describe_expression(factor, time_spec) for factor in coding.numeric_factors]
    if level_codes or (sample.selection is None and len(factors) == 1):
        return map_rows(coding.build_block, list(map(sample.select_rows, factors)), level_codes)
    return map_rows(_build_on_demand, coding, factors, sample.selection, sample.partition_size)


def _build_on_demand(
    coding: TermCoding, factors: list[Floats], selection: Indices | None, row_count: int
) -> ComputedBlock:
    """Return a numeric term whose rows are selected and multiplied without a full-length copy."""

    def write_rows(out: Floats, rows: RowSelector) -> None:
        if selection is not None and len(factors) == 1:
            factors[0].take(selection[rows], out=out[0], mode="clip")
            return
        values = [f[rows] if selection is None else take_rows(f, selection[rows]) for f in factors]
        coding.build_block(values, ()).copy_rows(out, slice(0, out.shape[1]))

    return ComputedBlock(1, row_count, write_rows)


def shift_columns(block: ColumnBlock, means: Floats) -> ColumnBlock:
    """Return `block` less `means`, computed on demand."""
    shifts = means[:, np.newaxis]
    return ComputedBlock(
        block.width,
        block.row_count,
        lambda out, rows: np.subtract(block.read_rows(rows), shifts, out=out),
    )


def read_ones(partition: Partition, row_count: int) -> ColumnBlock:
    """Return a column of `row_count` ones, as a view of one array that all samples share."""
    ones = partition.cache_array("ones", lambda: np.ones(partition.row_count))
    return DenseBlock(ones[:row_count])


def compute_max_magnitude(factors: list[Floats]) -> float:
    """Return the largest absolute value of the product of `factors`."""
    with np.errstate(all="ignore"):
        return float(np.abs(reduce(np.multiply, factors)).max())
