"""The editors that turn a line of text into a model: the formula's and the filter's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from tui_spec.controller.controller import Controller
from tui_spec.controller.queries import bind_to_dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import FUNCTIONS
from tui_spec.formula.expression import build_name, quote_name
from tui_spec.formula.terms import parse_filter, parse_formula
from tui_spec.model.design.contrasts import TooManyLevelsError
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.model.fixed_effects import offer_fixed_effects
from tui_spec.tui.features.model.time_settings import require_time_column

_FORMULA_HINT = (
    "Example: log(y) ~ x + x^2 + a*b + C(group) + lag(x) | firm + year",
    "C(...) makes dummy variables, and fixed effects follow the |.",
    "Arithmetic goes in I(...), and a name with spaces in `backticks`.",
)
_FILTER_HINT = (
    'Example: age >= 25 and region in ["North", "West"] and not missing(income)',
    build_sentence(t"{'tab':key} completes a name. An empty line uses every observation."),
)


def open_spec_editor(
    context: ViewContext,
    title: str,
    initial_text: str,
    hint: Sequence[str],
    parse_spec: Callable[[str], ModelSpec],
    apply_spec: Callable[[ModelSpec], object],
) -> None:
    """Open an editor that passes `parse_spec(text)` to `apply_spec`, and shows their errors.

    A lag without a time variable, or a term with too many levels, opens a menu that resolves it.
    """

    def submit(text: str) -> None:
        spec = parse_spec(text)
        if _has_lag(spec) and not spec.time_spec.time:
            require_time_column(context, partial(prompt.resubmit_text, context, text))
            raise InputError("A lag or a difference needs a time variable.")
        try:
            apply_spec(spec)
        except TooManyLevelsError as error:
            if error.term.is_absorbable and spec.formula != context.controller.spec.formula:
                offer_fixed_effects(context, spec, error.term, error.level_count, resubmit_formula)
            raise

    def resubmit_formula(spec: ModelSpec) -> None:
        prompt.resubmit_text(context, spec.formula)

    vocabulary = _list_vocabulary(context.controller)
    prompt = Prompt(title, initial_text, submit, vocabulary=vocabulary, hint=hint)
    context.open_dialog(prompt)


def _has_lag(spec: ModelSpec) -> bool:
    expressions = (*spec.required_expressions, spec.where)
    return any(expression and expression.has_lag for expression in expressions)


def _list_vocabulary(controller: Controller) -> list[str]:
    entry = controller.dataset.catalog_entry
    return [
        *map(quote_name, controller.column_names),
        *(entry.aliases if entry else ()),
        *(f"{name}(" for name in FUNCTIONS),
    ]


def open_formula_editor(context: ViewContext) -> None:
    """Edit the outcome, the regressors and the fixed effects."""
    controller = context.controller

    def parse_spec(text: str) -> ModelSpec:
        spec = controller.spec
        effects = (factor for term in spec.absorbed for factor in term.factors)
        groupings = build_name(spec.time_spec.time), *effects
        formula = controller.request_result(bind_to_dataset, parse_formula, text, groupings)
        return spec.with_formula(formula)

    text = controller.spec.formula
    open_spec_editor(context, "Formula", text, _FORMULA_HINT, parse_spec, controller.apply_formula)


def open_filter_editor(context: ViewContext) -> None:
    """Edit the condition that selects the observations."""
    controller = context.controller

    def parse_spec(text: str) -> ModelSpec:
        condition = controller.request_result(bind_to_dataset, parse_filter, text) if text else None
        return replace(controller.spec, where=condition)

    title, text = "Filter: use the observations where", str(controller.spec.where or "")
    open_spec_editor(context, title, text, _FILTER_HINT, parse_spec, controller.apply_spec)
