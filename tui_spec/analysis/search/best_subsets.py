"""Exact best-subset selection by an information criterion or adjusted R²."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from math import inf, log
from typing import Literal, get_args

import numpy as np

from tui_spec.analysis.search.branch_and_bound import BranchAndBound
from tui_spec.analysis.search.candidates import (
    CandidateSet,
    ProgressCallback,
    SearchResult,
    TermIndices,
)
from tui_spec.analysis.search.subset_groups import SubsetGroup, iterate_subset_groups
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.inference.criteria import compute_penalty
from tui_spec.model.results import declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.model.spec.settings import AnalysisSettings

SearchCriterion = Literal["bic", "aic", "hq", "adj_r2"]

MAX_LISTED_SUBSETS = 1_000
# Branch and bound updates covariances, whose relative rounding error grows with the VIF.
_MAX_VIF = 1e5
# Every node stores the covariances of the undecided columns, so a wider term is branched on first.
_MAX_TERM_WIDTH = 24
_TIE_TOLERANCE = 1e-9
_CONTRIBUTION_TOLERANCE = 1e-8  # relative to the largest contribution to the fitted values


@dataclass(frozen=True)
class ScoredSubset:
    """A subset of the terms, with its value of the search criterion as `score`."""

    terms: tuple[Term, ...]
    score: float
    parameters: int
    r2: float


@dataclass(frozen=True, repr=False, kw_only=True)
class BestSubsetsResult(SearchResult):
    """The best subsets by the criterion `by`, best first."""

    by: SearchCriterion
    criteria: CriteriaConvention
    is_exact: bool  # False after an interruption, when `best` is the best so far
    share_done: float
    best: tuple[ScoredSubset, ...]
    redundant: tuple[Term, ...]  # candidates that are collinear with the kept terms
    current: ScoredSubset | None = declare_internal_field()  # on the search's sample


class SubsetSearch:
    """An interruptible search for the `top` best subsets of `spec.terms` that contain `keep`.

    Raises InputError if `by`, `top` or `keep` is invalid, or if the full model fits perfectly.
    """

    def __init__(
        self,
        engine: Engine,
        spec: ModelSpec,
        keep: Iterable[Term] = (),
        settings: AnalysisSettings = AnalysisSettings(),
        by: SearchCriterion = "bic",
        top: int = 10,
    ) -> None:
        if by not in get_args(SearchCriterion):
            choices = ", ".join(get_args(SearchCriterion))
            raise InputError(f"The criterion (by) must be one of {choices}; got {by!r}.")
        if not 0 < top <= MAX_LISTED_SUBSETS:
            raise InputError(f"top must be between 1 and {MAX_LISTED_SUBSETS:,}; got {top:,}.")
        self._candidate_set = CandidateSet(engine, spec, keep)
        if self._candidate_set.full_model.is_perfect:
            raise InputError(_describe_perfect_fit(self._candidate_set))
        self._criterion, self._subset_count, self._convention = by, top, settings.criteria
        self._best_losses: dict[frozenset[int], float] = {}
        self._cutoff = inf
        self._share_done, self._is_exact = 0.0, False

    def run(self, progress: ProgressCallback = lambda _: None) -> None:
        """Run the search. After an interruption, `build_result` returns the best subsets so far."""
        candidate_count = len(self._candidate_set.candidate_indices)
        finished_groups_fraction = 0.0

        def is_needed(fixed: TermIndices, free: TermIndices) -> bool:
            nonlocal finished_groups_fraction
            if self._can_improve_result(fixed, free):
                return True
            finished_groups_fraction += 0.5 ** (candidate_count - len(free))
            progress(finished_groups_fraction)
            return False

        for group in iterate_subset_groups(self._candidate_set, is_needed, _find_unsuitable_term):
            group_fraction = 0.5 ** (candidate_count - len(group.free))
            widths = {
                index: len(columns) for index, columns in group.free_columns.items() if columns
            }
            solver = BranchAndBound(
                group.solve_largest_model(),
                list(widths.values()),
                self._compute_sse_multipliers,
                lambda: self._cutoff,
                partial(self._record_subsets, group.fixed, np.array(list(widths), dtype=np.intp)),
            )
            for fraction in solver.run(self._subset_count):
                self._share_done = finished_groups_fraction + group_fraction * fraction
                progress(self._share_done)
            finished_groups_fraction += group_fraction
        self._share_done, self._is_exact = 1.0, True

    def build_result(self, current_terms: Iterable[Term] | None = None) -> BestSubsetsResult:
        """Return the best subsets so far and the model of `current_terms`, scored by the engine."""
        candidate_set, current = self._candidate_set, None
        best = [self._score_subset(term_indices) for term_indices in self._best_losses]
        # Equivalent models can differ in the last digit, which must not determine their order.
        scores = sorted((subset.score for subset in best), reverse=self._criterion == "adj_r2")
        if current_terms is not None:
            current_indices = candidate_set.select_term_indices(current_terms)
            if current_indices or candidate_set.spec.intercept:
                current = self._score_subset(current_indices)
        return BestSubsetsResult(
            **vars(candidate_set.build_summary()),
            by=self._criterion,
            criteria=self._convention,
            is_exact=self._is_exact,
            share_done=self._share_done,
            best=tuple(
                replace(subset, score=score) for subset, score in zip(best, scores, strict=True)
            ),
            redundant=_find_redundant_terms(candidate_set),
            current=current,
        )

    def _compute_sse_multipliers(self, parameter_counts: Indices) -> Floats:
        """Return the factors such that SSE × factor ranks models as the criterion does."""
        full_model = self._candidate_set.full_model
        row_count = full_model.sample.row_count
        if self._criterion == "adj_r2":
            return 1 / (row_count - parameter_counts)
        differences = parameter_counts - full_model.solution.parameter_count
        return np.exp(compute_penalty(self._criterion, row_count) * differences / row_count)

    def _can_improve_result(self, fixed: TermIndices, free: TermIndices) -> bool:
        """Return whether a model of `fixed` and a subset of `free` can be within the cutoff."""
        candidate_set = self._candidate_set
        fixed_columns = candidate_set.get_estimated_columns(fixed)
        # A subset with a fully collinear term duplicates the subset without that term.
        if not all(fixed_columns[i] for i in fixed if i not in candidate_set.kept_indices):
            return False
        if self._cutoff == inf:
            return True
        largest = candidate_set.solve_subset((*fixed, *free))
        all_columns = candidate_set.get_estimated_columns((*fixed, *free))
        free_width = sum(map(len, all_columns.values())) - sum(map(len, fixed_columns.values()))
        multiplier = self._compute_sse_multipliers(np.array(largest.parameter_count - free_width))
        return bool(largest.sse * multiplier <= self._cutoff)

    def _record_subsets(
        self, fixed: TermIndices, free: Indices, losses: Floats, is_dropped: Bools
    ) -> None:
        """Merge a batch of subsets into the best so far, and tighten the cutoff."""
        qualifying = np.flatnonzero(losses <= self._cutoff)
        if not len(qualifying):
            return
        merged = dict(self._best_losses)
        # One extra subset, in case one of them is the model without any column.
        for node in qualifying[np.argsort(losses[qualifying])[: self._subset_count + 1]]:
            subset = frozenset((*fixed, *free[~is_dropped[node]].tolist()))
            if subset or self._candidate_set.spec.intercept:
                merged[subset] = float(losses[node])

        def get_sort_key(subset: frozenset[int]) -> tuple[int, int, list[int]]:
            return round(log(merged[subset]) / _TIE_TOLERANCE), len(subset), sorted(subset)

        best = sorted(merged, key=get_sort_key)[: self._subset_count]
        self._best_losses = {subset: merged[subset] for subset in best}
        if len(best) == self._subset_count:
            self._cutoff = max(self._best_losses.values()) * (1 + _TIE_TOLERANCE)

    def _score_subset(self, term_indices: Iterable[int]) -> ScoredSubset:
        candidate_set = self._candidate_set
        model = candidate_set.engine.get_ols_model(candidate_set.build_subset_spec(term_indices))
        statistics = model.compute_fit_statistics(self._convention)
        score = getattr(statistics, self._criterion)
        return ScoredSubset(model.spec.terms, score, model.solution.parameter_count, statistics.r2)


def _find_unsuitable_term(group: SubsetGroup) -> int | None:
    """Return a free term that is too wide or too collinear for branch and bound, or None."""
    column_terms = [index for index, columns in group.free_columns.items() for _ in columns]
    if not column_terms:
        return None
    if len(group.free_columns[column_terms[0]]) > _MAX_TERM_WIDTH:
        return column_terms[0]
    solution, span = group.solve_largest_model(), slice(-len(column_terms), None)
    squared_norms = (solution.r_factor[span, span] ** 2).sum(axis=0)
    vifs = squared_norms * (solution.r_inverse[span, span] ** 2).sum(axis=1)
    return column_terms[vifs.argmax()] if vifs.max() > _MAX_VIF else None


def _find_redundant_terms(candidate_set: CandidateSet) -> tuple[Term, ...]:
    """Return the candidates that have no estimated column beside the kept terms."""
    kept = candidate_set.kept_indices
    omitted = candidate_set.full_model.design.omitted_columns
    collinear = {candidate_set.find_term_index(column.source) for column in omitted}
    return candidate_set.get_terms(
        index
        for index in collinear.difference(kept)
        if not candidate_set.get_estimated_columns((*kept, index))[index]
    )


def _describe_perfect_fit(candidate_set: CandidateSet) -> str:
    model = candidate_set.full_model
    if not model.solution.df_resid:
        return (
            f"The full model has as many coefficients as observations "
            f"({model.sample.row_count:,}), so no criterion applies. Remove terms from the formula."
        )
    contributions = np.abs(model.coefficients) * np.linalg.norm(model.unrestricted.r_factor, axis=0)
    names = dict.fromkeys(
        regressor.term.name
        for regressor, contribution in zip(model.regressors, contributions, strict=True)
        if regressor.term and contribution > _CONTRIBUTION_TOLERANCE * contributions.max()
    )
    return (
        f"{model.spec.outcome} is fitted perfectly by {', '.join(names) or 'the fixed effects'}, "
        "so no criterion applies. Remove the terms that are derived from the outcome."
    )
