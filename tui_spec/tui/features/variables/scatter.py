"""The outcome against the variable at the cursor, with the fitted curve."""

from functools import lru_cache
from typing import override

from tui_spec.analysis.plot_data.scatter import ScatterPlotData, compute_scatter_plot
from tui_spec.text.spans import Line, wrap_text
from tui_spec.tui.components.chart import build_legend_entry, render_scatter_chart
from tui_spec.tui.components.chart_frame import ChartLabels
from tui_spec.tui.components.group_chart import render_group_chart
from tui_spec.tui.core.command import Command, CommandReference
from tui_spec.tui.core.page import Page, PageSize
from tui_spec.tui.core.view import View, ViewContext, declare_dismiss_command
from tui_spec.tui.core.workspace import PanelName
from tui_spec.tui.features.variables import topics


class ScatterView(View):
    """The scatter plot as a panel."""

    title = "Scatter plot"
    topics = (topics.SCATTER_PLOT,)

    @override
    def render_page(self, context: ViewContext, size: PageSize) -> Page:
        controller = context.controller
        if (term := controller.variables.request_cursor_term()) is None:
            hint = "Move the cursor to a variable to plot the outcome against it."
            return Page(wrap_text(hint, size.width, "muted"))
        plot = controller.request_result(compute_scatter_plot, controller.spec, term)
        caption = "other regressors at their means" if plot.curve else "not in the model"
        return Page(_render_plot(plot, *size), caption=caption)


@lru_cache(maxsize=8)
def _render_plot(plot: ScatterPlotData, width: int, height: int) -> list[Line]:
    if plot.groups:
        return render_group_chart(width, height, plot)
    legend = [build_legend_entry("fitted", has_levels=bool(plot.level_names))] if plot.curve else []
    labels = ChartLabels(plot.variable, plot.outcome, legend)
    return render_scatter_chart(
        width, height, plot.points, plot.curve, plot.level_names, plot.is_date, labels=labels
    )


class ScatterDialog(ScatterView):
    """The scatter plot on the whole screen. The arrows move the cursor of the variable list."""

    commands = (
        Command(
            "scatter.next_variable", "down", "variable", "Go to the next variable.",
            lambda view, context: view.move_cursor(context, 1), in_footer=True,
        ),
        CommandReference("model.toggle_term"),
        CommandReference("model.undo"),
        CommandReference("model.transform"),
        CommandReference("variables.find"),
        declare_dismiss_command("scatter.dismiss", "escape s", "Close the scatter plot."),
    )  # fmt: skip

    @override
    def move_cursor(self, context: ViewContext, step: int) -> None:
        context.workspace.get_view(PanelName.VARIABLES).move_cursor(context, step)


SCATTER_COMMAND = Command(
    "variables.show_scatter", "s", "scatter",
    "Plot the outcome against the variable, with a fitted line for each group.",
    lambda context: context.open_dialog(ScatterDialog()),
    synonyms=("scatter plot", "scatterplot", "graph", "twoway", "lfit", "interaction plot"),
)  # fmt: skip
