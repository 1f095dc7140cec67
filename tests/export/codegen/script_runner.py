"""Runs generated scripts and compares their results with the engine's."""

import contextlib
import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.r_support import require_rscript, skip_without_r
from tui_spec.export.codegen.generator import generate_script

# Runs all the scripts in one process, because loading fixest dominates their run time.
R_DRIVER = """
for (script in commandArgs(TRUE)) {
  scope <- new.env()
  tryCatch({
    capture.output(source(script, local = scope))
    writeLines(sprintf("%.17g", as.matrix(scope$results)), paste0(script, ".out"))
  }, error = function(e) writeLines(conditionMessage(e), paste0(script, ".error")))
}
"""


def save_script(engine, spec, language, script_path):
    script = generate_script(engine, spec, language, script_path)
    for path, content in script.get_files(script_path).items():
        path.write_bytes(content)
    return script_path


def sort_by_estimate(table):
    # Each package has its own term order.
    return table[np.argsort(table[:, 0])]


def assert_results_match(actual, engine, spec, script_path):
    coefficients = engine.get_estimates(spec).coefficients
    expected = np.array([[row.estimate, row.std_error, row.p_value] for row in coefficients], float)
    actual, expected = sort_by_estimate(actual), sort_by_estimate(expected)
    script_text = script_path.read_text()
    np.testing.assert_allclose(actual[:, :2], expected[:, :2], 2e-7, err_msg=script_text)
    np.testing.assert_allclose(actual[:, 2], expected[:, 2], 1e-4, 1e-12, err_msg=script_text)


def check_python_scripts(cases, output_directory):
    for engine, spec in cases:
        script_path, scope = save_script(engine, spec, "python", output_directory / "model.py"), {}
        with contextlib.redirect_stdout(io.StringIO()), np.errstate():
            exec(compile(script_path.read_bytes(), script_path, "exec"), scope)
        assert_results_match(scope["results"].to_numpy(float), engine, spec, script_path)


def check_r_scripts(cases, output_directory):
    require_rscript()
    script_paths = [
        save_script(*case, "r", output_directory / f"model{index}.R")
        for index, case in enumerate(cases)
    ]
    (output_directory / "driver.R").write_text(R_DRIVER)
    command = ["Rscript", "driver.R", *script_paths]
    subprocess.run(command, cwd=output_directory, check=True, capture_output=True)
    for script_path, case in zip(script_paths, cases, strict=True):
        if (error_path := script_path.with_suffix(".R.error")).exists():
            message = error_path.read_text()
            if "there is no package" in message:
                skip_without_r(message)
            pytest.fail(f"{message}\n{script_path.read_text()}")
        values = pd.read_csv(script_path.with_suffix(".R.out"), header=None).to_numpy(float)
        assert_results_match(values.reshape(3, -1).T, *case, script_path)
