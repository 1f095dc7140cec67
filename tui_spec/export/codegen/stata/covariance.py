"""Stata code for each covariance type: options of regress and reghdfe, and the meat in Mata."""

from tui_spec.export.codegen.base.covariance import CovarianceCode
from tui_spec.export.codegen.base.variables import ModelVariables
from tui_spec.export.codegen.facts import CovarianceFacts

_SCORES = "scores = Q :* e"
_WHITE_MEAT = f"{_SCORES}\nmeat = cross(scores, scores)"
_DF_CORRECTION = "meat = meat * n / df"


def _format_cluster_option(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f"vce(cluster {' '.join(variables.clusters)})"


def _format_cluster_meat(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    summands = [
        f"""\
groups = st_data(., "{groups}")
sorted = order(groups, 1)
sums = panelsum(scores[sorted, .], panelsetup(groups[sorted], 1))
meat = meat {sign} cross(sums, sums)"""
        for sign, groups in variables.signed_clusters
    ]
    scaling = f"meat = meat * (df + 1) / df * (n - 1) / (n - {covariance.cluster_parameter_count})"
    return "\n".join(["meat = J(cols(X), cols(X), 0)", *summands, scaling])


def _format_time_declaration(variables: ModelVariables, _: CovarianceFacts) -> str:
    return f"tsset {variables.period}"


def _format_lag_option(_: ModelVariables, covariance: CovarianceFacts) -> str:
    return f"lag({covariance.lag_count})"


def _format_autocovariances(variables: ModelVariables, covariance: CovarianceFacts) -> str:
    return f"""\
lags = {covariance.lag_count}
series = st_data(., "{variables.series}")
period = st_data(., "{variables.period}")
for (apart = 1; apart <= min((lags, n - 1)); apart++) {{
    early = 1::(n - apart)
    late = early :+ apart
    weight = 1 :- (period[late] - period[early]) / (lags + 1)
    weight = weight :* (weight :> 0) :* (series[late] :== series[early])
    products = cross(scores[late, .], weight, scores[early, .])
    meat = meat + products + products'
}}"""


COVARIANCE_CODES = {
    "classical": CovarianceCode(
        standard=[],
        fixed_effects=[],
        meat=["meat = I(cols(X)) * cross(e, e) / df"],
    ),
    "hc0": CovarianceCode(standard=None, meat=[_WHITE_MEAT]),
    "hc1": CovarianceCode(
        standard=["vce(robust)"],
        fixed_effects=["vce(robust)"],
        meat=[_WHITE_MEAT, _DF_CORRECTION],
    ),
    "hc2": CovarianceCode(
        standard=["vce(hc2)"],
        supports_weights=False,
        meat=["e = e :/ sqrt(1 :- leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "hc3": CovarianceCode(
        standard=["vce(hc3)"],
        supports_weights=False,
        meat=["e = e :/ (1 :- leverage)", _WHITE_MEAT],
        requires_leverage=True,
    ),
    "cluster": CovarianceCode(
        standard=[_format_cluster_option],
        fixed_effects=[_format_cluster_option],
        meat=[_SCORES, _format_cluster_meat],
    ),
    "hac": CovarianceCode(
        setup=[_format_time_declaration],
        command="newey",
        standard=[_format_lag_option],
        supports_weights=False,
        meat=[_WHITE_MEAT, _format_autocovariances, _DF_CORRECTION],
    ),
}
