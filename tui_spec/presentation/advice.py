"""The sentences for each advice finding. Each fits the advice line of an 80-column terminal."""

from collections.abc import Iterable
from string.templatelib import Template

from tui_spec.analysis.advice import findings
from tui_spec.analysis.advice.findings import Finding, Remark, Significance
from tui_spec.model import statistics
from tui_spec.model.statistics import Statistic
from tui_spec.presentation.bias import format_coefficient_change, format_contribution_name
from tui_spec.presentation.fit import describe_omitted_column
from tui_spec.text.numbers import (
    FULL_DIGITS,
    format_count,
    format_fit_statistic,
    format_fixed,
    format_number,
    format_p_clause,
    format_percent,
)
from tui_spec.text.phrases import (
    format_change_verb,
    format_list,
    format_name_list,
    select_fitting_text,
)
from tui_spec.text.sentences import build_sentence

_REMARK_TEXTS: dict[Remark, str] = {
    Remark.PERFECT_FIT: "The fit is perfect, so standard errors and tests do not apply.",
    Remark.OUTCOME_CHANGED: (
        "The outcome changed, so R², AIC and BIC are not comparable with the last ones."
    ),
    Remark.STRUCTURAL_VIF: (
        "High VIFs from a variable's own powers, dummies or interactions are harmless."
    ),
    Remark.COLLINEARITY_REMEDIES: (
        "Under collinearity, consider a joint F test, more data or a restriction."
    ),
    Remark.OUT_OF_SAMPLE_ERROR: "Judge a model for prediction by its out-of-sample error.",
    Remark.AIC_VERSUS_BIC: "AIC aims to minimize prediction error, and BIC to find the true model.",
    Remark.ADJUSTED_R2_THRESHOLD: (
        "Adjusted R² rises with any regressor whose conventional |t| exceeds 1."
    ),
    Remark.LOW_R2: "A low R² does not bias a coefficient; an omitted confounder does.",
    Remark.THEORY_SELECTS_CONTROLS: (
        "Choose the control variables by theory, not by information criteria alone."
    ),
    Remark.SAMPLE_SIZE_AND_BIAS: (
        "More observations reduce standard errors, but not omitted-variable bias."
    ),
}
_INTERACTIVE_REMARK_TEXTS = _REMARK_TEXTS | {
    Remark.OUT_OF_SAMPLE_ERROR: "Judge a model for prediction by out-of-sample error, in Compare.",
    Remark.TIME_COLUMN_UNSET: build_sentence(
        t"The data have dates. Press {'T':key} to set the time and test for serial correlation."
    ),
    Remark.FOCUS_UNSET: build_sentence(
        t"A causal question needs a variable of interest. Press {'*':key} on one."
    ),
    Remark.PURPOSE_UNSET: build_sentence(
        t"Press {'g':key} to set the purpose of the model: a causal effect or prediction."
    ),
}


def describe_findings(advice: Iterable[Finding], *, is_interactive: bool = True) -> list[str]:
    """Return one-line sentences for each finding in `advice`, without duplicates.

    Unless `is_interactive`, sentences name no keys, and those that only name a key are left out.
    """
    sentences = (
        describe(finding, is_interactive)
        for finding in advice
        for describe in (_describe_finding, _describe_implication)
    )
    return list(dict.fromkeys(filter(None, sentences)))


def _select_sentence(*alternatives: Template) -> str:
    """Return the first of `alternatives` that fits the advice line, or else the last."""
    return select_fitting_text(*map(build_sentence, alternatives))


def _format_significance(significance: Significance) -> str:
    """Return a phrase such as `at 5% (p = 0.002)`."""
    level = format_percent(1 - significance.level, FULL_DIGITS)
    return f"at {level} ({format_p_clause(significance.p_value)})"


def _describe_test(test: Statistic, significance: Significance, verb: str = "rejects") -> str:
    return f"{test.label} {verb} H0 of {test.null_hypothesis} {_format_significance(significance)}."


def _describe_finding(finding: Finding, is_interactive: bool) -> str:
    """Return the main sentence for `finding`; empty if it applies only when `is_interactive`."""
    match finding:
        case Remark():
            return (_INTERACTIVE_REMARK_TEXTS if is_interactive else _REMARK_TEXTS).get(finding, "")
        case findings.OutcomeLeakage(term, outcome):
            return _select_sentence(
                t"The regressor {term:name} is computed from the outcome, {outcome:name}.",
                t"The regressor {term:name} is computed from the outcome.",
                t"A regressor is computed from the outcome.",
            )
        case findings.MediatorIncluded(term, focus):
            full = t"The mediator {term:name} is a bad control for the total effect"
            return _select_sentence(
                full + (t" of {focus:name}." if focus else t"."),
                t"The mediator {term:name} is a bad control.",
                t"The model includes a mediator, which is a bad control.",
            )
        case findings.ProxyIncluded(term):
            condition = t" must be unrelated to the other regressors."
            return _select_sentence(
                t"What the proxy {term:name} misses" + condition, t"What a proxy misses" + condition
            )
        case findings.FocusExcluded(focus):
            return _select_sentence(
                t"The variable of interest, {focus:name}, is not in the model.",
                t"The variable of interest is not in the model.",
            )
        case findings.LowerOrderTermRemoved(term, dependent_term):
            return _select_sentence(
                t"The term {dependent_term:name} needs its lower-order term, {term:name}, "
                t"in the model.",
                t"The term {dependent_term:name} needs {term:name} in the model.",
                t"An interaction or a power needs its lower-order terms in the model.",
            )
        case findings.ColumnOmitted(column):
            return _select_sentence(
                t"{describe_omitted_column(column)}.",
                t"{column.term:name} is dropped for collinearity.",
            )
        case findings.MoreColumnsOmitted(column_count):
            verb = "is" if column_count == 1 else "are"
            count = format_count(column_count, "more regressor")
            return f"{count} {verb} dropped for collinearity."
        case findings.RestrictionImposed(rejection, is_prediction):
            if rejection:
                return f"The F test rejects the restrictions {_format_significance(rejection)}."
            return _describe_restriction_risk(is_prediction)
        case findings.SampleReduced(row_count):
            return f"N fell by {row_count:,}, so changes in AIC and BIC use the common sample."
        case findings.CovarianceChanged(name, old_std_error, new_std_error):
            old, new = format_number(old_std_error), format_number(new_std_error)
            clause = t"The standard error of {name:name} went from {old} to {new}"
            return _select_sentence(
                clause + t"; no coefficient changed.",
                clause + t".",
                t"The standard errors changed, and the coefficients did not.",
            )
        case findings.UndecomposedChange(name, difference, reason):
            clause = t"{format_coefficient_change(name, difference)}"
            return _select_sentence(clause + t"; {reason}.", clause + t".")
        case findings.DecomposedChange():
            return _describe_decomposed_change(finding, is_interactive)
        case findings.PossibleConfounder(term_name, is_removal):
            clause = t"That change {'is' if is_removal else 'removes'} omitted-variable bias if "
            return _select_sentence(
                clause + t"the variable {term_name:name} is a confounder.",
                clause + t"{term_name:name} is a confounder.",
                clause + t"the term is a confounder.",
            )
        case findings.PrecisionLoss(name, std_error_ratio, _):
            increase = format_percent(std_error_ratio - 1, 2)
            return _select_sentence(
                t"The standard error of {name:name} rose by {increase}.",
                t"Its standard error rose by {increase}.",
            )
        case findings.LoocvRmseChanged(old_rmse, new_rmse):
            clause = (
                t"Leave-one-out RMSE {format_change_verb(new_rmse - old_rmse)} from "
                t"{format_number(old_rmse)} to {format_number(new_rmse)}"
            )
            quality = "worse" if new_rmse > old_rmse else "better"
            return _select_sentence(
                clause + t", which suggests {quality} predictions.", clause + t"."
            )
        case findings.AicChanged(difference):
            return (
                f"AIC {format_change_verb(difference)} by {format_fit_statistic(abs(difference))}, "
                f"which suggests {'worse' if difference > 0 else 'better'} predictions."
            )
        case findings.FewClusters(cluster_count):
            return f"With only {cluster_count} clusters, the standard errors may be too small."
        case findings.NickellBias(period_count):
            return (
                f"With fixed effects and T = {period_count}, a lagged outcome causes Nickell bias."
            )
        case findings.SerialCorrelation(test, rejection):
            return _describe_test(test, rejection)
        case findings.Heteroskedasticity(rejection):
            return _describe_test(statistics.BREUSCH_PAGAN, rejection)
        case findings.LinearProbability(count):
            values = format_count(count, "fitted value") if count else "no fitted value"
            return f"This is a linear probability model, with {values} outside 0 to 1."
        case findings.JointSignificance(terms, rejection):
            predicate = t" are jointly significant {_format_significance(rejection)}."
            return _select_sentence(
                t"{format_name_list(terms)}" + predicate,
                t"{format_name_list(terms, 2)}" + predicate,
                t"{len(terms)} collinear regressors" + predicate,
            )
        case findings.HighVif():
            return _describe_high_vif(finding)
        case findings.ResetRejected(rejection):
            return _describe_test(statistics.RESET, rejection)
        case findings.ResetNotRejected(significance):
            return _describe_test(statistics.RESET, significance, "does not reject")
        case findings.NonNormalResiduals(rejection, is_prediction, is_large_sample):
            sentence = _describe_test(statistics.JARQUE_BERA, rejection)
            if is_large_sample and not is_prediction:
                return f"{sentence.removesuffix('.')}, but N is large."
            return sentence
        case findings.ForecastError(rmse):
            return f"The leave-one-out RMSE, a typical prediction error, is {format_number(rmse)}."


def _describe_implication(finding: Finding, is_interactive: bool) -> str:
    """Return a second sentence on the consequence of `finding` or its remedy; empty if none."""

    def suggest_remedy(condition: str, remedy: str, key: str) -> str:
        action = t"press {key:key} for" if is_interactive else t"consider"
        return build_sentence(t"{condition}, " + action + t" {remedy}.")

    match finding:
        case findings.RestrictionImposed(_, is_prediction):
            return _describe_restriction_risk(is_prediction)
        case findings.PrecisionLoss(are_terms_irrelevant=True):
            return "If the added term is irrelevant, it costs precision but causes no bias."
        case findings.SerialCorrelation(has_lagged_outcome=True):
            return "With a lagged outcome, serial correlation biases OLS: add more lags."
        case findings.SerialCorrelation(is_panel=is_panel):
            remedy = f"{'clustered' if is_panel else 'Newey–West'} standard errors"
            return suggest_remedy("Under serial correlation", remedy, "e")
        case findings.Heteroskedasticity():
            return suggest_remedy("Under heteroskedasticity", "robust standard errors", "e")
        case findings.JointSignificance():
            return "Their individual t tests do not reject, which is typical of collinearity."
        case findings.ResetRejected():
            return suggest_remedy("As RESET names no cause", "other functional forms", "H")
        case findings.NonNormalResiduals(is_prediction=True):
            return "With non-normal errors, prediction intervals may be inaccurate."
        case findings.NonNormalResiduals(is_large_sample=True):
            return "In a sample this large, t and F tests do not need normal errors."
        case findings.NonNormalResiduals():
            return "With non-normal errors and a small sample, p-values are only approximate."
        case _:
            return ""


def _describe_restriction_risk(is_prediction: bool) -> str:
    risk = "can worsen predictions" if is_prediction else "biases the estimates"
    return f"A restriction improves precision, but {risk} if it is false."


def _describe_decomposed_change(change: findings.DecomposedChange, is_interactive: bool) -> str:
    name, contributions = change.name, change.contributions
    clause = t"{format_coefficient_change(name, change.difference)}"
    if not contributions:
        return _select_sentence(clause + t", because the sample changed.", clause + t".")
    if change.sample_contribution:
        return _select_sentence(
            clause + t", partly because the sample changed.",
            clause + t" as the sample changed.",
            clause + t".",
        )
    action = "Removing" if change.is_removal else "Adding"
    names = format_list(map(format_contribution_name, contributions), 3)
    if not any(contribution.bias for contribution in contributions):
        return _select_sentence(
            t"{action} {names} did not change the coefficient on {name:name}.",
            t"The coefficient on {name:name} did not change.",
        )
    if any(contribution.redefines_focus for contribution in contributions):
        return _select_sentence(
            t"{action} {names} changed what the coefficient on {name:name} measures.",
            t"The coefficient on {name:name} now has a different meaning.",
        )
    verb = "raised" if change.difference > 0 else "lowered"
    amount = format_number(abs(change.difference), 2)
    fraction = change.relative_difference
    relative = t"." if fraction is None else t" ({format_percent(abs(fraction), 2)})."
    full = t"{action} {names} {verb} the coefficient on {name:name} by {amount}" + relative
    hint = t" {'2':key} explains why." if is_interactive else t""
    return _select_sentence(
        full + hint, full, clause + relative + hint, clause + relative, clause + t"."
    )


def _describe_high_vif(finding: findings.HighVif) -> str:
    label = "VIF" if finding.column_count == 1 else "GVIF per column"
    clause = t"The {label} of {finding.name:name} is {format_fixed(finding.gvif_per_column, 1)}"
    if finding.is_prediction:
        ending = t", which does little harm to prediction."
    elif finding.is_outside_focus:
        ending = t", which is harmless in a control variable."
    else:
        ending = t": collinearity causes imprecision, not bias."
    return _select_sentence(clause + ending, clause + t".")
