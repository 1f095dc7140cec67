"""Gram–Schmidt elimination for many models at once, on a prefix tree of their terms.

The columns are those of an R factor, which have the same inner products as the data's. A node of
the tree has included or excluded the leading terms, and stores the residualized remaining columns.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.compute.cancellation import raise_if_cancelled
from tui_spec.data.arrays import Floats, Indices

_MAX_BATCH_ELEMENTS = 150_000  # fits in a core's cache

# The models of a node form a range, with those that exclude the next term first. This maps
# (depth, starts, stops) to the index in every range of the first model that includes the term.
SplitFunction = Callable[[int, Indices, Indices], Indices]


@dataclass(frozen=True)
class EliminationBatch:
    """Nodes of the prefix tree, along the last axis of every array."""

    starts: Indices  # of the nodes' ranges of models
    stops: Indices
    vectors: Floats  # (remaining columns, dimensions, nodes)
    included_counts: Indices  # of columns
    projectors: Floats  # (dimensions, dimensions, nodes), onto the included columns; may be empty

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, selection: slice | Indices) -> EliminationBatch:
        return EliminationBatch(*(array[..., selection] for array in vars(self).values()))

    def exclude_columns(self, width: int) -> EliminationBatch:
        """Return the nodes with their next `width` columns discarded."""
        return EliminationBatch(
            self.starts, self.stops, self.vectors[width:], self.included_counts, self.projectors
        )

    def include_columns(self, width: int) -> EliminationBatch:
        """Return the nodes with their next `width` columns partialled out of the later ones."""
        vectors, projectors = self.vectors, self.projectors
        for _ in range(width):
            raise_if_cancelled()
            pivot, remaining = vectors[0], vectors[1:]
            scaled_pivot = pivot / dot_columns(pivot, pivot)
            vectors = np.einsum("qn,cqn->cn", scaled_pivot, remaining)[:, np.newaxis] * pivot
            np.subtract(remaining, vectors, out=vectors)
            if len(projectors):
                projectors = projectors + scaled_pivot[:, np.newaxis] * pivot
        return EliminationBatch(
            self.starts, self.stops, vectors, self.included_counts + width, projectors
        )

    def restrict_ranges(self, starts: Indices, stops: Indices) -> EliminationBatch:
        """Return the nodes with the model ranges `starts` to `stops`, omitting the empty ones."""
        nodes = EliminationBatch(starts, stops, self.vectors, self.included_counts, self.projectors)
        if (has_models := starts < stops).all():
            return nodes
        return EliminationBatch(*(array.compress(has_models, -1) for array in vars(nodes).values()))


def dot_columns(left: Floats, right: Floats) -> Floats:
    """Return the inner products of the corresponding columns of `left` and `right`."""
    return np.einsum("qn,qn->n", left, right)


def eliminate_terms(
    columns: Floats,
    term_widths: Sequence[int],
    model_count: int,
    split_ranges: SplitFunction,
    with_projectors: bool,
) -> Iterator[EliminationBatch]:
    """Yield batches of leaves, one leaf per model.

    The leading `columns` belong to terms of `term_widths` columns. A leaf's vectors are the
    trailing `columns`, residualized on the terms of its model.
    """
    projector_size = len(columns) if with_projectors else 0
    zero = np.zeros(1, dtype=np.intp)
    vectors = columns.T.copy()[..., np.newaxis]
    projectors = np.zeros((projector_size, projector_size, 1))
    stack = [(0, EliminationBatch(zero, zero + model_count, vectors, zero, projectors))]
    while stack:
        depth, nodes = stack.pop()
        if depth == len(term_widths):
            yield nodes
            continue
        splits = split_ranges(depth, nodes.starts, nodes.stops)
        children = (
            nodes.restrict_ranges(nodes.starts, splits).exclude_columns(term_widths[depth]),
            nodes.restrict_ranges(splits, nodes.stops).include_columns(term_widths[depth]),
        )
        element_count = sum(child.vectors.size + child.projectors.size for child in children)
        if element_count > _MAX_BATCH_ELEMENTS:
            stack += [(depth + 1, child) for child in children if len(child)]
        else:
            pairs = zip(*(vars(child).values() for child in children), strict=True)
            merged = EliminationBatch(*(np.concatenate(pair, -1) for pair in pairs))
            stack.append((depth + 1, merged))
