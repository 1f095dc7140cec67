"""The `search` and `curve` commands."""

from typing import Annotated, Literal

from typer import Exit, Option

import tui_spec
from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import register_command
from tui_spec.cli.arguments import DataArgument, FormulaArgument
from tui_spec.cli.options import FormatOption, add_analysis_options
from tui_spec.cli.output import print_result, show_progress_bar

_INTERRUPTED_EXIT_STATUS = 130

KeepOption = Annotated[
    list[str] | None, Option(metavar="TERM", help="A term that every model has. Repeat for more.")
]


@register_command(
    epilog='Example: `tui-spec search wage1 "log(wage) ~ educ + exper + tenure + female"`'
)
@add_analysis_options
def search(
    data: DataArgument,
    formula: FormulaArgument,
    by: Annotated[
        Literal["aic", "bic", "hq", "adj_r2"], Option(help="The model selection criterion.")
    ] = "bic",
    keep: KeepOption = None,
    top: Annotated[int, Option(metavar="N", help="How many subsets to list.")] = 10,
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Find the best subsets of a formula's terms, exactly."""
    with show_progress_bar("Searching (Ctrl+C gives the best so far)") as progress:
        result = tui_spec.search(
            data, formula, by=by, keep=keep or (), top=top, progress=progress, **options
        )
    print_result(result, format)
    if not result.is_exact:
        raise Exit(_INTERRUPTED_EXIT_STATUS)


@register_command(
    epilog='Example: `tui-spec curve wage1 "log(wage) ~ female + educ + exper" --focus female`'
)
@add_analysis_options
def curve(
    data: DataArgument,
    formula: FormulaArgument,
    focus: Annotated[str, Option(metavar="TERM", help="The variable of interest.")],
    keep: KeepOption = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Fit only this many subsets, drawn at random.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The random seed for --sample.")] = 0,
    format: FormatOption = "text",
    *,
    options: AnalysisOptions,
) -> None:
    """Estimate one coefficient with every subset of the controls: a specification curve."""
    with show_progress_bar("Fitting (--sample N fits fewer)") as progress:
        result = tui_spec.curve(
            data,
            formula,
            focus=focus,
            keep=keep or (),
            sample=sample,
            seed=seed,
            progress=progress,
            **options,
        )
    print_result(result, format)
