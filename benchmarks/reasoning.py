"""Times the advice and each explanatory view after a toggle, against one statsmodels fit."""

from collections import defaultdict
from functools import partial
from typing import Any

import statsmodels.api as sm
from workloads import (
    MODEL_COLUMNS,
    UNUSED_COLUMNS,
    Timing,
    build_formula,
    make_complete_data,
    make_incomplete_data,
    make_panel_data,
    measure_seconds,
    print_speedup,
)

from tui_spec.analysis.advice.rules import collect_findings
from tui_spec.analysis.bias.explanation import explain_model_pair
from tui_spec.analysis.collinearity import analyze_collinearity
from tui_spec.analysis.hypotheses import run_joint_test
from tui_spec.analysis.interpretation import interpret_term
from tui_spec.analysis.robustness.confounding import compute_confounder_sensitivity
from tui_spec.formula.restrictions import Restriction
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.advice import describe_findings
from tui_spec.presentation.interpretation import describe_interpretation
from tui_spec.readers.loading import load_dataset
from tui_spec.runtime import limit_blas_threads

TOGGLE_COUNT = 7
WORKLOADS = {
    "plain": (make_complete_data, (), "classical"),
    "holes, HC1": (make_incomplete_data, (), "hc1"),
    "two effects, clustered": (make_panel_data, ("firm", "year"), "cluster:firm"),
}


def measure_statsmodels_fit() -> Timing:
    """Return the timing of one statsmodels fit on the complete data."""
    data = make_complete_data()
    regressors = sm.add_constant(data[list(MODEL_COLUMNS)])
    return Timing.from_samples(
        measure_seconds(lambda: sm.OLS(data["y"], regressors).fit()) for _ in range(3)
    )


def compute_advice(*arguments: Any) -> object:
    """Return the sentences for `collect_findings(*arguments)`."""
    return describe_findings(collect_findings(*arguments))


def compute_interpretation(*arguments: Any) -> object:
    """Return the sentences for `interpret_term(*arguments)`."""
    return describe_interpretation(interpret_term(*arguments))


def measure_views(engine: Engine, absorbed: tuple[str, ...], se: str) -> dict[str, Timing]:
    """Return the timing of each view's computation after a term is added, by view name."""
    base_spec = build_spec(engine.dataset, build_formula(absorbed=absorbed), se=se)
    settings = AnalysisSettings()
    engine.get_fit(base_spec)
    samples = defaultdict(list)
    for name in UNUSED_COLUMNS[:TOGGLE_COUNT]:
        spec = base_spec.toggle_term(parse_term(name, engine.dataset))
        exclusions = [Restriction.build_exclusion(term) for term in spec.terms[:3]]
        computations = {
            "advice": partial(compute_advice, engine, engine.get_fit(spec), settings, base_spec),
            "reading": partial(compute_interpretation, engine, spec, settings, spec.terms[-1]),
            "why": partial(explain_model_pair, engine, base_spec, spec, settings),
            "robustness": partial(compute_confounder_sensitivity, engine, spec, settings, name),
            "collinearity": partial(analyze_collinearity, engine, spec, settings),
            "joint test": partial(run_joint_test, engine, spec, settings, exclusions),
        }
        for view, computation in computations.items():
            samples[view].append(measure_seconds(computation))
    return {view: Timing.from_samples(seconds) for view, seconds in samples.items()}


def main() -> None:
    """Print the speedup of each view on each of `WORKLOADS`."""
    baseline = measure_statsmodels_fit()
    for workload, (make_data, absorbed, se) in WORKLOADS.items():
        with limit_blas_threads():
            timings = measure_views(Engine(load_dataset(make_data())), absorbed, se)
        for view, timing in timings.items():
            print_speedup(f"{view} ({workload}) against a statsmodels fit", timing, baseline, 1)


if __name__ == "__main__":
    main()
