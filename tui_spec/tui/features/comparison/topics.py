"""Help topics on comparing models."""

from tui_spec.text.sentences import build_sentence
from tui_spec.tui.core.page import HelpTopic

REGRESSION_TABLE = HelpTopic(
    "The regression table",
    "",
    build_sentence(
        t"Each column is a model that you pinned with {'p':key}, and the current model comes last "
        t"until it is pinned. Standard errors are in parentheses, and stars mark significance. "
        t"The coefficients, N and R² use each model's own sample. The information criteria use "
        t"the common sample, and † marks the best value."
    ),
    "Models with different filters are not ranked, and only the generalized R² ranks different "
    "dependent variables or weights. The best-fitting model need not identify a causal effect.",
)
GENERALIZED_R_SQUARED = HelpTopic(
    "Generalized R²",
    "corr(y, ŷ)², with ŷ in the original units of y",
    "It compares a model of y with a model of log y, whose R² and information criteria are not "
    "comparable. A higher value means a better fit.",
    "Like R², it has no penalty for additional regressors.",
)
COEFFICIENT_PLOT = HelpTopic(
    "The coefficient plot",
    "",
    "The plot shows one coefficient and its confidence interval in each pinned model. It follows "
    "the variable of interest, or else the variable at the cursor. Each dependent variable has "
    "its own scale.",
    "Whether two intervals overlap is not a test of their difference. A stable estimate can still "
    "be biased by a variable that every model omits.",
)
