"""The base of the dialogs that run a search as a job, and show its progress and its result."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import override

from tui_spec.analysis.search.best_subsets import BestSubsetsResult
from tui_spec.analysis.search.specification_curve import SpecificationCurve
from tui_spec.controller.controller import Controller
from tui_spec.controller.work import Job
from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.presentation.search import format_search_disclosure
from tui_spec.text.numbers import format_count
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.progress_bar import render_progress_bar
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext

_REFRESH_SECONDS = 0.1
_MAX_BAR_WIDTH = 50


class SearchDialog[ResultT: (SpecificationCurve, BestSubsetsResult)](View):
    """Searches the subsets of the terms of `spec` that contain `kept_terms`."""

    def __init__(
        self, controller: Controller, form: View, spec: ModelSpec, kept_terms: Sequence[Term]
    ) -> None:
        self.form, self.spec, self.kept_terms = form, spec, kept_terms
        self.varied_count = len(spec.terms) - len(kept_terms)
        self.settings, self.current_terms = controller.settings, controller.spec.terms
        self.result: ResultT | None = None
        self._error_message = ""
        self._fraction_done = 0.0
        self._start_time = monotonic()
        self._job: Job | None = None

    def run_search(self, engine: Engine) -> ResultT:
        """Return the result. This runs on the engine thread, so it must not use the controller."""
        raise NotImplementedError

    def describe_task(self) -> str:
        """Return the text above the progress bar."""
        raise NotImplementedError

    def render_result(self, result: ResultT, size: PageSize) -> Page:
        """Return the page of `result`."""
        raise NotImplementedError

    def start_search(self, context: ViewContext) -> None:
        """Submit the job, and open this dialog. Closing the dialog cancels the job."""

        def store_result(result: ResultT) -> None:
            self.result = result
            context.controller.record_search(format_search_disclosure(result))

        def store_error(error: InputError) -> None:
            self._error_message = str(error)

        self._job = context.controller.submit_job(
            self.run_search, on_result=store_result, on_error=store_error
        )
        context.open_dialog(self)

    def report_progress(self, fraction: float) -> None:
        """Store `fraction`, from the engine thread."""
        self._fraction_done = fraction

    def is_current(self, terms: Sequence[Term]) -> bool:
        """Return whether `terms` are those of the model from which the search started."""
        return set(terms) == set(self.current_terms)

    def is_running(self, context: ViewContext) -> bool:
        """Return whether the search has neither a result nor an error."""
        return self.result is None and not self._error_message

    def has_result(self, context: ViewContext) -> bool:
        """Return whether the search has succeeded."""
        return self.result is not None

    @override
    def handle_close(self, context: ViewContext) -> None:
        if self._job:
            self._job.cancel()

    def apply_terms(self, context: ViewContext, terms: tuple[Term, ...]) -> None:
        """Close the search and its form, and make the searched model with `terms` current."""
        assert self.result is not None
        controller, searched_row_count = context.controller, self.result.nobs

        def compare_row_counts(estimates: Estimates) -> None:
            if estimates.nobs != searched_row_count:
                context.show_message(
                    f"This model uses {format_count(estimates.nobs, 'observation')}; "
                    f"the search used a common sample of {searched_row_count:,}."
                )

        context.close_dialog(self)
        context.close_dialog(self.form)
        controller.update_state(spec=replace(self.result.spec, terms=terms))
        controller.await_result(Engine.get_estimates, controller.spec, on_result=compare_row_counts)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        if self.result is not None:
            return self.render_result(self.result, size)
        if self._error_message:
            return Page(wrap_text(self._error_message, size.width, "bad"))
        fraction: float = self._fraction_done
        bar_width: int = min(_MAX_BAR_WIDTH, max(1, size.width - 6))
        bar: Line = [*render_progress_bar(fraction, bar_width, "┈"), (f" {fraction:.0%}", "")]
        elapsed: Line = [(f"{monotonic() - self._start_time:,.0f} s", "muted")]
        rows = [*wrap_text(self.describe_task(), size.width), [], bar, elapsed]
        return Page(rows, refresh_seconds=_REFRESH_SECONDS)
