"""The results that a page shows, which the study must count and disclose."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `dataclass` evaluates annotations, which would resolve a lazy import
    from tui_spec.model.results import Estimates
    from tui_spec.model.spec.model_spec import ModelSpec


@dataclass(frozen=True)
class DisplayedFit:
    """The estimates of the current model, which enter the history."""

    estimates: Estimates


@dataclass(frozen=True)
class DisplayedPreview:
    """A statistic of a model other than the current one. Each `spec` counts once."""

    spec: ModelSpec


@dataclass(frozen=True, eq=False)
class DisplayedSearch:
    """The result of a search. Each instance counts once, however many frames show it."""

    description: str


type DisplayedResult = DisplayedFit | DisplayedPreview | DisplayedSearch
