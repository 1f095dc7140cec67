"""The commands, code, key sequences and links in the documentation are valid."""

import re
import shlex

import pytest

from tests.docs.key_blocks import REPOSITORY_ROOT, replay_key_blocks
from tests.tui.app_driver import run_explorer
from tui_spec.cli.runner import run_cli

PAGES = [
    REPOSITORY_ROOT / "README.md",
    REPOSITORY_ROOT / "CHANGELOG.md",
    *sorted((REPOSITORY_ROOT / "docs").glob("*.md")),
]


def read_page(page):
    return page.read_text(encoding="utf-8")


def find_code_blocks(language):
    pattern = re.compile(f"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in PAGES for block in pattern.findall(read_page(page))]


@pytest.mark.parametrize(
    "line", [line for block in find_code_blocks("sh") for line in block.splitlines()]
)
def test_documented_command_succeeds_with_output(line, tmp_path, monkeypatch, capsys):
    program, *arguments = shlex.split(line)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as exit_info:
        run_cli(arguments)
    assert (program, exit_info.value.code) == ("tui-spec", 0)
    assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "block", find_code_blocks("python"), ids=lambda block: block.splitlines()[-1][:40]
)
def test_documented_python_runs_with_empty_stderr(block, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(block, {})
    assert not capsys.readouterr().err


def test_tutorial_values_appear_on_screen():
    for driver, expectation in replay_key_blocks(REPOSITORY_ROOT / "docs" / "tutorial.md"):
        assert expectation.bold_texts
        for text in expectation.bold_texts:
            assert driver.find_line(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", read_page(page)):
        target = page.parent / path
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", read_page(target), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_single_character_key_is_documented():
    manual = "".join(map(read_page, PAGES))
    with run_explorer("wage1") as driver:
        keys = {key for key, _ in driver.list_global_keys()}
    assert not [key for key in keys if len(key) == 1 and f"`{key}`" not in manual]
