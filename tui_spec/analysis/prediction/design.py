"""A model's design matrix and fixed effects at new rows, with checks that they are estimable."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd

from tui_spec.analysis.fixed_effect_levels import find_identified_rows, sum_fixed_effects
from tui_spec.analysis.prediction.inputs import InputResolver
from tui_spec.analysis.prediction.requirements import list_input_variables
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TermCoding, format_levels
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.term_blocks import TermBlock, combine_blocks
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import ColumnBlock, DenseBlock, iterate_dense_chunks
from tui_spec.model.linalg.group_codes import find_level_indices

_COLLINEARITY_TOLERANCE = 1e-5  # relative to the typical magnitude of the dropped column
_MAX_LISTED_LEVELS = 8


class PredictionDesign:
    """The columns of `model` at the rows of `inputs`.

    Raises InputError if a row has a level that is not in the sample.
    """

    def __init__(self, model: OlsModel, inputs: InputResolver) -> None:
        self._model, self._inputs, self._row_count = model, inputs, inputs.rows.row_count
        info = model.design.info
        self._blocks: list[ColumnBlock] = []
        if info.has_intercept:
            self._blocks.append(DenseBlock(np.ones(self._row_count)))
        # A term with one level has no column, but building it still rejects other levels.
        self._blocks += [block for block in map(self._build_block, info.codings) if block.width]

    def compute_fitted_values(self) -> tuple[Floats, Floats]:
        """Return the fitted values and their standard errors, which are 0 if they do not apply.

        Rows that the sample cannot predict are marked or rejected through `inputs`.
        """
        model, estimated = self._model, self._model.design.estimated_columns
        fitted, std_errors = np.zeros(self._row_count), np.zeros(self._row_count)
        for rows, chunk in iterate_dense_chunks(self._blocks) if estimated else ():
            columns = chunk[estimated]
            fitted[rows] = model.coefficients @ columns
            if not (model.is_perfect or model.spec.absorbed):
                std_errors[rows] = np.linalg.norm(model.covariance.factor.T @ columns, axis=0)
        if model.spec.absorbed:
            fitted += self._predict_fixed_effects(
                "outcome",
                lambda: map_rows(np.subtract, model.fitted_values, model.linear_predictor),
            )
        for column in sorted(set(range(len(model.design.info.regressors))).difference(estimated)):
            self._check_collinearity(column)
        return fitted, std_errors

    def _build_block(self, coding: TermCoding) -> ColumnBlock:
        inputs = self._inputs
        numeric_values = list(map(inputs.evaluate_expression, coding.numeric_factors))
        is_missing = np.zeros(self._row_count, dtype=np.bool_)
        if not self._model.get_coefficient_indices(coding.term):  # its inputs are optional
            for variable in list_input_variables(*coding.term.factors):
                is_missing |= np.isnan(inputs.resolve_values(variable))
        level_codes = []
        for factor, levels in zip(coding.categorical_factors, coding.sample_levels, strict=True):
            values = inputs.evaluate_expression(factor)
            codes = find_level_indices(levels, values)
            describe_error = partial(self._describe_unknown_level, factor, levels, values)
            inputs.reject_rows((codes < 0) & ~np.isnan(values), describe_error)
            level_codes.append(codes.clip(min=0))
            is_missing |= np.isnan(values)
        if is_missing.any():
            numeric_values.append(np.where(is_missing, np.nan, 1.0))
        return coding.build_block(numeric_values, level_codes)

    def _describe_unknown_level(
        self, factor: Expr, levels: Floats, values: Floats, row_index: int
    ) -> str:
        dataset = self._inputs.dataset
        (name,) = format_levels(factor, values[row_index : row_index + 1], dataset)
        names = ", ".join(format_levels(factor, levels[:_MAX_LISTED_LEVELS], dataset))
        if len(levels) > _MAX_LISTED_LEVELS:
            names += f" and {len(levels) - _MAX_LISTED_LEVELS:,} more"
        return f"{factor.inner} = {name} is not a level in the sample, which has {names}."

    def _format_term_inputs(self, terms: Sequence[Term], row_index: int) -> str:
        variables = list_input_variables(*(factor for term in terms for factor in term.factors))
        return self._inputs.format_assignments(variables, row_index)

    @cached_property
    def _effect_codes(self) -> list[Indices]:
        """For every fixed effect, the group codes of the new rows."""
        terms = self._model.spec.absorbed
        codes = list(map(self._find_group_codes, terms))
        self._inputs.reject_rows(
            ~find_identified_rows(self._model.frame, codes),
            lambda index: (
                f"No observations in the sample connect {self._format_term_inputs(terms, index)}, "
                "so the sum of their fixed effects is not identified."
            ),
        )
        return codes

    def _find_group_codes(self, term: Term) -> Indices:
        groups = pd.MultiIndex.from_arrays(list(_get_group_values(self._model.frame, term)))
        values = list(map(self._inputs.evaluate_expression, term.factors))
        codes = groups.get_indexer(pd.MultiIndex.from_arrays(values))
        self._inputs.reject_rows(
            codes < 0,
            lambda index: (
                f"{self._format_term_inputs([term], index)} is not a level in the sample, "
                "so it has no estimated fixed effect."
            ),
        )
        return codes

    def _predict_fixed_effects(
        self, key: Hashable, describe_values: Callable[[], RowValues[Floats]]
    ) -> Floats:
        """Return, at the new rows, the sum of the fixed effects in the sample's values."""
        model, frame = self._model, self._model.frame

        def estimate_effects() -> Floats:
            block = TermBlock(None, 1, map_rows(DenseBlock, describe_values()))
            return np.concatenate([effect[0] for effect in frame.estimate_fixed_effects(block)])

        effects = model.context.group_results.get_or_compute(
            ("predicted fixed effects", key, model.spec), estimate_effects
        )
        starts = np.cumsum([grouping.level_count for grouping in frame.effect_groupings])[:-1]
        return sum_fixed_effects(np.split(effects, starts), self._effect_codes)

    def _check_collinearity(self, column: int) -> None:
        """Mark the rows that violate the linear dependence for which `column` was dropped."""
        model, design = self._model, self._model.design
        basis = design.compressed_regressors[:, design.estimated_columns]
        norms = np.linalg.norm(basis, axis=0)
        solution = np.linalg.lstsq(basis / norms, design.compressed_regressors[:, column])[0]
        null_vector = np.zeros(len(design.info.regressors))
        null_vector[design.estimated_columns], null_vector[column] = -solution / norms, 1
        support = np.flatnonzero(null_vector)
        violations, magnitudes = np.empty(self._row_count), np.empty(self._row_count)
        for rows, chunk in iterate_dense_chunks(self._blocks):
            violations[rows] = null_vector[support] @ chunk[support]
            magnitudes[rows] = np.abs(chunk[column])
        if np.isnan(violations).all():
            return
        if model.spec.absorbed:

            def describe_combination() -> RowValues[Floats]:
                plain = model.plain_design
                return combine_blocks(plain.blocks, plain.regressor_weights[:, 1:] @ null_vector)

            violations -= self._predict_fixed_effects(column, describe_combination)
        magnitudes += design.norms[column] / np.sqrt(model.frame.total_weight)
        name = design.info.regressors[column].name
        reason = next(omitted.reason for omitted in design.omitted_columns if omitted.term == name)
        self._inputs.mark_invalid_rows(
            np.abs(violations) > _COLLINEARITY_TOLERANCE * magnitudes,
            lambda _: (
                f"{name} is dropped for collinearity ({reason}). That does not hold at these "
                "values, so the sample cannot predict them."
            ),
        )


def _get_group_values(frame: SampleFrame, term: Term) -> Floats:
    """Return the (factors, groups) values of the factors of `term` in its groups."""
    grouping = frame.get_grouping(term)
    if len(term.factors) == 1:
        return grouping.levels[np.newaxis]
    values = [frame.describe_values(factor) for factor in term.factors]
    return frame.context.group_results.get_or_compute(
        ("group values", grouping.key),
        lambda: frame.run_reduction(
            _scatter_to_groups, values, grouping.codes, grouping.level_count, merge=np.fmax
        ),
    )


def _scatter_to_groups(columns: list[Floats], codes: Indices, group_count: int) -> Floats:
    """Return the (columns, groups) values of `columns`, which are constant in a group, or NaN."""
    group_values = np.full((len(columns), group_count), np.nan)
    for out, column in zip(group_values, columns, strict=True):
        out[codes] = column
    return group_values
