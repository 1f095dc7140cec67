"""Residual plots: against fitted values, a term or time; Q–Q; and added-variable."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.special import ndtr, ndtri

from tui_spec.analysis.plot_data.axes import format_level_labels, is_date_column
from tui_spec.analysis.plot_data.binning import (
    BinnedPoints,
    bin_points,
    bin_rows,
    select_finite_points,
)
from tui_spec.analysis.plot_data.level_codes import factorize_rows
from tui_spec.analysis.plot_data.smoothing import compute_smoothed_mean
from tui_spec.compute.reductions import sum_by_group
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import reduce_all_rows
from tui_spec.data.arrays import Floats, Indices
from tui_spec.errors import InputError
from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Term
from tui_spec.model.design.term_blocks import combine_blocks
from tui_spec.model.design.time_index import check_time_column
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import PERFECT_FIT
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import HypothesisTest, IntervalEstimate, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

MAX_QUANTILES = 600
_MAX_CONNECTED_PERIODS = 600  # a line through more period means would fill the plot
_CONSTANT_FIT_TOLERANCE = 1e-10  # of the fitted values' range to the root MSE


@dataclass(frozen=True, eq=False)
class ResidualPlotData:
    """Binned points with a smoothed mean or a reference line."""

    x_label: str
    y_label: str
    points: BinnedPoints
    line: tuple[Floats, Floats]
    level_names: tuple[str, ...] = ()  # the labels of x = 0, 1, 2, ... on a categorical axis
    is_date: bool = False
    missing_count: int = 0  # the sample's rows in which x is missing

    @property
    def nbytes(self) -> int:
        """The size of the arrays, for the cache."""
        return self.points.nbytes + 2 * self.line[0].nbytes


@dataclass(frozen=True)
class AddedVariablePlotData:
    """The added-variable plot of `term`, with the test that its coefficients are zero."""

    plot: ResidualPlotData
    term: Term
    slope: IntervalEstimate | None  # None for a term with several columns
    test: HypothesisTest | NotApplicable
    is_in_model: bool
    are_restrictions_removed: bool  # because they fix the term's coefficients

    @property
    def nbytes(self) -> int:
        """The size of `plot`, for the cache."""
        return self.plot.nbytes


def get_residual_label(spec: ModelSpec) -> str:
    """Return the axis label for the residuals of `spec`."""
    return "√w·residual" if spec.weights else "residual"


def compute_residuals_vs_fitted(
    engine: Engine, spec: ModelSpec
) -> ResidualPlotData | NotApplicable:
    """Return the plot of the residuals of `spec` against its fitted values."""

    def build_plot(model: OlsModel) -> ResidualPlotData:
        tolerance = _CONSTANT_FIT_TOLERANCE * model.sigma
        return _plot_residuals(model, f"fitted {spec.outcome}", model.fitted_values, tolerance)

    return _get_plot(engine, spec, "residuals vs fitted", build_plot)


def compute_residuals_vs_term(
    engine: Engine, spec: ModelSpec, term: Term
) -> ResidualPlotData | NotApplicable:
    """Return the plot of residuals against the numeric factors of `term`, or else its first.

    Raise InputError if they have no values in the sample of `spec`.
    """

    def build_numeric_plot(model: OlsModel) -> ResidualPlotData:
        x = map_rows(_multiply_factors, list(map(model.frame.describe_values, numeric_factors)))
        is_date = len(numeric_factors) == 1 and is_date_column(numeric_factors[0], engine.dataset)
        return replace(_plot_residuals(model, Term(numeric_factors).label, x), is_date=is_date)

    def build_categorical_plot(model: OlsModel) -> ResidualPlotData:
        factor = term.factors[0]
        codes, levels = factorize_rows(model.frame, model.frame.describe_values(factor))
        plot = _plot_residuals(model, Term((factor,)).label, codes)
        if level_names := format_level_labels(factor, levels, engine.dataset):
            return replace(plot, level_names=level_names)
        return replace(plot, x_label=f"{plot.x_label} ({len(levels):,} levels in order)")

    numeric_factors = tuple(factor for factor in term.factors if not factor.is_categorical)
    build_plot = build_numeric_plot if numeric_factors else build_categorical_plot
    return _get_plot(engine, spec, ("residuals vs term", term), build_plot)


def compute_residuals_vs_time(engine: Engine, spec: ModelSpec) -> ResidualPlotData | NotApplicable:
    """Return the plot of residuals against time, with a line through each period's mean.

    Raise InputError if `spec` has no valid time column.
    """
    check_time_column(spec.time_spec, "A plot over time")
    time = build_name(spec.time_spec.time)
    plot = compute_residuals_vs_term(engine, spec, Term((time,)))
    if isinstance(plot, NotApplicable):
        return plot

    def build_plot(model: OlsModel) -> ResidualPlotData:
        codes, periods = factorize_rows(model.frame, model.frame.describe_values(time))
        if len(periods) > _MAX_CONNECTED_PERIODS:
            return plot
        sums, counts = model.frame.run_reduction(
            _sum_by_period, codes, len(periods), model.solution.residuals
        )
        return replace(plot, line=(periods, sums / counts))

    return _get_plot(engine, spec, "residuals vs time", build_plot)


def compute_qq_plot(engine: Engine, spec: ModelSpec) -> ResidualPlotData | NotApplicable:
    """Return the normal Q–Q plot of the residuals of `spec`, divided by the root MSE."""

    def build_plot(model: OlsModel) -> ResidualPlotData:
        row_count = model.sample.row_count
        ranks = _select_ranks(row_count)
        theoretical = ndtri((ranks + 0.5) / row_count)
        task = reduce_all_rows(_compute_order_statistics, model.solution.residuals, ranks)
        points = bin_points(theoretical, engine.executor.run_task(task) / model.sigma)
        endpoints = theoretical[[0, -1]]
        y_label = f"{get_residual_label(spec)} / root MSE"
        return ResidualPlotData("normal quantile", y_label, points, (endpoints, endpoints))

    return _get_plot(engine, spec, "Q–Q plot", build_plot)


def _get_plot(
    engine: Engine,
    spec: ModelSpec,
    key: Hashable,
    build_plot: Callable[[OlsModel], ResidualPlotData],
) -> ResidualPlotData | NotApplicable:
    """Return the result of `build_plot`, cached under `key`, unless the fit is perfect."""

    def compute_plot() -> ResidualPlotData | NotApplicable:
        model = engine.get_ols_model(spec)
        return PERFECT_FIT if model.is_perfect else build_plot(model)

    return engine.get_or_compute((key, spec), compute_plot)


def _plot_residuals(
    model: OlsModel, x_label: str, x: RowValues[Floats], x_tolerance: float = 0.0
) -> ResidualPlotData:
    points, missing_count = bin_rows(model.frame, x, model.solution.residuals, x_label, x_tolerance)
    line = compute_smoothed_mean(points)
    y_label = get_residual_label(model.spec)
    return ResidualPlotData(x_label, y_label, points, line, missing_count=missing_count)


def _multiply_factors(factors: list[Floats]) -> Floats:
    with np.errstate(all="ignore"):
        return reduce(np.multiply, factors)


def _sum_by_period(codes: Floats, period_count: int, residuals: Floats) -> tuple[Floats, Floats]:
    """Return the sum and the count of `residuals` in each period; a NaN code is in none."""
    codes, residuals = select_finite_points(codes, residuals)
    indices = codes.astype(np.intp)
    return sum_by_group(indices, period_count, residuals), sum_by_group(indices, period_count)


def _select_ranks(row_count: int) -> Indices:
    """Return at most MAX_QUANTILES ranks, evenly spaced in z so that the tails keep every rank."""
    if row_count <= MAX_QUANTILES:
        return np.arange(row_count)
    min_quantile = ndtri(0.5 / row_count)
    probabilities = ndtr(np.linspace(min_quantile, -min_quantile, MAX_QUANTILES))
    return np.unique((probabilities * row_count).astype(np.intp))


def _compute_order_statistics(values: Floats, ranks: Indices) -> Floats:
    return np.sort(values)[ranks]


def compute_added_variable_plot(
    engine: Engine, spec: ModelSpec, term: Term, settings: AnalysisSettings = AnalysisSettings()
) -> AddedVariablePlotData | NotApplicable:
    """Return the plot of the outcome against `term`, with the other terms partialled out of both.

    For a term with several columns, x is its fitted component, so the slope is 1. Raise InputError
    if `term` is collinear with the other terms of `spec`.
    """

    def compute_plot() -> AddedVariablePlotData | NotApplicable:
        is_in_model = spec.has_term(term)
        model = engine.get_ols_model(spec if is_in_model else spec.toggle_term(term))
        if not (indices := model.get_coefficient_indices(term)):
            omitted_columns = model.design.omitted_columns
            reason = next(item.reason for item in omitted_columns if item.source.key == term.key)
            raise InputError(f"{term} would be dropped for collinearity: {reason}.")
        is_fixed = not model.bread_factor[indices].any()
        if is_fixed:
            model = engine.get_ols_model(replace(model.spec, restrictions=()))
        if model.is_perfect:
            return PERFECT_FIT
        slope = None
        if len(indices) == 1:
            weights = np.eye(len(model.regressors))[indices]
            (slope,) = model.compute_intervals(weights, settings.level)
        return AddedVariablePlotData(
            plot=_plot_partial_regression(model, term),
            term=term,
            slope=slope,
            test=model.test_terms([term]),
            is_in_model=is_in_model,
            are_restrictions_removed=is_fixed,
        )

    return engine.get_or_compute(("added variable", spec, term, settings.level), compute_plot)


def _plot_partial_regression(model: OlsModel, term: Term) -> ResidualPlotData:
    solution, indices = model.solution, model.get_coefficient_indices(term)
    estimates = model.coefficients[indices]
    if len(indices) == 1:
        label, slope, term_weights = term.label, estimates[0], np.ones(1)
    else:
        label, slope, term_weights = f"fit of {term.label}", 1.0, estimates
    # The minimum-norm solution is orthogonal to the other regressors.
    basis_weights = np.linalg.lstsq(model.bread_factor[indices], term_weights)[0]
    x = combine_blocks(solution.blocks, solution.orthonormal_basis @ basis_weights).retain()
    y = map_rows(_compute_partial_residuals, solution.residuals, slope, x)
    points, _ = bin_rows(model.frame, x, y, label)
    endpoints = np.array(points.x_range)
    prefix = "√w·" if model.spec.weights else ""
    return ResidualPlotData(
        x_label=f"{prefix}{label} | other regressors",
        y_label=f"{prefix}{model.spec.outcome} | other regressors",
        points=points,
        line=(endpoints, slope * endpoints),
    )


def _compute_partial_residuals(residuals: Floats, slope: float, x: Floats) -> Floats:
    return residuals + slope * x
