from typing import NamedTuple

import pytest

from tui_spec.cli.runner import run_cli


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            run_cli(list(map(str, arguments)))
        return CommandResult(exit_info.value.code, *capsys.readouterr())

    return run
