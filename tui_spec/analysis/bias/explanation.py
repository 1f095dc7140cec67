"""The result of `tui-spec explain`: a coefficient's difference between two models."""

from dataclasses import dataclass

from tui_spec.analysis.bias.coefficient_changes import (
    CoefficientChange,
    match_coefficients,
    select_leading_change,
)
from tui_spec.analysis.bias.decomposition import (
    Contribution,
    Decomposition,
    StandardErrorRatio,
    compute_sample_contribution,
    compute_std_error_ratio,
    decompose_bias,
)
from tui_spec.analysis.bias.nesting import is_removal
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.results import NotApplicable, Result, declare_internal_field
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


@dataclass(frozen=True, repr=False, kw_only=True)
class Explanation(Result):
    """A coefficient's difference between two models, decomposed if the models are nested."""

    data: str
    short_formula: str
    long_formula: str
    errors: str
    focus: str
    short: float
    short_on_common_rows: float | None
    long_on_common_rows: float | None
    long: float
    difference: float  # short − long
    share_of_long: float | None
    due_to_rows: float | None
    contributions: tuple[Contribution, ...] | NotApplicable
    short_std_error: float | None
    long_std_error: float | None
    cost: StandardErrorRatio | None
    nobs_short: int
    nobs_long: int
    nobs_common: int | None
    short_errors: str = declare_internal_field()  # the display label of `errors`
    specs: tuple[ModelSpec, ModelSpec] = declare_internal_field()
    source: Term | None = declare_internal_field()


def explain_coefficient_change(
    engine: Engine,
    short: ModelSpec,
    long: ModelSpec,
    settings: AnalysisSettings,
    change: CoefficientChange,
) -> Explanation:
    """Return the explanation of `change`, a coefficient's change from `short` to `long`."""
    short_estimates = engine.get_estimates(short, settings)
    long_estimates = engine.get_estimates(long, settings)
    before, after = change.before, change.after
    result = decompose_bias(engine, short, long, before.term)
    decomposition = result if isinstance(result, Decomposition) else None
    std_error_ratio = sample_contribution = None
    if decomposition:
        sample_contribution = compute_sample_contribution(
            decomposition, change, short_estimates, long_estimates
        )
        if decomposition.contributions:
            std_error_ratio = compute_std_error_ratio(engine, short, long, before.term)
    return Explanation(
        data=engine.dataset.name,
        short_formula=short.formula,
        long_formula=long.formula,
        errors=long_estimates.errors,
        focus=after.term,
        short=before.estimate,
        short_on_common_rows=decomposition.short_on_common_rows if decomposition else None,
        long_on_common_rows=decomposition.long_on_common_rows if decomposition else None,
        long=after.estimate,
        difference=-change.difference,
        share_of_long=-change.difference / after.estimate if after.estimate else None,
        due_to_rows=sample_contribution,
        contributions=result.contributions if isinstance(result, Decomposition) else result,
        short_std_error=before.std_error,
        long_std_error=after.std_error,
        cost=std_error_ratio,
        nobs_short=short_estimates.nobs,
        nobs_long=long_estimates.nobs,
        nobs_common=decomposition.nobs_common if decomposition else None,
        short_errors=long_estimates.short_errors,
        specs=(short, long),
        source=after.source,
    )


def explain_model_pair(
    engine: Engine,
    before: ModelSpec,
    after: ModelSpec,
    settings: AnalysisSettings,
    coefficient_name: str = "",
) -> tuple[Explanation | None, tuple[CoefficientChange, ...]]:
    """Return one coefficient's explanation, and all changes from the short to the long model.

    Either of `before` and `after` may be the short model. The coefficient is `coefficient_name`
    if both have it, or else the leading change. The explanation is None if they share none.
    """
    short, long = (after, before) if is_removal(before, after) else (before, after)
    changes = tuple(
        match_coefficients(
            engine.get_estimates(short, settings), engine.get_estimates(long, settings)
        )
    )
    requested = [change for change in changes if change.after.term == coefficient_name]
    if (selected := select_leading_change(requested or changes, settings)) is None:
        return None, changes
    return explain_coefficient_change(engine, short, long, settings, selected), changes
