"""The installed program over SSH, against an sshd that these tests start on loopback."""

import getpass
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import termios
import time

import psutil
import pytest

from benchmarks.pseudo_terminal import TUI_SPEC_EXECUTABLE, PseudoTerminal
from tui_spec.data.catalog import load_catalog
from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.storage import read_study_file

TOGGLE_KEYS = "/female\r "
TOGGLED_ESTIMATE = "0.08746"  # of educ, once female is in the model of wage1
# These restore the main screen, show the cursor and disable mouse reports.
RESTORE_SEQUENCES = (b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l")


def require_program(program):
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    return path or pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def ssh_command(tmp_path_factory):
    """The ssh command that reaches the server."""
    sshd, directory = require_program("sshd"), tmp_path_factory.mktemp("sshd")
    for key in ("host", "user"):
        subprocess.run(
            [require_program("ssh-keygen"), "-qN", "", "-t", "ed25519", "-f", directory / key]
        )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    settings = (
        f"ListenAddress=127.0.0.1:{port} HostKey={directory}/host PidFile=none StrictModes=no "
        f"AuthorizedKeysFile={directory}/user.pub AuthenticationMethods=publickey UsePAM=no"
    )
    command = [sshd, "-Df", os.devnull, *(f"-o{setting}" for setting in settings.split())]
    if error_text := subprocess.run([*command, "-t"], capture_output=True, text=True).stderr:
        pytest.skip(f"sshd cannot start: {error_text}")
    (directory / "known").write_text(f"[127.0.0.1]:{port} {(directory / 'host.pub').read_text()}")
    with subprocess.Popen(command) as server:
        wait_until(lambda: psutil.Process(server.pid).net_connections())
        yield [
            *(require_program("ssh"), "-tqF", "none", "-p", str(port), "-i", directory / "user"),
            *(f"-oUserKnownHostsFile={directory}/known", f"{getpass.getuser()}@127.0.0.1"),
        ]
        server.terminate()


@pytest.fixture
def start_remote(ssh_command):
    def start(command="{} wage1", term="xterm-256color", **variables):
        variables["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
        variables = {"LC_ALL": "C.UTF-8", "TUI_SPEC_STATE": get_state_directory()} | variables
        exports = " ".join(shlex.quote(f"{name}={value}") for name, value in variables.items())
        line = (
            f"env {exports} sh -c {shlex.quote(command.format(shlex.quote(TUI_SPEC_EXECUTABLE)))}"
        )
        return PseudoTerminal([*ssh_command, line], env={"TERM": term})

    return start


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def list_explorer_processes():
    """Return the explorer processes that use this test's state directory."""
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if TUI_SPEC_EXECUTABLE in (process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("TUI_SPEC_STATE") == str(get_state_directory())
    ]


def toggle_term(terminal):
    terminal.wait_for_text("RESET")
    terminal.send_keys(TOGGLE_KEYS)
    terminal.wait_for_text(TOGGLED_ESTIMATE)
    return terminal


def get_color_codes(terminal):
    sequences = re.findall(rb"\x1b\[([\d;]*)m", terminal.output)
    return {int(code) for sequence in sequences for code in sequence.split(b";") if code}


def test_toggle_sends_under_12000_bytes_and_idle_sends_none(start_remote):
    with start_remote(COLORTERM="truecolor") as terminal:
        terminal.wait_for_text("RESET")
        terminal.send_keys("/female\r")
        terminal.wait_for_text("1 for a woman")
        terminal.drain_output(0.5)
        before = len(terminal.output)
        terminal.send_keys(" ")
        terminal.wait_for_text("lowered the coefficient on educ")
        terminal.drain_output(1)
        assert len(terminal.output) - before < 12_000
        (process,) = list_explorer_processes()
        cpu_seconds = sum(process.cpu_times()[:2])
        assert terminal.drain_output(1.5) == 0
        assert sum(process.cpu_times()[:2]) - cpu_seconds < 0.05


def test_thread_count_is_independent_of_core_count(start_remote):
    with start_remote(OMP_NUM_THREADS="64") as terminal:
        toggle_term(terminal)
        assert list_explorer_processes()[0].num_threads() <= 10


@pytest.mark.parametrize(
    "command",
    ["tmux -f /dev/null -S {0}/socket new '{{}} wage1'", "SCREENDIR={0} screen -U {{}} wage1"],
    ids=["tmux", "screen"],
)
def test_explorer_runs_inside_multiplexer(start_remote, request, command, tmp_path_factory):
    require_program(request.node.callspec.id)
    with start_remote(command.format(tmp_path_factory.mktemp("m"))) as terminal:
        toggle_term(terminal).wait_for_text("● female")
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 0


def test_output_is_ascii_with_sixteen_colors_in_c_locale(start_remote):
    with start_remote(term="xterm", LC_ALL="C") as terminal:
        toggle_term(terminal).wait_for_text("-0.3011")
        assert terminal.output.isascii()
        assert not get_color_codes(terminal) & {38, 48}
        cells = [cell for line in terminal.screen.buffer.values() for cell in line.values()]
        assert not {cell for cell in cells if cell.data.strip() and cell.fg == cell.bg}


def test_no_color_variable_disables_colors(start_remote):
    with start_remote(NO_COLOR="1") as terminal:
        codes = get_color_codes(toggle_term(terminal))
        assert 7 in codes and max(codes) < 30  # the cursor still shows, in reverse video


def test_quit_after_extreme_resizes_restores_terminal(start_remote):
    with start_remote("stty -g; {} wage1; echo status $?; stty -g") as terminal:
        terminal.wait_for_text("RESET")
        for size in ((8, 3), (1, 1), (160, 48)):
            terminal.resize_screen(*size)
            terminal.drain_output(0.2)
        terminal.wait_for_text("Residuals vs fitted")
        toggle_term(terminal).send_keys("q")
        terminal.wait_for_exit()
        first, last = re.findall(rb"(?:[\da-f]+:){9,}[\da-f]+", terminal.output)
        assert first == last and b"status 0" in terminal.output
        assert all(sequence in terminal.output for sequence in RESTORE_SEQUENCES)


def test_dropped_connection_saves_the_study(start_remote):
    with start_remote() as terminal:
        toggle_term(terminal).process.kill()
        wait_until(lambda: not list_explorer_processes())
    (path,) = get_state_directory().glob("studies/*.study")
    assert read_study_file(path).current.formula.endswith("tenure + female")


def test_keyboard_works_with_piped_data(start_remote):
    formula = "log(wage) ~ educ + exper + tenure"
    with start_remote(f"cat '{load_catalog()['wage1'].path}' | {{}} - '{formula}'") as terminal:
        assert "standard input" in toggle_term(terminal).text


@pytest.mark.parametrize("exit_cause", ["ctrl+c", "SIGTERM", "bad input"])
def test_abnormal_exit_restores_terminal(exit_cause):
    formula = "wage ~ edcu" if exit_cause == "bad input" else "wage ~ educ"
    with PseudoTerminal([TUI_SPEC_EXECUTABLE, "wage1", formula]) as terminal:
        modes = termios.tcgetattr(terminal.master)
        if exit_cause != "bad input":
            terminal.wait_for_text("RESET")
            if exit_cause == "SIGTERM":
                terminal.process.send_signal(signal.SIGTERM)
            else:
                terminal.send_keys("\x03")
        assert terminal.wait_for_exit() == (2 if exit_cause == "bad input" else 0)
        assert termios.tcgetattr(terminal.master) == modes
        assert all(sequence in terminal.output for sequence in RESTORE_SEQUENCES)
        assert b"Traceback" not in terminal.output
