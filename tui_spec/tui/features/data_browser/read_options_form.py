"""How the file was read, with a way to override each option and read it again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import Field, fields, replace
from functools import partial
from typing import Any, get_args, get_origin, override

from tui_spec.controller.events import ControllerEvent, DatasetOpened
from tui_spec.controller.open_request import OpenRequest
from tui_spec.controller.queries import describe_read_report
from tui_spec.data.read_options import DATE_ORDERS, MARK_NAMES, SEPARATOR_NAMES
from tui_spec.data.read_report import ReadReport
from tui_spec.errors import InputError
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import wrap_text
from tui_spec.tui.components.menu import Menu, MenuItem, render_menu_items
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import ViewContext

_OPTION_VALUES: dict[str, Sequence[str]] = {
    "decimal": ("point", "comma"),
    "thousands": tuple(MARK_NAMES),
    "date_order": DATE_ORDERS,
    "ragged": ("pad", "skip"),
    "quotes": ("enclose", "literal"),
}


def handle_event(context: ViewContext, event: ControllerEvent) -> None:
    """Show the reader's warnings when a dataset opens."""
    report = context.controller.dataset.read_report
    if isinstance(event, DatasetOpened) and report and report.warnings:
        key = READ_OPTIONS_COMMAND.key_label
        text = build_sentence(t"{' '.join(report.warnings)} Press {key:key} for more.")
        context.show_message(text, is_error=True)


class ReadOptionsForm(Menu):
    """An item for each read option, followed by the other facts of `report`."""

    def __init__(self, context: ViewContext, report: ReadReport) -> None:
        items = []
        for option in fields(report.options):
            value = getattr(report.options, option.name)
            is_provided = value not in (None, ())
            text = _format_value(
                value if is_provided else getattr(report.resolved_options, option.name)
            )
            edit = partial(_edit_option, context, report, option, text if is_provided else "")
            detail = (text or "–") + (" (as given)" if is_provided else "")
            items.append(MenuItem(_get_label(option), edit, detail=detail, keeps_menu_open=True))
        title = f"How {context.controller.dataset.name} was read · enter overrides"
        super().__init__(title, items, width=None)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        rows = [*render_menu_items(self.items, size.width, 0, len(self.items)), []]
        option_labels = {item.label for item in self.items}
        for label, value in context.controller.request_result(describe_read_report):
            if label not in option_labels:
                is_warning = label == "Warning"
                rows += wrap_text(
                    f"{label}: {value}", size.width, "warn" if is_warning else "", "  "
                )
        return Page(rows)


def _get_label(option: Field[Any]) -> str:
    return option.name.replace("_", " ").capitalize()


def _format_value(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else str(value)


def _edit_option(context: ViewContext, report: ReadReport, option: Field[Any], text: str) -> None:
    controller, name, description = context.controller, option.name, option.metadata["help"]
    if not controller.dataset.location:
        raise InputError(
            "Piped data and DataFrames cannot be read again. Give the option when you start."
        )

    def build_request(value: Any) -> OpenRequest:
        assert controller.dataset.location
        return OpenRequest(
            controller.dataset.location,
            options={"read": replace(report.options, **{name: value})},
            previous_work=(controller.study, controller.dataset),
        )

    def read_again(value: str | None) -> None:
        context.open_dataset(build_request(value))

    if values := _OPTION_VALUES.get(name) or (report.sheets if name == "sheet" else ()):
        items = [MenuItem(value, partial(read_again, value)) for value in values]
        items.append(MenuItem("(detect automatically)", partial(read_again, None)))
        context.open_dialog(Menu(description, items, width=90))
        return

    def submit(input_text: str) -> None:
        request = build_request(_parse_value(option, input_text))
        # A failed read returns to this prompt, and a successful one closes every dialog.
        _open_prompt(context, option, input_text, submit)
        context.open_dataset(request)

    _open_prompt(context, option, text, submit)


def _parse_value(option: Field[Any], text: str) -> tuple[str, ...] | int | str:
    if get_origin(option.type) is tuple:
        return tuple(filter(None, map(str.strip, text.split(","))))
    is_integer = get_args(option.type)[:1] == (int,) and text.isdecimal() and len(text) < 15
    return int(text) if is_integer else text


def _open_prompt(
    context: ViewContext, option: Field[Any], text: str, submit: Callable[[str], None]
) -> None:
    vocabulary: Iterable[str] = SEPARATOR_NAMES if option.name == "separator" else ()
    if option.name.endswith("columns"):
        vocabulary = context.controller.column_names
    hint = option.metadata["help"]
    if get_origin(option.type) is tuple:
        hint += " Separate several with commas."
    hint += "\nLeave it empty to detect it automatically."
    context.open_dialog(Prompt(_get_label(option), text, submit, vocabulary=vocabulary, hint=hint))


def _open_form(context: ViewContext) -> None:
    dataset = context.controller.dataset
    if dataset.read_report is None or dataset.catalog_entry:
        raise InputError(
            f"{dataset.name} was not read from a file of yours, so it has no read options."
        )
    context.open_dialog(ReadOptionsForm(context, dataset.read_report))


READ_OPTIONS_COMMAND = Command(
    "data_browser.edit_read_options", "R", "how it was read",
    "See how the file was read, and override it.", _open_form,
    synonyms=("import", "delimiter", "separator", "encoding", "sheet", "missing value codes"),
)  # fmt: skip
