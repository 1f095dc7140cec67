"""Help topics on collinearity, residuals and influence."""

from tui_spec.tui.core.page import HelpTopic

AUXILIARY_REGRESSION = HelpTopic(
    "Auxiliary regressions and collinear regressors",
    "R²ⱼ is from regressing xⱼ on the others; the SE is multiplied by √VIF",
    "The bars show each VIF on a log scale, with ┊ at 5 and 10. The regressors that are collinear "
    "with xⱼ are chosen one at a time, and each explains at least a tenth of what the earlier ones "
    "leave. Their joint F test can reject when no individual t test does: the data then identify "
    "their combined effect, but not their separate effects.",
    "Collinearity does not cause bias. The remedies are more data or a restriction that theory "
    "supports.",
)
CORRELATION_MATRIX = HelpTopic(
    "The correlation matrix",
    "r is weighted if the model is, and computed within any fixed effects",
    "Each cell is the correlation between two regressors, and stronger shading means a stronger "
    "correlation. The columns are in the same order as the rows. If they do not all fit, those "
    "most correlated with the regressor at the cursor are shown. Without an intercept, the "
    "correlations are uncentered.",
    "Three or more regressors can be collinear although no pairwise correlation is large. The VIF "
    "detects that.",
)
HYPOTHETICAL_CORRELATION = HelpTopic(
    "How correlation affects precision",
    "SE(r) = SE × √((1 − R²ⱼ) / (1 − r²))",
    "Here r is the multiple correlation of one regressor with the others, and it starts at this "
    "model's value. The curves are the sampling distribution of the coefficient at r and at zero. "
    "They have the same center, because collinearity increases variance without causing bias.",
    "The residuals, the sample size and the regressor's variance are held constant. The curves "
    "are normal and centered on the estimate, since the true value is unknown.",
)
RESIDUAL_HISTOGRAM = HelpTopic(
    "The histogram of the residuals",
    "",
    "The bars count the residuals, which are multiplied by √w in weighted least squares, and "
    "▀ marks a bin that is not empty. In a tall panel, the curve is the normal distribution with "
    "the same mean and variance. A long right tail often suggests taking the log of the dependent "
    "variable.",
    "Normal residuals do not show that the model is correctly specified.",
)
RESIDUALS_VS_FITTED = HelpTopic(
    "Residuals vs fitted values",
    "",
    "In a correctly specified model, the residuals scatter evenly around zero. A curved pattern "
    "suggests a wrong functional form, and a variance that changes with the fitted value suggests "
    "heteroskedasticity.",
    "The plot cannot reveal omitted-variable bias.",
)
SMOOTHED_RESIDUALS = HelpTopic(
    "Residual plots and their smoothed mean",
    "e = y − ŷ, multiplied by √w in weighted least squares",
    "The line is the local mean of the residuals, which stays near zero if the functional form is "
    "correct. Nonlinearity suggests a square or a log. A changing variance suggests "
    "heteroskedasticity, and so robust standard errors. A slope against a variable outside the "
    "model means that it would improve the fit.",
    "Residuals are uncorrelated with the regressors by construction, so no plot can reveal "
    "endogeneity. The line is imprecise where observations are few.",
)
QUANTILE_PLOT = HelpTopic(
    "The normal Q–Q plot",
    "the i-th smallest e / root MSE against Φ⁻¹((i − ½)/N)",
    "Normally distributed residuals lie along the line. An S shape whose ends are beyond the line "
    "indicates heavy tails, and a single curve indicates skewness.",
    "The most extreme points leave the line even in normal data. In a large sample, non-normality "
    "matters little for t and F tests, but it does matter for prediction intervals.",
)
ADDED_VARIABLE_PLOT = HelpTopic(
    "The added-variable (partial regression) plot",
    "residuals of y against residuals of x, each regressed on the other terms",
    "By the Frisch–Waugh–Lovell theorem, the slope of the line equals the coefficient on x. Look "
    "for a few distant observations that determine it. For a variable outside the model, the slope "
    "is the coefficient that it would have if added. A set of dummy variables is drawn as its "
    "total contribution to the fit, with a slope of 1.",
    "It is a poor guide to functional form. Use the plot of residuals vs x for that.",
)
RESIDUALS_OVER_TIME = HelpTopic(
    "Residuals over time",
    "",
    "The line joins the mean residual of each period, and is smoothed if there are more than 600 "
    "periods. Long runs on one side of zero suggest serial correlation, and a shift in level "
    "suggests a structural break.",
    "With time fixed effects, the mean of each period is zero by construction.",
)
LEVERAGE = HelpTopic(
    "Leverage",
    "h = xᵢ′(X′X)⁻¹xᵢ, which lies between 0 and 1 and has mean K/N",
    "Leverage measures how unusual an observation's regressors are. A value above twice the mean "
    "is marked +.",
    "It ignores the dependent variable: an observation with high leverage that lies on the "
    "regression line does not change the coefficients.",
)
STUDENTIZED_RESIDUAL = HelpTopic(
    "Studentized residuals and outliers",
    "e / (s₍ᵢ₎ √(1 − h)), where s₍ᵢ₎ is the root MSE without observation i",
    "A studentized residual is a residual divided by its estimated standard deviation. One that "
    "exceeds 3 in absolute value is marked + as a possible outlier.",
    "With normal errors, about three in a thousand exceed 3 by chance, and more do under "
    "heteroskedasticity.",
)
COOKS_DISTANCE = HelpTopic(
    "Cook's distance and DFBETA",
    "D = e²h / (K × MSE × (1 − h)²)    change in b = −(X′X)⁻¹xᵢ e / (1 − h)",
    "Cook's distance measures how far the fitted values move when one observation is excluded, "
    "and a value above 1 is marked !. The last column is the exact change in a coefficient "
    "when the observation is excluded. R's DFBETA is its negative, and Stata's is also scaled.",
    "Observations are excluded one at a time, so two outliers can mask each other. An influential "
    "observation need not be wrong: exclude it only for a reason that you can state.",
)
QUADRATIC_RESET = HelpTopic(
    "RESET with ŷ² only",
    "F test of ŷ² added to the model, with the chosen standard errors",
    "The null hypothesis is that the functional form is correct. This version has more power than "
    "the usual RESET against a quadratic relationship.",
    "It can miss an S-shaped relationship. If you report whichever version has the smaller "
    "p-value, that p-value is too small.",
)
WHITE_TEST = HelpTopic(
    "White's test for heteroskedasticity",
    "LM = N × R² from e² on the regressors, their squares and cross-products",
    "The null hypothesis is homoskedasticity, and LM is compared with χ². The test detects forms "
    "of heteroskedasticity that Breusch–Pagan can miss. With fixed effects it tests only the "
    "slopes: it uses the within R², and subtracts the number of fixed effects from N.",
    "It can also reject because of a wrong functional form, and it has little power when there "
    "are many regressors.",
)
FUNCTIONAL_FORM_SEARCH = HelpTopic(
    "Choosing a functional form",
    "",
    "Each square, log and interaction is tried separately, and is listed with its p-value, the "
    "change in BIC and the RESET test that would follow. The largest fall in BIC comes first. A "
    "log is offered only if it drops no observations, and BIC cannot compare y with log y. Choose "
    "a change that makes sense for the subject.",
    "This is a specification search, so its p-values are too small, and exports disclose it. A "
    "RESET that no longer rejects does not show that the form is correct.",
)
