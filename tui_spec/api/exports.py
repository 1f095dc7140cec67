"""The `table`, `residuals`, `code` and `report` functions.

Each returns its export, and also writes it to `output` if that is not None. An existing file is
overwritten only with `replace`, and the data file and studies are never overwritten.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import pandas as pd

from tui_spec.api.context import AnalysisContext, emit_read_warnings, emit_warnings
from tui_spec.api.options import AnalysisOptions, DataInput, validate_options
from tui_spec.api.table_arguments import resolve_folded_terms, resolve_labels
from tui_spec.errors import ExportWarning, InputError, ReadingWarning
from tui_spec.export.files import resolve_output_path
from tui_spec.export.service import (
    ExportRequest,
    ExportSource,
    build_residual_frame,
    create_export,
    infer_language,
)
from tui_spec.model.engine import Engine
from tui_spec.model.spec.options import flatten_texts
from tui_spec.runtime import limit_blas_threads
from tui_spec.study.opening import open_data_or_study
from tui_spec.study.signature import is_study
from tui_spec.study.storage import OpenedStudy, open_study

type OutputPath = str | os.PathLike[str] | None


def table(
    data: DataInput,
    *formulas: str | Sequence[str],
    format: str = "text",
    stars: bool = False,
    labels: bool = True,
    label: Mapping[str, str] | None = None,
    fold: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    current: bool = False,
    output: OutputPath = None,
    replace: bool = False,
    **options: Unpack[AnalysisOptions],
) -> str:
    """Return the regression table of `formulas`, or of the pinned models of the study `data`.

    `labels` uses the variable labels in the file, and `label` maps columns or terms to other
    labels. The terms in `fold`, or all except those in `keep`, become one row. `current` selects
    the current model of a study. Raise InputError for invalid input.
    """
    path = _resolve_optional_path(output)
    with _open_source(data, flatten_texts(*formulas), options) as source:
        specs = source.select_specs(use_pinned_models=not current)
        request = ExportRequest(
            "table",
            format=format,
            use_pinned_models=not current,
            show_stars=stars,
            use_file_labels=labels,
            folded_terms=resolve_folded_terms(fold, keep, specs, source.dataset),
            custom_labels=resolve_labels(label or {}, specs, source),
        )
        return _export_text(source, request, path, replace)


def residuals(
    data: DataInput,
    formula: str | None = None,
    *,
    output: OutputPath = None,
    replace: bool = False,
    **options: Unpack[AnalysisOptions],
) -> pd.DataFrame:
    """Return the outcome, fitted value and residual of each observation in the sample.

    `output` is written as CSV. Raise InputError for invalid input.
    """
    path = _resolve_optional_path(output)
    with _open_source(data, [formula] if formula else [], options) as source:
        if path:
            export = create_export(source, ExportRequest("residuals"))
            export.save(path, source.dataset, replace=replace)
        return build_residual_frame(source)


def render_residual_csv(data: DataInput, formula: str | None, options: AnalysisOptions) -> str:
    """Return the CSV that `residuals` writes to `output`. Raise InputError for invalid input."""
    with _open_source(data, [formula] if formula else [], options) as source:
        return create_export(source, ExportRequest("residuals")).text


def code(
    data: DataInput,
    formula: str | None = None,
    *,
    language: str | None = None,
    output: OutputPath = None,
    replace: bool = False,
    **options: Unpack[AnalysisOptions],
) -> str:
    """Return a script that reproduces the model, with its sample and standard errors.

    `language` is python, r or stata, and defaults to that of the suffix of `output`. If it cannot
    read `data` as tui-spec does, a copy of the model's columns is written next to `output`. Raise
    InputError if that requires an `output` and there is none, or for other invalid input.
    """
    path = _resolve_optional_path(output)
    request = ExportRequest("code", language=(language or infer_language(path)).lower())
    with _open_source(data, [formula] if formula else [], options) as source:
        return _export_text(source, request, path, replace)


def report(
    study: str | os.PathLike[str], output: OutputPath = None, *, replace: bool = False
) -> str:
    """Return an HTML page with the tables, plots, diagnostics and search disclosure of `study`.

    Raise InputError if `study` cannot be opened or `output` cannot be written.
    """
    path = _resolve_optional_path(output)
    source = _create_study_source(open_study(study))
    with limit_blas_threads():
        return _export_text(source, ExportRequest("report"), path, replace)


def _resolve_optional_path(output: OutputPath) -> Path | None:
    return None if output is None else resolve_output_path(output)


def _create_study_source(opened: OpenedStudy) -> ExportSource:
    emit_warnings(opened.warnings, ReadingWarning)
    return ExportSource.from_study(Engine(opened.dataset), opened.study, opened.warnings)


@contextmanager
def _open_source(
    data: DataInput, formulas: Sequence[str], options: AnalysisOptions
) -> Iterator[ExportSource]:
    """Yield the models of `formulas`, or those of `data` if it is the path of a study."""
    validate_options(options)
    if not (formulas or is_study(data)):
        raise InputError("A formula is required unless the data argument is a study.")
    dataset, opened = open_data_or_study(data, options, has_formula=bool(formulas))
    with limit_blas_threads():
        if opened:
            yield _create_study_source(opened)
        else:
            emit_read_warnings(dataset)
            context = AnalysisContext(Engine(dataset), options)
            specs = tuple(context.parse_spec(formula) for formula in formulas)
            yield ExportSource(context.engine, specs, context.settings)


def _export_text(
    source: ExportSource, request: ExportRequest, path: Path | None, replace: bool
) -> str:
    """Return the text of the export, after saving it to `path` if that is not None."""
    export = create_export(source, request, path)
    if path:
        _, *copy_paths = export.save(path, source.dataset, replace=replace)
        messages = [
            f"Wrote {copy_path}, a copy of columns of {source.dataset.name} for the script."
            for copy_path in copy_paths
        ]
        emit_warnings(messages, ExportWarning)
    return export.text
