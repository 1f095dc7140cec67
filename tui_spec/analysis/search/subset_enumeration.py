"""Numbering of the subsets of controls that a specification curve fits: all, or a random sample."""

from typing import override

import numpy as np

from tui_spec.analysis.search.candidates import TermIndices
from tui_spec.analysis.search.elimination import SplitFunction
from tui_spec.data.arrays import Bools, Indices

_MAX_MASK_BITS = 62


class AllSubsets:
    """Every subset of `controls`. A model's index is the bit mask of its controls."""

    def __init__(self, controls: TermIndices) -> None:
        self.controls = controls
        self.model_count = 1 << len(controls)
        self._bits = {control: bit for bit, control in enumerate(controls)}

    def has_control(self, control: int, model_indices: Indices) -> Bools:
        """Return which of `model_indices` include `control`."""
        return model_indices & (1 << self._bits[control]) != 0

    def get_controls(self, model_index: int) -> TermIndices:
        """Return the controls of the model at `model_index`."""
        return tuple(control for control, bit in self._bits.items() if model_index >> bit & 1)

    def has_models(self, fixed: TermIndices, free: TermIndices) -> bool:
        """Return whether some model consists of the `fixed` terms and a subset of `free`."""
        return True

    def order_models(self, fixed: TermIndices, free: TermIndices) -> tuple[Indices, SplitFunction]:
        """Return the models of `fixed` and a subset of `free`, as `eliminate_terms` needs them.

        The result is their indices in prefix-tree order, and the function that splits that order.
        """
        fixed_mask = sum(1 << self._bits[term] for term in fixed if term in self._bits)
        indices = np.array([fixed_mask], np.intp)
        for control in reversed(free):
            indices = np.concatenate([indices, indices + (1 << self._bits[control])])
        return indices, lambda _, starts, stops: (starts + stops) // 2


class SampledSubsets(AllSubsets):
    """A uniform sample of `sample_size` subsets of `controls`, drawn without replacement."""

    def __init__(self, controls: TermIndices, sample_size: int, seed: int) -> None:
        super().__init__(controls)
        rng = np.random.default_rng(seed)
        # Distinct masks make the subsets distinct, so further controls are drawn independently.
        bit_count = min(len(controls), _MAX_MASK_BITS)
        masks = rng.choice(1 << bit_count, sample_size, replace=False)
        extra_bits = rng.integers(2, size=(len(controls) - bit_count, sample_size), dtype=np.bool_)
        mask_bits = (masks >> bit & 1 == 1 for bit in range(bit_count))
        self._is_included = np.vstack([*mask_bits, extra_bits])  # (controls, models)
        self.model_count = sample_size

    @override
    def has_control(self, control: int, model_indices: Indices) -> Bools:
        return self._is_included[self._bits[control], model_indices]

    @override
    def get_controls(self, model_index: int) -> TermIndices:
        bits = np.flatnonzero(self._is_included[:, model_index])
        return tuple(self.controls[bit] for bit in bits)

    @override
    def has_models(self, fixed: TermIndices, free: TermIndices) -> bool:
        return len(self._find_models(fixed, free)) > 0

    @override
    def order_models(self, fixed: TermIndices, free: TermIndices) -> tuple[Indices, SplitFunction]:
        indices = self._find_models(fixed, free)
        if free:
            sort_keys = [self.has_control(control, indices) for control in reversed(free)]
            indices = indices[np.lexsort(sort_keys)]
        exclusion_counts = [
            np.cumsum(np.append(0, ~self.has_control(control, indices)), dtype=np.int32)
            for control in free
        ]

        def split_ranges(depth: int, starts: Indices, stops: Indices) -> Indices:
            return starts + exclusion_counts[depth][stops] - exclusion_counts[depth][starts]

        return indices, split_ranges

    def _find_models(self, fixed: TermIndices, free: TermIndices) -> Indices:
        decided = [control for control in self.controls if control not in free]
        expected = np.array([control in fixed for control in decided], dtype=np.bool_)
        actual = self._is_included[[self._bits[control] for control in decided]]
        return np.flatnonzero((actual == expected[:, np.newaxis]).all(axis=0))
