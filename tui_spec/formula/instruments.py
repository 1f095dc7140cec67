"""Rejects instrumental-variable syntax that would otherwise parse as a different model."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tui_spec.data.dataset import Dataset
from tui_spec.formula.binding import get_column
from tui_spec.formula.column_values import has_fractional_value, list_expression_values
from tui_spec.formula.expansion import Factors
from tui_spec.formula.expression import Expr
from tui_spec.formula.grammar import FormulaError

_INSTRUMENT_HINT = (
    "An instrument z for d is written y ~ x | d ~ z, as in fixest; this version cannot estimate it."
)
_QUOTED_PATTERN = re.compile(r"""`[^`]*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
# A second ~, as fixest and linearmodels have, or Stata's (d = z) outside any function call.
_INSTRUMENT_PATTERN = re.compile(r"~[^~]*?(?:(~)|(?<![\w.(])\([\w.\s+*:#]+(=)\s*[^\W\d])")
_SPACING_TOLERANCE = 0.05  # months written as 2001.083 and 2001.167 differ by 1%


@contextmanager
def recognize_instrument_syntax(text: str) -> Iterator[None]:
    """Replace a FormulaError with one about instruments, if `text` uses instrument syntax."""
    try:
        yield
    except FormulaError:
        masked_text = _QUOTED_PATTERN.sub(lambda match: "_" * len(match[0]), text)
        if match := _INSTRUMENT_PATTERN.search(masked_text):
            message = f"This specifies instrumental variables. {_INSTRUMENT_HINT}"
            raise FormulaError(message, match.start(match.lastindex or 0)) from None
        raise


def check_fixed_effects(
    terms: Sequence[Factors],
    effects: Sequence[Factors],
    dataset: Dataset,
    exempt_variables: Collection[Expr],
) -> None:
    """Raise FormulaError if `effects` look like the instrument list of ivreg's `y ~ d + x | z + x`.

    `exempt_variables` are known to define groups, such as the time column.
    """
    effect_keys = {frozenset(factor.inner for factor in factors) for factors in effects}
    term_keys = [frozenset(factor.inner for factor in factors) for factors in terms]
    interacted_variables = {factor for key in term_keys if key not in effect_keys for factor in key}
    for factor in (factor for factors in effects for factor in factors):
        variable, position = factor.inner, factor.inner.position
        if variable in exempt_variables:
            continue
        key = frozenset([variable])
        if key in term_keys and key in effect_keys and variable not in interacted_variables:
            raise FormulaError(
                f"{variable} is on both sides of |, as in ivreg, but here the terms after | are "
                f"fixed effects. For a fixed effect, remove {variable} before the |. "
                f"{_INSTRUMENT_HINT}",
                position,
            )
        column = get_column(variable, dataset)
        if column and column.identifier_error:
            raise FormulaError(column.identifier_error, position)
        if not factor.is_categorical and _is_continuous(variable, dataset):
            raise FormulaError(
                f"{variable} has unevenly spaced fractional values, and after | each would get a "
                f"fixed effect. If that is intended, write C({variable}). {_INSTRUMENT_HINT}",
                position,
            )


def _is_continuous(variable: Expr, dataset: Dataset) -> bool:
    """Return whether `variable` has fractional values that are not evenly spaced."""
    column = get_column(variable, dataset)
    if column and column.kind == "date":
        return False
    if not has_fractional_value(variable, dataset):
        return False
    gaps = np.diff(list_expression_values(variable, dataset))
    return len(gaps) > 1 and bool(np.ptp(gaps) > _SPACING_TOLERANCE * gaps.min())
