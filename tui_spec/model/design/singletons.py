"""Rows that are alone in a level of a fixed effect, which fits them exactly."""

from collections.abc import Sequence

import numpy as np

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.compute.executor import Executor
from tui_spec.data.arrays import Indices
from tui_spec.model.design.groups import Grouping
from tui_spec.model.design.sample import Sample


def find_singleton_rows(
    executor: Executor, sample: Sample, groupings: Sequence[Grouping]
) -> Indices:
    """Return the row indices to drop from `sample` so that no level of `groupings` has one row.

    `groupings` are of every row of the data. In a group of one row, the sums of the row indices
    and of the codes are that row's, so the iteration needs only group sums.
    """
    codes = [sample.select_rows(grouping.codes).retain() for grouping in groupings]
    level_counts = [grouping.level_count for grouping in groupings]
    sizes = executor.run_task(sample.reduce_rows(_count_group_rows, codes, level_counts))
    candidates = [np.flatnonzero(group_sizes == 1) for group_sizes in sizes]
    dropped = [np.zeros(0, dtype=np.intp)]
    if not any(map(len, candidates)):
        return dropped[0]
    task = sample.reduce_rows(_sum_row_records, sample.row_indices, codes, level_counts)
    record_sums = executor.run_task(task)
    while True:
        raise_if_cancelled()
        effects = zip(record_sums, sizes, candidates, strict=True)
        records = np.vstack([sums[groups[size[groups] == 1]] for sums, size, groups in effects])
        if not len(records):
            return np.concatenate(dropped)
        rows, first_indices = np.unique(records[:, 0], return_index=True)
        dropped.append(rows)
        records = records[first_indices]
        candidates = list(records.T[1:])
        for sums, group_sizes, groups in zip(record_sums, sizes, candidates, strict=True):
            np.subtract.at(group_sizes, groups, 1)
            np.subtract.at(sums, groups, records)


def _count_group_rows(codes: list[Indices], level_counts: list[int]) -> list[Indices]:
    pairs = zip(codes, level_counts, strict=True)
    return [np.bincount(effect_codes, minlength=count) for effect_codes, count in pairs]


def _sum_row_records(
    row_indices: Indices, codes: list[Indices], level_counts: list[int]
) -> list[Indices]:
    """Return, for each effect, the (level, field) sums of the records (row index, *codes)."""
    sums = [np.zeros((1 + len(codes), count), dtype=np.intp) for count in level_counts]
    for effect_sums, effect_codes in zip(sums, codes, strict=True):
        for out, field in zip(effect_sums, (row_indices, *codes), strict=True):
            np.add.at(out, effect_codes, field)
    return [effect_sums.T for effect_sums in sums]
