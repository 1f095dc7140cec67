"""The `test` and `explain` functions."""

from collections.abc import Sequence
from typing import Unpack

from tui_spec.analysis.bias.coefficient_changes import match_coefficients, select_leading_change
from tui_spec.analysis.bias.explanation import Explanation, explain_coefficient_change
from tui_spec.analysis.bias.nesting import is_removal
from tui_spec.analysis.hypotheses import JointTest
from tui_spec.analysis.restriction_input import run_hypothesis_test
from tui_spec.api.context import open_context
from tui_spec.api.options import AnalysisOptions, DataInput
from tui_spec.errors import InputError
from tui_spec.formula.restrictions import parse_reference
from tui_spec.model.design.restrictions import find_coefficient_indices
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import flatten_texts


def test(
    data: DataInput,
    formula: str,
    *restrictions: str | Sequence[str],
    **options: Unpack[AnalysisOptions],
) -> JointTest:
    """Return the joint test of linear `restrictions`, such as `"a + b = 1"`, using `se`.

    A term alone restricts all its coefficients to zero. `b1` is the intercept and `b2` the first
    slope. A single inequality gives a one-sided t test: `"a > 0"` states H1, and `"a <= 0"` states
    H0 of the same test. Raise InputError for invalid input.
    """
    with open_context(data, options) as context:
        spec, texts = context.parse_spec(formula), flatten_texts(*restrictions)
        return run_hypothesis_test(context.engine, spec, context.settings, *texts)


# Stops pytest from collecting the function in a user's test module that imports it.
test.__test__ = False  # type: ignore[attr-defined]


def explain(
    data: DataInput,
    short: str,
    long: str,
    focus: str | None = None,
    **options: Unpack[AnalysisOptions],
) -> Explanation:
    """Return the change in the `focus` coefficient, decomposed over the terms that `long` adds.

    `focus` defaults to the coefficient with the largest change in standard errors. Raise
    InputError if `long` is nested in `short` or the two have no coefficient in common.
    """
    with open_context(data, options) as context:
        short_spec, long_spec = context.parse_spec(short), context.parse_spec(long)
        if is_removal(short_spec, long_spec):
            raise InputError(
                "The long model is nested in the short model. "
                "Specify the model with fewer terms first."
            )
        engine, settings = context.engine, context.settings
        changes = match_coefficients(
            engine.get_estimates(short_spec, settings), engine.get_estimates(long_spec, settings)
        )
        if focus is not None:
            _resolve_focus(engine, short_spec, "short", focus)
            name = _resolve_focus(engine, long_spec, "long", focus)
            changes = [change for change in changes if change.after.term == name]
        if (leading_change := select_leading_change(changes, settings)) is None:
            raise InputError("The two models have no coefficient in common.")
        return explain_coefficient_change(engine, short_spec, long_spec, settings, leading_change)


def _resolve_focus(engine: Engine, spec: ModelSpec, model_label: str, focus: str) -> str:
    """Return the name of the coefficient `focus`. Raise InputError unless `spec` has just one."""
    model, reference = engine.get_model(spec), parse_reference(focus, engine.dataset)
    try:
        indices = find_coefficient_indices(reference, model.design)
    except InputError as error:
        raise InputError(f"In the {model_label} model: {error}") from None
    names = [model.regressors[index].name for index in indices]
    if len(names) > 1:
        raise InputError(f"{focus} has {len(names)} coefficients. Name one, such as {names[0]}.")
    return names[0]
