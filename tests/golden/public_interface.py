"""Collects the names that users' programs and saved files depend on.

`python -m tests.golden.public_interface` prints them as JSON. `released.json` holds that output for
the released main. Regenerate it only for a release.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
from typer.main import get_command

import tui_spec
from tests.tui.app_driver import run_explorer
from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import app
from tui_spec.cli.runner import run_cli
from tui_spec.data.catalog import load_catalog

WAGE_FORMULA = "log(wage) ~ educ + exper + C(numdep)"
PANEL_OPTIONS = ["--time", "year", "--panel", "nr"]
JSON_COMMANDS = {
    "fit": ["fit", "bwght", "bwght ~ cigs + fatheduc + C(parity) + packs"],
    "fit with fixed effects": [
        "fit",
        "wagepan",
        "lwage ~ union | nr",
        "--se=cluster:nr",
        *PANEL_OPTIONS,
    ],
    "fit with time": ["fit", "phillips", "inf ~ unem", "--time", "year"],
    "fit with a restriction": ["fit", "wage1", WAGE_FORMULA, "--restrict", "educ = exper"],
    "test": ["test", "wage1", WAGE_FORMULA, "educ = exper"],
    "explain": ["explain", "wage1", "wage ~ educ", "wage ~ educ + exper"],
    "compare": ["compare", "wage1", "wage ~ educ", "wage ~ educ + exper"],
    "predict": ["predict", "wage1", "log(wage) ~ educ", "--at", "educ=16"],
    "search": ["search", "wage1", WAGE_FORMULA],
    "curve": ["curve", "wage1", WAGE_FORMULA, "--focus", "educ"],
    "table": ["table", "wage1", "wage ~ educ", "wage ~ educ + exper"],
}
FORMULAS = [
    "y ~ log(x) + np.log(z) + ln(w) + log1p(x) + sqrt(x) + exp(z) + abs(z - 2) + log(x/z)",
    "y ~ x**2 + I(z^2) + w:w + I(x/1000) + I(x >= 2) + Q('GDP per head')",
    "y ~ x*z*w - x:z:w + missing(gappy) + flag",
    "y ~ region + region:x + factor(rank) + C(kind, Treatment('b'))",
    "y ~ 0 + region + C(kind, base='b'):x",
    "y ~ lag(x) + lag(z, 2) + diff(w) - 1",
    "y ~ x | region + kind^rank",
]
STANDARD_ERRORS = ["classical", "hc0", "hc1", "hc2", "hc3", "hac:1", "hac:3"]
STANDARD_ERRORS += ["cluster:region", "cluster:region,rank"]
TIME_COLUMNS = {
    "years": pd.date_range("1950", periods=60, freq="YS"),
    "quarters": pd.date_range("2000", periods=60, freq="QS"),
    "months": pd.date_range("2000", periods=60, freq="MS"),
    "weeks": pd.date_range("2000", periods=60, freq="W"),
    "days": pd.date_range("2000", periods=60, freq="D"),
    "weekdays": pd.date_range("2000", periods=60, freq="B"),
    "hours": pd.date_range("2000", periods=60, freq="h"),
    "even numbers": np.arange(60) * 2,
}


def make_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 3, (60, 5)), columns=["y", "x", "z", "w", "GDP per head"])
    return frame.assign(
        t=range(60),
        gappy=frame.x.where(frame.index % 7 > 0),
        flag=frame.index % 5 == 0,
        region=rng.choice(["East", "North", "West"], 60),
        kind=rng.choice(["a", "b"], 60),
        rank=rng.integers(1, 4, 60),
    )


def run_command(arguments):
    """Return the exit status and the standard output."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        try:
            run_cli(arguments)
        except SystemExit as exit_signal:
            return exit_signal.code, output.getvalue()


def iterate_key_paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from iterate_key_paths(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from iterate_key_paths(item, f"{prefix}.{key}")


def collect_python_parameters():
    """Return each public parameter with its default, and with its index if it is positional."""
    parameters = {"options": list(AnalysisOptions.__annotations__)}
    for name in tui_spec.__all__:
        export = getattr(tui_spec, name)
        parameters[name] = []
        if inspect.isfunction(export) or name == "ReadOptions":
            for index, parameter in enumerate(inspect.signature(export).parameters.values()):
                is_keyword = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
                default = "" if callable(parameter.default) else f"={parameter.default!r}"
                parameters[name].append(f"{'*' if is_keyword else index} {parameter.name}{default}")
    return parameters


def collect_result_attributes():
    results = {
        "fit": tui_spec.fit("wage1", WAGE_FORMULA),
        "coefficient": tui_spec.fit("wage1", WAGE_FORMULA)["educ"],
        "not applicable": tui_spec.fit("wage1", "wage ~ female").reset,
        "test": tui_spec.test("wage1", WAGE_FORMULA, "educ"),
        "explain": tui_spec.explain("wage1", "wage ~ educ", "wage ~ educ + exper"),
        "compare": tui_spec.compare("wage1", "wage ~ educ", "wage ~ exper"),
        "predict": tui_spec.predict("wage1", "wage ~ educ", {"educ": 16}),
        "search": tui_spec.search("wage1", WAGE_FORMULA),
        "curve": tui_spec.curve("wage1", WAGE_FORMULA, focus="educ"),
    }
    return {
        name: [
            field.name for field in dataclasses.fields(result) if "internal" not in field.metadata
        ]
        for name, result in results.items()
    }


def get_choices(annotation):
    return get_args(annotation) if get_origin(annotation) is Literal else [""]


def collect_command_options():
    return {
        name: [
            f"{flag} {choice}".strip()
            for parameter in command.params
            if parameter.param_type_name == "option"
            for flag in (*parameter.opts, *parameter.secondary_opts)
            for choice in get_choices(parameter.type_descriptor.annotation)
        ]
        for name, command in get_command(app).commands.items()
    }


def collect_json_keys():
    return {
        name: sorted(
            set(iterate_key_paths(json.loads(run_command([*arguments, "--format=json"])[1])))
        )
        for name, arguments in JSON_COMMANDS.items()
    }


def collect_explorer_keys():
    with run_explorer("wage1") as driver:
        return {"all": [f"{key} {title}" for key, title in driver.list_global_keys()]}


def collect_bundled_names():
    return {
        name: [*entry.labels, *(f"{alias} = {term}" for alias, term in entry.aliases.items())]
        for name, entry in load_catalog().items()
    }


def collect_exit_statuses():
    return {
        "success": run_command(["fit", "wage1", "wage ~ educ"])[0],
        "unknown column": run_command(["fit", "wage1", "wage ~ absent"])[0],
        "unknown option": run_command(["fit", "wage1", "wage ~ educ", "--absent"])[0],
    }


def collect_coefficient_names():
    frame = make_frame()
    fits = {formula: tui_spec.fit(frame, formula, time="t") for formula in FORMULAS}
    return {formula: [row.term for row in fit.coefficients] for formula, fit in fits.items()}


def collect_result_values():
    frame = make_frame()
    incomplete_fit = tui_spec.fit(
        frame.assign(pair=frame.t // 2),
        "y ~ gappy + log(z - 1.2) | pair",
        where="t > 3",
        weights="t != 30",
    )
    return {
        "errors": [tui_spec.fit(frame, "y ~ x", se=se, time="t").errors for se in STANDARD_ERRORS],
        "lost causes": [dropped.cause for dropped in incomplete_fit.lost],
        "time steps": {
            name: tui_spec.fit(frame.assign(t=times), "y ~ x", time="t").time_step
            for name, times in TIME_COLUMNS.items()
        },
        "residual columns": run_command(
            ["residuals", "wagepan", "lwage ~ union", "--weights", "educ", *PANEL_OPTIONS]
        )[1].splitlines()[0],
    }


def collect_state_files():
    """Return the file names in the state directory and the hashes in the autosaved study."""
    previous_directory = os.environ.get("TUI_SPEC_STATE", "")
    with tempfile.TemporaryDirectory() as directory:
        state_directory, data_path = Path(directory, "state"), Path(directory, "data.csv")
        make_frame().round(3).to_csv(data_path, index=False, lineterminator="\n")
        os.environ["TUI_SPEC_STATE"] = str(state_directory)
        try:
            with run_explorer(data_path, "y ~ x") as driver:
                driver.enter_formula("y ~ gappy + region + flag").press(",", "t")
        finally:
            os.environ["TUI_SPEC_STATE"] = previous_directory
        paths = [path for path in state_directory.rglob("*") if path.is_file()]
        study = json.loads(next(path for path in paths if path.suffix == ".study").read_bytes())
        names = [path.relative_to(state_directory).as_posix() for path in paths]
    return {
        "paths": sorted(re.sub(r"-\d+-[0-9a-f]{8}\b|\b[0-9a-f]{8,}", "*", name) for name in names),
        "fingerprint": study["data"]["fingerprint"],
        "column checksums": study["data"]["columns"],
        "basis": study["current"]["basis"],
        "sample hash": study["history"][-1]["summary"]["sample"],
    }


# A later release may add names to these lists.
EXTENSIBLE_SECTIONS = {
    "python parameters": collect_python_parameters,
    "result attributes": collect_result_attributes,
    "command options": collect_command_options,
    "json keys": collect_json_keys,
    "explorer keys": collect_explorer_keys,
    "bundled names": collect_bundled_names,
}
FIXED_SECTIONS = {
    "exit statuses": collect_exit_statuses,
    "coefficient names": collect_coefficient_names,
    "result values": collect_result_values,
    "state files": collect_state_files,
}

if __name__ == "__main__":
    sections = EXTENSIBLE_SECTIONS | FIXED_SECTIONS
    print(json.dumps({name: collect() for name, collect in sections.items()}, indent=1))
