import math
import random

import pytest

from tests.readers.support import extract_values


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2", "-0,25"], [1.5, 2, -0.25]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "12 000", "7"], [1234.5, 12000, 7]),
        (["1'234.5", "1’000", "7"], [1234.5, 1000, 7]),
        (["12,34,567", "1,000", "7"], [1234567, 1000, 7]),
        (["1.234", "2.345", "7.000"], [1.234, 2.345, 7]),
        (["$1,200.50", "-$3", "($4.25)", "$ (5)", "$-6"], [1200.5, -3, -4.25, -5, -6]),
        (["1,50 €", "2 €", "-3 €"], [1.5, 2, -3]),
        (["9.7%", "10 %", "0"], [9.7, 10, 0]),
        (["−1.5", "–2", "3-", "+4", "(5)"], [-1.5, -2, -3, 4, -5]),
        (["1e3", "1.5E-2", ".5", "5."], [1000, 0.015, 0.5, 5]),
        (["1.5 p", "2 be", "3*", "4(r)", "5 [e]", "6 E"], [1.5, 2, 3, 4, 5, 6]),
        (["１５．９", "2", "3"], [15.9, 2, 3]),
        (["12 kg", "7.5 kg", "3 kg"], [12, 7.5, 3]),
        (["1", "inf", "-Infinity"], [1, math.inf, -math.inf]),
        (["TRUE", "false", "", "True"], [1, 0, None, 1]),
        (["19588445600000000", "5", "7"], [1.95884456e16, 5, 7]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["None", "Some", "n/a", "-"], ["None", "Some", None, "-"]),
        (["ZA", "NA", "BW", ""], ["ZA", "NA", "BW", None]),
        (["ZAF", "NA", "BWA"], ["ZAF", None, "BWA"]),
        (["red", "NA", "blue"], ["red", None, "blue"]),
        (["Male", " male", "Male", "Aa", "AA"], ["Male", "Male", "Male", "Aa", "AA"]),
        (["caf\u00e9", "cafe\u0301", "a\nb"], ["café", "café", "a b"]),
        (["1a", "2b", "3G", "18-24"], ["1a", "2b", "3G", "18-24"]),
        (["2001-03-04", "2001/3/5", "6 Mar 2001", "07mar2001", "March 8, 2001"],
         [f"2001-03-0{day}" for day in range(4, 9)]),
        (["13/01/2001", "02/03/2001"], ["2001-01-13", "2001-03-02"]),
        (["1/13/01", "2/3/99"], ["2001-01-13", "1999-02-03"]),
        (["01.02.2001", "03.04.2001"], ["2001-02-01", "2001-04-03"]),
        (["11/1/2001", "12/1/2001", "1/1/2002"], ["2001-11-01", "2001-12-01", "2002-01-01"]),
        (["2001-03-04T12:30:00Z", "2001-03-04 01:00-05:30", "3/14/2001 12:15 AM"],
         ["2001-03-04 12:30:00", "2001-03-04 06:30:00", "2001-03-14 00:15:00"]),
        (["2010-11", "2011-12", "2012-13"], ["2010", "2011", "2012"]),
        (["5 B", "5 E", "6 B"], ["5 B", "5 E", "6 B"]),
        (["2001Q3", "2001-Q4", "Q1 2002", "2002q2"], ["2001Q3", "2001Q4", "2002Q1", "2002Q2"]),
        (["2001-03", "2001M04", "2001m5", "Jun 2001"], [f"2001-0{month}" for month in range(3, 7)]),
    ],
)  # fmt: skip
def test_cells_are_parsed_as_inferred_type(load_cells, cells, expected):
    assert extract_values(load_cells(cells))["v"] == expected


@pytest.mark.parametrize(
    "marker",
    ["", "NA", "n/a", ".", "..", ":", "#N/A", "#DIV/0!", "NaN", "-", "?", ".a", "(D)", "None"],
)
def test_marker_is_missing_in_numeric_column(load_cells, marker):
    assert extract_values(load_cells(["1.5", marker, "3"]))["v"] == [1.5, None, 3]


def test_unquoted_na_is_missing_among_quoted_codes(load_content):
    dataset = load_content('"s","x"\n"TX",1\nNA,2\n"CA",3\n')
    assert extract_values(dataset)["s"] == ["TX", None, "CA"]


def test_decimal_text_is_correctly_rounded(load_cells, small_blocks):
    rng = random.Random(1)
    cells = [f"{rng.random() * 10:.22f}e{rng.randint(-30, 30)}" for _ in range(300)]
    assert load_cells(cells).columns["v"].values.tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize(
    ("cells", "separator", "message", "options", "expected"),
    [
        (["1", "about 2", "3"], ",", '"about 2" (line 3)', {"number_columns": ["v"]}, [1, None, 3]),
        (["1", "2", "3+"], ",", "--text-columns v", {"text_columns": ["v"]}, ["1", "2", "3+"]),
        (["tbd", "2", "3"], ",", '"tbd" (line 2)', {"missing": ["tbd"]}, [None, 2, 3]),
        (["1.5", "2.5", "3,5"], ";", '"3,5" (line 4)', {"missing": ["3,5"]}, [1.5, 2.5, None]),
        (["5", "7", "2 m"], ",", '"2 m"', {"number_columns": ["v"]}, [5, 7, None]),
        (["1.234", "2.500"], ";", "1234 or 1.234", {"decimal": "comma"}, [1234, 2500]),
        (["1,234", "2,500"], "\t", "--decimal", {"decimal": "comma"}, [1.234, 2.5]),
        (["1.234", "987"], "\t", "--decimal", {"thousands": "point"}, [1234, 987]),
        (["01/02/2001", "03/04/2001"], ",", "--date-order", {"date_order": "mdy"},
         ["2001-01-02", "2001-03-04"]),
        (["2001-01-02", "2001-02-30", "2001-03-04"], ",", '"2001-02-30" (line 3)',
         {"missing": ["2001-02-30"]}, ["2001-01-02", None, "2001-03-04"]),
        (["5", "-999.0", "7", "9"], ",", "--missing=-999", {"missing": ["-999"]}, [5, None, 7, 9]),
        (["$5", "€7"], ",", "$ and €", {"text_columns": ["v"]}, ["$5", "€7"]),
    ],
)  # fmt: skip
def test_ambiguous_column_has_read_error_that_option_resolves(
    load_cells, cells, separator, message, options, expected
):
    dataset = load_cells(cells, separator)
    assert message in dataset.columns["v"].read_error
    assert dataset.columns["id"].read_error == ""
    assert extract_values(load_cells(cells, separator, **options))["v"] == expected


def test_high_cardinality_numbers_with_frequent_text_are_not_categorical(load_cells):
    assert "unknown" in load_cells([*range(30), *["unknown"] * 40]).columns["v"].read_error


def test_decimal_mark_is_inferred_from_other_columns(load_content):
    assert extract_values(load_content("a;b\n1.234;0,5\n2.000;1\n"))["a"] == [1234, 2000]


def test_text_columns_keep_leading_zeros(load_cells):
    dataset = load_cells(["007", "7", "NA"], text_columns="v")
    assert extract_values(dataset)["v"] == ["007", "7", "NA"]
