"""A sample with its weights and fixed effects, which turns terms into transformed columns.

A transformed column is centered, has the fixed effects removed, and is multiplied by the square
root of the weight, so that unweighted least squares on such columns fits the model.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, override
from uuid import uuid4

import numpy as np

from tui_spec.compute.reductions import compute_range, merge_ranges, sum_by_group
from tui_spec.compute.row_values import PARTITION, RowValues, map_rows
from tui_spec.compute.tasks import PartitionTask
from tui_spec.data.arrays import Floats, Indices
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.centering import (
    ColumnMoments,
    ColumnScales,
    center_columns,
    compute_moments,
    finish_columns,
    merge_moments,
)
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.contrasts import TermCoding
from tui_spec.model.design.expression_values import describe_expression
from tui_spec.model.design.gram_cache import GramCache
from tui_spec.model.design.groups import Grouping, get_grouping
from tui_spec.model.design.limits import MAX_MAGNITUDE, MAX_WEIGHT, check_magnitude
from tui_spec.model.design.raw_columns import (
    compute_max_magnitude,
    describe_raw_columns,
    read_ones,
    shift_columns,
)
from tui_spec.model.design.sample import Sample
from tui_spec.model.design.term_blocks import TermBlock, list_block_columns
from tui_spec.model.linalg.blocks import (
    ColumnBlock,
    DenseBlock,
    IndicatorBlock,
    list_column_spans,
    scale_rows,
)
from tui_spec.model.linalg.products import compute_gram
from tui_spec.model.spec.model_spec import TimeSpec
lazy from tui_spec.model.design.fixed_effects import FixedEffectsSolver

_MAX_DENSE_DUMMY_COUNT = 3


@dataclass(frozen=True, eq=False)
class TransformedBlock(TermBlock):
    """Transformed columns, with what the transformation removed."""

    scales: ColumnScales


@dataclass(frozen=True, eq=False)
class Weights:
    """Positive weights for a sample's rows."""

    values: RowValues[Floats]
    key: Hashable

    @classmethod
    def from_values(cls, values: RowValues[Floats]) -> Weights:
        """Return weights that share no cache entry with any others, as an IRLS step needs."""
        return cls(values.retain(), uuid4())


class SampleFrame:
    """All its descriptions of per-row values are of the rows of `sample`."""

    def __init__(
        self,
        context: ModelContext,
        sample: Sample,
        time_spec: TimeSpec,
        weights: Expr | Weights | None = None,
        absorbed: tuple[Term, ...] = (),
    ) -> None:
        self.context, self.executor = context, context.executor
        self.sample, self.row_count = sample, sample.row_count
        self.time_spec, self.absorbed = time_spec, absorbed
        self.weight_source = weights
        weights_key = weights.key if isinstance(weights, Weights) else weights
        # Subclasses compute a column with different rounding, so they share no cross-products.
        self.key = (type(self).__name__, sample.key, time_spec, weights_key, *map(str, absorbed))
        self.retained_descriptions: list[object] = []

    def retain_with_frame(self, description: object) -> None:
        """Keep `description`, and so the per-row values that it retains, while this frame lives."""
        self.retained_descriptions.append(description)

    def get_unweighted_frame(self) -> SampleFrame:
        """Return the frame with the same sample and fixed effects, but no weights."""
        if self.weight_source is None:
            return self
        if not self.absorbed:
            return self.get_plain_frame()
        return SampleFrame(self.context, self.sample, self.time_spec, None, self.absorbed)

    def get_plain_frame(self) -> SampleFrame:
        """Return the frame with the same sample, but no weights or fixed effects."""
        if self.weight_source is None and not self.absorbed:
            return self
        return _StreamingFrame(self.context, self.sample, self.time_spec)

    def run_reduction[Partial](
        self, function: Callable[..., Partial], *arguments: object, **options: Any
    ) -> Partial:
        """Return the result of `sample.reduce_rows(function, *arguments, **options)`."""
        return self.executor.run_task(self.sample.reduce_rows(function, *arguments, **options))

    def describe_values(self, expr: Expr) -> RowValues[Floats]:
        """Return the description of the raw values of `expr`."""
        return self.sample.select_rows(describe_expression(expr, self.time_spec))

    def get_range(self, expr: Expr) -> tuple[float, float]:
        """Return the minimum and maximum of `expr`, ignoring missing values."""
        return self.get_ranges([expr])[0]

    def get_ranges(self, expressions: Sequence[Expr]) -> list[tuple[float, float]]:
        """Return `get_range` of each of `expressions`, with at most one pass."""
        return self.context.run_cached_tasks(
            [("range", expr, self.time_spec, self.sample.key) for expr in expressions],
            lambda key: self.sample.reduce_rows(
                compute_range, self.describe_values(key[1]), merge=merge_ranges
            ),
        )

    def get_mean(self, expr: Expr) -> float:
        """Return the weighted mean of `expr`."""
        total = self.context.results.get_or_compute(
            ("sum", expr, self.key),
            lambda: self.run_reduction(sum_weighted, self.describe_values(expr), self.weights),
        )
        return total / self.total_weight

    def get_grouping(self, term: Term) -> Grouping:
        """Return the grouping by `term`. Raise InputError if its identifiers may have merged."""
        return get_grouping(self.context, term, self.time_spec, self.sample)

    def get_levels(self, factor: Expr) -> Floats:
        """Return the ascending values that `factor` takes."""
        return self.get_grouping(Term((factor,))).levels

    def get_group_weights(self, term: Term) -> Floats:
        """Return the total weight of each group of `term`."""
        grouping = self.get_grouping(term)
        return self.context.group_results.get_or_compute(
            ("group weights", grouping.key, self.key),
            lambda: self.run_reduction(
                sum_by_group, grouping.codes, grouping.level_count, self.weights
            ),
        )

    @cached_property
    def weights(self) -> RowValues[Floats] | None:
        """The weights, or None. Raises InputError if they are too large or too small."""
        source = self.weight_source
        if not isinstance(source, Expr):
            return None if source is None else source.values
        check_magnitude(self.get_range(source)[1], f"the weights {source}", MAX_WEIGHT)
        values = self.describe_values(source)
        return values if self.sample.selection is None else self._cache_values(values, "weights")

    @cached_property
    def sqrt_weights(self) -> RowValues[Floats] | None:
        """The square roots of the weights, or None."""
        if self.weights is None:
            return None
        return self._cache_values(map_rows(np.sqrt, self.weights), "sqrt weights")

    @cached_property
    def total_weight(self) -> float:
        """The sum of the weights, or the row count if there are none."""
        if self.weights is None:
            return self.row_count
        return self.context.results.get_or_compute(
            ("total weight", self.key), lambda: self.run_reduction(sum_weighted, self.weights, None)
        )

    @cached_property
    def effect_groupings(self) -> list[Grouping]:
        """The grouping of each fixed effect."""
        return [self.get_grouping(term) for term in self.absorbed]

    @cached_property
    def effect_codes(self) -> list[RowValues[Indices]]:
        """The codes of each fixed effect."""
        return [grouping.codes.retain() for grouping in self.effect_groupings]

    @cached_property
    def effect_parameter_count(self) -> int:
        """The number of fixed effects, as fixest counts them: without a search for redundancy."""
        counts = [grouping.level_count - 1 for grouping in self.effect_groupings]
        return 1 + sum(counts) if counts else 0

    @cached_property
    def effects_solver(self) -> FixedEffectsSolver:
        """The solver for the fixed effects, of which there must be at least one."""
        return self.context.group_results.get_or_compute(
            ("effects solver", self.key),
            lambda: FixedEffectsSolver(
                self.executor, self.sample, self.effect_groupings, self.weights
            ),
        )

    @cached_property
    def constant_block(self) -> TermBlock:
        """The weighted constant."""
        if self.sqrt_weights is not None:
            return TermBlock("constant", 1, map_rows(DenseBlock, self.sqrt_weights))
        return TermBlock("constant", 1, map_rows(read_ones, PARTITION, self.sample.partition_size))

    def is_dense(self, coding: TermCoding) -> bool:
        """Return whether each column of `coding` is stored as an array."""
        return bool(self.absorbed) or coding.width <= _MAX_DENSE_DUMMY_COUNT

    def get_term_blocks(self, codings: Sequence[TermCoding]) -> list[TransformedBlock]:
        """Return the transformed columns of `codings`, with at most one pass for their moments.

        Raise InputError if a term's values are too large or too small, or demeaning fails.
        """
        live_blocks = self.context.live_blocks
        blocks = {coding.key: live_blocks.get((self.key, coding.key)) for coding in codings}
        missing = list({c.key: c for c in codings if blocks[c.key] is None}.values())
        for coding, block in zip(missing, self.build_term_blocks(missing), strict=True):
            if coding.numeric_factors and not self.is_within_limits(block.scales):
                self._check_term_magnitude(coding)
            blocks[coding.key] = live_blocks[self.key, coding.key] = block
        return [blocks[coding.key] for coding in codings]  # type: ignore[misc]

    def build_term_blocks(self, codings: Sequence[TermCoding]) -> list[TransformedBlock]:
        """Return what `get_term_blocks(codings)` does, without sharing or checking the blocks."""
        raw_blocks = [TermBlock(c.key, c.width, self.describe_raw_columns(c)) for c in codings]
        is_dense = list(map(self.is_dense, codings))
        sparse = [raw for raw, dense in zip(raw_blocks, is_dense, strict=True) if not dense]
        blocks = [
            *self.transform_blocks(list(compress(raw_blocks, is_dense))),
            *self._weight_indicator_blocks(sparse),
        ]
        blocks_by_key = {block.key: block for block in blocks}
        return [blocks_by_key[coding.key] for coding in codings]

    def describe_raw_columns(self, coding: TermCoding) -> RowValues[ColumnBlock]:
        """Return the description of the columns of `coding`, before any transformation."""
        codes = [self.get_grouping(Term((f,))).codes for f in coding.categorical_factors]
        return describe_raw_columns(coding, self.sample, self.time_spec, codes)

    def is_within_limits(self, scales: ColumnScales) -> bool:
        """Return whether the root mean square that `scales` imply is a valid magnitude."""
        return bool(1 / MAX_MAGNITUDE < scales.norms.max() / self.total_weight**0.5 < MAX_MAGNITUDE)

    def transform_blocks(self, raw_blocks: Sequence[TermBlock]) -> list[TransformedBlock]:
        """Return `raw_blocks` transformed into dense columns, with at most one pass.

        Raise InputError if demeaning does not converge.
        """
        centered = [self._describe_centering(raw) for raw in raw_blocks]
        cache = self.context.group_results if self.absorbed else self.context.results
        keys = [raw.key and ("scales", self.key, raw.key) for raw in raw_blocks]
        scales = [cache.get(key) if key else None for key in keys]
        missing = [index for index, value in enumerate(scales) if value is None]
        moments = self.executor.run_tasks([self._build_moments_task(centered[i]) for i in missing])
        for index, block_moments in zip(missing, moments, strict=True):
            scales[index] = self._compute_scales(block_moments)
            if keys[index]:
                cache[keys[index]] = scales[index]
        return list(map(self._build_block, raw_blocks, centered, scales, strict=True))

    def estimate_fixed_effects(self, raw_block: TermBlock) -> list[Floats]:
        """Return, for each fixed effect, its (columns, levels) values in `raw_block`.

        Their sum is the projection of the columns on the effects; the split is arbitrary.
        """
        centered = map_rows(center_columns, raw_block.columns, self.weights)
        scales = self._compute_scales(self.executor.run_task(self._build_moments_task(centered)))
        first, *others = scales.effects
        return [first + scales.means[:, np.newaxis], *others]

    def compute_gram(self, blocks: Sequence[TermBlock]) -> Floats:
        """Return the Gram matrix of `blocks`, with at most one pass for the uncached entries."""
        key, results = ("gram", self.key), self.context.results
        cache = results.get_or_compute(key, GramCache)
        gram = cache.get_gram(blocks, partial(self._complete_gram, blocks))
        results[key] = cache  # updates its size
        return gram

    def _complete_gram(self, blocks: Sequence[TermBlock], gram: Floats) -> None:
        """Compute the NaN entries of `gram`, evaluating only the blocks that they involve."""
        is_missing = np.isnan(gram)
        has_missing = is_missing.any(axis=0)
        if not has_missing.any():
            return
        is_involved = [has_missing[span.start] for span in list_column_spans(blocks)]
        entries = np.ix_(has_missing, has_missing)
        columns = list_block_columns(list(compress(blocks, is_involved)))
        computed = self.run_reduction(compute_gram, columns, is_missing[entries])
        gram[entries] = np.where(is_missing[entries], computed, gram[entries])

    def _cache_values[T](self, values: RowValues[T], key: Hashable) -> RowValues[T]:
        return values.cache_as((self.key, key)).retain()

    def _describe_centering(self, raw_block: TermBlock) -> RowValues[Any]:
        return map_rows(center_columns, raw_block.columns, self.weights).retain()

    def _build_moments_task(self, centered: RowValues[Any]) -> PartitionTask[ColumnMoments]:
        return self.sample.reduce_rows(
            compute_moments,
            centered,
            self.weights,
            self.effect_codes,
            [grouping.level_count for grouping in self.effect_groupings],
            self._partition_group_weights,
            merge=merge_moments,
        )

    @cached_property
    def _partition_group_weights(self) -> list[RowValues[Floats]]:
        return [
            map_rows(sum_by_group, grouping.codes, grouping.level_count, self.weights).cache_as(
                (self.key, "group weights", grouping.key)
            )
            for grouping in self.effect_groupings
        ]

    def _compute_scales(self, moments: ColumnMoments) -> ColumnScales:
        scales = ColumnScales.from_moments(*moments[:3])
        effects = moments.group_sums  # overwritten by the solutions
        for index in np.flatnonzero(np.isfinite(scales.norms)) if effects else ():
            sums = [effect[index] for effect in effects]
            solution = self.effects_solver.solve(sums, scales.centered_norms[index])
            for effect, values in zip(effects, solution, strict=True):
                effect[index] = values
        return replace(scales, effects=effects)

    def _build_block(
        self, raw_block: TermBlock, centered: RowValues[Any], scales: Any
    ) -> TransformedBlock:
        columns: RowValues[ColumnBlock] = map_rows(
            finish_columns, centered.consume(), scales, self.effect_codes, self.sqrt_weights
        )
        columns = self._cache_values(columns, raw_block.key) if raw_block.key else columns.retain()
        return TransformedBlock(raw_block.key, raw_block.width, columns, scales)

    def _weight_indicator_blocks(self, raw_blocks: list[TermBlock]) -> list[TransformedBlock]:
        """Return `raw_blocks` weighted but not centered, so that they stay sparse."""
        columns = {
            ("indicator norms", self.key, raw.key): self._cache_values(
                raw.columns
                if self.sqrt_weights is None
                else map_rows(scale_rows, raw.columns, self.sqrt_weights),
                raw.key,
            )
            for raw in raw_blocks
        }
        squares = self.context.run_cached_tasks(
            list(columns),
            lambda key: self.sample.reduce_rows(IndicatorBlock.sum_squares, columns[key]),
        )
        return [
            TransformedBlock(
                raw.key,
                raw.width,
                block_columns,
                ColumnScales.from_moments(self.total_weight, np.zeros(raw.width), sums),
            )
            for raw, block_columns, sums in zip(raw_blocks, columns.values(), squares, strict=True)
        ]

    def _check_term_magnitude(self, coding: TermCoding) -> None:
        factors = [self.describe_values(factor) for factor in coding.numeric_factors]
        magnitude = self.context.run_cached_task(
            ("magnitude", self.sample.key, self.time_spec, coding.key),
            lambda: self.sample.reduce_rows(compute_max_magnitude, factors, merge=np.maximum),
        )
        check_magnitude(float(magnitude), coding.term.name)


class _StreamingFrame(SampleFrame):
    """Centers numeric terms as they are read, so a second design of one model takes no memory."""

    @override
    def _describe_centering(self, raw_block: TermBlock) -> RowValues[Any]:
        return map_rows(center_columns, raw_block.columns, None)

    @override
    def _build_block(
        self, raw_block: TermBlock, centered: RowValues[Any], scales: Any
    ) -> TransformedBlock:
        columns = map_rows(shift_columns, raw_block.columns, scales.means).retain()
        return TransformedBlock(raw_block.key, raw_block.width, columns, scales)


def sum_weighted(values: Floats, weights: Floats | None) -> float:
    """Return the sum of `values`, times `weights` if there are any."""
    return float((values if weights is None else values * weights).sum())
