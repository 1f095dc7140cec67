"""Checksums that detect a change in the values that a model uses, without storing them."""

import hashlib
from functools import cached_property
from zlib import crc32, crc32_combine

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.executor import LocalExecutor
from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION
from tui_spec.compute.tasks import reduce_rows
from tui_spec.data.dataset import Dataset
from tui_spec.data.fingerprint import compute_fingerprint
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.study.schema import SavedChecksum

_BLOCK_ROW_COUNT = 1 << 17


class DatasetChecksums:
    """Cached checksums of a dataset's parsed values, so different read options change them too."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._column_checksums: dict[tuple[str, int], str] = {}

    @cached_property
    def fingerprint(self) -> str:
        """The fingerprint of the dataset's source."""
        return compute_fingerprint(self.dataset)

    def get_column_checksum(self, column_name: str, row_count: int) -> str:
        """Return the checksum of the first `row_count` values of the column `column_name`."""
        key = column_name, row_count
        if key not in self._column_checksums:
            task = reduce_rows(_compute_partition_checksum, PARTITION, *key, merge=_merge_checksums)
            checksum, _ = LocalExecutor(self.dataset).run_task(task)
            self._column_checksums[key] = f"{checksum:08x}"
        return self._column_checksums[key]

    def compute_model_checksum(
        self, spec: ModelSpec, row_count: int | None = None
    ) -> SavedChecksum:
        """Return the checksum of the columns of `spec`, over the first `row_count` rows or all."""
        row_count = self.dataset.row_count if row_count is None else row_count
        column_names = sorted(collect_column_names(spec))
        checksums = " ".join(self.get_column_checksum(name, row_count) for name in column_names)
        return SavedChecksum(row_count, hashlib.sha256(checksums.encode()).hexdigest()[:16])

    def has_same_row_prefix(self, spec: ModelSpec, saved: SavedChecksum) -> bool:
        """Return whether the columns of `spec` still match `saved`, apart from appended rows."""
        return (
            saved.rows <= self.dataset.row_count
            and self.compute_model_checksum(spec, saved.rows).checksum == saved.checksum
        )


def collect_column_names(spec: ModelSpec) -> set[str]:
    """Return the names of all columns that the sample or the estimates of `spec` depend on."""
    constraint = spec.sample_constraint
    terms = (*spec.terms, *spec.absorbed, *spec.covariance.clusters, *constraint.fixed_effects)
    expressions = (spec.outcome, spec.where, spec.weights, *constraint.required_expressions)
    index_columns = filter(None, (spec.time_spec.time, spec.time_spec.panel))
    return set(index_columns).union(
        *(term.columns for term in terms), *(expr.columns for expr in expressions if expr)
    )


def _compute_partition_checksum(partition: Partition, name: str, row_count: int) -> tuple[int, int]:
    """Return the CRC-32 and byte count of column `name`, within the data's first `row_count` rows.

    The checksum is not cryptographic. It is in saved studies, so it must never change.
    """
    column, category_checksums, checksum = partition.dataset.columns[name], None, 0
    if column.kind == "text":  # hash the text, since a new category renumbers the codes
        text_checksums = (crc32(text.encode(errors="replace")) for text in column.categories)
        category_checksums = np.array([*text_checksums, np.nan])
    prefix = partition.read_column(name)[: max(0, row_count - partition.rows.start)]
    for rows in iterate_row_blocks(len(prefix), _BLOCK_ROW_COUNT):
        values = prefix[rows]
        is_missing = np.isnan(values)
        if category_checksums is not None:
            values = category_checksums[np.where(is_missing, -1, values).astype(np.intp)]
        if is_missing.any():  # NaN has many bit patterns
            values = np.where(is_missing, np.inf, values)
        checksum = crc32(np.ascontiguousarray(values, "<f8").data, checksum)
    return checksum, prefix.nbytes


def _merge_checksums(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
    return crc32_combine(left[0], *right), left[1] + right[1]
