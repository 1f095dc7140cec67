"""Sample data and file writers for the reader tests."""

import io
import math
import zipfile

import openpyxl
import pandas as pd

SAMPLE_VALUES = {"g": ["a", "b", "a"], "x": [1.5, None, -3], "n": [7, 8, 2]}
SAMPLE_FRAME = pd.DataFrame(SAMPLE_VALUES)
SAMPLE_CSV = SAMPLE_FRAME.to_csv(index=False).encode()


def extract_values(dataset):
    """Assert that no column has a read error, and return lists by name, with None for missing."""
    assert [column.read_error for column in dataset.columns.values() if column.read_error] == []
    return {name: _convert_to_list(column) for name, column in dataset.columns.items()}


def _convert_to_list(column):
    if column.kind == "number":
        return [None if math.isnan(value) else value for value in column.values.tolist()]
    return [column.format_value(value) or None for value in column.values]


def build_zip_archive(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_workbook(path, cells):
    workbook = openpyxl.Workbook()
    for row in [["x", "v"], *enumerate(cells)]:
        workbook.active.append(row)
    workbook.save(path)
    return path
