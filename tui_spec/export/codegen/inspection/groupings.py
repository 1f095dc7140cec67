"""Inspection of a model's fixed effects and clusters."""

from collections.abc import Hashable, Iterable
from itertools import combinations, product

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from tui_spec.data.arrays import Floats, Indices
from tui_spec.export.codegen.facts import InputFile
from tui_spec.formula.terms import Term
from tui_spec.model.design.groups import check_nesting
from tui_spec.model.estimators.ols import OlsModel


def is_int32_valued(values: Floats) -> bool:
    """Return whether every element of `values` is a 32-bit integer."""
    return bool((values % 1 == 0).all() and np.abs(values).max() < 2**31)


def find_integer_groupings(
    model: OlsModel, terms: Iterable[Term], input_file: InputFile
) -> frozenset[Hashable]:
    """Return the keys of the `terms` that are one variable with integer values in the sample."""
    return frozenset(
        term.key
        for term in terms
        if len(term.factors) == 1
        and not input_file.is_text_column(term.factors[0])
        and is_int32_valued(model.frame.get_grouping(term).levels)
    )


def has_undetected_nesting(model: OlsModel) -> bool:
    """Return whether one fixed effect of `model` is a cluster, and another is nested in one."""
    effects, clusters = model.spec.absorbed, model.spec.covariance.clusters
    cluster_keys = {cluster.key for cluster in clusters}
    other_effects = [effect for effect in effects if effect.key not in cluster_keys]
    if len(other_effects) == len(effects):
        return False
    tasks = [
        check_nesting(model.sample, *map(model.frame.get_grouping, pair))
        for pair in product(other_effects, clusters)
    ]
    return any(map(len, model.context.executor.run_tasks(tasks)))


def has_disconnected_effects(model: OlsModel) -> bool:
    """Return whether the graph of some pair of fixed effects of `model` is disconnected."""
    tasks = [
        model.sample.reduce_rows(
            _label_components,
            first.codes,
            first.level_count,
            second.codes,
            second.level_count,
            merge=_merge_components,
        )
        for first, second in combinations(model.frame.effect_groupings, 2)
    ]
    return any(np.ptp(labels) > 0 for labels in model.context.executor.run_tasks(tasks))


def _label_components(
    first_codes: Indices, first_count: int, second_codes: Indices, second_count: int
) -> Indices:
    """Return the component of each group in the bipartite graph with an edge for each row."""
    edges = (first_codes, second_codes + first_count)
    graph = coo_array((np.ones(len(first_codes)), edges), (first_count + second_count,) * 2)
    return connected_components(graph, directed=False)[1].astype(np.intp)


def _merge_components(left: Indices, right: Indices) -> Indices:
    """Join the components of `left` and `right` that share a group."""
    return _label_components(left, len(left), right, len(right))[left]
