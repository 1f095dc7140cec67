import runpy

import numpy as np
import pytest

from tests.readers.support import extract_values
from tui_spec.data.catalog import DATASETS_DIRECTORY, load_catalog
from tui_spec.readers.loading import load_dataset


@pytest.mark.parametrize("name", load_catalog())
def test_entry_matches_row_count_and_columns_of_its_file(name):
    entry, dataset = load_catalog()[name], load_dataset(name)
    assert (dataset.row_count, list(extract_values(dataset))) == (
        entry.row_count,
        list(entry.labels),
    )
    assert all(column.label and column.kind == "number" for column in dataset.columns.values())
    assert dataset.read_report.warnings == ()


def test_rebuild_script_reproduces_files_byte_for_byte(tmp_path):
    runpy.run_path(str(DATASETS_DIRECTORY / "rebuild.py"))["rebuild_datasets"](tmp_path)
    for entry in load_catalog().values():
        assert (tmp_path / entry.path.name).read_bytes() == entry.path.read_bytes()


@pytest.mark.parametrize(
    ("name", "outcome", "terms", "expected"),
    [
        ("edu_inc", "faminc", "he we", 0.04385),
        ("edu_inc", "faminc", "he", 0.06132),
        ("wage1", "wage", "educ exper tenure", 0.0920),
        ("wage2", "wage", "educ exper tenure married south urban black", 0.0654),
        ("wage2", "wage", "educ exper tenure married south urban black IQ", 0.0544),
        ("mlb1", "salary", "years gamesyr bavg hrunsyr rbisyr", 0.0689),
    ],
)
def test_first_slope_equals_published_estimate(name, outcome, terms, expected):
    columns = load_dataset(name).columns
    y = np.log(columns[outcome].values)
    x = np.column_stack([*(columns[term].values for term in terms.split()), np.ones(len(y))])
    assert np.linalg.lstsq(x, y)[0][0] == pytest.approx(expected, abs=5e-5)
