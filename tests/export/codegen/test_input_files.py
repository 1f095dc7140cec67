"""Generated scripts read the original file where possible, and escape user text."""

import ast
import re

import numpy as np
import pandas as pd
import pytest

from tui_spec.data.catalog import load_catalog
from tui_spec.data.read_options import ReadOptions
from tui_spec.export.codegen.generator import DataCopyRequiredError, generate_script
from tui_spec.formula.expression import quote_name, quote_text
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset

SPECIAL_NAMES = [
    "<script>",
    "=1+1",
    "a_b & 5%",
    'say "hi',
    "it's",
    "back`tick",
    "back\\slash",
    "$HOME",
    "two\nlines",
    "\x1b[31mred",
    "{0}",
    "/* open ///",
    "if",
    "größe",
    "价格",
    "a b",
    "a.b",
]
SPECIAL_LEVELS = ["=1+1", '"); stop("x', "$HOME `x'", "back\\", "größe", "{1}", "价格"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(90, 3)).round(3), columns=["y", "x", "z"])
    frame["g"] = rng.choice(["low", "high", "mid"], 90)
    frame.loc[::9, "x"] = np.nan
    return frame


def build_case(data, formula="y ~ x + g", read_options=ReadOptions(), **options):
    engine = Engine(load_dataset(data, read_options))
    return engine, build_spec(engine.dataset, formula, **options)


def requires_data_copy(engine, spec, language="python"):
    try:
        generate_script(engine, spec, language)
    except DataCopyRequiredError:
        return True
    return False


def test_scripts_read_bundled_datasets_directly(check_scripts):
    cases = [
        build_case(name, entry.formula, time=entry.time, panel=entry.panel)
        for name, entry in load_catalog().items()
    ]
    assert not any(requires_data_copy(*case) for case in cases)
    check_scripts(cases)


def test_scripts_read_standard_csv_dialects_directly(frame, tmp_path, check_scripts):
    csv_dialects = [
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "na_rep": "NA"},
        {"encoding": "utf-8-sig", "lineterminator": "\r\n", "quoting": 1},
        {"na_rep": "."},
    ]
    frame.loc[3, "z"] = np.inf
    cases = []
    for index, dialect in enumerate(csv_dialects):
        frame.to_csv(path := tmp_path / f"it's $plain {index}.csv", index=False, **dialect)
        cases.append(build_case(path, "y ~ x + z + g"))
    assert not any(
        requires_data_copy(*case, language) for case in cases for language in ("r", "stata")
    )
    check_scripts(cases)


def test_parquet_and_stata_files_are_read_directly_where_supported(frame, tmp_path, check_scripts):
    frame.set_axis(frame.index * 2).to_parquet(tmp_path / "a.parquet")
    frame.astype({"g": "category", "z": "float32"}).to_stata(tmp_path / "a.dta")
    parquet, stata = (
        build_case(tmp_path / "a.parquet"),
        build_case(tmp_path / "a.dta", "y ~ z + C(g)", where="g != 'low'"),
    )
    assert not (
        requires_data_copy(*parquet)
        or requires_data_copy(*stata)
        or requires_data_copy(*stata, "stata")
    )
    assert requires_data_copy(*parquet, "stata")
    check_scripts([parquet, stata])


def test_nonstandard_files_require_a_data_copy(frame, tmp_path, check_scripts):
    text = frame.to_csv(index=False)
    (tmp_path / "notes.csv").write_text(f"Survey of 1990\n\n{text}\nSource: a book\n")
    (tmp_path / "inches.csv").write_text(text.replace("\n", ',5"\n'))
    frame.assign(y=[f"${1000 * abs(y):,.2f}" for y in frame.y]).to_csv(tmp_path / "money.csv")
    frame.to_csv(tmp_path / "compressed.csv.gz")
    frame.to_excel(tmp_path / "book.xlsx")
    cases = [build_case(path) for path in sorted(tmp_path.iterdir())]
    quarters = frame.assign(t=[f"{1990 + index // 4}Q{index % 4 + 1}" for index in range(90)])
    quarters.drop(index=[20, 41]).to_csv(tmp_path / "quarters.csv")
    hours = frame.assign(t=pd.date_range("2020-01-01", periods=90, freq="h")).drop(index=[7])
    for data in (tmp_path / "quarters.csv", hours):
        cases.append(build_case(data, "y ~ lag(x)", time="t", se="hac:2"))
    assert all(requires_data_copy(*case) for case in cases)
    check_scripts(cases)


def test_script_applies_declared_missing_marker(frame, tmp_path, check_scripts):
    frame.fillna(-99).to_csv(tmp_path / "coded.csv", index=False)
    engine, spec = build_case(tmp_path / "coded.csv", read_options=ReadOptions(missing=("-99",)))
    assert engine.get_estimates(spec).nobs == 80
    check_scripts([(engine, spec)])


@pytest.fixture
def special_character_cases(tmp_path):
    """One model whose script reads the original file, and one that requires a data copy."""
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(150, len(SPECIAL_NAMES))).round(3), columns=SPECIAL_NAMES)
    frame["g $x"] = rng.choice(SPECIAL_LEVELS, 150)
    frame.set_axis(list(load_dataset(frame).columns), axis=1).to_csv(
        tmp_path / "a.csv", index=False
    )
    outcome, *regressors = map(quote_name, load_dataset(frame).columns)
    formula = f"{outcome} ~ {' + '.join(regressors)} + {regressors[0]}:{regressors[-1]}"
    levels = ", ".join(map(quote_text, SPECIAL_LEVELS[1:3]))
    where = f"not `g $x` in [{levels}] or {regressors[1]} > 0"
    return [build_case(data, formula, where=where) for data in (tmp_path / "a.csv", frame)]


def test_scripts_handle_special_characters_in_names_and_levels(
    special_character_cases, check_scripts
):
    assert [requires_data_copy(*case) for case in special_character_cases] == [False, True]
    check_scripts(special_character_cases)


def test_user_text_is_escaped_in_formulas_comments_and_macros(special_character_cases, tmp_path):
    for engine, spec in special_character_cases:
        python = generate_script(engine, spec, "python", tmp_path / "a.py", "1 model\nimport os")
        (formula,) = re.findall("^formula = (.*)", python.text, re.MULTILINE)
        assert re.fullmatch(r"[\w ~+]+", ast.literal_eval(formula), re.ASCII)
        assert "\nimport os" not in python.text
        stata = generate_script(engine, spec, "stata", tmp_path / "a.do").text
        assert not re.search(r"[`$\x1b]|/\*|//.*///", stata)
    assert b"=1+1" not in python.data_copy[1]
