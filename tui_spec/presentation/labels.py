"""Substitution of variable labels into term names: `log(pay per hour)` for `log(wage)`."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from tui_spec.data.dataset import Dataset
from tui_spec.formula.expression import IDENTIFIER_PATTERN, INTERCEPT

_STRING_LITERAL = r'"(?:[^"\\]|\\.)*"'
_IDENTIFIER = IDENTIFIER_PATTERN.pattern
# String literals, function names and numbers are tokens so that they are never taken for columns.
_TOKEN = re.compile(
    rf"(?P<level>\[(?:{_STRING_LITERAL}|[^\]]*)\])"
    rf"|{_STRING_LITERAL}"
    r"|`(?P<quoted_name>(?:[^`]|``)*)`"
    rf"|{_IDENTIFIER}\("
    rf"|(?P<name>{_IDENTIFIER})"
    r"|\^[23](?![\d.e])|:"
    r"|\d[\w.]*"
)
_OPERATOR_SYMBOLS = {"^2": "²", "^3": "³", ":": " × "}


def get_column_labels(dataset: Dataset, columns: Iterable[str]) -> dict[str, str]:
    """Return the label in `dataset` of each of `columns`, with the name added to duplicates."""
    labels = {name: dataset.columns[name].label or name for name in columns}
    label_counts = Counter(labels.values())
    return {
        name: label if label_counts[label] == 1 or label == name else f"{label} ({name})"
        for name, label in labels.items()
    }


def apply_labels(name: str, labels: Mapping[str, str]) -> str:
    """Return the entry of `labels` for `name`, or else `name` with its columns' labels."""
    if name in labels or name == INTERCEPT:
        return labels.get(name, name)

    def replace_token(token: re.Match[str]) -> str:
        if token["quoted_name"] is not None or token["name"]:
            column = token["name"] or token["quoted_name"].replace("``", "`")
            return labels.get(column, column)
        if not labels:
            return token[0]
        return f" {token[0]}" if token["level"] else _OPERATOR_SYMBOLS.get(token[0], token[0])

    return _TOKEN.sub(replace_token, name)
