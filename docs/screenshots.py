"""Takes the screenshots in docs/images from the running explorer: python -m docs.screenshots"""

import html
import os
import re
import tempfile
from pathlib import Path

from tests.docs.key_blocks import REPOSITORY_ROOT, replay_key_blocks
from tests.tui.app_driver import AppDriver, run_explorer

FONTS = '"DejaVu Sans Mono", Menlo, Consolas'
CELL_WIDTH = 12.2
BRAILLE_RUN_PATTERN = re.compile(
    r'<text class="(\S+)" x="(\S+)" y="(\S+)"[^>]*>([^<]*[⠁-⣿][^<]*)</text>'
)


def split_braille_run(run: re.Match[str]) -> str:
    """Return `run` with an element for each character: fallback fonts have wider braille."""
    style, left, y, text = run.groups()
    return "".join(
        f'<text class="{style}" x="{float(left) + index * CELL_WIDTH:.1f}" y="{y}">'
        f"{character}</text>"
        for index, character in enumerate(html.unescape(text))
        if character.strip()
    )


def save_screenshot(screen: AppDriver, path: Path) -> None:
    """Write the screen to `path` as an SVG that needs no web font."""
    svg = re.sub(r"@font-face\s*{.*?}", "", screen.export_svg(), flags=re.DOTALL)
    svg = BRAILLE_RUN_PATTERN.sub(split_braille_run, svg.replace("Fira Code", FONTS))
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # librsvg strips leading spaces
    path.write_text(svg, encoding="utf-8")


def main() -> None:
    """Write the overview screenshots and those of the tutorial."""
    for name, size in (("wage1", (80, 24)), ("wage1-wide", (170, 46))):
        with run_explorer("wage1", size=size) as screen:
            save_screenshot(
                screen.toggle_terms("female"), REPOSITORY_ROOT / "docs" / "images" / f"{name}.svg"
            )
    for screen, expectation in replay_key_blocks(REPOSITORY_ROOT / "docs" / "tutorial.md"):
        for path in expectation.images:
            save_screenshot(screen, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state_directory:
        os.environ["TUI_SPEC_STATE"] = state_directory
        main()
