"""The record of how a formula's terms are encoded, which rebuilds the columns at new rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui_spec.data.dataset import Dataset
from tui_spec.formula.expression import INTERCEPT
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TermCoding


@dataclass(frozen=True)
class Regressor:
    """One column of a design matrix."""

    reference: CoefficientReference
    term: Term | None  # None for the intercept

    @property
    def name(self) -> str:
        """The name in the coefficient table."""
        return ":".join(self.reference)


@dataclass(frozen=True, eq=False)
class DesignInfo:
    """`regressors` are the intercept, if `has_intercept`, then the columns of each coding."""

    codings: Sequence[TermCoding]
    has_intercept: bool  # false under fixed effects
    regressors: Sequence[Regressor]  # including those that are dropped for collinearity

    @classmethod
    def from_codings(
        cls, codings: Sequence[TermCoding], has_intercept: bool, dataset: Dataset
    ) -> DesignInfo:
        """Return the record for `codings`, with the level labels of `dataset` in the names."""
        regressors = [Regressor((INTERCEPT,), None)] if has_intercept else []
        regressors += [
            Regressor(reference, coding.term)
            for coding in codings
            for reference in coding.list_references(dataset)
        ]
        return cls(codings, has_intercept, regressors)
