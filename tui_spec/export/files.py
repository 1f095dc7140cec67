"""Validates output paths and writes export files atomically."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.study.filesystem import write_atomically
from tui_spec.study.signature import is_study

_DEFAULT_MODE = 0o666  # before the umask is applied
_OWNER_MODE = 0o600
_STDIN_DESCRIPTOR = 0


class OutputExistsError(InputError):
    """Output files exist, and overwriting them requires confirmation."""

    def __init__(self, paths: list[Path]) -> None:
        names = " and ".join(path.name for path in paths)
        self.summary = f"{names} already {'exist' if len(paths) > 1 else 'exists'}."
        super().__init__(f"{self.summary} Choose another name, or use --replace.")


def resolve_output_path(output: str | os.PathLike[str]) -> Path:
    """Return `output` as an absolute path. Raise InputError if it has no valid file name."""
    text = os.fspath(output)
    if "\0" in text or os.path.basename(text) in ("", ".", ".."):  # noqa: PTH119
        raise InputError(f"The output path must end in a file name; got {text!r}.")
    # Path.expanduser raises RuntimeError for an unknown user.
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111


def validate_output_paths(paths: Collection[Path], dataset: Dataset, *, replace: bool) -> None:
    """Raise InputError if one of `paths` is invalid, is a study or is the file of `dataset`.

    Raise OutputExistsError if another file exists at one of `paths` and `replace` is false.
    """
    for path in paths:
        with _convert_os_errors(path):
            _validate_output_path(path, dataset)
    if not replace and (existing_paths := [path for path in paths if path.exists()]):
        raise OutputExistsError(existing_paths)


def write_export_files(
    files: Mapping[Path, bytes],
    dataset: Dataset,
    *,
    replace: bool,
    row_paths: Collection[Path] = (),
) -> None:
    """Write `files`, after `validate_output_paths`. Raise InputError if one cannot be written.

    `row_paths` contain rows of `dataset`, so their permissions are no wider than its file's.
    """
    validate_output_paths(files, dataset, replace=replace)
    for path, content in files.items():
        with _convert_os_errors(path):
            mode = _get_row_file_mode(dataset) if path in row_paths else _DEFAULT_MODE
            write_atomically(path, content, replace=replace, mode=mode)


def _get_row_file_mode(dataset: Dataset) -> int:
    """Return the mode of the data file if it is world-readable, or else only its owner bits."""
    if dataset.catalog_entry:
        return _DEFAULT_MODE
    with suppress(OSError):
        if dataset.location:
            source = Path(dataset.location)
            mode = source.stat().st_mode & _DEFAULT_MODE
            is_reachable = all(parent.stat().st_mode & stat.S_IXOTH for parent in source.parents)
            # The export may belong to another group, so group-only access is not copied.
            return mode if is_reachable and mode & stat.S_IROTH else mode & _OWNER_MODE
    return _OWNER_MODE


@contextmanager
def _convert_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _validate_output_path(path: Path, dataset: Dataset) -> None:
    if not path.parent.is_dir():
        raise InputError(f"The output directory {path.parent} does not exist.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is {'a directory' if path.is_dir() else 'not a regular file'}.")
    if _is_data_file(path, dataset) or is_study(path):
        file_kind = "a study" if is_study(path) else "the data file"
        raise InputError(
            f"{path.name} is {file_kind} and cannot be overwritten. Choose another name."
        )


def _is_data_file(path: Path, dataset: Dataset) -> bool:
    with suppress(OSError):
        # A dataset without a location may come from a file redirected to standard input.
        entry = dataset.catalog_entry
        source = entry.path if entry else dataset.location or _STDIN_DESCRIPTOR
        return os.path.samestat(path.stat(), os.stat(source))  # noqa: PTH116
    return False
