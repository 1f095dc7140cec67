"""Python code for each covariance type: statsmodels options, pyfixest options and the meat."""

from tui_spec.export.codegen.base.covariance import CovarianceCode
from tui_spec.export.codegen.base.variables import ModelVariables
from tui_spec.export.codegen.facts import CovarianceFacts

_SCORES = "scores = Q * e[:, None]"
_WHITE_MEAT = f"{_SCORES}\nmeat = scores.T @ scores"
_DF_CORRECTION = "meat *= n / df"


def _format_statsmodels_clusters(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f'cov_kwds={{"groups": pd.factorize(data["{variables.clusters[0]}"])[0]}}'


def _format_pyfixest_clusters(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f'vcov={{"CRV1": "{"+".join(variables.clusters)}"}}'


def _format_cluster_meat(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    lines = []
    for sign, groups in variables.signed_clusters:
        lines.append(f'sums = pd.DataFrame(scores, data["{groups}"]).groupby(level=0).sum().values')
        lines.append(f"meat = meat {sign} sums.T @ sums")
    lines.append(f"meat *= (df + 1) / df * (n - 1) / (n - {covariance.cluster_parameter_count})")
    return "\n".join(lines)


def _format_statsmodels_lags(_: ModelVariables, covariance: CovarianceFacts) -> str:
    return f'cov_kwds={{"maxlags": {covariance.lag_count}, "use_correction": True}}'


def _format_autocovariances(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    return f"""\
lags = {covariance.lag_count}
series, period = data["{variables.series}"].to_numpy(), data["{variables.period}"].to_numpy()
for apart in range(1, min(lags + 1, n)):
    weight = np.maximum(0, 1 - (period[apart:] - period[:-apart]) / (lags + 1))
    weight *= series[apart:] == series[:-apart]
    products = (scores[apart:].T * weight) @ scores[:-apart]
    meat += products + products.T"""


COVARIANCE_CODES = {
    "classical": CovarianceCode(
        standard=[],
        fixed_effects=['vcov="iid"'],
        meat=["meat = np.eye(len(triangle)) * (e @ e) / df"],
    ),
    "hc0": CovarianceCode(standard=['cov_type="HC0"'], meat=[_WHITE_MEAT]),
    "hc1": CovarianceCode(
        standard=['cov_type="HC1"'],
        fixed_effects=['vcov="hetero"'],
        meat=[_WHITE_MEAT, _DF_CORRECTION],
    ),
    "hc2": CovarianceCode(
        standard=['cov_type="HC2"'],
        meat=["e = e / np.sqrt(1 - leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "hc3": CovarianceCode(
        standard=['cov_type="HC3"'],
        meat=["e = e / (1 - leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "cluster": CovarianceCode(
        standard=['cov_type="cluster"', _format_statsmodels_clusters],
        fixed_effects=[_format_pyfixest_clusters],
        meat=[_SCORES, "meat = 0", _format_cluster_meat],
    ),
    "hac": CovarianceCode(
        standard=['cov_type="HAC"', _format_statsmodels_lags],
        meat=[_WHITE_MEAT, _format_autocovariances, _DF_CORRECTION],
    ),
}
