"""Saving under a name, reporting a failed automatic save, and confirming before work is lost."""

import re
import shlex
from functools import partial
from pathlib import Path

from tui_spec.controller.events import AutosaveFailed, AutosaveRecovered, ControllerEvent
from tui_spec.controller.persistence import format_age, resolve_study_path
from tui_spec.controller.work import Callback
from tui_spec.study.signature import STUDY_SUFFIX
from tui_spec.study.storage import StudyExistsError, read_study_file
from tui_spec.study.study import Study
from tui_spec.text.numbers import format_count
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Confirmation
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext


class _DiscardConfirmation(Confirmation):
    """At most one is open, however often the user tries to leave."""


def handle_event(context: ViewContext, event: ControllerEvent) -> None:
    """Tell the user when the automatic save fails and when it works again."""
    match event:
        case AutosaveFailed(reason, directory):
            context.show_message(
                build_sentence(
                    t"Saving failed: {reason}. The last successful save is in {directory}. "
                    t"Free space there, or press {SAVE_COMMAND.key_label:key} to save elsewhere."
                ),
                is_error=True,
            )
        case AutosaveRecovered():
            context.show_message("Saving works again, and your work is saved.")


def _prompt_for_path(context: ViewContext) -> None:
    dataset, study = context.controller.dataset, context.controller.study
    stem = re.sub(r"\W+", "-", dataset.name.partition(".")[0]).strip("-") or "data"
    text = _format_path(study.path) if study.path else stem + STUDY_SUFFIX
    _open_path_prompt(context, text)


def _open_path_prompt(context: ViewContext, text: str) -> Prompt:
    hint = "A study holds the history, pins, notes and the location of the data, but not the data."
    if not context.controller.dataset.location:
        hint += " This data is not from a file, so you will have to supply it again."
    prompt = Prompt("Save the study as", text, partial(_submit_path, context), hint=hint)
    context.open_dialog(prompt)
    return prompt


def _submit_path(context: ViewContext, text: str) -> None:
    path = resolve_study_path(text)
    try:
        _save_study(context, path, overwrite=False)
    except StudyExistsError:
        question = _format_overwrite_question(context.controller.study, path)
        prompt = _open_path_prompt(context, text)  # Cancel, or a failure to write, returns to it

        def replace_study() -> None:
            _save_study(context, path, overwrite=True)
            context.close_dialog(prompt)

        context.open_dialog(Confirmation(question, "Replace it", replace_study))


def _save_study(context: ViewContext, path: Path, overwrite: bool) -> None:
    context.persistence.save_as(path, overwrite)
    context.show_message(f"Saved. To resume: tui-spec {shlex.quote(_format_path(path))}")


def _format_overwrite_question(study: Study, path: Path) -> str:
    existing = read_study_file(path)
    summary = f"{format_count(len(existing.history), 'model')}, saved {format_age(existing.saved)}"
    if existing.id != study.id:
        return f"{path.name} is another study, of {existing.data.name} ({summary}). Replace it?"
    if existing.saved != study.saved_at:
        return (
            f"{path.name} was saved by another explorer ({summary}), "
            "and may hold work that this one lacks. Replace it?"
        )
    return f"Replace {path.name} ({summary}) with the study as it is now?"


def _format_path(path: Path) -> str:
    try:
        return str(path.relative_to(Path.cwd()))
    except OSError, ValueError:  # the working directory is deleted, or does not contain `path`
        return str(path)


def _leave_study(context: ViewContext, leave: Callback) -> None:
    """Call `leave` after the exports finish, if the work is saved or the user discards it."""

    def confirm_and_leave() -> None:
        if not (reason := context.persistence.flush_changes()):
            leave()
            return
        for dialog in list(context.dialogs):
            if isinstance(dialog, _DiscardConfirmation):
                context.close_dialog(dialog)
        question = build_sentence(
            t"Saving failed ({reason}), so your latest work would be lost. "
            t"Cancel and press {SAVE_COMMAND.key_label:key} to save it somewhere else."
        )
        context.open_dialog(_DiscardConfirmation(question, "Discard it", leave))

    if context.controller.has_unfinished_jobs:
        context.show_message("Finishing the export first…")
    context.controller.call_after_jobs(confirm_and_leave)


SAVE_COMMAND = Command(
    "studies.save_as", "S", "save as", "Save the study under a name.", _prompt_for_path,
    synonyms=("save session", "save workspace", "estimates save"),
)  # fmt: skip
LEAVE_COMMAND = Command("studies.leave", "", "leave", "Close the open study.", _leave_study)
