"""The `search` and `curve` functions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Unpack

from tui_spec.analysis.search.best_subsets import BestSubsetsResult, SearchCriterion, SubsetSearch
from tui_spec.analysis.search.candidates import ProgressCallback
from tui_spec.analysis.search.specification_curve import (
    SpecificationCurve,
    compute_specification_curve,
)
from tui_spec.api.context import open_context, parse_term_argument
from tui_spec.api.options import AnalysisOptions, DataInput
from tui_spec.formula.restrictions import parse_reference


def search(
    data: DataInput,
    formula: str,
    *,
    by: SearchCriterion = "bic",
    keep: str | Sequence[str] = (),
    top: int = 10,
    progress: ProgressCallback = lambda _: None,
    **options: Unpack[AnalysisOptions],
) -> BestSubsetsResult:
    """Return the `top` subsets of the terms of `formula` that include `keep`, ranked by `by`.

    The search is exact. After Ctrl+C it returns the best subsets so far, with `is_exact` false.
    `progress` is called with the completed fraction. Raise InputError for invalid input.
    """
    with open_context(data, options) as context:
        required_terms = parse_term_argument(keep, context.dataset)
        subset_search = SubsetSearch(
            context.engine, context.parse_spec(formula), required_terms, context.settings, by, top
        )
        with suppress(KeyboardInterrupt):
            subset_search.run(progress)
        return subset_search.build_result()


def curve(
    data: DataInput,
    formula: str,
    *,
    focus: str,
    keep: str | Sequence[str] = (),
    sample: int | None = None,
    seed: int = 0,
    progress: ProgressCallback = lambda _: None,
    **options: Unpack[AnalysisOptions],
) -> SpecificationCurve:
    """Return the `focus` coefficient for every subset of the other terms that includes `keep`.

    With `sample`, or if there are too many subsets, a random sample is drawn using `seed`.
    `progress` is called with the completed fraction. Raise InputError for invalid input.
    """
    with open_context(data, options) as context:
        return compute_specification_curve(
            context.engine,
            context.parse_spec(formula),
            parse_reference(focus, context.dataset),
            parse_term_argument(keep, context.dataset),
            context.settings,
            sample_size=sample,
            seed=seed,
            progress=progress,
        )
