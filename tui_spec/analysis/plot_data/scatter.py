"""A plot of the outcome against one variable, with the model's fitted curve for each group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tui_spec.analysis.dummy_variables import is_dummy
from tui_spec.analysis.plot_data.axes import format_level_labels, is_date_column
from tui_spec.analysis.plot_data.binning import BinnedPoints, bin_rows, bin_rows_by_group
from tui_spec.analysis.plot_data.fitted_curve import (
    compute_absorbed_shifts,
    compute_fitted_curve,
    is_function_of,
)
from tui_spec.analysis.plot_data.level_codes import factorize_rows
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr, build_name
from tui_spec.formula.terms import Term
from tui_spec.model.design.contrasts import format_levels
from tui_spec.model.design.sample import take_rows
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.spec.model_spec import ModelSpec

MAX_GROUPS = 6
_CURVE_POINT_COUNT = 120

type Curve = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class ScatterGroup:
    """The observations at one level of an interacted variable, and their fitted curve."""

    label: str
    points: BinnedPoints
    curve: Curve | None  # None for the group that pools the levels beyond the MAX_GROUPS largest


@dataclass(frozen=True, eq=False)
class ScatterPlotData:
    """The binned observations and the fitted curve of `outcome` against `variable`."""

    outcome: str
    variable: str
    points: BinnedPoints
    curve: Curve | None  # None if the variable is not in the model
    level_names: tuple[str, ...] = ()  # the labels of x = 0, 1, 2, ... on a categorical axis
    is_date: bool = False
    group_variable: str = ""  # a dummy or categorical variable that interacts with `variable`
    groups: tuple[ScatterGroup, ...] = ()


@dataclass(frozen=True, eq=False)
class _Axis:
    """The variable on the horizontal axis."""

    variable: Expr
    row_positions: RowValues[Floats]
    grid: Floats  # the values of `variable` at which curves are evaluated
    grid_positions: Floats

    def build_curve(self, fitted: Floats) -> Curve:
        """Return the points at which `fitted`, the values at `grid`, is defined."""
        is_defined = ~np.isnan(fitted)
        return self.grid_positions[is_defined], fitted[is_defined]


def compute_scatter_plot(engine: Engine, spec: ModelSpec, term: Term) -> ScatterPlotData:
    """Return the plot of the outcome of `spec` against the variable in one factor of `term`.

    That is its first factor that is neither a dummy nor categorical, or else its first factor.
    Raise InputError if the variable has no values in the sample.
    """
    model = engine.get_ols_model(spec)
    frame, factor = model.frame, term.factors[0]
    if len(term.factors) > 1:
        factor = next((f for f in term.factors if not _is_discrete(engine, spec, f)), factor)
    variable = _select_axis_variable(engine, factor)
    x, y = frame.describe_values(variable), frame.describe_values(spec.outcome)
    level_names: tuple[str, ...] = ()
    if factor.is_categorical:
        codes, levels = factorize_rows(frame, x)
        points, _ = bin_rows(frame, codes, y, str(variable))
        axis = _Axis(variable, codes, levels, np.arange(float(len(levels))))
        level_names = format_level_labels(factor, levels, engine.dataset)
    else:
        points, _ = bin_rows(frame, x, y, str(variable))
        grid = np.linspace(*points.x_range, _CURVE_POINT_COUNT)
        axis = _Axis(variable, x, grid, grid)
    fitted = compute_fitted_curve(engine, model, {variable: axis.grid})
    group_factor = None if fitted is None else _find_group_factor(engine, model, term, variable)
    return ScatterPlotData(
        outcome=str(spec.outcome),
        variable=str(variable),
        points=points,
        curve=None if fitted is None else axis.build_curve(fitted),
        level_names=level_names,
        is_date=not factor.is_categorical and is_date_column(variable, engine.dataset),
        group_variable=str(group_factor.inner) if group_factor else "",
        groups=_build_groups(engine, model, group_factor, axis, points) if group_factor else (),
    )


def _select_axis_variable(engine: Engine, factor: Expr) -> Expr:
    """Return the column that `factor` transforms, so that the curve shows the transform's shape."""
    expression = engine.derived_columns.resolve_expression(factor.inner)
    if factor.is_categorical or len(expression.columns) > 1 or expression.has_lag:
        return factor.inner
    return build_name(expression.columns[0])


def _is_discrete(engine: Engine, spec: ModelSpec, factor: Expr) -> bool:
    return factor.is_categorical or is_dummy(engine, spec, factor)


def _find_group_factor(engine: Engine, model: OlsModel, term: Term, variable: Expr) -> Expr | None:
    """Return a dummy or categorical factor that interacts with `variable`, preferably in `term`."""
    terms = sorted(model.spec.terms, key=lambda candidate: candidate.key != term.key)
    for candidate in filter(model.get_coefficient_indices, terms):
        for factor in _iterate_interacted_factors(engine, candidate, variable):
            if _is_discrete(engine, model.spec, factor) and len(model.frame.get_levels(factor)) > 1:
                return factor
    return None


def _iterate_interacted_factors(engine: Engine, term: Term, variable: Expr) -> Iterator[Expr]:
    """Yield the factors that multiply a function of `variable` in `term`, as in a:b or I(a*b)."""
    dependent = [factor for factor in term.factors if is_function_of(engine, factor, variable)]
    if dependent:
        yield from (factor for factor in term.factors if factor not in dependent)
    for factor in dependent:
        expression = engine.derived_columns.resolve_expression(factor.inner)
        if factor.inner != variable and expression.op == "*":
            yield from (arg for arg in expression.args if arg.op == "name" and arg != variable)


def _build_groups(
    engine: Engine, model: OlsModel, factor: Expr, axis: _Axis, points: BinnedPoints
) -> tuple[ScatterGroup, ...]:
    """Return the MAX_GROUPS largest levels of `factor`, and one group for any others."""
    frame, term = model.frame, Term((factor,))
    grouping = frame.get_grouping(term)
    indices = np.sort(np.argsort(-frame.get_group_weights(term), kind="stable")[:MAX_GROUPS])
    levels = grouping.levels[indices]
    grid = {
        axis.variable: np.tile(axis.grid, len(levels)),
        factor.inner: np.repeat(levels, len(axis.grid)),
    }
    fitted = compute_fitted_curve(engine, model, grid)
    assert fitted is not None
    shifts = compute_absorbed_shifts(model, factor)[indices, np.newaxis]
    curves: list[Curve | None] = [*map(axis.build_curve, fitted.reshape(len(levels), -1) + shifts)]
    labels = format_levels(factor, levels, engine.dataset)
    if other_count := grouping.level_count - len(levels):
        labels.append(f"{other_count:,} more")
        curves.append(None)
    group_codes = np.full(grouping.level_count, len(levels))
    group_codes[indices] = np.arange(len(levels))
    codes = map_rows(take_rows, group_codes, grouping.codes)
    y = frame.describe_values(model.spec.outcome)
    group_points = bin_rows_by_group(frame, axis.row_positions, y, codes, len(labels), points)
    return tuple(map(ScatterGroup, labels, group_points, curves, strict=True))
