import pandas as pd
import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.study.opening import open_data_or_study


def test_data_file_is_loaded_with_read_options(csv_path):
    options = {"read": ReadOptions(last_line=21), "se": "hc1"}
    dataset, opened = open_data_or_study(csv_path, options, has_formula=True)
    assert (dataset.row_count, opened) == (20, None)


def test_dataframe_is_loaded_as_data(csv_path):
    dataset, opened = open_data_or_study(pd.read_csv(csv_path), {}, has_formula=False)
    assert (dataset.row_count, opened) == (40, None)


@pytest.mark.parametrize("options", [{}, {"read": ReadOptions()}])
def test_study_is_opened_with_its_dataset(fixture_directory, options):
    dataset, opened = open_data_or_study(
        fixture_directory / "version-1.study", options, has_formula=False
    )
    assert dataset is opened.dataset
    assert opened.study.model_count == 4


@pytest.mark.parametrize(
    ("options", "has_formula"),
    [({}, True), ({"se": "hc1"}, False), ({"read": ReadOptions(last_line=21)}, False)],
)
def test_study_with_formula_or_options_is_rejected(fixture_directory, options, has_formula):
    with pytest.raises(InputError, match=r"version-1\.study is a study"):
        open_data_or_study(fixture_directory / "version-1.study", options, has_formula=has_formula)
