"""The columns of a term: treatment contrasts for its categorical factors, as in R."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, compress, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_spec.data.arrays import Floats, Indices
from tui_spec.data.column import BOOLEAN_LABELS, format_exact_number
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import is_logical
from tui_spec.formula.evaluation import find_rounding_column
from tui_spec.formula.expression import Expr, build_call, format_level
from tui_spec.formula.literals import encode_literal, get_constant_value
from tui_spec.formula.restrictions import CoefficientReference
from tui_spec.formula.terms import Formula, Term
from tui_spec.model.linalg.blocks import ColumnBlock, DenseBlock, IndicatorBlock

MAX_COLUMNS = 2_000


class TooManyLevelsError(InputError):
    """A categorical term has more than MAX_COLUMNS columns."""

    def __init__(self, term: Term, level_count: int, limit: int) -> None:
        message = f"{term} has {level_count:,} levels, and the limit is {limit:,} columns."
        if term.is_absorbable:
            absorbed = ":".join(factor.inner.factor_text for factor in term.factors)
            message += f" Use fixed effects instead: put {absorbed} after | in the formula."
        super().__init__(message)
        self.term, self.level_count = term, level_count


@dataclass(frozen=True, eq=False)
class TermCoding:
    """How `term` becomes columns. The first categorical factor's level varies fastest."""

    term: Term
    # For each of `categorical_factors`: the levels in the sample, and those that get a column.
    sample_levels: tuple[Floats, ...] = ()
    coded_levels: tuple[Floats, ...] = ()
    # The logical factors that also get a column for FALSE. The others are one 0/1 number.
    expanded_factors: frozenset[Expr] = frozenset()

    @cached_property
    def numeric_factors(self) -> list[Expr]:
        """The factors that enter as numbers."""
        return [factor for factor in self.term.factors if factor not in self.categorical_factors]

    @cached_property
    def categorical_factors(self) -> list[Expr]:
        """The factors that enter as dummy variables."""
        return [f for f in self.term.factors if f.is_categorical or f in self.expanded_factors]

    @cached_property
    def key(self) -> Hashable:
        """Equal for the codings of one sample that give the same columns."""
        return (self.term.name, *map(len, self.coded_levels), *self.expanded_factors)

    @property
    def width(self) -> int:
        """The number of columns."""
        return prod(map(len, self.coded_levels))

    @cached_property
    def column_levels(self) -> list[dict[Expr, float]]:
        """For each column, the level of each of `categorical_factors`."""
        return [
            dict(zip(self.categorical_factors, levels[::-1], strict=True))
            for levels in product(*self.coded_levels[::-1])
        ]

    def build_block(
        self, numeric_values: Sequence[Floats], level_codes: Sequence[Indices]
    ) -> ColumnBlock:
        """Return the term's raw columns at some rows.

        `numeric_values` are those of `numeric_factors`, and `level_codes` index `sample_levels`.
        """
        with np.errstate(all="ignore"):
            values = reduce(np.multiply, numeric_values) if numeric_values else None
        if not level_codes:
            assert values is not None
            return DenseBlock(values)
        codes, stride = np.zeros(len(level_codes[0]), dtype=np.intp), 1
        for factor_codes, has_column in zip(level_codes, self._level_masks, strict=True):
            offsets = np.where(has_column, (np.cumsum(has_column) - 1) * stride, self.width)
            codes += offsets.take(factor_codes)
            stride *= int(has_column.sum())
        return IndicatorBlock(np.minimum(codes, self.width, out=codes), self.width, values)

    def build_mean_columns(self, factor_values: Mapping[Expr, NDArray[Any]]) -> NDArray[Any]:
        """Return the (columns, rows) means of the term's columns, given independent factors.

        In `factor_values`, a numeric factor has the shape (rows,), and a categorical one has the
        probabilities of its `sample_levels`, as (levels, rows). Rows broadcast; any dtype works.
        """
        columns = np.ones((1, 1))
        for factor in self.numeric_factors:
            columns = columns * factor_values[factor]
        for factor, has_column in zip(self.categorical_factors, self._level_masks, strict=True):
            products = factor_values[factor][has_column, np.newaxis] * columns
            columns = products.reshape(-1, products.shape[-1])
        return columns

    @cached_property
    def _level_masks(self) -> list[NDArray[np.bool_]]:
        return list(map(np.isin, self.sample_levels, self.coded_levels, strict=True))

    def list_references(self, dataset: Dataset) -> list[CoefficientReference]:
        """Return each column's name as one part for each factor, with the labels of `dataset`."""
        levels = iter(self.coded_levels)
        parts = [
            [format_level(factor, text) for text in format_levels(factor, next(levels), dataset)]
            if factor in self.categorical_factors
            else [factor.factor_text]
            for factor in self.term.factors
        ]
        return [reference[::-1] for reference in product(*parts[::-1])]

    def count_base_levels(self, dataset: Dataset) -> list[int]:
        """Return, for each column, how many of its factors are at a declared base level."""
        bases = dict.fromkeys(self.expanded_factors, 0.0)
        factors = list(zip(self.categorical_factors, self.sample_levels, strict=True))
        if any(
            factor.has_declared_base and len(coded) == len(levels)
            for (factor, levels), coded in zip(factors, self.coded_levels, strict=True)
        ):
            bases = {f: _find_base_level(f, levels, dataset) for f, levels in factors} | bases
        if not bases:
            return [0] * self.width
        return [
            sum(levels[f] == base for f, base in bases.items()) for levels in self.column_levels
        ]

    def collapse_factors(self, factors: Set[Expr]) -> TermCoding:
        """Return this coding with each of the logical `factors` as one 0/1 number."""
        is_kept = [factor not in factors for factor in self.categorical_factors]
        return TermCoding(
            self.term,
            tuple(compress(self.sample_levels, is_kept)),
            tuple(compress(self.coded_levels, is_kept)),
            self.expanded_factors - factors,
        )


def format_levels(factor: Expr, levels: Floats, dataset: Dataset) -> list[str]:
    """Return a distinct name for each of the `levels` of `factor`."""
    variable = factor.inner
    if not factor.is_categorical and is_logical(factor, dataset):
        return [BOOLEAN_LABELS[level] for level in levels]
    is_column = variable.op == "name"
    format_value = (
        dataset.columns[variable.columns[0]].format_value if is_column else format_exact_number
    )
    names = [format_value(level) for level in levels]
    counts = Counter(names)  # two codes may share a label
    return [
        name if counts[name] == 1 else f"{name} {format_exact_number(level)}"
        for name, level in zip(names, levels, strict=True)
    ]


def code_terms(
    formula: Formula, dataset: Dataset, get_levels: Callable[[Expr], Floats]
) -> list[TermCoding]:
    """Return the coding of each term of `formula`; `get_levels` gives a factor's sample levels.

    Raise TooManyLevelsError or InputError beyond MAX_COLUMNS, or if a base level is absent.
    """
    codings = []
    for term, unreduced in zip(
        formula.terms, find_unreduced_factors(formula, dataset), strict=True
    ):
        factors = [f for f in term.factors if f.is_categorical or f in unreduced]
        sample_levels = tuple(map(get_levels, factors))
        coded_levels = tuple(
            levels if f in unreduced else levels[levels != _find_base_level(f, levels, dataset)]
            for f, levels in zip(factors, sample_levels, strict=True)
        )
        expanded = frozenset(factor for factor in unreduced if not factor.is_categorical)
        codings.append(TermCoding(term, sample_levels, coded_levels, expanded))
        if codings[-1].width > MAX_COLUMNS:
            raise TooManyLevelsError(term, prod(map(len, sample_levels)), MAX_COLUMNS)
    if (width := sum(coding.width for coding in codings)) > MAX_COLUMNS:
        raise InputError(
            f"The terms make {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Use fixed effects for variables with many levels: put them after |."
        )
    return codings


def find_unreduced_factors(formula: Formula, dataset: Dataset) -> list[set[Expr]]:
    """Return, for each term of `formula`, the factors that get a column for every level.

    As in R, a factor loses its base level only where the model spans the term without that factor.
    """

    def describe_factor(factor: Expr) -> tuple[Expr, bool]:
        return factor.inner, factor.is_categorical or is_logical(factor, dataset)

    terms = [set(map(describe_factor, term.factors)) for term in formula.terms]
    effects = [{(factor, True) for factor in effect.factors} for effect in formula.absorbed]

    def is_spanned(margin: set[tuple[Expr, bool]], term_index: int) -> bool:
        rank = len(terms[term_index]), term_index
        earlier = (other for index, other in enumerate(terms) if (len(other), index) < rank)
        return (not margin and formula.intercept) or any(
            margin <= other and all(has_levels for _, has_levels in other - margin)
            for other in chain(earlier, effects)
        )

    return [
        {
            factor
            for factor in term.factors
            if describe_factor(factor)[1]
            and not is_spanned(terms[index] - {describe_factor(factor)}, index)
        }
        for index, term in enumerate(formula.terms)
    ]


def _find_base_level(factor: Expr, levels: Floats, dataset: Dataset) -> float:
    if not factor.has_declared_base:
        return float(levels[0])
    literal, variable = factor.args[1], factor.inner
    is_text = literal.op == "text"
    base = encode_literal(literal, variable, dataset) if is_text else get_constant_value(literal)
    if column := find_rounding_column(build_call("==", variable, literal), dataset):
        base = column.round_to_precision(base)
    if base not in levels:
        raise InputError(f"The base level {literal} of {variable} is not in the sample.")
    return base
