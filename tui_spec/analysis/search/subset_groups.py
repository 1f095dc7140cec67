"""Division of a search into groups of subsets that one factorization can solve.

Terms are coupled if including one changes the estimated columns of another: x and C(g):x, a column
and its copy, a full set of dummies. Branching on the coupled terms leaves groups in which every
free term has the same columns in all subsets. Coding and rank follow the engine's rules, so the
subsets are exactly the models that the engine would fit.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from tui_spec.analysis.search.candidates import CandidateSet, ColumnIndices, TermIndices
from tui_spec.model.design.least_squares import LeastSquaresSolution


@dataclass(frozen=True)
class SubsetGroup:
    """The models that consist of the `fixed` terms and any subset of the `free` terms."""

    candidate_set: CandidateSet
    fixed: TermIndices
    free: TermIndices

    @cached_property
    def free_columns(self) -> dict[int, ColumnIndices]:
        """The columns of the free terms, widest term first. A collinear term has none."""
        columns = self.candidate_set.get_estimated_columns((*self.fixed, *self.free))
        return {i: columns[i] for i in sorted(self.free, key=lambda i: -len(columns[i]))}

    def solve_largest_model(self, focus_column: int | None = None) -> LeastSquaresSolution:
        """Return the regression on the fixed terms, then `free_columns`, then `focus_column`."""
        free_columns = list(self.free_columns.values())
        return self.candidate_set.solve_subset(self.fixed, free_columns, focus_column)


def iterate_subset_groups(
    candidate_set: CandidateSet,
    is_needed: Callable[[TermIndices, TermIndices], bool],
    find_branching_term: Callable[[SubsetGroup], int | None] = lambda _: None,
) -> Iterator[SubsetGroup]:
    """Yield disjoint groups without coupled free terms that cover the subsets of `candidate_set`.

    A branch is skipped unless `is_needed(fixed, free)`. A group is split further on the term that
    `find_branching_term` returns, if any.
    """
    stack = [(candidate_set.kept_indices, candidate_set.candidate_indices)]
    while stack:
        fixed, free = stack.pop()
        if not is_needed(fixed, free):
            continue
        group = SubsetGroup(candidate_set, fixed, free)
        term_index = _find_coupled_term(candidate_set, fixed, free)
        if term_index is None:
            term_index = find_branching_term(group)
        if term_index is None:
            yield group
        else:
            remaining = tuple(index for index in free if index != term_index)
            stack += [(fixed, remaining), ((*fixed, term_index), remaining)]


def _find_coupled_term(
    candidate_set: CandidateSet, fixed: TermIndices, free: TermIndices
) -> int | None:
    """Return the first term of a minimal run of coupled terms in `free`, or None."""

    def is_coupled(term_indices: TermIndices) -> bool:
        # Adding terms can only remove columns, so the smallest and largest models suffice.
        get_columns = candidate_set.get_estimated_columns
        largest = get_columns((*fixed, *term_indices))
        return any(largest[i] != columns for i, columns in get_columns(fixed).items()) or any(
            largest[i] != candidate_set.term_columns[i]
            and largest[i] != get_columns((*fixed, i))[i]
            for i in term_indices
        )

    if not is_coupled(free):
        return None
    stop = bisect_left(range(len(free)), True, key=lambda end: is_coupled(free[:end]))
    start = bisect_left(range(stop), True, key=lambda begin: not is_coupled(free[begin:stop]))
    return free[start - 1]
