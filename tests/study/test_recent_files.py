import subprocess
import sys

import pytest

from tui_spec.study.filesystem import get_state_directory
from tui_spec.study.recent_files import MAX_LISTED_FILES, add_recent_file, list_recent_files


def test_list_is_newest_first_deduplicated_and_omits_missing_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [tmp_path / f"{index}.csv" for index in range(MAX_LISTED_FILES + 3)]
    for path in paths:
        path.touch()
        add_recent_file(path.name)
    for name in ("0.csv", "-", "wage1", ".", "a\0"):
        add_recent_file(name)
    paths.pop().unlink()
    assert list_recent_files() == [paths[0], *reversed(paths)][:MAX_LISTED_FILES]


@pytest.mark.parametrize("content", [b"", b"\xff", b"{}", b'[1, null, "\\u0000"]'])
def test_corrupt_list_is_treated_as_empty(csv_path, content):
    (get_state_directory() / "recent.json").write_bytes(content)
    assert list_recent_files() == []
    add_recent_file(csv_path)
    assert list_recent_files() == [csv_path]


def test_unwritable_state_directory_is_ignored(csv_path, monkeypatch):
    monkeypatch.setenv("TUI_SPEC_STATE", str(csv_path / "state"))
    add_recent_file(csv_path)
    assert list_recent_files() == []


def test_recent_files_and_signature_do_not_import_numpy():
    imports = "import sys, tui_spec.study.recent_files, tui_spec.study.signature"
    subprocess.run(
        [sys.executable, "-c", f"{imports}; sys.exit('numpy' in sys.modules)"], check=True
    )
