import numpy as np

from tui_spec.data.column import ColumnSchema


def test_schema_formats_category_codes():
    column = ColumnSchema("region", kind="text", categories=["east", "west"])
    assert column.is_categorical
    assert [column.format_value(value) for value in (1, np.nan)] == ["west", ""]


def test_identifier_error_applies_to_values_beyond_exact_integer_range():
    column = ColumnSchema("id")
    assert "--text-columns id" in column.find_identifier_error(-(2.0**53))
    assert column.find_identifier_error(1) == column.find_identifier_error(np.inf) == ""
