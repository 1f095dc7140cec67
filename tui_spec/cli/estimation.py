"""The `explore` and `fit` commands."""

from typing import Annotated

from typer import Argument

import tui_spec
from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import register_command
from tui_spec.cli.arguments import DATA_HELP, DataArgument, FormulaArgument, complete_data_name
from tui_spec.cli.options import FormatOption, add_analysis_options
from tui_spec.cli.output import print_result


@register_command(epilog='Example: `tui-spec wage1 "log(wage) ~ educ + exper"`')
@add_analysis_options
def explore(
    data: Annotated[
        str | None, Argument(metavar="DATA", help=DATA_HELP, autocompletion=complete_data_name)
    ] = None,
    formula: Annotated[str | None, Argument(metavar="FORMULA", help="The opening model.")] = None,
    *,
    options: AnalysisOptions,
) -> None:
    """Open the explorer. The word explore can be left out."""
    tui_spec.explore(data, formula, **options)


@register_command(epilog='Example: `tui-spec fit wage1 "log(wage) ~ educ" --where "female == 1"`')
@add_analysis_options
def fit(
    data: DataArgument,
    formula: FormulaArgument,
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Estimate one regression, and print its coefficients and diagnostic tests."""
    print_result(tui_spec.fit(data, formula, **options), format)
