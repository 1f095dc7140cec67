import csv
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import tui_spec
from tui_spec.errors import ReadingWarning
from tui_spec.export.model_table import FORMAT_SUFFIXES
from tui_spec.export.report import render_report
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.readers.loading import load_dataset
from tui_spec.study.storage import save_study
from tui_spec.study.study import Study, StudyState

FORMULAS = ["`=1+1` ~ `<script>`", "`=1+1` ~ `<script>` + z", "`=1+1` ~ `<script>` + z + g"]


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(rng.normal(size=(60, 3)), columns=["=1+1", "<script>", "z"]).assign(
        g=np.repeat(["@a", "<b>", "c"], 20), t=np.tile(range(20), 3), w=rng.uniform(1, 2, 60)
    )
    frame.loc[4, "z"] = np.nan
    frame.to_csv("data.csv", index=False)
    return frame


def build_study(engine, specs, pins=()):
    study = Study(
        StudyState(
            specs[-1],
            AnalysisSettings(purpose="causal", focus=next(iter(specs[0].terms), None)),
            pins=tuple(pins),
        )
    )
    for spec in specs:
        study.record_fit(engine.get_estimates(spec))
    return study


@pytest.fixture
def study_path(frame):
    engine = Engine(load_dataset("data.csv"))
    specs = [build_spec(engine.dataset, formula) for formula in FORMULAS]
    study = build_study(engine, specs, specs[:2])
    study.set_note(specs[0], '<img src="x">')
    save_study(study, engine.dataset, "a.study")
    return "a.study"


@pytest.fixture
def check_output(run_command):
    """Assert the exit status, and return stdout for status 0 or else stderr."""

    def run(*arguments, status=0):
        result = run_command(*arguments)
        assert result.status == status, result.stderr
        return result.stderr if status else result.stdout

    return run


@pytest.mark.parametrize("format", FORMAT_SUFFIXES)
def test_study_table_discloses_model_count(study_path, check_output, format):
    assert "3 models were tried" in check_output("table", study_path, "--format", format)


def test_study_scripts_and_residuals_disclose_model_count(study_path, check_output):
    for language in ("python", "r", "stata"):
        assert "3 models were tried" in check_output("code", study_path, "--language", language)
    assert set(pd.read_csv(io.StringIO(check_output("residuals", study_path))).models_tried) == {3}


def test_study_table_selects_pinned_models_or_current_model(study_path, check_output):
    def get_formulas(*options):
        actual = json.loads(check_output("table", study_path, "--format", "json", *options))
        return [model["formula"] for model in actual["comparison"]["models"]]

    assert (get_formulas(), get_formulas("--current")) == (FORMULAS[:2], FORMULAS[2:])


def test_table_applies_stars_labels_keep_and_fold(check_output):
    arguments = ["wage1", "lwage ~ educ", "lwage ~ educ + exper + C(numdep)"]
    text = check_output(
        "table", *arguments, "--stars", "--keep", "educ", "--label", "log(wage)=Log pay"
    )
    assert re.search(r"^schooling +0.08274\*\*\*", text, re.MULTILINE)
    assert re.search(r"^outcome +Log pay +Log pay", text, re.MULTILINE)
    assert re.search(r"^controls +no +yes", text, re.MULTILINE)
    text = check_output("table", *arguments, "--no-labels", "--fold", "numdep")
    assert "\nexper " in text and "numdep[1]" not in text


@pytest.mark.parametrize(
    ("arguments", "expected_fragment"),
    [
        (["table", "wage1"], "formula is required"),
        (["table", "wage1", "wage ~ educ", "--fold", "exper"], "exper is not a term"),
        (["table", "wage1", "wage ~ educ", "--label", "edu=x"], "Did you mean educ"),
        (["table", "wage1", "wage ~ educ", "--label", "educ"], "NAME=TEXT"),
        (["table", "a.study", "--se", "hc1"], "holds its own"),
        (["code", "a.study", "-o", "nowhere/a.py"], "does not exist"),
        (["code", "a.study", "-o", ""], "must end in a file name"),
        (["report", "data.csv"], "not a study"),
    ],
)
def test_invalid_input_exits_with_status_2(study_path, check_output, arguments, expected_fragment):
    assert expected_fragment in check_output(*arguments, status=2)


def test_csv_escapes_spreadsheet_formulas(frame, check_output):
    table = check_output("table", "data.csv", *FORMULAS, "--label", "z=-2+3", "--format", "csv")
    rows = check_output("residuals", "data.csv", FORMULAS[0], "--time", "t", "--panel", "g")
    cells = {cell for row in csv.reader(io.StringIO(table + rows)) for cell in row}
    assert {"'@a", "'-2+3"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.e-]+$)", cell)]


def test_residuals_match_statsmodels(frame, check_output):
    formula = "`=1+1` ~ z | g"
    check_output(
        "residuals", "data.csv", formula, "--weights", "w", "--where", "t > 1", "-o", "e.csv"
    )
    actual, sample = pd.read_csv("e.csv"), frame[frame.t > 1].dropna()
    expected = smf.wls("Q('=1+1') ~ z + g", sample, weights=sample.w).fit()
    assert actual.row.tolist() == list(sample.index + 1)
    np.testing.assert_allclose(actual.fitted, expected.fittedvalues, 1e-10)
    np.testing.assert_allclose(actual.residual, expected.resid, 1e-10)
    np.testing.assert_allclose(actual.weighted_residual, expected.wresid, 1e-10)
    pd.testing.assert_frame_equal(
        tui_spec.residuals(frame, formula, weights="w", where="t > 1"), actual
    )


def test_outcome_named_fitted_is_renamed_in_residual_table(frame):
    actual = tui_spec.residuals(frame.rename(columns={"w": "fitted"}), "fitted ~ z")
    assert list(actual) == ["row", "fitted_2", "fitted", "residual"]


@pytest.mark.parametrize("name", ["table", "residuals", "code", "report"])
def test_overwrite_requires_replace_and_excludes_data_and_studies(
    study_path, check_output, tmp_path, name
):
    (tmp_path / "out").write_text("existing content")
    assert "already exists" in check_output(name, study_path, "-o", "out", status=2)
    assert (tmp_path / "out").read_text() == "existing content"
    check_output(name, study_path, "-o", "out", "--replace")
    assert "tried" in (tmp_path / "out").read_text()

    (tmp_path / "symlink").symlink_to("data.csv")
    os.link("data.csv", "hard_link")
    os.mkfifo("pipe")
    (tmp_path / "directory").mkdir()
    protected_paths = [tmp_path / "data.csv", tmp_path / study_path]
    original_contents = [path.read_bytes() for path in protected_paths]
    expected_fragments = {
        "data.csv": "the data",
        "symlink": "the data",
        "hard_link": "the data",
        study_path: "a study",
        "pipe": "not a regular file",
        "directory": "is a directory",
    }
    for target, fragment in expected_fragments.items():
        assert fragment in check_output(name, study_path, "-o", target, "--replace", status=2)
    assert [path.read_bytes() for path in protected_paths] == original_contents


def test_overwriting_script_data_copy_requires_replace(frame, check_output, tmp_path):
    frame.to_parquet("data.parquet")
    arguments = ["code", "data.parquet", "z ~ w"]
    assert "copy" in check_output(*arguments, "--language", "r", status=2)
    (tmp_path / "a.R.csv").write_text("existing content")
    assert "a.R.csv already exists" in check_output(*arguments, "-o", "a.R", status=2)
    assert not (tmp_path / "a.R").exists()
    check_output(*arguments, "-o", "a.R", "--replace")
    assert "read.csv" in (tmp_path / "a.R").read_text()
    assert list(pd.read_csv("a.R.csv")) == ["row", "z", "w"]


def test_report_is_self_contained_and_escapes_user_text(study_path, check_output):
    page = check_output("report", study_path)
    assert "3 models were tried" in page
    assert page.count("<svg") == 6
    assert "&lt;img src=&quot;x&quot;&gt;" in page
    assert not re.search(r'<(script|img|link|b)\b|(src|href)="|url\(|https?:', page)


def test_report_warns_of_changed_data(study_path, frame):
    frame.assign(z=frame.z + 1).to_csv("data.csv", index=False)
    with pytest.warns(ReadingWarning):
        assert "changed" in tui_spec.report(study_path).partition("</aside>")[0]


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("z ~ 1", {}),
        ("I(2*w) ~ w", {}),
        ("z ~ 0 + g:w + g", {"weights": "w", "se": "hc3"}),
        ("z ~ w | g + t", {"se": "cluster:g,t"}),
        ("z ~ lag(z) + w", {"time": "t", "panel": "g", "se": "hac", "restrict": ["lag(z) = 0"]}),
        ("z ~ I(2*t) + w | t", {}),
    ],
)
def test_report_renders_edge_case_models(frame, formula, options):
    engine = Engine(load_dataset(frame))
    spec = build_spec(engine.dataset, formula, **options)
    empty_sample_spec = replace(spec, excluded_rows=tuple(range(60)))
    page = render_report(engine, build_study(engine, [spec], [empty_sample_spec]))
    assert engine.get_estimates(spec).short_errors in page
    assert "is left out. There are no rows" in page
    assert not re.search(r"\b(nan|None)\b", page)


def test_chromium_prints_report_to_pdf(study_path, check_output, tmp_path):
    if not (shutil.which("chromium") and shutil.which("pdftotext")):
        pytest.skip("chromium or pdftotext is not on PATH")
    check_output("report", study_path, "-o", "report.html")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync print-to-pdf=report.pdf user-data-dir=profile"
    if os.geteuid() == 0:
        flags += " no-sandbox"
    page_uri = (tmp_path / "report.html").as_uri()
    browser_command = ["chromium", *(f"--{flag}" for flag in flags.split()), page_uri]
    subprocess.run(browser_command, check=True, capture_output=True, timeout=120)
    text = subprocess.check_output(["pdftotext", "report.pdf", "-"], text=True)
    assert "3 models were tried" in text
    assert "<script>" in text and "normal quantile" in text
