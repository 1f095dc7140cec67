"""A formula's columns in one frame."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.terms import Formula, Term
from tui_spec.model.design.contrasts import TermCoding, code_terms
from tui_spec.model.design.design_info import DesignInfo
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.identification import RankAnalysis
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.limits import check_cell_count
from tui_spec.model.design.r_factor import RFactor, factor_blocks
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.linalg.blocks import count_columns
from tui_spec.model.results import OmittedColumn


class DesignMatrix:
    """`blocks` are the constant (unless there are fixed effects), the terms, then the outcome.

    `regressor_weights` and `target_weights` combine the blocks' columns into the uncentered
    regressors and outcome, so that coefficients are in the data's units.
    """

    def __init__(
        self, frame: SampleFrame, formula: Formula, codings: Sequence[TermCoding] | None = None
    ) -> None:
        """Raise InputError if the columns exceed a limit or, without `codings`, the rows."""
        self.frame, self.formula = frame, formula
        dataset = frame.context.dataset
        self.info = info = DesignInfo.from_codings(
            code_terms(formula, dataset, frame.get_levels) if codings is None else codings,
            formula.intercept and not frame.absorbed,
            dataset,
        )
        if codings is None and len(info.regressors) > frame.row_count:
            raise InputError(
                "The model has more coefficients than observations: "
                f"K = {len(info.regressors):,} and N = {frame.row_count:,}."
            )
        nonempty = [*(c for c in info.codings if c.width), TermCoding(Term((formula.outcome,)))]
        dense_count = sum(coding.width for coding in nonempty if frame.is_dense(coding))
        check_cell_count(dense_count, frame.row_count, "The model", dataset)
        blocks = frame.get_term_blocks(nonempty)
        self.blocks: list[TermBlock] = [
            *([] if frame.absorbed else [frame.constant_block]),
            *blocks,
        ]

        weights = np.eye(count_columns(self.blocks))
        norms = np.concatenate([block.scales.norms for block in blocks])
        centered_norms = np.concatenate([block.scales.centered_norms for block in blocks])
        if not frame.absorbed:
            weights[0, 1:] = np.concatenate([block.scales.means for block in blocks])
            weights = weights if info.has_intercept else weights[:, 1:]
        if info.has_intercept:
            constant_norm = np.sqrt(frame.total_weight)
            norms, centered_norms = (np.append(constant_norm, v) for v in (norms, centered_norms))
        self.regressor_weights, self.target_weights = weights[:, :-1], weights[:, -1]
        self.norms, self.outcome_norm = norms[:-1], float(norms[-1])
        self._centered_norms = centered_norms[:-1]
        self.outcome_centered_norm = float(centered_norms[-1])

    @cached_property
    def block_factor(self) -> RFactor:
        """The R factor of `blocks`."""
        return factor_blocks(self.frame, self.blocks)

    @cached_property
    def compressed_regressors(self) -> Floats:
        """A small matrix whose columns have the regressors' norms and angles."""
        return self.block_factor.matrix @ self.regressor_weights

    @cached_property
    def rank_analysis(self) -> RankAnalysis:
        """Which of the regressors are identified."""
        return RankAnalysis(
            self.frame,
            self.info,
            self.compressed_regressors,
            self.norms,
            self._centered_norms,
            self.formula.intercept,
        )

    @property
    def estimated_columns(self) -> list[int]:
        """The indices in `info.regressors` of those that are not dropped for collinearity."""
        return self.rank_analysis.estimated_columns

    @property
    def omitted_columns(self) -> tuple[OmittedColumn, ...]:
        """The dropped columns and terms, with their reasons."""
        return self.rank_analysis.omitted_columns

    def solve(self, regressor_weights: Floats, target_weights: Floats) -> LeastSquaresSolution:
        """Return the regression of the combination `target_weights` on `regressor_weights`."""
        return LeastSquaresSolution(
            self.frame, self.blocks, self.block_factor, regressor_weights, target_weights
        )

    def collapse_redundant_factors(self) -> DesignMatrix:
        """Return this design with each logical factor whose FALSE columns are all dependent as 0/1.

        So `treat:post | id + year` is one column with one name, whatever the columns' types.
        """
        original = self.info.codings
        if not any(coding.expanded_factors for coding in original):
            return self
        codings, start, estimated = [], int(self.info.has_intercept), set(self.estimated_columns)
        for coding in original:
            columns = enumerate(coding.column_levels, start)
            used_levels = [levels for column, levels in columns if column in estimated]
            redundant = {
                factor
                for factor in coding.expanded_factors
                if all(levels[factor] for levels in used_levels)
            }
            codings.append(coding.collapse_factors(redundant))
            start += coding.width
        is_unchanged = [c.key for c in codings] == [c.key for c in original]
        return self if is_unchanged else DesignMatrix(self.frame, self.formula, codings)
