"""Creates and saves tables, residuals, scripts and reports, for the API and the explorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

lazy import pandas as pd

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.export.codegen.generator import LANGUAGES, generate_script, get_data_copy_path
from tui_spec.export.files import write_export_files
from tui_spec.export.formats.writers import WRITERS
from tui_spec.export.model_table import FORMAT_SUFFIXES, build_model_table, get_file_labels
from tui_spec.export.report import render_report
from tui_spec.export.residuals import build_residual_csv, build_residual_table
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.table_style import TableStyle
from tui_spec.study.study import Study

_DEFAULT_LANGUAGE = "python"


@dataclass(frozen=True)
class ExportRequest:
    """The kind of export and its options. An unknown `format` raises InputError."""

    kind: str  # "table", "residuals", "code" or "report"
    format: str = "text"
    language: str = _DEFAULT_LANGUAGE
    use_pinned_models: bool = False
    show_stars: bool = False
    use_file_labels: bool = True
    folded_terms: tuple[Term, ...] = ()
    custom_labels: frozendict[str, str] = frozendict()  # these override the file's labels

    def __post_init__(self) -> None:
        if self.format not in WRITERS:
            raise InputError(f"format must be one of {', '.join(WRITERS)}; got {self.format!r}.")

    @property
    def suffix(self) -> str:
        """The conventional file name suffix of the export."""
        return {
            "table": FORMAT_SUFFIXES[self.format],
            "residuals": ".csv",
            "code": LANGUAGES[self.language].suffix,
            "report": ".html",
        }[self.kind]

    def get_output_paths(self, path: Path) -> list[Path]:
        """Return every path that saving the export to `path` may write."""
        return [path, get_data_copy_path(path)] if self.kind == "code" else [path]


@dataclass(frozen=True)
class ExportSource:
    """The models to export, and the study that they belong to, if any."""

    engine: Engine
    specs: tuple[ModelSpec, ...]  # residuals and scripts use the first
    settings: AnalysisSettings
    study: Study | None = None
    warnings: Sequence[str] = ()  # about the data; a report displays them

    @classmethod
    def from_study(cls, engine: Engine, study: Study, warnings: Sequence[str] = ()) -> ExportSource:
        """Return the source for the current model and settings of `study`."""
        return cls(engine, (study.state.spec,), study.state.settings, study, warnings)

    @property
    def dataset(self) -> Dataset:
        """The dataset of `engine`."""
        return self.engine.dataset

    @property
    def disclosure(self) -> str:
        """The statement of how many models `study` tried; empty without a study."""
        return self.study.format_disclosure() if self.study else ""

    @property
    def model_count(self) -> int | None:
        """The number of models that `study` tried, at least 1; None without a study."""
        return max(1, self.study.model_count) if self.study else None

    def select_specs(self, use_pinned_models: bool) -> Sequence[ModelSpec]:
        """Return the pinned models if `use_pinned_models` and there are any, or else `specs`."""
        if use_pinned_models and self.study and self.study.state.pins:
            return self.study.state.pins
        return self.specs


@dataclass(frozen=True)
class Export:
    """The content of an export, in memory."""

    content: str | bytes  # text without its final newline, or a complete UTF-8 file
    has_data_rows: bool = False
    data_copy: tuple[Path, bytes] | None = None  # the path and content of a script's input file

    @property
    def text(self) -> str:
        """The content as a string."""
        return self.content if isinstance(self.content, str) else self.content.decode()

    def encode(self) -> bytes:
        """Return the content as UTF-8 with a final newline."""
        return f"{self.content}\n".encode() if isinstance(self.content, str) else self.content

    def save(self, path: Path, dataset: Dataset, *, replace: bool) -> list[Path]:
        """Write the export, and return `path` followed by the path of the data copy, if any.

        Raise InputError as `write_export_files` does.
        """
        copy_files = dict([self.data_copy] if self.data_copy else [])
        row_paths = [path] if self.has_data_rows else copy_files
        files = copy_files | {path: self.encode()}
        write_export_files(files, dataset, replace=replace, row_paths=row_paths)
        return [path, *copy_files]


def create_export(source: ExportSource, request: ExportRequest, path: Path | None = None) -> Export:
    """Return the export of `source` that `request` describes, to be saved to `path`, if any.

    Raise InputError if a model cannot be fitted, or a script needs a data copy and `path` is None.
    """
    return _EXPORTERS[request.kind](source, request, path)


def create_study_export(
    engine: Engine, study: Study, request: ExportRequest, path: Path | None = None
) -> Export:
    """Return `create_export` for an open `study`, which must be a snapshot: it is modified."""
    # The disclosure must count the current model, which the explorer may not have displayed yet.
    study.record_fit(engine.get_estimates(study.state.spec, study.state.settings))
    return create_export(ExportSource.from_study(engine, study), request, path)


def save_study_export(
    engine: Engine, study: Study, request: ExportRequest, path: Path, replace: bool
) -> list[Path]:
    """Save the result of `create_study_export` to `path`, and return the paths written."""
    export = create_study_export(engine, study, request, path)
    return export.save(path, engine.dataset, replace=replace)


def build_residual_frame(source: ExportSource) -> pd.DataFrame:
    """Return the residual export of `source` as a DataFrame, without spreadsheet escaping."""
    model = source.engine.get_ols_model(source.specs[0])
    return build_residual_table(model, source.model_count).to_pandas()


def infer_language(path: Path | None) -> str:
    """Return the script language that the suffix of `path` implies, or else the default."""
    languages = {writer.suffix.lower(): name for name, writer in LANGUAGES.items()}
    return languages.get(path.suffix.lower() if path else "", _DEFAULT_LANGUAGE)


def _build_table_style(
    dataset: Dataset, specs: Sequence[ModelSpec], request: ExportRequest
) -> TableStyle:
    file_labels = get_file_labels(dataset, specs) if request.use_file_labels else {}
    labels = {**file_labels, **request.custom_labels}
    return TableStyle(request.show_stars, labels, request.folded_terms)


def _export_table(source: ExportSource, request: ExportRequest, path: Path | None) -> Export:
    specs = source.select_specs(request.use_pinned_models)
    style = _build_table_style(source.dataset, specs, request)
    table = build_model_table(source.engine, specs, source.settings, style, source.disclosure)
    return Export(WRITERS[request.format](table))


def _export_residuals(source: ExportSource, request: ExportRequest, path: Path | None) -> Export:
    model = source.engine.get_ols_model(source.specs[0])
    return Export(build_residual_csv(model, source.model_count), has_data_rows=True)


def _export_script(source: ExportSource, request: ExportRequest, path: Path | None) -> Export:
    spec = source.specs[0]
    script = generate_script(source.engine, spec, request.language, path, source.disclosure)
    return Export(script.text, data_copy=script.data_copy)


def _export_report(source: ExportSource, request: ExportRequest, path: Path | None) -> Export:
    assert source.study is not None, "a report requires a study"
    style = _build_table_style(source.dataset, [*source.study.state.pins, *source.specs], request)
    return Export(render_report(source.engine, source.study, source.warnings, style))


_EXPORTERS: dict[str, Callable[[ExportSource, ExportRequest, Path | None], Export]] = {
    "table": _export_table,
    "residuals": _export_residuals,
    "code": _export_script,
    "report": _export_report,
}
