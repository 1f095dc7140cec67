"""The catalog of bundled datasets: their paths and metadata."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
# The directory is inside the package in a wheel, and next to it in a checkout.
DATASETS_DIRECTORY = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "datasets").is_dir() else _PACKAGE_DIRECTORY.parent
) / "datasets"


@dataclass(frozen=True)
class CatalogEntry:
    """The metadata and the initial model of one bundled dataset."""

    name: str
    description: str
    credit: str
    row_count: int
    labels: Mapping[str, str]  # by column name, for every column, in file order
    units: Mapping[str, str]
    formula: str  # the initial model
    title: str = ""  # displayed in the header where `name` alone is misleading
    candidates: tuple[str, ...] = ()  # terms that are listed but initially not in the model
    aliases: Mapping[str, str] = field(default_factory=dict)  # terms by their textbook names
    purpose: Literal["causal", "prediction", ""] = ""
    focus: str = ""
    time: str = ""
    panel: str = ""

    @property
    def column_count(self) -> int:
        """The number of columns in the file."""
        return len(self.labels)

    @property
    def path(self) -> Path:
        """The path of the CSV file."""
        return DATASETS_DIRECTORY / f"{self.name}.csv"


@cache
def load_catalog() -> dict[str, CatalogEntry]:
    """Return the entries of the bundled datasets by name."""
    with (DATASETS_DIRECTORY / "catalogue.toml").open("rb") as file:
        return {name: _build_entry(name, table) for name, table in tomllib.load(file).items()}


def _build_entry(name: str, table: dict[str, Any]) -> CatalogEntry:
    columns: dict[str, list[str]] = table.pop("columns")  # each is [label] or [label, unit]
    return CatalogEntry(
        name=name,
        row_count=table.pop("rows"),
        labels={column: label for column, (label, *_) in columns.items()},
        units={column: metadata[1] for column, metadata in columns.items() if len(metadata) > 1},
        candidates=tuple(table.pop("candidates", ())),
        **table,
    )
