"""A model in first differences, for Wooldridge's test."""

from dataclasses import dataclass, replace

import numpy as np

from tui_spec.compute.cancellation import iterate_row_blocks
from tui_spec.compute.partition import Partition
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Bools, Floats, Indices
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.groups import map_nested_codes
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.limits import check_cell_count
from tui_spec.model.design.r_factor import factor_blocks
from tui_spec.model.design.term_blocks import TermBlock
from tui_spec.model.design.time_index import TimeIndex, describe_time_index, read_lag_indices
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    ComputedBlock,
    DenseBlock,
    RowSelector,
    compute_chunk_size,
    count_columns,
)
from tui_spec.model.linalg.group_codes import factorize_values
from tui_spec.model.linalg.rank import RANK_TOLERANCE, find_independent_columns
from tui_spec.model.spec.model_spec import TimeSpec


@dataclass(frozen=True, eq=False)
class PeriodPairs:
    """A whole sample's pairs of consecutive periods, and the pairs that follow another pair."""

    has_previous: Bools  # for each position in the sample
    later_positions: Indices
    earlier_positions: Indices
    second_pairs: Indices  # indices among the pairs
    first_pairs: Indices
    units: Indices  # the panel unit of each of `second_pairs`
    unit_count: int

    @property
    def nbytes(self) -> int:
        """The approximate size, for the cache."""
        return 5 * self.later_positions.nbytes


def describe_previous_positions(frame: SampleFrame) -> RowValues[Indices]:
    """Return each row's position of its previous period in the sample, or -1, for all rows."""
    selection = frame.sample.selection
    return map_rows(_find_previous_positions, PARTITION, frame.time_spec, selection).retain()


def describe_period_pairs(frame: SampleFrame) -> RowValues[PeriodPairs]:
    """Return the description of the period pairs of `frame`, for a task on all rows."""
    sample, time_spec = frame.sample, frame.time_spec
    previous = map_rows(_find_previous_positions, PARTITION, time_spec, sample.selection)
    pairs = map_rows(_pair_periods, previous, describe_time_index(time_spec), sample.row_indices)
    pairs = pairs.cache_as(("period pairs", sample.key, time_spec)).retain()
    frame.retain_with_frame(pairs)
    return pairs


def fit_first_differences(model: OlsModel, pairs: RowValues[PeriodPairs]) -> LeastSquaresSolution:
    """Return Δy on ΔX with no constant, as in Stata's xtserial, keeping time-varying effects.

    Raise InputError if the differences of `model` exceed the memory limit.
    """
    plain = model.plain_design
    frame, is_exact = _build_difference_frame(model.frame, pairs)
    column_count = len(plain.target_weights)
    check_cell_count(column_count, frame.row_count, "Wooldridge's test", model.context.dataset)
    sources = plain.blocks[1:]
    if not is_exact:
        outcome = map_rows(np.add, model.linear_predictor, model.residuals)
        sources[-1] = TermBlock(None, 1, map_rows(DenseBlock, outcome).retain())
    arguments = pairs.on_all_rows(), frame.sample.positions
    differenced = frame.transform_blocks(
        [
            TermBlock(b.key, b.width, map_rows(_difference, b.columns.on_all_rows(), *arguments))
            for b in sources
        ]
    )
    model.frame.retain_with_frame([block for block in differenced if block.key])
    blocks: list[TermBlock] = list(differenced)
    weights = np.eye(count_columns(blocks))
    if not frame.absorbed:
        means = np.concatenate([block.scales.means for block in differenced])
        blocks, weights = [frame.constant_block, *blocks], np.vstack([means, weights])
    factor = factor_blocks(frame, blocks)
    tolerances = RANK_TOLERANCE * np.concatenate([block.scales.norms for block in differenced])
    independent = find_independent_columns(factor.matrix @ weights[:, :-1], tolerances)
    return LeastSquaresSolution(frame, blocks, factor, weights[:, independent], weights[:, -1])


def _build_difference_frame(
    frame: SampleFrame, pairs: RowValues[PeriodPairs]
) -> tuple[SampleFrame, bool]:
    """Return the frame of the differences, and whether it removes every fixed effect of `frame`.

    A year determines the previous year, so its difference is again a fixed effect. A worker's
    employer does not, so the model's estimate of that effect must be subtracted from y instead.
    """
    context, sample, time_spec = frame.context, frame.sample, frame.time_spec
    unretained = replace(pairs, is_retained=False)  # the cached sample must not keep them alive
    has_previous = sample.slice_all_rows(map_rows(getattr, unretained, "has_previous"))
    later_sample = context.results.get_or_compute(
        ("later periods", sample.key, time_spec),
        lambda: sample.filter_rows(frame.executor, has_previous, f"later periods of {time_spec}"),
    )
    groupings = {("effect change", g.key, time_spec): g for g in frame.effect_groupings}
    changes = context.run_cached_tasks(
        list(groupings),
        lambda key: reduce_all_rows(
            _classify_effect, groupings[key].codes, groupings[key].level_count, pairs
        ),
    )
    absorbed = tuple(
        effect
        for effect, (is_varying, is_determined) in zip(frame.absorbed, changes, strict=True)
        if is_varying and is_determined
    )
    is_exact = all(is_determined for _, is_determined in changes)
    return SampleFrame(context, later_sample, time_spec, frame.weight_source, absorbed), is_exact


def _classify_effect(codes: Indices, level_count: int, pairs: PeriodPairs) -> tuple[bool, bool]:
    """Return whether the effect varies over time, and whether its level determines the previous."""
    later, earlier = codes[pairs.later_positions], codes[pairs.earlier_positions]
    is_determined = bool(len(map_nested_codes(later, level_count, earlier)))
    return not np.array_equal(later, earlier), is_determined


def _find_previous_positions(
    partition: Partition, time_spec: TimeSpec, selection: Indices | None
) -> Indices:
    previous_rows = read_lag_indices(partition, time_spec, 1)
    if selection is None:
        return previous_rows
    positions = np.full(partition.row_count + 1, -1)
    positions[selection] = np.arange(len(selection))
    return positions[previous_rows[selection]]


def _pair_periods(previous: Indices, time_index: TimeIndex, row_indices: Indices) -> PeriodPairs:
    later = np.flatnonzero(previous >= 0)
    pair_indices = np.full(len(previous), -1)
    pair_indices[later] = np.arange(len(later))
    preceding_pairs = pair_indices[previous[later]]
    second = np.flatnonzero(preceding_pairs >= 0)
    units, levels = factorize_values(time_index.units[row_indices[later[second]]])
    return PeriodPairs(
        previous >= 0, later, previous[later], second, preceding_pairs[second], units, len(levels)
    )


def _difference(block: ColumnBlock, pairs: PeriodPairs, positions: slice) -> ColumnBlock:
    """Return the differences of `block`, which spans all rows, for the pairs at `positions`."""
    later, earlier = pairs.later_positions[positions], pairs.earlier_positions[positions]

    def write_rows(out: Floats, rows: RowSelector) -> None:
        later_rows, earlier_rows = later[rows], earlier[rows]
        for chunk in iterate_row_blocks(out.shape[1], compute_chunk_size(block.width)):
            block.copy_rows(out[:, chunk], later_rows[chunk])
            out[:, chunk] -= block.read_rows(earlier_rows[chunk])

    return ComputedBlock(block.width, len(later), write_rows)
