"""A cache of the cross-products of a frame's columns."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.linalg.blocks import count_columns

_MAX_COLUMN_COUNT = 1_200


class GramCache:
    """Each entry is computed once and never updated, so rounding error does not accumulate."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._offsets: dict[Hashable, int] = {}
        self._entries = np.empty((0, 0))

    @property
    def nbytes(self) -> int:
        """The size of the cached entries."""
        return self._entries.nbytes

    def get_gram(self, blocks: Sequence[TermBlock], complete: Callable[[Floats], None]) -> Floats:
        """Return the Gram matrix of `blocks`. `complete` fills any NaN entries."""
        is_cached = np.repeat([b.key is not None for b in blocks], [b.width for b in blocks])
        indices = self._reserve_indices([block for block in blocks if block.key is not None])
        in_gram, in_cache = np.ix_(is_cached, is_cached), np.ix_(indices, indices)
        gram = np.full((len(is_cached),) * 2, np.nan)
        gram[in_gram] = self._entries[in_cache]
        if np.isnan(gram).any():
            entries = self._entries
            complete(gram)
            if entries is self._entries:  # a nested call may have cleared or grown the cache
                entries[in_cache] = gram[in_gram]
        return gram

    def _reserve_indices(self, blocks: Sequence[TermBlock]) -> list[int]:
        if len(self._entries) > max(_MAX_COLUMN_COUNT, 2 * count_columns(blocks)):
            self._clear()
        column_count = len(self._entries)
        for block in blocks:
            if block.key not in self._offsets:
                self._offsets[block.key] = column_count
                column_count += block.width
        if added_count := column_count - len(self._entries):
            self._entries = np.pad(self._entries, (0, added_count), constant_values=np.nan)
        return [self._offsets[b.key] + index for b in blocks for index in range(b.width)]
