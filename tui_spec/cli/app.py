"""The Typer application, with its default command and its check for repeated options."""

from collections import Counter
from functools import partial
from typing import Annotated, Any, override
lazy from importlib.metadata import version

from typer import Exit, Option, Typer
from typer.core import TyperCommand, TyperGroup

from tui_spec.errors import InputError


class _DefaultCommandGroup(TyperGroup):
    """A command group that runs `explore` if the first argument is not a command or an option."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse `args`, with `explore` prepended if they name no command."""
        flags = (flag for parameter in self.get_params(ctx) for flag in parameter.opts)
        reserved_names = {*self.commands, *flags}
        is_default_command = args[0] not in reserved_names if args else not ctx.resilient_parsing
        return super().parse_args(ctx, ["explore", *args] if is_default_command else args)

    @override
    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        """Return the command names and data names that complete `incomplete`."""
        command_completions = super().shell_complete(ctx, incomplete)
        data_parameter = self.commands["explore"].params[0]
        return command_completions + data_parameter.shell_complete(ctx, incomplete)


class _SingleValueCommand(TyperCommand):
    """A command that rejects a repeated single-value option. Typer would keep the last value."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse `args`. Raise InputError if they repeat an option that takes one value."""
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        for parameter, occurrence_count in Counter(parameters).items():
            is_repeatable = parameter.multiple or ctx.resilient_parsing
            is_switch = getattr(parameter, "is_flag", False) and not parameter.secondary_opts
            if occurrence_count > 1 and not (is_repeatable or is_switch):
                flags = "/".join([*parameter.opts, *parameter.secondary_opts])
                hint = " Two-way clusters are written cluster:A,B." if flags == "--se" else ""
                raise InputError(
                    f"{flags} takes one value, but is given {occurrence_count} times.{hint}"
                )
        return super().parse_args(ctx, args)


app = Typer(
    cls=_DefaultCommandGroup,
    help="""Explore regression specifications in the terminal.

`tui-spec` alone opens a picker, and `tui-spec DATA [FORMULA]` opens the explorer.""",
    epilog="""Examples:

* `tui-spec food.csv`
* `tui-spec wage1 "log(wage) ~ educ + exper + exper^2"`
* `tui-spec fit wage1 "log(wage) ~ educ" --se hc1 --format json`""",
    rich_markup_mode="markdown",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
register_command = partial(app.command, cls=_SingleValueCommand)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"tui-spec {version('tui-spec')}")
        raise Exit


@app.callback()
def _add_global_options(
    _: Annotated[
        bool,
        Option("--version", help="Print the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass
