"""Registers the commands and runs one, converting invalid input to a message and exit status 2."""

import sys
import warnings
from importlib import import_module

from tui_spec.cli.app import app
from tui_spec.cli.output import print_message
from tui_spec.errors import ExportWarning, InputError, ReadingWarning, is_out_of_memory

_ERROR_EXIT_STATUS = 2

# The import order is the order of the commands in --help.
for _module_name in ("estimation", "inference", "comparison", "specification_search", "exports"):
    import_module(f"tui_spec.cli.{_module_name}")


def _print_warning(message: Warning | str, *_: object, **__: object) -> None:
    print_message(str(message))


def run_cli(arguments: list[str]) -> None:
    """Run the command in `arguments`, and raise SystemExit with its exit status."""
    warnings.showwarning = _print_warning
    for category in (ReadingWarning, ExportWarning):
        warnings.simplefilter("always", category)
    try:
        app(arguments, prog_name="tui-spec")
    except InputError as error:
        message = str(error)
    except (MemoryError, OSError, RuntimeError, ImportError) as error:
        if not is_out_of_memory(error):
            raise
        message = (
            "There is not enough memory for this command. Use fewer observations or regressors."
        )
    # Printed outside the handler, where the traceback no longer keeps the arrays alive.
    print_message(message)
    sys.exit(_ERROR_EXIT_STATUS)
