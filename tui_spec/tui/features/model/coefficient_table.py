"""The table of coefficients, and the interpretation of the one at the cursor."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import override

from tui_spec.analysis.collinearity import MODERATE_VIF_THRESHOLD
from tui_spec.analysis.nonstructural_vif import compute_nonstructural_vifs
from tui_spec.controller.controller import Controller
from tui_spec.controller.displayed import DisplayedFit
from tui_spec.controller.queries import compute_interpretation
from tui_spec.controller.work import Pending
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.results import Coefficient, Estimates
from tui_spec.presentation.fit import build_fit_notes
from tui_spec.presentation.statistics import SIGNIFICANCE_LEGEND
from tui_spec.text.sentences import build_sentence, join_sentences
from tui_spec.text.spans import ELLIPSIS, Line, truncate_line, wrap_text
from tui_spec.tui.components import topics as shared_topics
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.features.model import topics
from tui_spec.tui.features.model.coefficient_grid import render_coefficient_grid

_MAX_TEXT_WIDTH = 130
_MIN_HEIGHT_ADVICE = 4  # free lines under the interpretation


class CoefficientTableView(View):
    """Without the focus, its cursor follows the cursor of the variable list."""

    title = "Coefficients"
    topics = (topics.ESTIMATE, topics.STANDARD_ERROR, shared_topics.VIF, topics.INTERPRETATION)

    def __init__(self) -> None:
        self._coefficients: Sequence[Coefficient] = ()
        self._table_key: object = None
        self._table_lines: list[Line] = []

    @override
    def count_rows(self, context: ViewContext) -> int:
        return len(self._coefficients)

    @override
    def get_cursor_term(self) -> Term | None:
        has_cursor = 0 <= self.cursor_index < len(self._coefficients)
        return self._coefficients[self.cursor_index].source if has_cursor else None

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        update, focus = controller.request_update(), controller.settings.focus
        self._coefficients = update.estimates.coefficients
        self._follow_variable_cursor(context)
        vifs = _request_nonstructural_vifs(controller, update.estimates)
        # The id makes the comparison of different updates cheap, and `update` keeps the id in use.
        if (key := (id(update), size.width, focus, vifs, update)) != self._table_key:
            self._table_key = key
            self._table_lines = render_coefficient_grid(update, focus, vifs, size.width)
        heading, *rows = self._table_lines
        text_size = PageSize(min(size.width, _MAX_TEXT_WIDTH), max(0, size.height - len(rows) - 1))
        text_lines, is_clipped = self._render_text(controller, update.estimates, text_size)
        captions = []
        if common_row_count := update.change.common_row_count:
            captions.append(f"▲▼ on common N = {common_row_count:,}")
        if is_clipped:
            captions.append(
                build_sentence(t"{'!':key} {'more' if text_lines else 'interpretation'}")
            )
        caption = join_sentences(captions, " · ")
        displayed = [DisplayedFit(update.estimates)]
        return Page(rows + text_lines, [heading], caption=caption, displayed=displayed)

    def _follow_variable_cursor(self, context: ViewContext) -> None:
        if self.has_focus(context):
            self.cursor_index = max(self.cursor_index, 0)
            return
        self.cursor_index = -1
        with suppress(Pending):
            term = context.controller.variables.request_usable_cursor_term()
            keys = [row.source and row.source.key for row in self._coefficients]
            if term and term.key in keys:
                self.cursor_index = keys.index(term.key)

    def _render_text(
        self, controller: Controller, estimates: Estimates, size: PageSize
    ) -> tuple[list[Line], bool]:
        """Return the lines under the table, and whether a note or sentence is clipped."""
        width, height = size
        notes = [wrap_text(text, width, "muted", "  ") for text in build_fit_notes(estimates)]
        if not height:
            return [], bool(notes or controller.spec.terms)
        sentences: list[list[Line]] = []
        with suppress(Pending):
            term = self.get_cursor_term()
            # On large data, only the cursor's term is worth a pass over the rows.
            if term or not controller.is_large_dataset:
                sentences = [
                    wrap_text(text, width) for text in request_interpretation(controller, term)
                ]
        # The main sentence displaces every note except those on dropped columns, which come first.
        has_room = sum(map(len, notes + sentences[:1])) <= height
        index = len(notes) if has_room else len(estimates.omitted)
        paragraphs = [*notes[:index], *sentences[:1], *notes[index:], *sentences[1:]]
        lines, is_clipped = _clip_paragraphs(paragraphs, size)
        if sentences and has_room and len(lines) < height:
            lines.insert(sum(map(len, notes)), [])
        if not is_clipped and height - len(lines) >= _MIN_HEIGHT_ADVICE:
            with suppress(Pending, InputError):
                advice = [
                    wrap_text("· " + text, width, "muted", "  ")
                    for text in controller.request_advice()[1:]
                ]
                advice_lines, _ = _clip_paragraphs(advice, PageSize(width, height - len(lines) - 2))
                lines += [[], *advice_lines] if advice_lines else []
        if not is_clipped and len(lines) < height:
            lines.insert(0, [(SIGNIFICANCE_LEGEND, "muted")])
        return lines, is_clipped


def request_interpretation(controller: Controller, term: Term | None) -> list[str]:
    """Return the sentences on `term`, or else on the variable of interest or the first regressor.

    Raise Pending until they are ready.
    """
    spec, settings = controller.spec, controller.settings
    for candidate in (term, *filter(settings.is_focus, spec.terms), *spec.terms[:1]):
        if candidate and spec.has_term(candidate):
            with suppress(InputError):
                return controller.request_result(compute_interpretation, spec, settings, candidate)
            break
    return []


def _request_nonstructural_vifs(
    controller: Controller, estimates: Estimates
) -> Mapping[Term, float] | None:
    """Return `compute_nonstructural_vifs` if a VIF could be flagged; None while it is pending."""
    if all((row.vif or 0) <= MODERATE_VIF_THRESHOLD for row in estimates.coefficients):
        return {}
    try:
        return controller.request_result(compute_nonstructural_vifs, controller.spec)
    except Pending:
        return None
    except InputError:
        return {}


def _clip_paragraphs(paragraphs: Sequence[list[Line]], size: PageSize) -> tuple[list[Line], bool]:
    """Return the leading `paragraphs` that fit `size`, and whether any line is left out.

    The next paragraph ends in an ellipsis if it is the first, or if two of its lines fit.
    """
    lines: list[Line] = []
    for paragraph in paragraphs:
        if len(lines) + len(paragraph) > size.height:
            if (free_height := size.height - len(lines)) > (1 if lines else 0):
                *whole_lines, last_line = paragraph[:free_height]
                lines += whole_lines
                lines.append(truncate_line([*last_line, (ELLIPSIS, "")], size.width))
            return lines, True
        lines += paragraph
    return lines, False
