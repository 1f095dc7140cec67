"""Resolves the `fold`, `keep` and `label` arguments of `table` against the table's models."""

from collections.abc import Mapping, Sequence

from tui_spec.api.context import parse_term_argument
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError, find_name, suggest_close_matches
from tui_spec.export.model_table import collect_terms
from tui_spec.export.service import ExportSource
from tui_spec.formula.terms import Term, find_matching_terms
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import TextArgument


def resolve_folded_terms(
    fold: TextArgument, keep: TextArgument, specs: Sequence[ModelSpec], dataset: Dataset
) -> tuple[Term, ...]:
    """Return the terms in `fold` and, if `keep` is not empty, all terms of `specs` outside it.

    Raise InputError if `fold` or `keep` has a term that is in none of `specs`.
    """
    model_terms = collect_terms(specs)
    folded_terms = _match_terms(fold, model_terms, dataset)
    if kept_keys := {term.key for term in _match_terms(keep, model_terms, dataset)}:
        folded_terms += [term for term in model_terms if term.key not in kept_keys]
    return tuple(folded_terms)


def resolve_labels(
    labels: Mapping[str, str], specs: Sequence[ModelSpec], source: ExportSource
) -> frozendict[str, str]:
    """Return `labels` keyed by the exact names of columns, terms or coefficients of `specs`.

    Raise InputError if a key matches none of those.
    """
    if not labels:
        return frozendict()
    valid_names = [*source.dataset.columns]
    for spec in specs:
        terms = (spec.outcome, *spec.absorbed, *spec.covariance.clusters, *spec.terms)
        coefficients = source.engine.get_estimates(spec, source.settings).coefficients
        valid_names += [*map(str, terms), *(coefficient.term for coefficient in coefficients)]
    resolved_labels = {}
    for name, label in labels.items():
        if not (exact_name := find_name(name, set(valid_names))):
            hint = suggest_close_matches(name, valid_names)
            raise InputError(f"There is no column or term {name} to label.{hint}")
        resolved_labels[exact_name] = label
    return frozendict(resolved_labels)


def _match_terms(
    argument: TextArgument, model_terms: Sequence[Term], dataset: Dataset
) -> list[Term]:
    """Return the `model_terms` in `argument`. Without an exact match, `g` matches any `C(g)`."""
    matched_terms = []
    for requested in parse_term_argument(argument, dataset):
        if not (matches := find_matching_terms(requested, model_terms)):
            hint = suggest_close_matches(requested.name, map(str, model_terms))
            raise InputError(f"{requested} is not a term of any of the models.{hint}")
        matched_terms += matches
    return matched_terms
