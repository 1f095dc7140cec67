"""The flags that commands share, generated from the declarations of the options."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any, Literal

from typer import Option

from tui_spec.data.read_options import ReadOptions
from tui_spec.model.spec.options import MODEL_OPTIONS, OptionMetadata

type CommandFunction = Callable[..., None]

FormatOption = Annotated[
    Literal["text", "json", "csv", "markdown", "latex", "html"],
    Option("--format", help="How to print the result."),
]
_REPEATABLE_FLAG_TYPE = list[str] | None


def add_analysis_options(command: CommandFunction) -> CommandFunction:
    """Return `command` with the model and reader flags, which it receives as `options`."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        read_options = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        options = {"read": ReadOptions(**read_options)}
        for name, (_, metadata) in MODEL_OPTIONS.items():
            # Defaults are omitted, because a study rejects every model option.
            if (value := arguments.pop(name)) != metadata.default:
                options[name] = value
        command(**arguments, options=options)

    declared_parameters = inspect.signature(command).parameters.values()
    parameters = [parameter for parameter in declared_parameters if parameter.name != "options"]
    parameters += _iterate_shared_parameters()
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def _iterate_shared_parameters() -> Iterator[inspect.Parameter]:
    for name, (value_type, metadata) in MODEL_OPTIONS.items():
        yield _build_parameter(name, value_type, metadata, "Model")
    for field in fields(ReadOptions):
        metadata = OptionMetadata(field.metadata["help"], is_repeatable=field.default == ())
        yield _build_parameter(field.name, field.type, metadata, "Reading the file")


def _build_parameter(
    name: str, value_type: Any, metadata: OptionMetadata, help_panel: str
) -> inspect.Parameter:
    option = Option(
        help=metadata.help,
        metavar=metadata.metavar,
        rich_help_panel=help_panel,
        autocompletion=(lambda: list(metadata.completions)) if metadata.completions else None,
    )
    flag_type = _REPEATABLE_FLAG_TYPE if metadata.is_repeatable else value_type
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=metadata.default,
        annotation=Annotated[flag_type, option],
    )
