"""Resuming an automatic save or a named study on the open data."""

from functools import partial

from tui_spec.controller.events import ControllerEvent, DataChanged, ResumeOffered, StudyResumed
from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.persistence import resolve_study_path
from tui_spec.errors import InputError
from tui_spec.study.autosave import AutosaveRecord
from tui_spec.study.storage import resolve_path
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.notice import Notice
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext

_RESUME_KEY = "O"
_MERGE_NOTE = "The study that you choose is merged into the open history, and no model is lost."


def handle_event(context: ViewContext, event: ControllerEvent) -> None:
    """Tell the user of work to resume, of a resumed study, and of data that has changed."""
    match event:
        case ResumeOffered(summary):
            # A dialog could capture a key that was meant for the model.
            offer = build_sentence(
                t"Press {_RESUME_KEY:key} to resume ({summary}), or any other key to start afresh."
            )
            context.show_message(offer, prepend=True)
        case StudyResumed():
            context.show_message(f"Resumed. {context.controller.study.format_disclosure()}")
        case DataChanged(warnings):
            context.show_message(" ".join(warnings), is_error=True, prepend=True)


def _resume_record(context: ViewContext, record: AutosaveRecord) -> None:
    if context.persistence.is_reload_required(record):
        context.open_dataset(OpenRequest(record.path))
    else:
        context.persistence.resume_record(record)


def _resume_latest_record(context: ViewContext) -> None:
    if record := context.persistence.request_offered_record():
        _resume_record(context, record)
    else:
        _open_record_menu(context)


def _open_record_menu(context: ViewContext) -> None:
    persistence, name = context.persistence, context.controller.dataset.name
    if not (records := persistence.request_records()):
        raise InputError(f"There is no earlier work on {name}.")
    items = [
        MenuItem(
            persistence.describe_record(record),
            partial(_resume_record, context, record),
            detail=record.file.current.formula,
        )
        for record in records
    ]
    context.open_dialog(Menu(f"Earlier work on {name}", items, introduction=_MERGE_NOTE, width=100))


def _prompt_for_study(context: ViewContext) -> None:
    def submit(text: str) -> None:
        path = resolve_path(text)
        context.persistence.resume_file(path if path.exists() else resolve_study_path(text))

    hint = f"Its models are added to the open history, on {context.controller.dataset.name}."
    context.open_dialog(Prompt("Open a study on this data", "", submit, hint=hint))


def _show_data_changes(context: ViewContext) -> None:
    context.open_dialog(Notice("How the data changed", context.persistence.warnings))


COMMANDS = (
    Command(
        "studies.resume", _RESUME_KEY, "resume", "Resume earlier work on this data.",
        _resume_latest_record, in_footer=lambda context: context.persistence.is_offering,
        synonyms=("restore session", "autosave", "recover"),
    ),
    Command(
        "studies.list_earlier_work", "", "earlier work",
        "Choose among all earlier work on this data.", _open_record_menu,
        synonyms=("previous sessions", "autosave"),
    ),
    Command(
        "studies.open_on_data", "", "open a study on this data",
        "Use a saved study with the data that is open.", _prompt_for_study,
        synonyms=("load session", "estimates use", "merge"),
    ),
    Command(
        "studies.show_data_changes", "", "how the data changed",
        "Show how the data differs from that of the saved study.",
        _show_data_changes, is_enabled=lambda context: bool(context.persistence.warnings),
    ),
)  # fmt: skip
