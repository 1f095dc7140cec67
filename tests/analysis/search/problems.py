"""Seeded search problems with collinear and categorical terms, and a brute-force reference."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec, restrict_to_common_sample
from tui_spec.readers.loading import load_dataset

TERM_SETS = {
    "continuous": ["a", "b", "log(w)", "incomplete"],
    "categorical": ["g", "C(h)", "a"],
    "interactions": ["g", "C(h)", "g:C(h)", "b", "g:b"],
    "functions of the focus": ["g:x", "C(h):g:x", "x^2", "g"],
    "collinear": ["a", "b", "total", "copy", "one"],
    "collinear with the focus": ["a", "rest", "b"],
    "dummy trap": ["d0", "d1", "d2", "C(h)"],
    "single precision": ["log(w)", "lw32", "a"],
    "powers": ["year", "year^2", "year^3", "C(year)"],
    "nearly collinear": ["a", "near", "nearer", "b"],
}


def make_edge_case_data(seed, row_count=120):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(row_count, 4)), columns=["x", "a", "b", "incomplete"])
    data["x"] += 0.5 * data.a - 0.3 * data.b
    data["g"], data["h"] = rng.choice(["p", "q", "r"], row_count), rng.integers(3, size=row_count)
    data["w"] = rng.uniform(0.5, 3, row_count)
    data["firm"], data["year"] = np.divmod(rng.permutation(row_count), 6)
    data["year"] += 2000
    data["y"] = data[["x", "a", "b", "h"]] @ rng.normal(scale=0.25, size=4)
    data["y"] += 0.4 * (data.g == "q") * (1 + data.b) + rng.normal(size=row_count) * data.w**0.5
    data["total"], data["copy"], data["one"] = data.a + data.b, 2 * data.a, 1.0
    data["rest"] = data.x - data.a
    data["near"] = data.a + 1e-4 * rng.normal(size=row_count)
    data["nearer"] = data.a + 1e-5 * rng.normal(size=row_count)
    data["lw32"] = np.log(data.w).astype(np.float32).astype(float)
    for level in range(3):
        data[f"d{level}"] = 1.0 * (data.h == level)
    data.loc[rng.random(row_count) < 0.1, "incomplete"] = np.nan
    return data


def build_problem(seed, term_set, row_count=120, **options):
    """Return an engine, a spec whose first term is x, and random terms to keep."""
    rng = np.random.default_rng([seed, list(TERM_SETS).index(term_set)])
    terms = " + ".join(["x", *rng.permutation(TERM_SETS[term_set])])
    formula = ["y ~ {}", "y ~ 0 + {}", "y ~ {} | firm"][seed % 3].format(terms)
    options.setdefault("weights", "w" if rng.random() < 0.5 else None)
    dataset = load_dataset(make_edge_case_data(seed, row_count))
    spec = build_spec(dataset, formula, **options)
    return Engine(dataset), spec, [term for term in spec.terms[1:] if rng.random() < 0.2]


def fit_all_subsets(engine, spec, keep):
    """Return the engine's estimates for every subset that contains `keep`, keyed by terms."""
    (common_spec,) = restrict_to_common_sample([spec])
    candidates = [term for term in spec.terms if term not in keep]
    subsets = [
        tuple(term for term in spec.terms if term in keep or term in selected)
        for size in range(len(candidates) + 1)
        for selected in combinations(candidates, size)
    ]
    return {
        terms: engine.get_estimates(replace(common_spec, terms=terms))
        for terms in subsets
        if terms or spec.intercept
    }
