"""Help topics on joint tests and restrictions."""

from tui_spec.tui.core.page import HelpTopic

WALD_TEST = HelpTopic(
    "Testing linear hypotheses (F and t tests)",
    "F = (Rb − r)′ (R V R′)⁻¹ (Rb − r) / q, with the chosen covariance matrix V",
    "The null hypothesis of this Wald test is that all q restrictions hold. A p-value below the "
    "significance level rejects it. A single restriction also has an estimate, its left side "
    "minus its right side, with a confidence interval. You can write coefficients by name or by "
    "number, as in b2 + b3 = 1 with b1 the intercept, and use < or > for a one-sided t test.",
    "A rejection does not say which restriction fails, and a failure to reject does not prove "
    "them. A hypothesis chosen after seeing the estimates has too small a p-value.",
)
RESTRICTED_LEAST_SQUARES = HelpTopic(
    "Restricted least squares",
    "minimize the SSE subject to Rβ = r",
    "The restricted estimates are shown beside the unrestricted ones, both with the chosen "
    "standard errors. A coefficient that a restriction fixes has no standard error. The VIFs are "
    "those of the unrestricted model.",
    "The gain in precision assumes that the restrictions are true. If they are false, the "
    "restricted estimator is biased, however large the sample.",
)
