"""Help topics on prediction."""

from tui_spec.tui.core.page import HelpTopic

PREDICTION_INTERVALS = HelpTopic(
    "Confidence intervals and prediction intervals",
    "confidence: ŷ ± t* √(x₀′Vx₀)    prediction: ŷ ± t* √(x₀′Vx₀ + MSE/w₀)",
    "The confidence interval (thick bar) is for the mean of the dependent variable at these "
    "values of the regressors. The prediction interval (thin bar) is for one new observation, and "
    "is wider because it includes the error variance. If time is set, lags come from the last "
    "observations, which gives a one-step-ahead forecast.",
    "The prediction interval assumes normal, homoskedastic errors at any N. Neither interval "
    "allows for misspecification, which matters most when extrapolating.",
)
RETRANSFORMATION = HelpTopic(
    "Predicting y from a model of log y",
    "naive: exp(ŷ)    normal: exp(ŷ + MSE/2)    smearing: exp(ŷ) × mean(exp e)",
    "The naive predictor is close to the median of y, and underestimates its mean. The second "
    "predictor corrects this if the errors are normal, and Duan's smearing estimator does so "
    "without assuming normality. The prediction interval for y is that for log y, exponentiated.",
    "Both corrections assume homoskedasticity.",
)
