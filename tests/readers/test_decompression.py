import bz2
import gzip

import pytest

from tests.readers.support import (
    SAMPLE_CSV,
    SAMPLE_VALUES,
    build_zip_archive,
    extract_values,
)
from tui_spec.errors import InputError
from tui_spec.readers import decompression


def test_excessive_compression_ratio_raises_input_error(load_content, monkeypatch):
    monkeypatch.setattr(decompression, "SIZE_CHECK_THRESHOLD_BYTES", 1000)
    for content in (bz2.compress(b"0,0\n" * 200_000), build_zip_archive(data=b"0" * 2_000_000)):
        with pytest.raises(InputError, match="decompressed size exceeds"):
            load_content(content)


def test_nesting_beyond_maximum_depth_raises_input_error(load_content):
    content = SAMPLE_CSV
    for _ in range(decompression.MAX_NESTING_DEPTH):
        content = gzip.compress(content)
    assert extract_values(load_content(content)) == SAMPLE_VALUES
    with pytest.raises(InputError, match="nesting depth exceeds the maximum of 3"):
        load_content(gzip.compress(content))
