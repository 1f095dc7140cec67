"""The warnings about data that has changed since a study was saved."""

from collections.abc import Iterator, Sequence

from tui_spec.study import schema
from tui_spec.study.checksums import DatasetChecksums
from tui_spec.study.study import Study

_MAX_LISTED_NAMES = 6


def describe_data_changes(saved: schema.SavedData, checksums: DatasetChecksums) -> Iterator[str]:
    """Yield one warning if the dataset of `checksums` differs from `saved`."""
    dataset_name = checksums.dataset.name
    differences = "; ".join(_list_differences(saved, checksums))
    is_same_file = saved.fingerprint == checksums.fingerprint
    if differences and is_same_file:
        options = ", ".join(_format_read_option(*option) for option in saved.read.items())
        yield (
            f"{dataset_name} is read differently now (the study had {options or 'no options'}): "
            f"{differences}."
        )
    elif differences:
        yield f"{dataset_name} has changed since the study was saved: {differences}."
    elif not is_same_file:
        yield (
            f"{dataset_name} has changed since the study was saved, "
            "but not in any column that its models use."
        )


def describe_affected_items(study: Study) -> Iterator[str]:
    """Yield a warning if `study` has stale summaries, and one if it has unresolved items."""
    if stale_count := sum(entry.stale_checksum is not None for entry in study.history.values()):
        yield (
            f"The history's figures for {stale_count:,} of its models are from the earlier data, "
            "and are marked so until you return to each."
        )
    unresolved = study.unresolved
    clauses = []
    if unresolved.history:
        clauses.append(f"{len(unresolved.history):,} of the models tried")
    if unresolved.pins:
        clauses.append(f"{len(unresolved.pins):,} of the pins")
    if terms := list(dict.fromkeys(filter(None, [unresolved.focus, *dict(unresolved.roles)]))):
        clauses.append(f"the role of {format_name_list(terms)}")
    if clauses:
        yield f"Kept in the study, but not usable with this data: {'; '.join(clauses)}."


def format_name_list(names: Sequence[str]) -> str:
    """Return the first `names` joined with commas, followed by the count of any others."""
    omitted_count = len(names) - _MAX_LISTED_NAMES
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:_MAX_LISTED_NAMES]) + suffix


def _list_differences(saved: schema.SavedData, checksums: DatasetChecksums) -> list[str]:
    dataset = checksums.dataset
    row_count = min(saved.rows, dataset.row_count)
    changed_names, missing_names = [], []
    for name, checksum in saved.columns.items():
        if not (current_name := dataset.find_column_name(name)):
            missing_names.append(name)
        elif checksums.get_column_checksum(current_name, row_count) != checksum:
            changed_names.append(name)
    differences = []
    if saved.rows != dataset.row_count:
        differences.append(f"it had {saved.rows:,} rows and has {dataset.row_count:,}")
    if changed_names and saved.rows <= dataset.row_count:
        differences.append(f"values differ in {format_name_list(changed_names)}")
    if missing_names:
        differences.append(f"it no longer has {format_name_list(missing_names)}")
    return differences


def _format_read_option(name: str, value: str | int | tuple[str, ...]) -> str:
    text = " and ".join(value) if isinstance(value, tuple) else str(value)
    return f"{name.replace('_', ' ')} {text}"
