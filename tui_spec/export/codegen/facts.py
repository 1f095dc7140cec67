"""The frozen records from which a script is written."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.design.frequency import Frequency
from tui_spec.model.results import Estimates
from tui_spec.model.spec.model_spec import ModelSpec

type ColumnKind = Literal["number", "text", "date"]
type PeriodUnit = Literal["value", "month", "week", "day"]
# A column's value as the script holds it: a string in a text column, and otherwise a number.
type ScriptValue = str | float


@dataclass(frozen=True)
class InputColumn:
    """A dataset column in the file that a script reads."""

    heading: str
    identifier: str
    kind: ColumnKind
    has_infinity: bool = False


@dataclass(frozen=True)
class InputFile:
    """The file that a script reads: the original data file, or a CSV copy of some columns."""

    path: Path
    format: str  # "delimited text", "Parquet" or "Stata"
    columns: Mapping[str, InputColumn]  # by dataset column name
    header: Sequence[str] = ()  # every heading of a delimited file
    separator: str = ","
    decimal_mark: str = "."
    missing_markers: Sequence[str] = ("",)
    has_byte_order_mark: bool = False
    copy_content: bytes | None = field(default=None, repr=False)  # to be written to `path`

    @property
    def headings(self) -> list[str]:
        """The file's heading of each column that the script uses."""
        return [column.heading for column in self.columns.values()]

    @property
    def identifiers(self) -> list[str]:
        """The script's identifier for each of `headings`."""
        return [column.identifier for column in self.columns.values()]

    @property
    def numeric_identifiers(self) -> list[str]:
        """The `identifiers` of the numeric columns."""
        return [column.identifier for column in self.columns.values() if column.kind == "number"]

    def is_text_column(self, expr: Expr) -> bool:
        """Return whether `expr` is a column that this file stores as strings."""
        return expr.op == "name" and self.columns[str(expr.value)].kind == "text"


@dataclass(frozen=True)
class ExpressionFacts:
    """The properties of a model's expressions and subexpressions that depend on the data."""

    with_missing_values: frozenset[Expr]
    with_undefined_values: frozenset[Expr]  # missing in a row in which no operand is
    constants: Mapping[Expr, float]
    text_operands: Mapping[tuple[Expr, Expr], ScriptValue]  # by (column, compared text literal)
    equivalents: Mapping[Expr, Expr]  # what to translate instead of a `num` call or a comparison


@dataclass(frozen=True)
class TickFormula:
    """A row's tick: round((time in `unit` − `origin`) / `tick_size`), or that time's rank."""

    unit: PeriodUnit
    origin: float = 0.0
    tick_size: float = 1.0
    is_rank: bool = False
    gaps: tuple[tuple[float, int], ...] = ()  # (first time after a gap, skipped tick count)


@dataclass(frozen=True)
class PeriodFacts:
    """How a script computes the periods of the model's time index."""

    tick_formula: TickFormula
    frequency: Frequency


@dataclass(frozen=True)
class RegressorFacts:
    """A design column: the product of `numeric_factors` and one indicator for each of `levels`."""

    name: str
    numeric_factors: Sequence[Expr]
    levels: Mapping[Expr, ScriptValue]


@dataclass(frozen=True)
class FactorFacts:
    """A categorical term that every language codes as tui-spec does, given the base level."""

    expr: Expr
    base_level: ScriptValue
    base_index: int  # among the sorted levels


@dataclass(frozen=True)
class TermFacts:
    """A term's estimated columns, and the factor that is equivalent to them, if there is one."""

    regressors: Sequence[RegressorFacts]
    factor: FactorFacts | None


@dataclass(frozen=True)
class RestrictionFacts:
    """The restrictions Rβ = r, and the zero-based indices of the coefficients to solve for."""

    matrix: Floats
    values: Floats
    solved_indices: list[int]
    free_indices: list[int]


@dataclass(frozen=True)
class CovarianceFacts:
    """The covariance estimator of a script, which is the classical one for a perfect fit."""

    kind: str
    clusters: tuple[Term, ...] = ()
    # K in the small-sample factor for clusters, excluding fixed effects nested in them.
    cluster_parameter_count: int = 0
    has_negative_eigenvalues: bool = False
    lag_count: int | None = None  # None unless the estimator depends on time order
    # The standard routines pair rows by position: they need one series without gaps, of more
    # than `lag_count` + 1 rows.
    is_gapless_series: bool = False


@dataclass(frozen=True)
class ScriptFacts:
    """Everything about a fitted model and its data that a script depends on."""

    spec: ModelSpec
    estimates: Estimates
    dataset_name: str
    input_file: InputFile
    expressions: ExpressionFacts
    periods: PeriodFacts | None  # None if the model does not depend on time order
    required_expressions: Sequence[Expr]  # non-missing in every row of the sample
    excluded_rows: Sequence[int]
    singleton_effects: Sequence[Term]  # empty if no singleton was dropped
    integer_groupings: frozenset[Hashable]  # keys of the terms whose values are valid group codes
    has_intercept_column: bool
    terms: Sequence[TermFacts]
    restrictions: RestrictionFacts | None
    covariance: CovarianceFacts
    is_ill_conditioned: bool
    has_small_pivot: bool  # below the absolute rank tolerance of the fixed-effects packages
    # Once fixest finds a cluster among the fixed effects, it ignores other nested effects.
    has_undetected_nesting: bool
    has_disconnected_effects: bool  # checked only for a writer that requires connected effects
