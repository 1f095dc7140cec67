"""The `compare` and `predict` commands."""

from typing import Annotated

from typer import Argument, Option

import tui_spec
from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import register_command
from tui_spec.cli.arguments import DataArgument, FormulaArgument
from tui_spec.cli.options import FormatOption, add_analysis_options
from tui_spec.cli.output import print_result


@register_command(epilog='Example: `tui-spec compare wage1 "wage ~ educ" "wage ~ educ + exper"`')
@add_analysis_options
def compare(
    data: DataArgument,
    formulas: Annotated[list[str], Argument(metavar="FORMULA...", help="One for each model.")],
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Compare models side by side, with information criteria on their common sample."""
    print_result(tui_spec.compare(data, formulas, **options), format)


@register_command(
    epilog='Example: `tui-spec predict wage1 "log(wage) ~ educ + exper" --at educ=16,exper=10`'
)
@add_analysis_options
def predict(
    data: DataArgument,
    formula: FormulaArgument,
    at: Annotated[
        list[str] | None,
        Option(metavar="VALUES", help="Raw values, such as educ=16,exper=10. Repeat for more."),
    ] = None,
    new: Annotated[
        str | None, Option(metavar="FILE", help="A table with a row for each prediction.")
    ] = None,
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Predict the outcome, with confidence and prediction intervals.

    With --time, lags come from the last observations.
    """
    print_result(tui_spec.predict(data, formula, at, new=new, **options), format)
