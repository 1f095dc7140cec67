"""A named collection of typed columns, with its origin."""

from collections.abc import Mapping
from dataclasses import dataclass

from tui_spec.data.catalog import CatalogEntry
from tui_spec.data.column import ColumnSchema
from tui_spec.data.data_source import DataSource
from tui_spec.data.read_report import ReadReport
from tui_spec.errors import find_name


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table from a file, a pipe, a DataFrame or the catalog. Only tasks read `source`."""

    name: str  # the display name: that of the file or of the bundled dataset
    source: DataSource
    location: str = ""  # an absolute path or a bundled name; empty for a pipe or a DataFrame
    catalog_entry: CatalogEntry | None = None  # set for a bundled dataset
    read_report: ReadReport | None = None

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return self.source.row_count

    @property
    def columns(self) -> Mapping[str, ColumnSchema]:
        """The schema of each column, in file order. A column may be parsed on first access."""
        return self.source.schema

    def find_column_name(self, text: str) -> str | None:
        """Return the name equal to `text`, else its only case-insensitive match, else None."""
        return find_name(text, self.columns)

    def suggest_encoding(self) -> str:
        """Return a hint for an unknown-name error if a non-Unicode encoding was detected, or ""."""
        report = self.read_report
        encoding = report and not report.options.encoding and report.resolved_options.encoding
        if not encoding or encoding.startswith("utf"):
            return ""
        return f" The file was read as {encoding}. If its accents look wrong, give its --encoding."
