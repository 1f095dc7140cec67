"""The immutable values that advice rules report."""

from dataclasses import dataclass
from enum import Enum, auto

from tui_spec.analysis.bias.decomposition import Contribution
from tui_spec.formula.expression import Expr
from tui_spec.formula.terms import Term
from tui_spec.model.results import OmittedColumn
from tui_spec.model.statistics import Statistic


@dataclass(frozen=True)
class Significance:
    """The p-value of a test, and the confidence level at which it is judged."""

    p_value: float
    level: float


class Remark(Enum):
    """A finding without parameters."""

    PERFECT_FIT = auto()
    OUTCOME_CHANGED = auto()
    STRUCTURAL_VIF = auto()
    COLLINEARITY_REMEDIES = auto()
    OUT_OF_SAMPLE_ERROR = auto()
    AIC_VERSUS_BIC = auto()
    ADJUSTED_R2_THRESHOLD = auto()
    LOW_R2 = auto()
    THEORY_SELECTS_CONTROLS = auto()
    SAMPLE_SIZE_AND_BIAS = auto()
    TIME_COLUMN_UNSET = auto()
    FOCUS_UNSET = auto()
    PURPOSE_UNSET = auto()


@dataclass(frozen=True)
class OutcomeLeakage:
    """A regressor is computed from the outcome."""

    term: Term
    outcome: Expr


@dataclass(frozen=True)
class MediatorIncluded:
    """A regressor is marked as caused by the focus."""

    term: Term
    focus: Term | None


@dataclass(frozen=True)
class ProxyIncluded:
    """A regressor is marked as a proxy."""

    term: Term


@dataclass(frozen=True)
class FocusExcluded:
    """The focus of a causal analysis is not in the model."""

    focus: Term


@dataclass(frozen=True)
class LowerOrderTermRemoved:
    """The last change removed `term`, which the interaction or power `dependent_term` needs."""

    term: Term
    dependent_term: Term


@dataclass(frozen=True)
class ColumnOmitted:
    """A column was dropped for collinearity."""

    column: OmittedColumn


@dataclass(frozen=True)
class MoreColumnsOmitted:
    """Further columns were dropped, beyond those reported individually."""

    column_count: int


@dataclass(frozen=True)
class RestrictionImposed:
    """The model has linear restrictions."""

    rejection: Significance | None  # None if they are not rejected, or were not tested
    is_prediction: bool


@dataclass(frozen=True)
class SampleReduced:
    """A change of formula dropped rows."""

    row_count: int


@dataclass(frozen=True)
class CovarianceChanged:
    """Only the covariance type changed, and with it the standard error of coefficient `name`."""

    name: str
    old_std_error: float
    new_std_error: float


@dataclass(frozen=True)
class UndecomposedChange:
    """Coefficient `name` changed, and the change cannot be decomposed."""

    name: str
    difference: float  # after − before
    reason: str


@dataclass(frozen=True)
class DecomposedChange:
    """The change in coefficient `name`, as contributions that sum to short − long."""

    name: str
    difference: float  # after − before
    relative_difference: float | None  # `difference` / before; None if that estimate is zero
    contributions: tuple[Contribution, ...]
    sample_contribution: float
    is_removal: bool


@dataclass(frozen=True)
class PossibleConfounder:
    """The last change in a coefficient is bias if `term` is a confounder."""

    term: str
    is_removal: bool


@dataclass(frozen=True)
class PrecisionLoss:
    """Added terms raised the standard error of coefficient `name`."""

    name: str
    std_error_ratio: float  # after / before
    are_terms_irrelevant: bool


@dataclass(frozen=True)
class LoocvRmseChanged:
    """The leave-one-out RMSE on the common sample changed."""

    old_rmse: float
    new_rmse: float


@dataclass(frozen=True)
class AicChanged:
    """The AIC on the common sample changed."""

    difference: float  # after − before


@dataclass(frozen=True)
class FewClusters:
    """There are too few clusters for reliable clustered standard errors."""

    cluster_count: int


@dataclass(frozen=True)
class NickellBias:
    """A short panel has both a lagged outcome and unit fixed effects."""

    period_count: int  # the mean per unit, rounded


@dataclass(frozen=True)
class SerialCorrelation:
    """A test detects serial correlation that the model does not allow for."""

    test: Statistic
    rejection: Significance
    has_lagged_outcome: bool
    is_panel: bool


@dataclass(frozen=True)
class Heteroskedasticity:
    """The Breusch–Pagan test rejects, and the standard errors are conventional."""

    rejection: Significance


@dataclass(frozen=True)
class LinearProbability:
    """The outcome is binary."""

    out_of_range_count: int  # fitted values outside [0, 1]


@dataclass(frozen=True)
class JointSignificance:
    """Terms are significant jointly, but not individually."""

    terms: tuple[Term, ...]
    rejection: Significance


@dataclass(frozen=True)
class HighVif:
    """A term group has a high variance inflation factor."""

    name: str
    gvif_per_column: float
    column_count: int
    is_prediction: bool
    is_outside_focus: bool  # the model contains the focus, and this group does not


@dataclass(frozen=True)
class ResetRejected:
    """RESET rejects the functional form."""

    rejection: Significance


@dataclass(frozen=True)
class ResetNotRejected:
    """RESET does not reject the functional form."""

    significance: Significance


@dataclass(frozen=True)
class NonNormalResiduals:
    """The Jarque–Bera test rejects."""

    rejection: Significance
    is_prediction: bool
    is_large_sample: bool


@dataclass(frozen=True)
class ForecastError:
    """The leave-one-out RMSE of the model."""

    rmse: float


type Finding = (
    Remark
    | OutcomeLeakage
    | MediatorIncluded
    | ProxyIncluded
    | FocusExcluded
    | LowerOrderTermRemoved
    | ColumnOmitted
    | MoreColumnsOmitted
    | RestrictionImposed
    | SampleReduced
    | CovarianceChanged
    | UndecomposedChange
    | DecomposedChange
    | PossibleConfounder
    | PrecisionLoss
    | LoocvRmseChanged
    | AicChanged
    | FewClusters
    | NickellBias
    | SerialCorrelation
    | Heteroskedasticity
    | LinearProbability
    | JointSignificance
    | HighVif
    | ResetRejected
    | ResetNotRejected
    | NonNormalResiduals
    | ForecastError
)
