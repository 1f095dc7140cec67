"""Queries that combine engine calls for the explorer. Each takes the engine first."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from tui_spec.analysis.advice.rules import collect_findings
from tui_spec.analysis.comparison.model_change import ModelChange, compute_model_change
from tui_spec.analysis.comparison.model_comparison import Comparison, compare_models
from tui_spec.analysis.hypotheses import add_unrestricted_estimates
from tui_spec.analysis.interpretation import interpret_term
from tui_spec.analysis.level_count import has_many_levels
from tui_spec.analysis.plot_data.residuals import AddedVariablePlotData, ResidualPlotData
from tui_spec.analysis.plot_data.scatter import ScatterPlotData
from tui_spec.analysis.prediction.new_rows import parse_points
from tui_spec.formula.restrictions import CoefficientReference, build_reference
from tui_spec.formula.terms import Term
from tui_spec.model.design.restrictions import find_coefficient_indices
from tui_spec.model.diagnostics.functional_form import run_quadratic_reset_test
from tui_spec.model.diagnostics.heteroskedasticity import run_white_test
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates, Fit, HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.advice import describe_findings
from tui_spec.presentation.interpretation import describe_interpretation


@dataclass(frozen=True)
class ModelUpdate:
    """A model's estimates, and their change from the model that was displayed before it."""

    estimates: Estimates
    change: ModelChange


def is_plot_data(value: object) -> bool:
    """Return whether the query result `value` holds binned points."""
    return isinstance(value, AddedVariablePlotData | ResidualPlotData | ScatterPlotData)


def compute_model_update(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, previous: ModelSpec | None
) -> ModelUpdate:
    """Return the estimates of `spec` and their change from `previous`."""
    estimates = engine.get_estimates(spec, settings)
    return ModelUpdate(estimates, compute_model_change(engine, previous, spec, settings))


def fit_toggled_model(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, term: Term
) -> None:
    """Fill the engine's caches for `spec` with `term` toggled, unless `term` has many levels."""
    if not has_many_levels(engine, spec, term):
        engine.get_fit(spec.toggle_term(term), settings)


def compute_advice(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, previous: ModelSpec | None
) -> list[str]:
    """Return the advice on `spec`, most important first."""
    fit = engine.get_fit(spec, settings)
    return describe_findings(collect_findings(engine, fit, settings, previous))


def compute_interpretation(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, term: Term
) -> list[str]:
    """Return the sentences that interpret the coefficients of `term`, the main one first."""
    return describe_interpretation(interpret_term(engine, spec, settings, term))


def compare_in_sample(
    engine: Engine, specs: tuple[ModelSpec, ...], settings: AnalysisSettings
) -> Comparison:
    """Return the comparison of `specs` without the slower out-of-sample errors."""
    return compare_models(engine, specs, settings, out_of_sample=False)


def fit_with_unrestricted(engine: Engine, spec: ModelSpec, settings: AnalysisSettings) -> Fit:
    """Return the fit of `spec`, with the unrestricted estimates if they exist."""
    return add_unrestricted_estimates(engine, engine.get_fit(spec, settings), settings)


def compute_quadratic_reset(engine: Engine, spec: ModelSpec) -> HypothesisTest | NotApplicable:
    """Return RESET with the squared fitted values alone."""
    return run_quadratic_reset_test(engine.get_ols_model(spec))


def compute_white_test(engine: Engine, spec: ModelSpec) -> HypothesisTest | NotApplicable:
    """Return White's test of heteroskedasticity."""
    return run_white_test(engine.get_ols_model(spec))


def list_coefficient_references(
    engine: Engine, spec: ModelSpec, term: Term
) -> list[CoefficientReference]:
    """Return a reference to each coefficient of `term` in `spec`."""
    model = engine.get_model(spec)
    indices = find_coefficient_indices(build_reference(term), model.design)
    return [model.regressors[index].reference for index in indices]


def bind_to_dataset[T](
    engine: Engine, function: Callable[..., T], source: Hashable, *arguments: Hashable
) -> T:
    """Return `function(source, dataset, *arguments)`. Binding a name parses its column."""
    return function(source, engine.dataset, *arguments)


def validate_input_value(engine: Engine, name: str, text: str) -> None:
    """Raise InputError if `text` is not a value that the variable `name` can take."""
    parse_points([{name: text}], engine.dataset)


def describe_read_report(engine: Engine) -> list[tuple[str, str]]:
    """Return a heading and a value for each fact about how the file was read."""
    report = engine.dataset.read_report
    return report.build_display_rows() if report else []
