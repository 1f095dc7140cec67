"""Classification of a labeled column's numbers as categories, quantities or non-response."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tui_spec.data.column import Column, format_exact_number
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import quote_argument
from tui_spec.text.sanitizing import normalize_text

_NONRESPONSE_LABEL = re.compile(
    r"^\W*(?:-?\d+\W+)?(?:dk|na|n/a|iap|niu|nr|rf|dk/na|dk/rf?|k\.? ?a\.?|ns/nc|nsp)\W*$"
    r"|\b(?:missing|refus(?:ed?|al)|unknown|inapplicable|non-?response|no (?:answer|response|reply)"
    r"|(?:do|does|did) ?n[o'’]?t (?:know|apply|answer)|can ?['’]?(?:no)?t (?:say|choose)"
    r"|not (?:applicable|asked|ascertained|answered|stated|known|reported|available|in universe)"
    r"|(?:valid|invalid|legitimate) skip|prefer not|declined to|non-?interview"
    r"|keine angabe|wei(?:ß|ss) nicht|trifft nicht zu|verweigert|ne sait pas|sans réponse"
    r"|no (?:sabe|contesta|responde)|não (?:sabe|respondeu)|non (?:sa|risponde)|weet niet)\b",
    re.IGNORECASE,
)
_SENTINEL_CODE = re.compile(r"9+[6-9]")
_TOP_CODE_LABEL = re.compile(r"\d|\b(more|over|above|older)\b", re.IGNORECASE)


def apply_value_labels(
    column: Column, declared_labels: Mapping[Any, str], options: ReadOptions
) -> Column:
    """Return `column` with `declared_labels`, and with non-response missing among quantities.

    The result is categorical if every value has a label and the labels are not quantities.
    """
    labels = {
        column.round_to_precision(float(code)): normalize_text(label)
        for code, label in declared_labels.items()
        if not isinstance(code, str)
    }
    missing_labels = {code: label for code, label in labels.items() if label in options.missing}
    column = replace(_set_codes_missing(column, missing_labels), value_labels=labels)
    if column.name in options.number_columns:
        return column
    observed_values = set(pd.unique(column.values[~np.isnan(column.values)]).tolist())
    nonresponse_labels = {
        code: labels[code]
        for code in observed_values & labels.keys()
        if _NONRESPONSE_LABEL.search(labels[code])
    }
    responses = observed_values - nonresponse_labels.keys()
    if observed_values <= labels.keys() and not observed_values <= {0, 1}:
        quantity_count = sum(
            labels[code].split(" ")[0] == format_exact_number(code) for code in responses
        )
        if 2 * quantity_count < len(responses):
            nonresponse_codes = tuple(sorted(nonresponse_labels))
            return replace(column, has_category_codes=True, nonresponse_codes=nonresponse_codes)
    if len(responses) < 2:  # 1 = "missing income" is an indicator, not a missing value
        return column
    column = _set_codes_missing(column, nonresponse_labels)
    error = column.read_error or _describe_outlying_codes(column, responses)
    return replace(column, read_error=error)


def _set_codes_missing(column: Column, labels: Mapping[float, str]) -> Column:
    counts = {label: int((column.values == code).sum()) for code, label in labels.items()}
    counts = {label: count for label, count in counts.items() if count}
    if not counts:
        return column
    values = np.where(np.isin(column.values, list(labels)), np.nan, column.values)
    marker_counts = {**column.missing_marker_counts, **counts}
    return replace(column, values=values, missing_marker_counts=marker_counts)


def _describe_outlying_codes(column: Column, observed_values: set[float]) -> str:
    """Return a read error if a labeled outlier, as -3 or 999, may be non-response, and else ""."""
    labels = column.value_labels
    candidates = {
        code
        for code in observed_values & labels.keys()
        if code < 0
        or (
            _SENTINEL_CODE.fullmatch(format_exact_number(code))
            and not _TOP_CODE_LABEL.search(labels[code])
        )
    }
    quantities = observed_values - candidates
    if not quantities or quantities <= labels.keys():
        return ""
    is_signed_scale = min(quantities) < 0 or -max(quantities) in candidates
    codes = [
        code
        for code in sorted(candidates)
        if (not is_signed_scale if code < 0 else code > max(quantities) + 2)
    ]
    if not codes:
        return ""
    code_list = ", ".join(f'{format_exact_number(code)} ("{labels[code]}")' for code in codes)
    flags = " ".join(f"--missing={quote_argument(labels[code])}" for code in codes)
    argument = quote_argument(column.name)
    return (
        f"`{column.name}` holds the labelled codes {code_list} among its quantities. Give {flags} "
        f"if they are non-response, or --number-columns {argument} if not."
    )
