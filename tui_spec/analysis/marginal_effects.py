"""Marginal effects at the means, summed over all the terms that contain a variable."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tui_spec.compute.reductions import compute_range, merge_ranges
from tui_spec.data.arrays import Floats
from tui_spec.formula.evaluation import MATH_FUNCTIONS
from tui_spec.formula.expression import Expr, format_level
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import TermCoding, format_levels
from tui_spec.model.engine import Engine
from tui_spec.model.results import IntervalEstimate, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

ComplexArray = NDArray[np.complex128]

MAX_CONTRASTS = 12
_DIFFERENTIABLE_OPERATORS = ("+", "neg", "*", "/", "^", *MATH_FUNCTIONS)
# Complex-step differentiation has no cancellation, so a step this small is exact to rounding.
_RELATIVE_STEP = 1e-30
_LINEARITY_TOLERANCE = 1e-9
_ZERO_CURVATURE_TOLERANCE = 1e-13


@dataclass(frozen=True)
class TurningPoint:
    """The vertex of a quadratic, with its delta-method interval."""

    location: IntervalEstimate
    is_maximum: bool
    fraction_above: float  # of the sample's rows


@dataclass(frozen=True)
class MarginalEffect:
    """The derivative of the outcome in `variable`, or the contrast of two of its levels."""

    variable: Expr
    interval: IntervalEstimate
    terms: tuple[Term, ...]  # those that contain `variable`
    mean: float | None = None  # the evaluation point, if the model is nonlinear in `variable`
    levels: tuple[str, str] | None = None  # a level and the base level
    turning_point: TurningPoint | None = None
    is_single_coefficient: bool = False


def compute_marginal_effects(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, factor: Expr
) -> list[MarginalEffect] | NotApplicable:
    """Return the effects of `factor`, a factor of a term of `spec`, or why they are undefined.

    A numeric factor has one effect, and a categorical one at most MAX_CONTRASTS. Raise InputError
    if `spec` cannot be estimated by OLS.
    """
    return engine.get_or_compute(
        ("marginal effects", spec, settings.level, factor),
        lambda: _EffectCalculator(engine, spec, settings.level, factor).compute_effects(),
    )


class _EffectCalculator:
    """Computes the effects of the variable that underlies `factor`."""

    def __init__(self, engine: Engine, spec: ModelSpec, level: float, factor: Expr) -> None:
        self._model = engine.get_ols_model(spec)
        self._frame, self._confidence_level, self._factor = self._model.frame, level, factor
        self._resolve = engine.derived_columns.resolve_expression
        self._variable = factor if factor.is_categorical else self._find_variable()
        self._terms = tuple(
            term
            for term in spec.terms
            if any(_contains_variable(self._resolve(f), self._variable) for f in term.factors)
        )
        self._is_main_effect_only = len(self._terms) == len(self._terms[0].factors) == 1

    def compute_effects(self) -> list[MarginalEffect] | NotApplicable:
        """Return the effects, or why they are undefined."""
        omitted = {column.source: column.term for column in self._model.design.omitted_columns}
        omitted_names = [omitted[term] for term in self._terms if term in omitted]
        if omitted_names and not self._is_main_effect_only:
            return NotApplicable(f"{omitted_names[0]} is dropped for collinearity")
        if self._factor.is_categorical:
            # A dropped dummy merges its level with the base level.
            return [] if omitted_names else self._compute_contrasts()
        effect = self._compute_derivative()
        return effect if isinstance(effect, NotApplicable) else [effect]

    def _find_variable(self) -> Expr:
        """Return log(x) or a rescaled x if x enters the model in only that form; otherwise x."""
        base = self._resolve(self._factor).base_and_exponent[0]
        leaves = set(_iterate_leaves(base))
        if len(leaves) != 1:
            return base
        (leaf,) = leaves
        forms = {
            form.base_and_exponent[0]
            for term in self._model.spec.terms
            for form in map(self._resolve, term.factors)
            if _contains_variable(form, leaf)
        }
        return base if forms == {base} and (base.op == "log" or _is_affine(base)) else leaf

    def _compute_derivative(self) -> MarginalEffect | NotApplicable:
        model, variable, terms = self._model, self._variable, self._terms
        indices = model.get_coefficient_indices(terms[0])
        is_one_column = [model.regressors[index].name for index in indices] == [terms[0].name]
        if self._is_main_effect_only and is_one_column and self._resolve(self._factor) == variable:
            interval = self._compute_interval(np.eye(1, len(model.regressors), indices[0])[0])
            return MarginalEffect(variable, interval, terms, is_single_coefficient=True)
        mean = self._frame.get_mean(variable)
        derivatives = self._differentiate_row(mean)
        # The logarithm or root of a negative number is complex, and has no real derivative.
        if not np.isfinite(derivatives).all() or self._build_row(mean).imag.any():
            return NotApplicable(f"its terms have no derivative at the mean of {variable}")
        factors = (self._resolve(factor) for term in terms for factor in term.factors)
        forms = [factor for factor in factors if _contains_variable(factor, variable)]
        interval = self._compute_interval(derivatives)
        if all(form == variable for form in forms) and len(forms) == len(terms):
            return MarginalEffect(variable, interval, terms)
        turning_point = self._find_turning_point(mean, derivatives)
        return MarginalEffect(variable, interval, terms, mean, turning_point=turning_point)

    def _compute_contrasts(self) -> list[MarginalEffect]:
        model, factor = self._model, self._variable
        levels = self._frame.get_levels(factor)
        labels = format_levels(factor, levels, model.context.dataset)
        values = dict(zip((format_level(factor, label) for label in labels), levels, strict=True))
        lowest_order_term = min(self._terms, key=lambda term: len(term.factors))
        coded_names = {
            regressor.reference[lowest_order_term.factors.index(factor)]
            for regressor in model.design.info.regressors
            if regressor.term == lowest_order_term
        }
        base = next((name for name in values if name not in coded_names), next(iter(values)))
        estimated_names = {name for regressor in model.regressors for name in regressor.reference}
        contrasted_names = [name for name in values if name != base and name in estimated_names]
        base_row = self._build_row(values[base]).real
        return [
            MarginalEffect(
                factor,
                self._compute_interval(self._build_row(values[name]).real - base_row),
                self._terms,
                levels=(name, base),
                is_single_coefficient=self._is_main_effect_only and base not in coded_names,
            )
            for name in contrasted_names[:MAX_CONTRASTS]
        ]

    def _find_turning_point(self, mean: float, derivatives: Floats) -> TurningPoint | None:
        """Return the root of the derivative if that is linear. `derivatives` are at `mean`."""
        values = self._frame.describe_values(self._variable).retain()  # read by two passes
        minimum, maximum = self._frame.run_reduction(compute_range, values, merge=merge_ranges)
        step = (maximum - minimum) or 1.0
        forward, backward = (
            self._differentiate_row(mean + k * step) - derivatives for k in (1, -3)
        )
        with np.errstate(all="ignore"):
            scale = np.abs(forward) + 1e-3 * np.abs(derivatives)
            if not (np.abs(backward + 3 * forward) <= _LINEARITY_TOLERANCE * scale).all():
                return None
        forward[np.abs(forward) <= _ZERO_CURVATURE_TOLERANCE * np.abs(derivatives)] = 0
        coefficients = self._model.coefficients
        curvature = float(forward @ coefficients) / step
        if not curvature or not self._differentiate_row(0).any():
            return None
        root = mean - float(derivatives @ coefficients) / curvature
        gradient = -self._differentiate_row(root) / curvature  # of `root` in the coefficients
        location = self._compute_interval(gradient, float(gradient @ coefficients) - root)
        count_above = self._frame.run_reduction(_count_above, values, root)
        return TurningPoint(location, curvature < 0, count_above / self._frame.row_count)

    def _compute_interval(self, weights: Floats, constant: float = 0.0) -> IntervalEstimate:
        level = self._confidence_level
        return self._model.compute_intervals(weights[np.newaxis], level, constant)[0]

    def _differentiate_row(self, value: float) -> Floats:
        """Return the derivatives of the estimated columns in the variable, at `value`."""
        step = _RELATIVE_STEP * (abs(value) or 1)
        return self._build_row(complex(value, step)).imag / step

    def _build_row(self, value: complex) -> ComplexArray:
        """Return the estimated columns with the variable at `value` and the others at their means.

        Columns that do not contain the variable are zero.
        """
        design = self._model.design
        row = np.zeros(len(design.info.regressors), dtype=np.complex128)
        with np.errstate(all="ignore"):
            for coding, span in self._coding_spans:
                factor_values = {
                    f: self._evaluate_factor(coding, f, value) for f in coding.term.factors
                }
                row[span] = coding.build_mean_columns(factor_values)[:, 0]
        return row[design.estimated_columns]

    @cached_property
    def _coding_spans(self) -> list[tuple[TermCoding, slice]]:
        """The coding and column range of every term that contains the variable."""
        info, pairs = self._model.design.info, []
        start = int(info.has_intercept)
        for coding in info.codings:
            if coding.term in self._terms:
                pairs.append((coding, slice(start, start + coding.width)))
            start += coding.width
        return pairs

    def _evaluate_factor(
        self, coding: TermCoding, factor: Expr, value: complex
    ) -> Floats | ComplexArray:
        """Return the input of `build_mean_columns` for `factor`, with the variable at `value`."""
        frame = self._frame
        if factor.is_categorical:
            if factor == self._variable:
                return (frame.get_levels(factor) == value).astype(np.float64)[:, np.newaxis]
            return frame.get_group_weights(Term((factor,)))[:, np.newaxis] / frame.total_weight
        result = np.array(
            [self._evaluate_expression(self._resolve(factor), value)], dtype=np.complex128
        )
        if factor in coding.expanded_factors:  # logical, with a column for FALSE
            return np.where(frame.get_levels(factor)[:, np.newaxis] == 0, 1 - result, result)
        return result

    def _evaluate_expression(self, expr: Expr, value: complex) -> complex:
        """Return `expr` with the variable at `value` and other variables at their means."""
        if expr == self._variable:
            return value
        if expr.op == "number":
            return float(expr.value)
        if (
            expr.op not in ("^", "*")
            and expr.columns
            and not _contains_variable(expr, self._variable)
        ):
            return self._frame.get_mean(expr)
        operands = [np.complex128(self._evaluate_expression(arg, value)) for arg in expr.args]
        match expr.op:
            case "+":
                return complex(sum(operands))
            case "neg":
                return complex(-operands[0])
            case "*":
                return complex(operands[0] * operands[1])
            case "/":
                return complex(operands[0] / operands[1])
            case "^":
                return complex(operands[0] ** operands[1])
            case "abs":
                return complex(operands[0] * np.sign(operands[0].real))
        function = MATH_FUNCTIONS.get(expr.op)
        return complex(function(operands[0])) if function else np.nan


def _iterate_leaves(expr: Expr) -> Iterator[Expr]:
    """Yield the columns in `expr`, where a lag or a comparison counts as a separate column."""
    if expr.op in _DIFFERENTIABLE_OPERATORS:
        for arg in expr.args:
            yield from _iterate_leaves(arg)
    elif expr.op != "number":
        yield expr


def _contains_variable(expr: Expr, variable: Expr) -> bool:
    """A ratio or sum of several columns counts as a separate variable; a product does not."""
    if expr == variable:
        return True
    is_decomposable = expr.op in ("*", "^") or (
        expr.op in _DIFFERENTIABLE_OPERATORS and len(set(_iterate_leaves(expr))) == 1
    )
    return is_decomposable and any(_contains_variable(arg, variable) for arg in expr.args)


def _is_affine(expr: Expr) -> bool:
    """Return whether `expr` is a + b × leaf, for one leaf and constants a and b."""
    if expr.op == "/" and expr.args[1].columns:
        return False
    return expr.op not in _DIFFERENTIABLE_OPERATORS or (
        expr.op in ("+", "neg", "*", "/")
        and sum(bool(arg.columns) for arg in expr.args) == 1
        and all(map(_is_affine, expr.args))
    )


def _count_above(values: Floats, threshold: float) -> int:
    return int(np.count_nonzero(values > threshold))
