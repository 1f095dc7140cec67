"""Fixed effects at rows outside the sample on which they were estimated."""

from collections.abc import Sequence

import numpy as np

from tui_spec.compute.row_values import map_rows
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.linalg.blocks import DenseBlock

_IDENTIFICATION_TOLERANCE = 1e-5


def sum_fixed_effects(effects: Sequence[Floats], codes: Sequence[Indices]) -> Floats:
    """Return each row's sum of `effects` at its `codes`. Code -1, an unseen level, adds zero."""
    total = np.zeros(len(codes[0]))
    for values, effect_codes in zip(effects, codes, strict=True):
        total += np.append(values, 0).take(effect_codes)
    return total


def find_identified_rows(frame: SampleFrame, codes: Sequence[Indices]) -> Bools:
    """Return whether `frame` identifies each row's sum of fixed effects.

    `codes` index the levels of `frame.effect_groupings`, with -1 for an unseen level.
    """
    is_seen = np.min(codes, axis=0) >= 0
    if not is_seen.any():
        return is_seen
    return is_seen & is_orthogonal_to_null_vector(draw_null_vector(frame), codes)


def draw_null_vector(frame: SampleFrame) -> list[Floats]:
    """Return seeded random fixed effects whose sum is zero in every row of `frame`.

    A sum of effects is identified exactly if it is also zero for this vector. Unlike a search for
    connected components, this test holds for three or more fixed effects.
    """
    level_counts = [grouping.level_count for grouping in frame.effect_groupings]
    if len(level_counts) == 1:
        return [np.zeros(level_counts[0])]
    generator = np.random.default_rng(0)
    effects = [generator.normal(size=level_count) for level_count in level_counts]
    row_sums = map_rows(sum_fixed_effects, effects, frame.effect_codes)
    estimates = frame.estimate_fixed_effects(TermBlock(None, 1, map_rows(DenseBlock, row_sums)))
    return [values - estimate[0] for values, estimate in zip(effects, estimates, strict=True)]


def is_orthogonal_to_null_vector(null_vector: Sequence[Floats], codes: Sequence[Indices]) -> Bools:
    """Return whether `null_vector` sums to zero at each row's `codes`; False where it has NaN."""
    return np.abs(sum_fixed_effects(null_vector, codes)) < _IDENTIFICATION_TOLERANCE
