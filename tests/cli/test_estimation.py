"""The `fit` command, help, shell completion and the exit status for invalid input."""

import csv
import io
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tui_spec
from benchmarks.pseudo_terminal import TUI_SPEC_EXECUTABLE
from tui_spec.cli.app import app
from tui_spec.data.catalog import load_catalog


def test_json_csv_text_and_api_fits_match_statsmodels(run_command):
    women = pd.read_csv(load_catalog()["wage1"].path).query("female == 1")
    expected = smf.ols("wage ~ educ", women).fit()
    arguments = "fit", "wage1", "wage ~ educ", "--where", "female == 1", "--level", "0.9"
    actual = json.loads(run_command(*arguments, "--criteria", "stata", "--format", "json").stdout)
    assert actual["aic"] == pytest.approx(expected.aic, rel=1e-12)
    expected_ci_low = pytest.approx(expected.conf_int(0.1).loc["educ", 0], rel=1e-12)
    assert actual["coefficients"][1]["ci_low"] == expected_ci_low
    rows = list(csv.DictReader(io.StringIO(run_command(*arguments, "--format", "csv").stdout)))
    assert float(rows[1]["ci_low"]) == expected_ci_low
    fit = tui_spec.fit("wage1", "wage ~ educ", where="female == 1", level=0.9)
    assert run_command(*arguments) == (0, f"{fit!r}\n", "")
    assert f"{expected.params['educ']:.6f}" in repr(fit)


@pytest.mark.parametrize(
    ("arguments", "expected_fragment"),
    [
        (("wage1", "wage ~ edcu"), "educ"),
        (("wage1", "wage ~ educ +"), "^"),
        (("wage1", "wage ~ educ", "--where", "educ > 99"), "no rows"),
        (("wage1", "wage ~ educ", "--level", "95"), "level"),
        (("small.csv", "log(g) ~ x"), "text"),
        (("small.csv", "y ~ x + x^2 + x^3"), "K = 4 and N = 3"),
        (("absent.csv", "y ~ x"), "absent.csv"),
        (("empty.csv", "y ~ x"), "empty"),
    ],
)
def test_invalid_input_prints_one_message_and_exits_with_status_2(
    run_command, tmp_path, monkeypatch, arguments, expected_fragment
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.csv").write_text("y,x,g\n1,2,a\n3,1,b\n2,5,a\n")
    (tmp_path / "empty.csv").touch()
    status, stdout, stderr = run_command("fit", *arguments)
    assert (status, stdout) == (2, "")
    assert expected_fragment in stderr and stderr.count("tui-spec:") == 1


def test_explorer_without_a_terminal_exits_with_status_2():
    process = subprocess.run(
        [TUI_SPEC_EXECUTABLE, "wage1"], capture_output=True, text=True, input=""
    )
    assert (process.returncode, process.stdout) == (2, "")
    assert "needs a terminal" in process.stderr


def test_broken_pipe_prints_no_traceback():
    pipeline = f"'{TUI_SPEC_EXECUTABLE}' residuals wagepan 'lwage ~ union' | head -1"
    process = subprocess.run(pipeline, shell=True, capture_output=True, text=True)
    assert process.stdout.startswith('"row",') and process.stderr == ""


@pytest.mark.parametrize(
    "name", ["", *(info.callback.__name__ for info in app.registered_commands)]
)
def test_help_contains_an_example(run_command, name):
    status, stdout, _ = run_command(*filter(None, [name]), "--help")
    assert status == 0 and "Example" in stdout


@pytest.mark.parametrize(
    ("input_text", "expected_completion"),
    [
        ("pre", "predict"),
        ("wagep", "wagepan"),
        ("fit hp", "hprice1"),
        ("fit wa", "wages.csv"),
        ("wa", "wages.csv"),
        ("wages.csv --weig", "--weights"),
        ("fit wage1 y~x --se hc", "hc3"),
        ("fit wage1 y~x --format la", "latex"),
    ],
)
def test_shell_completion_offers_expected_value(tmp_path, input_text, expected_completion):
    (tmp_path / "wages.csv").touch()
    completion_variables = {
        "COMP_WORDS": f"tui-spec {input_text}",
        "COMP_CWORD": str(len(input_text.split())),
    }
    env = os.environ | completion_variables | {"_TUI_SPEC_COMPLETE": "complete_bash"}
    process = subprocess.run(
        [TUI_SPEC_EXECUTABLE], env=env, cwd=tmp_path, capture_output=True, text=True
    )
    assert expected_completion in process.stdout.split()


def test_version_option_prints_project_version(run_command):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert run_command("--version") == (0, f"tui-spec {project['version']}\n", "")


def test_first_frame_imports_no_numerical_library():
    script = (
        "import sys, tui_spec.cli.runner, tui_spec.tui.launch as launch; launch.make_app();"
        "print(sorted({'numpy', 'pandas', 'scipy', 'pyarrow'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
