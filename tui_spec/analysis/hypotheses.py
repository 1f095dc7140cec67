"""Tests of linear restrictions, and restricted fits with their unrestricted estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tui_spec.data.arrays import Floats
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import Relation, Restriction
from tui_spec.model.design.restrictions import (
    RestrictionError,
    build_restriction_matrices,
    find_coefficient_indices,
)
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.inference.distributions import compute_critical_value, compute_p_value
from tui_spec.model.results import (
    Coefficient,
    Estimates,
    Fit,
    HypothesisTest,
    NotApplicable,
    Result,
    declare_internal_field,
)
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

Alternative = Literal["two-sided", "greater", "less"]
_ALTERNATIVES: dict[Relation, Alternative] = {"=": "two-sided", "<=": "greater", ">=": "less"}


@dataclass(frozen=True, kw_only=True)
class OneSidedTest(HypothesisTest):
    """A test whose `statistic` is t with `df_den`. It rejects beyond `critical_value`."""

    critical_value: float


@dataclass(frozen=True, repr=False, kw_only=True)
class JointTest(Result):
    """The result of `tui-spec test`. `restrictions` are the null hypothesis.

    `statistic` is F, or t for a one-sided test. For one restriction, `estimate` is its left − right
    side, with a two-sided interval.
    """

    data: str
    formula: str
    nobs: int
    errors: str
    level: float
    restrictions: tuple[Restriction, ...]
    alternative: Alternative
    numbered_coefficients: Mapping[str, str]  # those in the input, such as {"b2": "educ"}
    statistic: float | NotApplicable
    p_value: float | None
    df_num: int
    df_den: int
    estimate: float | None
    std_error: float | None
    t: float | None
    ci_low: float | None
    ci_high: float | None
    test: HypothesisTest | NotApplicable = declare_internal_field()
    fit: Estimates = declare_internal_field()
    tested_coefficients: tuple[Coefficient, ...] = declare_internal_field()


@dataclass(frozen=True, repr=False, kw_only=True)
class RestrictedFit(Fit):
    """A restricted fit; `free` and `free_sse` are those of the unrestricted model."""

    free: tuple[Coefficient, ...]
    free_sse: float
    restriction_test: HypothesisTest | NotApplicable


def run_joint_test(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, restrictions: Sequence[Restriction]
) -> JointTest:
    """Return the test of `restrictions`, conditional on those that `spec` imposes.

    Equations get a Wald F test, and a single inequality a one-sided t test. Raise InputError if
    `restrictions` is empty, inconsistent, implied by those of `spec`, or joint with an inequality.
    """
    if not restrictions:
        raise InputError('There is nothing to test. Give a restriction, such as "a + b = 1".')
    model, fit = engine.get_ols_model(spec), engine.get_estimates(spec, settings)
    _validate_inequalities(model, restrictions)
    matrix, values = _build_tested_matrices(model, restrictions)
    test = model.test_restrictions(matrix, values)
    interval, alternative = None, _ALTERNATIVES[restrictions[0].relation]
    if len(matrix) == 1:
        (interval,) = model.compute_intervals(matrix, settings.level, values[0])
    if interval and alternative != "two-sided" and isinstance(test, HypothesisTest):
        test = _run_one_sided_test(interval.t, fit.df_tests, alternative, settings.level)
    tested_indices = np.flatnonzero(matrix.any(axis=0))
    return JointTest(
        data=fit.data,
        formula=fit.formula,
        nobs=fit.nobs,
        errors=fit.errors,
        level=settings.level,
        restrictions=tuple(restrictions),
        alternative=alternative,
        numbered_coefficients={},
        statistic=test.statistic if isinstance(test, HypothesisTest) else test,
        p_value=test.p_value if isinstance(test, HypothesisTest) else None,
        df_num=len(matrix),
        df_den=fit.df_tests,
        estimate=interval.estimate if interval else None,
        std_error=interval.std_error if interval else None,
        t=interval.t if interval else None,
        ci_low=interval.ci_low if interval else None,
        ci_high=interval.ci_high if interval else None,
        test=test,
        fit=fit,
        tested_coefficients=tuple(fit.coefficients[index] for index in tested_indices),
    )


def add_unrestricted_estimates(engine: Engine, fit: Fit, settings: AnalysisSettings) -> Fit:
    """Return `fit` as a RestrictedFit, or unchanged if it has no restrictions.

    If the unrestricted model cannot be estimated, return `fit` with a note of the reason.
    """
    if not fit.spec.restrictions:
        return fit
    unrestricted_spec = replace(fit.spec, restrictions=())
    try:
        result = run_joint_test(engine, unrestricted_spec, settings, fit.spec.restrictions)
    except InputError as error:
        note = f"There are no unrestricted estimates to show. {error}"
        return replace(fit, notes=(*fit.notes, note))
    return RestrictedFit(
        **vars(fit),
        free=result.fit.coefficients,
        free_sse=result.fit.sse,
        restriction_test=result.test,
    )


def _validate_inequalities(model: OlsModel, restrictions: Sequence[Restriction]) -> None:
    """Raise RestrictionError if an inequality is not the only one of `restrictions` on `model`."""
    for inequality in (restriction for restriction in restrictions if restriction.is_inequality):
        if len(restrictions) > 1:
            raise RestrictionError(
                "An inequality cannot be tested jointly with other restrictions. Test it by "
                "itself for a one-sided t test, or use equations for an F test.",
                inequality,
            )
        for reference, _ in inequality.weights:
            first_index, *other_indices = find_coefficient_indices(reference, model.design)
            if other_indices:
                raise RestrictionError(
                    f"{':'.join(reference)} has {len(other_indices) + 1} coefficients, and an "
                    "inequality cannot be tested jointly. Name one, such as "
                    f"{model.regressors[first_index].name}.",
                    inequality,
                )


def _build_tested_matrices(
    model: OlsModel, restrictions: Sequence[Restriction]
) -> tuple[Floats, Floats]:
    """Return the rows of R and r that `model` does not impose. Raise InputError if none is left."""
    imposed, first = model.spec.restrictions, restrictions[0]
    imposed_count = len(model.regressors) - len(model.solution.coefficients)
    if first.is_inequality and imposed:
        # Only R determines whether the combination is fixed, so r is set to zero for the check.
        homogeneous = [replace(restriction, value=0.0) for restriction in (*imposed, first)]
        if len(build_restriction_matrices(homogeneous, model.design)[0]) == imposed_count:
            raise RestrictionError(
                f"The imposed restrictions fix {first.format_left_side()}, so there is nothing "
                "to test.",
                first,
            )
    matrix, values = build_restriction_matrices([*imposed, *restrictions], model.design)
    if len(matrix) <= imposed_count:
        text = ", ".join(map(str, restrictions))
        raise RestrictionError(f"{text} is already imposed, so there is nothing to test.", first)
    return matrix[imposed_count:], values[imposed_count:]


def _run_one_sided_test(
    t: float | None, df: int, alternative: Alternative, level: float
) -> OneSidedTest | NotApplicable:
    """Return the test of `t` in the tail of `alternative`, at the significance 1 − `level`."""
    if t is None:
        return NotApplicable("the estimate has no standard error")
    sign = 1 if alternative == "greater" else -1
    tail_probability = compute_p_value(t, df) / 2
    p_value = tail_probability if sign * t > 0 else 1 - tail_probability
    critical_value = sign * compute_critical_value(2 * level - 1, df)
    return OneSidedTest(t, p_value, 1, df, critical_value=critical_value)
