"""Binds the text of restrictions to a model, which gives `b1`, `b2`, ... their meaning."""

from dataclasses import replace
from functools import partial
from typing import Unpack

from tui_spec.analysis.hypotheses import JointTest, run_joint_test
from tui_spec.formula.grammar import FormulaError, annotate_error_position
from tui_spec.formula.restrictions import (
    CoefficientReference,
    parse_hypothesis,
    parse_restrictions,
)
from tui_spec.model.design.restrictions import (
    RestrictionError,
    find_coefficient_indices,
    find_numbered_coefficient,
    number_coefficients,
)
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec, build_spec
from tui_spec.model.spec.options import SpecOptions, flatten_texts
from tui_spec.model.spec.settings import AnalysisSettings


def build_restricted_spec(
    engine: Engine, formula: str, **options: Unpack[SpecOptions]
) -> ModelSpec:
    """Return and raise as `build_spec` does, with numbered coefficients replaced by their names."""
    texts = flatten_texts(options.pop("restrict", ()))
    spec = build_spec(engine.dataset, formula, **options)

    def resolve_number(number: int) -> CoefficientReference:
        return find_numbered_coefficient(number, engine.get_current_model(spec).design)

    restrictions = tuple(
        restriction
        for text in texts
        for restriction in parse_restrictions(text, engine.dataset, resolve_number)
    )
    return replace(spec, restrictions=restrictions)


def list_numbered_coefficients(engine: Engine, spec: ModelSpec) -> dict[str, str]:
    """Return names by label, as in `{"b2": "educ"}`, without labels that are column names."""
    column_names = set(map(str.casefold, engine.dataset.columns))
    return {
        label: ":".join(reference)
        for number, reference in number_coefficients(engine.get_model(spec).design).items()
        if (label := f"b{number}") not in column_names
    }


def run_hypothesis_test(
    engine: Engine, spec: ModelSpec, settings: AnalysisSettings, *texts: str
) -> JointTest:
    """Return the one test of all the restrictions in `texts`, or raise InputError.

    An error that is due to one token or restriction is a FormulaError with its position.
    """
    design = engine.get_current_model(spec).design
    resolve_number = partial(find_numbered_coefficient, design=design)
    validate_reference = partial(find_coefficient_indices, design=design)
    hypotheses = [
        parse_hypothesis(text, engine.dataset, resolve_number, validate_reference) for text in texts
    ]
    restrictions = [restriction for parsed in hypotheses for restriction in parsed.restrictions]
    try:
        result = run_joint_test(engine, spec, settings, restrictions)
    except RestrictionError as error:
        for text, parsed in zip(texts, hypotheses, strict=True):
            if error.restriction in parsed.restrictions:
                position = parsed.positions[parsed.restrictions.index(error.restriction)]
                with annotate_error_position(text):
                    raise FormulaError(str(error), position) from None
        raise
    numbered_coefficients = {
        label: name for parsed in hypotheses for label, name in parsed.numbered_coefficients.items()
    }
    return replace(result, numbered_coefficients=numbered_coefficients)
