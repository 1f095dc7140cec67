"""Saves a study to a path, and opens one with its data."""

import os
from dataclasses import dataclass
from pathlib import Path

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.readers.context import ReadProgressCallback
from tui_spec.study import schema
from tui_spec.study.data_loading import load_study_dataset
from tui_spec.study.deserialization import deserialize_study
from tui_spec.study.filesystem import write_atomically
from tui_spec.study.json_codec import decode_study_file
from tui_spec.study.serialization import StudySerializer
from tui_spec.study.signature import is_study
from tui_spec.study.study import Study

MAX_STUDY_BYTES = 256 << 20


@dataclass(frozen=True)
class OpenedStudy:
    """A study, the dataset that it is bound to, and the warnings from opening it."""

    dataset: Dataset
    study: Study
    warnings: tuple[str, ...]


class StudyExistsError(InputError):
    """The output path is an existing study, and `replace` is false."""


def save_study(
    study: Study,
    dataset: Dataset,
    path: str | os.PathLike[str],
    *,
    replace: bool = False,
    serializer: StudySerializer | None = None,
) -> None:
    """Write `study` to `path` atomically, and set its `path` and `saved_at`.

    Raise StudyExistsError if `path` is a study and `replace` is false. Raise InputError if the
    write fails, or if `path` exists and is not a study that this release can read.
    """
    path, serializer = resolve_path(path), serializer or StudySerializer(dataset)
    try:
        if path.exists():
            if not is_study(path):
                raise InputError(
                    f"{path.name} is not a study, so it is not overwritten. Choose another name."
                )
            read_study_file(path)  # raises for a corrupt study or a newer version
            if not replace:
                raise FileExistsError
        write_atomically(path, serializer.serialize_study(study, path.parent), replace=replace)
    except FileExistsError:
        raise StudyExistsError(f"{path.name} already exists.") from None
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from None
    study.path, study.saved_at = path, serializer.saved_at


def open_study(
    path: str | os.PathLike[str],
    progress: ReadProgressCallback | None = None,
    dataset: Dataset | None = None,
) -> OpenedStudy:
    """Return the study at `path`, bound to `dataset` or by default to the data that it refers to.

    Raise InputError if the study or its data cannot be read, or if no model can be bound.
    """
    path = resolve_path(path)
    file = read_study_file(path)
    read_warnings: list[str] = []
    if dataset is None:
        dataset, read_warnings = load_study_dataset(file, path, progress)
    if progress:
        progress("Reading the study", None)
    study, warnings = deserialize_study(file, dataset, path.name)
    study.path, study.saved_at = path, file.saved
    return OpenedStudy(dataset, study, (*read_warnings, *warnings))


def rebind_study(study: Study, old_dataset: Dataset, new_dataset: Dataset) -> OpenedStudy | None:
    """Return `study` of `old_dataset` bound to `new_dataset`, or None if no model can be bound."""
    try:
        file = decode_study_file(StudySerializer(old_dataset).serialize_study(study), "")
        rebound, warnings = deserialize_study(file, new_dataset, "")
    except InputError:
        return None
    rebound.path, rebound.is_resumed = study.path, True
    return OpenedStudy(new_dataset, rebound, tuple(warnings))


def resolve_path(path: str | os.PathLike[str]) -> Path:
    """Return `path` as an absolute path with ~ and symbolic links resolved, or raise InputError."""
    try:
        # Path.expanduser raises RuntimeError for an unknown user.
        return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
    except ValueError:
        raise InputError(f"{os.fspath(path)!r} is not a valid file name.") from None
    except OSError:
        raise InputError(
            f"Cannot resolve {os.fspath(path)!r}: the working directory no longer exists. "
            "Use an absolute path."
        ) from None


def read_study_file(path: Path) -> schema.StudyFile:
    """Return the decoded file at `path`. Raise InputError if it is not a readable study."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if path.stat().st_size > MAX_STUDY_BYTES:
            raise InputError(
                f"{path.name} is over {MAX_STUDY_BYTES >> 20} MB, the limit for a study."
            )
        if not is_study(path):
            raise InputError(f"{path.name} is not a study. Studies are saved from the explorer.")
        return decode_study_file(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"Cannot read the study {path}: {error.strerror}.") from None
