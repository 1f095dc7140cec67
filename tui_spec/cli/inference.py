"""The `test` and `explain` commands."""

from typing import Annotated

from typer import Argument, Option

import tui_spec
from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import register_command
from tui_spec.cli.arguments import DataArgument, FormulaArgument
from tui_spec.cli.options import FormatOption, add_analysis_options
from tui_spec.cli.output import print_result


@register_command(
    epilog='Example: `tui-spec test wage1 "log(wage) ~ exper + tenure" "exper = tenure"`'
)
@add_analysis_options
def test(
    data: DataArgument,
    formula: FormulaArgument,
    restrictions: Annotated[
        list[str],
        Argument(
            metavar="RESTRICTION...",
            help='Such as "educ = exper", or "b2 + b3 = 1" with b1 the intercept. A bare term '
            'means zero. One inequality gives a one-sided test: "educ > 0" states H1, and '
            '"educ <= 0" states H0.',
        ),
    ],
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Test linear restrictions jointly, or a one-sided hypothesis."""
    print_result(tui_spec.test(data, formula, *restrictions, **options), format)


@register_command(
    epilog='Example: `tui-spec explain wage1 "wage ~ educ" "wage ~ educ + exper" --focus educ`'
)
@add_analysis_options
def explain(
    data: DataArgument,
    short: Annotated[str, Argument(metavar="SHORT", help="The formula with fewer terms.")],
    long: Annotated[str, Argument(metavar="LONG", help="The formula with more terms.")],
    focus: Annotated[
        str | None,
        Option(
            metavar="TERM", help="The variable of interest; by default the one that changes most."
        ),
    ] = None,
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Say why a coefficient differs between two models."""
    print_result(tui_spec.explain(data, short, long, focus, **options), format)
