"""Programs that follow the released docs keep working."""

import json
from pathlib import Path

import pytest

from tests.golden.public_interface import EXTENSIBLE_SECTIONS, FIXED_SECTIONS

RELEASED = json.loads(Path(__file__).with_name("released.json").read_bytes())
# "key title" as released -> "key title" of the same command. The title is display text.
RETITLED_KEYS = {
    "c categories": "c dummy variables",
    "e errors": "e standard errors",
    "a absorb": "a absorb variable",
    "T time": "T time and panel",
    "* focus": "* variable of interest",
    "m select": "m mark for joint test",
    "= restrictions": "= test a hypothesis",
    "L lift": "L remove restriction",
    "H what would help": "H functional form",
    "X influential rows": "X influential observations",
    "3 Checks tab": "3 Diagnostics tab",
    "[ view before": "[ previous view",
    "shift+tab panel before": "shift+tab previous panel",
    "ctrl+p palette": "ctrl+p commands",
}


@pytest.mark.parametrize("section", EXTENSIBLE_SECTIONS)
def test_released_names_still_exist(section):
    actual = EXTENSIBLE_SECTIONS[section]()
    for group, expected_names in RELEASED[section].items():
        if section == "explorer keys":
            expected_names = [RETITLED_KEYS.get(name, name) for name in expected_names]
        assert set(expected_names) <= set(actual[group]), group


@pytest.mark.parametrize("section", FIXED_SECTIONS)
def test_released_values_are_unchanged(section):
    assert FIXED_SECTIONS[section]() == RELEASED[section]
