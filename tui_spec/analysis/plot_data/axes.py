"""Properties of a plot's horizontal axis that depend on its variable's type."""

from tui_spec.data.arrays import Floats
from tui_spec.data.dataset import Dataset
from tui_spec.formula.expression import Expr
from tui_spec.model.design.contrasts import format_levels

_MAX_LABELED_LEVELS = 40


def format_level_labels(factor: Expr, levels: Floats, dataset: Dataset) -> tuple[str, ...]:
    """Return the names of the `levels` of `factor`, or none if there are too many for an axis."""
    if len(levels) > _MAX_LABELED_LEVELS:
        return ()
    return tuple(format_levels(factor, levels, dataset))


def is_date_column(expression: Expr, dataset: Dataset) -> bool:
    """Return whether `expression` is an untransformed date column of `dataset`."""
    return expression.op == "name" and dataset.columns[expression.columns[0]].kind == "date"
