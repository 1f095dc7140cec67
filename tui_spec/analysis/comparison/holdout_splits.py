"""Partitions of a sample into training rows and hold-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_spec.analysis.random_subsets import describe_row_subset, draw_subset_mask
from tui_spec.compute.reductions import list_distinct_values
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Bools
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.sample import take_rows
from tui_spec.model.spec.model_spec import ModelSpec

_HOLDOUT_FRACTION = 0.2


@dataclass(frozen=True, eq=False)
class HoldoutSplit:
    """The hold-out rows of a sample. `description` is displayed, and identifies them in caches."""

    description: str
    is_held_out: RowValues[Bools]


def iterate_splits(
    frame: SampleFrame, specs: Sequence[ModelSpec], clusters: Sequence[Term]
) -> Iterator[HoldoutSplit]:
    """Yield splits of `frame` by last periods, by `clusters` or panel units, then by rows.

    A variable that one of `specs` absorbs gives no split, since its effects would be unestimated.
    """
    time_spec = next((spec.time_spec for spec in specs if spec.time_spec.time), frame.time_spec)
    absorbed = {factor for spec in specs for term in spec.absorbed for factor in term.factors}
    if time_spec.time and build_name(time_spec.time) not in absorbed:
        times = frame.describe_values(build_name(time_spec.time))
        periods = frame.run_reduction(list_distinct_values, times, merge=np.union1d)
        if len(periods) > 1:
            first_period = periods[-_get_holdout_count(len(periods))]
            period_text = frame.context.dataset.columns[time_spec.time].format_value(first_period)
            yield HoldoutSplit(
                f"the last periods, from {time_spec.time} {period_text}",
                map_rows(np.greater_equal, times, first_period),
            )
    panel_terms = [Term((build_name(time_spec.panel),))] if time_spec.panel else []
    terms = deduplicate_terms([*clusters, *panel_terms])
    for term in sorted(terms, key=lambda term: frame.get_grouping(term).level_count):
        grouping = frame.get_grouping(term)
        if grouping.level_count > 1 and not absorbed.issuperset(term.factors):
            group_count = _get_holdout_count(grouping.level_count)
            is_group_held_out = draw_subset_mask(grouping.level_count, group_count)
            yield HoldoutSplit(
                f"{group_count:,} whole groups of {term}",
                map_rows(take_rows, is_group_held_out, grouping.codes),
            )
    yield HoldoutSplit(
        "a random fifth of the sample",
        describe_row_subset(frame.sample, _get_holdout_count(frame.row_count)),
    )


def _get_holdout_count(total_count: int) -> int:
    return max(1, round(total_count * _HOLDOUT_FRACTION))
