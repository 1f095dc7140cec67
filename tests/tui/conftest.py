import pytest

from tests.tui.support import read_bundled_frame


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def wage_frame(working_directory):
    """The contents of wages.csv, which is written to the working directory."""
    frame = read_bundled_frame("wage1")[["wage", "educ", "exper", "tenure", "female"]]
    frame.to_csv("wages.csv", index=False)
    return frame


@pytest.fixture
def get_textbook_path(shared):
    return lambda name: shared / "data" / "textbook" / f"{name}.csv"
