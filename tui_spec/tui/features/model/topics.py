"""Help topics on the coefficients and the fit statistics."""

from tui_spec.tui.core.page import HelpTopic

ESTIMATE = HelpTopic(
    "Reading the coefficient table",
    "b = (X′X)⁻¹X′y    t = b / SE",
    "A coefficient is the change in the dependent variable that is associated with a one-unit "
    "increase in the regressor, holding the other regressors constant. Its standard error (SE) "
    "measures its precision. The t statistic and p-value test the null hypothesis that it is "
    "zero; *, ** and *** mark a rejection at 10%, 5% and 1%. ▲ and ▼ show how it changed from the "
    "previous model; after a change of regressors, they use the common sample.",
    "A coefficient is a causal effect only if the regressor is uncorrelated with the error term, "
    "which fails if a confounder is omitted.",
)
STANDARD_ERROR = HelpTopic(
    "Standard errors, t statistics, p-values and confidence intervals",
    "conventional SE = √(MSE × [(X′X)⁻¹]ⱼⱼ)    t = b / SE    CI = b ± t* × SE",
    "A standard error estimates the standard deviation of a coefficient over repeated samples. "
    "The p-value is the probability of a |t| at least this large if the true coefficient is zero, "
    "so a p-value below 0.05 rejects that null hypothesis at the 5% level. The bar draws the "
    "confidence interval, with │ at zero.",
    "A p-value is not the probability that the null hypothesis is true, and it does not measure "
    "the size of an effect. It is too small if you chose the model by looking at it.",
)
STANDARD_ERROR_TYPES = HelpTopic(
    "Conventional, robust and clustered standard errors",
    "V = (X′X)⁻¹ X′ΩX (X′X)⁻¹",
    "Conventional standard errors assume that the errors are homoskedastic and uncorrelated. "
    "Robust (HC) standard errors allow heteroskedasticity. Clustered ones also allow correlation "
    "within groups, and Newey–West (HAC) ones allow serial correlation. The choice changes t, p "
    "and the confidence intervals, but not the coefficients.",
    "All but the conventional ones are large-sample approximations. Clustered standard errors "
    "tend to be too small when the number of clusters is small.",
)
INTERPRETATION = HelpTopic(
    "Interpreting logs, quadratics and interactions",
    "log y: 100(eᵝ − 1)%, or about 100β%    log x: about β/100 per 1% of x\n"
    "log y and log x: β is an elasticity    quadratic: turning point −β₁ / 2β₂",
    "The sentence under the table interprets the coefficient at the cursor. A variable that also "
    "appears in a power or an interaction is interpreted by its marginal effect: its slope "
    "through all of its terms, with variables at their means and dummy variables at their sample "
    "shares.",
    "The marginal effect at the means need not apply to any one observation. A turning point near "
    "the edge of the data may only mean that the relationship flattens.",
)
R_SQUARED = HelpTopic(
    "R², adjusted R² and within R²",
    "R² = 1 − SSE/SST    adjusted R² = 1 − (SSE/(N − K)) / (SST/(N − 1))",
    "R² is the share of the variation in the dependent variable that the model explains. Without "
    "an intercept it is uncentered, and measures variation around zero. The within R² excludes "
    "what the fixed effects explain. Adjusted R² penalizes extra regressors, and rises only if a "
    "new regressor's conventional |t| exceeds 1.",
    "None of them shows whether a coefficient is biased, or compares a model of y with a model of "
    "log y.",
)
ROOT_MSE = HelpTopic(
    "SSE, root MSE and degrees of freedom",
    "SSE = Σe²    root MSE = √(SSE / (N − K))",
    "SSE is the sum of squared residuals, which some textbooks call SSR or RSS. The root MSE, or "
    "standard error of the regression, estimates the standard deviation of the errors in the "
    "units of the dependent variable. N − K is the residual degrees of freedom, where K counts "
    "the coefficients and any fixed effects.",
    "It describes the estimation sample. Out-of-sample prediction errors tend to be larger.",
)
FIXED_EFFECTS = HelpTopic(
    "Fixed effects and dummy variables",
    "log(wage) ~ union + C(industry) | person + year",
    "C(industry) adds a dummy variable for each category but one, and each coefficient is a "
    "difference from that reference category. A variable after | has fixed effects instead: the "
    "slopes are the same as with its dummy variables, but the effects are absorbed and not "
    "reported. The slopes then use only the variation within groups.",
    "A regressor that is constant within groups is dropped for collinearity. Fixed effects do not "
    "control for confounders that vary within groups.",
)
WEIGHTED_LEAST_SQUARES = HelpTopic(
    "Weighted least squares",
    "minimize Σ wᵢ eᵢ², where Var(error i) = σ² / wᵢ",
    "A weight is an inverse variance, like Stata's aweight and R's weights. If the error variance "
    "is proportional to income, the weight is 1/income. With the correct weights, weighted least "
    "squares is more efficient than OLS under heteroskedasticity.",
    "If the weights may be wrong, use robust standard errors as well.",
)
