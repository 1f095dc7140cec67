"""The document and records of a set of predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

from tui_spec.analysis.prediction.predict import (
    Prediction,
    PredictionResult,
    RetransformedPrediction,
)
from tui_spec.model.results import NotApplicable
from tui_spec.presentation.document import Document, DocumentTable, Records, build_paragraphs
from tui_spec.presentation.fit import build_fit_heading
from tui_spec.presentation.statistics import to_number
from tui_spec.text.numbers import FULL_DIGITS, format_count, format_number, format_percent

_MAX_NOTES = 10
_MAX_TABLE_ROWS = 1_000
_INTERVAL_LEGEND = "CI is the confidence interval for the mean, and PI is the prediction interval."
_INFERENCE_FIELDS = ("std_error", "ci_low", "ci_high", "pi_low", "pi_high")
_RETRANSFORMED_FIELDS = tuple(field.name for field in fields(RetransformedPrediction))


def format_predictor_values(prediction: Prediction) -> str:
    """Return the values at which `prediction` was made, as in `educ=12, exper=10`."""
    return ", ".join(f"{name}={value}" for name, value in prediction.at.items())


def build_prediction_document(result: PredictionResult) -> Document:
    """Return the predictions in `result` as a table, and a second if they are retransformed."""
    predictions = result.predictions
    level = format_percent(result.model.level, FULL_DIGITS)
    mean_headings = {
        "fit": "prediction",
        "std_error": "std. err.",
        "ci_low": f"{level} CI low",
        "ci_high": "high",
    }
    interval_headings = {"pi_low": f"{level} PI low", "pi_high": "high"}
    points = (
        f"{_format_row_label(prediction, index)} at {format_predictor_values(prediction)}"
        for index, prediction in enumerate(predictions)
        if prediction.at
    )
    document = [
        *build_fit_heading(result.model),
        *build_paragraphs(points),
        _build_table(result, result.outcome, mean_headings | interval_headings),
    ]
    if result.in_levels:
        headings = {method: method for method in ("naive", "normal", "smearing")}
        document.append(
            _build_table(
                result, result.in_levels, headings | interval_headings, is_retransformed=True
            )
        )
    legend = [_INTERVAL_LEGEND] if _has_inference(result) else []
    return [*document, *build_paragraphs([*legend, *_build_row_notes(predictions), *result.notes])]


def build_prediction_records(result: PredictionResult) -> Records:
    """Return one record per prediction in `result`."""
    retransformed_fields = _RETRANSFORMED_FIELDS if result.in_levels else ()
    return [
        {
            "row": prediction.row,
            "at": format_predictor_values(prediction),
            **{name: _get_number(prediction, name) for name in ("fit", *_INFERENCE_FIELDS)},
            **{
                f"level_{name}": _get_number(prediction.level, name)
                for name in retransformed_fields
            },
            "notes": " ".join(_get_notes(prediction)),
        }
        for prediction in result.predictions
    ]


def _has_inference(result: PredictionResult) -> bool:
    return not (result.model.absorbed or result.model.is_perfect)


def _format_row_label(prediction: Prediction, index: int) -> str:
    return f"row {prediction.row}" if prediction.row else f"({index + 1})"


def _get_number(source: Prediction | RetransformedPrediction | None, name: str) -> float | None:
    return to_number(getattr(source, name, None))


def _get_notes(prediction: Prediction) -> tuple[str, ...]:
    value = prediction.fit
    return (f"{value.reason}.",) if isinstance(value, NotApplicable) else prediction.notes


def _build_table(
    result: PredictionResult,
    outcome: str,
    headings_by_field: Mapping[str, str],
    *,
    is_retransformed: bool = False,
) -> DocumentTable:
    has_inference = _has_inference(result)
    names = [name for name in headings_by_field if has_inference or name not in _INFERENCE_FIELDS]
    rows = []
    for index, prediction in enumerate(result.predictions[:_MAX_TABLE_ROWS]):
        source = prediction.level if is_retransformed else prediction
        numbers = (format_number(_get_number(source, name), FULL_DIGITS) for name in names)
        rows.append([_format_row_label(prediction, index), *numbers])
    return DocumentTable([outcome, *(headings_by_field[name] for name in names)], rows)


def _build_row_notes(predictions: Sequence[Prediction]) -> list[str]:
    """Return the notes on `predictions`, and a notice for each limit that truncates the output."""
    notes = [
        f"{_format_row_label(prediction, index)}: {' '.join(row_notes)}"
        for index, prediction in enumerate(predictions)
        if (row_notes := _get_notes(prediction))
    ]
    if len(notes) > _MAX_NOTES:
        remainder = format_count(len(notes) - _MAX_NOTES, "more row")
        notes[_MAX_NOTES:] = [f"--format csv gives the notes on {remainder}."]
    if len(predictions) > _MAX_TABLE_ROWS:
        notice = f"These are the first {_MAX_TABLE_ROWS:,} of {len(predictions):,} rows."
        notes.insert(0, f"{notice} --format csv or json gives them all.")
    return notes
