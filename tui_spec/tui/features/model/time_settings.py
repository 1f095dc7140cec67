"""Choosing the time column, the panel column and the length of a period."""

from dataclasses import asdict, replace
from functools import partial

from tui_spec.controller.column_queries import has_repeated_values
from tui_spec.controller.controller import Controller
from tui_spec.controller.work import Callback
from tui_spec.model.spec.model_spec import TimeSpec
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.model.column_menu import open_column_menu

_TIME_COLUMN_NAMES = ("year", "date", "time", "quarter", "month", "period", "wave", "t")
_STEP_HINT = (
    "A number, year, quarter, month, week, day, or observed for the previous time in the file.\n"
    "Leave it empty to infer it."
)


def describe_time_spec(time_spec: TimeSpec) -> str:
    """Return the fields of `time_spec` that are set, such as `time year, panel firm`."""
    return ", ".join(f"{name} {value}" for name, value in asdict(time_spec).items() if value)


def _apply_time_spec(controller: Controller, time_spec: TimeSpec) -> None:
    controller.apply_spec(replace(controller.spec, time_spec=time_spec))


def require_time_column(context: ViewContext, action: Callback) -> None:
    """Run `action`, after asking for a time column if the model has none. May raise Pending."""
    if context.controller.spec.time_spec.time:
        action()
    else:
        _select_time_column(context, action)


def _select_time_column(context: ViewContext, on_done: Callback = lambda: None) -> None:
    """Ask for the time column and, if its values repeat, the panel column: one undo step."""
    controller = context.controller
    time_spec, column_names = controller.spec.time_spec, controller.column_names

    def set_columns(time: str, panel: str) -> None:
        _apply_time_spec(controller, TimeSpec(time, panel))
        context.run_action(on_done)

    def select_time(time: str) -> None:
        if not (time and controller.request_result(has_repeated_values, time)):
            set_columns(time, "")
            return
        entry = controller.dataset.catalog_entry
        names = [time_spec.panel, entry.panel if entry else ""]
        names += [term.columns[0] for term in controller.spec.absorbed if time not in term.columns]
        names += [name for name in column_names[:2] if name != time]
        title = f"{time} repeats. Which variable identifies the units?"
        open_column_menu(context, title, partial(set_columns, time), names)

    names = [name for name in column_names if name.lower() in _TIME_COLUMN_NAMES]
    first_columns = controller.request_columns(column_names[:3])
    names += [column.name for column in first_columns if column.kind == "date"]
    none_label = "(no time variable)" if time_spec.time else ""
    open_column_menu(context, "Time variable", select_time, names, none_label)


def _open_time_menu(context: ViewContext) -> None:
    controller, time_spec = context.controller, context.controller.spec.time_spec
    if not time_spec.time:
        _select_time_column(context)
        return

    def set_panel(name: str) -> None:
        _apply_time_spec(controller, replace(time_spec, panel=name))

    def set_step(text: str) -> None:
        _apply_time_spec(controller, replace(time_spec, step=text))

    select_panel = partial(open_column_menu, context, "Panel variable", set_panel, (), "(no panel)")
    step_prompt = Prompt("One period is", time_spec.step, set_step, hint=_STEP_HINT)
    step_text = time_spec.step or f"{controller.latest_estimates.time_step or ''} (inferred)"
    items = [
        MenuItem("time", partial(_select_time_column, context), "t", time_spec.time),
        MenuItem("panel", select_panel, "p", time_spec.panel or "none"),
        MenuItem("step", partial(context.open_dialog, step_prompt), "s", step_text),
    ]
    context.open_dialog(Menu("Time and panel", items, width=60))


TIME_COMMAND = Command(
    "model.set_time", "T", "time and panel",
    "Set the time and panel variables, and the length of a period.",
    _open_time_menu,
    synonyms=("tsset", "xtset", "setobs", "time series", "panel data", "frequency"),
)  # fmt: skip
