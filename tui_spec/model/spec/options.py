"""The type, default and help text of each model option, for the API and the command line.

The command line imports this module at start-up, so it must not import NumPy or pandas.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, cast, get_args

CriteriaConvention = Literal["textbook", "total", "stata", "r"]
type TextArgument = str | Sequence[str]

HC_KINDS = ("hc0", "hc1", "hc2", "hc3")
DEFAULT_COVARIANCE_KIND = "classical"
DEFAULT_CRITERIA: CriteriaConvention = "textbook"
DEFAULT_LEVEL = 0.95


@dataclass(frozen=True)
class OptionMetadata:
    """The default of an option and the description of its command-line flag."""

    help: str
    metavar: str | None = None
    default: object = None
    is_repeatable: bool = False
    completions: tuple[str, ...] = ()


class SpecOptions(TypedDict, total=False):
    """The options that determine a `ModelSpec`."""

    where: Annotated[
        TextArgument | None,
        OptionMetadata(
            'Use only the observations where this holds: "educ >= 12". Repeat for more.',
            "EXPR",
            is_repeatable=True,
        ),
    ]
    weights: Annotated[
        str | None,
        OptionMetadata(
            'Weighted least squares. A weight is an inverse variance: "1/income".', "EXPR"
        ),
    ]
    se: Annotated[
        str,
        OptionMetadata(
            "Standard errors: classical (conventional), hc0 to hc3 (heteroskedasticity-robust), "
            "cluster:A or cluster:A,B (clustered), hac or hac:LAGS (Newey–West).",
            "KIND",
            default=DEFAULT_COVARIANCE_KIND,
            completions=("classical", *HC_KINDS, "cluster:", "hac"),
        ),
    ]
    time: Annotated[
        str | None,
        OptionMetadata("The time column, for lags and Newey–West standard errors.", "COLUMN"),
    ]
    panel: Annotated[str | None, OptionMetadata("The column of panel units.", "COLUMN")]
    step: Annotated[
        str | None,
        OptionMetadata(
            "One period: a number, year, quarter, month, week, day, or observed. "
            "Inferred if absent.",
            "STEP",
        ),
    ]
    restrict: Annotated[
        TextArgument | None,
        OptionMetadata(
            'Impose a restriction: "a + b = 1", or "b2 + b3 = 1" with b1 the intercept.',
            "EQUATION",
            is_repeatable=True,
        ),
    ]


class SettingsOptions(TypedDict, total=False):
    """The options that are fields of `AnalysisSettings`."""

    criteria: Annotated[
        CriteriaConvention,
        OptionMetadata(
            "The convention for AIC, BIC and HQ: textbook is per observation, total matches R's "
            "step(), stata matches Stata and gretl, and r matches R's AIC().",
            default=DEFAULT_CRITERIA,
        ),
    ]
    level: Annotated[
        float, OptionMetadata("The confidence level.", "FRACTION", default=DEFAULT_LEVEL)
    ]


class ModelOptions(SpecOptions, SettingsOptions, total=False):
    """Every model option, in the order that `--help` lists them."""


# The value type and the metadata of each option, by name.
MODEL_OPTIONS: dict[str, tuple[Any, OptionMetadata]] = {
    name: get_args(annotation) for name, annotation in ModelOptions.__annotations__.items()
}


def validate_option_names(options: Mapping[str, object], schema: type) -> None:
    """Raise TypeError if `options` has a key that the TypedDict `schema` does not declare."""
    if unknown_names := options.keys() - schema.__annotations__.keys():
        raise TypeError(
            f"Unknown option {min(unknown_names)!r}. "
            f"The options are {', '.join(schema.__annotations__)}."
        )


def resolve_options[T](options: Mapping[str, object], schema: type[T]) -> T:
    """Return every model option in the TypedDict `schema`, from `options` or else its default."""
    names = schema.__annotations__
    return cast(T, {name: options.get(name, MODEL_OPTIONS[name][1].default) for name in names})


def flatten_texts(*arguments: TextArgument | None) -> list[str]:
    """Return the strings in `arguments`, which are strings, sequences of strings or None."""
    texts: list[str] = []
    for argument in arguments:
        if isinstance(argument, str):
            texts.append(argument)
        elif argument is not None:
            texts.extend(argument)
    return texts
