"""The hash by which a saved study detects that its data has changed."""

import hashlib
from pathlib import Path

import numpy as np

from tui_spec.data.dataset import Dataset


def compute_fingerprint(dataset: Dataset) -> str:
    """Return the SHA-256 digest of the file of `dataset`, or of its columns if it has no file."""
    path = dataset.catalog_entry.path if dataset.catalog_entry else Path(dataset.location)
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # a pipe, a DataFrame, or a file that was deleted after it was read
        digest = hashlib.sha256()
    for column in dataset.columns.values():
        digest.update(repr((column.name, column.kind, list(column.categories))).encode())
        for rows in dataset.source.list_partitions():
            values = dataset.source.read_column(column.name, rows)
            # NaN has many bit patterns, so hash the canonical one.
            digest.update(np.where(np.isnan(values), np.nan, values).data)
    return digest.hexdigest()
