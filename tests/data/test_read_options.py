import subprocess
import sys

import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError


@pytest.mark.parametrize(
    "options",
    [
        {"separator": "ab"},
        {"decimal": "x"},
        {"decimal": ",", "thousands": "comma"},
        {"encoding": "zlib"},
        {"header_line": -1},
        {"date_order": "ydm"},
    ],
)
def test_invalid_value_raises_input_error(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_lists_and_empty_strings_are_normalized_for_equality():
    assert {ReadOptions(missing=["-9"], sheet="")} == {ReadOptions(missing=("-9",))}


def test_options_report_and_catalog_do_not_import_numpy():
    modules = "tui_spec.data.read_options, tui_spec.data.read_report, tui_spec.data.catalog"
    code = f"import sys, {modules}; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
