"""The record with which a language describes its code for one covariance type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tui_spec.export.codegen.base.variables import ModelVariables
from tui_spec.export.codegen.facts import CovarianceFacts

# Literal code, or a function that returns code and may define variables.
type Snippet = str | Callable[[ModelVariables, CovarianceFacts], str]


@dataclass(frozen=True, kw_only=True)
class CovarianceCode:
    """One covariance type's code for each estimation method, in one language.

    None means that the method does not follow the conventions of tui-spec for this type.
    """

    standard: Sequence[Snippet] | None  # for the standard least-squares routine
    fixed_effects: Sequence[Snippet] | None = None  # for the fixed-effects package
    meat: Sequence[Snippet]  # statements that compute `meat` from Q, e, n and df
    supports_weights: bool = True  # whether `standard` is also valid for a weighted model
    package: str = ""  # the library that `standard` requires
    command: str = ""  # replaces the standard routine
    setup: Sequence[Snippet] = ()  # statements that precede `command`
    requires_leverage: bool = False  # whether `meat` reads the variable `leverage`
