"""The candidate terms of a search, and one design matrix with the columns of all their subsets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import numpy as np

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.errors import InputError, suggest_close_matches
from tui_spec.formula.binding import is_logical
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.formula.terms import Formula, Term, find_matching_terms
from tui_spec.model.design.contrasts import TermCoding, code_terms
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.restrictions import (
    build_restriction_matrices,
    find_coefficient_indices,
)
from tui_spec.model.engine import Engine
from tui_spec.model.linalg.constraints import parameterize_constraints
from tui_spec.model.results import DroppedRows, Result, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec, restrict_to_common_sample

ProgressCallback = Callable[[float], None]  # receives the fraction completed
TermIndices = tuple[int, ...]  # into `CandidateSet.spec.terms`
ColumnIndices = list[int]  # into `CandidateSet.design`

MAX_CANDIDATES = 200
_NON_PIVOT_NORM = 1e200  # a column of this norm is never a pivot of the restrictions


@dataclass(frozen=True, repr=False, kw_only=True)
class SearchResult(Result):
    """The sample and the terms of a search."""

    data: str
    spec: ModelSpec = declare_internal_field()  # the full model
    formula: str
    nobs: int
    rows: int  # in the dataset
    lost: tuple[DroppedRows, ...]
    kept: tuple[Term, ...]
    candidates: tuple[Term, ...]


class CandidateSet:
    """The terms of `spec` on its sample, divided into kept terms and candidates.

    The kept terms are those in `keep` and those in a restriction. Raises InputError if `keep` has a
    term that `spec` lacks, or if there are more than MAX_CANDIDATES candidates.
    """

    def __init__(self, engine: Engine, spec: ModelSpec, keep: Iterable[Term]) -> None:
        self.engine = engine
        (self.spec,) = restrict_to_common_sample([spec])
        self.full_model = full_model = engine.get_ols_model(spec)
        restricted_terms = [
            full_model.regressors[index].term
            for restriction in spec.restrictions
            for reference, _ in restriction.weights
            for index in find_coefficient_indices(reference, full_model.design)
        ]
        kept = {self.find_term_index(term) for term in (*keep, *restricted_terms) if term}
        self.kept_indices = tuple(sorted(kept))
        self.candidate_indices = tuple(i for i in range(len(spec.terms)) if i not in kept)
        if len(self.candidate_indices) > MAX_CANDIDATES:
            raise InputError(
                f"A search varies at most {MAX_CANDIDATES} terms; got "
                f"{len(self.candidate_indices):,}. Add terms to keep, or shorten the formula."
            )
        self._get_cached_columns = lru_cache(maxsize=4_096)(self._find_estimated_columns)

    def build_summary(self) -> SearchResult:
        """Return the fields that the results of all searches share."""
        spec, sample, dataset = self.full_model.spec, self.full_model.sample, self.engine.dataset
        return SearchResult(
            data=dataset.name,
            spec=spec,
            formula=spec.formula,
            nobs=sample.row_count,
            rows=dataset.row_count,
            lost=sample.dropped_rows,
            kept=self.get_terms(self.kept_indices),
            candidates=self.get_terms(self.candidate_indices),
        )

    def find_term_index(self, term: Term) -> int:
        """Return the index of `term`, where `g` matches `C(g)`. Raise InputError if absent."""
        if matches := find_matching_terms(term, self.spec.terms):
            return self.spec.terms.index(matches[0])
        hint = suggest_close_matches(term.name, map(str, self.spec.terms))
        raise InputError(f"{term} is not a term of the formula, so it cannot be kept.{hint}")

    def select_term_indices(self, terms: Iterable[Term]) -> TermIndices:
        """Return the indices of the formula's terms that occur in `terms`."""
        keys = {term.key for term in terms}
        return tuple(index for index, term in enumerate(self.spec.terms) if term.key in keys)

    def get_terms(self, term_indices: Iterable[int]) -> tuple[Term, ...]:
        """Return the terms at `term_indices`, in formula order."""
        return tuple(self.spec.terms[index] for index in sorted(term_indices))

    def build_subset_spec(self, term_indices: Iterable[int]) -> ModelSpec:
        """Return the model of the terms at `term_indices`, on the full model's sample."""
        return replace(self.spec, terms=self.get_terms(term_indices))

    @cached_property
    def design(self) -> DesignMatrix:
        """The union of the subsets' columns. A term is widest beside the kept terms alone."""
        full_design, dataset = self.full_model.design, self.engine.dataset

        def has_levels(term: Term) -> bool:
            return term.is_categorical or any(is_logical(f, dataset) for f in term.factors)

        widest_codings = [
            self._code_terms({*self.kept_indices, index})[index]
            if has_levels(coding.term)
            else coding
            for index, coding in enumerate(full_design.info.codings)
        ]
        if [c.key for c in widest_codings] == [c.key for c in full_design.info.codings]:
            return full_design
        return DesignMatrix(full_design.frame, self.spec, widest_codings)

    @cached_property
    def term_columns(self) -> list[ColumnIndices]:
        """For every term, all of its columns in `design`."""
        widths = [coding.width for coding in self.design.info.codings]
        stops = np.cumsum(widths, dtype=int) + self.design.info.has_intercept
        return [list(range(stop - width, stop)) for width, stop in zip(widths, stops, strict=True)]

    def find_column_index(self, reference: CoefficientReference) -> int:
        """Return the index in `design` of the full model's coefficient `reference`."""
        full_design = self.full_model.design
        column = [regressor.reference for regressor in full_design.info.regressors].index(reference)
        term = full_design.info.regressors[column].term
        assert term is not None
        term_index = self.spec.terms.index(term)
        offset = column - [regressor.term for regressor in full_design.info.regressors].index(term)
        return self._select_columns(term_index, full_design.info.codings[term_index])[offset]

    def get_estimated_columns(self, term_indices: Iterable[int]) -> dict[int, ColumnIndices]:
        """Return, by term index, the columns that the model of `term_indices` estimates."""
        return self._get_cached_columns(frozenset(term_indices))

    def solve_subset(
        self,
        fixed: TermIndices,
        extra_columns: Sequence[ColumnIndices] = (),
        focus_column: int | None = None,
    ) -> LeastSquaresSolution:
        """Return the restricted regression on the `fixed` terms, then on `extra_columns`.

        `focus_column`, a column of the `fixed` terms, is moved to the end. Raise InputError if it
        is collinear or determined by the restrictions.
        """
        design = self.design
        fixed_columns = self._join_columns(self.get_estimated_columns(fixed))
        if focus_column is not None and focus_column not in fixed_columns:
            raise InputError(
                f"The variable of interest, {design.info.regressors[focus_column].name}, is "
                f"dropped for collinearity in {self.build_subset_spec(fixed).formula}."
            )
        is_focus = np.array([column == focus_column for column in fixed_columns], dtype=np.bool_)
        origin, basis = np.zeros(len(fixed_columns)), np.eye(len(fixed_columns))
        if self.spec.restrictions:
            model = self.engine.get_model(self.build_subset_spec(fixed))
            norms = np.where(is_focus, _NON_PIVOT_NORM, design.norms[fixed_columns])
            origin, basis = parameterize_constraints(
                *build_restriction_matrices(self.spec.restrictions, model.design), norms
            )
        affects_focus = basis[is_focus].any(axis=0)
        if focus_column is not None and not affects_focus.any():
            raise InputError(
                f"The restrictions fix {design.info.regressors[focus_column].name}, so it cannot "
                "be the variable of interest in a specification curve."
            )
        fixed_block = design.regressor_weights[:, fixed_columns]
        blocks = [
            fixed_block @ basis[:, ~affects_focus],
            *(design.regressor_weights[:, columns] for columns in extra_columns),
            fixed_block @ basis[:, affects_focus],
        ]
        target = design.target_weights - fixed_block @ origin
        return design.solve(np.hstack(blocks), target)

    def _code_terms(self, term_indices: Iterable[int]) -> dict[int, TermCoding]:
        spec, term_indices = self.spec, sorted(term_indices)
        formula = Formula(spec.outcome, self.get_terms(term_indices), spec.intercept, spec.absorbed)
        codings = code_terms(formula, self.engine.dataset, self.full_model.frame.get_levels)
        return dict(zip(term_indices, codings, strict=True))

    def _select_columns(self, term_index: int, coding: TermCoding) -> ColumnIndices:
        """Return the term's columns under `coding`. A factor coded as 0/1 is its level TRUE."""
        widest_coding = self.design.info.codings[term_index]
        if coding.key == widest_coding.key:
            return self.term_columns[term_index]
        coded_levels = dict(zip(coding.categorical_factors, coding.coded_levels, strict=True))
        masks = [
            np.isin(levels, coded_levels.get(factor, 1.0))
            for factor, levels in zip(
                widest_coding.categorical_factors, widest_coding.coded_levels, strict=True
            )
        ]
        return np.compress(reduce(np.kron, masks[::-1]), self.term_columns[term_index]).tolist()

    def _find_estimated_columns(self, term_indices: frozenset[int]) -> dict[int, ColumnIndices]:
        raise_if_cancelled()
        columns_by_term = {index: self.term_columns[index] for index in sorted(term_indices)}
        if self.design is not self.full_model.design:
            columns_by_term = {
                index: self._select_columns(index, coding)
                for index, coding in self._code_terms(term_indices).items()
            }
        all_columns = self._join_columns(columns_by_term)
        independent = set(
            self.design.rank_analysis.select_independent(all_columns) if all_columns else ()
        )
        return {
            index: [column for column in columns if column in independent]
            for index, columns in columns_by_term.items()
        }

    def _join_columns(self, columns_by_term: dict[int, ColumnIndices]) -> ColumnIndices:
        """Return the intercept's column, if there is one, followed by the terms' columns."""
        intercept = [0] if self.design.info.has_intercept else []
        return [*intercept, *(column for columns in columns_by_term.values() for column in columns)]
