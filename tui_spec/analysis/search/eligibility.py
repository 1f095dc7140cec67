"""The default candidates of a search, and the terms that it must keep."""

from collections.abc import Iterable

from tui_spec.analysis.level_count import has_many_levels
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term, deduplicate_terms, parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings


def get_protected_terms(settings: AnalysisSettings) -> tuple[Term, ...]:
    """Return the focus and the marked controls if the purpose in `settings` is causal, else ()."""
    if settings.purpose != "causal":
        return ()
    controls = [term for term, role in settings.roles if role != "downstream"]
    return deduplicate_terms(filter(None, (settings.focus, *controls)))


def select_eligible_terms(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, items: Iterable[str | Term]
) -> list[Term]:
    """Return the terms among `items` (terms or column names) that are plausible regressors.

    This excludes mediators under a causal purpose, the columns that `spec` uses for fixed effects,
    clusters, panel units or weights, functions of the outcome, and terms with many levels.
    """
    groupings = (*spec.absorbed, *spec.covariance.clusters)
    reserved_columns = {column for term in groupings for column in term.columns}
    reserved_columns.add(spec.time_spec.panel)
    reserved_columns.update(spec.weights.columns if spec.weights else ())
    eligible_terms = []
    for item in items:
        try:
            term = parse_term(item, engine.dataset) if isinstance(item, str) else item
        except InputError:  # the column is unreadable
            continue
        is_mediator = settings.purpose == "causal" and settings.get_role(term) == "downstream"
        if not (
            is_mediator
            or reserved_columns.issuperset(term.columns)
            or engine.derived_columns.is_derived_from_outcome(term, spec.outcome)
            or has_many_levels(engine, spec, term)
        ):
            eligible_terms.append(term)
    return eligible_terms
