"""Linear restrictions as the matrices of Rβ = r."""

from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError, suggest_close_matches
from tui_spec.formula.expression import INTERCEPT
from tui_spec.formula.restrictions import (
    MAX_RESTRICTIONS,
    CoefficientReference,
    Restriction,
    is_term_reference,
)
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.linalg.rank import find_independent_columns

_REDUNDANCY_TOLERANCE = 1e-10
_MAX_LISTED_NAME_COUNT = 12


class RestrictionError(InputError):
    """An error in `restriction` that only the model or the other restrictions reveal."""

    def __init__(self, message: str, restriction: Restriction) -> None:
        super().__init__(message)
        self.restriction = restriction


def number_coefficients(design: DesignMatrix) -> dict[int, CoefficientReference]:
    """Return the coefficients by number: 1 is the intercept, if any, and the slopes start at 2.

    The numbers end before the first dropped column, after which counting in the formula and
    counting in the coefficient table would disagree.
    """
    info, estimated_columns = design.info, set(design.estimated_columns)
    references: dict[int, CoefficientReference] = {1: (INTERCEPT,)} if info.has_intercept else {}
    slope_counts = (coding.width for coding in takewhile(attrgetter("width"), info.codings))
    start = int(info.has_intercept)
    columns = takewhile(estimated_columns.__contains__, range(start, start + sum(slope_counts)))
    for number, column in enumerate(columns, 2):
        references[number] = info.regressors[column].reference
    return references


def find_numbered_coefficient(number: int, design: DesignMatrix) -> CoefficientReference:
    """Return coefficient `number` of `number_coefficients`. Raise InputError if there is none."""
    references = number_coefficients(design)
    if number in references:
        return references[number]
    if number == 0:
        reason = "the numbers start at b1, the intercept, so the first slope is b2"
    elif number == 1:
        cause = "the fixed effects absorb" if design.frame.absorbed else "this model does not have"
        reason = f"b1 is always the intercept, which {cause}. The first slope is b2"
    elif design.omitted_columns:
        reason = (
            f"{design.omitted_columns[0].term} is dropped for collinearity, so the numbers from "
            "there on would be ambiguous. Use the coefficient's name"
        )
    else:
        last_number = max(references, default=0)
        last_name = ":".join(references.get(last_number, ()))
        reason = f"the last one is b{last_number}, {last_name}" if references else "there are none"
    raise InputError(f"There is no coefficient b{number}: {reason}.")


def find_coefficient_indices(reference: CoefficientReference, design: DesignMatrix) -> list[int]:
    """Return the indices, among the estimated coefficients, that `reference` names.

    It may name one coefficient or a whole term. Raise InputError if `design` estimates neither.
    """
    parts, name = sorted(reference), ":".join(reference)
    regressors = [design.info.regressors[column] for column in design.estimated_columns]
    # A coefficient's name takes precedence, for a model with both g and C(g).
    indices = [i for i, r in enumerate(regressors) if sorted(r.reference) == parts] or [
        i for i, r in enumerate(regressors) if r.term and is_term_reference(reference, r.term)
    ]
    if indices:
        return indices
    for omitted in design.omitted_columns:
        if name == omitted.term or is_term_reference(reference, omitted.source):
            raise InputError(
                f"{name} has no coefficient. It is dropped for collinearity: {omitted.reason}."
            )
    names = [regressor.name for regressor in regressors]
    listed_names = ", ".join(names[:_MAX_LISTED_NAME_COUNT])
    hint = suggest_close_matches(name, names) or f" Its coefficients are {listed_names}."
    raise InputError(f"{name} is not a term of the model.{hint}")


def build_restriction_matrices(
    restrictions: Sequence[Restriction], design: DesignMatrix
) -> tuple[Floats, Floats]:
    """Return R and r for `restrictions`, without the rows that earlier ones imply.

    Raise InputError if they are contradictory, vacuous, too many, or not of `design`.
    """
    rows, sources = [], []
    for restriction in restrictions:
        operands = [
            (find_coefficient_indices(reference, design), weight)
            for reference, weight in restriction.weights
        ]
        if len(operands) > 1 and any(len(indices) > 1 for indices, _ in operands):
            raise RestrictionError(
                f"{restriction} sums a term of several columns. Name one dummy variable, as in "
                "region[West].",
                restriction,
            )
        for level_index in range(len(operands[0][0])):
            row = np.append(np.zeros(len(design.estimated_columns)), restriction.value)
            for indices, weight in operands:
                row[indices[level_index]] += weight
            rows.append(row)
            sources.append(restriction)
        if len(rows) > MAX_RESTRICTIONS:
            raise InputError(f"There are more than {MAX_RESTRICTIONS:,} restrictions, the limit.")
    matrix = np.array(rows)
    left, right = matrix[:, :-1], matrix[:, -1]
    independent = _find_independent_rows(left, right, sources)
    if not independent:
        raise RestrictionError(f"{restrictions[0]} restricts no coefficient.", restrictions[0])
    return left[independent], right[independent]


def _find_independent_rows(left: Floats, right: Floats, sources: list[Restriction]) -> list[int]:
    """Return the independent rows of `left`. Raise InputError if another contradicts them."""
    norms = np.linalg.norm(left, axis=1)
    rows = find_independent_columns(left.T, _REDUNDANCY_TOLERANCE * norms)
    inverse = np.linalg.pinv(left[rows] / norms[rows, np.newaxis]) / norms[rows]
    for index in sorted(set(range(len(left))).difference(rows)):
        weights = left[index] @ inverse
        weights[np.abs(weights) * norms[rows] <= _REDUNDANCY_TOLERANCE * norms[index]] = 0
        magnitude = np.abs(weights) @ np.abs(right[rows]) + abs(right[index])
        if abs(weights @ right[rows] - right[index]) > _REDUNDANCY_TOLERANCE * magnitude:
            names = {str(sources[i]) for i, weight in zip(rows, weights, strict=True) if weight}
            conflict = " and ".join(sorted(names)) or "itself"
            raise RestrictionError(
                f"The restriction {sources[index]} contradicts {conflict}.", sources[index]
            )
    return rows
