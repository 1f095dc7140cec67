"""The positional arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument

lazy from tui_spec.data.catalog import load_catalog

DATA_HELP = "A file, - for a pipe, or a bundled name such as wage1."


def complete_data_name(incomplete: str) -> list[str]:
    """Return the bundled datasets and working-directory entries that start with `incomplete`.

    For a path the result is empty, so that the shell applies its own path completion.
    """
    names = [*load_catalog()]
    if not incomplete.startswith((".", "~", "-")) and "/" not in incomplete:
        names += [f"{path.name}/" if path.is_dir() else path.name for path in Path().iterdir()]
    return [name for name in names if name.startswith(incomplete)]


DataArgument = Annotated[
    str, Argument(metavar="DATA", help=DATA_HELP, autocompletion=complete_data_name)
]
FormulaArgument = Annotated[
    str, Argument(metavar="FORMULA", help='Such as "log(wage) ~ educ + exper^2".')
]
