"""Matches the column names in a version 1 study with the names that the readers now produce."""

from contextlib import suppress

from tui_spec.readers.encoding import CANDIDATE_ENCODINGS
from tui_spec.study import schema
from tui_spec.study.checksums import DatasetChecksums


def find_column_renames(saved: schema.SavedData, checksums: DatasetChecksums) -> dict[str, str]:
    """Return the current name of each column in `saved` that the dataset has under another name.

    Version 1 may have used another encoding or header row, so columns are matched by decoding
    their names again, and otherwise by `checksums`.
    """
    dataset = checksums.dataset
    encoding = (dataset.read_report and dataset.read_report.resolved_options.encoding) or "utf-8"
    missing_names = [name for name in saved.columns if name not in dataset.columns]
    renames = {}
    for name in missing_names:
        for saved_encoding in CANDIDATE_ENCODINGS:
            with suppress(UnicodeError):
                if (decoded := name.encode(saved_encoding).decode(encoding)) in dataset.columns:
                    renames[name] = decoded
    unmatched_by_checksum = {
        saved.columns[name]: name for name in missing_names if name not in renames
    }
    row_count = min(saved.rows, dataset.row_count)
    for name in dataset.columns if unmatched_by_checksum else ():
        if saved_name := unmatched_by_checksum.pop(
            checksums.get_column_checksum(name, row_count), None
        ):
            renames[saved_name] = name
    return renames
