"""An approximate ranking of candidate terms, from cross-products on a random subsample."""

from collections.abc import Sequence
from math import log

import numpy as np

from tui_spec.analysis.random_subsets import describe_row_subset
from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.sample import take_rows
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import ColumnBlock, DenseBlock, gather_rows
from tui_spec.model.linalg.factorization import scale_to_unit_diagonal

_ROW_BUDGET = 6_000_000  # the subsample's size times the number of candidates
_MIN_SUBSAMPLE_SIZE = 5_000
_BASIS_RANK_TOLERANCE = 1e-13
_CANDIDATE_RANK_TOLERANCE = 1e-10


def rank_terms_on_subsample(
    model: OlsModel, factors: Sequence[Expr], terms: Sequence[Term]
) -> list[Term]:
    """Return `terms` by descending reduction in BIC, given a constant and `factors`.

    Each of `terms` is the square or the log of one of `factors`, or the product of two.
    """
    frame = model.frame
    subsample_size = min(frame.row_count, max(_MIN_SUBSAMPLE_SIZE, _ROW_BUDGET // len(terms)))
    is_selected = describe_row_subset(frame.sample, subsample_size)
    positions = map_rows(np.flatnonzero, is_selected).retain()

    def select_rows[Array: (Floats, Indices)](values: RowValues[Array]) -> RowValues[Array]:
        return map_rows(take_rows, values, positions).retain()

    numeric_factors = [factor for factor in factors if not factor.is_categorical]
    values = {factor: select_rows(frame.describe_values(factor)) for factor in numeric_factors}
    groupings = {
        factor: frame.get_grouping(Term((factor,))) for factor in factors if factor.is_categorical
    }
    codes = {factor: select_rows(grouping.codes) for factor, grouping in groupings.items()}
    sums, level_frequencies = frame.run_reduction(
        _summarize_factors,
        list(values.values()),
        list(codes.values()),
        [grouping.level_count for grouping in groupings.values()],
    )
    means = {factor: total / subsample_size for factor, total in zip(values, sums, strict=True)}
    # The first level in the subsample is the base.
    coded_levels = {
        factor: grouping.levels[frequencies > 0][1:]
        for (factor, grouping), frequencies in zip(
            groupings.items(), level_frequencies, strict=True
        )
    }
    # Centering changes a candidate only by a combination of `factors`, and preserves precision.
    centered = {
        factor: map_rows(np.subtract, values[factor], means[factor]).retain() for factor in values
    }

    def describe_factor(factor: Expr) -> RowValues[Floats]:
        if factor in centered:
            return centered[factor]
        operand = factor.args[0]
        if factor.op == "^":
            return map_rows(np.square, centered[operand])
        return map_rows(np.log, map_rows(np.divide, values[operand], means[operand]))

    def describe_term(term: Term) -> RowValues[ColumnBlock]:
        categorical = [factor for factor in term.factors if factor.is_categorical]
        coding = TermCoding(
            term,
            tuple(groupings[factor].levels for factor in categorical),
            tuple(coded_levels[factor] for factor in categorical),
        )
        numeric_values = list(map(describe_factor, coding.numeric_factors))
        return map_rows(coding.build_block, numeric_values, [codes[item] for item in categorical])

    sqrt_weights = None if frame.sqrt_weights is None else select_rows(frame.sqrt_weights)
    base_columns = map_rows(
        _stack_base_columns,
        [describe_term(Term((factor,))) for factor in factors],
        select_rows(model.solution.residuals),
        sqrt_weights,
    ).retain()
    base_gram, *term_products = frame.executor.run_tasks(
        [
            frame.sample.reduce_rows(np.inner, base_columns, base_columns),
            *(
                frame.sample.reduce_rows(
                    _compute_term_products, describe_term(term), base_columns, sqrt_weights
                )
                for term in terms
            ),
        ]
    )
    basis = _orthonormalize_columns(base_gram[:-1, :-1])
    residual_projections = base_gram[-1, :-1] @ basis
    gains = {}
    for term, (term_gram, cross_products) in zip(terms, term_products, strict=True):
        raise_if_cancelled()
        projections = cross_products[:, :-1] @ basis
        scores = cross_products[:, -1] - projections @ residual_projections
        partial_gram = term_gram - projections @ projections.T
        slopes = np.linalg.lstsq(partial_gram, scores, rcond=_CANDIDATE_RANK_TOLERANCE)[0]
        gains[term] = float(scores @ slopes) / model.sigma**2 - len(scores) * log(subsample_size)
    return sorted(terms, key=gains.__getitem__, reverse=True)


def _summarize_factors(
    values: list[Floats], codes: list[Indices], level_counts: list[int]
) -> tuple[list[float], list[Indices]]:
    """Return the sum of each of `values`, and the level frequencies of each of `codes`."""
    frequencies = [
        np.bincount(factor_codes, minlength=level_count)
        for factor_codes, level_count in zip(codes, level_counts, strict=True)
    ]
    return [float(factor_values.sum()) for factor_values in values], frequencies


def _stack_base_columns(
    blocks: list[ColumnBlock], residuals: Floats, sqrt_weights: Floats | None
) -> Floats:
    """Return the weighted constant and `blocks`, followed by the already weighted `residuals`."""
    constant = DenseBlock(np.ones(len(residuals)))
    columns = gather_rows([constant, *blocks, DenseBlock(residuals)], slice(0, len(residuals)))
    if sqrt_weights is not None:
        columns[:-1] *= sqrt_weights
    return columns


def _compute_term_products(
    block: ColumnBlock, base_columns: Floats, sqrt_weights: Floats | None
) -> tuple[Floats, Floats]:
    """Return the cross-products of the weighted `block` with itself and with `base_columns`."""
    columns = block.read_rows(slice(0, block.row_count))
    if sqrt_weights is not None:
        columns = columns * sqrt_weights
    return columns @ columns.T, columns @ base_columns.T


def _orthonormalize_columns(gram: Floats) -> Floats:
    """Return the weights that combine columns with this `gram` into an orthonormal basis."""
    scaled, norms = scale_to_unit_diagonal(gram)
    eigenvalues, eigenvectors = np.linalg.eigh(scaled)
    is_nonzero = eigenvalues > _BASIS_RANK_TOLERANCE * eigenvalues[-1]
    weights = eigenvectors[:, is_nonzero] / np.sqrt(eigenvalues[is_nonzero])
    return weights / np.where(norms > 0, norms, np.inf)[:, np.newaxis]
