"""The effect that adding or removing a term would have, for display in the variable list."""

from tui_spec.analysis.comparison.model_change import compute_model_change
from tui_spec.analysis.level_count import has_many_levels
from tui_spec.analysis.stale_restrictions import remove_stale_restrictions
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


def is_focus_previewed(spec: ModelSpec, settings: AnalysisSettings) -> bool:
    """Return whether `preview_toggle` reports the focus coefficient instead of BIC."""
    focus = settings.focus
    return bool(
        settings.purpose == "causal" and focus and spec.has_term(focus) and not focus.is_categorical
    )


def preview_toggle(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, term: Term
) -> float | None:
    """Return the common-sample change in the focus coefficient or BIC from toggling `term`.

    Return None if the fit fails, or if it adds a function of the outcome or too many levels.
    """
    try:
        if not spec.has_term(term) and (
            engine.derived_columns.is_derived_from_outcome(term, spec.outcome)
            or has_many_levels(engine, spec, term)
        ):
            return None
        toggled_spec = remove_stale_restrictions(spec.toggle_term(term))
        change = compute_model_change(engine, spec, toggled_spec, settings)
    except InputError:
        return None
    if is_focus_previewed(spec, settings):
        focus = next(filter(settings.is_focus, spec.terms))
        return change.estimate_differences.get(focus.name)
    return change.statistic_differences.get("bic")
