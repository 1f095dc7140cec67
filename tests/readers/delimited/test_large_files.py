"""The block parser must give the same result as the row parser."""

import csv
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.readers.support import extract_values
from tui_spec.errors import InputError
from tui_spec.readers import memory
from tui_spec.readers.delimited import block_parser, reader
from tui_spec.readers.loading import load_dataset

pytestmark = pytest.mark.usefixtures("small_blocks")
DETERMINISTIC_SETTINGS = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

ROW_INDICES = range(400)
EXPECTED_VALUES = {
    "id": list(ROW_INDICES),
    "g": [f"k{row % 3}" for row in ROW_INDICES],
    "x": [row / 4 for row in ROW_INDICES],
}


def build_csv(changes=(), separator=","):
    """`changes` maps line numbers from 1 to replacements, in which @ is the original line."""
    lines = ["id,g,x", *(f"{row},k{row % 3},{row / 4}" for row in ROW_INDICES)]
    for line_number, text in dict(changes).items():
        lines[line_number - 1] = text.replace("@", lines[line_number - 1])
    return "\n".join(lines).replace(",", separator) + "\n"


@pytest.mark.parametrize("separator", [",", ";", "\t", "  ", ", "])
def test_block_parser_reads_most_rows(load_content, monkeypatch, separator):
    row_counts = []

    def parse_and_count(block, schema):
        parsed = block_parser.parse_block(block, schema)
        row_counts.append(len(parsed.line_offsets))
        return parsed

    monkeypatch.setattr(reader, "parse_block", parse_and_count)
    assert extract_values(load_content(build_csv(separator=separator))) == EXPECTED_VALUES
    assert sum(row_counts) > 300


@pytest.mark.parametrize(
    "changes",
    [
        {200: "\n\n@"},
        {200: "# remark\n@"},
        {200: "id,g,x\n@"},
        {200: "@,"},
        {200: '198,"k0",49.5 p'},
        {401: "@\n,,19950"},
        {401: "@\n" + ",,\n" * 500},
        {401: "@\nTotal,,19950\n\nSource: none"},
        {401: "@\n\nLater\nid,g,x\n" + "1,k,2.5\n" * 300},
    ],
)
def test_irregular_lines_after_file_head_do_not_change_data(load_content, changes):
    assert extract_values(load_content(build_csv(changes))) == EXPECTED_VALUES


def test_column_absent_from_parsed_blocks_is_missing(load_content):
    dataset = load_content(build_csv({1: "@,remark", 3: "@,late"}))
    assert extract_values(dataset)["remark"] == [None, "late", *[None] * 398]


def test_read_error_has_line_number_of_invalid_cell(load_content):
    dataset = load_content(build_csv({100: '98,"two\nlines",1', 298: "\n@", 300: "298,k1,oops"}))
    assert '"oops" (line 302)' in dataset.columns["x"].read_error
    assert dataset.columns["x"].values[-1] == 99.75


@pytest.mark.parametrize("row", ["198,49.5", "198,k0,49,5"])
def test_ragged_row_error_has_line_number(load_content, row):
    with pytest.raises(InputError, match="Line 200 "):
        load_content(build_csv({200: row}))


def test_embedded_rows_error_has_line_number(load_content):
    with pytest.raises(InputError, match="line 200 encloses"):
        load_content(build_csv({200: '198,"k,1', 202: '200,k",1'}))


def test_decimal_mark_is_not_inferred_from_integers(load_content):
    text = "a;b\n" + "1;2\n" * 200 + "1;2.500\n" + "1;2\n" * 200
    assert "--decimal" in load_content(text).columns["b"].read_error


def test_options_apply_to_block_parser(load_content):
    text = build_csv({200: "00198,k0,-9"})
    actual = extract_values(load_content(text, text_columns=["id"], missing=["-9"], last_line=300))
    assert (actual["id"][198], actual["x"][198], len(actual["x"])) == ("00198", None, 299)


def test_column_that_starts_empty_or_numeric_can_be_text(load_content):
    codes = [*[""] * 100, *map(str, range(100)), *(f"V{index}" for index in range(200))]
    text = "x,code\n" + "".join(f"1.5,{code}\n" for code in codes)
    assert extract_values(load_content(text))["code"] == [code or None for code in codes]


def test_progress_fraction_increases_to_one(tmp_path):
    (tmp_path / "a.csv").write_text(build_csv())
    reported = []
    load_dataset(tmp_path / "a.csv", progress=lambda stage, fraction: reported.append(fraction))
    fractions = [fraction for fraction in reported if fraction is not None]
    assert fractions == sorted(fractions) and fractions[0] < fractions[-1] == 1


def test_insufficient_memory_raises_input_error(load_content, monkeypatch):
    monkeypatch.setattr(memory, "MEMORY_CHECK_THRESHOLD_BYTES", 0)
    monkeypatch.setattr(memory, "get_available_memory", lambda: 1000)
    with pytest.raises(InputError, match="too large for memory"):
        load_content(build_csv())


def test_concurrent_access_builds_column_once(load_content):
    columns = load_content(build_csv({1: "Title\n@"})).columns
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(columns.__getitem__, ["x"] * 8))
    assert len(set(results)) == 1 and results[0].values.tolist() == EXPECTED_VALUES["x"]


@settings(DETERMINISTIC_SETTINGS, max_examples=150)
@given(
    rng=st.randoms(use_true_random=True),
    kinds=st.lists(
        st.sampled_from(["integer", "fraction", "text", "date"]), min_size=1, max_size=5
    ),
    row_count=st.sampled_from([3, 10, 150]),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    marker=st.sampled_from(["", "NA", "..", "#N/A"]),
    preamble=st.lists(st.sampled_from([[], ["A title"], ["# by me, 2020"]]), max_size=3),
    footer=st.lists(st.sampled_from([[], ["Source: a survey"]]), max_size=2),
    is_padded=st.booleans(),
    has_trailing_separator=st.booleans(),
)
def test_table_round_trips_through_random_dialects(
    load_content,
    rng,
    kinds,
    row_count,
    style,
    quoting,
    newline,
    marker,
    preamble,
    footer,
    is_padded,
    has_trailing_separator,
):
    separator, decimal = style
    generators = {
        "integer": lambda: rng.randint(-50, 3000),
        "fraction": lambda: rng.randint(-9999, 9999) / 100,
        "text": lambda: rng.choice(["oak", "Elm, old", 'a "yew"', "ash; fir", "é"]),
        "date": lambda: f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}",
    }
    expected = {"key": [generators["fraction"]() for _ in range(row_count)]}
    for index, kind in enumerate(kinds):
        cells = [
            None if row and rng.random() < 0.2 else generators[kind]() for row in range(row_count)
        ]
        expected[f"{kind} {index}"] = cells

    def format_cell(cell):
        if isinstance(cell, float):
            return str(cell).replace(".", decimal)
        return marker if cell is None else cell

    body = [list(map(format_cell, row)) for row in zip(*expected.values(), strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=newline)
    for row in [*preamble, list(expected), *body, *footer]:
        padding = [""] * (len(expected) - len(row)) if is_padded else []
        writer.writerow(row + padding + ([""] if has_trailing_separator else []))
    assert extract_values(load_content(text.getvalue())) == expected


@settings(DETERMINISTIC_SETTINGS, max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [*',,;\t \n\n\n\r"#.-%$', "1", "2020", "2.5", "a", "NA", "Total", "1/2/03"]
        ),
        max_size=40,
    ),
    st.sampled_from([1, 60]),
)
@example(["1", "\n", ";"], 1)
def test_random_text_is_read_or_raises_specific_input_error(load_content, tokens, repeat_count):
    try:
        dataset = load_content("".join(tokens) * repeat_count)
    except InputError as error:
        assert "corrupt" not in str(error)  # that message wraps an unexpected exception
    else:
        assert {len(column.values) for column in dataset.columns.values()} == {dataset.row_count}


@pytest.mark.parametrize("short_id_count", [250, 1_500])
def test_long_identifiers_after_file_head_stay_distinct_or_numeric(
    load_content, monkeypatch, short_id_count
):
    monkeypatch.setattr(reader, "MIN_HEAD_BYTES", 20_000)
    ids = [*range(short_id_count), *range(10**17, 10**17 + 4_000)]
    text = "id,x\n" + "".join(f"{identifier},0.5\n" for identifier in ids)
    column = load_content(text).columns["id"]
    assert column.kind == "number" or len(column.categories) == len(ids)
    assert len(load_content(text, text_columns=("id",)).columns["id"].categories) == len(ids)


def test_peak_memory_for_wide_file_is_below_three_times_its_size(tmp_path):
    values = np.random.default_rng(0).integers(10**6, 10**7, (50, 99_000))
    header = ",".join(f"v{index}" for index in range(values.shape[1]))
    np.savetxt(path := tmp_path / "wide.csv", values, "%d", ",", header=header, comments="")
    script = """
import re, sys
from pathlib import Path
from tui_spec.readers.loading import load_dataset
get_peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
initial_peak = get_peak()
total = load_dataset(sys.argv[1]).columns["v98765"].values.sum()
print(total, (get_peak() - initial_peak) * 1024)
"""
    if sys.platform != "linux":
        pytest.skip("the peak is read from /proc")
    total, peak_bytes = subprocess.check_output([sys.executable, "-c", script, path]).split()
    assert float(total) == values[:, 98_765].sum()
    assert int(peak_bytes) < 3 * path.stat().st_size
