"""Descriptions of a model specification, and of the difference between two."""

from collections.abc import Sequence

from tui_spec.formula.terms import Term
from tui_spec.model.spec.covariance_spec import CovarianceSpec
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.numbers import MINUS, format_count
from tui_spec.text.phrases import format_list
from tui_spec.text.sentences import join_sentences, style_name


def describe_spec(spec: ModelSpec) -> str:
    """Return the formula of `spec` and every option that is not the default, on one line."""
    covariance = (
        [] if spec.covariance == CovarianceSpec() else [describe_covariance_spec(spec.covariance)]
    )
    options = [*covariance, *describe_spec_options(spec), *describe_sample_constraints(spec)]
    return " · ".join([spec.formula, *options])


def describe_covariance_spec(covariance: CovarianceSpec) -> str:
    """Return the display name of `covariance`, for a model that may not have been fitted."""
    if covariance.is_classical:
        return "conventional SE"
    if covariance.clusters:
        return f"SE clustered by {format_list(covariance.clusters)}"
    if covariance.needs_time:
        lags = "" if covariance.lags is None else f" ({format_count(covariance.lags, 'lag')})"
        return f"Newey–West SE{lags}"
    return f"robust SE ({covariance.kind.upper()})"


def describe_spec_options(spec: ModelSpec, time_step: str | None = None) -> list[str]:
    """Return phrases for the filter, weights, time, panel and restrictions that `spec` sets."""
    time_spec = spec.time_spec
    step = f" (step {time_step})" if time_step else ""
    options = {
        f"where {spec.where}": spec.where,
        f"weighted by {spec.weights}": spec.weights,
        f"time {time_spec.time}{step}": time_spec.time,
        f"panel {time_spec.panel}": time_spec.panel,
        f"imposing {_format_restrictions(spec)}": spec.restrictions,
    }
    return [phrase for phrase, value in options.items() if value]


def describe_sample_constraints(spec: ModelSpec) -> list[str]:
    """Return phrases for the excluded rows and the sample constraint of `spec`, if it has them."""
    phrases = []
    if spec.excluded_rows:
        phrases.append(f"{format_count(len(spec.excluded_rows), 'observation')} excluded")
    if spec.sample_constraint:
        phrases.append("on a locked sample")
    return phrases


def describe_spec_change(before: ModelSpec, after: ModelSpec) -> str:
    """Return the edits from `before` to `after`.

    Return `describe_spec(after)` instead if that is shorter or the outcome changed.
    """
    if before.outcome != after.outcome:
        return describe_spec(after)
    term_edits = []
    for suffix, old_terms, new_terms in (
        ("", before.terms, after.terms),
        (" FE", before.absorbed, after.absorbed),
    ):
        added, removed = (
            _subtract_terms(new_terms, old_terms),
            _subtract_terms(old_terms, new_terms),
        )
        term_edits += [f"+ {term.label}{suffix}" for term in added]
        term_edits += [f"{MINUS} {term.label}{suffix}" for term in removed]
    time_fields = " ".join(filter(None, vars(after.time_spec).values()))
    phrases_by_field = {
        "intercept": f"{'+' if after.intercept else MINUS} intercept",
        "covariance": describe_covariance_spec(after.covariance),
        "where": f"where {after.where}" if after.where else "no filter",
        "weights": f"weights {after.weights}" if after.weights else "no weights",
        "excluded_rows": f"{len(after.excluded_rows):,} excluded",
        "sample_constraint": "sample locked" if after.sample_constraint else "sample unlocked",
        "time_spec": f"time {time_fields}" if after.time_spec.time else "no time",
        "restrictions": _format_restrictions(after) or "no restrictions",
    }
    option_edits = [
        phrase
        for field_name, phrase in phrases_by_field.items()
        if getattr(before, field_name) != getattr(after, field_name)
    ]
    edits = ", ".join(filter(None, [" ".join(term_edits), *option_edits]))
    return min(edits, describe_spec(after), key=len)


def describe_term_changes(before: ModelSpec, after: ModelSpec) -> str:
    """Return a phrase such as `adding female`; empty if `before` and `after` share all terms."""
    changes = {
        "adding ": _list_extra_terms(after, before),
        "removing ": _list_extra_terms(before, after),
    }
    phrases = (verb + format_list(names, 3) for verb, names in changes.items() if names)
    return join_sentences(phrases, " and ")


def _format_restrictions(spec: ModelSpec) -> str:
    return ", ".join(map(str, spec.restrictions))


def _subtract_terms(terms: Sequence[Term], excluded_terms: Sequence[Term]) -> list[Term]:
    excluded_keys = {term.key for term in excluded_terms}
    return [term for term in terms if term.key not in excluded_keys]


def _list_extra_terms(spec: ModelSpec, baseline: ModelSpec) -> list[str]:
    """Return the names of the intercept, terms and fixed effects in `spec` but not `baseline`."""
    return [
        *(["the intercept"] if spec.intercept and not baseline.intercept else []),
        *(style_name(term) for term in spec.terms if not baseline.has_term(term)),
        *(
            style_name(effect) + " fixed effects"
            for effect in spec.absorbed
            if effect not in baseline.absorbed
        ),
    ]
