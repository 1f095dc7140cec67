"""Locates and loads the dataset that a study file refers to."""

import os
from dataclasses import fields
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec

from tui_spec.data.catalog import load_catalog
from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadProgressCallback
from tui_spec.readers.loading import load_bundled_dataset, load_dataset
from tui_spec.study import schema
from tui_spec.study.json_codec import build_corruption_error
from tui_spec.study.read_option_recovery import load_version_1_data

_OPEN_MANUALLY_HINT = "open the data in the explorer, and choose “Open a study on this data” there"


def load_study_dataset(
    file: schema.StudyFile, study_path: Path, progress: ReadProgressCallback | None
) -> tuple[Dataset, list[str]]:
    """Return the dataset of `file`, read from `study_path`, and warnings; or raise InputError."""
    options = _parse_read_options(file.data, study_path.name)
    load_with_options = partial(_load_data, file.data, study_path, progress)
    if file.tui_spec_study == 1:
        return load_version_1_data(file, options, load_with_options)
    return load_with_options(options), []


def _parse_read_options(data: schema.SavedData, file_name: str) -> ReadOptions:
    if unknown_names := data.read.keys() - {option.name for option in fields(ReadOptions)}:
        raise build_corruption_error(file_name, f"{min(unknown_names)!r} is not a read option")
    try:
        return msgspec.convert(data.read, ReadOptions)
    except (msgspec.ValidationError, ValueError) as error:
        raise build_corruption_error(file_name, f"in its read options, {error}") from None


def _load_data(
    data: schema.SavedData,
    study_path: Path,
    progress: ReadProgressCallback | None,
    options: ReadOptions,
) -> Dataset:
    if data.bundled:
        if data.bundled not in load_catalog():
            raise InputError(
                f"{study_path.name} is a study of {data.bundled}, which is not a bundled dataset."
            )
        return load_bundled_dataset(data.bundled, options, progress)
    data_path = _find_data_path(data, study_path)
    try:
        return load_dataset(data_path, options, progress)
    except InputError as error:
        hint = f" To use other read options, {_OPEN_MANUALLY_HINT}." if data.read else ""
        raise InputError(f"{study_path.name} cannot open its data. {error}{hint}") from None


def _find_data_path(data: schema.SavedData, study_path: Path) -> Path:
    if not (data.relative or data.absolute):
        raise InputError(
            f"The data of {study_path.name} was not read from a file ({data.name}), and a study "
            f"stores no observations. To resume it, {_OPEN_MANUALLY_HINT}."
        )
    # The relative path has priority, so that a copied directory uses its copy of the data.
    data_file_name = PurePosixPath(data.relative or data.absolute).name
    candidate_paths = [
        study_path.parent / path for path in (data.relative, data.absolute, data_file_name) if path
    ]
    if data_path := next(filter(os.path.isfile, candidate_paths), None):
        return data_path
    searched_paths = " or ".join(dict.fromkeys(map(os.path.normpath, candidate_paths)))
    raise InputError(
        f"The data of {study_path.name} is not at {searched_paths}. Put {data_file_name} beside "
        f"the study, or {_OPEN_MANUALLY_HINT}."
    )
