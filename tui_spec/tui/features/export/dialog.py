"""The export dialog: what to export, in which format, and to a file or to the clipboard."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import override

from tui_spec.errors import InputError
from tui_spec.export.files import OutputExistsError, resolve_output_path, validate_output_paths
from tui_spec.export.model_table import collect_terms
from tui_spec.export.service import ExportRequest, create_study_export, save_study_export
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.study.study import Study
from tui_spec.text.numbers import format_count
from tui_spec.text.spans import Line, measure_line, pad_line, truncate_line
from tui_spec.tui.components.menu import Confirmation
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.components.prose import wrap_texts
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext, request_selected_term
from tui_spec.tui.features.export import topics

# Many terminals silently drop an OSC 52 sequence over 100,000 bytes, which this is in base64.
_MAX_CLIPBOARD_BYTES = 74_000
_LABEL_WIDTH = 10
_MAX_OPTION_WIDTH = 26
_KIND_DESCRIPTIONS = {
    "table": "A regression table with one column for each model.",
    "residuals": "The fitted value and the residual of each observation, as CSV.",
    "code": "A script that reproduces the current model's estimates and standard errors.",
    "report": "One HTML page with the tables, plots, diagnostic tests and every model tried.",
}


@dataclass(frozen=True)
class _ExportField:
    label: str
    options: dict[str, str]  # the label of each value; the first value is the default

    @classmethod
    def from_labels(cls, label: str, *option_labels: str) -> _ExportField:
        return cls(label, {text.lower(): text for text in option_labels})


@dataclass
class _SavedExportChoices:
    """The value of each field by its label, kept so that the dialog reopens as it was left."""

    values: dict[str, str] = field(default_factory=dict)
    unsaved_path_text: str = ""  # of a file that could not be written


_KIND_FIELD = _ExportField.from_labels("Export", *_KIND_DESCRIPTIONS)
_FORMAT_FIELD = _ExportField.from_labels("Format", "text", "Markdown", "CSV", "LaTeX", "HTML")
_LANGUAGE_FIELD = _ExportField.from_labels("Language", "Python", "R", "Stata")
_STARS_FIELD = _ExportField.from_labels("Stars", "no", "yes")
_LABELS_FIELD = _ExportField.from_labels("Labels", "yes", "no")


class ExportDialog(View):
    """A row for each field that applies to the selected kind of export."""

    title = "Export"
    topics = (topics.EXPORTS,)
    dialog_width = 76

    def __init__(self, context: ViewContext) -> None:
        """May raise Pending."""
        self._choices = context.workspace.get_feature_state(_SavedExportChoices)
        self._values = self._choices.values
        self._fold_options = _list_fold_options(context)
        fold_labels = {value: label for value, (label, _) in self._fold_options.items()}
        self._fold_field = _ExportField("Hide", fold_labels)
        pin_count = len(context.controller.state.pins)
        pinned_option = {"pinned": f"{pin_count} pinned"} if pin_count else {}
        self._models_field = _ExportField("Models", pinned_option | {"current": "current"})

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._fields)

    @override
    def handle_click(self, context: ViewContext, row: int, column: int, is_double: bool) -> None:
        if not 0 <= row < len(self._fields):
            return
        self.cursor_index, clicked_field, start = row, self._fields[row], _LABEL_WIDTH
        for value in clicked_field.options:
            if start <= column:
                self._values[clicked_field.label] = value
            start += measure_line(self._render_option(clicked_field, value))

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        rows = [
            pad_line(row.label, _LABEL_WIDTH)
            + [span for value in row.options for span in self._render_option(row, value)]
            for row in self._fields
        ]
        model_count = max(1, context.controller.projected_study.model_count)
        notes = [
            _KIND_DESCRIPTIONS[self._get_value(_KIND_FIELD)],
            f"The export discloses the search: {format_count(model_count, 'model')} tried.",
        ]
        return Page(rows, footer=[[], *wrap_texts(notes, size.width, "muted")])

    @property
    def _fields(self) -> list[_ExportField]:
        style_fields = [_STARS_FIELD, _LABELS_FIELD, self._fold_field]
        fields_by_kind = {
            "table": [self._models_field, _FORMAT_FIELD, *style_fields],
            "code": [_LANGUAGE_FIELD],
            "report": style_fields,
        }
        return [_KIND_FIELD, *fields_by_kind.get(self._get_value(_KIND_FIELD), [])]

    def _get_value(self, export_field: _ExportField) -> str:
        value = self._values.get(export_field.label, "")
        return value if value in export_field.options else next(iter(export_field.options))

    def _render_option(self, export_field: _ExportField, value: str) -> Line:
        is_selected = value == self._get_value(export_field)
        text = f"{'●' if is_selected else '○'} {export_field.options[value]}"
        option = truncate_line((text, "strong" if is_selected else "muted"), _MAX_OPTION_WIDTH)
        return [*option, ("  ", "")]

    def _build_request(self) -> ExportRequest:
        def get_value(export_field: _ExportField, default: str = "") -> str:
            return self._get_value(export_field) if export_field in self._fields else default

        return ExportRequest(
            get_value(_KIND_FIELD),
            get_value(_FORMAT_FIELD, "text"),
            get_value(_LANGUAGE_FIELD, "python"),
            use_pinned_models=get_value(self._models_field) == "pinned",
            show_stars=get_value(_STARS_FIELD) == "yes",
            use_file_labels=get_value(_LABELS_FIELD) == "yes",
            folded_terms=self._fold_options[get_value(self._fold_field)][1],
        )

    def _cycle_option(self, step: int) -> None:
        cursor_field = self._fields[self.cursor_index]
        values = list(cursor_field.options)
        index = values.index(self._get_value(cursor_field)) + step
        self._values[cursor_field.label] = values[index % len(values)]

    def _prompt_for_path(self, context: ViewContext) -> None:
        request = self._build_request()
        stem = re.sub(r"[^\w-]+", "-", context.controller.dataset.name.partition(".")[0])
        name = f"{stem}-{request.kind}{request.suffix}".lstrip("-")
        self._open_path_prompt(context, request, self._choices.unsaved_path_text or name)
        self._choices.unsaved_path_text = ""

    def _open_path_prompt(self, context: ViewContext, request: ExportRequest, text: str) -> Prompt:
        hint = f"A file name without a directory is saved in {resolve_output_path('x').parent}"
        submit = partial(self._submit_path, context, request)
        context.open_dialog(
            prompt := Prompt(f"Save the {request.kind} as", text, submit, hint=hint)
        )
        return prompt

    def _submit_path(self, context: ViewContext, request: ExportRequest, text: str) -> None:
        # Ask before the job starts: a dialog that opened later could capture a stray key.
        path, dataset = resolve_output_path(text), context.controller.dataset
        try:
            validate_output_paths(request.get_output_paths(path), dataset, replace=False)
        except OutputExistsError as error:
            prompt = self._open_path_prompt(context, request, text)  # Cancel returns to it

            def replace_file() -> None:
                context.close_dialog(prompt)
                self._save_export(context, request, text, overwrite=True)

            context.open_dialog(Confirmation(error.summary, "Replace", replace_file))
        else:
            _validate_writable(path)
            self._save_export(context, request, text, overwrite=False)

    def _save_export(
        self, context: ViewContext, request: ExportRequest, path_text: str, overwrite: bool
    ) -> None:
        path = resolve_output_path(path_text)

        def report_error(error: InputError) -> None:
            self._choices.unsaved_path_text = path_text
            context.show_message(str(error), is_error=True)

        def report_saved(paths: list[Path]) -> None:
            copy_note = f", with a copy of its data in {paths[1].name}" if paths[1:] else ""
            context.show_message(f"Saved {path.name}{copy_note}, in {path.parent}")

        context.close_dialog(self)
        context.show_message(f"Writing {path.name}…")
        arguments = context.controller.study.create_snapshot(), request, path, overwrite
        context.controller.submit_job(
            save_study_export,
            *arguments,
            on_result=report_saved,
            on_error=report_error,
            must_finish=True,
        )

    def _copy_export(self, context: ViewContext) -> None:
        request, study = self._build_request(), context.controller.study.create_snapshot()

        def copy_text(text: str) -> None:
            context.copy_to_clipboard(text)
            context.show_message(f"Sent the {request.kind} to the terminal's clipboard.")

        context.close_dialog(self)
        context.show_message("Copying…")
        context.controller.submit_job(
            _create_clipboard_text, study, request, on_result=copy_text, must_finish=True
        )

    commands = (
        Command(
            "export.next_option", "right space l", "change", "Select the next option.",
            lambda view, _: view._cycle_option(1), in_footer=True,
        ),
        Command(
            "export.previous_option", "left h", "change back", "Select the previous option.",
            lambda view, _: view._cycle_option(-1),
        ),
        Command(
            "export.save", "enter s", "save", "Write the export to a file.",
            _prompt_for_path, in_footer=True,
        ),
        Command(
            "export.copy", "c", "copy", "Copy the export to the clipboard, even over SSH.",
            _copy_export, in_footer=True,
        ),
    )  # fmt: skip


def _validate_writable(path: Path) -> None:
    """Raise InputError if the name of `path` is invalid, or its directory is read-only."""
    try:
        with suppress(FileNotFoundError):
            path.lstat()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"The directory {path.parent} is read-only. Choose another.")


def _list_fold_options(context: ViewContext) -> dict[str, tuple[str, tuple[Term, ...]]]:
    """Return, by value, the label of each option and the terms that it folds into one row."""
    controller, settings = context.controller, context.controller.settings
    terms = collect_terms([*controller.state.pins, controller.spec])
    kept_term = settings.focus
    with suppress(InputError):  # the cursor is on an unusable column
        kept_term = kept_term or request_selected_term(context)
    kept_term = kept_term or next(iter(terms), None)
    options: dict[str, tuple[str, tuple[Term, ...]]] = {"": ("nothing", ())}
    if controls := tuple(t for t in terms if settings.get_role(t) in ("control", "proxy")):
        options["controls"] = "marked controls", controls
    other_terms = tuple(term for term in terms if kept_term and term.key != kept_term.key)
    if kept_term and 0 < len(other_terms) < len(terms):
        options["others"] = f"all but {kept_term.label}", other_terms
    return options


def _create_clipboard_text(engine: Engine, study: Study, request: ExportRequest) -> str:
    content = create_study_export(engine, study, request).encode()
    if len(content) > _MAX_CLIPBOARD_BYTES:
        raise InputError(
            f"The export is {len(content):,} bytes, and the clipboard takes "
            f"{_MAX_CLIPBOARD_BYTES:,}. Save it to a file."
        )
    return content.decode()
