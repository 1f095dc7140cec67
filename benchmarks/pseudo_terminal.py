"""Runs a process on a pseudo-terminal, and records its screen and when its output arrives."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pyte

TUI_SPEC_EXECUTABLE = shutil.which("tui-spec", path=Path(sys.executable).parent) or "tui-spec"
_UNSET_VARIABLES = ("PYTHONDONTWRITEBYTECODE", "NO_COLOR", "COLUMNS", "LINES", "TMUX", "STY")
_DEFAULT_VARIABLES = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}

type OutputChunk = tuple[float, bytes]  # the arrival time and the data


class PseudoTerminal:
    """A context manager that kills the process on exit. Times are from `time.perf_counter`."""

    def __init__(
        self,
        command: Sequence[str | Path],
        size: tuple[int, int] = (80, 24),
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        self.master, self.device = pty.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize_screen(*size)
        inherited = {key: value for key, value in os.environ.items() if key not in _UNSET_VARIABLES}
        self.start_time = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            env=inherited | _DEFAULT_VARIABLES | dict(env or {}),
            cwd=cwd,
            preexec_fn=lambda: os.login_tty(self.device),
            pass_fds=[self.device],
        )

    def __enter__(self) -> PseudoTerminal:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.close()

    @property
    def text(self) -> str:
        """The screen, as far as the output has been fed to it."""
        return "\n".join(self.screen.display)

    def close(self) -> None:
        """Close the terminal, which sends the process a hang-up."""
        if self.master >= 0:
            os.close(self.master)
            os.close(self.device)
            self.master = -1

    def resize_screen(self, width: int, height: int) -> None:
        """Set the size of the terminal to `width` columns and `height` rows."""
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))
        self.screen.resize(height, width)

    def send_keys(self, keys: str) -> float:
        """Write `keys` to the terminal, and return the time just before."""
        send_time = time.perf_counter()
        os.write(self.master, keys.encode())
        return send_time

    def read_chunks(self, idle_seconds: float, timeout: float = 120) -> list[OutputChunk]:
        """Return the output until a gap of `idle_seconds`, unparsed so as to use no CPU time."""
        chunks, deadline = [], time.perf_counter() + timeout
        while time.perf_counter() < deadline:
            if not select.select([self.master], [], [], idle_seconds)[0]:
                break
            data = os.read(self.master, 1 << 20)
            chunks.append((time.perf_counter(), data))
        return chunks

    def feed_screen(self, data: bytes) -> None:
        """Append `data` to `output`, and apply it to the screen."""
        self.output += data
        self._stream.feed(data)

    def drain_output(self, idle_seconds: float = 0.3) -> int:
        """Apply the output until a gap of `idle_seconds`, and return its byte count."""
        data = b"".join(data for _, data in self.read_chunks(idle_seconds))
        self.feed_screen(data)
        return len(data)

    def wait_for_text(
        self, expected: str | Callable[[str], bool], timeout: float = 60, idle_seconds: float = 0.02
    ) -> float:
        """Return the arrival time of the output that first made the screen show `expected`.

        Raise TimeoutError after `timeout` seconds, or if the process exits first.
        """
        is_match = (lambda text: expected in text) if isinstance(expected, str) else expected
        match_time = time.perf_counter() if is_match(self.text) else None
        deadline = time.perf_counter() + timeout
        while match_time is None:
            is_last_read = time.perf_counter() > deadline or self.process.poll() is not None
            for arrival_time, data in self.read_chunks(idle_seconds, max(1, 4 * idle_seconds)):
                self.feed_screen(data)
                match_time = match_time or (arrival_time if is_match(self.text) else None)
            if match_time is None and is_last_read:
                raise TimeoutError(f"{expected!r} did not appear on the screen:\n{self.text}")
        return match_time

    def wait_for_exit(self, timeout: float = 30) -> int:
        """Return the exit status. Raise TimeoutExpired after about `timeout` seconds."""
        deadline = time.perf_counter() + timeout
        while self.process.poll() is None and time.perf_counter() < deadline:
            self.drain_output(0.02)
        self.drain_output(0.02)
        return self.process.wait(1)
