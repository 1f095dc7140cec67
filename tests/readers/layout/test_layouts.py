import pytest

from tests.readers.support import extract_values
from tui_spec.errors import InputError

EXPECTED_VALUES = {
    "town": ["Ayr", "Bath", "Cork", "Derry"],
    "x": [1.5, -2, 30, 4],
    "y": [10, 25, 7, 41],
}
HEADER = "town,x,y\n"
BODY = "Ayr,1.5,10\nBath,-2,25\nCork,30,7\nDerry,4,41\n"
TABLE = HEADER + BODY


LAYOUT_VARIANTS = {
    "semicolons": TABLE.replace(",", ";"),
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "tabs": TABLE.replace(",", "\t"),
    "pipes": TABLE.replace(",", " | "),
    "spaces": TABLE.replace(",", " "),
    "spaces and decimal commas": TABLE.replace(",", "   ").replace(".", ","),
    "padding": TABLE.replace(",", " ,  "),
    "padded quotes": TABLE.replace(",1.5", ', "1.5"'),
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "cr cr lf": TABLE.replace("\n", "\r\r\n"),
    "no last newline": TABLE.rstrip(),
    "dos end of file": "\n" * 100 + TABLE + "\x1a",
    "byte order mark": "\ufeff" + TABLE,
    "excel hint": "sep=;\n" + TABLE.replace(",", ";"),
    "title": "Towns of the isles\n" + TABLE,
    "title with commas": "Towns, villages, hamlets, and farms\n\n" + TABLE,
    "padded title": "Towns,,\n,,\n" + TABLE,
    "year as title": "2020,,\n,,\n" + TABLE,
    "comments": "# made on 1, 2, 3\n# by hand\n" + TABLE,
    "commented header": "# a remark\n# " + TABLE,
    "commented header, spaces": "# " + TABLE.replace(",", " "),
    "metadata": "Source,Census\nUpdated,2024-01-31\nRows,4\n\n" + TABLE,
    "metadata without a blank line": "Updated,2024-01-31\nRows,4\n" + TABLE,
    "blank line under the header": HEADER + "\n" + BODY,
    "rule under the header": HEADER + "----,--,--\n" + BODY,
    "units row": HEADER + ",km,%\n" + BODY,
    "group row": "Place,Measures,\n" + TABLE,
    "numbered columns": "1,2,3\n" + TABLE,
    "blank line in the body": TABLE.replace("Bath", "\n  \n,,\nBath"),
    "comment in the body": TABLE.replace("Bath", "# 5,6\nBath"),
    "repeated header": TABLE.replace("Cork", HEADER + "Cork"),
    "notes": TABLE + "Source: the census\n\n(1) In 2020, 5 towns merged\n",
    "padded notes": TABLE + ",,\nSource: the census,,\nUpdated,2024-01-31,\n",
    "total": TABLE + "Total,33.5,83\n",
    "unlabeled total": TABLE + ",33.5,83\n",
    "total on top": HEADER + "All towns,33.5,83\n" + BODY,
    "total and notes": TABLE + "Total,33.5,83\nMean,8.4,20.8\n\nSource: census\n",
    "second table": TABLE + "\nyear,rain\n2001,5\n2002,6\n2003,4\n",
    "repeated table": TABLE + "\nLast year\n" + HEADER + BODY.replace("1", "9"),
    "trailing separators": TABLE.replace("\n", ",\n"),
    "trailing separators in the body": HEADER + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "town,x,y,\n" + BODY,
    "trailing separator in one row": TABLE.replace("25\n", "25,\n"),
    "empty first column": "," + TABLE.replace("\n", "\n,"),
    "code fence": "```csv\n" + TABLE + "```\n",
}


@pytest.mark.parametrize("text", LAYOUT_VARIANTS.values(), ids=LAYOUT_VARIANTS)
def test_layout_variant_gives_expected_values(load_content, text):
    assert extract_values(load_content(text)) == EXPECTED_VALUES


@pytest.mark.parametrize(
    ("text", "expected_names"),
    [
        ('"","x","y"\n"1",5,6\n"2",7,9\n', ["column1", "x", "y"]),
        ('"x" "y"\n"Mazda RX4" 5 6\n"Fiat 128" 7 9\n', ["column1", "x", "y"]),
        ("x,y\n1,5,6\n2,7,9\n", ["column1", "x", "y"]),
        (" a ,a,,a_2\n1,2,3,4\n5,1,7,9\n", ["a", "a_3", "column3", "a_2"]),
        ('"gross\r\nincome",\x1b[31my\n1,2\n3,5' + "\n" * 100, ["gross income", "y"]),
        ("land,1990,2000\nA,5.5,6\nB,7,8\n", ["land", "1990", "2000"]),
        ("id,1990,2000\n1,5.5,6\n2,7,8\n", ["id", "1990", "2000"]),
        ("1990,2000\n5.5,6\n7,8\n", ["1990", "2000"]),
        ("land,2020\nA,5.5\nB,7\n", ["land", "2020"]),
        ("land,2019,2020 (p)\nA,5.5,6\nB,7,8\n", ["land", "2019", "2020 (p)"]),
        ("land,2020Q1,2020Q2\nA,5.5,6\nB,7,8\n", ["land", "2020Q1", "2020Q2"]),
        (",0,1,2\n0,5.5,6,1\n1,7,8,3\n", ["column1", "0", "1", "2"]),
        ("#,name,x\n1,A,5\n2,B,7\n", ["#", "name", "x"]),
        ("x\n1,5\n2,5\n", ["x"]),
        ("a,b\nred,big\nblue,small\n", ["a", "b"]),
        ("1.5,7,3\n2.5,4,9\n", ["column1", "column2", "column3"]),
        (";2019;;2020;\nland;m;f;m;f\nA;1;5;3;4\nB;5;2;7;8\n",
         ["land", "2019 m", "2019 f", "2020 m", "2020 f"]),
        ("city name   area   people\nNew York    5.5    8\nRome        7      3\n",
         ["city name", "area", "people"]),
    ],
)  # fmt: skip
def test_column_names_are_extracted_from_header(load_content, text, expected_names):
    dataset = load_content(text)
    assert (list(dataset.columns), dataset.row_count) == (expected_names, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,c\n1,2,3\n5,1,9\n4,4,1\n", {"a": [1, 5, 4], "b": [2, 1, 4], "c": [3, 9, 1]}),
        ("item,price\nA,2000\nB,350\nC,7\n", {"item": ["A", "B", "C"], "price": [2000, 350, 7]}),
        ("land,x\nA,..\nB,5\nC,6\nD,..\n", {"land": list("ABCD"), "x": [None, 5, 6, None]}),
        ("land,x\nA,\nB,5\nC,6\nD,\n", {"land": list("ABCD"), "x": [None, 5, 6, None]}),
        ("land,x\nA,None\nB,5\nC,6\n", {"land": list("ABC"), "x": [None, 5, 6]}),
        ("sex,x\nMen,1\nTotal,3\nMen,2\nTotal,5\n",
         {"sex": ["Men", "Total", "Men", "Total"], "x": [1, 3, 2, 5]}),
        ("hue,x\n#fff,1\n#00f,2\n", {"hue": ["#fff", "#00f"], "x": [1, 2]}),
        ("x,y,remark\n1,2\n3,4,odd\n5,7\n",
         {"x": [1, 3, 5], "y": [2, 4, 7], "remark": [None, "odd", None]}),
        ("x,y,z\n1,2,3\n4,5,9\n\n7,,\n", {"x": [1, 4, 7], "y": [2, 5, None], "z": [3, 9, None]}),
    ],
)  # fmt: skip
def test_data_rows_are_not_classified_as_header_or_notes(load_content, text, expected):
    assert extract_values(load_content(text)) == expected


def test_eurostat_flags_and_year_headers_are_parsed(load_content):
    text = "unit,geo\\time\t2020 \t2019 \nPC,AT\t5.4 p\t4.5 \nPC,BE\t: c\t5.4 be\nPC,DE\t3.8 \t: \n"
    assert extract_values(load_content(text)) == {
        "unit,geo\\time": ["PC,AT", "PC,BE", "PC,DE"],
        "2020": [5.4, None, 3.8],
        "2019": [4.5, 5.4, None],
    }


def test_ons_stacked_frequencies_are_separate_tables(load_content):
    text = (
        '"Title","Jobless rate"\n"CDID","ABCD"\n"PreUnit",""\n"Unit","%"\n'
        '"Release date","21-01-2025"\n"Next release","18 February 2025"\n"Important notes",\n'
        '"2001","5.1"\n"2002","5.2"\n"2003","5.0"\n'
        '"2001 Q1","5.3"\n"2001 Q2","4.9"\n"2001 Q3","4.8"\n'
        '"2001 JAN","5.5"\n"2001 FEB","5.4"\n"2001 MAR","5.6"\n'
    )
    annual_dataset = load_content(text)
    assert extract_values(annual_dataset) == {
        "Title": [2001, 2002, 2003],
        "Jobless rate": [5.1, 5.2, 5.0],
    }
    assert "--table 2" in annual_dataset.read_report.warnings[0]
    assert extract_values(load_content(text, table=3))["Title"] == ["2001-01", "2001-02", "2001-03"]


def test_french_data_library_file_has_two_tables(load_content):
    text = (
        "Made from the 202401 database.\nThe bill rate is from A, B and C, Inc.\n\n"
        ",Mkt,RF\n192607,   2.96,   0.22\n192608,   2.64,   0.25\n192609,   0.36,   0.23\n\n"
        " Annual Factors: January-December \n"
        ",Mkt,RF\n  1927,  29.47,   3.12\n  1928,  35.39,   3.56\n  1929, -19.54,   4.75\n\n"
        "Copyright 2024 the author\n"
    )
    assert extract_values(load_content(text))["Mkt"] == [2.96, 2.64, 0.36]
    assert extract_values(load_content(text, table=2))["Mkt"] == [29.47, 35.39, -19.54]


def test_destatis_multi_row_header_is_parsed(load_content):
    text = (
        "Tabelle: 12345-0001\nBevölkerung: Länder, Stichtag;;;\nDeutschland;;;\n"
        ";Geschlecht;;\n;männlich;weiblich;Insgesamt\n;Anzahl;Anzahl;Anzahl\n"
        "31.12.2019;1.041,5;-;2.083\n31.12.2020;1.042;x;2.084,5\n31.12.2021;999;1.100;2.099\n"
        "__________\n© Amt, 2023\nStand: 01.02.2023 / 10:00:00\n"
    )
    assert extract_values(load_content(text.encode("cp1252"))) == {
        "column1": ["2019-12-31", "2020-12-31", "2021-12-31"],
        "männlich": [1041.5, 1042, 999],
        "weiblich": [None, None, 1100],
        "Insgesamt": [2083, 2084.5, 2099],
    }


def test_metadata_rows_below_time_series_header_are_not_data(load_content):
    text = (
        "Series,Yield\nUnit:,Percent\nMultiplier:,1\nTime Period,RIFL\n"
        "2020-01-01,ND\n2020-01-02,1.5\n2020-01-03,1.6\n"
    )
    days = ["2020-01-01", "2020-01-02", "2020-01-03"]
    assert extract_values(load_content(text)) == {"Time Period": days, "Yield": [None, 1.5, 1.6]}


def test_text_rows_above_first_number_are_data(load_content):
    dataset = load_content("g,code\n" + "a,none yet\n" * 20 + "b,12\nb,13\n")
    assert (list(dataset.columns), dataset.row_count) == (["g", "code"], 22)


def test_detached_row_of_invalid_cells_does_not_start_table(load_content):
    assert load_content(TABLE.replace("Bath,-2,25", "\nBath,tbd,tbd")).row_count == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "El", 'line 6 ("El")'),
        (TABLE.replace("Bath", "Total"), '"Total", as on line 3'),
        (TABLE.replace("1.5,10", "tbd,soon"), "Line 2 was taken as labels"),
        ("x,y\n" + BODY, "one name short"),
        (BODY, "No header"),
    ],
)
def test_ambiguous_layout_produces_warning(load_content, text, message):
    assert message in load_content(text).read_report.warnings[0]


def test_read_report_lists_settings_and_skipped_lines(load_content):
    report = load_content("Towns\n\ntown;x\nA;1,5\nB;..\nC;2\nTotal;3,5\n").read_report
    assert report.build_display_rows() == [
        ("Format", "delimited text"),
        ("Separator", "semicolon"),
        ("Header line", "3"),
        ("Last line", "6"),
        ("Decimal", "comma"),
        ("Encoding", "utf-8"),
        ("Taken as missing", ".. × 1"),
        ("Skipped", "line 1: above the table"),
        ("Skipped", "line 7: a summary row"),
        ("Warning", 'Left out line 7 ("Total"), a summary row.'),
    ]


def test_resolved_options_reproduce_table(load_content):
    for text in LAYOUT_VARIANTS.values():
        options = load_content(text).read_report.resolved_options
        assert extract_values(load_content(text, **vars(options))) == EXPECTED_VALUES, text


def test_layout_options_override_detection(load_content):
    assert extract_values(load_content(TABLE, last_line=3))["y"] == [10, 25]
    assert extract_values(load_content(TABLE + "Total,33.5,83\n", last_line=6))["y"][-1] == 83
    assert extract_values(load_content(TABLE, header_line=2))["10"] == [25, 7, 41]
    assert extract_values(load_content(BODY, header_line=0))["column3"] == EXPECTED_VALUES["y"]
    assert extract_values(load_content(TABLE.replace(",", "~"), separator="~")) == EXPECTED_VALUES
    assert list(load_content("a,net\n,pay\n1,2\n3,5\n", header_rows=2).columns) == ["a", "net pay"]
    ragged_text = TABLE.replace("-2,25", "-2")
    assert extract_values(load_content(ragged_text, ragged="pad"))["y"] == [10, None, 7, 41]
    assert extract_values(load_content(ragged_text, ragged="skip"))["y"] == [10, 7, 41]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (HEADER, "no rows"),
        (TABLE.replace("Bath,", "Bath, Avon,"), "Line 3 .* 4 cells, not 3"),
        (TABLE.replace("Ayr,1.5", "Ayr,1,5"), "Line 2 .* 4 cells, not 3"),
        (TABLE.replace("-2,25", "25"), "Line 3 .* 2 cells, not 3"),
        ("x,y\n2,5,20\n1,5,30\n7,1,35\n", "Line 2 .* 3 cells, not 2"),
        (TABLE[:-4], "Line 5 .* truncated"),
        (TABLE + '"Ely,5', "line 6 is never closed"),
        pytest.param("1," * 100_001, "more than 100,000 cells", id="too many columns"),
        (bytes(range(256)) * 4, "binary"),
        (b"%PDF-1.4\n", "PDF"),
        (b"\x80\x04\x95\x00", "pickle"),
        ("<!DOCTYPE html><p>Not found", "HTML"),
    ],
)
def test_malformed_file_error_names_cause(load_content, content, message):
    with pytest.raises(InputError, match=message):
        load_content(content)


def test_decoding_error_has_line_number(load_content):
    with pytest.raises(InputError, match="Line 3 is not utf-8"):
        load_content(TABLE.replace("Bath", "Bäth").encode("cp1252"), encoding="utf-8")


def test_quote_that_encloses_rows_requires_quotes_option(load_content):
    text = TABLE.replace("Ayr", '"Ayr').replace("Cork", 'Cork"')
    with pytest.raises(InputError, match="line 2 encloses"):
        load_content(text)
    assert load_content(text, quotes="literal").row_count == 4
    assert load_content(text, quotes="enclose").row_count == 2
