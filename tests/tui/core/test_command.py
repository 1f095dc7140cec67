"""The command table, and the commands that views declare."""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest

from tui_spec import tui
from tui_spec.tui.bootstrap import load_features
from tui_spec.tui.core.command import Command, CommandReference, CommandTable, bind_enabled_commands
from tui_spec.tui.core.view import View


def make_command(command_id, keys="", **options):
    return Command(command_id, keys, command_id, "", print, **options)


def iterate_subclasses(base):
    for subclass in base.__subclasses__():
        yield subclass
        yield from iterate_subclasses(subclass)


@pytest.fixture(scope="module")
def view_commands():
    for module in pkgutil.walk_packages(tui.__path__, f"{tui.__name__}."):
        importlib.import_module(module.name)
    return [entry for view_type in iterate_subclasses(View) for entry in view_type.commands]


@pytest.mark.parametrize(("second", "duplicate"), [(("a", "z"), "id"), (("b", "y"), "key")])
def test_table_rejects_duplicates(second, duplicate):
    with pytest.raises(ValueError, match=duplicate):
        CommandTable([make_command("a", "x y"), make_command(*second)])


def test_binding_omits_disabled_commands():
    commands = [make_command("a"), make_command("b", is_enabled=lambda number: number > 1)]
    assert [bound.title for bound in bind_enabled_commands(commands, 1)] == ["a"]


def test_command_ids_are_unique_across_views_and_table(view_commands):
    commands = {entry for entry in view_commands if isinstance(entry, Command)}
    table = load_features().command_table
    ids = [command.id for command in (*commands, *table.global_commands, *table.dialog_commands)]
    assert len(ids) == len(set(ids))


def test_every_referenced_command_id_exists(view_commands):
    source = "".join(path.read_text("utf-8") for path in Path(tui.__file__).parent.rglob("*.py"))
    calls = re.findall(r"run_command\((.*)\)", source)
    ids = {command_id for call in calls for command_id in re.findall(r'"(\w+\.\w+)"', call)}
    ids |= {entry.id for entry in view_commands if isinstance(entry, CommandReference)}
    assert len(ids) > 10
    for command_id in ids:
        assert load_features().command_table.get_command(command_id)
