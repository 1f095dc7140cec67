"""What the controller reports to its listeners. Listeners choose the wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tui_spec.errors import InputError


class ControllerEvent:
    """Base class of the events. All are delivered on the UI thread."""


class DatasetOpened(ControllerEvent):
    """The controller has started."""


class StateChanged(ControllerEvent):
    """The study has a new state, and its model is being fitted."""


class StudyEdited(ControllerEvent):
    """A note or a search was added to the study."""


class DisplayRecorded(ControllerEvent):
    """A model or a search that the screen already shows was added to the study."""


@dataclass(frozen=True)
class QueryFinished(ControllerEvent):
    """A query has a result. `is_required` says whether the last frame waited for it."""

    is_required: bool


class JobFinished(ControllerEvent):
    """A job has a result."""


class RestrictionsRemoved(ControllerEvent):
    """A change removed a term, and with it the restrictions on that term."""


@dataclass(frozen=True)
class ModelRejected(ControllerEvent):
    """The new model could not be fitted, and the state was rolled back."""

    error: InputError


@dataclass(frozen=True)
class DataChanged(ControllerEvent):
    """A study was opened on data that differs from the data that it was saved with."""

    warnings: Sequence[str]


@dataclass(frozen=True)
class ResumeOffered(ControllerEvent):
    """An automatic save of earlier work on this data exists."""

    summary: str


class StudyResumed(ControllerEvent):
    """A saved study was merged into the open one."""


@dataclass(frozen=True)
class AutosaveFailed(ControllerEvent):
    """The automatic save could not be written to `directory`."""

    reason: str
    directory: Path


class AutosaveRecovered(ControllerEvent):
    """The automatic save succeeded after a failure."""
