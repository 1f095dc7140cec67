"""The limits on a model's size and values."""

from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError

# Between these and their reciprocals, a squared score stays within the range of float64.
MAX_MAGNITUDE, MAX_WEIGHT = 1e50, 1e30
MAX_DENSE_CELLS = 400_000_000  # or twice the data's cells, if that is more


def check_magnitude(magnitude: float, name: str, limit: float = MAX_MAGNITUDE) -> None:
    """Raise InputError unless `magnitude`, of `name`, is zero or between 1/`limit` and `limit`."""
    if not (magnitude == 0 or 1 / limit < magnitude < limit):
        raise InputError(
            f"The values of {name} are too {'small' if magnitude < 1 else 'large'} to compute "
            f"with: the limits are {1 / limit:g} and {limit:g}. "
            "Rescale with I(...), or filter those observations out."
        )


def check_identifiers(column: ColumnSchema, magnitude: float) -> None:
    """Raise InputError if `column`, with values up to `magnitude`, may have merged identifiers."""
    if message := column.identifier_error or column.find_identifier_error(magnitude):
        raise InputError(message)


def check_cell_count(column_count: int, row_count: int, subject: str, dataset: Dataset) -> None:
    """Raise InputError, naming `subject`, if `column_count` × `row_count` exceeds the limit."""
    limit = max(MAX_DENSE_CELLS, 2 * dataset.row_count * len(dataset.columns))
    if column_count * row_count > limit:
        raise InputError(
            f"{subject} needs {column_count:,} columns of {row_count:,} observations in memory, "
            f"past the limit of {limit:,} cells. "
            "Use fixed effects for variables with many levels: put them after |."
        )
