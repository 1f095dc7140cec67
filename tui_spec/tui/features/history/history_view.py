"""The History view: every model tried, to return to, pin or annotate."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import override

from tui_spec.controller.controller import Controller
from tui_spec.controller.displayed import DisplayedFit
from tui_spec.errors import InputError
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.history import NOTE_MARKER, HistoryTable, format_group_name
from tui_spec.presentation.model_spec import describe_spec
from tui_spec.presentation.statistics import describe_criteria_convention
from tui_spec.study.history import HistoryEntry, UnresolvedEntry
from tui_spec.study.ranking import HistoryRow, build_history_rows
from tui_spec.text.numbers import format_count
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.line_limit import limit_lines
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.page import LazyRows, Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.history import topics

_RANKING_CRITERIA = ("", "bic", "aic", "hq")  # "" keeps the order in which they were tried


class HistoryView(View):
    """The cursor moves to the current model whenever that changes."""

    title = "History"
    topics = topics.HISTORY_TOPICS
    takes_focus = True

    def __init__(self) -> None:
        self._criterion = ""
        self._followed_key: Hashable = None

    @override
    def count_rows(self, context: ViewContext) -> int:
        return context.controller.projected_study.model_count

    @override
    def move_cursor(self, context: ViewContext, step: int) -> None:
        self._build_rows(context.controller)  # a key before the first frame needs the cursor set
        super().move_cursor(context, step)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller, settings, width = context.controller, context.controller.settings, size.width
        estimates = controller.request_update().estimates
        rows = self._build_rows(controller)
        focus = settings.focus or next(iter(controller.spec.terms), None)
        pinned_keys = {pin.key for pin in controller.state.pins}
        table = HistoryTable(
            rows, focus, settings.criteria, self._criterion, controller.spec.key, pinned_keys
        )
        footer_height = max(2, min(6, size.height // 3))
        footer = _render_details(rows[self.cursor_index], rows, width, footer_height)
        # The heading is laid out with the visible rows, so scroll before the viewport does.
        body_height = max(1, size.height - footer_height - 1)
        top = min(max(self.top_index, self.cursor_index - body_height + 1), self.cursor_index)
        top = self.top_index = max(0, min(top, len(rows) - body_height))
        heading, *lines = table.render_lines(top, top + body_height, width)

        def render_range(start: int, stop: int) -> list[Line]:
            if top <= start and stop <= top + body_height:
                return lines[start - top : stop - top]
            return table.render_lines(start, stop, width)[1:]

        order = f"by {self._criterion.upper()} in each set" if self._criterion else "in order tried"
        return Page(
            LazyRows(len(rows), render_range),
            [heading],
            footer,
            f"{order} · criteria {describe_criteria_convention(settings.criteria, is_short=True)}",
            [DisplayedFit(estimates)],
        )

    def _build_rows(self, controller: Controller) -> list[HistoryRow]:
        study, key = controller.projected_study, controller.spec.key
        rows = build_history_rows(study, self._criterion, controller.settings.criteria)
        if key != self._followed_key and (entry := study.history.get(key)):
            self._followed_key = key
            self.cursor_index = next(i for i, row in enumerate(rows) if row.entry is entry)
        self.cursor_index = max(0, min(self.cursor_index, len(rows) - 1))
        return rows

    def _get_cursor_spec(self, context: ViewContext) -> ModelSpec:
        if not (rows := self._build_rows(context.controller)):
            raise InputError("No model has been estimated yet.")
        entry = rows[self.cursor_index].entry
        if isinstance(entry, UnresolvedEntry):
            raise InputError(_describe_unresolved(entry))
        return entry.spec

    def _restore_model(self, context: ViewContext) -> None:
        if (spec := self._get_cursor_spec(context)).key != context.controller.spec.key:
            context.controller.update_state(spec=spec)

    def _toggle_pin(self, context: ViewContext) -> None:
        context.run_command("comparison.toggle_pin", self._get_cursor_spec(context))

    def _cycle_ranking(self, context: ViewContext) -> None:
        index = _RANKING_CRITERIA.index(self._criterion) + 1
        self._criterion, self._followed_key = (
            _RANKING_CRITERIA[index % len(_RANKING_CRITERIA)],
            None,
        )
        if self._criterion and context.controller.settings.purpose == "causal":
            context.show_message(
                "A criterion measures fit, so it is no reason to drop a control variable."
            )

    # Without the focus, p and n keep their global meaning, which is the current model.
    commands = (
        Command(
            "history.restore", "enter", "make current", "Make the selected model current.",
            _restore_model, is_enabled=View.has_focus, in_footer=True, is_default=True,
        ),
        Command(
            "history.toggle_pin", "p", "pin", "Pin the selected model, or unpin it.",
            _toggle_pin, is_enabled=View.has_focus,
        ),
        Command(
            "history.edit_row_note", "n", "note", "Write a note on the selected model.",
            lambda view, context: _edit_note(context, view._get_cursor_spec(context)),
            is_enabled=View.has_focus, in_footer=True,
        ),
        Command(
            "history.cycle_ranking", "v", "rank", "Rank each set by BIC, AIC or HQ, in turn.",
            _cycle_ranking, in_footer=True, synonyms=("sort", "information criteria"),
        ),
    )  # fmt: skip


def _describe_unresolved(entry: UnresolvedEntry) -> str:
    return f"This model cannot be estimated on the current data. {entry.reason}"


def _describe_comparability(
    entry: HistoryEntry, row: HistoryRow, rows: Sequence[HistoryRow]
) -> str:
    if row.group_index is None:
        status = "are from before the data changed" if entry.summary else "were not saved"
        return build_sentence(t"Its results {status}. Press {'enter':key} to estimate it again.")
    sentences = [] if entry.spec.intercept else ["It has no intercept, so its R² is uncentered."]
    if any(other.group_index for other in rows):
        model_count = sum(other.group_index == row.group_index for other in rows)
        sentences.append(
            f"Set {format_group_name(row.group_index)} ({format_count(model_count, 'model')}): "
            "criteria are comparable only among models with the same dependent variable, "
            "weights and observations."
        )
    return " ".join(sentences)


def _render_details(
    row: HistoryRow, rows: Sequence[HistoryRow], width: int, height: int
) -> list[Line]:
    """Return exactly `height` lines on `row`, so that the list above keeps its size."""
    entry = row.entry
    if isinstance(entry, UnresolvedEntry):
        model, note = entry.saved_entry.model.formula, entry.saved_entry.note
        remark = _describe_unresolved(entry)
    else:
        model, note = describe_spec(entry.spec), entry.note
        remark = _describe_comparability(entry, row, rows)
    paragraphs = [
        wrap_text(model, width, "strong", "  "),
        wrap_text(note and f"{NOTE_MARKER} {note}", width, "secondary", "  "),
        wrap_text(remark, width, "muted"),
    ]
    while sum(map(len, paragraphs)) >= height and len(longest := max(paragraphs, key=len)) > 1:
        longest[:] = limit_lines(longest, len(longest) - 1, width)
    lines: list[Line] = [[("─" * width, "muted")]]
    lines += [line for paragraph in paragraphs for line in paragraph]
    return (limit_lines(lines, height, width) + [[]] * height)[:height]


def _edit_note(context: ViewContext, spec: ModelSpec) -> None:
    controller = context.controller
    entry = controller.study.history.get(spec.key)
    submit = partial(controller.set_note, spec)
    context.open_dialog(
        Prompt("Note", entry.note if entry else "", submit, hint=describe_spec(spec))
    )


COMMANDS = (
    Command(
        "history.show", "h", "history", "List every model tried.",
        lambda context: context.workspace.show_view(HistoryView),
        synonyms=("log", "previous models", "estimates dir", "specifications tried"),
    ),
    Command(
        "history.edit_note", "n", "note", "Write a note on this model.",
        lambda context: _edit_note(context, context.controller.spec),
        synonyms=("comment", "annotate", "estimates notes"),
    ),
)  # fmt: skip
