"""A heuristic initial formula for a dataset that has none."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import islice

import numpy as np

from tui_spec.analysis.column_roles import find_base_name, score_outcome_name
from tui_spec.compute.row_values import describe_column
from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Formula, Term
from tui_spec.model.design.sample import Sample
from tui_spec.model.engine import Engine

_MAX_SAMPLED_ROWS = 2_000
_MAX_CANDIDATE_COLUMNS = 40
_MAX_MAGNITUDE = 1e50
_MIN_OUTCOME_COVERAGE = 0.7  # non-missing values, relative to the most complete candidate
_DISCRETE_LEVEL_THRESHOLD = 3  # an outcome with more distinct values is preferred
_SORTED_ROW_THRESHOLD = 10  # fewer values may be sorted by chance
_DUPLICATE_CORRELATION_THRESHOLD = 0.999
_MIN_REGRESSOR_SCORE = 1e-6  # positive, because a score of zero excludes a column
_IDENTIFIER_NAME_PATTERN = re.compile(
    r"(?i)(^|[\W_])(id|key|index|nr|no|num|code|obs|row|rownames|unnamed|year|yr|quarter|month|day"
    r"|date|time|period|wave|zip|fips)($|[\W_\d])|(id|code)$"
)
_MIN_NAMED_OUTCOME_SCORE = 2.0  # such a name makes any column a candidate
# Adjustments to the score of a column's name.
_FIRST_COLUMN_SCORE = 2.0  # divided by the column's rank
_DISCRETE_PENALTY = 1.5
_SPARSE_PENALTY = 2.0
_TRANSFORM_PENALTY = 2.0
_DISCRETE_REGRESSOR_WEIGHT = 0.5


def infer_default_formula(engine: Engine) -> Formula:
    """Return a regression of the likeliest outcome on a column that is correlated with it.

    Raise InputError if `engine.dataset` has no non-constant numeric column.
    """
    columns = engine.dataset.columns
    outcome_names = (n for n in columns if score_outcome_name(n) >= _MIN_NAMED_OUTCOME_SCORE)
    named_outcomes = _sample_columns(engine, outcome_names)
    candidates = _sample_columns(engine, columns, _is_identifier) or _sample_columns(
        engine, columns
    )
    if not candidates:
        read_error = next((item.read_error for item in columns.values() if item.read_error), "")
        raise InputError(
            f"{engine.dataset.name} has no column of numbers that vary, so nothing can be the "
            f"outcome. {read_error}"
        )
    unordered = named_outcomes | candidates
    samples = {name: unordered[name] for name in columns if name in unordered}
    outcome_name = _select_outcome(samples, columns)
    if candidates.keys() == {outcome_name}:
        candidates = _sample_columns(engine, columns)
    scores = {
        name: _score_regressor(values, samples[outcome_name])
        for name, values in candidates.items()
        if name != outcome_name and find_base_name(name, columns) != outcome_name
    }
    outcome = build_name(outcome_name)
    for name in sorted(scores, key=scores.__getitem__, reverse=True):
        term = Term((build_name(name),))
        if scores[name] and not engine.derived_columns.is_derived_from_outcome(term, outcome):
            return Formula(outcome, (term,))
    return Formula(outcome)


def _select_outcome(samples: dict[str, Floats], column_names: Collection[str]) -> str:
    """Return the best of `samples`, which are in file order, by name, position and values."""
    max_value_count = max(np.isfinite(values).sum() for values in samples.values())
    scores = {}
    for rank, (name, values) in enumerate(samples.items(), 1):
        is_sparse = np.isfinite(values).sum() < _MIN_OUTCOME_COVERAGE * max_value_count
        scores[name] = score_outcome_name(name) + _FIRST_COLUMN_SCORE / rank
        scores[name] -= _DISCRETE_PENALTY if _is_discrete(values) else 0
        scores[name] -= _SPARSE_PENALTY if is_sparse else 0
        scores[name] -= _TRANSFORM_PENALTY if find_base_name(name, column_names) else 0
    return max(scores, key=scores.__getitem__)


def _is_discrete(values: Floats) -> bool:
    return len(np.unique(values[np.isfinite(values)])) <= _DISCRETE_LEVEL_THRESHOLD


def _sample_columns(
    engine: Engine,
    names: Iterable[str],
    is_excluded: Callable[[str, Floats], bool] = lambda name, values: False,
) -> dict[str, Floats]:
    """Return evenly spaced values of the first non-constant numeric columns among `names`."""
    dataset = engine.dataset
    all_rows = Sample.from_row_count(dataset.row_count)
    row_indices = np.linspace(0, dataset.row_count - 1, _MAX_SAMPLED_ROWS).astype(np.intp)
    row_indices = np.unique(row_indices)
    # A generator, because a column is parsed on first access.
    numeric_names = (
        name
        for name in names
        if (column := dataset.columns[name]).kind == "number"
        if not (column.is_categorical or column.read_error)
    )
    samples: dict[str, Floats] = {}
    while batch := list(islice(numeric_names, _MAX_CANDIDATE_COLUMNS - len(samples))):
        tasks = [all_rows.collect_rows(describe_column(name), row_indices) for name in batch]
        for name, values in zip(batch, engine.executor.run_tasks(tasks), strict=True):
            finite_values = values[np.isfinite(values)]
            if _has_usable_variation(finite_values) and not is_excluded(name, finite_values):
                samples[name] = values
    return samples


def _has_usable_variation(values: Floats) -> bool:
    return len(values) > 0 and bool(np.abs(values).max() < _MAX_MAGNITUDE and np.ptp(values) > 0)


def _is_identifier(name: str, values: Floats) -> bool:
    """Return whether the finite `values` of `name` resemble IDs, row numbers or numeric dates."""
    if not np.array_equal(values, np.rint(values)):
        return False
    is_sorted = len(values) > _SORTED_ROW_THRESHOLD and bool((np.diff(values) >= 0).all())
    return is_sorted or bool(_IDENTIFIER_NAME_PATTERN.search(name))


def _score_regressor(regressor: Floats, outcome: Floats) -> float:
    """Return the absolute correlation times the complete fraction; less if discrete."""
    is_complete = np.isfinite(regressor) & np.isfinite(outcome)
    regressor, outcome = regressor[is_complete], outcome[is_complete]
    if len(outcome) < 3 or not (np.ptp(regressor) and np.ptp(outcome)):
        return 0.0
    with np.errstate(all="ignore"):
        correlation = float(np.nan_to_num(abs(np.corrcoef(regressor, outcome)[0, 1])))
    if correlation > _DUPLICATE_CORRELATION_THRESHOLD:
        correlation = 0.0
    weight = _DISCRETE_REGRESSOR_WEIGHT if _is_discrete(regressor) else 1
    return (weight * correlation + _MIN_REGRESSOR_SCORE) * float(is_complete.mean())
