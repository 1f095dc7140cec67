"""Seeded random subsets, which do not depend on how the rows are partitioned."""

import numpy as np

from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Bools
from tui_spec.model.design.sample import Sample

_SEED = 0


def draw_subset_mask(population_size: int, subset_size: int) -> Bools:
    """Return a mask of length `population_size` with `subset_size` true elements."""
    mask = np.zeros(population_size, dtype=np.bool_)
    mask[np.random.default_rng(_SEED).choice(population_size, subset_size, replace=False)] = True
    return mask


def describe_row_subset(sample: Sample, subset_size: int) -> RowValues[Bools]:
    """Return the description of a mask that selects `subset_size` of the rows of `sample`."""
    mask = map_rows(draw_subset_mask, sample.row_count, subset_size)
    return sample.slice_all_rows(mask.cache_as(("random subset", sample.row_count, subset_size)))
