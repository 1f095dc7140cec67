"""Help topics on omitted-variable bias."""

from tui_spec.tui.core.page import HelpTopic

DECOMPOSITION = HelpTopic(
    "Omitted-variable bias: why a coefficient changed",
    "b(short) − b(long) = Σ coefficient × auxiliary slope, on the common sample",
    "The long model has regressors that the short model omits. Each contributes its coefficient "
    "in the long model times its auxiliary-regression slope: the coefficient on the variable of "
    "interest when the omitted variable is regressed on the short model's regressors. Equal signs "
    "raise the short estimate, and opposite signs lower it. Any remainder is due to a change in "
    "the sample.",
    "The identity always holds, but the change is bias only if the omitted variable is a "
    "confounder. For a mediator (bad control), including it is the mistake.",
)
STANDARD_ERROR_COST = HelpTopic(
    "Why a standard error changed",
    "SE(long) / SE(short) = √(VIF long / VIF short) × residual factor",
    "An added regressor has two effects on the precision of a coefficient. Its collinearity with "
    "the variable of interest raises the standard error. It also explains part of the dependent "
    "variable, which reduces the residual variance and can lower the standard error.",
    "A larger standard error is no reason to omit a confounder: more observations reduce "
    "imprecision, but they do not reduce bias.",
)
SIGN_RULE = HelpTopic(
    "The direction of omitted-variable bias",
    "sign(bias) = sign(effect on y) × sign(correlation with x)",
    "Think of a confounder that is not in the data, such as ability. Choose the sign of its effect "
    "on the dependent variable y, and of its correlation with the variable of interest x. Equal "
    "signs imply an upward bias, and opposite signs imply a downward bias.",
    "Both signs hold the other regressors constant, so they can differ from simple correlations. "
    "The rule does not give the size of the bias, and several confounders can offset each other.",
)
ROBUSTNESS_VALUE = HelpTopic(
    "The robustness value (Cinelli and Hazlett)",
    "RV = (√(f⁴ + 4f²) − f²) / 2,  f = |t| / √(N − K), with the conventional t",
    "A confounder that explains less than this share of the residual variance of both the "
    "variable of interest and the dependent variable cannot reduce the estimate to zero. The "
    "second figure is the share that would make the conventional confidence interval include "
    "zero. The benchmark is the strongest control in the model.",
    "It does not say whether so strong a confounder exists. Only knowledge of the subject can.",
)
