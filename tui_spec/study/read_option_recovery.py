"""Searches for read options under which every model of a version 1 study can be bound.

The readers reject some files and columns that version 1 accepted, and decode some differently.
The saved options are kept if every model binds under them, even if some values differ.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError, quote_argument
from tui_spec.readers.encoding import CANDIDATE_ENCODINGS
from tui_spec.study import schema
from tui_spec.study.binding import StudyBinder


def load_version_1_data(
    file: schema.StudyFile, options: ReadOptions, load_data: Callable[[ReadOptions], Dataset]
) -> tuple[Dataset, list[str]]:
    """Return the data of `file`, and a warning for each column error that an option overrides.

    Raise InputError if `load_data` does so for `options` and skipping ragged rows does not help.
    """
    try:
        binder = StudyBinder(file, load_data(options))
    except InputError as error:
        with suppress(InputError):
            binder = StudyBinder(file, load_data(replace(options, ragged="skip")))
            if binder.is_same_file:
                return binder.dataset, []
        raise error from None
    warnings: list[str] = []
    if not binder.is_same_file:
        return binder.dataset, warnings
    error_count = _count_errors(binder)
    for option, value in _iterate_overrides(binder) if error_count else ():
        is_column_option = option != "encoding"
        new_value: Any = (*getattr(options, option), value) if is_column_option else value
        trial_options = replace(options, **{option: new_value})
        with suppress(InputError):
            trial_binder = StudyBinder(file, load_data(trial_options))
            column_error = _get_column_error(binder.dataset, value) if is_column_option else ""
            if is_column_option and not column_error and _has_column_changed(trial_binder, value):
                continue
            if (trial_error_count := _count_errors(trial_binder)) < error_count:
                options, binder, error_count = trial_options, trial_binder, trial_error_count
                if column_error:
                    flag = f"--{option.replace('_', '-')} {quote_argument(value)}"
                    warnings.append(f"The study opens with {flag}. {column_error}")
        if not error_count:
            break
    return binder.dataset, warnings


def _iterate_overrides(binder: StudyBinder) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each read option that may restore version 1's values."""
    dataset = binder.dataset
    for name in sorted(binder.saved_checksums.keys() & dataset.columns.keys()):
        if _get_column_error(dataset, name) or _has_column_changed(binder, name):
            yield "number_columns", name
            yield "text_columns", name
    if dataset.suggest_encoding():
        yield from (("encoding", name) for name in CANDIDATE_ENCODINGS if "utf" not in name)


def _count_errors(binder: StudyBinder) -> int:
    """Count unresolved models, unusable columns, and numeric terms that became categorical."""
    models = set(binder.file.list_models())
    specs = []
    for model in models:
        with suppress(InputError):
            specs.append(binder.bind_model(model))
    factors = (factor for spec in specs for term in spec.terms for factor in term.factors)
    categorical_factors = {factor for factor in factors if factor.is_categorical}
    groupings = [term for spec in specs for term in (*spec.absorbed, *spec.covariance.clusters)]
    identifier_factors = categorical_factors.union(*(term.factors for term in groupings))
    identifier_names = {name for factor in identifier_factors for name in factor.columns}
    identifier_names |= {spec.time_spec.panel for spec in specs}
    implicit_category_names = {
        factor.columns[0] for factor in categorical_factors if factor.op == "levels"
    }
    error_count = len(models) - len(specs)
    for name in binder.saved_checksums.keys() & binder.dataset.columns.keys():
        column = binder.dataset.columns[name]
        if column.read_error or (name in identifier_names and column.identifier_error):
            error_count += 1
        if name in implicit_category_names and column.kind == "text":
            is_numeric_text = all(text[:1].isdecimal() for text in column.categories)
            if is_numeric_text and _has_column_changed(binder, name):
                error_count += 1
    return error_count


def _get_column_error(dataset: Dataset, column_name: str) -> str:
    column = dataset.columns.get(column_name)
    return (column.read_error or column.identifier_error) if column else ""


def _has_column_changed(binder: StudyBinder, column_name: str) -> bool:
    row_count = min(binder.file.data.rows, binder.dataset.row_count)
    checksum = binder.checksums.get_column_checksum(column_name, row_count)
    return checksum != binder.saved_checksums[column_name]
