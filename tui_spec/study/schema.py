"""The fields of the study file, format version 2.

Files of every version must remain readable, so no field is ever renamed or removed, and these types
depend on no other module. A new field needs a default and an increment of `VERSION`, so that an
older release rejects the file instead of dropping the field.
"""

import sys
from typing import Annotated, Literal

from msgspec import Meta, Struct

VERSION = 2

NonNegativeInt = Annotated[int, Meta(ge=0, le=2**53)]
PositiveInt = Annotated[int, Meta(ge=1, le=2**53)]
FiniteFloat = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class _SchemaStruct(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class SavedData(_SchemaStruct, frozen=True):
    """The dataset's source. With no path and no bundled name, it was a pipe or a DataFrame."""

    name: str
    rows: NonNegativeInt
    fingerprint: str
    bundled: str = ""
    relative: str = ""  # to the study's directory, with forward slashes
    absolute: str = ""
    read: dict[str, str | int | tuple[str, ...]] = {}  # the fields of ReadOptions that are set
    columns: dict[str, str] = {}  # the checksum of each column that a model uses


class SavedChecksum(_SchemaStruct, frozen=True):
    """Identifies the data that a model's summary and row numbers refer to."""

    rows: NonNegativeInt
    checksum: str
    stale: bool = False  # the checksum matches, but an earlier release computed the summary


class SavedModel(_SchemaStruct, frozen=True, kw_only=True):
    """A model specification as canonical texts."""

    outcome: str
    terms: tuple[str, ...] = ()
    intercept: bool = True
    absorbed: tuple[str, ...] = ()
    where: str = ""
    excluded: tuple[PositiveInt, ...] = ()  # row numbers from 1, as they are displayed
    locked_to: tuple[str, ...] = ()
    locked_effects: tuple[str, ...] = ()
    weights: str = ""
    time: str = ""
    panel: str = ""
    step: str = ""
    restrictions: tuple[str, ...] = ()
    errors: Literal["classical", "hc0", "hc1", "hc2", "hc3", "cluster", "hac"]
    clusters: Annotated[tuple[str, ...], Meta(max_length=2)] = ()
    lags: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    basis: SavedChecksum | None = None
    # The format version whose grammar the texts follow. An unresolved model is not migrated.
    version: Literal[1, 2] = 2

    def __post_init__(self) -> None:
        if (self.errors == "cluster") != bool(self.clusters):
            raise ValueError(
                f"`clusters` must be set if and only if `errors` is 'cluster'; got {self.errors!r}"
            )
        if self.lags is not None and self.errors != "hac":
            raise ValueError(f"`lags` requires that `errors` is 'hac'; got {self.errors!r}")

    @property
    def formula(self) -> str:
        """The text of the formula."""
        terms = " + ".join(self.terms if self.intercept else ("0", *self.terms)) or "1"
        return " | ".join(filter(None, (f"{self.outcome} ~ {terms}", " + ".join(self.absorbed))))


class SavedSummary(_SchemaStruct, frozen=True):
    """The statistics that the history displays without refitting a model."""

    nobs: PositiveInt
    parameters: NonNegativeInt
    sse: Annotated[float, Meta(ge=0, le=sys.float_info.max)] | None
    r2: FiniteFloat | None
    adj_r2: FiniteFloat | None
    # Estimate, standard error and p-value of each term that has one column.
    coefficients: dict[str, tuple[FiniteFloat | None, FiniteFloat | None, FiniteFloat | None]]
    sample: str = ""  # a hash of the set of rows; empty if the sample is all rows
    log_weights: FiniteFloat = 0.0


class SavedEntry(_SchemaStruct, frozen=True):
    """One entry of the history."""

    model: SavedModel
    note: str = ""
    summary: SavedSummary | None = None


class SavedSettings(_SchemaStruct, frozen=True, omit_defaults=False):
    """The analysis settings, which apply to every model."""

    level: Annotated[float, Meta(gt=0, lt=1)] = 0.95
    criteria: Literal["textbook", "total", "stata", "r"] = "textbook"
    purpose: Literal["", "causal", "prediction"] = ""
    focus: str = ""
    roles: dict[str, Literal["control", "proxy", "downstream"]] = {}


class StudyFile(_SchemaStruct, frozen=True):
    """The root object of the file."""

    tui_spec_study: PositiveInt  # the format version
    id: str  # equal in all saves of one study
    saved: Annotated[str, Meta(max_length=40)]  # ISO 8601, in UTC
    data: SavedData
    current: SavedModel
    continues: str = ""  # the `saved` of the last explicit save that this file descends from
    guessed: bool = False
    settings: SavedSettings = SavedSettings()
    candidates: tuple[str, ...] = ()
    pins: tuple[SavedModel, ...] = ()
    previews: NonNegativeInt = 0
    searches: tuple[str, ...] = ()
    history: tuple[SavedEntry, ...] = ()

    def list_models(self) -> list[SavedModel]:
        """Return the current model, the pinned models and the history's, with duplicates."""
        return [self.current, *self.pins, *(entry.model for entry in self.history)]
