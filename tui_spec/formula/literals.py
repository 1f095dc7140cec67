"""Converts the literals that users write to the values that columns store."""

import re
from contextlib import suppress
from datetime import MAXYEAR, datetime, timedelta

import numpy as np

from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.data.dates import EPOCH
from tui_spec.errors import InputError, suggest_close_matches
from tui_spec.formula.expression import Expr, quote_name

_PERIOD_MONTHS = {"day": 0, "month": 1, "quarter": 3, "year": 12}
_MAX_SUGGESTION_CANDIDATES = 5_000


def encode_literal(literal: Expr, subject: Expr, dataset: Dataset) -> float:
    """Return `encode_value` of the quoted text `literal`, for the column `subject` of `dataset`."""
    return encode_value(dataset.columns[str(subject.value)], str(literal.value))


def encode_value(column: ColumnSchema, text: str) -> float:
    """Return the value that `column` stores for `text`: a category, label, date or number.

    Raise InputError if `text` is none of those, or labels several codes.
    """
    if column.kind == "date":
        return _parse_days(text)
    if column.kind == "text":
        labels = column.categories
        with suppress(ValueError):
            return float(labels.index(text))
    else:
        labels = list(column.value_labels.values())
        if labels.count(text) > 1:
            raise InputError(f"Several codes of {column.name} are labelled {text!r}: give a code.")
        if text in labels:
            return list(column.value_labels)[labels.index(text)]
        with suppress(ValueError):
            if np.isfinite(float(text)):
                return float(text)
        if not labels:
            raise InputError(f"{quote_name(column.name)} holds numbers, and {text!r} is not one.")
    suggestion = suggest_close_matches(text, labels[:_MAX_SUGGESTION_CANDIDATES])
    raise InputError(f"{quote_name(column.name)} has no category {text!r}.{suggestion}")


def get_constant_value(literal: Expr) -> float:
    """Return the value of `literal` if it is a number, perhaps negated; otherwise NaN."""
    if literal.op == "neg":
        return -get_constant_value(literal.args[0])
    return float(literal.value) if literal.op == "number" else np.nan


def get_next_period(text: str, column: ColumnSchema) -> str | None:
    """Return the period after `text`, or None unless it can contain several dates of `column`."""
    start, month_count = _parse_period(text.strip()) or (0, 0)
    year, month = divmod(start + month_count, 12)
    if month_count <= _PERIOD_MONTHS[column.period] or year > MAXYEAR:
        return None
    return f"{year:04}" + {12: "", 3: f"Q{month // 3 + 1}", 1: f"-{month + 1:02}"}[month_count]


def _parse_period(text: str) -> tuple[int, int] | None:
    """Return the first month, counted from year 0, and the length of a year, quarter or month."""
    if not (match := re.fullmatch(r"(\d{4})(?:-?Q([1-4])|[-M](0?[1-9]|1[0-2]))?", text.upper())):
        return None
    year, quarter, month = match.groups()
    month_count = 3 if quarter else 1 if month else 12
    return int(year) * 12 + (int(quarter or month or 1) - 1) * month_count, month_count


def _parse_days(text: str) -> float:
    iso_text = text.strip().upper()
    if period := _parse_period(iso_text):
        iso_text = f"{period[0] // 12:04}-{period[0] % 12 + 1:02}-01"
    try:
        return (datetime.fromisoformat(iso_text).replace(tzinfo=None) - EPOCH) / timedelta(days=1)
    except ValueError:
        raise InputError(f"{text!r} is not a date such as 2001-03-31, 2001-03 or 2001Q1.") from None
