"""The table that maps each result class to the builders of its document and its records."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tui_spec.presentation.document import Document, Records
from tui_spec.presentation.plain_text import render_text
lazy from tui_spec.presentation.bias import build_explanation_document, build_explanation_records
lazy from tui_spec.presentation.fit import build_fit_document, build_fit_records
lazy from tui_spec.presentation.hypotheses import (
    build_joint_test_document,
    build_joint_test_records,
    build_restricted_fit_document,
    build_restricted_fit_records,
)
lazy from tui_spec.presentation.prediction import (
    build_prediction_document,
    build_prediction_records,
)
lazy from tui_spec.presentation.regression_table import (
    build_model_table_document,
    build_model_table_records,
    build_regression_document,
    build_regression_records,
)
lazy from tui_spec.presentation.search import (
    build_best_subsets_document,
    build_best_subsets_records,
    build_curve_document,
    build_curve_records,
)


class _Presenter(NamedTuple):
    build_document: Callable[[Any], Document]
    build_records: Callable[[Any], Records]


# Keys are class names and values are factories, so that printing one kind of result does not
# import the analysis modules of the others.
_PRESENTERS: dict[str, Callable[[], _Presenter]] = {
    "Fit": lambda: _Presenter(build_fit_document, build_fit_records),
    "RestrictedFit": lambda: _Presenter(
        build_restricted_fit_document, build_restricted_fit_records
    ),
    "JointTest": lambda: _Presenter(build_joint_test_document, build_joint_test_records),
    "Explanation": lambda: _Presenter(build_explanation_document, build_explanation_records),
    "Comparison": lambda: _Presenter(build_regression_document, build_regression_records),
    "ModelTable": lambda: _Presenter(build_model_table_document, build_model_table_records),
    "PredictionResult": lambda: _Presenter(build_prediction_document, build_prediction_records),
    "BestSubsetsResult": lambda: _Presenter(
        build_best_subsets_document, build_best_subsets_records
    ),
    "SpecificationCurve": lambda: _Presenter(build_curve_document, build_curve_records),
}


def build_document(result: object) -> Document:
    """Return `result` as a document. Raise TypeError if its class has no presenter."""
    return _get_presenter(result).build_document(result)


def build_records(result: object) -> Records:
    """Return the main table of `result` at full precision. Raise TypeError as `build_document`."""
    return _get_presenter(result).build_records(result)


def format_result(result: object) -> str:
    """Return `result` as its command prints it, or the default `repr` if it has no presenter."""
    if _find_presenter(result) is None:
        return object.__repr__(result)
    return render_text(build_document(result))


def _find_presenter(result: object) -> _Presenter | None:
    """Return the presenter of the class of `result`, or else of its nearest base class."""
    for result_class in type(result).__mro__:
        if create_presenter := _PRESENTERS.get(result_class.__name__):
            return create_presenter()
    return None


def _get_presenter(result: object) -> _Presenter:
    if (presenter := _find_presenter(result)) is None:
        raise TypeError(f"No presenter is declared for result type {type(result).__name__}.")
    return presenter
