"""R code for each covariance type: the statement after lm, fixest options and the meat."""

from tui_spec.export.codegen.base.covariance import CovarianceCode
from tui_spec.export.codegen.base.variables import ModelVariables
from tui_spec.export.codegen.facts import CovarianceFacts

_SCORES = "scores <- Q * e"
_WHITE_MEAT = f"{_SCORES}\nmeat <- crossprod(scores)"
_DF_CORRECTION = "meat <- meat * n / df"


def _format_sandwich_clusters(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f'V <- vcovCL(fit, cluster = data${variables.clusters[0]}, type = "HC1")'


def _format_fixest_clusters(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f"vcov = ~{' + '.join(variables.clusters)}"


def _format_cluster_meat(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    summands = (
        f"{sign} crossprod(rowsum(scores, data${groups}))"
        for sign, groups in variables.signed_clusters
    )
    return f"""\
meat <- {" ".join(summands).removeprefix("+ ")}
meat <- meat * (df + 1) / df * (n - 1) / (n - {covariance.cluster_parameter_count})"""


def _format_sandwich_lags(_: ModelVariables, covariance: CovarianceFacts) -> str:
    return f"V <- NeweyWest(fit, lag = {covariance.lag_count}, prewhite = FALSE, adjust = TRUE)"


def _format_autocovariances(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    series, period = f"data${variables.series}", f"data${variables.period}"
    return f"""\
lags <- {covariance.lag_count}
for (apart in seq_len(min(lags, n - 1))) {{
  early <- seq_len(n - apart)
  late <- early + apart
  weight <- pmax(0, 1 - ({period}[late] - {period}[early]) / (lags + 1))
  weight <- weight * ({series}[late] == {series}[early])
  products <- crossprod(scores[late, , drop = FALSE] * weight, scores[early, , drop = FALSE])
  meat <- meat + products + t(products)
}}"""


COVARIANCE_CODES = {
    "classical": CovarianceCode(
        standard=["V <- vcov(fit)"],
        fixed_effects=['vcov = "iid"'],
        meat=["meat <- diag(ncol(X)) * sum(e^2) / df"],
    ),
    "hc0": CovarianceCode(
        standard=['V <- vcovHC(fit, type = "HC0")'],
        package="sandwich",
        meat=[_WHITE_MEAT],
    ),
    "hc1": CovarianceCode(
        standard=['V <- vcovHC(fit, type = "HC1")'],
        package="sandwich",
        fixed_effects=['vcov = "hetero"'],
        meat=[_WHITE_MEAT, _DF_CORRECTION],
    ),
    "hc2": CovarianceCode(
        standard=['V <- vcovHC(fit, type = "HC2")'],
        package="sandwich",
        meat=["e <- e / sqrt(1 - leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "hc3": CovarianceCode(
        standard=['V <- vcovHC(fit, type = "HC3")'],
        package="sandwich",
        meat=["e <- e / (1 - leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "cluster": CovarianceCode(
        standard=[_format_sandwich_clusters],
        package="sandwich",
        fixed_effects=[_format_fixest_clusters],
        meat=[_SCORES, _format_cluster_meat],
    ),
    "hac": CovarianceCode(
        standard=[_format_sandwich_lags],
        package="sandwich",
        meat=[_WHITE_MEAT, _format_autocovariances, _DF_CORRECTION],
    ),
}
