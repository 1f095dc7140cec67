"""Help topics that several features show."""

from tui_spec.text.sentences import build_sentence
from tui_spec.tui.core.page import HelpTopic

VIF = HelpTopic(
    "Variance inflation factor (VIF and GVIF)",
    "VIF = 1 / (1 − R²ⱼ), with R²ⱼ from regressing xⱼ on the other regressors",
    "The VIF measures multicollinearity: it is the factor by which correlation with the other "
    "regressors multiplies a coefficient's variance. A value above 5 (+) is moderate, and one "
    "above 10 (!) is high. A set of dummy variables also has a generalized VIF (GVIF), which does "
    "not depend on the reference category.",
    "Collinearity causes imprecision, not bias, so it is no reason to drop a regressor. A high "
    "VIF between a variable and its own square is to be expected.",
)
INFORMATION_CRITERIA = HelpTopic(
    "Information criteria (AIC, BIC and HQ)",
    "textbook: ln(SSE/N) + cK/N, with c = 2 (AIC), ln N (BIC) or 2 ln ln N (HQ)",
    build_sentence(
        t"The Akaike, Schwarz (Bayesian) and Hannan–Quinn criteria add a penalty for each "
        t"coefficient to a measure of fit, and lower is better. Changes are computed on the "
        t"common sample. Programs scale the criteria differently: press {',':key} to choose the "
        t"convention: textbook (per observation), stata (also gretl's), r (R's AIC) or total "
        t"(R's step). The convention changes no ranking."
    ),
    "They cannot compare different dependent variables, weights or samples, and they never "
    "justify dropping a control that a causal claim needs.",
)
OUT_OF_SAMPLE_ERROR = HelpTopic(
    "Out-of-sample error (leave-one-out and hold-out RMSE)",
    "leave-one-out: √mean((e/(1 − h))²)    hold-out: fit on 80%, predict 20%",
    "Each is the root mean squared error in predicting observations that were not used in "
    "estimation. The hold-out sample is the last periods if time is set, or else whole clusters "
    "or panel units, or else random observations: the first of these that every model can predict.",
    "Leave-one-out cross-validation is too optimistic for clustered or serially correlated data, "
    "and a single hold-out sample is noisy. Both are too low for a model that was chosen by them.",
)
RESET = HelpTopic(
    "Ramsey's RESET test of functional form",
    "F test of ŷ² and ŷ³ added to the model, with the chosen standard errors",
    build_sentence(
        t"The null hypothesis is that the functional form is correct. A p-value below the "
        t"significance level rejects it, which suggests a missing square, log or interaction. "
        t"Press {'H':key} to try each of them."
    ),
    "A rejection does not say which term is missing, and a failure to reject does not show that "
    "the form is correct. RESET cannot detect an omitted variable that enters linearly.",
)
JARQUE_BERA = HelpTopic(
    "Jarque–Bera test of normality",
    "JB = N/6 × (skewness² + (kurtosis − 3)²/4), compared with χ²(2)",
    "The null hypothesis is that the errors are normally distributed. A p-value below the "
    "significance level rejects it, because the residuals are skewed or their tails are too heavy "
    "or too light.",
    "In a large sample, t and F tests are approximately valid without normality. Prediction "
    "intervals depend on it at any sample size.",
)
BREUSCH_PAGAN = HelpTopic(
    "Breusch–Pagan test for heteroskedasticity",
    "LM = N × R² from regressing e² on the regressors, compared with χ²",
    build_sentence(
        t"The null hypothesis is homoskedasticity: the error variance does not depend on the "
        t"regressors. If it is rejected, conventional standard errors are unreliable, so press "
        t"{'e':key} for robust ones. This is Koenker's version, as in R's bptest and Stata's "
        t"estat hettest, rhs iid. Any fixed effects are partialled out first."
    ),
    "Heteroskedasticity does not bias the coefficients. Robust standard errors allow for it but "
    "do not remove it, so the test still rejects.",
)
SERIAL_CORRELATION = HelpTopic(
    "Serial correlation (Breusch–Godfrey, Durbin–Watson and Wooldridge)",
    "LM = N × R² from regressing eₜ on X and eₜ₋₁    DW = Σ(eₜ − eₜ₋₁)² / Σe²",
    "The null hypothesis is that the errors have no autocorrelation. A small p-value rejects it, "
    "and a Durbin–Watson statistic far from 2 is evidence against it. Use Newey–West (HAC) or "
    "clustered standard errors; with a lagged dependent variable OLS is inconsistent, so add lags "
    "instead. In a panel, Wooldridge's test checks that the differenced residuals have a slope of "
    "−½ on their lag.",
    "They test the first order only, and may be detecting a missing lag or trend.",
)
OVERALL_F = HelpTopic(
    "F test of overall significance",
    "Wald test that every slope is zero, with the chosen standard errors",
    "The null hypothesis is that all the slope coefficients are zero. A p-value below the "
    "significance level rejects it, and the regressors are then jointly significant.",
    "A rejection does not say which coefficients differ from zero.",
)
