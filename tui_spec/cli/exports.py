"""The `table`, `residuals`, `code` and `report` commands."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tui_spec.api.options import AnalysisOptions
from tui_spec.cli.app import register_command
from tui_spec.cli.arguments import DATA_HELP, complete_data_name
from tui_spec.cli.options import FormatOption, add_analysis_options
from tui_spec.errors import InputError
lazy from tui_spec.api import exports

SourceArgument = Annotated[
    str,
    Argument(
        metavar="DATA|STUDY",
        help=f"{DATA_HELP} Or a saved study.",
        autocompletion=complete_data_name,
    ),
]
OptionalFormulaArgument = Annotated[
    str | None, Argument(metavar="FORMULA", help="Left out for a study.")
]
OutputOption = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write to this file instead of printing."),
]
ReplaceOption = Annotated[bool, Option("--replace", help="Replace the file if it exists.")]


# NAME=TEXT, split at the first = outside backticks and parentheses.
_LABEL_PATTERN = r"(?s)(?:`(?P<quoted>[^`]+)`|(?P<unquoted>(?:\(.*?\)|[^=(])+))=(?P<label>.*)"


def _parse_output(output: str | None) -> str | None:
    """Return the path in `output`, or None for standard output."""
    return None if output == "-" else output


def _parse_labels(arguments: list[str]) -> dict[str, str]:
    """Return the labels in `arguments` by name. Raise InputError for bad syntax or a duplicate."""
    labels = {}
    for argument in arguments:
        if not (match := re.fullmatch(_LABEL_PATTERN, argument)):
            raise InputError(
                f'--label must be NAME=TEXT, such as educ="Schooling"; got {argument!r}.'
            )
        if (name := match["quoted"] or match["unquoted"].strip()) in labels:
            raise InputError(f"--label is given twice for {name}.")
        labels[name] = match["label"].strip()
    return labels


@register_command(
    epilog='Example: `tui-spec table wage1 "wage ~ educ" "wage ~ educ + exper" --stars '
    "--format latex`"
)
@add_analysis_options
def table(
    data: SourceArgument,
    formulas: Annotated[
        list[str] | None, Argument(metavar="FORMULA...", help="One for each model.")
    ] = None,
    format: FormatOption = "text",
    stars: Annotated[
        bool, Option("--stars", help="Add significance stars: p < 0.1, 0.05 and 0.01.")
    ] = False,
    labels: Annotated[bool, Option(help="Use the variables' labels in the file.")] = True,
    label: Annotated[
        list[str] | None, Option(metavar="NAME=TEXT", help="Label a column or a term.")
    ] = None,
    fold: Annotated[
        list[str] | None, Option(metavar="TERMS", help='Show these as one row: "exper + tenure".')
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="TERMS", help="Show all other terms as one row.")
    ] = None,
    current: Annotated[
        bool, Option("--current", help="A study's current model, in place of its pinned ones.")
    ] = False,
    output: OutputOption = None,
    replace: ReplaceOption = False,
    *,
    options: AnalysisOptions,
) -> None:
    """Print a regression table, for formulas or a study's pinned models."""
    text = exports.table(
        data,
        formulas or [],
        format=format,
        stars=stars,
        labels=labels,
        label=_parse_labels(label or []),
        fold=fold or (),
        keep=keep or (),
        current=current,
        output=_parse_output(output),
        replace=replace,
        **options,
    )
    if _parse_output(output) is None:
        print(text)


@register_command(epilog='Example: `tui-spec residuals wage1 "log(wage) ~ educ" -o residuals.csv`')
@add_analysis_options
def residuals(
    data: SourceArgument,
    formula: OptionalFormulaArgument = None,
    output: OutputOption = None,
    replace: ReplaceOption = False,
    *,
    options: AnalysisOptions,
) -> None:
    """Print each observation's fitted value and residual as CSV."""
    if _parse_output(output) is None:
        sys.stdout.write(exports.render_residual_csv(data, formula, options))
    else:
        exports.residuals(data, formula, output=output, replace=replace, **options)


@register_command(epilog='Example: `tui-spec code wage1 "log(wage) ~ educ" --se hc1 --language r`')
@add_analysis_options
def code(
    data: SourceArgument,
    formula: OptionalFormulaArgument = None,
    language: Annotated[
        Literal["python", "r", "stata"] | None,
        Option(case_sensitive=False, help="By default the output's suffix decides, or Python."),
    ] = None,
    output: OutputOption = None,
    replace: ReplaceOption = False,
    *,
    options: AnalysisOptions,
) -> None:
    """Print a script that reproduces a model in Python, R or Stata."""
    text = exports.code(
        data, formula, language=language, output=_parse_output(output), replace=replace, **options
    )
    if _parse_output(output) is None:
        print(text)


@register_command(epilog="Example: `tui-spec report wages.study`")
def report(
    study: Annotated[str, Argument(metavar="STUDY", help="A study that the explorer saved.")],
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="By default beside the study, or standard output if that is redirected.",
        ),
    ] = None,
    replace: ReplaceOption = False,
) -> None:
    """Write a study as one HTML page, with tables, plots, diagnostics and models tried."""
    if output is None and sys.stdout.isatty() and Path(study).name:
        output = str(Path(study).with_suffix(".html"))
    page = exports.report(study, _parse_output(output), replace=replace)
    print(page if _parse_output(output) is None else output)
