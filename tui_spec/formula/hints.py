"""Sentences that are appended to a binding error to suggest the intended syntax."""

import re
from collections.abc import Iterable

from tui_spec.data.dataset import Dataset
from tui_spec.formula.expression import quote_name

_STATA_OPERATOR_PATTERN = re.compile(r"(L|D|F|i|ib|c)([0-9]*)\.(.+)", re.IGNORECASE)


def suggest_backticks(texts: Iterable[str], dataset: Dataset) -> str:
    """Return a hint to quote the first of `texts` that is a column name, or "" if none is."""
    hints = (f" For the column, write `{text}`." for text in texts if text in dataset.columns)
    return next(hints, "")


def suggest_stata_equivalent(text: str, dataset: Dataset) -> str:
    """Return a hint that translates `text`, such as `L.x`, or "" if it has no Stata operator.

    This takes priority over the closest column name, `x`, which would be a different model.
    """
    match = _STATA_OPERATOR_PATTERN.fullmatch(text)
    if not (match and (column_name := dataset.find_column_name(match[3]))):
        return ""
    variable = quote_name(column_name)
    match match[1].lower(), match[2]:
        case "l", period_count:
            equivalent = f"lag({variable}, {period_count})" if period_count else f"lag({variable})"
        case "d", "" | "1":
            equivalent = f"diff({variable})"
        case "i", "":
            equivalent = f"C({variable})"
        case "ib", base if base:
            equivalent = f"C({variable}, base={base})"
        case "c", "":
            is_categorical = dataset.columns[column_name].is_categorical
            equivalent = f"num({variable})" if is_categorical else variable
        case _:
            return " This Stata operator is not supported."
    return f" Stata's {text} is written {equivalent}."
