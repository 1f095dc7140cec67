"""The only module that lists the features.

The imports of features are lazy: they load NumPy and pandas, so the loader thread resolves them
after the first frame.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module

from tui_spec.controller.open_request import OpenRequest
from tui_spec.tui.app.explorer_app import ExplorerApp
from tui_spec.tui.core.command import CommandTable
from tui_spec.tui.core.feature_set import FeatureSet
from tui_spec.tui.core.page import HelpTopic
from tui_spec.tui.core.theme import load_theme_name
from tui_spec.tui.core.view import View, ViewContext
from tui_spec.tui.core.workspace import PanelName, Tab, Workspace
lazy from tui_spec.controller.controller import Controller
lazy from tui_spec.tui.features.bias import confounder, decomposition, purpose
lazy from tui_spec.tui.features.comparison import coefficient_plot, pins, regression_table
lazy from tui_spec.tui.features.data_browser import data_view, read_options_form
lazy from tui_spec.tui.features.diagnostics import (
    collinearity,
    functional_form,
    histogram,
    influence,
    residual_plots,
    residual_tests,
)
lazy from tui_spec.tui.features.export import commands as export
lazy from tui_spec.tui.features.file_picker import dataset_picker
lazy from tui_spec.tui.features.help import help_page, palette, screenshot
lazy from tui_spec.tui.features.history import history_view
lazy from tui_spec.tui.features.hypotheses import commands as hypotheses
lazy from tui_spec.tui.features.hypotheses import restricted_fit
lazy from tui_spec.tui.features.model import (
    advice,
    coefficient_table,
    editing,
    fit_panel,
    fixed_effects,
    header,
    model_menu,
    standard_errors,
    time_settings,
    transforms,
    weights,
)
lazy from tui_spec.tui.features.navigation import commands as navigation
lazy from tui_spec.tui.features.prediction import form as prediction
lazy from tui_spec.tui.features.search import commands as search
lazy from tui_spec.tui.features.settings import commands as settings
lazy from tui_spec.tui.features.studies import resuming, saving
lazy from tui_spec.tui.features.tour import dialog as tour
lazy from tui_spec.tui.features.variables import list_view, scatter

_PACKAGES_WITH_TOPICS = (
    "features.variables",
    "features.model",
    "components",
    "features.bias",
    "features.hypotheses",
    "features.diagnostics",
    "features.comparison",
    "features.history",
    "features.prediction",
    "features.search",
    "features.data_browser",
    "features.export",
)


def create_app(request: OpenRequest | None) -> ExplorerApp:
    """Return an app that opens `request`, or the dataset picker for None."""

    def start(context: ViewContext) -> None:
        if request is None:
            dataset_picker.open_picker(context, tour.start_tour)
        else:
            context.open_dataset(request)

    return ExplorerApp(start, load_features, load_theme_name())


@cache
def load_features() -> FeatureSet:
    """Import the features, and return their commands, views and event handlers."""
    tab_views: Mapping[str, Sequence[Callable[[], View]]] = {
        "Model": [coefficient_table.CoefficientTableView],
        "Why": [
            decomposition.LastChangeView,
            decomposition.PinnedPairView,
            confounder.ConfounderView,
            restricted_fit.RestrictedFitView,
        ],
        "Diagnostics": [
            collinearity.CollinearityView,
            residual_plots.FittedResidualsView,
            residual_plots.VariableResidualsView,
            residual_plots.QuantilePlotView,
            residual_plots.AddedVariableView,
            residual_plots.TimeResidualsView,
            residual_tests.ResidualTestsView,
            influence.InfluenceView,
        ],
        "Compare": [
            regression_table.RegressionTableView,
            coefficient_plot.CoefficientPlotView,
            history_view.HistoryView,
        ],
        "Predict": [prediction.PredictionView],
    }
    panel_views: Mapping[PanelName, Callable[[], View]] = {
        PanelName.HEADER: header.HeaderView,
        PanelName.ADVICE: advice.AdviceView,
        PanelName.FIT: fit_panel.FitPanelView,
        PanelName.RESIDUALS: histogram.HistogramView,
        PanelName.FITTED: residual_plots.FittedResidualsPanelView,
        PanelName.SCATTER: scatter.ScatterView,
    }

    def create_workspace(controller: Controller) -> Workspace[View]:
        panels = {name: create_view() for name, create_view in panel_views.items()}
        panels[PanelName.VARIABLES] = list_view.VariableListView(controller.variables)
        tabs = [Tab(name, [create() for create in views]) for name, views in tab_views.items()]
        return Workspace(panels, tabs)

    event_handlers = [
        editing.handle_event,
        read_options_form.handle_event,
        resuming.handle_event,
        saving.handle_event,
    ]
    return FeatureSet(_build_command_table(list(tab_views)), create_workspace, event_handlers)


def load_help_topics() -> list[HelpTopic]:
    """Return every topic that a `topics` module declares, alone or in a tuple."""
    modules = [import_module(f"tui_spec.tui.{name}.topics") for name in _PACKAGES_WITH_TOPICS]
    values = [value for module in modules for value in vars(module).values()]
    values += [item for value in values if isinstance(value, tuple) for item in value]
    return [value for value in values if isinstance(value, HelpTopic)]


def _build_command_table(tab_names: Sequence[str]) -> CommandTable:
    topics = load_help_topics()
    commands = [
        *editing.COMMANDS,
        *transforms.COMMANDS,
        model_menu.MODEL_MENU_COMMAND,
        standard_errors.STANDARD_ERRORS_COMMAND,
        fixed_effects.FIXED_EFFECTS_COMMAND,
        fixed_effects.ABSORB_COMMAND,
        weights.WEIGHTS_COMMAND,
        time_settings.TIME_COMMAND,
        *purpose.COMMANDS,
        *hypotheses.COMMANDS,
        pins.PIN_COMMAND,
        functional_form.FUNCTIONAL_FORM_COMMAND,
        *influence.COMMANDS,
        residual_tests.WHITE_TEST_COMMAND,
        *search.COMMANDS,
        *history_view.COMMANDS,
        saving.SAVE_COMMAND,
        *resuming.COMMANDS,
        export.EXPORT_COMMAND,
        list_view.FIND_COMMAND,
        *navigation.build_tab_commands(tab_names),
        *navigation.COMMANDS,
        scatter.SCATTER_COMMAND,
        data_view.DATA_BROWSER_COMMAND,
        advice.ADVICE_COMMAND,
        read_options_form.READ_OPTIONS_COMMAND,
        *settings.COMMANDS,
        dataset_picker.build_open_command(tour.start_tour),
        screenshot.SCREENSHOT_COMMAND,
        tour.TOUR_COMMAND,
        palette.PALETTE_COMMAND,
        help_page.build_help_command(topics),
        navigation.QUIT_COMMAND,
    ]
    return CommandTable(
        commands,
        dialog_commands=[
            help_page.build_dialog_help_command(topics),
            navigation.CLOSE_DIALOG_COMMAND,
        ],
        internal_commands=[saving.LEAVE_COMMAND],
    )
