import gzip
import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from tests.readers.support import SAMPLE_CSV, SAMPLE_VALUES, extract_values
from tui_spec.errors import InputError
from tui_spec.readers.loading import load_dataset


def test_file_takes_precedence_over_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_dataset("food.csv").catalog_entry.title == "Engel 1857"
    (tmp_path / "food.csv").write_text("a,b\n1,2\n")
    assert (load_dataset("food.csv").catalog_entry, load_dataset("food.csv").row_count) == (None, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("wage11", "Did you mean wage1"),
        ("https://example.invalid/a.csv", "Download"),
        (".", "directory"),
    ],
)
def test_nonexistent_path_url_or_directory_raises_input_error(data, message):
    with pytest.raises(InputError, match=message):
        load_dataset(data)


def test_compressed_standard_input_is_read():
    code = (
        "from tui_spec.readers.loading import load_dataset; "
        "print(load_dataset('-').columns['n'].values.sum())"
    )
    process = subprocess.run(
        [sys.executable, "-c", code], input=gzip.compress(SAMPLE_CSV), capture_output=True
    )
    assert process.stdout.strip() == b"17.0"


def test_named_pipe_is_read_and_has_no_location(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[SAMPLE_CSV], daemon=True).start()
    dataset = load_dataset(tmp_path / "pipe")
    assert (extract_values(dataset), dataset.location) == (SAMPLE_VALUES, "")


def test_downloaded_files_reproduce_r_coefficients(shared):
    for case in json.loads((shared / "cases" / "files.json").read_text()):
        _, path, formula = case["args"]
        columns = load_dataset(shared / path).columns
        names = [name.strip("`") for name in formula.replace(" ~ ", " + ").split(" + ")]
        data = np.column_stack([columns[name].values for name in names])
        data = data[~np.isnan(data).any(axis=1)]
        y, x = data[:, 0], data[:, 1:]
        slopes = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0]
        expected = [row["estimate"] for row in case["expect"]["coefficients"][1:]]
        assert (len(y), slopes) == (case["expect"]["nobs"], pytest.approx(expected, rel=1e-7))
