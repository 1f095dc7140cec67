"""Declarations of the statistics that results report: their keys, labels and kinds."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

StatisticKind = Literal[
    "r_squared",  # a unitless measure of fit
    "criterion",  # an information criterion, comparable only on a common sample
    "number",  # a float in the units of the data
    "count",  # an integer
    "test",  # a hypothesis test whose rejection does not indicate a problem
    "diagnostic_test",  # a hypothesis test whose rejection indicates misspecification
    "diagnostic_statistic",  # a test statistic without a p-value
]


@dataclass(frozen=True, eq=False)
class Statistic:
    """The declaration of a statistic. A label that is left empty gets its default."""

    key: str  # the result's attribute and JSON key
    label: str
    kind: StatisticKind
    _: KW_ONLY
    table_label: str = ""  # in the regression table; defaults to `label`
    panel_label: str = ""  # in a wide panel; defaults to `label`
    short_label: str = ""  # in a narrow panel, at most 15 cells; defaults to `panel_label`
    null_hypothesis: str = ""  # of a test, as a noun phrase
    better: Literal["higher", "lower"] | None = None  # None if models are not ranked by it
    is_primary: bool = False  # whether it comes first in a panel that cannot show every row
    is_tabulated: bool = True  # whether the regression table has a row for it

    def __post_init__(self) -> None:
        object.__setattr__(self, "table_label", self.table_label or self.label)
        object.__setattr__(self, "panel_label", self.panel_label or self.label)
        object.__setattr__(self, "short_label", self.short_label or self.panel_label)

    @property
    def is_test(self) -> bool:
        """Whether it belongs with the tests rather than with the measures of fit."""
        return self.kind in ("test", "diagnostic_test", "diagnostic_statistic")


R2 = Statistic("r2", "R²", "r_squared", is_primary=True)
UNCENTERED_R2 = replace(R2, label="uncentered R²", panel_label="", short_label="")
ADJUSTED_R2 = Statistic(
    "adj_r2", "adjusted R²", "r_squared", panel_label="adj. R²", better="higher", is_primary=True
)
ADJUSTED_UNCENTERED_R2 = replace(
    ADJUSTED_R2, label="adjusted uncentered R²", panel_label="adj. uncent. R²", short_label=""
)
WITHIN_R2 = Statistic("within_r2", "within R²", "r_squared", is_primary=True)
# The regression table has a row for each cluster variable instead.
CLUSTER_COUNT = Statistic("cluster_count", "clusters", "count", is_primary=True, is_tabulated=False)
MIN_CLUSTER_COUNT = replace(CLUSTER_COUNT, label="clusters (min.)", panel_label="", short_label="")
SSE = Statistic("sse", "SSE", "number", is_tabulated=False)
ROOT_MSE = Statistic("sigma", "root MSE", "number", is_tabulated=False)
RESIDUAL_DF = Statistic("df_resid", "N − K", "count", is_tabulated=False)
AIC = Statistic("aic", "AIC", "criterion", better="lower", is_primary=True)
BIC = Statistic("bic", "BIC", "criterion", better="lower", is_primary=True)
HQ = Statistic("hq", "HQ", "criterion", better="lower")
OVERALL_F = Statistic(
    "overall_f",
    "overall F",
    "test",
    null_hypothesis="all slopes are zero",
    is_tabulated=False,
)


def _declare_diagnostic_test(key: str, label: str, null_hypothesis: str) -> Statistic:
    return Statistic(
        key,
        label,
        "diagnostic_test",
        null_hypothesis=null_hypothesis,
        is_primary=True,
        is_tabulated=False,
    )


_NO_SERIAL_CORRELATION = "no serial correlation"
RESET = _declare_diagnostic_test("reset", "RESET", "correct functional form")
JARQUE_BERA = _declare_diagnostic_test("jarque_bera", "Jarque–Bera", "normal errors")
BREUSCH_PAGAN = _declare_diagnostic_test("breusch_pagan", "Breusch–Pagan", "no heteroskedasticity")
BREUSCH_GODFREY = _declare_diagnostic_test(
    "breusch_godfrey", "Breusch–Godfrey", _NO_SERIAL_CORRELATION
)
WOOLDRIDGE = _declare_diagnostic_test("wooldridge", "Wooldridge", _NO_SERIAL_CORRELATION)
DURBIN_WATSON = Statistic(
    "durbin_watson",
    "Durbin–Watson",
    "diagnostic_statistic",
    null_hypothesis=_NO_SERIAL_CORRELATION,
    is_tabulated=False,
)

GENERALIZED_R2 = Statistic("generalized_r2", "generalized R²", "r_squared", better="higher")
LOOCV_RMSE = Statistic(
    "loocv_rmse",
    "leave-one-out RMSE",
    "number",
    short_label="LOOCV RMSE",
    better="lower",
)
HOLDOUT_RMSE = Statistic("holdout_rmse", "hold-out RMSE", "number", better="lower")
# A comparison computes these for every model, in addition to the model's statistics.
COMPARISON_STATISTICS = (GENERALIZED_R2, LOOCV_RMSE, HOLDOUT_RMSE)
