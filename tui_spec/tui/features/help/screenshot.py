"""The command that saves the screen as an SVG image."""

from functools import partial
from itertools import count
from pathlib import Path

from tui_spec.errors import InputError
from tui_spec.study.filesystem import write_atomically
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext


def _save_screenshot(context: ViewContext, svg_text: str) -> None:
    """Write `svg_text` to a new file in the working directory. Raise InputError on failure."""
    for number in count(1):
        try:
            path = Path.cwd() / f"tui-spec-screenshot-{number}.svg"
            if path.exists(follow_symlinks=False):
                continue
            write_atomically(path, svg_text.encode(), replace=False)
        except FileExistsError:  # another process created `path` after the check
            continue
        except OSError as error:
            raise InputError(
                f"The screenshot could not be saved in the working directory: {error.strerror}."
            ) from None
        context.show_message(f"The screenshot is saved as {path}")
        return


SCREENSHOT_COMMAND = Command(
    "help.save_screenshot", "", "save a screenshot", "Save the screen as an SVG image.",
    lambda context: context.capture_screen(partial(_save_screenshot, context)),
    synonyms=("screenshot", "image", "picture", "svg", "capture", "graph export", "ggsave"),
)  # fmt: skip
