import pytest

from tests.export.codegen.script_runner import check_python_scripts, check_r_scripts


@pytest.fixture(params=[check_python_scripts, check_r_scripts], ids=["python", "r"])
def check_scripts(request, tmp_path):
    """Return a function that asserts that each (engine, spec) case's script reproduces its fit."""
    return lambda cases: request.param(cases, tmp_path)
