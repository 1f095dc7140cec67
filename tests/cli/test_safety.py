"""Repeated options, permissions of exported rows, and failures of the environment."""

import os
import stat
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import tui_spec
from benchmarks.pseudo_terminal import TUI_SPEC_EXECUTABLE
from tui_spec.data.catalog import load_catalog
from tui_spec.model.engine import Engine
from tui_spec.tui import launch

WAGE_DATA = pd.read_csv(load_catalog()["wage1"].path)


def test_repeated_where_options_are_combined(run_command):
    _, stdout, _ = run_command("fit", "wage1", "wage ~ educ", "--where=female", "--where=educ > 12")
    row_count = len(WAGE_DATA.query("female == 1 and educ > 12"))
    assert f"N = {row_count} of 526" in stdout
    assert tui_spec.fit("wage1", "wage ~ educ", where=["female", "educ > 12"]).nobs == row_count


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fit", ["--se=cluster:educ", "--se=cluster:exper"]),
        ("fit", ["--weights=educ", "--weights=exper"]),
        ("fit", ["--sheet=1", "--sheet=2"]),
        ("curve", ["--focus=educ", "--focus=exper"]),
        ("table", ["-o", "a.txt", "--output=b.txt"]),
        ("table", ["--labels", "--no-labels"]),
        ("table", ["--label=educ=A", "--label=educ=B"]),
        ("predict", ["--at=educ=1,EDUC=2,exper=1"]),
    ],
)
def test_repeated_single_value_option_is_rejected(run_command, name, options):
    status, stdout, stderr = run_command(name, "wage1", "wage ~ educ + exper", *options)
    assert (status, stdout) == (2, "")
    assert "given 2 times" in stderr or "given twice" in stderr


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_out_of_memory_prints_message_and_exits_with_status_2(run_command, monkeypatch, error):
    def raise_error(*_):
        raise error

    monkeypatch.setattr(Engine, "get_fit", raise_error)
    status, _, stderr = run_command("fit", "wage1", "wage ~ educ")
    assert (status, "not enough memory" in stderr) == (2, True)


@pytest.mark.parametrize("source_mode", [0o600, 0o640, 0o400, 0o644])
def test_row_exports_inherit_owner_permissions_of_private_source(
    run_command, tmp_path, source_mode
):
    """Mode 0o644 is also private here, because other users cannot traverse `tmp_path`."""
    WAGE_DATA.to_parquet(source := tmp_path / "private.parquet")
    source.chmod(source_mode)
    copy_path, residuals_path = tmp_path / "model.R.csv", tmp_path / "residuals.csv"
    residuals_path.touch(0o666)
    _, _, stderr = run_command("code", source, "wage ~ educ", "-o", tmp_path / "model.R")
    run_command("residuals", source, "wage ~ educ", "-o", residuals_path, "--replace")
    assert str(copy_path) in stderr
    for path in (copy_path, residuals_path):
        assert stat.S_IMODE(path.stat().st_mode) == source_mode & 0o600


def test_stata_script_reads_a_copy_of_a_compressed_file(run_command, tmp_path):
    WAGE_DATA.to_stata(tmp_path / "wages.dta", write_index=False)
    with zipfile.ZipFile(source := tmp_path / "wages.zip", "w") as archive:
        archive.write(tmp_path / "wages.dta", "wages.dta")
    run_command("code", source, "wage ~ educ | numdep", "-o", script := tmp_path / "model.do")
    assert f'import delimited using "{script}.csv"' in script.read_text()
    assert "ssc install require" in script.read_text()


def test_piped_explorer_opens_the_windows_console(monkeypatch):
    opened_paths = []
    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "stdin", sys.stdin)
        patch.delattr(os, "ttyname")
        patch.setattr(os, "open", lambda path, flags: opened_paths.append(path))
        for name in ("isatty", "dup", "dup2", "fdopen", "close"):
            patch.setattr(os, name, lambda *_: True)
        launch._claim_terminal(is_piped=True)
    assert opened_paths == ["CONIN$"]


def test_fit_succeeds_with_ascii_stdout():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    stdout = subprocess.check_output(
        [TUI_SPEC_EXECUTABLE, "fit", "wage1", "wage ~ educ"], env=environment
    )
    assert b"0.541359" in stdout
