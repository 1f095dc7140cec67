import bz2
import gzip
import lzma
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyreadstat
import pytest
import rdata

from tests.readers.support import (
    SAMPLE_CSV,
    SAMPLE_FRAME,
    SAMPLE_VALUES,
    build_zip_archive,
    extract_values,
)
from tui_spec.errors import InputError
from tui_spec.readers import file_formats
from tui_spec.readers.loading import load_dataset

R_FRAME = SAMPLE_FRAME.astype({"g": object, "n": "int32"})
WRITERS = {
    "gzip": lambda path: path.write_bytes(gzip.compress(SAMPLE_CSV)),
    "bzip2": lambda path: path.write_bytes(bz2.compress(SAMPLE_CSV)),
    "xz": lambda path: path.write_bytes(lzma.compress(SAMPLE_CSV)),
    "zstd": lambda path: path.write_bytes(pa.compress(SAMPLE_CSV, "zstd")),
    "zip": lambda path: path.write_bytes(build_zip_archive(readme="x", data=SAMPLE_CSV)),
    "parquet": SAMPLE_FRAME.to_parquet,
    "feather": SAMPLE_FRAME.to_feather,
    "jsonl": lambda path: SAMPLE_FRAME.to_json(path, orient="records", lines=True),
    "json": lambda path: SAMPLE_FRAME.to_json(path, orient="records"),
    "xlsx": lambda path: SAMPLE_FRAME.to_excel(path, index=False, engine="openpyxl"),
    "ods": lambda path: SAMPLE_FRAME.to_excel(path, index=False, engine="odf"),
    "stata 114": lambda path: SAMPLE_FRAME.to_stata(path, write_index=False, version=114),
    "stata 118": lambda path: SAMPLE_FRAME.to_stata(path, write_index=False, version=118),
    "spss": lambda path: pyreadstat.write_sav(SAMPLE_FRAME, path),
    "sas transport": lambda path: pyreadstat.write_xport(SAMPLE_FRAME, path),
    "rds": lambda path: rdata.write_rds(path, R_FRAME),
    "rda": lambda path: rdata.write_rda(path, {"other": np.arange(3.0), "d": R_FRAME}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_format_is_detected_by_content_not_extension(tmp_path, name):
    WRITERS[name](tmp_path / "data")
    (tmp_path / "data").rename(tmp_path / "wrong.csv")
    assert extract_values(load_dataset(tmp_path / "wrong.csv")) == SAMPLE_VALUES


@pytest.mark.parametrize("name", WRITERS)
def test_truncated_file_raises_input_error(tmp_path, load_content, name):
    WRITERS[name](tmp_path / "data")
    content = (tmp_path / "data").read_bytes()
    with pytest.raises(InputError, match=r"truncated|not a complete"):
        load_content(content[: len(content) * 4 // 5])


@pytest.mark.parametrize(
    "file_format", [*file_formats.FILE_FORMATS, file_formats.DEFAULT_FORMAT], ids=attrgetter("name")
)
def test_reader_path_resolves_to_function(file_format):
    assert callable(file_format.import_reader())
