"""Parses and replays the ```keys blocks of the docs.

A block contains a `tui-spec` command, which starts the explorer, or keys for the running explorer.
The text up to the next block quotes screen values in bold, and may include a screenshot.
"""

import re
import shlex
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.tui.app_driver import run_explorer

REPOSITORY_ROOT = Path(__file__).parents[2]
TERMINAL_SIZE = (110, 34)
_KEY_NAMES = {
    "Enter": "enter",
    "Space": "space",
    "Esc": "escape",
    "Home": "home",
    "Ctrl+U": "ctrl+u",
}
_KEY_NAMES |= {"↓": "down", "→": "right"}


@dataclass
class BlockExpectation:
    bold_texts: list[str]
    images: list[Path]


def replay_key_blocks(page):
    """Yield the app driver and a `BlockExpectation` after each block of `page`."""
    with ExitStack() as stack:
        for section in page.read_text(encoding="utf-8").split("```keys\n")[1:]:
            block, prose = section.split("```", 1)
            for line in block.splitlines():
                if line.startswith("tui-spec "):
                    stack.close()
                    driver = stack.enter_context(
                        run_explorer(*shlex.split(line)[1:], size=TERMINAL_SIZE)
                    )
                else:
                    driver.press(*(_KEY_NAMES.get(word, [word]) for word in line.split()))
            images = [page.parent / name for name in re.findall(r"!\[.*\]\((.+)\)", prose)]
            yield driver, BlockExpectation(re.findall(r"\*\*(.+?)\*\*", prose), images)
