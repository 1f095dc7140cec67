"""The palette's entries that open a view or show a statistic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

from tui_spec.controller.work import Callback
from tui_spec.model import statistics
from tui_spec.model.statistics import Statistic
from tui_spec.tui.components.menu import MenuItem
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.workspace import PanelName, Workspace
from tui_spec.tui.features.help.keywords import (
    CORRELATION_MATRIX_RECORD,
    STATISTIC_INDEX,
    VIEW_INDEX,
    IndexRecord,
    split_keywords,
)
from tui_spec.tui.features.help.search import SearchEntry, format_detail

# The other panels repeat a tab's view or a command's dialog.
_PANEL_LABELS = {
    PanelName.VARIABLES: "variable list",
    PanelName.FIT: "fit statistics",
    PanelName.RESIDUALS: "residual histogram",
}
_TESTS_VIEW_NAME, _COMPARISON_VIEW_NAME = "ResidualTestsView", "RegressionTableView"
# By the key of a statistic: what a model needs in order to report it, and the command that sets it.
_PREREQUISITES = {
    "within_r2": ("fixed effects", "model.set_fixed_effects"),
    "cluster_count": ("clustered standard errors", "model.set_standard_errors"),
    "breusch_godfrey": ("a time variable and no panel variable", "model.set_time"),
    "durbin_watson": ("a time variable and no panel variable", "model.set_time"),
    "wooldridge": ("time and panel variables", "model.set_time"),
}


@runtime_checkable
class _StatisticList(Protocol):
    def select_statistic(self, key: str) -> None: ...


@runtime_checkable
class _StatisticTable(Protocol):
    def show_statistics(self) -> None: ...


@runtime_checkable
class _CorrelationView(Protocol):
    def show_correlation_matrix(self) -> None: ...


def iterate_view_entries(context: ViewContext) -> Iterator[SearchEntry]:
    """Yield an entry for each view of each tab, and for each panel."""
    workspace = context.workspace
    for tab in workspace.tabs:
        for view in tab.views:
            show_view = partial(workspace.show_view, type(view))
            yield _build_entry(f"{tab.name}: {view.title}", show_view, _get_record(view))
            if isinstance(view, _CorrelationView):
                show_matrix = partial(_show_correlation_matrix, workspace, view)
                yield _build_entry("correlation matrix", show_matrix, CORRELATION_MATRIX_RECORD)
    for panel, label in _PANEL_LABELS.items():
        record = _get_record(workspace.get_view(panel))
        yield _build_entry(label, partial(_show_panel, workspace, panel), record)


def iterate_statistic_entries(context: ViewContext) -> Iterator[SearchEntry]:
    """Yield an entry for each key in `model.statistics`. The label of any variant finds it."""
    variants_by_key = defaultdict[str, list[Statistic]](list)
    for value in vars(statistics).values():
        if isinstance(value, Statistic):
            variants_by_key[value.key].append(value)
    for key, (statistic, *variants) in variants_by_key.items():
        show_statistic = partial(_show_statistic, context, statistic)
        labels = [variant.label for variant in variants]
        yield _build_entry(statistic.label, show_statistic, STATISTIC_INDEX.get(key), labels)


def _get_record(view: View) -> IndexRecord | None:
    return VIEW_INDEX.get(type(view).__name__)


def _build_entry(
    label: str, action: Callback, record: IndexRecord | None, synonyms: Sequence[str] = ()
) -> SearchEntry:
    description, keywords = record or ("", "")
    item = MenuItem(label, action, detail=format_detail("", description), synonyms=synonyms)
    return SearchEntry(item, split_keywords(keywords))


def _show_correlation_matrix(workspace: Workspace[View], view: _CorrelationView) -> None:
    workspace.show_view(type(view)).show_correlation_matrix()


def _show_panel(workspace: Workspace[View], panel: PanelName) -> None:
    workspace.open_tab(0, 0)
    workspace.focused_panel, workspace.is_zoomed = panel, panel is not PanelName.VARIABLES


def _show_named_view(workspace: Workspace[View], class_name: str) -> View:
    view_types = (type(view) for tab in workspace.tabs for view in tab.views)
    return workspace.show_view(next(cls for cls in view_types if cls.__name__ == class_name))


def _show_statistic(context: ViewContext, statistic: Statistic) -> None:
    """Show `statistic`, or else open the dialog that sets what the model lacks for it."""
    workspace = context.workspace
    if statistic in statistics.COMPARISON_STATISTICS:
        if isinstance(table := _show_named_view(workspace, _COMPARISON_VIEW_NAME), _StatisticTable):
            table.show_statistics()
        return
    reported_keys = {reported.key for reported in context.controller.request_fit().get_statistics()}
    if statistic.key not in reported_keys and statistic.key in _PREREQUISITES:
        prerequisite, command_id = _PREREQUISITES[statistic.key]
        context.run_command(command_id)
        context.show_message(f"To see {statistic.label}, the model needs {prerequisite}.")
    elif statistic.kind == "diagnostic_test":
        _show_named_view(workspace, _TESTS_VIEW_NAME)
    else:
        _show_panel(workspace, PanelName.FIT)
        if isinstance(panel := workspace.get_view(PanelName.FIT), _StatisticList):
            panel.select_statistic(statistic.key)
