"""Help topics on the two searches."""

from tui_spec.tui.core.page import HelpTopic

BEST_SUBSETS = HelpTopic(
    "Best-subset selection",
    "ln(SSE/N) + cK/N, with c = 2 (AIC), ln N (BIC) or 2 ln ln N (HQ)",
    "The search finds the best combinations of the candidate regressors on their common sample. "
    "Every model includes the terms that you keep and, under a causal purpose, the variable of "
    "interest and the marked controls. A set of dummy variables enters as a whole. Models near "
    "the top of the list fit about equally well.",
    "A criterion measures fit, not bias, so it can drop a confounder and keep a mediator. The "
    "chosen model's p-values are too small, and every export discloses the search.",
)
SPECIFICATION_CURVE = HelpTopic(
    "The specification curve",
    "shift = mean estimate with a control − mean estimate without it",
    "The curve sorts the coefficient of interest over every subset of the controls, on their "
    "common sample. │ is a confidence interval, ◆ is the current model, ● is significant and ○ is "
    "not. Each strip shows where on the curve a control is included, and ✓ means that the selected "
    "model includes it. The controls with the largest shifts come first.",
    "The share of significant models is not a test, and not every subset is a sensible model. A "
    "flat curve says nothing about confounders that are not among the controls.",
)
