"""The entry point of the explorer. Importing it loads neither Textual nor a numerical library."""

import os
import sys
from typing import Unpack

from tui_spec.api.options import AnalysisOptions, DataInput, validate_options
from tui_spec.errors import InputError
lazy from tui_spec.controller.open_request import OpenRequest
lazy from tui_spec.tui.app.explorer_app import ExplorerApp
lazy from tui_spec.tui.bootstrap import create_app


def explore(
    data: DataInput | None = None, formula: str | None = None, **options: Unpack[AnalysisOptions]
) -> None:
    """Open the explorer on `data`: a DataFrame, a file, a saved study or a bundled dataset.

    Without `data` it opens the picker. `options` are those of `fit`. Raise InputError if there is
    no terminal, or if `data` cannot be read or `formula` cannot be fitted.
    """
    validate_options(options)
    _claim_terminal(is_piped=isinstance(data, str) and data == "-" and not os.isatty(0))
    if error := make_app(data, formula, **options).run():
        raise error


def make_app(
    data: DataInput | None = None, formula: str | None = None, **options: Unpack[AnalysisOptions]
) -> ExplorerApp:
    """Return the app that `explore` runs."""
    # Textual reads this on import. Its frame timer runs only while an update is waiting.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    return create_app(None if data is None else OpenRequest(data, formula, options))


def _claim_terminal(is_piped: bool) -> None:
    has_keyboard = is_piped or os.isatty(0)
    if not (has_keyboard and os.isatty(1) and os.isatty(2)) or os.environ.get("TERM") == "dumb":
        raise InputError(
            "The explorer needs a terminal, and there is none here. Over SSH, use ssh -t. "
            'To print a result instead, run tui-spec fit DATA "y ~ x".'
        )
    if is_piped:  # sys.stdin keeps the pipe, and descriptor 0 becomes the keyboard
        sys.stdin = os.fdopen(os.dup(0))
        keyboard = os.open("CONIN$" if sys.platform == "win32" else os.ttyname(1), os.O_RDWR)
        os.dup2(keyboard, 0)
        os.close(keyboard)
