"""The words that find each command, view and statistic, including Stata's and R's commands.

Keywords are separated by commas. Of two entries with one keyword, the one that lists it earlier
comes first.
"""

from collections.abc import Mapping
from typing import NamedTuple


class IndexRecord(NamedTuple):
    """What the palette says of a view or a statistic, and the keywords that find it."""

    description: str
    keywords: str


def split_keywords(text: str) -> list[str]:
    """Return the comma-separated phrases of `text`."""
    return text.split(", ") if text else []


# By the id of the command.
COMMAND_KEYWORDS: Mapping[str, str] = {
    "model.toggle_term": "add variable, remove variable, drop variable, include, omit",
    "model.set_outcome": "dependent variable, response, left-hand side, regressand, outcome",
    "model.edit_formula": "regress, reg, lm, ols, equation, specification, edit model",
    "model.edit_filter": "subset, filter, keep if, drop if, if, where, subsample, restrict sample",
    "model.toggle_intercept": "constant, noconstant, nocons, through the origin",
    "model.lock_sample": "e(sample), common sample, same sample, complete cases, na.omit",
    "model.transform": (
        "interaction, log, square, quadratic, polynomial, lag, difference, generate, gen, mutate, "
        "logarithm, ln, power, poly, first difference, interaction term"
    ),
    "model.toggle_categorical": (
        "dummy, dummy variables, dummies, categorical, factor, indicator, as.factor, xi, "
        "categories, one-hot"
    ),
    "model.set_standard_errors": (
        "robust, standard errors, robust standard errors, cluster, clustered, heteroskedasticity, "
        "se, vce, "
        "vce(robust), vce(cluster), coeftest, vcovHC, vcovCL, vcovHAC, sandwich, lm_robust, "
        "Newey-West, newey, NeweyWest, HAC, HC1, HC3, Huber-White, "
        "heteroskedasticity-robust, clustered standard errors"
    ),
    "model.set_fixed_effects": (
        "fixed effects, xtreg, reghdfe, areg, feols, felm, plm, fixest, fe, xtreg fe, "
        "within estimator, two-way fixed effects, twfe, demean"
    ),
    "model.set_weights": "weighted least squares, wls, aweight, gls, inverse variance, weights",
    "model.set_time": "tsset, xtset, panel, time series, panel data, pdata.frame, time variable",
    "model.show_advice": "warnings, notes, problems",
    "bias.set_purpose": "causal, causal effect, goal",
    "bias.toggle_focus": "variable of interest, treatment, focus",
    "bias.set_role": "control, proxy, mediator, bad control",
    "hypotheses.test_terms": (
        "F test, joint test, testparm, Wald test, waldtest, anova, joint significance, "
        "exclusion restrictions"
    ),
    "hypotheses.edit_restrictions": (
        "lincom, test, linearHypothesis, hypothesis, hypothesis test, t test, one-sided, "
        "linear combination, cnsreg, constraint, glht, restriction"
    ),
    "hypotheses.remove_restriction": "unrestricted, lift",
    "comparison.toggle_pin": "eststo, estimates store, est store, store model, keep model",
    "diagnostics.rank_functional_forms": "functional form, nonlinearity, misspecification",
    "diagnostics.show_influence": "exclude observation, drop observation, remove outlier",
    "diagnostics.run_white_test": "White test, white, imtest, estat imtest, heteroskedasticity",
    "search.open_curve": "robustness, multiverse, specr, speccurve, extreme bounds",
    "search.open_best_subsets": (
        "stepwise, model selection, variable selection, step, stepAIC, regsubsets, leaps, vselect"
    ),
    "history.edit_note": "comment, annotate",
    "studies.save_as": "save, save study, save session",
    "export.open": (
        "latex, esttab, stargazer, outreg2, estout, modelsummary, texreg, etable, tex, word, "
        "markdown, html, csv, report, do-file, Stata code, R code, Python code, script, copy, "
        "save residuals"
    ),
    "variables.find": "search, lookfor, find variable",
    "variables.show_scatter": "scatter plot, scatterplot, plot, graph, twoway, lfit, ggplot",
    "data_browser.open": (
        "summary statistics, summarize, sum, browse, describe, descriptive statistics, list, "
        "head, codebook, mean, standard deviation, missing values"
    ),
    "data_browser.edit_read_options": "delimiter, encoding, sheet, decimal comma, import options",
    "file_picker.open": "use, load, import, read.csv, sysuse, dataset, file",
    "navigation.toggle_zoom": "zoom, maximize, full screen",
    "navigation.quit": "exit, close",
    "settings.open": "significance level, confidence level, alpha, level, preferences, options",
    "settings.toggle_theme": "theme, dark, light, colors",
    "help.show": "keys, shortcuts, manual, glossary",
}

# By the name of the view's class.
VIEW_INDEX: Mapping[str, IndexRecord] = {
    "CoefficientTableView": IndexRecord(
        "Coefficients, standard errors, t and p.",
        "coefficients, estimates, summary, p-value, t statistic, confidence interval, confint, "
        "marginal effect, margins, elasticity, turning point, interpretation, significance, "
        "regression output",
    ),
    "LastChangeView": IndexRecord(
        "Why the last change moved a coefficient.",
        "omitted variable bias, omitted variable, ovb, bias, decomposition, Gelbach, b1x2",
    ),
    "PinnedPairView": IndexRecord(
        "Why two pinned models differ.", "short and long regression, decomposition"
    ),
    "ConfounderView": IndexRecord(
        "The bias from an unobserved confounder.",
        "confounder, sensitivity analysis, sensemakr, robustness value, sign of the bias, "
        "endogeneity, unobserved",
    ),
    "RestrictedFitView": IndexRecord(
        "Restricted beside unrestricted estimates.", "restricted least squares, rls"
    ),
    "CollinearityView": IndexRecord(
        "Variance inflation factors (VIF).",
        "multicollinearity, vif, collinearity, estat vif, variance inflation factor, gvif, "
        "tolerance, auxiliary regression, collin",
    ),
    "FittedResidualsView": IndexRecord(
        "Plot residuals against fitted values.",
        "rvfplot, residual plot, residuals vs fitted, fitted values, plot.lm",
    ),
    "VariableResidualsView": IndexRecord(
        "Plot residuals against one variable.", "rvpplot, residuals vs x, residualPlots"
    ),
    "QuantilePlotView": IndexRecord(
        "Plot residuals against normal quantiles.",
        "qq plot, qnorm, qqnorm, quantile plot, normal probability plot, normality",
    ),
    "AddedVariableView": IndexRecord(
        "Plot the partial regression of y on x.",
        "avplot, avPlots, added-variable plot, partial regression, Frisch-Waugh-Lovell, fwl",
    ),
    "TimeResidualsView": IndexRecord(
        "Plot residuals over time.", "tsline, residuals over time, structural break"
    ),
    "ResidualTestsView": IndexRecord(
        "Heteroskedasticity, functional form, normality.",
        "heteroskedasticity, heteroscedasticity, homoskedasticity, homoscedasticity, estat, "
        "diagnostic tests, specification tests, assumptions, lmtest, postestimation",
    ),
    "InfluenceView": IndexRecord(
        "Outliers, leverage and Cook's distance.",
        "outlier, outliers, leverage, influence, Cook's distance, cooksd, cooks.distance, dfbeta, "
        "studentized residual, rstudent, hatvalues, lvr2plot, influence.measures, outlierTest",
    ),
    "RegressionTableView": IndexRecord(
        "The pinned models side by side.",
        "compare models, regression table, estimates table, side by side, stars, esttab, stargazer",
    ),
    "CoefficientPlotView": IndexRecord(
        "One coefficient across the pinned models.", "coefplot, coefficient plot, forest plot"
    ),
    "HistoryView": IndexRecord("Every model that you have tried.", "models tried, previous models"),
    "PredictionView": IndexRecord(
        "Prediction and confidence intervals for y.",
        "prediction interval, predict, forecast, prediction, smearing, retransformation, "
        "predicted value, confidence interval, margins",
    ),
    "VariableListView": IndexRecord("Choose the regressors.", "variable list, regressors, columns"),
    "FitPanelView": IndexRecord(
        "Every measure of fit, and the tests.",
        "goodness of fit, information criteria, estat ic, glance, fit statistics",
    ),
    "HistogramView": IndexRecord(
        "The histogram of the residuals.",
        "histogram, hist, residual histogram, distribution, kdensity, skewness, kurtosis",
    ),
}
CORRELATION_MATRIX_RECORD = IndexRecord(
    "Correlations between the regressors.",
    "correlation, correlation matrix, correlate, corr, cor, pwcorr, corrplot, heatmap",
)

# By the key of the statistic.
STATISTIC_INDEX: Mapping[str, IndexRecord] = {
    "r2": IndexRecord(
        "The share of variation explained.", "R-squared, rsq, coefficient of determination"
    ),
    "adj_r2": IndexRecord(
        "R² with a penalty for each regressor.", "adjusted R-squared, adj r2, r2_a, R-bar squared"
    ),
    "within_r2": IndexRecord("R² within the fixed effects.", "within R-squared, r2_w"),
    "cluster_count": IndexRecord("The number of clusters.", "number of clusters, N_clust"),
    "sse": IndexRecord(
        "The sum of squared residuals.",
        "ssr, rss, sum of squared residuals, residual sum of squares, deviance",
    ),
    "sigma": IndexRecord(
        "The standard error of the regression.",
        "rmse, sigma, ser, standard error of the regression, residual standard error, mse",
    ),
    "df_resid": IndexRecord("The residual degrees of freedom.", "degrees of freedom, df"),
    "aic": IndexRecord("Akaike's information criterion.", "Akaike"),
    "bic": IndexRecord("Schwarz's Bayesian information criterion.", "Schwarz, sc, sbc, Bayesian"),
    "hq": IndexRecord("The Hannan–Quinn information criterion.", "Hannan-Quinn, hqc, hqic"),
    "overall_f": IndexRecord(
        "The test that every slope is zero.", "F statistic, overall significance, F test"
    ),
    "reset": IndexRecord(
        "Ramsey's test of functional form.",
        "ovtest, estat ovtest, resettest, Ramsey, RESET test, linktest, functional form",
    ),
    "jarque_bera": IndexRecord(
        "A test of normality.",
        "normality, normality test, jb, sktest, jarque.bera.test, swilk, shapiro.test",
    ),
    "breusch_pagan": IndexRecord(
        "A test for heteroskedasticity.",
        "hettest, bptest, estat hettest, heteroskedasticity, heteroskedasticity test, ncvTest, "
        "Koenker, bp, Breusch-Pagan test, test for heteroskedasticity",
    ),
    "breusch_godfrey": IndexRecord(
        "A test for serial correlation.",
        "autocorrelation, serial correlation, bgodfrey, estat bgodfrey, bgtest, "
        "Breusch-Godfrey test",
    ),
    "wooldridge": IndexRecord(
        "A test for serial correlation in a panel.",
        "xtserial, pwfdtest, Wooldridge test, serial correlation, autocorrelation",
    ),
    "durbin_watson": IndexRecord(
        "A statistic for serial correlation.",
        "durbin, dw, dwatson, estat dwatson, dwstat, dwtest, durbinWatsonTest, autocorrelation, "
        "serial correlation",
    ),
    "generalized_r2": IndexRecord(
        "Compares a model of y with one of log y.", "generalized R-squared, generalised R2"
    ),
    "loocv_rmse": IndexRecord(
        "The cross-validated prediction error.", "cross-validation, loocv, cv, press"
    ),
    "holdout_rmse": IndexRecord(
        "The out-of-sample prediction error.", "out-of-sample, test set, validation, holdout"
    ),
}
