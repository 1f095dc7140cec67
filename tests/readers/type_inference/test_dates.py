import pytest

from tests.readers.support import extract_values


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("2001", "2001"), ("200103", "2001-03"), ("20010331", "2001-03-31"), ("36981", "2001-03-31")],
)
def test_date_columns_option_converts_numbers_to_dates(load_cells, cell, expected):
    dataset = load_cells([cell, "", cell], date_columns=["v"])
    assert extract_values(dataset)["v"] == [expected, None, expected]


def test_serial_numbers_in_column_named_date_have_read_error(load_content):
    text = "Sale date,update,y\n36981,36981,1\n36982,36982,2\n"
    columns = load_content(text).columns
    assert '--date-columns "Sale date"' in columns["Sale date"].read_error
    assert not columns["update"].read_error
    dataset = load_content(text, date_columns=["Sale date"])
    assert extract_values(dataset)["Sale date"][0] == "2001-03-31"
    assert extract_values(load_content(text, number_columns=["Sale date"]))["Sale date"][0] == 36981


def test_invalid_numeric_date_is_named_in_read_error(load_cells):
    assert "200113" in load_cells(["200112", "200113"], date_columns=["v"]).columns["v"].read_error


def test_dates_are_stored_as_days_since_1970(load_cells):
    assert load_cells(["1970-01-02", "1969-12-31"]).columns["v"].values.tolist() == [1, -1]
