"""The list of recently opened files. Imports no NumPy, so it is usable at start-up."""

import json
import os
from contextlib import suppress
from pathlib import Path

from tui_spec.study.filesystem import get_state_directory, write_private_file

MAX_LISTED_FILES = 10
MAX_STORED_FILES = 50  # more than are listed, since files on an unmounted disk may reappear


def list_recent_files() -> list[Path]:
    """Return up to MAX_LISTED_FILES recently opened files that still exist, newest first."""
    return [Path(path) for path in filter(os.path.isfile, _read_paths())][:MAX_LISTED_FILES]


def add_recent_file(path: str | os.PathLike[str]) -> None:
    """Move `path` to the front of the list if it is a file but no autosave. Errors are ignored."""
    with suppress(OSError, ValueError):
        real_path, paths = os.path.realpath(path), _read_paths()
        is_autosave = Path(real_path).is_relative_to(get_state_directory().resolve())
        if Path(real_path).is_file() and not is_autosave and paths[:1] != [real_path]:
            paths = list(dict.fromkeys([real_path, *paths]))[:MAX_STORED_FILES]
            write_private_file(_get_list_path(), json.dumps(paths, indent=0).encode())


def _get_list_path() -> Path:
    return get_state_directory() / "recent.json"


def _read_paths() -> list[str]:
    try:
        paths = json.loads(_get_list_path().read_bytes())
    except OSError, ValueError, RecursionError:
        return []
    return [path for path in paths if isinstance(path, str)] if isinstance(paths, list) else []
