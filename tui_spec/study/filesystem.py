"""The state directory and atomic file writes. Imports no NumPy, so it is usable at start-up."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path


def get_state_directory() -> Path:
    """Return `TUI_SPEC_STATE` if it is set, and otherwise the platform's user state directory."""
    return Path(os.environ.get("TUI_SPEC_STATE") or user_state_path("tui-spec"))


def write_private_file(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically with owner-only permissions, or raise OSError.

    `path` must be in the state directory or in a direct subdirectory. Both are created.
    """
    for directory in (get_state_directory(), path.parent):
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, content, replace=True, mode=0o600)


def write_atomically(path: Path, content: bytes, *, replace: bool, mode: int = 0o666) -> None:
    """Write `content` to a temporary file, fsync it and rename it to `path`, or raise OSError.

    Raise FileExistsError if `path` exists and `replace` is false. A replaced file keeps those of
    its permissions that are in `mode`.
    """
    path = Path(os.path.realpath(path))  # replace a symbolic link's target, not the link
    temporary_path = path.with_name(_format_temporary_name(path, secrets.token_hex(4)))
    try:
        with open(
            temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)
        ) as file:
            with suppress(OSError):
                temporary_path.chmod(path.stat().st_mode & (mode | 0o111) & 0o777)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            # Exclusive creation, so that the second of two concurrent writers fails.
            path.touch(mode, exist_ok=False)
        temporary_path.replace(path)
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def remove_with_temporary_files(path: Path) -> None:
    """Remove `path` and the temporary files of its interrupted writes, or raise OSError."""
    for file_path in (path, *path.parent.glob(_format_temporary_name(path, "*"))):
        file_path.unlink(missing_ok=True)


def _format_temporary_name(path: Path, token: str) -> str:
    return f".{path.stem[:60]}.{token}.draft"
