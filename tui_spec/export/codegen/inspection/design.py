"""Inspection of a model's design matrix: terms, restrictions and conditioning."""

import numpy as np
from scipy.linalg import qr

from tui_spec.data.arrays import Floats
from tui_spec.data.dataset import Dataset
from tui_spec.export.codegen.facts import (
    FactorFacts,
    InputFile,
    RegressorFacts,
    RestrictionFacts,
    TermFacts,
)
from tui_spec.export.codegen.inspection.expressions import get_script_value
from tui_spec.export.codegen.inspection.groupings import is_int32_valued
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.restrictions import build_restriction_matrices
from tui_spec.model.estimators.ols import OlsModel

# Beyond these limits, regression packages drop a column or lose precision.
_MAX_CONDITION_NUMBER = 1e9
_MAX_SCALED_CONDITION_NUMBER = 1e5
_MIN_PIVOT = 1e-3


def inspect_terms(model: OlsModel, input_file: InputFile) -> list[TermFacts]:
    """Return the estimated columns of each term of `model`, with levels as in `input_file`."""
    design, dataset = model.design, model.context.dataset
    estimated_columns, start = set(design.estimated_columns), int(design.info.has_intercept)
    terms = []
    for coding in design.info.codings:
        regressors = [
            RegressorFacts(
                design.info.regressors[column_index].name,
                coding.numeric_factors,
                {
                    factor: get_script_value(level, factor.inner, dataset, input_file)
                    for factor, level in levels.items()
                },
            )
            for column_index, levels in enumerate(coding.column_levels, start)
            if column_index in estimated_columns
        ]
        start += coding.width
        is_factor = (
            model.spec.intercept and len(regressors) == coding.width and _is_treatment_coded(coding)
        )
        factor_facts = _inspect_factor(coding, dataset, input_file) if is_factor else None
        terms.append(TermFacts(regressors, factor_facts))
    return terms


def _is_treatment_coded(coding: TermCoding) -> bool:
    """Return whether `coding` is one categorical factor with integer codes and a base level."""
    if coding.numeric_factors or len(coding.categorical_factors) != 1:
        return False
    return 0 < coding.width < len(coding.sample_levels[0]) and is_int32_valued(
        coding.sample_levels[0]
    )


def _inspect_factor(coding: TermCoding, dataset: Dataset, input_file: InputFile) -> FactorFacts:
    expr, codes = coding.categorical_factors[0].inner, coding.sample_levels[0]
    (base_code,) = np.setdiff1d(codes, coding.coded_levels[0])
    base_level = get_script_value(base_code, expr, dataset, input_file)
    levels = sorted(get_script_value(code, expr, dataset, input_file) for code in codes)
    return FactorFacts(expr, base_level, levels.index(base_level))


def inspect_restrictions(model: OlsModel) -> RestrictionFacts | None:
    """Return the restrictions of `model`, or None if it has none."""
    if not model.spec.restrictions:
        return None
    design = model.design
    matrix, values = build_restriction_matrices(model.spec.restrictions, design)
    _, pivots = qr(matrix / design.norms[design.estimated_columns], mode="r", pivoting=True)
    solved_indices, free_indices = np.split(pivots, [len(matrix)])
    return RestrictionFacts(matrix, values, solved_indices.tolist(), sorted(free_indices.tolist()))


def is_ill_conditioned(r_factor: Floats) -> bool:
    """Return whether `r_factor` is too ill-conditioned for the regression packages."""
    scaled_factor = r_factor / np.linalg.norm(r_factor, axis=0)
    return bool(
        np.linalg.cond(r_factor) > _MAX_CONDITION_NUMBER
        or np.linalg.cond(scaled_factor) > _MAX_SCALED_CONDITION_NUMBER
    )


def has_small_pivot(r_factor: Floats) -> bool:
    """Return whether a fixed-effects package may treat a column of `r_factor` as collinear."""
    return bool(np.abs(np.diag(r_factor)).min() < _MIN_PIVOT)
