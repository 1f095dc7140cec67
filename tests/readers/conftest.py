import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.delimited import reader
from tui_spec.readers.loading import load_dataset


@pytest.fixture(scope="session")
def load_content(tmp_path_factory):
    """Load text or bytes from a file whose extension does not indicate its format."""
    path = tmp_path_factory.mktemp("content") / "data.txt"

    def write_and_load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(path, ReadOptions(**options))

    return write_and_load


@pytest.fixture
def load_cells(load_content):
    """Load a dataset that has the row number in column `id`, and the quoted cells in `v`."""

    def load_quoted_cells(cells, separator="\t", **options):
        lines = [f'{index}{separator}"{cell}"' for index, cell in enumerate(cells)]
        return load_content("\n".join([f"id{separator}v", *lines]), **options)

    return load_quoted_cells


@pytest.fixture
def small_blocks(monkeypatch):
    """Lower the size thresholds, so that a file of a few hundred lines uses the block parser."""
    monkeypatch.setattr(reader, "MIN_HEAD_BYTES", 100)
    monkeypatch.setattr(reader, "BLOCK_BYTES", 700)
    monkeypatch.setattr(reader, "SMALL_BLOCK_BYTES", 100)
