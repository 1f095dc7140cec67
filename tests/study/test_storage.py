import errno
import json
import os
import shutil
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.covariance_spec import CovarianceSpec
from tui_spec.model.spec.model_spec import ModelSpec, SampleConstraint, TimeSpec, build_spec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.history import HistoryTable
from tui_spec.readers.loading import load_dataset
from tui_spec.study import schema
from tui_spec.study.initial_model import fit_initial_model
from tui_spec.study.ranking import build_history_rows
from tui_spec.study.signature import is_study
from tui_spec.study.storage import StudyExistsError, open_study, save_study
from tui_spec.study.study import Study, StudyState

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures"
VERSION_1_BYTES = (FIXTURE_DIRECTORY / "version-1.study").read_bytes()
DETERMINISTIC_SETTINGS = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def save_session(session, path):
    save_study(session.study, session.dataset, path)
    return path


def test_version_1_fixture_opens_with_every_field(fixture_directory):
    """Never regenerate this fixture: it represents files that users have saved."""
    opened = open_study(fixture_directory / "version-1.study")
    study, state, spec = opened.study, opened.study.state, opened.study.state.spec
    assert opened.warnings == ()
    assert spec.formula == "log(sales) ~ log(capital) + log(staff) | firm"
    assert str(spec.where) == 'year > 2000 and region in ["East", "West", "Süd"]'
    assert (spec.excluded_rows, str(spec.covariance)) == ((1, 8), "cluster:firm,year")
    assert [str(restriction) for restriction in spec.restrictions] == [
        "log(capital) + 2*log(staff) = 0.5"
    ]
    assert list(map(str, spec.sample_constraint.required_expressions)) == [
        "sales",
        "`R&D spend`",
        "year",
    ]
    assert [str(term) for term in spec.sample_constraint.fixed_effects] == ["year"]
    first, weighted, lagged, last = study.history.values()
    assert state.pins == (first.spec, last.spec)
    assert first.note == 'Baseline: "as published" <b>'
    assert (str(weighted.spec.weights), str(weighted.spec.covariance)) == ("staff", "hc1")
    assert (lagged.spec.time_spec, lagged.spec.intercept) == (TimeSpec("year", "firm", "2"), False)
    assert str(lagged.spec.covariance) == "hac:2"
    assert [str(term) for term in state.candidates] == ["capital^2", "log(staff)"]
    assert (state.settings.level, state.settings.criteria) == (0.9, "stata")
    assert state.settings.purpose == "causal"
    assert str(state.settings.focus) == "log(capital)"
    assert [role for _, role in state.settings.roles] == ["control", "proxy", "downstream"]
    assert study.format_disclosure() == (
        "4 models were tried, 17 more were previewed "
        "and 1 search was run (best subsets of 4 terms by BIC)."
    )
    frame = pd.read_csv(fixture_directory / "firms.csv", sep=";", decimal=",", skiprows=1)
    reference_fit = smf.ols("np.log(sales) ~ np.log(capital)", frame).fit()
    expected = (
        reference_fit.params.iloc[1],
        reference_fit.bse.iloc[1],
        reference_fit.pvalues.iloc[1],
    )
    assert first.summary.coefficients["log(capital)"] == pytest.approx(expected)
    engine = Engine(opened.dataset)
    for entry in study.history.values():
        assert engine.get_estimates(entry.spec).sse == pytest.approx(entry.summary.sse)


def test_bundled_study_ignores_local_file_of_same_name(fixture_directory, monkeypatch):
    monkeypatch.chdir(fixture_directory)
    Path("food").write_text("food_exp,income\n1,2\n3,5\n")
    opened = open_study("version-1-bundled.study")
    assert (opened.dataset.row_count, opened.study.is_initial_guess) == (235, True)


def test_fixtures_cover_every_schema_field():
    def collect_keys(tree):
        if isinstance(tree, dict):
            return set(tree).union(*map(collect_keys, tree.values()))
        return set().union(*map(collect_keys, tree)) if isinstance(tree, list) else set()

    fixture_keys = collect_keys(
        [json.loads(path.read_bytes()) for path in FIXTURE_DIRECTORY.glob("*.study")]
    )
    for struct_type in schema.StudyFile.__base__.__subclasses__():
        assert set(struct_type.__struct_fields__) <= fixture_keys


@pytest.mark.parametrize(
    ("dataclass_type", "field_names"),
    [
        (
            ModelSpec,
            "outcome terms intercept absorbed where excluded_rows sample_constraint weights "
            "time_spec restrictions covariance estimator",
        ),
        (CovarianceSpec, "kind clusters lags"),
        (TimeSpec, "time panel step"),
        (SampleConstraint, "required_expressions fixed_effects"),
        (AnalysisSettings, "level criteria purpose focus roles"),
        (StudyState, "spec settings candidates pins"),
    ],
)
def test_serialized_dataclasses_have_expected_fields(dataclass_type, field_names):
    """A new field must be added to the study format as well as to this list."""
    assert [field.name for field in fields(dataclass_type)] == field_names.split()


def test_open_then_save_reproduces_file(fixture_directory):
    opened = open_study(fixture_directory / "version-1.study")
    resaved = json.loads(save_session(opened, fixture_directory / "b").read_bytes())
    original = json.loads(VERSION_1_BYTES)
    for tree in (resaved, original):
        del tree["saved"], tree["continues"], tree["data"]["absolute"]
    assert resaved == original | {"tui_spec_study": schema.VERSION}


SPECIAL_NAMES = [
    "log(x)",
    "x",
    "a b",
    "and",
    "2014",
    "<script>",
    "=1+1",
    'q"t',
    "a,b",
    "a\\",
    "é|~",
    "[/]",
]


@pytest.fixture(scope="module")
def special_name_dataset():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 2, (12, len(SPECIAL_NAMES))), columns=SPECIAL_NAMES)
    return load_dataset(frame.assign(**{"g:h": ['a"', "b]", "c\\"] * 4}))


@settings(DETERMINISTIC_SETTINGS, max_examples=40)
@given(st.data(), st.text(st.characters(exclude_categories=["Cs"]) | st.just("\udc80")))
def test_random_model_and_note_round_trip(special_name_dataset, tmp_path, data, note):
    name = st.sampled_from([f"`{name}`" for name in SPECIAL_NAMES])
    templates = ["{}", "log({})", "{}^-2", "I({}/3 - 1e-9)", "I(-{} > 1)", "{}:`g:h`", "C({})"]
    term = st.builds(str.format, st.sampled_from([*templates, "lag({}, 2)"]), name)
    draw = data.draw
    spec = build_spec(
        special_name_dataset,
        f"I({draw(name)}*2) ~ {' + '.join(draw(st.lists(term, min_size=1)))}"
        f" | `g:h`:C({draw(name)})",
        where=f'not `g:h` == "a\\"" or {draw(name)} < -0.1',
        weights=draw(name),
        se=draw(st.sampled_from(["hc3", "hac", "hac:0", f"cluster:{draw(name)},`g:h`"])),
        time=draw(name),
        restrict=[f"-{draw(name)}/3 = `g:h`[c\\] + 0.1"],
    )
    focus = parse_term(draw(term), special_name_dataset)
    study = Study(
        StudyState(spec, AnalysisSettings(focus=focus, roles=((focus, "proxy"),)), (focus,))
    )
    study.set_note(spec, note)
    save_study(study, special_name_dataset, tmp_path / "a.study", replace=True)
    assert open_study(tmp_path / "a.study", dataset=special_name_dataset).study == study


def test_study_file_contains_no_data_values(session, csv_path):
    session.fit_model(replace(session.build_spec("y ~ x + z + region"), excluded_rows=(0,)))
    text = save_session(session, csv_path.with_name("a.study")).read_text()
    cells = {cell for line in csv_path.read_text().split()[1:] for cell in line.split(",")}
    assert [cell for cell in cells if len(cell) > 4 and cell in text] == []


def test_data_is_located_after_study_or_directory_is_moved(session, csv_path, tmp_path):
    (csv_path.parent / "studies").mkdir()
    path = save_session(session, csv_path.parent / "studies" / "a.study")
    assert open_study(shutil.copy(path, tmp_path)).dataset.location == str(csv_path)
    copied_directory = shutil.copytree(csv_path.parent, tmp_path / "copy")
    assert open_study(copied_directory / "studies/a.study").dataset.location == str(
        copied_directory / "data.csv"
    )
    moved_directory = csv_path.parent.rename(tmp_path / "moved")
    assert open_study(moved_directory / "studies/a.study").warnings == ()
    with pytest.raises(InputError, match=r"data of a\.study is not at .*Put data\.csv beside"):
        open_study(tmp_path / "a.study")
    shutil.copy(moved_directory / "data.csv", tmp_path)
    assert open_study(tmp_path / "a.study").study.history == session.study.history


def test_non_utf8_data_path_round_trips(create_session, csv_path):
    try:
        csv_path = csv_path.rename(csv_path.with_name(os.fsdecode(b"caf\xe9.csv")))
    except OSError:
        pytest.skip("this file system accepts only UTF-8 names")
    assert (
        open_study(
            save_session(create_session(csv_path), csv_path.with_name("a.study"))
        ).dataset.row_count
        == 40
    )


def test_read_options_round_trip(create_session, csv_path):
    options = ReadOptions(last_line=21, missing=("west",), separator="comma")
    opened = open_study(
        save_session(create_session(csv_path, options=options), csv_path.with_name("a.study"))
    )
    assert (opened.dataset.row_count, opened.dataset.read_report.options) == (20, options)


def test_dataframe_study_opens_only_with_dataset_argument(create_session, csv_path):
    session = create_session(pd.read_csv(csv_path))
    path = save_session(session, csv_path.with_name("a.study"))
    with pytest.raises(InputError, match=r"was not read from a file \(DataFrame\)"):
        open_study(path)
    opened = open_study(path, dataset=load_dataset(pd.read_csv(csv_path)))
    assert (opened.warnings, opened.study.history) == ((), session.study.history)


def test_is_study_accepts_only_study_files(session, csv_path):
    assert is_study(save_session(session, csv_path.with_name("no suffix")))
    csv_path.with_name("table.json").write_text('{"x": [1, 2], "tui_spec_study": [3, 4]}')
    os.mkfifo(csv_path.with_name("pipe.study"))
    for name in ("data.csv", "table.json", "pipe.study", "absent.study", "a" * 999):
        assert not is_study(csv_path.with_name(name))
    assert not any(map(is_study, ["-", "", "a\0b", "~nobody-at-all/x"]))


def test_save_overwrites_only_a_study_and_only_with_replace(session, csv_path):
    path = save_session(session, csv_path.with_name("a.study"))
    study_bytes, csv_bytes = path.read_bytes(), csv_path.read_bytes()
    session.fit_model("y ~ z")
    with pytest.raises(StudyExistsError):
        save_session(session, path)
    with pytest.raises(InputError, match="not a study"):
        save_study(session.study, session.dataset, csv_path, replace=True)
    assert (path.read_bytes(), csv_path.read_bytes()) == (study_bytes, csv_bytes)
    path.chmod(0o640)
    (link := csv_path.with_name("link.study")).symlink_to(path)
    save_study(session.study, session.dataset, link, replace=True)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, open_study(path).study.model_count) == (0o640, 2)


def test_failed_save_reports_cause_and_keeps_previous_file(session, csv_path, monkeypatch):
    path = save_session(session, csv_path.with_name("a.study"))
    study_bytes = path.read_bytes()
    with pytest.raises(InputError, match=r"Cannot save .*absent"):
        save_session(session, csv_path.parent / "absent" / "a.study")

    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match="No space left"):
        save_study(session.study, session.dataset, path, replace=True)
    assert path.read_bytes() == study_bytes
    assert {file.name for file in csv_path.parent.iterdir()} == {"a.study", "data.csv"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged: it is empty"),
        (VERSION_1_BYTES[:900], "damaged: it is truncated"),
        (
            VERSION_1_BYTES.replace(b'"previews"', b"<<<<<<<"),
            r"damaged: line \d+ is not valid JSON",
        ),
        (b"\xff" + VERSION_1_BYTES, "damaged: it is not UTF-8"),
        (b"[" * 100_000, "damaged: it is nested"),
        (VERSION_1_BYTES.replace(b'"previews": 17', b'"previews": -1'), "damaged: .*previews"),
        (VERSION_1_BYTES.replace(b'"where"', b'"wehre"'), "damaged: .*wehre"),
        (VERSION_1_BYTES.replace(b'"level": 0.9', b'"level": NaN'), "damaged: .*level"),
        (VERSION_1_BYTES.replace(b'"decimal"', b'"colour"'), "damaged: 'colour'"),
        (VERSION_1_BYTES.replace(b'"cluster"', b'"hc1"'), "damaged: `clusters`"),
        (
            VERSION_1_BYTES.replace(b'"log(staff)"', b'"__import__(1).x"'),
            "damaged: .*cannot be run",
        ),
        (b'{"tui_spec_study": 3, "anything": []}', "version 3, from a newer tui-spec"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_corrupt_or_newer_study_is_rejected_and_not_modified(fixture_directory, content, cause):
    (path := fixture_directory / "mine.study").write_bytes(content)
    with pytest.raises(InputError, match=rf"mine\.study.*{cause}"):
        open_study(path)
    assert path.read_bytes() == content


def test_newer_version_is_not_overwritten(session, csv_path):
    (path := csv_path.with_name("a.study")).write_text('{"tui_spec_study": 3}')
    with pytest.raises(InputError, match="newer"):
        save_study(session.study, session.dataset, path, replace=True)
    assert path.read_text() == '{"tui_spec_study": 3}'


def assert_opens_or_raises_input_error(directory, content):
    (path := directory / "fuzzed.study").write_bytes(content)
    try:
        opened = open_study(path)
    except InputError as error:
        assert "fuzzed.study" in str(error)
    else:
        for criterion in ("", "hq"):
            rows = build_history_rows(opened.study, criterion, "r")
            focus = opened.study.state.settings.focus
            lines = HistoryTable(rows, focus, "r", criterion, None, ()).render_lines(0, 9, 100)
            assert len(lines) == len(rows) + 1
        with suppress(InputError):
            fit_initial_model(Engine(opened.dataset), opened.study)
        save_study(opened.study, opened.dataset, directory / "again.study", replace=True)
        assert open_study(directory / "again.study").study.model_count == opened.study.model_count
    assert path.read_bytes() == content


def iterate_json_paths(tree, path=()):
    children = tree.items() if isinstance(tree, dict) else ()
    for key, child in enumerate(tree) if isinstance(tree, list) else children:
        yield (*path, key)
        yield from iterate_json_paths(child, (*path, key))


@settings(DETERMINISTIC_SETTINGS, max_examples=150)
@given(
    st.sampled_from(list(iterate_json_paths(json.loads(VERSION_1_BYTES)))),
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.text("sale ~+(`1\0", max_size=5)
        | st.sampled_from(["sales", "region", "a + b", "1", "", "sales - sales"]),
        lambda children: (
            st.lists(children, max_size=2) | st.dictionaries(st.text("ab"), children, max_size=1)
        ),
        max_leaves=2,
    ),
)
def test_fuzzed_json_value_opens_or_raises_input_error(fixture_directory, json_path, value):
    tree = parent = json.loads(VERSION_1_BYTES)
    for key in json_path[:-1]:
        parent = parent[key]
    parent[json_path[-1]] = value
    assert_opens_or_raises_input_error(fixture_directory, json.dumps(tree).encode())


@settings(DETERMINISTIC_SETTINGS, max_examples=60)
@given(st.integers(0, len(VERSION_1_BYTES)), st.integers(0, 9), st.binary(max_size=2))
def test_fuzzed_bytes_open_or_raise_input_error(fixture_directory, start, length, inserted_bytes):
    assert_opens_or_raises_input_error(
        fixture_directory,
        VERSION_1_BYTES[:start] + inserted_bytes + VERSION_1_BYTES[start + length :],
    )
