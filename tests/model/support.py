"""Seeded data, and helpers that fit it and compare fits."""

import json
import subprocess
from dataclasses import astuple

import numpy as np
import pandas as pd

from tests.r_support import require_rscript, skip_without_r
from tui_spec.model.engine import Engine
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.readers.loading import load_dataset

# One on each side of MAX_QR_ROW_COUNT.
ROW_COUNTS = [240, 3_000]


def make_panel_data(row_count=240, seed=0):
    """A shuffled panel of six years, with errors that are clustered and heteroskedastic."""
    rng = np.random.default_rng(seed)
    unit, year = np.divmod(rng.permutation(row_count), 6)
    ability = rng.normal(size=row_count)[unit]
    data = pd.DataFrame({"unit": unit, "year": 2000 + year})
    data["x"] = 10 + ability + rng.normal(size=row_count)
    data["z"] = np.exp(rng.normal(size=row_count) / 2)
    data["v"] = 0.3 * data.x + rng.normal(size=row_count)
    data["d"] = rng.integers(0, 2, row_count)
    data["g"] = rng.choice(list("abcdefg"), row_count)
    data["h"] = rng.choice(list("pqr"), row_count)
    data["k"] = rng.integers(0, 6, row_count)
    data["w"] = rng.integers(1, 5, row_count)
    data["y"] = 1 + data.x - data.z + 0.2 * data.k + ability + rng.normal(size=row_count) * data.z
    return data


def build_model(data, formula, **options):
    dataset = load_dataset(data)
    return Engine(dataset).get_model(build_spec(dataset, formula, **options))


def fit_formula(data, formula, settings=AnalysisSettings(), **options):
    dataset = load_dataset(data)
    return Engine(dataset).get_fit(build_spec(dataset, formula, **options), settings)


def get_coefficient_field(result, field, terms=None):
    coefficients = result.coefficients if terms is None else map(result.__getitem__, terms)
    return np.array([getattr(coefficient, field) for coefficient in coefficients], dtype=float)


def assert_allclose(actual, expected, rtol=1e-8):
    np.testing.assert_allclose(actual, expected, rtol=rtol, equal_nan=False)


def assert_same_fit(actual, expected, rtol=1e-8):
    terms = [coefficient.term for coefficient in expected.coefficients]
    assert sorted(coefficient.term for coefficient in actual.coefficients) == sorted(terms)
    for field in ("estimate", "std_error", "vif"):
        np.testing.assert_allclose(
            get_coefficient_field(actual, field, terms),
            get_coefficient_field(expected, field),
            rtol=rtol,
        )
    assert (actual.nobs, actual.df_resid) == (expected.nobs, expected.df_resid)
    assert_allclose(
        [actual.r2, actual.sse, actual.bic], [expected.r2, expected.sse, expected.bic], rtol
    )
    assert_same_tests(actual, expected, rtol)


def assert_same_tests(actual, expected, rtol=1e-8):
    names = "overall_f", "reset", "breusch_pagan", "jarque_bera", "breusch_godfrey", "wooldridge"
    for name in names:
        actual_test, expected_test = getattr(actual, name), getattr(expected, name)
        if isinstance(expected_test, NotApplicable):
            assert actual_test == expected_test, name
        else:
            assert astuple(actual_test)[2:4] == astuple(expected_test)[2:4], name
            assert_allclose(actual_test.statistic, expected_test.statistic, 100 * rtol)


def run_r(script, data, directory):
    """The script sees the data as `d`, and returns its results through `say(name, numbers)`."""
    require_rscript()
    data.to_csv(directory / "data.csv", index=False)
    preamble = """
        d <- read.csv("data.csv", stringsAsFactors = TRUE)
        need <- function(name) if (!require(name, character.only = TRUE)) quit(status = 77)
        say <- function(name, x)
          cat(name, "\\t[", paste(sprintf("%.17g", x), collapse = ","), "]\\n", sep = "")
    """
    (directory / "script.R").write_text(preamble + script)
    process = subprocess.run(["Rscript", "script.R"], cwd=directory, capture_output=True, text=True)
    if process.returncode == 77:
        skip_without_r("an R package is not installed")
    assert process.returncode == 0, process.stderr
    lines = (line.split("\t") for line in process.stdout.splitlines())
    return {name: np.array(json.loads(numbers)) for name, numbers in lines}


def collect_values(model, values):
    """Return the description `values` as one array over the sample of `model`."""
    return model.frame.executor.run_task(model.sample.collect_rows(values))


def list_sample_rows(model):
    return collect_values(model, model.sample.row_indices).tolist()
